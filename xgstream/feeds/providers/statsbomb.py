"""StatsBomb's events, with or without the match list that dates them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct, field

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Bystander, Match, Side, Situation
from xgstream.feeds.documents import Document
from xgstream.feeds.pitch import STATSBOMB
from xgstream.feeds.providers import rounds
from xgstream.feeds.providers.builder import OTHER, Builder
from xgstream.feeds.providers.companion_files import numbers_in, with_events
from xgstream.feeds.providers.faults import decode_each, dig, each, expecting
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, DEAD_BALLS, TECHNIQUES, meaning

_PATTERNS: dict[str, Situation] = {"From Corner": "corner", "From Free Kick": "set_piece"}
_DISMISSALS = ("Red Card", "Second Yellow")
_SET_PIECE_SECONDS = 20  # a possession keeps its pattern however long it lasts
_REBOUND_SECONDS = 5
_ACTIONS = {"Dribble": "take_on", "Ball Recovery": "recovery", "Interception": "recovery", "Duel": "tackle"}


class _Named(Struct, frozen=True, gc=False):
    name: str = ""


_UNNAMED = _Named()


class _Placed(Struct, gc=False):
    location: list[float]
    teammate: bool
    position: _Named = _UNNAMED


class _Shot(Struct, gc=False):
    outcome: _Named
    type: _Named = _UNNAMED
    body_part: _Named = _UNNAMED
    technique: _Named = _UNNAMED
    first_time: bool = False
    key_pass_id: str | None = None
    statsbomb_xg: float | None = None
    freeze_frame: list[_Placed] | None = None


class _Pass(Struct, gc=False):
    height: _Named = _UNNAMED
    body_part: _Named = _UNNAMED
    technique: _Named = _UNNAMED
    type: _Named = _UNNAMED
    cross: bool = False
    through_ball: bool = False


class _Detail(Struct, gc=False):
    """The part of a foul, a substitution or a line-up that is read."""

    card: _Named = _UNNAMED
    replacement: _Named = _UNNAMED
    player: _Named = _UNNAMED
    lineup: list["_Detail"] = []


class _Player(Struct, gc=False):
    player_name: str
    player_nickname: str | None = None


class _Squad(Struct, gc=False):
    lineup: list[_Player]


class _Event(Struct, gc=False):
    """Only fields that are known before a shot is struck, and its outcome."""

    id: str
    type: _Named
    period: int
    minute: int
    team: _Named
    second: int = 0
    index: int = 0
    play_pattern: _Named = _UNNAMED
    player: _Named | None = None
    location: list[float] | None = None
    under_pressure: bool | None = None
    shot: _Shot | None = None
    pass_: _Pass | None = field(default=None, name="pass")
    foul_committed: _Detail | None = None
    bad_behaviour: _Detail | None = None
    substitution: _Detail | None = None
    tactics: _Detail | None = None

    @property
    def seconds(self) -> int:
        return 60 * self.minute + self.second


class _Listing(NamedTuple):
    match: Match
    score: tuple | None


def read(documents: list[Document]) -> Iterator[Record]:
    listed: dict[str, _Listing] = {}
    usual_names: dict[str, str] = {}
    for document in documents:
        if document.role == "matches":
            listed |= {it.match.match: it for it in each(document, document.json(list[dict]), _listing)}
        elif document.role == "lineups":
            for squad in decode_each(document, document.content(), _Squad):
                usual_names |= {it.player_name: it.player_nickname or it.player_name for it in squad.lineup}
    for document in with_events(documents, ("events",), "a StatsBomb list"):
        yield _record(document, listed, usual_names)


def _listing(entry: dict) -> _Listing:
    home, away = entry["home_team"], entry["away_team"]
    competition, stage = dig(entry, "competition.competition_name"), dig(entry, "competition_stage.name")
    at_home = dig(entry, "stadium.country.name") == home["home_team_name"].removesuffix(" Women's")
    match = Match(
        match=str(entry["match_id"]),
        home=home["home_team_name"],
        away=away["away_team_name"],
        season=dig(entry, "season.season_name"),
        kickoff="T".join(filter(None, (entry["match_date"], entry.get("kick_off")))),
        country=rounds.country(dig(entry, "competition.country_name")),
        gender=rounds.gender(home.get("home_team_gender")),
        **rounds.setting(competition, stage, at_home),
        source="statsbomb",
    )
    return _Listing(match, (entry.get("home_score"), entry.get("away_score")))


def _record(document: Document, listed: dict[str, _Listing], usual_names: dict[str, str]) -> Record:
    with expecting(document, "StatsBomb events"):
        events = decode_each(document, document.content(), _Event)
        events.sort(key=attrgetter("index"))
        match, score = _header(document, events, listed)
        reader = _Reader(match, events, usual_names)
        each(document, range(len(events)), reader.take)
        reader.builder.check(len(events))
        last = max(reversed(events), key=attrgetter("period"))
        reader.builder.clock((last.period, last.seconds / 60))
        finished = last.period in reader.periods_ended & {2, 4, SHOOT_OUT}
        return reader.builder.record("finished", score) if finished else reader.builder.record()


def _header(document: Document, events: list[_Event], listed: dict[str, _Listing]) -> _Listing:
    """Find the match by the id in the file's name, or else by its teams. The home side's XI comes first."""
    teams = list(dict.fromkeys(event.team.name for event in events))
    if len(teams) != 2:
        raise InputError(f"holds the events of {len(teams)} teams, and a match has two")
    named = [listed[number] for number in numbers_in(document) if number in listed]
    if not named and not re.search(r"\d{4}", document.stem):
        named = [entry for entry in listed.values() if [entry.match.home, entry.match.away] == teams]
        named = named if len(named) == 1 else []
    for entry in named:
        if {entry.match.home, entry.match.away} & set(teams):  # the list may spell one of them otherwise
            return entry
    return _Listing(Match(match=document.stem, home=teams[0], away=teams[1], source="statsbomb"), None)


class _Reader:
    def __init__(self, match: Match, events: list[_Event], usual_names: dict[str, str]) -> None:
        self.builder = Builder(match, STATSBOMB)
        self.events = events
        self.usual_names = usual_names
        self.passes = {event.id: event for event in events if event.pass_}
        self.periods_ended: set[int] = set()
        self.on_pitch: dict[str, set[str | None]] = {}
        first = events[0].team.name
        other = next(event.team.name for event in events if event.team.name != first)
        home, away = (other, first) if first == match.away or other == match.home else (first, other)
        self.sides: dict[str, Side] = {home: "home", away: "away"}

    def take(self, at: int) -> None:
        event = self.events[at]
        kind = event.type.name
        if kind in ("Pass", "Ball Receipt*", "Carry", "Pressure"):
            return
        team, player = event.team.name, self._name(event.player)
        when = event.period, event.seconds / 60
        offence = event.foul_committed or event.bad_behaviour
        if kind == "Shot":
            self._shot(at, player)
        elif kind == "Own Goal Against":  # its twin, "Own Goal For", names no player
            self.builder.own_goal(event.id, when, OTHER[self.sides[team]], player)
        elif kind == "Half End":
            self.builder.clock(when)
            self.periods_ended.add(event.period)
        elif kind == "Starting XI" and event.tactics and event.tactics.lineup:
            self.on_pitch[team] = {self._name(starter.player) for starter in event.tactics.lineup}
        elif event.substitution and team in self.on_pitch:
            self.on_pitch[team].discard(player)
            self.on_pitch[team].add(self._name(event.substitution.replacement))
        elif offence and offence.card.name in _DISMISSALS and player in self.on_pitch.get(team, {player}):
            self.builder.red_card(event.id, when, self.sides[team], player, (team, player))

    def _name(self, player: _Named | None) -> str | None:
        return self.usual_names.get(player.name, player.name) if player else None

    def _shot(self, at: int, player: str | None) -> None:
        event = self.events[at]
        if (shot := event.shot) is None:
            raise KeyError("shot")
        x, y = event.location[:2] if event.location else (None, None)
        key_pass, dead_ball = self.passes.get(shot.key_pass_id or ""), meaning(DEAD_BALLS, shot.type.name)
        self.builder.shot(
            event.id, (event.period, event.seconds / 60), self.sides[event.team.name], x, y,
            player=player,
            goal=shot.outcome.name == "Goal",
            body=meaning(BODIES, shot.body_part.name),
            situation=dead_ball or self._situation(at),
            assist="dead_ball" if dead_ball else self._last_action(at, key_pass),
            assisted=shot.key_pass_id is not None,
            assister=self._name(key_pass.player) if key_pass else None,
            on_target=shot.outcome.name in ("Goal", "Saved", "Saved to Post"),
            technique=meaning(TECHNIQUES, shot.technique.name),
            first_time=shot.first_time,
            under_pressure=bool(event.under_pressure),
            freeze_frame=_freeze_frame(shot.freeze_frame) if shot.freeze_frame else None,
            provider_xg=shot.statsbomb_xg,
        )  # fmt: skip

    def _situation(self, at: int) -> Situation | None:
        event = self.events[at]
        pattern = event.play_pattern.name
        if pattern not in _PATTERNS:
            return "counter" if pattern == "From Counter" else "open_play" if pattern else None
        for earlier in self._before(at, _SET_PIECE_SECONDS):
            if earlier.pass_ and earlier.pass_.type.name in ("Corner", "Free Kick"):
                return _PATTERNS[pattern]
        return "open_play"

    def _last_action(self, at: int, passed: _Event | None) -> str:
        event, key_pass = self.events[at], passed.pass_ if passed else None
        for earlier in self._before(at, _REBOUND_SECONDS):
            if earlier.pass_ and earlier.team == event.team:
                break
            if earlier.shot and earlier.team == event.team:
                return "rebound"
            if earlier.player == event.player and earlier.type.name == "Dribble":
                return "take_on"
        if key_pass is None:
            own = (e.type.name for e in self._before(at, _REBOUND_SECONDS) if e.player == event.player)
            return next((_ACTIONS[kind] for kind in own if kind in _ACTIONS), "none")
        if key_pass.through_ball or key_pass.technique.name == "Through Ball":
            return "through_ball"
        if key_pass.cross or (key_pass.type.name == "Corner" and key_pass.height.name != "Ground Pass"):
            return "cross"
        if key_pass.body_part.name == "Head":
            return "head_pass"
        return "chipped" if key_pass.height.name == "High Pass" else "pass"

    def _before(self, at: int, seconds: int) -> list[_Event]:
        """Return the events of the last few seconds, latest first."""
        now = self.events[at]
        earlier, since = reversed(self.events[max(at - 60, 0) : at]), now.seconds - seconds
        return list(takewhile(lambda event: event.period == now.period and event.seconds >= since, earlier))


def _freeze_frame(players: list[_Placed]) -> tuple[Bystander, ...]:
    xs, ys = STATSBOMB.to_metres([p.location[0] for p in players], [p.location[1] for p in players])
    return tuple(
        Bystander(x, y, player.teammate, keeper=player.position.name == "Goalkeeper")
        for x, y, player in zip(xs.tolist(), ys.tolist(), players, strict=True)
    )
