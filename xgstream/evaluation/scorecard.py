"""Scores of our forecasts beside a base rate and the peers, by competition and season."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xgstream import scores
from xgstream.compiled import Floats
from xgstream.evaluation.forecasts import RESULTS, Forecasts

OURS, EVERY = "xgstream", "all"
_RESAMPLES = 500
_USUAL_RESULTS, _USUAL_GOALS = (0.45, 0.26, 0.29), (0.1,)


class Contest(NamedTuple):
    """Rival forecasts of the same rows. A rival's row is NaN where it made none."""

    outcomes: Floats
    rivals: dict[str, Floats]


def contest(task: str, frame: pl.DataFrame) -> Contest:
    outcome = frame["outcome"].to_numpy()
    if task == "shots":
        outcomes, usual = outcome[:, None].astype(float), np.array(_USUAL_GOALS)
        columns = {OURS: ["xg"], "provider's xG": ["provider_xg"]}
    else:
        outcomes, usual, columns = np.eye(3)[outcome], np.array(_USUAL_RESULTS), {OURS: list(RESULTS)}
    if task == "prematch":
        columns |= {
            f"{odds} odds": [f"{odds}_{result}" for result in RESULTS] for odds in ("opening", "closing")
        }
    rivals: dict[str, Floats] = {name: frame.select(names).to_numpy() for name, names in columns.items()}

    # The base rate is the frequency so far; in play, at the same minute and lead.
    cases = (
        (frame["minute"] * 10 + frame["lead"].clip(-2, 2)).to_numpy()
        if task == "inplay"
        else np.zeros(len(frame))
    )
    base_rate = np.empty(outcomes.shape)
    for case in np.unique(cases):
        earlier = outcomes[cases == case]
        base_rate[cases == case] = (earlier.cumsum(0) - earlier + 10 * usual) / (
            np.arange(len(earlier)) + 10
        )[:, None]
    rivals = {OURS: rivals.pop(OURS), "base rate": base_rate, **rivals}
    return Contest(outcomes, {name: rival for name, rival in rivals.items() if not np.isnan(rival).all()})


def scorecard(forecasts: Forecasts) -> pl.DataFrame:
    """Return a row for each task, competition, season and forecaster, with "all" for the totals.

    `gap` is our score less the forecaster's on the rows both cover: log loss for shots, RPS for results.
    Its 95% interval is a bootstrap over matches.
    """
    rows = [row for task, frame in forecasts._asdict().items() if len(frame) for row in _rows(task, frame)]
    return pl.from_dicts(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})


def _rows(task: str, frame: pl.DataFrame) -> Iterator[dict[str, Any]]:
    outcomes, rivals = contest(task, frame)
    main = scores.log_losses if task == "shots" else scores.ranked_probability_scores
    ours, matches = main(rivals[OURS], outcomes), frame["match_id"].rle_id().to_numpy()
    numbered = frame.select("competition", "season").with_row_index("row")
    for by in ((), ("competition",), ("season",), ("competition", "season")):
        grouped = numbered.with_columns(
            pl.lit(EVERY).alias(name) for name in {"competition", "season"} - set(by)
        )
        for competition, season, group in (
            grouped.group_by("competition", "season").agg("row").sort(pl.col("competition", "season")).rows()
        ):
            members = np.array(group)
            for name, rival in rivals.items():
                covered = members[~np.isnan(rival[members, 0])]
                if not len(covered):
                    continue
                pair = rival[covered], outcomes[covered]
                gaps = (
                    [None] * 3 if name == OURS else _bootstrap(ours[covered] - main(*pair), matches[covered])
                )
                yield {
                    "task": task,
                    "competition": competition,
                    "season": season,
                    "forecaster": name,
                    "n": len(covered),
                    "log_loss": float(scores.log_losses(*pair).mean()),
                    "brier": float(scores.brier_scores(*pair).mean()),
                    "rps": None if task == "shots" else float(main(*pair).mean()),
                    "calibration_error": scores.calibration_error(*pair),
                    **dict(zip(("gap", "gap_low", "gap_high"), gaps, strict=True)),
                }


def _bootstrap(differences: Floats, matches: Floats) -> list[float]:
    """Return the mean and its interval, resampling whole matches since their rows hang together."""
    starts = np.flatnonzero(np.diff(matches, prepend=-1))
    sums, counts = np.add.reduceat(differences, starts), np.diff(starts, append=len(matches))
    random, means = np.random.default_rng(0), []
    for _ in range(_RESAMPLES // 50):  # in batches, to bound the memory
        drawn = random.integers(len(sums), size=(50, len(sums)), dtype=np.int32)
        means.append(sums.take(drawn).sum(1) / counts.take(drawn).sum(1))
    return [float(differences.mean()), *np.quantile(means, [0.025, 0.975]).tolist()]
