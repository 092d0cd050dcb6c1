"""The matches that the refit learns from, each set read when first needed."""

import functools
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from xgstream import feeds
from xgstream.feeds.record import Record
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.storage.settings import Settings
from xgstream.tracking.backfill import backfill


@dataclass(frozen=True)
class Sources:
    folder: Path
    until: str  # team and in-play settings are tuned on matches before this date

    def understat(self) -> list[Record]:
        return _understat(self.folder)

    def priced(self) -> list[Record]:
        """Return Understat's matches that have odds and may be tuned on."""
        return [record for record in before(self.until, self.understat()) if record.match.odds]

    def archived(self, provider: str) -> list[Record]:
        return _unpacked(self.folder / provider)


def before(day: str, records: list[Record]) -> list[Record]:
    return [record for record in records if (record.match.kickoff or "") < day]


def final_states(settings: Settings, records: list[Record]) -> list[MatchState]:
    """Return the matches by kick-off, each as a model that started blank met it."""
    states = backfill(Model.blank(settings=settings), records)
    return sorted(states, key=lambda state: state.header.kickoff or "")


@functools.cache
def _understat(folder: Path) -> list[Record]:
    return feeds.load(folder / "understat", options=feeds.ReadOptions(odds=folder / "odds"))


@functools.cache
def _unpacked(folder: Path) -> list[Record]:
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(next(folder.glob("*.tar.xz"))) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
        archive.extractall(scratch)
        return [Record(record.match, record.events().copy) for record in feeds.load(scratch)]
