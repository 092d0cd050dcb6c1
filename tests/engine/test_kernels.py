"""The vector arithmetic, the bands built on it, and the cache of compiled code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy.special import expit, logit

import xgstream
from xgstream.match import bands, nodes
from xgstream.numerics import lanes


@pytest.mark.parametrize("width", [3, 16, 21])
def test_lanes_stop_at_the_end_of_a_row(width):
    before = np.random.default_rng(width).normal(size=(3, width))
    after = before.copy()

    total = double_the_middle_row(after)

    assert total == pytest.approx(before[1].sum(), abs=1e-12)
    np.testing.assert_array_equal(after, before * [[1], [2], [1]])


@numba.njit
def double_the_middle_row(matrix):
    total = 0.0
    for at in range(0, matrix.shape[1], lanes.WIDTH):
        values = lanes.load(matrix, (1, at))
        lanes.store(matrix, (1, at), 2.0 * values)
        total += lanes.summed(values)
    return total


@pytest.mark.parametrize("seed", range(20))
def test_band_edges_are_those_of_a_full_sort(seed):
    random = np.random.default_rng(seed)
    a, b, c, d, e = random.normal(0, (0.6, 0.6, 0.1, 0.1, 0.03))
    ridge = seed % 2  # like a draw, which is likeliest between two extremes

    def log_odds(x, y):
        return -((a * x + b * y) ** 2) / 4 + e * x if ridge else a * x + b * y + c * x * y + d * x * x

    ((mean, low, high),) = bands.bands(expit(log_odds(nodes.ALONG, nodes.ACROSS))[None], True)

    ranked = np.sort(log_odds(bands._ALONG, bands._ACROSS))
    assert mean == pytest.approx(expit(log_odds(nodes.ALONG, nodes.ACROSS)) @ nodes.WEIGHTS)
    # A lane may be dealt more than five of the extreme points, and a neighbour then stands in for one.
    assert logit([low, high]) == pytest.approx([ranked[13:19].mean(), ranked[-19:-13].mean()], abs=1e-3)


def test_a_kernel_is_compiled_again_when_another_file_that_it_uses_changes(tmp_path):
    package = tmp_path / "xgstream"
    shutil.copytree(Path(xgstream.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    code = (
        "import numpy as np; from xgstream.match.tally import UNPLAYED, shots_of;"
        "plays = np.zeros(1, UNPLAYED.plays.dtype); plays['period'] = 5; print(len(shots_of(plays, 0)))"
    )

    def run():
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        done = subprocess.run(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout.strip(), "compiling" in done.stderr

    assert [run(), run()] == [("0", True), ("0", False)]
    events = package / "events.py"
    events.write_text(events.read_text().replace("SHOOT_OUT = 5", "SHOOT_OUT = 6"))
    assert run() == ("1", True)
