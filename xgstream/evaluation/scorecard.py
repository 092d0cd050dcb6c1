"""Scores of our forecasts beside a base rate and the peers, by competition and season."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from xgstream.evaluation.forecasts import OPPONENT, RESULTS, SHORT_HANDED, Forecasts
from xgstream.numerics import metrics
from xgstream.numerics.jit import Floats, Ints

OURS, EVERY = "xgstream", "all"
_RESAMPLES, _MATCHES_AT_ONCE = 500, 1000
_SCORES = {
    "log_loss": metrics.log_losses,
    "brier": metrics.brier_scores,
    "rps": metrics.ranked_probability_scores,
}
_GAP = "gap", "gap_low", "gap_high"
_CELL = "competition", "season"
_POOLINGS = _CELL, ("season",), ("competition",), ()


class Task(NamedTuple):
    """A kind of forecast that is scored."""

    title: str
    columns: dict[str, list[str]]  # each forecaster's
    usual: tuple[float, ...]  # the frequencies from which the base rate starts

    @property
    def main_score(self) -> str:
        return "log_loss" if len(self.usual) == 1 else "rps"


def _with_odds(*columns: str) -> dict[str, list[str]]:
    peers = {f"{odds} odds": [f"{odds}_{it}" for it in columns] for odds in ("opening", "closing")}
    return {OURS: list(columns), **peers}


_USUAL_RESULTS = 0.45, 0.26, 0.29
TASKS = {
    "shots": Task("Shots", {OURS: ["xg"], "provider's xG": ["provider_xg"]}, (0.1,)),
    "prematch": Task("Results before the match", _with_odds(*RESULTS), _USUAL_RESULTS),
    "inplay": Task("Results in play", {OURS: list(RESULTS)}, _USUAL_RESULTS),
    "totals": Task("Over 2.5 goals, before the match", _with_odds("over"), (0.5,)),
    "red_cards": Task("Results just after a red card", {OURS: list(RESULTS)}, _USUAL_RESULTS),
}


class Contest(NamedTuple):
    """Rival forecasts of the same rows. A rival's row is NaN where it made none."""

    outcomes: Floats
    rivals: dict[str, Floats]


def contest(task: str, frame: pl.DataFrame) -> Contest:
    """Return the outcomes of one of the `TASKS`, with our forecasts and any peers'."""
    outcome, columns = frame["outcome"].to_numpy(), TASKS[task].columns
    outcomes = outcome[:, None].astype(float) if len(TASKS[task].usual) == 1 else np.eye(3)[:, outcome].T
    rivals = {name: frame.select(it).to_numpy() for name, it in columns.items()}
    return Contest(outcomes, {name: rival for name, rival in rivals.items() if not np.isnan(rival).all()})


class Calibration(NamedTuple):
    """How often a task's forecasts came true."""

    title: str
    forecasts: int
    tenths: dict[str, Floats]  # each forecaster's, as `metrics.tenths` gives them


def calibrations(scored: Forecasts) -> list[Calibration]:
    """Return the calibration of each kind of forecast that was scored."""
    found = []
    for task in (task for task in TASKS if len(getattr(scored, task))):
        (outcomes, rivals), tenths = contest(task, getattr(scored, task)), {}
        for name, forecasts in rivals.items():
            covered = _covered(forecasts)
            tenths[name] = metrics.tenths(forecasts[covered], outcomes[covered])
        found.append(Calibration(TASKS[task].title, len(outcomes), tenths))
    return found


def _covered(forecasts: Floats) -> Any:
    """Return an index of the rows for which a rival made a forecast."""
    absent = np.isnan(forecasts[:, 0])
    return ~absent if absent.any() else slice(None)


def _base_rate(frame: pl.DataFrame, outcomes: Floats, usual: Floats) -> Floats:
    """Return each outcome's frequency so far; in play, at the same lead and in the same ten minutes."""
    cases = np.zeros(len(frame))
    if "lead" in frame.columns:
        cases = (frame["minute"] // 10 * 10 + frame["lead"].clip(-2, 2)).to_numpy()
    base_rate = np.empty_like(outcomes)
    for case in np.unique(cases):
        earlier = outcomes[rows := np.flatnonzero(cases == case)]
        base_rate[rows] = (earlier.cumsum(0) - earlier + 10 * usual) / (np.arange(len(earlier)) + 10)[:, None]
    return base_rate


def scorecard(forecasts: Forecasts) -> pl.DataFrame:
    """Return a row for each task, competition, season and forecaster, with "all" for the totals.

    `gap` is our score less the forecaster's on the rows both cover: RPS for results, or else log loss. Its
    95% interval is a bootstrap over matches. Our pre-match rows also give the mean width of the home win's
    band, and how often it holds the closing odds.
    """
    frames = {task: frame for task in TASKS if len(frame := getattr(forecasts, task))}
    rows = [row for task, frame in frames.items() for row in _rows(task, frame)]
    scores = pl.from_dicts(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})
    return scores.join(
        _bands(forecasts.prematch), ["task", *_CELL, "forecaster"], "left", maintain_order="left"
    )


def scoring_calibration(scores_again: pl.DataFrame) -> pl.DataFrame:
    """Return the mean chance that a side scores again beside how often it did, by minute and after cards."""
    names = {SHORT_HANDED: "a player sent off", OPPONENT: "an opponent sent off"}
    card, minute = pl.col("card"), pl.when(pl.col("card") == 0).then("minute")
    return (
        scores_again.group_by(card, minute)
        .agg(n=pl.len(), forecast=pl.mean("chance"), happened=pl.mean("outcome"))
        .sort("minute", card, nulls_last=True)
        .select(
            pl.coalesce(pl.format("minute {}", "minute"), card.replace_strict(names, default=None)).alias(
                "when"
            ),
            *("n", "forecast", "happened"),
        )
    )


def _bands(prematch: pl.DataFrame) -> pl.DataFrame:
    holds = pl.col("closing_home").is_between("home_low", "home_high")
    return (
        pl.concat(
            prematch.with_columns(pl.lit(EVERY).alias(name) for name in pooled)
            .group_by(_CELL)
            .agg(band_width=(pl.col("home_high") - pl.col("home_low")).mean(), band_holds_odds=holds.mean())
            for pooled in _POOLINGS
        )
        .unique(_CELL, keep="first")
        .with_columns(task=pl.lit("prematch"), forecaster=pl.lit(OURS))
    )


def _rows(task: str, frame: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """Each score is summed by cell, which is one competition's season. Any group is a sum of cells."""
    outcomes, peers = contest(task, frame)
    base_rate = _base_rate(frame, outcomes, np.array(TASKS[task].usual))
    rivals = {OURS: peers.pop(OURS), "base rate": base_rate, **peers}
    matches = frame["match_id"].rle_id().to_numpy().astype(int)
    labels = frame["competition", "season"][np.flatnonzero(np.diff(matches, prepend=-1))]
    names = labels.unique().sort(labels.columns)
    cells = labels.join(names.with_row_index(), on=names.columns, maintain_order="left")["index"].to_numpy()
    main = TASKS[task].main_score
    rules = {name: rule for name, rule in _SCORES.items() if name != "rps" or main == "rps"}
    ours = rules[main](rivals[OURS], outcomes)

    by_match, tenths = [], []  # the first holds rows, gaps and each score
    for rival in rivals.values():
        covered = _covered(rival)
        pair, match = (rival[covered], outcomes[covered]), matches[covered]
        by_row = {name: rule(*pair) for name, rule in rules.items()}
        columns = None, ours[covered] - by_row[main], *by_row.values()
        by_match.append([np.bincount(match, column, len(cells)) for column in columns])
        tenths.append(metrics.tenths(*pair, cells[match].astype(int), len(names)))
    sums, resampled = _by_cell(np.array(by_match, float), cells)

    for pooled in _POOLINGS:
        groups = names.with_columns(pl.lit(EVERY).alias(name) for name in pooled).with_row_index()
        for *group, members in groups.group_by(names.columns).agg("index").sort(names.columns).rows():
            for at, forecaster in enumerate(rivals):
                count, gaps, *totals = sums[members, at].sum(0).tolist()
                if not count:
                    continue
                row = {"task": task, **dict(zip(names.columns, group, strict=True)), "forecaster": forecaster}
                row |= {"n": int(count), **dict.fromkeys(_SCORES)}
                row |= {name: total / count for name, total in zip(rules, totals, strict=True)}
                row["calibration_error"] = metrics.calibration_error(tenths[at][members].sum(0))
                rows_again, gaps_again = resampled[members, at].sum(0)
                band = [gaps / count, *np.quantile(gaps_again / rows_again, (0.025, 0.975)).tolist()]
                yield row | dict(zip(_GAP, [None] * 3 if forecaster == OURS else band, strict=True))


def _by_cell(by_match: Floats, cells: Ints) -> tuple[Floats, Floats]:
    """Sum [forecaster, quantity, match] by cell, and the first two quantities again for each resample.

    That is Rubin's Bayesian bootstrap, which weights whole matches since their rows hang together.
    """
    random, sums, resampled = np.random.default_rng(0), [], []
    for members in np.split(cells.argsort(kind="stable"), np.bincount(cells).cumsum()[:-1]):
        sums.append(by_match[..., members].sum(-1))
        parts = np.array_split(members, len(members) // _MATCHES_AT_ONCE + 1)
        weights = (random.standard_exponential((len(part), _RESAMPLES)) for part in parts)
        resampled.append(sum(by_match[:, :2, part] @ it for part, it in zip(parts, weights, strict=True)))
    return np.array(sums), np.array(resampled)
