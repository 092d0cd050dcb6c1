"""The peer of `evaluate`: penaltyblog's Dixon-Coles, refitted weekly over a folder of Understat's CSV."""

import sys
import warnings
from pathlib import Path

import numpy as np
import penaltyblog
import polars as pl


def weekly_refits(path_pattern):
    """Refit each league before every week with a match, on 1,300 days, and forecast that week."""
    shots = pl.read_csv(path_pattern, infer_schema=False)
    results = shots.unique("match_id").select(
        pl.col("date").str.to_datetime(),
        "h_team",
        "a_team",
        pl.col("h_goals", "a_goals").cast(float).cast(int),
    )
    for (monday,), week in results.sort("date").group_by(
        pl.col("date").dt.truncate("1w"), maintain_order=True
    ):
        past = results.with_columns(age=(monday - pl.col("date")).dt.total_days()).filter(
            pl.col("date") < monday, pl.col("age") < 1300
        )
        if len(past) >= 50:
            columns = (past[name].to_numpy().copy() for name in ("h_goals", "a_goals", "h_team", "a_team"))
            model = penaltyblog.models.DixonColesGoalModel(*columns, np.exp(-0.0018 * past["age"].to_numpy()))
            known = {*past["h_team"], *past["a_team"]}
            try:
                model.fit()
                for home, away in week.select("h_team", "a_team").rows():
                    if {home, away} <= known:
                        model.predict(home, away)
            except ValueError:  # it sometimes fails on a few weeks' data
                continue


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    for league in sorted({path.name.rsplit("_", 1)[0] for path in folder.iterdir()}):
        weekly_refits(f"{folder}/{league}_*")
