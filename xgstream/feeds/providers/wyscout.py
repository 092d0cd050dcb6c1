"""Wyscout's events, versions 2 and 3, with whatever tells of their match, teams and players."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, convert, field

from xgstream.errors import InputError, notify
from xgstream.events import Match, Side
from xgstream.feeds.documents import MAX_SEASON_BYTES, Document
from xgstream.feeds.pitch import WYSCOUT
from xgstream.feeds.providers.builder import ENDINGS, Builder
from xgstream.feeds.providers.companion_files import with_events
from xgstream.feeds.providers.faults import decode_each, each, expecting
from xgstream.feeds.providers.rounds import is_neutral
from xgstream.feeds.providers.wyscout_events import Reader, WyscoutEvent
from xgstream.feeds.record import Record

# A match names its competition by id alone. These are the ids in Wyscout's public data.
_COMPETITIONS = {
    28: "World Cup", 102: "European Championship", 364: "Premier League", 412: "Ligue 1",
    426: "Bundesliga", 524: "Serie A", 795: "La Liga",
}  # fmt: skip
_COUNTRIES = {364: "England", 412: "France", 426: "Germany", 524: "Italy", 795: "Spain"}


class _Side(Struct, rename="camel"):
    side: Side
    score: int | None = None
    score_et: int | None = field(default=None, name="scoreET")  # after extra time, or 0 without it


class _Fixture(Struct, rename="camel"):
    wy_id: int
    teams_data: dict[int, _Side]
    label: str = ""
    status: str = ""
    dateutc: str | None = None
    competition_id: int | None = None
    gameweek: int | None = None


class _Entry(Struct, rename="camel"):
    """A team, a player or a competition."""

    wy_id: int
    name: str | None = None
    short_name: str | None = None
    official_name: str | None = None
    format: str | None = None


class _Bundle(Struct):
    events: Raw
    match: _Fixture | None = None
    teams: dict[int, dict[str, Any]] | list = []  # the home side first
    players: dict[int, list[dict[str, Any] | None]] | list = []


class _Directory:
    """What the files say of fixtures and names, by id."""

    def __init__(self) -> None:
        self.fixtures: dict[int, _Fixture] = {}
        self.teams: dict[int, str] = {}
        self.players: dict[int, str] = {}
        self.competitions = dict(_COMPETITIONS)

    def add(self, entry: _Entry, names: dict[int, str] | None = None) -> None:
        if names is None:
            names = self.competitions if entry.format else self.teams if entry.official_name else self.players
        if name := entry.name or entry.short_name:
            names[entry.wy_id] = _unescaped(name)


def read(documents: list[Document]) -> Iterator[Record]:
    directory = _Directory()
    for document in documents:
        if document.role == "names":
            each(document, decode_each(document, document.content(), _Entry), directory.add)
        elif document.role == "matches":
            directory.fixtures |= {f.wy_id: f for f in decode_each(document, document.content(), _Fixture)}
        elif document.role == "match":
            fixture = document.json(_Fixture)
            directory.fixtures[fixture.wy_id] = fixture
    for document in with_events(documents, ("events", "bundle"), "a Wyscout list"):
        yield from _records(document, directory)


def _records(document: Document, directory: _Directory) -> Iterator[Record]:
    with expecting(document, "Wyscout events"):
        is_bare = document.role == "events"
        bundle = _Bundle(Raw(document.content(MAX_SEASON_BYTES))) if is_bare else document.json(_Bundle)
        for key, names, entries in (
            ("team", directory.teams, dict(bundle.teams).values()),
            ("player", directory.players, [it for squad in dict(bundle.players).values() for it in squad]),
        ):
            for entry in filter(None, (it.get(key, it) for it in entries if it)):  # wrapped in some copies
                directory.add(convert(entry, _Entry), names)
        matches: defaultdict[int, list[WyscoutEvent]] = defaultdict(list)
        if bundle.match:
            directory.fixtures[bundle.match.wy_id] = bundle.match
            matches[bundle.match.wy_id] = []
        for event in decode_each(document, bundle.events, WyscoutEvent):
            matches[event.match_id].append(event)
        if not matches:
            raise InputError("holds no events")
        for id, events in matches.items():
            yield _record(document, id, events, list(bundle.teams), directory)


def _record(
    document: Document, id: int, events: list[WyscoutEvent], teams: list[int], directory: _Directory
) -> Record:
    names = {event.team.id: event.team.name for event in events if event.team and event.team.name}
    header: dict[str, Any] = {}
    score = None
    if fixture := directory.fixtures.get(id):
        sides = sorted(fixture.teams_data.items(), key=lambda item: item[1].side != "home")
        teams = [team for team, _ in sides]
        score = [None if side.score is None else max(side.score, side.score_et or 0) for _, side in sides]
        labelled = re.split(r"\s[-–]\s", _unescaped(fixture.label).rpartition(",")[0])
        names = dict(zip(teams, labelled, strict=False)) | names
        competition = directory.competitions.get(fixture.competition_id or 0)
        neutral = is_neutral(competition, None)
        header = {"kickoff": fixture.dateutc, "competition": competition, "neutral": neutral}
        header |= {"knockout": neutral and fixture.gameweek == 0, "postponed": fixture.status == "Postponed"}
        header["country"] = _COUNTRIES.get(fixture.competition_id or 0)
    elif not teams:
        teams = list(dict.fromkeys(event.by_team for event in events if event.by_team))
        header = {"neutral": True}
        notify(f"{document.name} does not say who is at home, so the ground counts as neutral; add its match")
    if len(teams) != 2:
        raise InputError(f"match {id} has {len(teams)} teams, not two")
    home, away = (directory.teams.get(team) or names.get(team) or f"Team {team}" for team in teams)
    builder = Builder(Match(match=str(id), home=home, away=away, source="wyscout", **header), WYSCOUT)
    reader = Reader(builder, {teams[0]: "home", teams[1]: "away"}, directory.players)
    each(document, events, reader.take)
    reader.finish()
    builder.check(len(events))
    if fixture is None:  # no event marks the end
        return builder.record("finished" if reader.reached.get(2, 0) >= 89 else None)
    has_score = fixture.status in ("Played", "Playing", "Awarded")
    return builder.record(ENDINGS.get(fixture.status), score if has_score else None)


def _unescaped(name: str) -> str:
    """The public data escapes its accents twice."""
    return re.sub(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), name)
