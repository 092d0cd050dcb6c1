"""ESPN's summary of one match, and its scoreboard of a day's matches, which lists goals and cards alone."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from xgstream.events import PERIOD_ENDS, SHOOT_OUT, SIDES, Match, Odds, Side, Tally
from xgstream.feeds.documents import Document
from xgstream.feeds.moments import BEFORE_EXTRA_TIME, KICK_OFF, PENALTIES
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.providers.builder import Builder, Ending, first, tally
from xgstream.feeds.providers.espn_commentary import Commentary, moment, participant
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import COUNTRIES, colour, first_leg, setting
from xgstream.feeds.record import Record

_WOMEN = re.compile(r"\.(w\.|wwc|weuro|nwsl|wchampions)|\.w$")
_PERIOD_OVER = {"HALFTIME": 1, "END_OF_REGULATION": 2, "HALFTIME_ET": 3, "END_OF_EXTRATIME": 4}
_ENDINGS: dict[str, Ending] = {"FORFEIT": "awarded", "ABANDONED": "abandoned"}
_OWN_GOAL, _PENALTY_GOAL, _RED_CARD = "97", "98", "93"


class _Athlete(Struct, rename="camel"):
    display_name: str | None = None


class _Player(Struct):
    athlete: _Athlete | None = None
    starter: Any = None


class _Roster(Struct):
    roster: list[_Player] | None = None


class _Summary(Struct, rename="camel"):
    header: dict[str, Any]
    boxscore: dict[str, Any] | None = None
    commentary: list[Any] | None = None
    key_events: list[Any] | None = None
    rosters: list[_Roster] | None = None
    game_info: dict[str, Any] | None = None
    pickcenter: list[Any] | None = None
    odds: list[Any] | None = None


def read(documents: list[Document]) -> Iterable[Record]:
    records: dict[str, Record] = {}
    for document in sorted(documents, key=lambda it: it.role == "summary"):  # a summary has more, so it wins
        with expecting(document, f"an ESPN {document.role}"):
            found = [_summary(document)] if document.role == "summary" else scoreboard(document)
            records |= {record.match.match: record for record in found}
    return records.values()


def scoreboard(document: Document) -> list[Record]:
    whole = document.json(dict)
    league = (whole.get("leagues") or [{}])[0]
    season = dig(league, "season.displayName") or dig(league, "season.type.abbreviation")

    def read_event(event: dict[str, Any]) -> Record:
        game = {"status": event.get("status"), "date": event.get("date")} | event["competitions"][0]
        stage = str(dig(event, "season.slug") or "").replace("-", " ")
        builder = Builder(_header(event["id"], game, league, season, stage, game.get("odds")), OPTA)
        each(document, game.get("details") or [], lambda it: _key_event(builder, game, it, cards=True))
        return _record(builder, game, game["competitors"])

    return each(document, whole["events"], read_event)


def _summary(document: Document) -> Record:
    summary = document.json(_Summary)
    header, lines = summary.header, summary.commentary or []
    game = {"venue": dig(summary.game_info, "venue")} | header["competitions"][0]
    season, _, stage = str(dig(header, "season.name") or "").rpartition(", ")
    prices = summary.pickcenter or summary.odds or game.get("odds")
    match = _header(header["id"], game, header.get("league") or {}, season or stage, stage, prices)
    builder = Builder(match, OPTA)
    players = [it for squad in summary.rosters or [] for it in squad.roster or [] if it.athlete]
    builder.off_pitch = {it.athlete.display_name for it in players if it.athlete and it.starter is False}
    commentary = Commentary(builder, lines)
    each(document, lines, commentary.take)
    listed = summary.key_events or game.get("details") or []
    each(document, listed, lambda it: _key_event(builder, game, it, cards=not commentary.lists_shots))
    return _record(builder, game, dig(summary.boxscore, "teams") or [])


def _header(
    id: Any, game: dict[str, Any], league: dict[str, Any], season: str | None, stage: str, prices: Any
) -> Match:
    teams = _by_side(game, game["competitors"])
    home, away = (teams[side]["team"] for side in SIDES)
    code, years = str(league.get("slug") or ""), re.search(r"\d{4}(-\d\d\b)?", season or "")
    held_in = dig(game, "venue.address.country")
    at_home = held_in is not None and held_in in (home["displayName"], home.get("abbreviation"))
    notes = " ".join(str(note.get("headline")) for note in game.get("notes") or [])
    leg = re.search(r"(1st|2nd) Leg", f"{dig(game, 'leg.displayValue')} {notes}")
    neutral = bool(game.get("neutralSite")) or None  # it is false even at a tournament
    place = setting(league.get("name"), f"{stage}, {leg[0]}" if leg else stage, at_home, neutral)
    aggregate, score = ([teams[side].get(key) for side in SIDES] for key in ("aggregateScore", "score"))
    has_begun = game["status"]["type"].get("state") != "pre"
    return Match(
        match=str(id),
        home=home["displayName"],
        away=away["displayName"],
        season=years[0].replace("-", "/") if years else None,
        kickoff=game.get("date"),
        **place,
        first_leg=first_leg(aggregate, score) if place["leg"] == 2 else None,
        postponed=_is_postponed(game["status"]["type"]),
        gender="women" if _WOMEN.search(code) else None,
        country=COUNTRIES.get(code.partition(".")[0]),
        home_colour=colour(home.get("color")),
        away_colour=colour(away.get("color")),
        odds=next(_odds(prices, "close", has_begun), None),
        opening_odds=next(_odds(prices, "open", has_begun=False), None),
        source="espn",
    )


def _is_postponed(status: dict[str, Any]) -> bool:
    return str(status.get("id")) == "6" or bool(re.search("POSTPONED|CANCEL", str(status.get("name"))))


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
    team, player = _side(game, event["team"]), participant(event)
    period = dig(event, "period.number")
    when = moment(event["clock"], period)
    if team is None:
        raise KeyError("team")
    if event.get("shootout") or period == SHOOT_OUT:
        return  # only the kicks that were scored are here
    if is_red:
        builder.red_card(event.get("id"), when, team, player, player)
        return
    own = kind == _OWN_GOAL or bool(event.get("ownGoal"))
    penalty = kind == _PENALTY_GOAL or bool(event.get("penaltyKick"))
    builder.listed_goal(event.get("id"), when, team, player, own, penalty)


def _record(builder: Builder, game: dict[str, Any], statistics: list[Any]) -> Record:
    status, teams = game["status"], _by_side(game, game["competitors"])
    name, state = str(status["type"].get("name")), status["type"].get("state")
    if builder.match.postponed or (state == "pre" and not builder.plays):
        return Builder(builder.match, OPTA).record()
    score, counted = [teams[side].get("score") for side in SIDES], _by_side(game, statistics)
    if ended := _PERIOD_OVER.get(name.removeprefix("STATUS_")):
        builder.clock((ended, PERIOD_ENDS[ended]))
        if state == "in" and ended in (2, 4) and _is_level(builder.match, score):
            builder.clock(BEFORE_EXTRA_TIME if ended == 2 else PENALTIES)
    if state == "in" and re.search(r"\d", status.get("displayClock") or ""):
        shown = {"value": status.get("clock"), "displayValue": status["displayClock"]}
        builder.clock(moment(shown, ended or status.get("period")))
    elif state == "in":
        builder.clock(KICK_OFF)
    builder.lists_goals, is_over = True, state == "post" and status["type"].get("completed", True)
    return builder.record(
        first(_ENDINGS, name) or ("finished" if is_over else None),
        score,
        shots=[_total_shots(counted.get(side) or {}) for side in SIDES],
        shoot_out=[teams[side].get("shootoutScore") for side in SIDES],
    )


def _is_level(match: Match, score: list[Any]) -> bool:
    today, earlier = tally(score), match.first_leg or Tally(0, 0)
    return today is not None and today.home + earlier.home == today.away + earlier.away


def _total_shots(team: dict[str, Any]) -> str | None:
    totals = (it.get("displayValue") for it in team.get("statistics") or [] if it.get("name") == "totalShots")
    return next((total for total in totals if str(total).isdigit()), None)


def _odds(bookmakers: Any, stage: str, has_begun: bool) -> Iterator[Odds]:
    """Yield each bookmaker's prices before kick-off, at the market's `stage`: "open" or "close".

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
            yield Odds(*map(_decimal, result + [total["odds"] for total in totals if is_usual_line]))


def _decimal(american: Any) -> float:
    """+150 wins 150 on a stake of 100, and -150 wins 100 on a stake of 150."""
    price = 100.0 if american == "EVEN" else float(american)
    return round(1 + (price / 100 if price > 0 else -100 / price), 4)
