"""API-Football's fixtures (v3): goals, cards and shot totals, with no positions."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from xgstream.events import PERIOD_STARTS, SIDES, Match, Side
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import BEFORE_EXTRA_TIME, PENALTIES, When, counted_from_one
from xgstream.feeds.providers.builder import Builder, Status
from xgstream.feeds.providers.faults import both, dig, each, expecting
from xgstream.feeds.providers.rounds import country, header, in_competition, in_round_without_legs
from xgstream.feeds.record import Record
from xgstream.web.failures import BlockedError, FetchError

_BEYOND_NORMAL_TIME = "ET", "BT", "P", "AET", "PEN"
_STATUSES: dict[str, Status] = {
    "TBD": "scheduled", "NS": "scheduled", "PST": "postponed", "CANC": "postponed", "FT": "finished",
    "AET": "finished", "PEN": "finished", "ABD": "abandoned", "AWD": "awarded", "WO": "awarded",
}  # fmt: skip


def read(documents: list[Document]) -> Iterator[Record]:
    return (record for document in documents for record in fixtures(document))


def fixtures(document: Document, league: str | None = None) -> list[Record]:
    with expecting(document, "API-Football's fixtures"):
        wanted = [it for it in response(document) if not league or str(dig(it, "league.id")) == league]
        return each(document, wanted, lambda fixture: _record(document, fixture))


def response(document: Document) -> list[Any]:
    """Return what was asked for. A refusal comes with status 200, and its reason in the body."""
    if document.role == "fixture":
        return [document.json(dict)]
    whole = {"response": document.json(list)} if document.role == "list" else document.json(dict)
    if errors := whole.get("errors"):
        reasons = "; ".join(map(str, errors.values() if isinstance(errors, dict) else errors))
        kind = FetchError if "rateLimit" in errors else BlockedError  # a rate limit passes within a minute
        raise kind(document.name, f"API-Football refused the request: {reasons[:300]}")
    return whole["response"]


def _record(document: Document, fixture: dict[str, Any]) -> Record:
    status = fixture["fixture"]["status"]
    went_on, state = status["short"] in _BEYOND_NORMAL_TIME, _STATUSES.get(status["short"])
    builder = Builder(_header(fixture, went_on), team_ids=[fixture["teams"][it]["id"] for it in SIDES])
    for squad in fixture.get("lineups") or []:
        builder.off_pitch |= {it["player"]["id"] for it in squad.get("substitutes") or []}
        builder.off_pitch.add(dig(squad, "coach.id"))
    builder.lists_goals, numbers = True, Counter[str]()
    events = _without_cancelled_goals(fixture, builder.sides)
    each(document, events, lambda event: _take(builder, event, numbers))
    if state != "finished":
        builder.clock(_clock(status))
    rows = ((team["team"]["id"], it) for team in fixture.get("statistics") or [] for it in team["statistics"])
    totals = {builder.sides[team]: it["value"] or 0 for team, it in rows if it["type"] == "Total Shots"}
    score, shots, kicks = both(fixture["goals"], "{}"), both(totals, "{}"), both(fixture, "score.penalty.{}")
    normal_time = both(fixture, "score.fulltime.{}") if went_on else None
    return builder.record(state, score, shots=shots, shoot_out=kicks, normal_time=normal_time)


def _header(fixture: dict[str, Any], went_on: bool) -> Match:
    about, league = fixture["fixture"], fixture["league"]
    shirts = {it["team"]["id"]: dig(it, "team.colors.player.primary") for it in fixture.get("lineups") or []}
    colours = [shirts.get(team) for team in both(fixture, "teams.{}.id")]
    match = header("api_football", about["id"], both(fixture, "teams.{}.name"), about.get("date"), colours)
    season, area = str(league.get("season") or "") or None, (league.get("country") or "").replace("-", " ")
    match = in_competition(match, league.get("name"), season, country(area))
    return in_round_without_legs(match, league.get("round"), went_on)


def _clock(status: dict[str, Any]) -> When:
    code, elapsed = status["short"], status.get("elapsed") or 0
    period, minute = counted_from_one(elapsed, status.get("extra"))
    if code == "P":
        return PENALTIES
    if code == "BT" and period <= 2:
        return BEFORE_EXTRA_TIME
    if code == "HT":
        return 1, max(minute, 45)
    period = {"1H": 1, "2H": 2, "ET": max(period, 3)}.get(code, period)
    return period, max(minute + 0.5 * (code == "BT"), PERIOD_STARTS[period])


def _without_cancelled_goals(fixture: dict[str, Any], sides: dict[Any, Side]) -> list[Any]:
    """A goal that is ruled out usually leaves the list. If the score says that it has not, drop it here."""
    events = list(fixture.get("events") or [])
    for review in [it for it in events if isinstance(it, dict) and it.get("type") == "Var"]:
        team = review["team"]["id"]
        goals = [it for it in events if _is_goal(it) and it["team"]["id"] == team]
        earlier = [it for it in goals if it["time"]["elapsed"] <= review["time"]["elapsed"]]
        cancels = str(review.get("detail")).lower().startswith(("goal cancelled", "goal disallowed"))
        if cancels and earlier and len(goals) > (fixture["goals"][sides[team]] or 0):
            events.remove(earlier[-1])
    return events


def _is_goal(event: dict[str, Any]) -> bool:
    return event.get("type") == "Goal" and event.get("detail") != "Missed Penalty" and not _is_kick(event)


def _is_kick(event: dict[str, Any]) -> bool:
    return event.get("comments") == "Penalty Shootout"


def _take(builder: Builder, event: dict[str, Any], numbers: Counter[str]) -> None:
    """Events have no ids, so they are numbered by kind and side. An own goal's team is the one credited."""
    kind, detail, player = event["type"], str(event.get("detail")).lower(), event.get("player") or {}
    team, other, name = builder.sides[event["team"]["id"]], event.get("assist") or {}, player.get("name")
    when = counted_from_one(event["time"]["elapsed"], event["time"].get("extra"))
    label = f"{team}-{'kick' if _is_kick(event) else detail.replace(' ', '-')}"
    numbers[label] += 1
    id = f"{label}-{numbers[label]}"
    if _is_goal(event):
        own, penalty = detail == "own goal", detail == "penalty"
        builder.listed_goal(id, when, team, name, own, penalty, assister=other.get("name"))
    elif kind == "Goal" and _is_kick(event):
        builder.kick(id, team, name, detail != "missed penalty", when[1])
    elif kind == "subst":  # which of the two is leaving has changed over the years
        one, two = player.get("id"), other.get("id")
        builder.substitute(*((two, one) if one in builder.off_pitch else (one, two)))
    elif kind == "Card" and detail in ("red card", "second yellow card") and when[1] > 0:
        builder.red_card(id, when, team, name, player.get("id") or name)
