"""The design matrix against its formulas, and stored models against changes to the blocks."""

import math

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit

from tests.engine.made_up import shot
from xgstream.events import ASSISTS
from xgstream.shots import model as shot_model
from xgstream.shots import stored
from xgstream.shots.blocks import OWN_BLOCKS, Block, Spline
from xgstream.shots.features import zones_of
from xgstream.shots.model import ShotOptions
from xgstream.shots.posterior import apply_factors
from xgstream.shots.shot_types import shot_type_frequencies
from xgstream.storage import files
from xgstream.storage.settings import fitted_settings

SETTINGS = fitted_settings().shots
HEADER = {"x": 97.0, "y": 40.0, "body": "head", "situation": "corner", "assist": "cross", "assisted": True}
SHOTS = [
    shot("a", 85, **HEADER),
    shot("b", 86, x=88.0, y=21.0, provider_xg=0.2),
    shot("c", 87, extra={"wind": 2}),
]


def bundled(**options):
    return stored.bundled(ShotOptions(**options), SETTINGS)[0]


def filtered(model):
    return model.filter(model.rows(model.encode(SHOTS, [0, 0, 0], "opta")), np.array([0.0, 0.0, 1.0]))


def test_each_column_holds_what_its_name_says():
    model = bundled()
    names = model.column_names()

    (row,) = model.rows(model.encode(SHOTS[:1], [-1], "wyscout")).dense(len(names))

    held, distance = dict(zip(names, row, strict=True)), 2 * (math.log1p(10) - 2.7)
    expected = {
        "intercept[1]": 1,
        "penalty[penalty]": 0,
        "body[header:distance]": distance,
        "header_surface[header:depth@9:width@10]": (8 - 5.5) / (9 - 5.5) * (6 - 4) / (10 - 4),
        "assist_products[after_cross:bearing]": math.atan2(6, 8) - 0.5,
        "assist_products[after_pass:bearing]": 0,
        "game_state[late:ahead]": -1,
        "source_products[wyscout:dead_ball]": 1,
    }
    assert len(held) == len(names)
    assert {name: held[name] for name in expected} == pytest.approx(expected)


def test_a_shot_of_unknown_type_has_the_average_xg_of_its_types():
    model = bundled()
    encoded = model.encode(
        [shot("s", 30, **HEADER | {"assist": it}) for it in (None, *ASSISTS)], [0] * 16, None
    )
    encoded[:, 13] = 0  # they are alternatives, and do not follow each other up
    shares = np.tensordot(zones_of(encoded[:1])[0], shot_type_frequencies(), 1)[2, 1, :, 1]

    unknown, *known = expit(model.rows(encoded).log_odds(model.posterior.mean))

    assert unknown == pytest.approx(np.average(known, weights=shares), rel=0.02)  # rare types are sampled


def test_rows_do_not_depend_on_how_many_are_built_at_once():
    model = bundled(provider_xg=True)
    encoded, size = model.encode(SHOTS, [0, 0, 0], "opta"), len(model.posterior.mean)

    few, many = model.rows(encoded), model.rows(np.tile(encoded, (400, 1)))

    np.testing.assert_array_equal(many.dense(size), np.tile(few.dense(size), (400, 1)))
    np.testing.assert_array_equal(many.offsets, np.tile(few.offsets, 400))


def changed(name, *axes):
    return tuple(replace(block, axes=axes) if block.name == name else block for block in OWN_BLOCKS)


@pytest.fixture
def later_release(monkeypatch):
    def release(blocks):
        monkeypatch.setattr(shot_model, "OWN_BLOCKS", blocks)
        monkeypatch.setitem(SETTINGS.prior_sds, "new", 1e-6)
        shot_model._design.cache_clear()

    yield release
    shot_model._design.cache_clear()


@pytest.mark.parametrize(
    "blocks",
    [
        (Block("new", (("header",),)), *OWN_BLOCKS),
        OWN_BLOCKS[::-1],
        changed("body", ("free_kick", "header", "other_body"), ("1", "distance")),
        changed("width_curve", Spline("width", (0, 2, 4, 6, 9, 11, 13, 20, 30))),
    ],
    ids=["new block", "new order", "new term", "new knots"],
)
def test_a_stored_model_keeps_its_xg_when_the_blocks_change(blocks, later_release):
    stored_format, model = files.Format("test", stored.StoredShots), bundled(features=("wind",))
    before = filtered(model)
    learned, data = model.learn(before.factors), stored_format.dumps(stored.store(model))
    xg_once_learned = filtered(learned).xg[0]
    later_release(blocks)

    opened = stored_format.loads(data, "test")
    restored = stored.restore(opened, SETTINGS)
    factors = stored.ColumnMap(opened, SETTINGS).factors(before.factors)

    assert filtered(restored).xg[0] == pytest.approx(before.xg[0], abs=1e-8)
    assert filtered(restored).xg == pytest.approx(before.xg, abs=2e-3)  # new terms add their prior's doubt
    relearned = restored.of(apply_factors(restored.posterior, factors), restored.options, SETTINGS)
    assert filtered(relearned).xg[0] == pytest.approx(xg_once_learned, abs=1e-8)


def test_version_1_blocks_have_the_sizes_that_it_stored():
    for provider_xg, size in ((False, 323), (True, 401)):
        options = {"method": "moments", "provider_xg": provider_xg, "features": ["wind"]}
        migrated = stored.from_version_1({"options": options, "posterior": None, "undrifted": 0})
        blocks = msgspec.convert(msgspec.to_builtins(migrated["blocks"]), tuple[Block, ...])
        assert sum(block.size for block in blocks) == size + 1
