"""Collects the situations to be forecast, and has them solved a batch at a time."""

from concurrent.futures import Future

import numpy as np

from xgstream.evaluation.solver import BAND, HEADLINES, Solver
from xgstream.match.rates import Situation
from xgstream.numerics.jit import Floats
from xgstream.storage.files import pack
from xgstream.storage.play_settings import PlaySettings

_BATCH = 2048


class HeadlineBatches:
    """Takes situations, and gives their forecasts' HEADLINES and, if `banded`, the home win's BAND."""

    def __init__(self, settings: PlaySettings, solver: Solver, banded: bool = False) -> None:
        self.columns = HEADLINES + BAND * banded
        self._settings, self._solver, self._banded = settings, solver, banded
        self._waiting: list[Situation] = []
        self._batches: list[Future[Floats]] = []

    def add(self, situations: list[Situation]) -> None:
        self._waiting += situations
        if len(self._waiting) >= _BATCH:
            self.send()

    def send(self) -> None:
        """Pass on the situations that are waiting."""
        packed, self._waiting = pack(self._waiting), []  # many times faster than pickling them
        self._batches.append(self._solver((packed, self._settings, self._banded)))

    def gather(self) -> Floats:
        """Return a row for each situation, in the order in which they were added."""
        self.send()
        return np.concatenate([batch.result() for batch in self._batches])
