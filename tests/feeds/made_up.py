"""The made-up match, written as each provider would write it.

Every shot is taken from the corner of the box on the shooter's left, in the provider's own numbers.
"""

import math
from datetime import datetime, timedelta

from tests.feeds.script import (
    DISMISSALS,
    IDS,
    LEFT_CORNER_OF_BOX,
    NAMES,
    STARTS,
    SUBSTITUTE,
    Act,
    as_json,
    last_minute,
    periods,
    score,
)


def statsbomb(acts, finished):
    def event(kind, period, minute, side, **more):
        about = {
            "id": f"e{len(events)}",
            "index": len(events),
            "period": period,
            "minute": minute,
            "second": 30,
        }
        events.append({**about, "type": {"name": kind}, "team": {"name": NAMES[side]}, **more})

    events = []
    for side, name in NAMES.items():
        lineup = [{"player": {"name": f"{name} {shirt}"}} for shirt in range(1, 12)]
        event("Starting XI", 1, 0, side, tactics={"lineup": lineup})
    for period in periods(acts):
        for act in (act for act in acts if act.period == period):
            when, player = (period, act.minute, act.side), act.player and {"name": act.player}
            if act.kind in ("miss", "goal"):
                shot = {"outcome": {"name": "Goal" if act.kind == "goal" else "Wayward"}}
                shot |= {"body_part": {"name": "Head"}, "deflected": act.kind == "goal"}
                event("Shot", *when, player=player, location=[102, 18, 1.7], shot=shot)
            elif act.kind == "own_goal":
                event("Own Goal Against", *when, player=player)
                event("Own Goal For", period, act.minute, act.credited)
            elif act.kind in DISMISSALS:
                card = {"card": {"name": "Red Card" if act.kind == "red" else "Second Yellow"}}
                event("Bad Behaviour", *when, player=player, bad_behaviour=card)
            else:
                event(act.kind, *when)
        if finished:
            event("Half End", period, last_minute(acts, period), "home")
    return as_json(events)


def _wyscout(acts, finished, event):
    sides = {
        IDS[side]: {
            "side": side,
            "score": score([a for a in acts if a.period < 3], side),
            "scoreET": score(acts, side),
        }
        for side in ("away", "home")
    }
    match = {"wyId": 7, "teamsData": sides, "label": "Northbridge - Eastvale, 0 - 0"}
    match |= {"status": "Played" if finished else "Playing", "dateutc": "2026-08-15 14:00:00"}
    names = {1: "1H", 2: "2H", 3: "E1", 4: "E2", 5: "P"}
    events = [{"id": n, "matchId": 7, "matchPeriod": names[a.period], **event(a)} for n, a in enumerate(acts)]
    return as_json({"events": events, "match": match})


def wyscout_2(acts, finished):
    def event(act):
        kinds = {"miss": (100, 1802), "goal": (100, 101), "own_goal": (72, 102), "red": (20, 1701)}
        kind, tag = (kinds | {"second_yellow": (20, 1703)}).get(act.kind, (999, 999))
        return {
            "eventSec": 60 * (act.minute - STARTS[act.period]) + 30,
            "subEventId": kind,
            "teamId": IDS[act.side],
            "playerId": act.player_id,
            "tags": [{"id": tag}, {"id": 403}],
            "positions": [{"x": 84, "y": 19}, {"x": 0, "y": 0}],
        }

    return _wyscout(acts, finished, event)


def wyscout_3(acts, finished):
    def event(act):
        shot = act.kind in ("miss", "goal")
        return {
            "minute": act.minute,
            "second": 30,
            "team": {"id": IDS[act.side]},
            "location": {"x": 84, "y": 19},
            "type": {
                "primary": "shot" if shot else act.kind,
                "secondary": ["red_card"] * (act.kind in DISMISSALS),
            },
            "player": act.player and {"id": act.player_id, "name": act.player},
            "shot": {"isGoal": act.kind == "goal", "bodyPart": "head_or_other"} if shot else None,
        }

    return _wyscout(acts, finished, event)


def _opta_events(acts, finished):
    kinds = {
        "miss": (15, 82),
        "goal": (16, 230),
        "own_goal": (16, 28),
        "red": (17, 33),
        "second_yellow": (17, 32),
    }
    for side, id in IDS.items():
        yield 34, Act("", 16, 0, side, None), {30: f"{100 * id + 9}, {100 * id + SUBSTITUTE}", 131: "9, 0"}
    for act in acts:
        kind, qualifier = kinds.get(act.kind, (43, 144))
        yield kind, act, {qualifier: "16", 15: ""}
    if finished:
        yield 30, Act("", 14, 0, "home", None), {209: ""}


def f24(acts, finished):
    events = "".join(
        f'<Event id="{n}" type_id="{kind}" period_id="{act.period}" min="{act.minute}" sec="30" '
        f'x="83" y="78.9" team_id="{IDS[act.side]}" player_id="{act.player_id or ""}">'
        + "".join(f'<Q qualifier_id="{id}" value="{value}"/>' for id, value in qualifiers.items())
        + "</Event>\n"
        for n, (kind, act, qualifiers) in enumerate(_opta_events(acts, finished))
    )
    game = 'id="7" home_team_id="11" home_team_name="Northbridge" away_team_id="22" away_team_name="Eastvale"'
    return [f'<Games><Game {game} game_date="2026-08-15T14:00:00">{events}</Game></Games>'.encode()]


def ma3(acts, finished):
    events = [
        {
            "id": n,
            "typeId": kind,
            "periodId": act.period,
            "timeMin": act.minute,
            "timeSec": 30,
            "x": 83,
            "y": 78.9,
            "contestantId": str(IDS[act.side]),
            "playerId": act.player and str(act.player_id),
            "qualifier": [{"qualifierId": id, "value": value} for id, value in qualifiers.items()],
        }
        for n, (kind, act, qualifiers) in enumerate(_opta_events(acts, finished))
    ]
    teams = [{"id": str(IDS[side]), "name": NAMES[side], "position": side} for side in NAMES]
    details = {"matchStatus": "Played" if finished else "Playing"}
    details["scores"] = {"total": {side: score(acts, side) for side in NAMES}}
    info = {"id": "7", "date": "2026-08-15Z", "time": "14:00:00Z", "contestant": teams}
    return as_json({"matchInfo": info, "liveData": {"matchDetails": details, "event": events}})


def sportec(acts, finished):
    def event(period, minute, inner, place=""):
        time = datetime(2026, 8, 15, 13 + period) + timedelta(minutes=minute - STARTS[period])
        about = f'EventId="{len(events)}" MatchId="7" EventTime="{time.isoformat()}+00:00"'
        events.append(f"<Event {about} {place}>{inner}</Event>\n")

    events = []
    for period, section in enumerate(("firstHalf", "secondHalf", "firstHalfExtra", "secondHalfExtra"), 1):
        if period in periods(acts):
            left = IDS["home" if period % 2 else "away"]
            event(period, STARTS[period], f'<KickOff GameSection="{section}" TeamLeft="{left}"/>')
            if finished:
                result = f"{score(acts, 'home')}:{score(acts, 'away')}"
                event(period, last_minute(acts, period), f'<FinalWhistle FinalResult="{result}"/>')
    for act in acts:
        who = f'Team="{IDS[act.side]}" Player="{act.player_id}"'
        x, y = LEFT_CORNER_OF_BOX if (act.side == "home") == bool(act.period % 2) else (16.5, 13.84)
        shot = (
            f'<ShotAtGoal {who} TypeOfShot="head">{"<SuccessfulShot/>" * (act.kind == "goal")}</ShotAtGoal>'
        )
        inner = dict.fromkeys(("miss", "goal"), f"<Penalty>{shot}</Penalty>" if act.period == 5 else shot) | {
            "own_goal": f'<OwnGoal {who} TeamOwnGoalCountsFor="{IDS[act.credited]}"/>',
            "red": f'<Caution {who} CardColor="red"/>',
            "second_yellow": f'<Caution {who} CardColor="yellowRed"/>',
        }
        event(
            act.period,
            act.minute + 0.5,
            inner.get(act.kind, "<Delete/>"),
            f'X-Position="{x}" Y-Position="{y}"',
        )
    information = (
        '<MatchInformation><General MatchId="7" HomeTeamName="Northbridge" HomeTeamId="11" GuestTeamId="22" '
        'GuestTeamName="Eastvale" KickoffTime="2026-08-15T14:00:00+00:00"/>'
        '<Environment PitchX="105" PitchY="68"/>'
        + "".join(f'<Player PersonId="{100 * id + SUBSTITUTE}" Starting="false"/>' for id in IDS.values())
        + "</MatchInformation>"
    )
    return [
        f"<PutDataRequest>{part}</PutDataRequest>".encode() for part in ("".join(events[::-1]), information)
    ]


def fotmob(acts, finished):
    names = {1: "FirstHalf", 2: "SecondHalf", 3: "FirstHalfExtra", 4: "SecondHalfExtra", 5: "PenaltyShootout"}
    shots, facts = [], []
    for n, act in enumerate(acts):
        (minute, added), own = act.announced, act.kind == "own_goal"
        fact = {"type": act.kind, "time": minute, "overloadTime": added, "isHome": act.credited == "home"}
        fact |= {"eventId": 900 + n, "player": {"id": act.player_id, "name": act.player}}
        if act.kind in ("miss", "goal", "own_goal"):
            shots.append(
                {
                    "id": n,
                    "eventType": "Miss" if act.kind == "miss" else "Goal",
                    "teamId": IDS[act.side],
                    "x": 88.5,
                    "y": 54.16,
                    "min": minute,
                    "minAdded": added,
                    "period": names[act.period],
                    "isOwnGoal": own,
                    "shotType": "Header",
                    "playerName": act.player,
                }
            )
        if act.kind in ("goal", "own_goal"):
            fact |= {"type": "Goal", "ownGoal": own or None, "isPenaltyShootoutEvent": act.period == 5}
        elif act.kind in DISMISSALS:
            fact |= {"type": "Card", "card": "Red" if act.kind == "red" else "YellowRed"}
        facts.append(fact)
    teams = {f"{side}Team": {"name": NAMES[side], "id": IDS[side]} for side in NAMES}
    lineup = {f"{side}Team": {"subs": [{"id": 100 * IDS[side] + SUBSTITUTE}]} for side in NAMES}
    return as_json(
        {
            "general": {"matchId": "7", "matchTimeUTCDate": "2026-08-15T14:00:00.000Z", **teams},
            "header": {
                "teams": [{"score": score(acts, side)} for side in NAMES],
                "status": {"finished": finished},
            },
            "content": {
                "shotmap": {"shots": shots},
                "matchFacts": {"events": {"events": facts}},
                "lineup": lineup,
            },
        }
    )


def sofascore(acts, finished):
    shots, incidents = [], []
    for n, act in reversed(list(enumerate(acts))):
        minute, added = act.announced
        about = {"time": minute, "addedTime": added or None, "isHome": act.credited == "home"}
        about["player"] = act.player and {"id": act.player_id, "name": act.player}
        incident = {"id": 900 + n, "incidentType": act.kind, **about}
        if act.kind in ("miss", "goal", "own_goal"):
            shots.append(
                {
                    "id": n,
                    "shotType": "miss" if act.kind == "miss" else "goal",
                    "bodyPart": "head",
                    **about,
                    "goalType": "own" if act.kind == "own_goal" else None,
                    "playerCoordinates": {"x": 17, "y": 21.1},
                    "situation": "penalty" if act.period == 5 else "regular",
                }
            )
        if act.period == 5:
            incident["incidentType"] = "penaltyShootout"
        elif act.kind == "own_goal":
            incident |= {"incidentType": "goal", "incidentClass": "ownGoal"}
        elif act.kind in DISMISSALS:
            incident |= {"incidentType": "card", "incidentClass": "red" if act.kind == "red" else "yellowRed"}
            incident["time"] = -5 if act.shirt == SUBSTITUTE else minute
        incidents.append(incident)
    event = {
        "id": 7,
        "status": {"type": "finished" if finished else "inprogress"},
        "startTimestamp": 1786802400,
    }
    for side in NAMES:
        event |= {
            f"{side}Team": {"name": NAMES[side]},
            f"{side}Score": {"display": score(acts, side), "current": 9},
        }
    return as_json({"event": event}, {"incidents": incidents}, {"shotmap": shots})


def sportradar(acts, finished):
    kinds = {"miss": "shot_off_target", "red": "red_card", "second_yellow": "yellow_red_card"}
    kinds |= dict.fromkeys(("goal", "own_goal"), "score_change")
    timeline = []
    for n, act in enumerate(acts):
        minute, added = act.announced
        x, y = (84.29, 20.35) if act.side == "home" else (15.71, 79.65)
        event = {"id": n, "type": kinds.get(act.kind, act.kind), "competitor": act.side, "x": x, "y": y}
        event |= {"match_time": minute, "match_clock": f"{act.minute}:30", "period": act.period}
        event["period_type"] = ("regular_period", "overtime", "penalties")[math.ceil(act.period / 2) - 1]
        if act.player:
            event["players"] = [{"id": act.player_id, "name": act.player}]
        if added:
            event |= {
                "match_clock": f"{minute}:00",
                "stoppage_time": added,
                "stoppage_time_clock": f"{added - 1}:30",
            }
        if act.period == 5:
            event |= {"type": "penalty_shootout", "status": "scored" if act.kind == "goal" else "missed"}
        elif act.kind in ("goal", "own_goal"):
            event |= {f"{side}_score": score(acts[: n + 1], side) for side in NAMES}
            event["method"] = "own_goal" if act.kind == "own_goal" else "header"
        elif act.shirt == SUBSTITUTE:
            event["card_description"] = "player_on_bench"
        timeline.append(event)
    teams = [{"name": NAMES[side], "qualifier": side} for side in NAMES]
    status = {"status": "closed" if finished else "live"} | {
        f"{side}_score": score(acts, side) for side in NAMES
    }
    about = {"id": "sr:sport_event:7", "start_time": "2026-08-15T14:00:00+00:00", "competitors": teams}
    return as_json({"sport_event": about, "sport_event_status": status, "timeline": timeline})


def understat(acts, finished):
    results = {"miss": "SavedShot", "goal": "Goal", "own_goal": "OwnGoal"}
    sides = {"h": [], "a": []}
    for n, act in enumerate(act for act in acts if act.kind in results):
        sides[act.side[0]].append(
            {
                "id": str(n + 1),
                "minute": str(act.minute),
                "result": results[act.kind],
                "X": "0.83",
                "Y": "0.789",
                "xG": "0.02",
                "player": act.player,
                "h_a": act.side[0],
                "situation": "OpenPlay",
                "season": "2026",
                "shotType": "Head",
                "match_id": "7",
                "h_team": "Northbridge",
                "a_team": "Eastvale",
                "h_goals": str(score(acts, "home")),
                "a_goals": str(score(acts, "away")),
                "date": "2026-08-15 14:00:00",
                "player_assisted": None,
                "lastAction": "Cross",
            }
        )
    return as_json({"rosters": {}, "shots": sides})


LIVE = (statsbomb, wyscout_2, wyscout_3, f24, ma3, sportec, fotmob, sofascore, sportradar)
WRITERS = (*LIVE, understat)
