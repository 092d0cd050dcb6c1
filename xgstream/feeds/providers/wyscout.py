"""Wyscout's events, versions 2 and 3, with whatever tells of their match, teams and players."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from xgstream.errors import InputError, notify
from xgstream.events import Side
from xgstream.feeds.documents import MAX_SEASON_BYTES, Document
from xgstream.feeds.providers.builder import STATUSES
from xgstream.feeds.providers.companion_files import with_events
from xgstream.feeds.providers.faults import decode_each, dig, each, expecting, only
from xgstream.feeds.providers.rounds import header, in_competition, in_round
from xgstream.feeds.providers.wyscout_events import Reader, WyscoutEvent
from xgstream.feeds.record import Record

# A match names its competition by id alone. These are the ids in Wyscout's public data.
_COMPETITIONS = {
    28: "World Cup", 102: "European Championship", 364: "Premier League", 412: "Ligue 1",
    426: "Bundesliga", 524: "Serie A", 795: "La Liga",
}  # fmt: skip
_COUNTRIES = {364: "England", 412: "France", 426: "Germany", 524: "Italy", 795: "Spain"}
_ENTRY = only("wyId", "name", "shortName", "officialName", "format")  # a team, a player or a competition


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


class _Bundle(Struct):
    events: Raw
    match: _Fixture | None = None
    teams: dict[int, dict[str, Any]] | list = []  # the home side first
    players: dict[int, list[dict[str, Any] | None]] | list = []


class _Directory:
    """What the files say of fixtures and names, by id."""

    def __init__(self) -> None:
        self.fixtures: dict[int, _Fixture] = {}
        self.names: dict[str, dict[int, str]] = {"team": {}, "player": {}, "competition": dict(_COMPETITIONS)}

    def add(self, entry: dict[str, Any], kind: str = "") -> None:
        kind = kind or ("competition" if entry.get("format") else "team" if entry.get("officialName") else "")
        if name := dig(entry, "name", "shortName"):
            self.names[kind or "player"][int(entry["wyId"])] = _unescaped(name)


def read(documents: list[Document]) -> Iterator[Record]:
    directory = _Directory()
    for document in documents:
        if document.role == "names":
            each(document, decode_each(document, document.content(), _ENTRY), directory.add)
        elif document.role == "matches":
            directory.fixtures |= {f.wy_id: f for f in decode_each(document, document.content(), _Fixture)}
        elif document.role == "match":
            fixture = document.json(_Fixture)
            directory.fixtures[fixture.wy_id] = fixture
    for document in with_events(documents, ("events", "bundle"), "a Wyscout list"):
        with expecting(document, "Wyscout events"):
            yield from _records(document, directory)


def _records(document: Document, directory: _Directory) -> Iterator[Record]:
    is_bare = document.role == "events"
    bundle = _Bundle(Raw(document.content(MAX_SEASON_BYTES))) if is_bare else document.json(_Bundle)
    players = [player for squad in dict(bundle.players).values() for player in squad]
    for kind, entries in (("team", dict(bundle.teams).values()), ("player", players)):
        for entry in filter(None, entries):
            directory.add(entry.get(kind, entry) or {}, kind)  # wrapped in some copies
    matches: defaultdict[int, list[WyscoutEvent]] = defaultdict(list)
    if bundle.match:
        directory.fixtures[bundle.match.wy_id], matches[bundle.match.wy_id] = bundle.match, []
    for event in decode_each(document, bundle.events, WyscoutEvent):
        matches[event.match_id].append(event)
    if not matches:
        raise InputError("holds no events")
    return (_record(document, id, events, list(bundle.teams), directory) for id, events in matches.items())


def _record(document: Document, id: int, events: list[WyscoutEvent], ids: list, known: _Directory) -> Record:
    """`ids` are those of the teams that the events' own file lists."""
    fixture = known.fixtures.get(id) or _Fixture(id, {})
    sides = dict(sorted(fixture.teams_data.items(), key=lambda item: item[1].side != "home"))
    teams = list(sides or ids or dict.fromkeys(event.by_team for event in events if event.by_team))
    if home_is_unknown := not (sides or ids):
        notify(f"{document.name} does not say who is at home, so the ground counts as neutral; add its match")
    if len(teams) != 2:
        raise InputError(f"match {id} has {len(teams)} teams, not two")
    labelled = re.split(r"\s[-–]\s", _unescaped(fixture.label).rpartition(",")[0])
    names = {event.team.id: event.team.name for event in events if event.team and event.team.name}
    names = dict(zip(teams, labelled, strict=False)) | names | known.names["team"]
    match = header("wyscout", id, [names.get(team) or f"Team {team}" for team in teams], fixture.dateutc)
    number = fixture.competition_id or 0
    match = in_competition(match, known.names["competition"].get(number), None, _COUNTRIES.get(number))
    match = in_round(match, None, neutral=home_is_unknown or None)
    reader = Reader(replace(match, knockout=match.neutral and fixture.gameweek == 0), teams)
    reader.read(document, events, known.names["player"])
    if not sides:  # no event marks the end
        return reader.record("finished" if reader.reached.get(2, 0) >= 89 else None)
    score = [None if side.score is None else max(side.score, side.score_et or 0) for side in sides.values()]
    has_score = fixture.status in ("Played", "Playing", "Awarded")
    return reader.record(STATUSES.get(fixture.status), score if has_score else None)


def _unescaped(name: str) -> str:
    """The public data escapes its accents twice."""
    return re.sub(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), name)
