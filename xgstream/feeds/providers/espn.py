"""ESPN's summary of one match, and its scoreboard of a day's matches, which lists goals and cards alone."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from xgstream.events import PERIOD_ENDS, SHOOT_OUT, Match, Odds, Side, Tally
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import BEFORE_EXTRA_TIME, KICK_OFF, PENALTIES
from xgstream.feeds.providers.builder import Builder, Status, first, tally
from xgstream.feeds.providers.espn_commentary import Commentary, moment, participant
from xgstream.feeds.providers.faults import both, dig, each, expecting, football_only, only
from xgstream.feeds.providers.rounds import COUNTRIES, header, in_competition, in_round, with_aggregate
from xgstream.feeds.record import Record

_WOMEN = re.compile(r"\.w(\b|wc|world|euro|champions|omen)|nwsl|femenin|reina|shebelieves|clark|pinatar")
_PERIOD_OVER = {"HALFTIME": 1, "END_OF_REGULATION": 2, "HALFTIME_ET": 3, "END_OF_EXTRATIME": 4}
_STATUSES: dict[str, Status] = {"FORFEIT": "awarded", "ABANDONED": "abandoned"}
_OWN_GOAL, _PENALTY_GOAL, _RED_CARD, _POSTPONED = "97", "98", "93", "6"
_PARTS = "header", "boxscore", "commentary", "keyEvents", "gameInfo", "pickcenter", "odds"
_SUMMARY = only(*_PARTS, rosters=only(roster=only("starter", athlete=only("displayName"))))


def read(documents: list[Document]) -> Iterable[Record]:
    records: dict[str, Record] = {}
    for document in sorted(documents, key=lambda it: it.role == "summary"):  # a summary has more, so it wins
        found = [_summary(document)] if document.role == "summary" else scoreboard(document)
        records |= {record.match.match: record for record in found}
    return records.values()


def scoreboard(document: Document) -> list[Record]:
    def read_event(event: dict[str, Any]) -> Record:
        game = {"status": event.get("status"), "date": event.get("date")} | event["competitions"][0]
        stage = str(dig(event, "season.slug") or "").replace("-", " ")
        builder = Builder(_header(event["id"], game, league, season, stage))
        each(document, game.get("details") or [], lambda it: _key_event(builder, game, it, cards=True))
        return _record(builder, game, game["competitors"])

    with expecting(document, "an ESPN scoreboard"):
        whole = document.json(dict)
        league = (whole.get("leagues") or [{}])[0]
        season = dig(league, "season.displayName", "season.type.abbreviation")
        return each(document, whole["events"], read_event)


def _summary(document: Document) -> Record:
    with expecting(document, "an ESPN summary"):
        summary = document.json(_SUMMARY)
        about, lines = summary["header"], summary.get("commentary") or []
        game = {"venue": dig(summary, "gameInfo.venue")} | about["competitions"][0]
        game["odds"] = dig(summary, "pickcenter", "odds") or game.get("odds")
        season, _, stage = str(dig(about, "season.name") or "").rpartition(", ")
        match = _header(about["id"], game, about.get("league") or {}, season or stage, stage)
        reader = Commentary(match, lines)
        players = [it for squad in summary.get("rosters") or [] for it in squad.get("roster") or []]
        reader.off_pitch = {dig(it, "athlete.displayName") for it in players if it.get("starter") is False}
        each(document, lines, reader.take)
        listed = summary.get("keyEvents") or game.get("details") or []
        each(document, listed, lambda it: _key_event(reader, game, it, cards=not reader.shot_ids))
        return _record(reader, game, dig(summary, "boxscore.teams") or [])


def _header(id: Any, game: dict[str, Any], league: dict[str, Any], season: str | None, stage: str) -> Match:
    football_only(str(league.get("uid") or "").partition("~")[0], "s:600")
    teams, held_in = _by_side(game, game["competitors"]), dig(game, "venue.address.country")
    names, colours = both(teams, "{}.team.displayName"), both(teams, "{}.team.color")
    match = header("espn", id, names, game.get("date"), colours)
    code, years = str(league.get("slug") or ""), re.search(r"\d{4}(-\d\d\b)?", season or "")
    country, gender = COUNTRIES.get(code.partition(".")[0]), "women" if _WOMEN.search(code) else None
    match = in_competition(match, league.get("name"), years and years[0].replace("-", "/"), country, gender)
    at_home = held_in is not None and held_in in (match.home, dig(teams, "home.team.abbreviation"))
    notes = " ".join(str(note.get("headline")) for note in game.get("notes") or [])
    leg = re.search(r"(1st|2nd) Leg", f"{dig(game, 'leg.displayValue')} {notes}")
    neutral = bool(game.get("neutralSite")) or None  # it is false even at a tournament
    match = in_round(match, stage, leg and leg[0][0], at_home, neutral)
    match = with_aggregate(match, both(teams, "{}.aggregateScore"), both(teams, "{}.score"))
    closing = _odds(game.get("odds"), "close", has_begun=game["status"]["type"].get("state") != "pre")
    return replace(match, odds=closing, opening_odds=_odds(game.get("odds"), "open", has_begun=False))


def _by_side(game: dict[str, Any], teams: list[dict[str, Any]]) -> dict[Side | None, dict[str, Any]]:
    return {team.get("homeAway") or _side(game, team["team"]): team for team in teams}


def _side(game: dict[str, Any], team: dict[str, Any]) -> Side | None:
    key = "id" if "id" in team else "displayName"
    return next((it["homeAway"] for it in game["competitors"] if it["team"].get(key) == team[key]), None)


def _key_event(builder: Builder, game: dict[str, Any], event: dict[str, Any], cards: bool) -> None:
    """Take a goal or a red card from the short list. An own goal is under the side that benefits."""
    kind = str(dig(event, "type.id"))
    is_red = cards and (kind == _RED_CARD or event.get("redCard"))
    if not (event.get("scoringPlay") or is_red):
        return
    team, player, period = _side(game, event["team"]), participant(event), dig(event, "period.number")
    if team is None:
        raise KeyError("team")
    if event.get("shootout") or period == SHOOT_OUT:
        return  # only the kicks that were scored are here
    id, when = event.get("id"), moment(event["clock"], period)
    if is_red:
        builder.red_card(id, when, team, player, player)
    else:
        own = kind == _OWN_GOAL or bool(event.get("ownGoal"))
        penalty = kind == _PENALTY_GOAL or bool(event.get("penaltyKick"))
        builder.listed_goal(id, when, team, player, own, penalty)


def _record(builder: Builder, game: dict[str, Any], statistics: list[Any]) -> Record:
    status, teams = game["status"], _by_side(game, game["competitors"])
    name, state, score = str(status["type"].get("name")), status["type"].get("state"), both(teams, "{}.score")
    if str(status["type"].get("id")) == _POSTPONED or re.search("POSTPONED|CANCEL", name):
        return builder.record("postponed")
    if state == "pre" and not builder.plays:
        return builder.record("scheduled")
    if ended := _PERIOD_OVER.get(name.removeprefix("STATUS_")):
        builder.clock((ended, PERIOD_ENDS[ended]))
        if state == "in" and ended in (2, 4) and _is_level(builder.match, score):
            builder.clock(BEFORE_EXTRA_TIME if ended == 2 else PENALTIES)
    if state == "in":
        clock = {"value": status.get("clock"), "displayValue": status.get("displayClock") or ""}
        is_shown = re.search(r"\d", clock["displayValue"])
        builder.clock(moment(clock, ended or status.get("period")) if is_shown else KICK_OFF)
    builder.lists_goals, is_over = True, state == "post" and status["type"].get("completed", True)
    shots = [_total_shots(rows or []) for rows in both(_by_side(game, statistics), "{}.statistics")]
    ending: Status | None = first(_STATUSES, name) or ("finished" if is_over else None)
    return builder.record(ending, score, shots=shots, shoot_out=both(teams, "{}.shootoutScore"))


def _is_level(match: Match, score: list[Any]) -> bool:
    today, earlier = tally(score), match.first_leg or Tally(0, 0)
    return today is not None and today.home + earlier.home == today.away + earlier.away


def _total_shots(statistics: list[dict[str, Any]]) -> str | None:
    totals = (it.get("displayValue") for it in statistics if it.get("name") == "totalShots")
    return next((total for total in totals if str(total).isdigit()), None)


def _odds(bookmakers: Any, stage: str, has_begun: bool) -> Odds | None:
    """Return the first bookmaker's prices before kick-off, at the market's `stage`: "open" or "close".

    Once play has begun, closing prices are believed only where the prices in play stand apart from them.
    """
    for bookmaker in bookmakers or []:
        with suppress(LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError):
            lines = bookmaker.get("moneyline") or {}
            if has_begun and not {"live", "current"} & lines["home"].keys():
                continue
            if lines or stage == "open":
                result = [lines[outcome][stage]["odds"] for outcome in ("home", "draw", "away")]
            else:
                result = [bookmaker[it]["moneyLine"] for it in ("homeTeamOdds", "drawOdds", "awayTeamOdds")]
            totals = [dig(bookmaker, f"total.{it}.{stage}") or {} for it in ("over", "under")]
            is_usual_line = [total.get("line") for total in totals] == ["o2.5", "u2.5"]
            return Odds(*map(_decimal, result + [total["odds"] for total in totals if is_usual_line]))
    return None


def _decimal(american: Any) -> float:
    """+150 wins 150 on a stake of 100, and -150 wins 100 on a stake of 150."""
    price = 100.0 if american == "EVEN" else float(american)
    return round(1 + (price / 100 if price > 0 else -100 / price), 4)
