"""StatsBomb's events, with or without the match list that dates them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Bystander, Match, Situation
from xgstream.feeds.documents import Document
from xgstream.feeds.pitch import STATSBOMB
from xgstream.feeds.providers.builder import OTHER, Builder
from xgstream.feeds.providers.companion_files import numbers_in, with_events
from xgstream.feeds.providers.faults import both, decode_each, dig, each, expecting
from xgstream.feeds.providers.rounds import country, gender, header, in_competition, in_round
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, DEAD_BALLS, TECHNIQUES, meaning

_PATTERNS: dict[str, Situation] = {"From Corner": "corner", "From Free Kick": "set_piece"}
_DISMISSALS = ("Red Card", "Second Yellow")
_SET_PIECE_SECONDS = 20  # a possession keeps its pattern however long it lasts
_REBOUND_SECONDS = 5
_ACTIONS = {"Dribble": "take_on", "Ball Recovery": "recovery", "Interception": "recovery", "Duel": "tackle"}

_Listing = tuple[Match, Any]  # a header, and the stated score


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
    foul_committed: Any = None
    bad_behaviour: Any = None
    substitution: Any = None
    tactics: Any = None

    @property
    def seconds(self) -> int:
        return 60 * self.minute + self.second


def read(documents: list[Document]) -> Iterator[Record]:
    listed: dict[str, _Listing] = {}
    usual_names: dict[str, str] = {}
    for document in documents:
        if document.role == "matches":
            listed |= {it[0].match: it for it in each(document, document.json(list[dict]), _listing)}
        elif document.role == "lineups":
            each(document, document.json(list), lambda squad: usual_names.update(_usual_names(squad)))
    for document in with_events(documents, ("events",), "a StatsBomb list"):
        with expecting(document, "StatsBomb events"):
            yield _record(document, listed, usual_names)


def _record(document: Document, listed: dict[str, _Listing], usual_names: dict[str, str]) -> Record:
    events = sorted(decode_each(document, document.content(), _Event), key=attrgetter("index"))
    teams = list(dict.fromkeys(event.team.name for event in events))
    match, score = _header(document, teams, listed)
    is_reversed = teams[0] == match.away or teams[1] == match.home
    reader = _Reader(match, teams[::-1] if is_reversed else teams, events, usual_names)
    reader.read_log(document, range(len(events)), reader.take)
    last = max(reversed(events), key=attrgetter("period"))
    reader.clock((last.period, last.seconds / 60))
    finished = last.period in reader.periods_ended & {2, 4, SHOOT_OUT}
    return reader.record("finished", score) if finished else reader.record()


def _usual_names(squad: dict[str, Any]) -> dict[str, str]:
    return {it["player_name"]: dig(it, "player_nickname", "player_name") for it in squad["lineup"]}


def _listing(entry: dict[str, Any]) -> _Listing:
    kickoff = "T".join(filter(None, (entry["match_date"], entry.get("kick_off"))))
    match = header("statsbomb", entry["match_id"], both(entry, "{0}_team.{0}_team_name"), kickoff)
    name, season = dig(entry, "competition.competition_name"), dig(entry, "season.season_name")
    area, squad = dig(entry, "competition.country_name"), dig(entry, "home_team.home_team_gender")
    match = in_competition(match, name, season, country(area), gender(squad))
    at_home = dig(entry, "stadium.country.name") == match.home.removesuffix(" Women's")
    return in_round(match, dig(entry, "competition_stage.name"), at_home=at_home), both(entry, "{}_score")


def _header(document: Document, teams: list[str], listed: dict[str, _Listing]) -> _Listing:
    """Find the match by the id in the file's name, or else by its teams. The home side's XI comes first."""
    if len(teams) != 2:
        raise InputError(f"holds the events of {len(teams)} teams, and a match has two")
    named = [listed[number] for number in numbers_in(document) if number in listed]
    if not named and not re.search(r"\d{4}", document.stem):
        named = [(match, score) for match, score in listed.values() if [match.home, match.away] == teams]
        named = named if len(named) == 1 else []
    for match, score in named:
        if {match.home, match.away} & set(teams):  # the list may spell one of them otherwise
            return match, score
    return header("statsbomb", document.stem, teams, None), None


class _Reader(Builder):
    def __init__(self, match: Match, teams: list[str], events: list[_Event], names: dict[str, str]) -> None:
        super().__init__(match, STATSBOMB, teams)
        self.events, self.usual_names = events, names
        self.passes = {event.id: event for event in events if event.pass_}
        self.periods_ended: set[int] = set()
        self.on_pitch: dict[str, set[str | None]] = {}

    def take(self, at: int) -> None:
        event = self.events[at]
        kind = event.type.name
        if kind in ("Pass", "Ball Receipt*", "Carry", "Pressure"):
            return
        team, who, player = event.team.name, event.player.name if event.player else None, self._name(event)
        when, offence = (event.period, event.seconds / 60), event.foul_committed or event.bad_behaviour
        if kind == "Shot":
            self._take_shot(at, when)
        elif kind == "Own Goal Against":  # its twin, "Own Goal For", names no player
            self.own_goal(event.id, when, OTHER[self.sides[team]], player)
        elif kind == "Half End":
            self.clock(when)
            self.periods_ended.add(event.period)
        elif kind == "Starting XI" and (starters := dig(event.tactics, "lineup")):
            self.on_pitch[team] = {dig(starter, "player.name") for starter in starters}
        elif event.substitution is not None and team in self.on_pitch:
            self.on_pitch[team] = self.on_pitch[team] - {who} | {dig(event.substitution, "replacement.name")}
        elif offence and dig(offence, "card.name") in _DISMISSALS and who in self.on_pitch.get(team, {who}):
            self.red_card(event.id, when, self.sides[team], player, (team, who))

    def _name(self, event: _Event) -> str | None:
        return self.usual_names.get(event.player.name, event.player.name) if event.player else None

    def _take_shot(self, at: int, when: tuple[int, float]) -> None:
        event = self.events[at]
        if (shot := event.shot) is None:
            raise KeyError("shot")
        key_pass, dead_ball = self.passes.get(shot.key_pass_id or ""), meaning(DEAD_BALLS, shot.type.name)
        self.shot(
            event.id, when, self.sides[event.team.name], self._name(event), (event.location or ())[:2],
            goal=shot.outcome.name == "Goal",
            body=meaning(BODIES, shot.body_part.name),
            situation=dead_ball or self._situation(at),
            assist="dead_ball" if dead_ball else self._last_action(at, key_pass),
            assisted=shot.key_pass_id is not None,
            assister=self._name(key_pass) if key_pass else None,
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
