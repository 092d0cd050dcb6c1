"""A match from start to finish, as the plain steps that plots and tables are made from."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from xgstream.errors import notify
from xgstream.events import Clock, Match
from xgstream.feeds.record import Record
from xgstream.match.clock import Moment
from xgstream.match.live import LiveMatch, Step
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.updates import Deserved, Update


class MatchHistory:
    """A match as corrected: its events in playing order, each with its update. `Timeline` is one."""

    def __init__(self, match: LiveMatch, *, markets: bool = False) -> None:
        self._followed = match.copy()
        self.match: Match = match.header
        self.steps: list[Step] = match.steps(markets)
        self.updates: list[Update] = [step.update for step in self.steps]
        self.state: MatchState = match.fold()
        self.deserved: Deserved | None = self.state.deserved()

    def __iter__(self) -> Iterator[Update]:
        return iter(self.updates)

    def __len__(self) -> int:
        return len(self.steps)

    def _with_hindsight(self) -> LiveMatch:
        """Return a copy of the match, as a knockout from the start if it went on past a level 90 minutes."""
        match, (home, away) = self._followed.copy(), self.state.normal_time_goals
        if self.updates[0].qualify is None and self.state.now.period > 2 and home == away:
            match.apply(replace(self.match, knockout=True))
        return match

    def steps_with_clocks(self, moments: Iterable[Moment]) -> list[Step]:
        """Return the steps of `_with_hindsight`, with a clock event at each of these moments."""
        ticking = self._with_hindsight()
        for period, minute in moments:
            ticking.apply(Clock(match=self.match.match, period=period, minute=minute))
        return ticking.steps()


def note_if_seen(model: Model, records: Sequence[Record]) -> None:
    """Say so if a match is no later than those that the model has learned from."""
    last_date = model.last_date
    if last_date and any(it.match.kickoff and it.match.kickoff[:10] <= last_date for it in records):
        which = "this one" if len(records) == 1 else "some of these"
        notify(f"the model learned from matches up to {last_date}, so it may have seen {which} (see --blank)")
