"""Made-up tables, and short ways to read them."""

import io
import warnings

import polars as pl

from xgstream.errors import Notice
from xgstream.events import SIDES, OwnGoal, Shot, is_goal
from xgstream.feeds import ReadOptions
from xgstream.feeds.tables import open_table, read_table

SHOTS = """\
date,home,away,team,player,minute,x,y,body,situation,goal
2026-08-15,Northbridge,Eastvale,Northbridge,Northbridge 9,3,97.5,36.5,head,corner,no
2026-08-15,Northbridge,Eastvale,Eastvale,Eastvale 10,21,88,30.2,left foot,open play,yes
2026-08-15,Northbridge,Eastvale,Northbridge,Northbridge 7,45+2,94,34,right foot,penalty,yes
2026-08-15,Northbridge,Eastvale,Eastvale,Eastvale 9,46,80.5,44,right foot,free kick,no
2026-08-15,Northbridge,Eastvale,Northbridge,Northbridge 9,90+1,101.2,33,left foot,open play,yes
"""
RESULTS = """\
Date,Home,Away,Home Goals,Away Goals,Home Shots,Away Shots,Home Possession,Away Possession
2026-08-15,Northbridge,Eastvale,2,1,14,9,55.5,44.5
2026-08-22,Eastvale,Westmoor,0,0,7,11,41.2,58.8
2026-09-02,Westmoor,Northbridge,1,4,10,15,48.1,51.9
"""


def understat(*shots):
    """Return Understat's CSV for shots given as the fields in which they differ from a plain miss."""
    plain = {
        "id": 0, "minute": 10, "result": "MissedShots", "X": 0.885, "Y": 0.5, "xG": 0.1,
        "player": "Northbridge 9", "h_a": "h", "situation": "OpenPlay", "season": 2026,
        "shotType": "RightFoot", "match_id": 7, "h_team": "Northbridge", "a_team": "Eastvale", "h_goals": 1,
        "a_goals": 0, "date": "2026-08-15 14:00:00", "player_assisted": None, "lastAction": "Pass",
    }  # fmt: skip
    return pl.DataFrame([plain | {"id": 100 + n} | shot for n, shot in enumerate(shots)]).write_csv()


def records(source, **options):
    source = source.encode() if isinstance(source, str) else source
    reading = ReadOptions(**options)
    return read_table(open_table(source, "sheet.csv", reading), reading)


def events(source, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        return [event for record in records(source, **options) for event in (record.match, *record.events())]


def shots(source, **options):
    return [event for event in events(source, **options) if isinstance(event, Shot)]


def goals(some_events):
    scored = [event.team for event in some_events if isinstance(event, Shot | OwnGoal) and is_goal(event)]
    return tuple(map(scored.count, SIDES))


def saved(text, form):
    """Return a CSV table's bytes as "excel" or "parquet"."""
    file = io.BytesIO()
    getattr(pl.read_csv(text.encode(), try_parse_dates=True), f"write_{form}")(file)
    return file.getvalue()
