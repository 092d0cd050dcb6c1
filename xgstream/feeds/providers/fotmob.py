"""FotMob's matchDetails: a whole match in one snapshot."""

import re
from collections.abc import Iterator
from typing import Any

from xgstream.errors import InputError
from xgstream.events import PERIOD_ENDS, SHOOT_OUT, Match, Side
from xgstream.feeds import moments
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.builder import OTHER, Builder, Status
from xgstream.feeds.providers.faults import both, dig, each, expecting, only
from xgstream.feeds.providers.rounds import header, in_competition, in_round, with_aggregate
from xgstream.feeds.record import Record
from xgstream.feeds.words import BODIES, PERIODS, SITUATIONS, meaning

# By the clock's caption.
_BREAKS = {"HT": moments.HALF_TIME, "FT": (2, 90), "ET": moments.BEFORE_EXTRA_TIME, "Pen": moments.PENALTIES}
_CONTENT = only("shotmap", "lineup", "stats", matchFacts=only("events", "infoBox"))
_DETAILS = only("general", "header", content=_CONTENT)
_SAVED_PAGE = only(pageProps=_DETAILS, props=only(pageProps=_DETAILS))


def read(documents: list[Document]) -> Iterator[Record]:
    for document in documents:
        with expecting(document, "FotMob match details"):
            whole = document.json(_SAVED_PAGE if document.role == "page" else _DETAILS)
            details = dig(whole, "props.pageProps", "pageProps") or whole
            if "header" not in details:
                raise InputError("is a saved page without a match's details; of FotMob's, save a match's own")
            yield _record(document, details)


def _record(document: Document, details: dict[str, Any]) -> Record:
    status, content = details["header"]["status"], details.get("content")
    score = [team.get("score") for team in details["header"]["teams"]]
    ids = [str(details["general"][team]["id"]) for team in ("homeTeam", "awayTeam")]
    reader = _Reader(_header(details, score), team_ids=ids)
    reader.off_pitch = {
        str(it.get("id")) for subs in both(content, "lineup.{}Team.subs") for it in subs or []
    }
    events = dig(content, "matchFacts.events")
    facts, reader.lists_goals = dig(events, "events") or [], bool(events)
    assisters = {_shot_id(it): it.get("assistInput") for it in facts if isinstance(it, dict)}
    each(document, dig(content, "shotmap.shots") or [], lambda shot: reader.take_shot(shot, assisters))
    if all(play.period != SHOOT_OUT for play in reader.plays):
        each(document, dig(events, "penaltyShootoutEvents") or [], reader.take_kick)
    each(document, facts, reader.take_fact)
    if status.get("started") and not _status(status):
        reader.clock(_live_clock(status.get("liveTime") or {}), dig(status, "liveTime.addedTime") or None)
    rows = (
        row for group in dig(content, "stats.Periods.All.stats") or [] for row in group.get("stats") or []
    )
    shots = next((row["stats"] for row in rows if row.get("key") == "total_shots"), None)
    return reader.record(_status(status), score, shots=shots, shoot_out=dig(status, "reason.penalties"))


def _status(status: dict[str, Any]) -> Status | None:
    if status.get("cancelled") and not status.get("awarded"):
        return "abandoned" if status.get("started") else "postponed"
    return "awarded" if status.get("awarded") else "finished" if status.get("finished") else None


def _header(details: dict[str, Any], score: list[Any]) -> Match:
    general, facts = details["general"], dig(details, "content.matchFacts.infoBox")
    kickoff = dig(details, "general.matchTimeUTCDate", "header.status.utcTime")
    colours = both(general, "teamColors.lightMode.{}")
    match = header("fotmob", general["matchId"], both(general, "{}Team.name"), kickoff, colours)
    name, season = dig(general, "parentLeagueName", "leagueName"), general.get("parentLeagueSeason")
    match = in_competition(match, name, season, gender="women" if general.get("gender") == "female" else None)
    leg = re.search(r"(?i)(1st|first|2nd|second)[ _]leg", str(dig(facts, "legInfo")))
    stage = ", ".join(filter(None, [str(general.get("leagueRoundName") or ""), leg and leg[0]]))
    match = in_round(match, stage, at_home=dig(facts, "Stadium.country") == match.home)
    aggregate = re.findall(r"\d+", dig(details, "header.status.aggregatedStr") or "")
    return with_aggregate(match, aggregate[:2], score)


def _live_clock(live: dict[str, Any]) -> moments.When:
    """`long` is such as 87:30, `short` such as 45+2’ or HT, and `maxTime` where the period should end."""
    short = str(live.get("short") or "").strip()
    shown, exact = [*map(int, re.findall(r"\d+", short))], re.findall(r"\d+:\d\d", str(live.get("long")))
    if not exact:
        return moments.counted_from_one(*shown[:2]) if shown else _BREAKS.get(short, moments.KICK_OFF)
    minute, by_end = sum(map(moments.minutes, exact)), {end: period for period, end in PERIOD_ENDS.items()}
    return by_end.get(live.get("maxTime", 0)) or moments.counted_from_one([*shown, minute][0])[0], minute


def _shot_id(fact: dict[str, Any]) -> Any:
    return dig(fact, "shotmapEvent.id", "eventId")


class _Reader(Builder):
    def take_shot(self, shot: dict[str, Any], assisters: dict[Any, Any]) -> None:
        period, minute = moments.counted_from_one(shot["min"], shot.get("minAdded"))
        when, team = (meaning(PERIODS, shot.get("period")) or period, minute), self.sides[str(shot["teamId"])]
        if shot.get("isOwnGoal"):
            self.own_goal(shot.get("id"), when, OTHER[team], shot.get("playerName"))
            return
        self.shot(
            shot.get("id"), when, team, shot.get("playerName"), (shot.get("x"), shot.get("y")),
            goal=shot["eventType"] == "Goal",
            body=meaning(BODIES, shot.get("shotType")),
            situation=meaning(SITUATIONS, shot.get("situation")),
            provider_xg=shot.get("expectedGoals"),
            assister=assisters.get(shot["id"]) if shot.get("id") else None,
            on_target=shot["eventType"] in ("Goal", "AttemptSaved") and not shot.get("isBlocked"),
        )  # fmt: skip

    def take_kick(self, kick: dict[str, Any]) -> None:
        team: Side = "home" if kick["isHome"] else "away"
        self.kick(_shot_id(kick), team, dig(kick, "player.name"), kick["type"] == "Goal")

    def take_fact(self, fact: dict[str, Any]) -> None:
        kind, name, who = fact["type"], dig(fact, "player.name"), dig(fact, "player.id")
        if kind == "Substitution":
            joining, leaving = (str(player.get("id")) for player in fact["swap"])
            self.substitute(leaving, joining)
        if kind not in ("Goal", "Card", "Half", "AddedTime") or fact.get("isPenaltyShootoutEvent"):
            return
        when = moments.counted_from_one(fact["time"], fact.get("overloadTime"))
        team: Side = "home" if fact.get("isHome") else "away"
        is_on_bench = re.search("(?i)coach|manager|bench", str(fact.get("cardDescription")))
        if kind == "Half":
            self.clock((when[0], fact["time"]))
        elif kind == "AddedTime":
            self.clock(when, added=fact.get("minutesAddedInput"))
        elif kind == "Goal":
            own, penalty = bool(fact.get("ownGoal")), fact.get("goalDescriptionKey") == "penalty"
            self.listed_goal(_shot_id(fact), when, team, name, own, penalty, assister=fact.get("assistInput"))
        elif fact.get("card") in ("Red", "YellowRed") and fact["time"] > 0 and not is_on_bench:
            self.red_card(fact.get("eventId"), when, team, name, str(who) if who else None)
