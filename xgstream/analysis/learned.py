"""What the shot model has learned, told through shots rather than through its hundreds of coefficients."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
import polars as pl

from xgstream import feeds
from xgstream.errors import InputError
from xgstream.events import PITCH_LENGTH, PITCH_WIDTH, TECHNIQUES, Body, Shot, Situation, Technique
from xgstream.match.log import MatchLog
from xgstream.match.tally import shots_with_leads
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.shots.draws import Draws
from xgstream.shots.encoding import encode, outcomes
from xgstream.shots.rows import Rows
from xgstream.tracking.backfill import load_for
from xgstream.updates import BAND_SDS

_BASELINE = {
    "x": 93.0,
    "y": 30.0,
    "body": "foot",
    "situation": "open_play",
    "assist": "pass",
    "assisted": True,
}
BASELINE = "a shot by foot from 13 m after a pass in open play"


class ShotDescription(TypedDict, total=False):
    """The fields of a `Shot` that say what kind it is. What is left out is averaged over."""

    body: Body
    situation: Situation
    assist: str
    assisted: bool
    technique: Technique
    first_time: bool
    under_pressure: bool
    provider_xg: float
    extra: dict[str, float]


def _encoded(model: Model, shots: list[dict[str, Any]]) -> Floats:
    probes = (Shot(match="probe", minute=45.0, team="home", goal=False, **shot) for shot in shots)
    return np.concatenate([model.shots.encode([probe], [0], None) for probe in probes])


def _xg_columns(model: Model, encoded: Floats) -> dict[str, Floats]:
    return dict(zip(("xg", "xg_low", "xg_high"), model.shots.xg_bands(encoded).T, strict=True))


def _changes(model: Model) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from (("5 m closer", {"x": 98.0}), ("5 m further", {"x": 88.0}), ("8 m wider", {"y": 22.0}))
    yield "after a chipped pass", {"assist": "chipped"}
    for assist in ("through_ball", "cross", "head_pass", "lay_off", "take_on"):
        yield f"after a {assist.replace('_', ' ')}", {"assist": assist}
    yield "on the rebound", {"assist": "rebound", "assisted": False}
    yield "header from a cross", {"body": "head", "assist": "cross"}
    yield "header from a corner", {"body": "head", "assist": "cross", "situation": "corner"}
    yield from (("on the counter", {"situation": "counter"}), ("penalty", {"situation": "penalty"}))
    yield from ((technique.replace("_", " "), {"technique": technique}) for technique in TECHNIQUES[1:])
    yield from (("first time", {"first_time": True}), ("under pressure", {"under_pressure": True}))
    yield from ((f"{name} + 1", {"extra": {name: 1.0}}) for name in model.shots.options.features)


def effects(model: Model | None = None) -> pl.DataFrame:
    """Return how each change to a baseline shot multiplies its odds of scoring, and the xG that results.

    The baseline, in the first row, is a shot by foot from 13 m after a pass in open play.
    """
    model = model or Model.bundled()
    changes = dict([("baseline", {}), *_changes(model)])
    encoded = _encoded(model, [_BASELINE | change for change in changes.values()])
    rows, (mean, covariance) = model.shots.rows(encoded), model.shots.posterior
    design, log_odds = rows.dense(len(mean)), rows.log_odds(mean)
    shifts, reach = (
        log_odds - log_odds[0],
        BAND_SDS * np.sqrt(Rows.of(design - design[0]).variances(covariance)),
    )
    ratios = {"odds_ratio": shifts, "odds_ratio_low": shifts - reach, "odds_ratio_high": shifts + reach}
    columns = {name: np.exp(logs) for name, logs in ratios.items()} | _xg_columns(model, encoded)
    return pl.DataFrame({"effect": list(changes), **columns})


def xg_surface(model: Model | None = None, **shot: Unpack[ShotDescription]) -> pl.DataFrame:
    """Return xG with its band at every metre of the last 36, for a shot such as `body="head"`."""
    model = model or Model.bundled()
    x, y = np.mgrid[PITCH_LENGTH - 35.5 : PITCH_LENGTH, 0.5:PITCH_WIDTH].reshape(2, -1)
    places = [{"x": a, "y": b, **shot} for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    return pl.DataFrame({"x": x, "y": y, **_xg_columns(model, _encoded(model, places))})


def encoded_shots(records: Iterable[feeds.Record], features: Sequence[str] = ()) -> tuple[Floats, Floats]:
    """Return every shot of the matches as finally corrected, encoded, and their outcomes."""
    encoded, goals = [encode([], [], None, features)], [outcomes([])]
    for record in records:
        log = MatchLog.of(record.match, record.events())
        shots, leads = shots_with_leads(log.plays())
        encoded.append(encode(shots, leads, log.header.source, features))
        goals.append(outcomes(shots))
    return np.concatenate(encoded), np.concatenate(goals)


def exact_posterior(
    *sources: Any,
    model: Model | None = None,
    draws: int = 2000,
    chains: int = 4,
    seed: int = 0,
    **options: Unpack[feeds.ReadKeywords],
) -> Draws:
    """Return Pólya-Gamma Gibbs draws of the shot coefficients, one a row, given the sources' shots.

    The prior is `model`, blank by default. The draws are what `model.shots.posterior` approximates
    once it has learned the same sources. They have `names`, `chains` and a `summary()` with R-hat and ESS.
    """
    from xgstream.shots import gibbs

    model = model.copy() if model else Model.blank()
    records = load_for(model, sources, feeds.ReadOptions(**options))
    encoded, goals = encoded_shots(records, model.shots.options.features)
    if not len(goals):
        raise InputError("the sources hold no shots")
    by_chain = gibbs.sample(model.shots.posterior, model.shots.rows(encoded), goals, draws, chains, seed)
    return Draws(by_chain, model.shots.column_names())
