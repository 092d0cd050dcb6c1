"""Real feeds as pandas and the tools flatten them. Each function gives a frame and the files it is from."""

import gzip
import json

import pandas as pd

from tests.real_data import real, unpacked


def _json(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def statsbombr():
    path = unpacked("statsbomb") / "events/8658.json"
    return pd.json_normalize(_json(path)), [path]


def statsbombpy():
    from statsbombpy import entities, helpers

    path = unpacked("statsbomb") / "events/8658.json"
    groups = helpers.filter_and_group_events(entities.events(_json(path), 8658), {}, "dataframe", True)
    return pd.concat(map(pd.DataFrame, groups.values())), [path]


def kloppy():
    from kloppy import statsbomb

    paths = [unpacked("statsbomb") / f"{part}/8658.json" for part in ("events", "lineups")]
    return statsbomb.load(*paths).to_df(), paths


def whoscored():
    path = real("match-day/whoscored/2015_empoli_chievo.json.gz")
    return pd.json_normalize(_json(path)["events"]), [path]


def opta():
    path = real("feeds/statsperform/hamburg-sandhausen_ma3.json.gz")
    return pd.DataFrame(_json(path)["liveData"]["event"]), [path]


def wyscout_2():
    path = unpacked("wyscout") / "events/2058017.json"
    return pd.DataFrame(_json(path)["events"]).drop(columns="matchId"), [path]


def wyscout_3():
    path = real("feeds/wyscout/5154199_events_v3.json.gz")
    return pd.json_normalize(_json(path)["events"]).drop(columns="matchId"), [path]


def fotmob():
    path = real("feeds/fotmob/4506508_matchDetails.json")
    return pd.DataFrame(_json(path)["content"]["shotmap"]["shots"]), [path]


def _sofascore(id):
    paths = sorted(real("feeds/sofascore").glob(f"{id}*"))
    return pd.json_normalize(_json(paths[-1])["shotmap"]), paths


def sofascore_own_goal():
    return _sofascore(11067357)


def sofascore_extra_time():
    return _sofascore(9321426)


def sofascore_unmarked_shoot_out():
    return _sofascore(9449703)


LOGS = statsbombr, statsbombpy, kloppy, whoscored, opta, wyscout_2, wyscout_3
SHOT_MAPS = fotmob, sofascore_own_goal, sofascore_extra_time, sofascore_unmarked_shoot_out
