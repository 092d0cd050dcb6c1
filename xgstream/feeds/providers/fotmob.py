"""FotMob's matchDetails: a whole match in one snapshot."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec import Raw, Struct

from xgstream.events import PERIOD_ENDS, SHOOT_OUT, SIDES, Match, Side
from xgstream.feeds import moments
from xgstream.feeds.documents import Document
from xgstream.feeds.pitch import METRES
from xgstream.feeds.providers.builder import OTHER, Builder, Ending
from xgstream.feeds.providers.faults import dig, each, expecting
from xgstream.feeds.providers.rounds import colour, first_leg, setting
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, PERIODS, SITUATIONS, meaning

# By the clock's caption.
_BREAKS = {"HT": moments.HALF_TIME, "FT": (2, 90), "ET": moments.BEFORE_EXTRA_TIME, "Pen": moments.PENALTIES}


class _Facts(Struct, rename="camel"):
    events: dict[str, Any] | None = None
    info_box: dict[str, Any] | None = None


class _Content(Struct, rename="camel"):
    shotmap: Any = None
    match_facts: _Facts | None = None
    lineup: Any = None
    stats: Any = None


class _Details(Struct):
    general: dict[str, Any]
    header: dict[str, Any]
    content: _Content | None = None


def read(documents: list[Document]) -> Iterator[Record]:
    return map(_record, documents)


def _record(document: Document) -> Record:
    with expecting(document, "FotMob match details"):
        details = _details(document)
        general, status, content = details.general, details.header["status"], details.content or _Content()
        score = [team.get("score") for team in details.header["teams"]]
        builder = Builder(_header(general, status, content, score), METRES)
        if builder.match.postponed:
            return builder.record()
        bench = [it for side in SIDES for it in dig(content.lineup, f"{side}Team.subs") or []]
        builder.off_pitch = {str(player.get("id")) for player in bench}
        sides: dict[str, Side] = {str(general[f"{side}Team"]["id"]): side for side in SIDES}
        events = content.match_facts and content.match_facts.events
        facts, builder.lists_goals = dig(events, "events") or [], bool(events)
        assisters = {_shot_id(it): it.get("assistInput") for it in facts if isinstance(it, dict)}
        each(document, dig(content.shotmap, "shots") or [], partial(_shot, builder, sides, assisters))
        if all(play.period != SHOOT_OUT for play in builder.plays):
            each(document, dig(events, "penaltyShootoutEvents") or [], partial(_kick, builder))
        each(document, facts, partial(_fact, builder))
        ending = _ending(status)
        if status.get("started") and not ending:
            live = status.get("liveTime") or {}
            builder.clock(_live_clock(live), added=live.get("addedTime") or None)
        kicks = dig(status, "reason.penalties")
        return builder.record(ending, score, shots=_total_shots(content.stats), shoot_out=kicks)


def _ending(status: dict[str, Any]) -> Ending | None:
    if status.get("awarded"):
        return "awarded"
    return "abandoned" if status.get("cancelled") else "finished" if status.get("finished") else None


def _details(document: Document) -> _Details:
    """A saved page holds the same data, wrapped in `pageProps`, and perhaps in `props` too."""
    if document.role != "page":
        return document.json(_Details)
    page = document.json(dict[str, Raw])
    page = document.json(dict[str, Raw], page["props"]) if "props" in page else page
    return document.json(_Details, page["pageProps"])


def _header(general: dict[str, Any], status: dict[str, Any], content: _Content, score: list[Any]) -> Match:
    competition = general.get("parentLeagueName") or general.get("leagueName")
    facts = (content.match_facts and content.match_facts.info_box) or {}
    at_home = dig(facts, "Stadium.country") == general["homeTeam"]["name"]
    leg = re.search(r"(?i)(1st|first|2nd|second)[ _]leg", str(facts.get("legInfo")))
    stage = ", ".join(filter(None, [str(general.get("leagueRoundName") or ""), leg and leg[0]]))
    place = setting(competition, stage, at_home)
    aggregate = re.findall(r"\d+", status.get("aggregatedStr") or "")
    return Match(
        match=str(general["matchId"]),
        home=general["homeTeam"]["name"],
        away=general["awayTeam"]["name"],
        season=general.get("parentLeagueSeason"),
        kickoff=general.get("matchTimeUTCDate") or status.get("utcTime"),
        **place,
        first_leg=first_leg(aggregate[:2], score) if place["leg"] == 2 else None,
        postponed=bool(status.get("cancelled") and not (status.get("started") or status.get("awarded"))),
        gender="women" if general.get("gender") == "female" else None,
        home_colour=colour(dig(general, "teamColors.lightMode.home")),
        away_colour=colour(dig(general, "teamColors.lightMode.away")),
        source="fotmob",
    )


def _live_clock(live: dict[str, Any]) -> moments.When:
    """`long` is such as 87:30, `short` such as 45+2’ or HT, and `maxTime` where the period should end."""
    short = str(live.get("short") or "").strip()
    if exact := re.findall(r"\d+:\d\d", str(live.get("long"))):
        minute = sum(map(moments.minutes, exact))
    elif not (shown := re.findall(r"\d+", short)):
        return _BREAKS.get(short, moments.KICK_OFF)
    else:
        return moments.counted_from_one(*map(int, shown[:2]))
    by_end = {end: period for period, end in PERIOD_ENDS.items()}
    announced = re.findall(r"\d+", short) or [minute]
    return by_end.get(live.get("maxTime", 0)) or moments.counted_from_one(float(announced[0]))[0], minute


def _total_shots(statistics: Any) -> list[int] | None:
    rows = (row for group in dig(statistics, "Periods.All.stats") or [] for row in group.get("stats") or [])
    return next((row["stats"] for row in rows if row.get("key") == "total_shots"), None)


def _shot_id(fact: dict[str, Any]) -> Any:
    return dig(fact, "shotmapEvent.id") or fact.get("eventId")


def _shot(builder: Builder, sides: dict[str, Side], assisters: dict[Any, Any], shot: dict[str, Any]) -> None:
    period, minute = moments.counted_from_one(shot["min"], shot.get("minAdded"))
    when, team = (meaning(PERIODS, shot.get("period")) or period, minute), sides[str(shot["teamId"])]
    if shot.get("isOwnGoal"):
        builder.own_goal(shot.get("id"), when, OTHER[team], shot.get("playerName"))
        return
    builder.shot(
        shot.get("id"), when, team, shot.get("x"), shot.get("y"),
        player=shot.get("playerName"),
        goal=shot["eventType"] == "Goal",
        body=meaning(BODIES, shot.get("shotType")),
        situation=meaning(SITUATIONS, shot.get("situation")),
        provider_xg=shot.get("expectedGoals"),
        assister=assisters.get(shot["id"]) if shot.get("id") else None,
        on_target=shot["eventType"] in ("Goal", "AttemptSaved") and not shot.get("isBlocked"),
    )  # fmt: skip


def _kick(builder: Builder, kick: dict[str, Any]) -> None:
    team: Side = "home" if kick["isHome"] else "away"
    builder.kick(_shot_id(kick), team, dig(kick, "player.name"), kick["type"] == "Goal")


def _fact(builder: Builder, fact: dict[str, Any]) -> None:
    kind, player = fact["type"], fact.get("player") or {}
    if kind == "Substitution":
        joining, leaving = (str(player.get("id")) for player in fact["swap"])
        builder.substitute(leaving, joining)
    if kind not in ("Goal", "Card", "Half", "AddedTime") or fact.get("isPenaltyShootoutEvent"):
        return
    when = moments.counted_from_one(fact["time"], fact.get("overloadTime"))
    team: Side = "home" if fact.get("isHome") else "away"
    if kind == "Half":
        builder.clock((when[0], fact["time"]))
    elif kind == "AddedTime":
        builder.clock(when, added=fact.get("minutesAddedInput"))
    elif kind == "Goal":
        own, penalty = bool(fact.get("ownGoal")), fact.get("goalDescriptionKey") == "penalty"
        assister = fact.get("assistInput")
        builder.listed_goal(_shot_id(fact), when, team, player.get("name"), own, penalty, assister=assister)
    elif fact.get("card") in ("Red", "YellowRed") and fact["time"] > 0:
        described = str(fact.get("cardDescription")).lower()
        if not any(word in described for word in ("coach", "manager", "bench")):
            who = str(player["id"]) if player.get("id") else None
            builder.red_card(fact.get("eventId"), when, team, player.get("name"), who)
