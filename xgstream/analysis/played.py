"""The matches in some sources, each valued as a live user would have seen it. Every table starts here."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from xgstream import captions
from xgstream.errors import InputError, notify
from xgstream.feeds import ReadKeywords, ReadOptions, Record
from xgstream.history import note_if_seen
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.names import suggestions, team_key
from xgstream.tracking.backfill import Progress, backfill, load_for

_NAMES_LISTED = 20


class PlayedMatch(NamedTuple):
    state: MatchState
    keys: tuple[str, str]  # of the home and away teams, whatever their names' spelling


class Played:
    """Sources that have been read, and a copy of the model that learns from them in `matches`.

    Unless `rated`, it is only the shots' xG that is wanted, and no match is forecast.
    """

    def __init__(
        self, sources: Iterable[Any], model: Model | None, options: ReadKeywords, *, rated: bool = False
    ) -> None:
        self._rated = rated
        self.model = model.copy() if model else Model.bundled()
        self.records: list[Record] = load_for(self.model, sources, ReadOptions(**options))
        self.names: dict[str, str] = {}  # of each team, by its key: the latest, where spellings differ
        for record in self.records:
            fixture = self.model.ratings.fixture(record.match)
            self.names.update(zip(fixture.keys, fixture.names, strict=True))

    def matches(self, progress: Progress = iter) -> Iterator[PlayedMatch]:
        """Learn the matches, and yield each that was begun. Call this once."""
        note_if_seen(self.model, self.records)
        for state in backfill(self.model, progress(self.records), rated=self._rated):
            home, away = self.model.ratings.fixture(state.header).keys
            self.names.setdefault(home, state.header.home)
            self.names.setdefault(away, state.header.away)
            yield PlayedMatch(state, (home, away))

    def counted(
        self, competition: str | None, season: str | None, progress: Progress
    ) -> Iterator[PlayedMatch]:
        """Learn the matches, and yield those of a table. Beside a league, cup ties count only on request."""
        self._require("competition", competition)
        self._require("season", season)
        chosen = [
            it.match
            for it in self.records
            if _is_called(it.match.competition, competition) and _is_called(it.match.season, season)
        ]
        ids = {match.match for match in chosen}
        ties = {match.match for match in chosen if self.model.ratings.fixture(match).cup}
        if ties and ties != ids and competition is None:
            notify(
                f"left out {captions.count(len(ties), 'cup tie')}; to count a cup, name it with --competition"
            )
            ids -= ties
        return (match for match in self.matches(progress) if match.state.header.match in ids)

    def team(self, name: str) -> str:
        """Return the key of the team with this name, or refuse the name with a suggestion."""
        if (key := self.model.ratings.key_of(name)) in self.names:
            return key
        for key, known in self.names.items():
            if team_key(known) == team_key(name):
                return key
        raise not_found("team", name, suggestions(name, self.names.values()), self.names.values())

    def _require(self, field: str, wanted: str | None) -> None:
        """Refuse a competition or a season that no match is in."""
        known = {value for record in self.records if (value := getattr(record.match, field))}
        if wanted is not None and not any(_is_called(value, wanted) for value in known):
            raise not_found(field, wanted, difflib.get_close_matches(wanted, known, cutoff=0.8), known)


def _is_called(value: str | None, wanted: str | None) -> bool:
    return wanted is None or (value or "").casefold() == wanted.casefold()


def not_found(kind: str, name: str, close: list[str], known: Collection[str]) -> InputError:
    if close:
        hint = f"; did you mean {' or '.join(map(repr, close))}?"
    else:
        hint = f", only {', '.join(map(repr, sorted(known)))}" if 0 < len(known) <= _NAMES_LISTED else ""
    return InputError(f"the matches have no {kind} {name!r}{hint}")
