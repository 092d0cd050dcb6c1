"""One match from start to finish, and `replay`, which makes it from files."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import msgspec

from xgstream import feeds
from xgstream.errors import notify
from xgstream.events import Event, Match
from xgstream.feeds.record import Record
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.live import LiveMatch, Step
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.storage.settings import DATA
from xgstream.tracking.backfill import load_for
from xgstream.tracking.tracker import Tracker
from xgstream.updates import Update

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

DEMO = DATA / "demo.jsonl"


class Timeline:
    """A match as corrected: its events in playing order, each with its update."""

    def __init__(self, match: LiveMatch) -> None:
        self.match: Match = match.header
        self.steps: list[Step] = match.steps()
        self.state: MatchState = match.state  # at the last step, for forecasts of the rest

    @property
    def updates(self) -> list[Update]:
        return [step.update for step in self.steps]

    def __iter__(self) -> Iterator[Update]:
        return iter(self.updates)

    def __len__(self) -> int:
        return len(self.steps)

    def __repr__(self) -> str:
        last = self.steps[-1].update
        return (
            f"<Timeline {last.home.team} {last.home.goals}–{last.away.goals} {last.away.team}, {last.status}>"
        )

    @cached_property
    def frame(self) -> "pl.DataFrame":
        """One row an update. A band is three columns, such as home_xg, home_xg_low and home_xg_high."""
        import polars as pl

        rows = [_flatten(step) for step in self.steps]
        return pl.from_dicts(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})

    def plot(self) -> "Figure":
        """Return the match report: scoring curves, xG race, result probabilities and shot map."""
        from xgstream.plots import match_report

        return match_report(self)


def _flatten(step: Step) -> dict[str, Any]:
    event, update = step
    row: dict[str, Any] = {
        name: getattr(update, name) for name in ("match", "event", "type", "status", "period", "minute")
    }
    row |= {
        name: getattr(event, name, None) for name in ("team", "player", "x", "y", "body", "situation", "goal")
    }
    parts = {"shot": update.shot}
    for prefix in ("home", "away", "result"):
        parts |= {
            f"{prefix}_{name}": value
            for name, value in msgspec.structs.asdict(getattr(update, prefix)).items()
        }
    for name, value in parts.items():
        if name == "shot" or isinstance(value, msgspec.Struct):
            row[name], row[f"{name}_low"], row[f"{name}_high"] = (
                msgspec.structs.astuple(value) if value else [None] * 3
            )
        else:
            row[name] = value
    return row


def lead_up(tracker: Tracker, records: Iterable[Record], chosen: Record) -> None:
    """Teach the tracker all that the records had shown by the chosen match's kick-off."""
    header, last_date = chosen.match, tracker.model.last_date
    if header.kickoff and last_date and header.kickoff[:10] <= last_date:
        notify(
            f"the model learned from matches up to {last_date}, so it may have seen this one (see --blank)"
        )
    earlier: Iterator[Event] = feeds.merge(records)
    tracker.learn(itertools.takewhile(lambda event: event is not header, earlier))


def replay(
    *sources: Any,
    match: str | int | None = None,
    model: Model | None = None,
    scoring: ScoringMethod = "quadrature",
    **options: Any,
) -> Timeline:
    """Return the timeline of one match, having learned the earlier ones in the sources.

    `match` is an id or "Home v Away". Without sources it is the demo. The options are those of `read`.
    The model that is passed is left as it was.
    """
    tracker = Tracker(model and model.copy(), scoring=scoring)
    records = load_for(tracker.model, sources or [DEMO], feeds.ReadOptions(**options))
    chosen = feeds.select(records, None if match is None else str(match))
    lead_up(tracker, records, chosen)
    for event in (chosen.match, *chosen.events()):
        tracker.apply(event)
    return Timeline(tracker[chosen.match.match])
