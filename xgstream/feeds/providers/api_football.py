"""API-Football's fixtures (v3): goals, cards and shot totals, with no positions."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from xgstream.events import PERIOD_STARTS, SIDES, Match, Side
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import BEFORE_EXTRA_TIME, PENALTIES, When, counted_from_one
from xgstream.feeds.pitch import METRES
from xgstream.feeds.providers.builder import Builder, Ending
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import colour, country, setting_without_legs
from xgstream.feeds.record import Record
from xgstream.web.failures import BlockedError, FetchError

_NOT_BEGUN, _POSTPONED, _BEYOND_NORMAL_TIME = ("TBD", "NS"), ("PST", "CANC"), ("ET", "BT", "P", "AET", "PEN")
_ENDINGS: dict[str, Ending] = {
    "FT": "finished", "AET": "finished", "PEN": "finished", "ABD": "abandoned", "AWD": "awarded",
    "WO": "awarded",
}  # fmt: skip


def read(documents: list[Document]) -> Iterator[Record]:
    return (record for document in documents for record in fixtures(document))


def fixtures(document: Document, league: str | None = None) -> list[Record]:
    with expecting(document, "API-Football's fixtures"):
        wanted = [it for it in response(document) if not league or str(dig(it, "league.id")) == league]
        return each(document, wanted, lambda fixture: _record(document, fixture))


def response(document: Document) -> list[Any]:
    """Return what was asked for. A refusal comes with status 200, and its reason in the body."""
    whole = {"response": document.json(list)} if document.role == "list" else document.json(dict)
    if errors := whole.get("errors"):
        reasons = "; ".join(map(str, errors.values() if isinstance(errors, dict) else errors))
        kind = FetchError if "rateLimit" in errors else BlockedError  # a rate limit passes within a minute
        raise kind(document.name, f"API-Football refused the request: {reasons[:300]}")
    return whole["response"]


def _record(document: Document, fixture: dict[str, Any]) -> Record:
    status = fixture["fixture"]["status"]
    builder, code = Builder(_header(fixture), METRES), status["short"]
    if code in _NOT_BEGUN + _POSTPONED:
        return builder.record()
    sides: dict[Any, Side] = {fixture["teams"][side]["id"]: side for side in SIDES}
    for squad in fixture.get("lineups") or []:
        builder.off_pitch |= {it["player"]["id"] for it in squad.get("substitutes") or []}
        builder.off_pitch.add(dig(squad, "coach.id"))
    builder.lists_goals, numbers = True, Counter[str]()
    events = _without_cancelled_goals(fixture.get("events") or [], sides, fixture["goals"])
    each(document, events, lambda it: _event(builder, sides[it["team"]["id"]], it, numbers))
    if _ENDINGS.get(code) != "finished":
        builder.clock(_clock(status))
    totals = {
        sides[team["team"]["id"]]: it["value"] or 0
        for team in fixture.get("statistics") or []
        for it in team["statistics"]
        if it["type"] == "Total Shots"
    }
    pairs = fixture["goals"], totals, dig(fixture, "score.penalty"), dig(fixture, "score.fulltime")
    score, shots, kicks, after_90 = ([dig(pair, side) for side in SIDES] for pair in pairs)
    normal_time = after_90 if code in _BEYOND_NORMAL_TIME else None
    return builder.record(_ENDINGS.get(code), score, shots=shots, shoot_out=kicks, normal_time=normal_time)


def _header(fixture: dict[str, Any]) -> Match:
    league, teams, code = fixture["league"], fixture["teams"], fixture["fixture"]["status"]["short"]
    shirts = {it["team"]["id"]: dig(it, "team.colors.player.primary") for it in fixture.get("lineups") or []}
    return Match(
        match=str(fixture["fixture"]["id"]),
        home=teams["home"]["name"],
        away=teams["away"]["name"],
        season=str(league["season"]) if league.get("season") else None,
        kickoff=fixture["fixture"].get("date"),
        **setting_without_legs(league.get("name"), league.get("round"), code in _BEYOND_NORMAL_TIME),
        postponed=code in _POSTPONED,
        country=country((league.get("country") or "").replace("-", " ")),
        home_colour=colour(shirts.get(teams["home"]["id"])),
        away_colour=colour(shirts.get(teams["away"]["id"])),
        source="api_football",
    )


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


def _without_cancelled_goals(events: list[Any], sides: dict[Any, Side], score: dict[Side, Any]) -> list[Any]:
    """A goal that is ruled out usually leaves the list. If the score says that it has not, drop it here."""
    events = list(events)
    for review in [it for it in events if isinstance(it, dict) and it.get("type") == "Var"]:
        team = review["team"]["id"]
        goals = [it for it in events if _is_goal(it) and it["team"]["id"] == team]
        earlier = [it for it in goals if it["time"]["elapsed"] <= review["time"]["elapsed"]]
        cancels = str(review.get("detail")).lower().startswith(("goal cancelled", "goal disallowed"))
        if cancels and earlier and len(goals) > (score[sides[team]] or 0):
            events.remove(earlier[-1])
    return events


def _is_goal(event: dict[str, Any]) -> bool:
    return event.get("type") == "Goal" and event.get("detail") != "Missed Penalty" and not _is_kick(event)


def _is_kick(event: dict[str, Any]) -> bool:
    return event.get("comments") == "Penalty Shootout"


def _event(builder: Builder, team: Side, event: dict[str, Any], numbers: Counter[str]) -> None:
    """Events have no ids, so they are numbered by kind and side. An own goal's team is the one credited."""
    kind, detail, player = event["type"], str(event.get("detail")).lower(), event.get("player") or {}
    other, name = event.get("assist") or {}, player.get("name")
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
