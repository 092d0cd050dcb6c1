"""Real finished payloads, cut into the snapshots that a poll each minute would have got.

Each cutter yields a `Cut`, whose right minute and score it works out from the raw payload alone.
"""

import gzip
import json
import re
from collections import namedtuple
from datetime import datetime

from xgstream.matchday.stand_in import Playback

Cut = namedtuple("Cut", "payloads period minute score fetched", defaults=[0.0])
STARTS, ENDS = {1: 0, 2: 45, 3: 90, 4: 105}, {1: 45, 2: 90, 3: 105, 4: 120}


def text_of(path):
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()


def minutes(moments):
    """Yield the middle of each minute of each period, up to the last in which anything happened."""
    moments = [it for it in moments if it[0] in STARTS]
    for period in range(1, max(moments)[0] + 1):
        last = max(minute for at, minute in moments if at == period)
        is_cut_short = period == max(moments)[0] and last < ENDS[period] - 10
        for minute in range(STARTS[period], int(last if is_cut_short else max(last, ENDS[period] - 1)) + 1):
            yield period, minute + 0.5


def announced(minute, added):
    return 1 + sum(minute > end for end in (45, 90, 105)), minute + int(added or 0) - 0.5


def as_announced(period, minute):
    return min(int(minute) + 1, ENDS[period]), max(int(minute) + 1 - ENDS[period], 0)


def until(now, timed):
    return [item for when, item in timed if when <= now]


def score(scorers_at_home):
    sides = list(scorers_at_home)
    return sides.count(True), sides.count(False)


def dumps(*payloads):
    return [json.dumps(payload).encode() for payload in payloads]


def espn(path):
    match = Playback(whole := json.loads(text_of(path)), starts=0)
    teams = whole["header"]["competitions"][0]["competitors"]
    home = next(it["team"]["id"] for it in teams if it["homeAway"] == "home")
    timed = [
        (announced(*[*map(int, re.findall(r"\d+", it["clock"]["displayValue"])), 0][:2]), it)
        for it in whole["keyEvents"]
        if it["clock"]["displayValue"] and not it.get("shootout")
    ]
    for period, minute in minutes(when for when, _ in timed):
        goals = [it["team"]["id"] == home for it in until((period, minute), timed) if it["scoringPlay"]]
        yield Cut(dumps(match.summary((period, minute + 0.499))), period, minute, score(goals))


def fotmob(path):
    whole = json.loads(text_of(path))
    content = whole["content"]
    facts = [
        (announced(it["time"], it.get("overloadTime")), it)
        for it in content["matchFacts"]["events"]["events"]
    ]
    facts = [((when[0], 60 + when[1]) if it["type"] == "Half" else when, it) for when, it in facts]
    shots = [(announced(it["min"], it["minAdded"]), it) for it in content["shotmap"]["shots"]]
    for now in minutes(when for when, it in facts + shots if it.get("type") != "Half"):
        goals = score(it["isHome"] for it in until(now, facts) if it["type"] == "Goal")
        clock = {
            "short": "{}+{}’".format(*as_announced(*now)),
            "long": f"{int(now[1])}:30",
            "maxTime": ENDS[now[0]],
        }
        header = {"teams": [{"score": it} for it in goals], "status": {"started": True, "liveTime": clock}}
        so_far = {
            "lineup": content["lineup"],
            "shotmap": {"shots": until(now, shots)},
            "matchFacts": {"events": {"events": until(now, facts)}},
        }
        yield Cut(dumps({"general": whole["general"], "header": header, "content": so_far}), *now, goals)


def sofascore(path):
    event, incidents, shots = (
        json.loads(text_of(path.with_name(path.name.replace("event", part))))[part]
        for part in ("event", "incidents", "shotmap")
    )
    last = 120 if any(it.get("text") == "ET" for it in incidents) else 90
    incidents, shots = (
        [(announced(it["time"], it.get("addedTime")), it) for it in items if 0 < it.get("time", 0) <= last]
        for items in (incidents, [it for it in shots if it["situation"] != "shootout"])
    )
    for now in minutes(when for when, it in incidents + shots if it.get("addedTime") != 999):
        goals = score(it["isHome"] for it in until(now, incidents) if it["incidentType"] == "goal")
        live = {
            "status": {"type": "inprogress", "code": {1: 6, 2: 7, 3: 41, 4: 42}[now[0]]},
            "homeScore": {"current": goals[0], "display": goals[0]},
            "awayScore": {"current": goals[1], "display": goals[1]},
            "time": {"initial": 60 * STARTS[now[0]], "currentPeriodStartTimestamp": 1e9},
            "changes": {},
        }
        parts = {"event": event | live}, {"incidents": until(now, incidents)}, {"shotmap": until(now, shots)}
        yield Cut(dumps(*parts), *now, goals, fetched=1e9 + 60 * (now[1] - STARTS[now[0]]))


def sportradar(path):
    whole = json.loads(text_of(path))
    event = next(whole[key] for key in whole if re.fullmatch(r"sport_event(_\d+)?", key))
    timed = [
        (announced(it["match_time"], it.get("stoppage_time")), it)
        for it in whole["timeline"]
        if "match_time" in it
    ]
    for period, minute in minutes(when for when, _ in timed):
        events = until((period, minute), timed)
        changes = [(it["home_score"], it["away_score"]) for it in events if it["type"] == "score_change"]
        goals, over = changes[-1] if changes else (0, 0), int(minute) - ENDS[period]
        clock = {"played": f"{int(minute)}:30"}
        if over >= 0:
            clock = {"played": f"{ENDS[period]}:00", "stoppage_time_played": f"{over}:30"}
        status = {"status": "live", "match_status": ("1st_half", "2nd_half")[period - 1], "clock": clock}
        status["home_score"], status["away_score"] = goals
        cut = {"sport_event": event, "sport_event_status": status, "timeline": events}
        yield Cut(dumps(cut), period, minute, goals)


def api_football(path):
    whole = json.loads(text_of(path))
    (fixture,) = whole["response"]
    timed = [(announced(it["time"]["elapsed"], it["time"]["extra"]), it) for it in fixture["events"]]
    for now in minutes(when for when, _ in timed):
        scored = [it for it in until(now, timed) if it["type"] == "Goal" and it["detail"] != "Missed Penalty"]
        goals, (elapsed, extra) = (
            score(it["team"]["id"] == fixture["teams"]["home"]["id"] for it in scored),
            as_announced(*now),
        )
        status = {"short": f"{now[0]}H", "elapsed": elapsed, "extra": extra or None}
        live = {"events": until(now, timed), "goals": {"home": goals[0], "away": goals[1]}, "statistics": []}
        live |= {"fixture": fixture["fixture"] | {"status": status}, "players": []}
        yield Cut(dumps(whole | {"response": [fixture | live]}), *now, goals)


def football_data(path):
    """Its sample has no goals' minutes, so these are made up."""
    whole = json.loads(text_of(path))
    for now in minutes([(1, 47), (2, 94), (3, 106), (4, 121)]):
        goals, (minute, extra) = (int(now > (2, 54)), int(now > (1, 42))), as_announced(*now)
        live = {"status": "IN_PLAY", "minute": minute, "injuryTime": extra}
        live["score"] = {"fullTime": {"home": goals[0], "away": goals[1]}}
        yield Cut(dumps(whole | live), *now, goals)


def _by_events(timed, write):
    """For feeds that have no clock but their latest event's. An item's `goal` is whether home scored it."""
    for now in minutes(when for when, _ in timed):
        so_far = [(when, item) for when, item in timed if when <= now]
        goals = score(goal for _, (_, goal) in so_far if goal is not None)
        yield Cut(write([event for _, (event, _) in so_far], goals), *max(when for when, _ in so_far), goals)


def f24(path):
    text = text_of(path)
    head, timed = re.sub(r' (home|away)_score="\d+"', "", text[: text.index("<Event ")]), []
    home = re.search(r'home_team_id="(\d+)"', head)[1]
    for event in re.findall(r"<Event [^>]*/>|<Event .*?</Event>", text, re.S):
        about = dict(re.findall(r'(\w+)="(.*?)"', event[: event.index(">")]))
        at_home = (about["team_id"] == home) != ('qualifier_id="28"' in event)
        when = int(about["period_id"]) % 16, int(about["min"]) + int(about["sec"]) / 60
        if about["type_id"] not in ("30", "43"):  # neither a period's end nor deleted
            timed.append((when, (event, at_home if about["type_id"] == "16" else None)))
    return _by_events(timed, lambda events, _: [f"{head}{''.join(events)}</Game></Games>".encode()])


def ma3(path):
    whole = json.loads(text_of(path))
    home = next(it["id"] for it in whole["matchInfo"]["contestant"] if it["position"] == "home")
    timed = [
        (
            (it["periodId"] % 16, it["timeMin"] + it["timeSec"] / 60),
            (it, it["contestantId"] == home if it["typeId"] == 16 else None),
        )
        for it in whole["liveData"]["event"]
        if it["typeId"] not in (30, 43)
    ]

    def write(events, goals):
        details = {"matchStatus": "Playing", "scores": {"total": {"home": goals[0], "away": goals[1]}}}
        return dumps(whole | {"liveData": {"matchDetails": details, "event": events}})

    return _by_events(timed, write)


def sportec(path):
    text, meta = text_of(path), text_of(path.with_name(path.name.replace("events", "meta")))
    home, timed, period, started = re.search(r'HomeTeamId="(.*?)"', meta)[1], [], 0, None
    events = [it for it in re.findall(r"<Event .*?</Event>", text, re.S) if "<Delete" not in it]
    for time, event in sorted(
        (datetime.fromisoformat(re.search(r'EventTime="(.*?)"', it)[1]), it) for it in events
    ):
        if re.search(r"<KickOff [^>]*GameSection", event):
            period, started = period + 1, time
        if "<FinalWhistle" in event:
            started = None
        if started:
            goal = (
                re.search(r'<ShotAtGoal [^>]*\bTeam="(.*?)"', event)[1] == home
                if "<SuccessfulShot" in event
                else None
            )
            timed.append(((period, STARTS[period] + (time - started).total_seconds() / 60), (event, goal)))
    head = text[: text.index("<Event ")]
    return _by_events(
        timed, lambda events, _: [f"{head}{''.join(events)}</PutDataRequest>".encode(), meta.encode()]
    )
