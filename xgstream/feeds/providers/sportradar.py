"""Sportradar's timelines (v3, v4 and extended) and recordings of its push feed."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from xgstream.errors import InputError, LimitError, notify
from xgstream.events import SIDES, Match
from xgstream.feeds import moments
from xgstream.feeds.documents import MAX_SEASON_BYTES, MB, Document
from xgstream.feeds.providers.builder import Builder, Status
from xgstream.feeds.providers.faults import both, dig, each, expecting, football_only
from xgstream.feeds.providers.rounds import header, in_competition, in_round, with_aggregate
from xgstream.feeds.providers.sportradar_events import Reader
from xgstream.feeds.record import Record
from xgstream.feeds.words import PERIODS, meaning

_BREAKS = {
    "halftime": moments.HALF_TIME, "awaiting_extra_time": moments.BEFORE_EXTRA_TIME,
    "extra_time_halftime": moments.EXTRA_HALF_TIME, "awaiting_penalties": moments.PENALTIES,
    "penalties": moments.PENALTIES,
}  # fmt: skip
_ENDINGS: dict[str, Status] = {"ended": "finished", "closed": "finished", "abandoned": "abandoned"}
_MAX_MESSAGE_CHARACTERS = MB
_PUSH_START = re.compile(r'\{\s*"(heartbeat|payload|metadata)"')


@dataclass
class Account:
    """A match as told so far. A later telling of an event replaces the earlier one."""

    document: Document
    match: Match
    status: dict[str, Any] = field(default_factory=dict)
    events: dict[Any, Any] = field(default_factory=dict)
    statistics: dict[str, Any] = field(default_factory=dict)
    is_named: bool = True

    @classmethod
    def unnamed(cls, document: Document, id: str) -> "Account":
        """Start on a match whose teams are not given, as in push messages and live timelines."""
        number = number_of(id)
        match = header("sportradar", f"sr:sport_event:{number}", (f"Home {number}", f"Away {number}"), None)
        return cls(document, match, is_named=False)

    @property
    def is_over(self) -> bool:
        return self.status.get("status") in ("ended", "closed")

    def add(self, event: dict[str, Any]) -> None:
        id = event.get("id", object())
        if str(event.get("updated_time", "")) >= str(self.events.get(id, {}).get("updated_time", "")):
            self.events[id] = event

    def take_push(self, payload: dict[str, Any]) -> None:
        if not self.is_over:
            self.status = payload.get("sport_event_status") or self.status
        if "event" in payload:
            self.add(payload["event"])

    def extend(self, other: "Account") -> None:
        """Add another account of the match, whose status is taken if it has anything new."""
        if not self.is_over and (other.is_over or other.events.keys() - self.events.keys()):
            self.status = other.status
        each(other.document, other.events.values(), self.add)


def read(documents: list[Document]) -> Iterator[Record]:
    unnamed: dict[str, Account] = {}
    for document in sorted(documents, key=lambda it: it.role == "push"):
        if document.role == "timelines":
            unnamed |= {number_of(it.match.match): it for it in timelines(document)}
        elif document.role == "push":
            with expecting(document, "Sportradar's push feed"):
                chunks = iter(partial(io.BytesIO(document.content(MAX_SEASON_BYTES)).read, 1 << 16), b"")
                each(document, messages(chunks), partial(take_push, document, unnamed))
    for document in documents:
        for account in timelines(document) if document.role == "timeline" else ():
            if later := unnamed.pop(number_of(account.match.match), None):
                account.extend(later)
            yield record(account)
    for account in unnamed.values():
        if not account.is_named:
            what = "push messages name no teams and repeat nothing missed"
            what = what if account.document.role == "push" else "live timelines name no teams"
            notify(f"{account.document.name}: {what}; add the timeline of {account.match.match}")
        yield record(account)


def number_of(id: str) -> str:
    """Push says sr:sport_event_id:7 where timelines say sr:sport_event:7 or sr:match:7."""
    return id.rpartition(":")[2]


def messages(chunks: Iterable[bytes]) -> Iterator[Any]:
    """Yield each push message as soon as it is whole, and an InputError for one that is damaged."""
    text, decoder = "", json.JSONDecoder()
    for piece in codecs.iterdecode(chunks, "utf-8-sig", "replace"):
        text += piece
        while text := text.lstrip():
            try:
                message, end = decoder.raw_decode(text)
            except RecursionError:
                raise LimitError("a push message is nested too deeply") from None
            except ValueError:
                following = _PUSH_START.search(text, 1)
                if not following and len(text) <= _MAX_MESSAGE_CHARACTERS:
                    break
                message = InputError("a push message is damaged")
                end = following.start() if following else len(text)
            text = text[end:]
            yield message
    if text:
        yield InputError("the last push message is cut off")


def take_push(document: Document, accounts: dict[str, Account], message: Any) -> str | None:
    """Add a message to its match's account, and return the match's number, or None for a heartbeat."""
    if isinstance(message, InputError):
        raise message
    if "heartbeat" in message:
        return None
    number = number_of(message["metadata"]["sport_event_id"])
    accounts.setdefault(number, Account.unnamed(document, number)).take_push(message["payload"])
    return number


def timelines(document: Document) -> list[Account]:
    """Return the matches of one sport event's timeline, or of the reply that holds all those in play."""
    with expecting(document, "a Sportradar timeline"):
        whole = document.json(dict)
        if "sport_event_timelines" not in whole:
            return [_timeline(document, whole)]
        return each(document, whole["sport_event_timelines"], partial(_timeline, document))


def _timeline(document: Document, whole: dict[str, Any]) -> Account:
    # An export that merges several replies may put the id in the key.
    key = next((key for key in whole if re.fullmatch(r"sport_event(_\d+)?", key)), "sport_event")
    if key not in whole and "id" in whole:
        account = Account.unnamed(document, whole["id"])
    else:
        account = Account(document, _header(whole[key], whole.get("sport_event_conditions")))
    account.status, account.statistics = whole["sport_event_status"], whole.get("statistics") or {}
    each(document, whole.get("timeline", []), account.add)
    return account


def _header(event: dict[str, Any], conditions: dict[str, Any] | None) -> Match:
    """Where there are two names for a field, the second is version 3's."""
    teams = {team["qualifier"]: team["name"] for team in event["competitors"]}
    match = header("sportradar", event["id"], both(teams, "{}"), dig(event, "start_time", "scheduled"))
    context = event.get("sport_event_context") or event
    competition, stage = dig(context, "competition", "tournament"), dig(context, "round", "tournament_round")
    football_only(dig(context, "sport.id", "tournament.sport.id"), "sr:sport:1")
    category = context.get("category") or dig(competition, "category")
    country = category.get("name") if dig(category, "country_code") else None
    gender = "women" if dig(competition, "gender") == "women" else None
    match = in_competition(match, dig(competition, "name"), dig(context, "season.year"), country, gender)
    legs = dig(stage, "cup_round_number_of_sport_events", "cup_round_matches")
    leg = dig(stage, "cup_round_sport_event_number", "cup_round_match_number") if legs == 2 else None
    neutral = dig(event.get("sport_event_conditions") or conditions, "ground.neutral")
    return in_round(match, dig(stage, "name"), leg, dig(event, "venue.country_name") == match.home, neutral)


def record(account: Account) -> Record:
    with expecting(account.document, "a Sportradar timeline"):
        status, (score, kicks, normal_time) = account.status, _scores(account.status)
        reader = Reader(with_aggregate(account.match, both(status, "aggregate_{}_score"), score))
        if status.get("status") in ("postponed", "cancelled"):
            return reader.record("postponed")
        each(account.document, account.events.values(), reader.take)
        reader.finish(score)
        _clock(reader, status)
        teams = dig(account.statistics, "totals.competitors", "teams") or []
        shots = both({team.get("qualifier"): team for team in teams}, "{}.statistics.shots_total")
        ending = "awarded" if status.get("decided_by_fed") else _ENDINGS.get(status.get("status", ""))
        return reader.record(ending, score, shots=shots, shoot_out=kicks, normal_time=normal_time)


def _scores(status: dict[str, Any]) -> tuple[Any, Any, Any]:
    """Return the goals, the shoot-out's, which the stated score may include, and those before extra time."""

    def total(*kinds: str) -> list[int] | None:
        periods = [it for it in status.get("period_scores") or [] if it.get("type") in kinds]
        return [sum(period[f"{side}_score"] for period in periods) for side in SIDES] if periods else None

    goals = total("regular_period", "overtime") if total("penalties") else both(status, "{}_score")
    return goals, total("penalties"), total("overtime") and total("regular_period")


def _clock(builder: Builder, status: dict[str, Any]) -> None:
    phase, clock = status.get("match_status", ""), status.get("clock") or {}
    if phase in _BREAKS:
        builder.clock(_BREAKS[phase])
    elif period := meaning(PERIODS, phase):
        shown = moments.minutes(dig(clock, "played", "match_time") or 0)
        stoppage = moments.minutes(dig(clock, "stoppage_time_played", "stoppage_time") or 0)
        announced = moments.minutes(clock.get("stoppage_time_announced") or 0)
        builder.clock((period, shown + stoppage), added=announced or None)
    elif status.get("status") == "live":
        builder.clock(moments.KICK_OFF)
