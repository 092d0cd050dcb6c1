"""ESPN's summary of one match, and its scoreboard of a day's matches, which lists goals and cards alone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct

from xgstream.events import PERIOD_ENDS, SHOOT_OUT, SIDES, Match, Odds, Side
from xgstream.feeds.documents import Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.providers.builder import Builder
from xgstream.feeds.providers.espn_commentary import Commentary, moment, participant
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.rounds import COUNTRIES, colour, first_leg, setting
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool

_WOMEN = re.compile(r"\.(w\.|wwc|weuro|nwsl|wchampions)|\.w$")
_BREAKS = {
    "STATUS_HALFTIME": 1,
    "STATUS_END_OF_REGULATION": 2,
    "STATUS_HALFTIME_ET": 3,
    "STATUS_END_OF_EXTRATIME": 4,
}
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


def read(documents: list[Document], options: ReadOptions) -> list[Record]:
    spool, records = Spool(), dict[str, Record]()
    for document in sorted(documents, key=lambda it: it.role == "summary"):  # a summary has more, so it wins
        with expecting(document, f"an ESPN {document.role}"):
            found = [_summary(document, spool)] if document.role == "summary" else scoreboard(document, spool)
            records |= {record.match.match: record for record in found}
    return list(records.values())


def scoreboard(document: Document, spool: Spool) -> list[Record]:
    whole, records = document.json(dict), []
    league = (whole.get("leagues") or [{}])[0]

    about = league.get("season") or {}
    season = about.get("displayName") or (about.get("type") or {}).get("abbreviation")

    def take(event: dict[str, Any]) -> None:
        game = {"status": event.get("status"), "date": event.get("date")} | event["competitions"][0]
        stage = str((event.get("season") or {}).get("slug") or "").replace("-", " ")
        builder = Builder(_header(event["id"], game, league, season, stage, game.get("odds")), OPTA)
        builder.lists_goals = True
        each(document, game.get("details") or [], lambda it: _key_event(builder, game, it, cards=True))
        records.append(_record(builder, game, game["competitors"], spool))

    each(document, whole["events"], take)
    return records


def _summary(document: Document, spool: Spool) -> Record:
    summary = document.json(_Summary)
    header, lines = summary.header, summary.commentary or []
    game = {"venue": (summary.game_info or {}).get("venue")} | header["competitions"][0]
    season, _, stage = str((header.get("season") or {}).get("name") or "").rpartition(", ")
    prices = summary.pickcenter or summary.odds or game.get("odds")
    match = _header(header["id"], game, header.get("league") or {}, season or stage, stage, prices)
    builder = Builder(match, OPTA)
    players = [it for squad in summary.rosters or [] for it in squad.roster or [] if it.athlete]
    builder.off_pitch = {it.athlete.display_name for it in players if it.athlete and it.starter is False}
    commentary = Commentary(builder, lines)
    each(document, lines, commentary.take)
    listed = summary.key_events or game.get("details") or []
    each(document, listed, lambda it: _key_event(builder, game, it, cards=not commentary.lists_shots))
    builder.lists_goals = True
    teams = (summary.boxscore or {}).get("teams") or []
    return _record(builder, game, teams, spool)


def _header(
    id: Any, game: dict[str, Any], league: dict[str, Any], season: str | None, stage: str, prices: Any
) -> Match:
    teams = _by_side(game, game["competitors"])
    home, away = (teams[side]["team"] for side in SIDES)
    code, years = str(league.get("slug") or ""), re.search(r"\d{4}(-\d\d\b)?", season or "")
    held_in = ((game.get("venue") or {}).get("address") or {}).get("country")
    at_home = held_in is not None and held_in in (home["displayName"], home.get("abbreviation"))
    notes = " ".join(str(note.get("headline")) for note in game.get("notes") or [])
    leg = re.search(r"(1st|2nd) Leg", f"{(game.get('leg') or {}).get('displayValue')} {notes}")
    place = setting(league.get("name"), f"{stage}, {leg[0]}" if leg else stage, at_home)
    place["neutral"] |= bool(game.get("neutralSite"))
    aggregate, score = ([teams[side].get(key) for side in SIDES] for key in ("aggregateScore", "score"))
    has_begun = game["status"]["type"].get("state") != "pre"
    return Match(
        match=str(id),
        home=home["displayName"],
        away=away["displayName"],
        competition=league.get("name"),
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
    kind = str((event.get("type") or {}).get("id"))
    is_red = cards and (kind == _RED_CARD or event.get("redCard"))
    if not (event.get("scoringPlay") or is_red):
        return
    team, player = _side(game, event["team"]), participant(event)
    period = (event.get("period") or {}).get("number")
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


def _record(builder: Builder, game: dict[str, Any], statistics: list[Any], spool: Spool) -> Record:
    status, teams = game["status"], _by_side(game, game["competitors"])
    name, state = str(status["type"].get("name")), status["type"].get("state")
    if builder.match.postponed or (state == "pre" and not builder.plays):
        return Builder(builder.match, OPTA).record(spool, False)
    if name in _BREAKS:
        builder.clock((_BREAKS[name], PERIOD_ENDS[_BREAKS[name]]))
    if state == "in" and re.search(r"\d", status.get("displayClock") or ""):
        shown = {"value": status.get("clock"), "displayValue": status["displayClock"]}
        builder.clock(moment(shown, _BREAKS.get(name) or status.get("period")))
    elif state == "in":
        builder.clock((1, 0))
    abandoned, counted = "ABANDONED" in name, _by_side(game, statistics)
    return builder.record(
        spool,
        finished=state == "post" and status["type"].get("completed", True) and not abandoned,
        score=[teams[side].get("score") for side in SIDES],
        abandoned=abandoned,
        awarded="FORFEIT" in name,
        shots=[_total_shots(counted.get(side) or {}) for side in SIDES],
        shoot_out=[teams[side].get("shootoutScore") for side in SIDES],
    )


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
            totals = [(bookmaker.get("total") or {}).get(it, {}).get(stage, {}) for it in ("over", "under")]
            is_usual_line = [total.get("line") for total in totals] == ["o2.5", "u2.5"]
            yield Odds(*map(_decimal, result + [total["odds"] for total in totals if is_usual_line]))


def _decimal(american: Any) -> float:
    """+150 wins 150 on a stake of 100, and -150 wins 100 on a stake of 150."""
    price = 100.0 if american == "EVEN" else float(american)
    return round(1 + (price / 100 if price > 0 else -100 / price), 4)
