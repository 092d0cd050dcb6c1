"""What was forecast at chosen moments of many matches, in one job that lets other threads run."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from xgstream.match import nodes
from xgstream.match.rates import Rates, forecast_after
from xgstream.match.tally import UNPLAYED, Course, plays_before
from xgstream.numerics.jit import Floats, Ints, Records, threaded_kernel


def results_at(matches: Sequence[tuple[Rates, Course]], which: Ints, moments: Floats) -> Callable[[], Floats]:
    """Return a job that gives the home side's lead and each result's chance, at rows of a match and a moment.

    Each is from the plays before that moment. A shot's xG depends on earlier shots alone, so this is what
    was forecast at the time. The matches share their settings.
    """
    if not matches:
        return partial(np.zeros, (0, 4))
    starts = tuple(map(np.array, zip(*(rates.start() for rates, _ in matches), strict=True)))
    plays = _joined([course.plays for _, course in matches], UNPLAYED.plays)
    running = _joined([course.running for _, course in matches], UNPLAYED.running).reshape(-1, 2)
    firsts = np.cumsum([0, *(len(course.plays) for _, course in matches)])
    return partial(_results_at, starts, plays, running, firsts, which, moments, matches[0][0].settings.packed)


def _joined(arrays: list[Records], like: Records) -> Records:
    """numpy's own way compares every array's fields, which takes far longer than the copying."""
    return np.frombuffer(bytearray().join([array.tobytes() for array in arrays]), like.dtype)


@threaded_kernel
def _results_at(
    starts: tuple[Floats, ...],
    plays: Records,
    running: Records,
    firsts: Ints,
    which: Ints,
    moments: Floats,
    packed: Records,
) -> Floats:
    results = np.empty((len(moments), 4))
    for at in range(len(moments)):
        match, period, minute = which[at], int(moments[at, 0]), moments[at, 1]
        start = starts[0][match], starts[1][match], starts[2][match], starts[3][match]
        # Each course has one more row of totals than it has plays.
        row = firsts[match] + match + plays_before(plays[firsts[match] : firsts[match + 1]], period, minute)
        (home, away), grids = forecast_after(start, running, row, period, minute, packed)
        results[at, 0] = home - away
        results[at, 1], results[at, 2], results[at, 3] = nodes.result_chances(grids, home - away)
    return results
