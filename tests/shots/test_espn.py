"""The calibration for ESPN, on 150 real matches."""

import numpy as np
import pytest

from tests.real_data import DATA, real
from xgstream import Model
from xgstream.refit.shots import calibrated, encoded
from xgstream.refit.sources import Sources
from xgstream.shots import encoding as field

FOLDS = 5


@pytest.fixture(scope="module")
def matches():
    real("match-day/espn")
    return encoded(Sources(DATA, "9999").archived("match-day/espn"))


def standard_errors_off(xg, goals):
    return abs(xg.sum() - goals.sum()) / np.sqrt((xg * (1 - xg)).sum())


def test_held_out_xg_is_within_two_standard_errors_of_the_goals(matches):
    """No other term has seen these matches, so refitting ESPN's own without a fold holds that fold out."""
    bundled, shots, goals, xg = Model.bundled().shots, [], [], []
    for fold in range(FOLDS):
        model = calibrated(bundled, "espn", [it for at, it in enumerate(matches) if at % FOLDS != fold])
        for match in matches[fold::FOLDS]:
            shots, goals, xg = (
                [*shots, match.shots],
                [*goals, match.outcomes],
                [*xg, model.xg_bands(match.shots)],
            )
    shots, goals, xg = np.concatenate(shots), np.concatenate(goals), np.concatenate(xg)[:, 0]
    print(f"{len(matches)} matches: {xg.sum():.1f} xG for {goals.sum():.0f} goals")

    headers, far = shots[:, field.BODY] == field.BODY_CODES["head"], shots[:, field.X] < 88.5
    assert len(matches) == 150
    for kind in (goals >= 0, headers, far, shots[:, field.ASSISTED] == 0):
        assert standard_errors_off(xg[kind], goals[kind]) < 2


def test_the_bundled_model_holds_the_calibration(matches):
    bundled = Model.bundled().shots

    np.testing.assert_allclose(
        bundled.posterior.mean, calibrated(bundled, "espn", matches).posterior.mean, atol=0.01
    )
