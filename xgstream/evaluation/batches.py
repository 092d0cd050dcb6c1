"""Collects the situations to be forecast, and has them solved a batch at a time."""

from concurrent.futures import Future

import numpy as np

from xgstream.evaluation.beside import Beside
from xgstream.match.quadrature import WEIGHTS
from xgstream.match.rates import Situation
from xgstream.numerics.jit import Floats
from xgstream.storage.files import pack, unpack
from xgstream.storage.play_settings import PlaySettings

_WHEN = ("minute", "home_goals", "away_goals")
_HEADLINES = ("home", "draw", "away", "home_again", "away_again", "over")
_BAND = ("home_low", "home_high")
_MATCHES_A_BATCH = 128


class HeadlineBatches:
    """Takes situations, and gives each one's minute, score, headlines and, if `banded`, home win's band."""

    def __init__(self, settings: PlaySettings, beside: Beside, banded: bool = False) -> None:
        self.columns = _WHEN + _HEADLINES + _BAND * banded
        self._settings, self._beside, self._banded = settings, beside, banded
        self._waiting: list[bytes] = []
        self._batches: list[Future[Floats]] = []

    def add(self, situations: list[Situation]) -> None:
        """Add one match's situations."""
        self._waiting.append(pack(situations))  # many times faster than pickling them
        if len(self._waiting) >= _MATCHES_A_BATCH:
            self.send()

    def send(self) -> None:
        """Pass on the situations that are waiting."""
        packed, self._waiting = self._waiting, []
        self._batches.append(self._beside(_solve, packed, self._settings, self._banded))

    def gather(self) -> Floats:
        """Return a row for each situation, in the order in which they were added."""
        self.send()
        return np.concatenate([batch.result() for batch in self._batches])


def _solve(packed: list[bytes], settings: PlaySettings, banded: bool) -> Floats:
    rows: list[float] = []
    for situation in (it for match in packed for it in unpack(match, list[Situation])):
        forecast, (_, minute) = situation.forecast(settings), situation.now or situation.tally.now
        by_node = forecast.headlines_by_node()
        rows += minute, *forecast.score, *by_node.dot(WEIGHTS).tolist()
        if banded:
            (home,) = forecast.bands(by_node[:1])
            rows += home.low, home.high
    return np.reshape(rows, (-1, len(_WHEN + _HEADLINES + _BAND * banded)))
