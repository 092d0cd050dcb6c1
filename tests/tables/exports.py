"""The made-up match, as the common tools export it: each function gives one act's rows.

Every shot is a header from the corner of the box on the shooter's left, in the tool's own numbers.
"""

import json
from datetime import date, timedelta

import pandas as pd

from tests.feeds.script import IDS, NAMES, OTHER, STARTS

SHOTS = ("miss", "goal")
HALVES = "FirstHalf", "SecondHalf", "FirstPeriodOfExtraTime", "SecondPeriodOfExtraTime", "PenaltyShootout"


def _statsbomb(act):
    kind = {"own_goal": "Own Goal Against", "red": "Bad Behaviour", "pass": "Pass"}.get(act.kind, "Shot")
    outcome = {"goal": "Goal", "miss": "Off T"}.get(act.kind)
    about = {"period": act.period, "minute": act.minute, "second": 30}
    return about, kind, outcome, "Red Card" if act.kind == "red" else None


def statsbombpy(act):
    about, kind, outcome, card = _statsbomb(act)
    about |= {"location": [102.0, 18.0], "play_pattern": "Regular Play", "player": act.player}
    shot = {"body_part": "Head", "outcome": outcome, "statsbomb_xg": 0.03, "type": "Open Play"}
    shot = {f"shot_{name}": value if outcome else None for name, value in shot.items()}
    yield {"bad_behaviour_card": card, **about, **shot, "team": NAMES[act.side], "type": kind}
    if act.kind == "own_goal":
        yield {**about, "team": NAMES[act.credited], "type": "Own Goal For", "player": None}


def statsbombr(act):
    about, kind, outcome, card = _statsbomb(act)
    yield about | {
        "location": "c(102, 18)", "type.id": 16, "type.name": kind, "play_pattern.name": "Regular Play",
        "team.id": IDS[act.side], "team.name": NAMES[act.side], "player.name": act.player,
        "pass.outcome.name": None, "shot.statsbomb_xg": outcome and 0.03, "shot.outcome.name": outcome,
        "shot.body_part.name": outcome and "Head", "bad_behaviour.card.name": card, "location.x": 102,
        "location.y": 18, "shot.end_location.x": 120, "shot.end_location.y": 40,
    }  # fmt: skip


def mplsoccer(act):
    about, kind, outcome, card = _statsbomb(act)
    yield about | {
        "type_name": kind, "play_pattern_name": "Regular Play", "team_name": NAMES[act.side],
        "player_name": act.player, "x": 102, "y": 18, "end_x": 120, "end_y": 40,
        "outcome_name": "Incomplete" if act.kind == "pass" else outcome, "body_part_name": "Head",
        "sub_type_name": outcome and "Open Play", "shot_statsbomb_xg": outcome and 0.03,
        "bad_behaviour_card_name": card,
    }  # fmt: skip


def soccerdata_whoscored(act):
    kind = {"miss": "SavedShot", "red": "Card", "pass": "Pass"}.get(act.kind, "Goal")
    marks = ["Head", "RegularPlay", *["OwnGoal"] * (act.kind == "own_goal")]
    row = {
        "period": HALVES[act.period - 1], "minute": act.minute, "second": 30.0,
        "expanded_minute": act.minute + 3, "type": kind, "outcome_type": "Successful",
        "team_id": IDS[act.side], "team": NAMES[act.side], "player": act.player,
        "x": 3.0 if act.kind == "own_goal" else 83.0, "y": 78.9,
        "qualifiers": [{"type": {"displayName": mark, "value": 1}} for mark in marks],
        "card_type": "Red" if act.kind == "red" else None,
    }  # fmt: skip
    yield row
    if act.kind == "miss":
        keeper = OTHER[act.side]
        yield row | {"type": "Save", "team_id": IDS[keeper], "team": NAMES[keeper], "x": 2.0, "y": 50.0}


def socceraction(act):
    kind = {"miss": "attempt saved", "red": "card", "pass": "pass"}.get(act.kind, "goal")
    row = {
        "period_id": act.period, "team_id": NAMES[act.side], "type_id": 15, "type_name": kind,
        "minute": act.minute, "second": 30, "outcome": True, "start_x": 83.0, "start_y": 78.9,
        "qualifiers": {},
    }  # fmt: skip
    yield row
    if act.kind == "miss":
        yield row | {"type_name": "save", "team_id": NAMES[OTHER[act.side]], "start_x": 2.0}


def opta(act):
    kind = {"miss": 13, "red": 17, "pass": 1}.get(act.kind, 16)
    marks = {"own_goal": [28], "red": [33]}.get(act.kind, [15, 22])
    yield {
        "typeId": kind, "periodId": act.period, "timeMin": act.minute, "timeSec": 30,
        "contestantId": NAMES[act.side], "playerName": act.player, "outcome": 1,
        "x": 3.0 if act.kind == "own_goal" else 83.0, "y": 78.9,
        "qualifier": [{"id": 9, "qualifierId": mark} for mark in marks],
    }  # fmt: skip


def wyscout_2(act):
    tags = {"miss": [403], "goal": [101, 403], "own_goal": [102], "red": [1701]}.get(act.kind, [1801])
    yield {
        "subEventName": "Shot" if act.kind in SHOTS else "Touch", "tags": [{"id": tag} for tag in tags],
        "positions": [{"y": 19, "x": 84}, {"y": 0, "x": 0}], "teamId": NAMES[act.side],
        "matchPeriod": ["1H", "2H", "E1", "E2", "P"][act.period - 1],
        "eventSec": 60 * (act.minute - STARTS[act.period]) + 30,
    }  # fmt: skip


def wyscout_3(act):
    is_shot = act.kind in SHOTS
    yield {
        "matchPeriod": ["1H", "2H", "1E", "2E", "P"][act.period - 1], "minute": act.minute, "second": 30,
        "type.primary": "shot" if is_shot else act.kind.replace("red", "infraction"),
        "type.secondary": ["red_card"] * (act.kind == "red"), "location.x": 84, "location.y": 19,
        "team.name": NAMES[act.side], "opponentTeam.name": NAMES[OTHER[act.side]], "player.name": act.player,
        "shot.bodyPart": "head_or_other" if is_shot else None,
        "shot.isGoal": act.kind == "goal" if is_shot else None,
    }  # fmt: skip


def kloppy(act):
    yield {
        "event_type": {"red": "CARD", "pass": "PASS"}.get(act.kind, "SHOT"), "period_id": act.period,
        "timestamp": pd.Timedelta(minutes=act.minute - STARTS[act.period] + 0.5), "team_id": NAMES[act.side],
        "coordinates_x": 88.5 / 105, "coordinates_y": 13.84 / 68, "body_part_type": "HEAD",
        "result": {"miss": "OFF_TARGET", "red": None, "pass": "COMPLETE"}.get(act.kind, act.kind.upper()),
        "set_piece_type": None, "card_type": "RED" if act.kind == "red" else None,
    }  # fmt: skip


def metrica(act):
    kind, subtype = {
        "miss": ("SHOT", "HEAD-OFF TARGET-OUT"), "goal": ("SHOT", "HEAD-ON TARGET-GOAL"),
        "own_goal": ("BALL OUT", "WOODWORK-GOAL"), "red": ("CARD", "RED"), "pass": ("PASS", "GOAL KICK"),
    }[act.kind]  # fmt: skip
    x, y, seconds = 88.5 / 105, 13.84 / 68, 60 * act.minute + 30
    turned = (act.side == "home") == (act.period % 2 == 0)
    yield {
        "Team": act.side.title(), "Type": kind, "Subtype": subtype, "Period": act.period,
        "Start Frame": 25 * seconds, "Start Time [s]": seconds, "End Frame": 25 * seconds + 20,
        "End Time [s]": seconds + 0.8, "From": act.player, "To": None, "Start X": 1 - x if turned else x,
        "Start Y": 1 - y if turned else y, "End X": 0.5, "End Y": 0.5,
    }  # fmt: skip


def fotmob(act):
    if act.kind in (*SHOTS, "own_goal"):
        own = act.kind == "own_goal"
        yield {
            "eventType": "Miss" if act.kind == "miss" else "Goal", "teamId": IDS[act.side],
            "playerName": act.player, "x": 3.0 if own else 88.5, "y": 54.16, "min": act.announced[0],
            "minAdded": act.announced[1] or None, "expectedGoals": None if own else 0.03,
            "shotType": "Header",
            "situation": "RegularPlay", "period": HALVES[act.period - 1], "isOwnGoal": own,
            "onGoalShot": {"x": 1, "y": 0.3}, "teamColor": "#0000ff" if act.side == "home" else "#ff0000",
            "homeTeamId": 11, "awayTeamId": 22, "homeTeamName": "Northbridge", "awayTeamName": "Eastvale",
        }  # fmt: skip


def sofascore(act):
    if act.kind in (*SHOTS, "own_goal"):
        own = act.kind == "own_goal"
        yield {
            "player": {"name": act.player, "id": act.player_id}, "isHome": act.credited == "home",
            "shotType": "miss" if act.kind == "miss" else "goal", "goalType": "own" if own else None,
            "situation": "shootout" if act.period == 5 else "regular", "bodyPart": "head",
            "playerCoordinates": {"x": 17, "y": 21.1, "z": 0}, "goalMouthCoordinates": {"x": 0, "y": 50},
            "time": act.announced[0], "addedTime": act.announced[1] or None, "timeSeconds": 60 * act.minute,
        }  # fmt: skip


def fbref(act):
    if act.kind in SHOTS:
        minute, added = act.announced
        yield {
            "Squad": NAMES[act.side], "Home_Away": act.side.title(),
            "Minute": f"{minute}+{added}" if added else minute, "Player": act.player, "xG": 0.03,
            "PSxG": None,
            "Outcome": "Goal" if act.kind == "goal" else "Off Target", "Distance": 28, "Body Part": "Head",
            "Notes": None, "Player_SCA_1": "Somebody", "Event_SCA_1": "Shot",
        }  # fmt: skip


LOGS = statsbombpy, statsbombr, mplsoccer, soccerdata_whoscored, opta, wyscout_2, wyscout_3, kloppy, metrica
SHOT_MAPS = fotmob, sofascore, fbref


def frame(export, acts, matches=1):
    rows = [row for act in acts for row in export(act)]
    return pd.DataFrame([{"match_id": match + 1, **row} for match in range(matches) for row in rows])


def as_csv(export, acts, matches=1):
    return frame(export, acts, matches).to_csv().encode()


def as_json(export, acts):
    return json.dumps([row for act in acts for row in export(act)], default=str).encode()


# Tables of results: the header, and a row in which `home` beats `away` 2-1.
RESULTS = {
    "FiveThirtyEight": (
        "season,date,league_id,league,team1,team2,spi1,spi2,proj_score1,proj_score2,score1,score2,xg1,xg2",
        "2026,{day},1,Demo,{home},{away},51.2,85.7,0.9,2.4,2,1,0.97,0.63",
    ),
    "martj42": (
        "date,home_team,away_team,home_score,away_score,tournament,city,country,neutral",
        "{day},{home},{away},2,1,Friendly,Southam,Southland,FALSE",
    ),
    "FBref": (
        "Wk,Day,Date,Time,Home,xG,Score,xG,Away,Attendance,Venue,Referee,Match Report,Notes",
        '1,Sat,{day},20:00 (21:00),{home},0.97,2–1,0.63,{away},"21,572",The Bridge,A Ref,Match Report,',
    ),
    "worldfootballR": (
        "Competition_Name,Gender,Country,Round,Wk,Date,Home,HomeGoals,Home_xG,Away,AwayGoals,Away_xG,MatchURL",
        "Demo,F,ENG,NA,1,{day},{home},2,0.97,{away},1,0.63,https://fbref.com/en/matches/a{id}/Demo",
    ),
    "Understat": (
        "id,isResult,h,a,goals,xG,datetime",
        "{id},True,\"{{'id': '1', 'title': '{home}'}}\",\"{{'id': '2', 'title': '{away}'}}\","
        "\"{{'h': '2', 'a': '1'}}\",\"{{'h': '0.97', 'a': '0.63'}}\",{day} 14:00:00",
    ),
    "statsbombpy": (
        "match_id,match_date,kick_off,competition,home_team,away_team,home_score,away_score,competition_stage",
        "{id},{day},20:00:00.000,Demo,{home},{away},2,1,Regular Season",
    ),
    "Wyscout": ("status,dateutc,label,wyId", 'Played,{day} 14:00:00,"{home} - {away}, 2 - 1",{id}'),
    "Transfermarkt": (
        "game_id,date,home_club_id,away_club_id,home_club_goals,away_club_goals,home_club_name,away_club_name",
        "{id},{day},16,23,2,1,{home},{away}",
    ),
    "engsoccerdata": ("Date,home,visitor,FT,hgoal,vgoal,result", "{day},{home},{away},2-1,2,1,H"),
    "API-Football": (
        "fixture.id,fixture.date,fixture.status.short,teams.home.name,teams.away.name,goals.home,goals.away",
        "{id},{day}T14:00:00+00:00,FT,{home},{away},2,1",
    ),
    "TheSportsDB": (
        "idEvent,strEvent,strLeague,strHomeTeam,strAwayTeam,intHomeScore,intAwayScore,dateEvent",
        "{id},{home} vs {away},Demo,{home},{away},2,1,{day}",
    ),
    "Sofascore": (
        "date,homeTeam.name,awayTeam.name,homeScore.current,awayScore.current",
        "{day},{home},{away},2,1",
    ),
    "football-data.org": (
        "utcDate,homeTeam.name,awayTeam.name,score.fullTime.homeTeam,score.fullTime.awayTeam",
        "{day}T14:00:00Z,{home},{away},2,1",
    ),
    "worldfootballR's reports": (
        "Match_Date,Home_Team,Home_Score,Home_Goals,Away_Team,Away_Score,Away_Goals",
        "{day},{home},2,Ada Pell · 4’ Cy Tarn · 36’,{away},1,Bo Rusk · 80’",
    ),
    "spelled out": (
        "Date,HomeTeam,AwayTeam,HalfTimeHomeTeamGoals,HalfTimeAwayTeamGoals,FullTimeHomeTeamGoals,"
        "FullTimeAwayTeamGoals",
        "{day},{home},{away},0,1,2,1",
    ),
    "one title": ("Date,Match,Result", "{day},{home} - {away},2:1"),
    "one heading twice": ("Date,Home,Score,Away,Score", "{day},{home},2,{away},1"),
    "goals as Home and Away": ("Date,HomeTeam,AwayTeam,Home,Away", "{day},{home},{away},2,1"),
    "Spanish": ("Fecha;Equipo Local;Equipo Visitante;Goles Local;Goles Visitante", "{day};{home};{away};2;1"),
    "Portuguese": (
        "data,time_mandante,time_visitante,gols_mandante,gols_visitante",
        "{day},{home},{away},2,1",
    ),
    "French": (
        "Date;Équipe à domicile;Équipe à l'extérieur;Buts à domicile;Buts à l'extérieur",
        "{day};{home};{away};2;1",
    ),
    "German": ("Spieltag;Datum;Heimmannschaft;Gastmannschaft;Ergebnis", "1;{day};{home};{away};2:1 (0:1)"),
    "Italian": (
        "Data,Squadra di casa,Squadra in trasferta,Gol casa,Gol trasferta",
        "{day},{home},{away},2,1",
    ),
}


def results(name, matches=1):
    """Return rounds of ten matches a week, of which the first is Town 0 v Town 10 on 15 August 2026."""
    header, row = RESULTS[name]
    days = (date(2026, 8, 15) + timedelta(weeks=at // 10) for at in range(matches))
    rows = (
        row.format(id=at + 1, day=day, home=f"Town {at % 10}", away=f"Town {10 + (at + at // 10) % 10}")
        for at, day in enumerate(days)
    )
    return "\n".join([header, *rows]).encode()
