"""Scores of our forecasts beside a base rate and the peers, by competition and season."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xgstream import scores
from xgstream.compiled import Floats, Ints
from xgstream.evaluation.forecasts import RESULTS, Forecasts

OURS, EVERY = "xgstream", "all"
_RESAMPLES, _MATCHES_AT_ONCE = 500, 1000
_SCORES = {
    "log_loss": scores.log_losses,
    "brier": scores.brier_scores,
    "rps": scores.ranked_probability_scores,
}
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
        outcomes, usual, columns = np.eye(3)[:, outcome].T, np.array(_USUAL_RESULTS), {OURS: list(RESULTS)}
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
    base_rate = np.empty_like(outcomes)
    for case in np.unique(cases):
        earlier = outcomes[rows := np.flatnonzero(cases == case)]
        base_rate[rows] = (earlier.cumsum(0) - earlier + 10 * usual) / (np.arange(len(earlier)) + 10)[:, None]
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
    main = "log_loss" if task == "shots" else "rps"
    # A cell is one competition's season. Each score is summed by cell, and any group is a sum of cells.
    labels = frame.select("competition", "season")
    names = labels.unique().sort("competition", "season")
    cells = labels.join(names.with_row_index(), on=names.columns, maintain_order="left")["index"].to_numpy()
    matches = frame["match_id"].rle_id().to_numpy()
    ours = _SCORES[main](rivals[OURS], outcomes)

    sums = {}
    for name, rival in rivals.items():
        covered = slice(None) if not np.isnan(rival[:, 0]).any() else ~np.isnan(rival[:, 0])
        pair, cell = (rival[covered], outcomes[covered]), cells[covered]
        by_row = {score: rule(*pair) for score, rule in _SCORES.items() if score != "rps" or main == "rps"}
        gaps = ours[covered] - by_row[main]
        sums[name] = _Sums(
            np.bincount(cell, minlength=len(names)),
            {score: np.bincount(cell, values, len(names)).astype(float) for score, values in by_row.items()},
            scores.tenths(*pair, cell, len(names)),
            np.bincount(cell, gaps, len(names)).astype(float),
            None if name == OURS else _resampled(gaps, matches[covered], cell, len(names)),
        )

    for pooled in (names.columns, ["season"], ["competition"], []):
        groups = names.with_columns(pl.lit(EVERY).alias(name) for name in pooled).with_row_index()
        for competition, season, members in (
            groups.group_by(names.columns).agg("index").sort(names.columns).rows()
        ):
            for name, summed in sums.items():
                if summed.counts[members].any():
                    group = {"task": task, "competition": competition, "season": season, "forecaster": name}
                    yield group | summed.scores_of(members)


class _Sums(NamedTuple):
    """One forecaster's, each with a row for every cell."""

    counts: Ints
    scores: dict[str, Floats]
    tenths: Floats
    gaps: Floats
    resampled: Floats | None  # the gaps and the counts again, by resample

    def scores_of(self, cells: list[int]) -> dict[str, Any]:
        count = int(self.counts[cells].sum())
        row: dict[str, Any] = {"n": count} | dict.fromkeys(_SCORES)
        row |= {name: float(sums[cells].sum() / count) for name, sums in self.scores.items()}
        row["calibration_error"] = scores.calibration_error(self.tenths[cells].sum(0))
        if self.resampled is None:
            return row | dict.fromkeys(("gap", "gap_low", "gap_high"))
        low, high = np.quantile(np.divide(*self.resampled[cells].sum(0)), (0.025, 0.975)).tolist()
        return row | {"gap": float(self.gaps[cells].sum() / count), "gap_low": low, "gap_high": high}


def _resampled(gaps: Floats, matches: Ints, cells: Ints, size: int) -> Floats:
    """Return [cell, gaps or rows, resample] under Rubin's Bayesian bootstrap.

    Whole matches are weighted, since their rows hang together.
    """
    starts = np.flatnonzero(np.diff(matches, prepend=-1))
    by_match = np.array([np.add.reduceat(gaps, starts), np.diff(starts, append=len(matches))], np.float32)
    random, sums, order = (
        np.random.default_rng(0),
        np.zeros((size, 2, _RESAMPLES)),
        cells[starts].argsort(kind="stable"),
    )
    for cell, members in enumerate(np.split(order, np.bincount(cells[starts]).cumsum()[:-1])):
        for at in range(0, len(members), _MATCHES_AT_ONCE):
            some = by_match[:, members[at : at + _MATCHES_AT_ONCE]]
            sums[cell] += some @ random.standard_exponential((some.shape[1], _RESAMPLES), np.float32)
    return sums
