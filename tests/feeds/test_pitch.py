import numpy as np
import pytest

from xgstream.feeds.pitch import OPTA, STATSBOMB, WYSCOUT, measured


@pytest.mark.parametrize(
    ("pitch", "spot", "left_post"),
    [(OPTA, (88.5, 50), (100, 54.8)), (STATSBOMB, (108, 40), (120, 36)), (WYSCOUT, (90, 50), (100, 44)),
     (measured(100, 64), (89, 32), (100, 35.66))],
)  # fmt: skip
def test_landmarks_land_on_the_real_ones(pitch, spot, left_post):
    assert pitch.to_metres(*spot) == (94, 34)
    assert pitch.to_metres(*left_post) == (105, 34 + 7.32 / 2)


def test_arrays_are_clamped_to_the_pitch():
    x, y = STATSBOMB.to_metres(np.array([-1, 121]), np.array([81, -1]))
    assert (x.tolist(), y.tolist()) == ([0, 105], [0, 68])
