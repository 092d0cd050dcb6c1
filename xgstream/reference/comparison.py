"""Every batch model and the live one, trained on the same matches and scored on the same later ones."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from scipy.stats import sem, t

from xgstream.errors import InputError
from xgstream.feeds import merge
from xgstream.feeds.record import unpriced
from xgstream.numerics.metrics import ranked_probability_scores
from xgstream.reference.diagnostics import Sampling
from xgstream.reference.fitting import METHODS, estimator, load, split
from xgstream.reference.model import BatchModel, Scores
from xgstream.reference.results import Results
from xgstream.reference.settings import Settings
from xgstream.teams.odds import remove_margin
from xgstream.updates import Band


class Contender(Struct, frozen=True):
    method: str
    scores: Scores
    rps_against_live: Band  # its RPS less the live model's, with a 95% interval from the paired matches
    seconds: float | None  # to train and to forecast
    converged: bool | None  # None where nothing is sampled


def _live(fitted: Results, held_out: Results) -> tuple[np.ndarray, np.ndarray]:
    """Return the live model's chances and expected goals. Like the others, it sees no odds."""
    from xgstream.model import Model  # a single fit has no need of its compiled code

    model = Model.blank().learn(merge(map(unpriced, fitted.records)))
    forecasts = [model.predict(unpriced(record).match) for record in held_out.records]
    goals = [[band.mean for band in forecast.expected_goals()] for forecast in forecasts]
    return np.array([forecast.probabilities() for forecast in forecasts]), np.array(goals)


def _yardsticks(fitted: Results, held_out: Results) -> Iterator[tuple[str, np.ndarray, np.ndarray | None]]:
    frequencies = (fitted.outcomes.sum(0) + 1) / (len(fitted) + 3)
    yield "base rate", np.tile(frequencies, (len(held_out), 1)), fitted.scores.mean(0)
    if not np.isnan(odds := held_out.odds).any():
        yield "bookmakers", np.array(list(map(remove_margin, odds.tolist()))), None


def compare(
    source: Any,
    methods: Sequence[str] = tuple(METHODS),
    *,
    hold_out: int | str | Results = "25%",
    previous: Any = None,
    covariates: Sequence[str] = (),
    draws: int = Settings.draws,
    seed: int = Settings.seed,
    progress: Callable[[list], Iterable] = iter,
) -> list[Contender]:
    """Return the methods, the live model, the base rate and any bookmakers' odds, best RPS first.

    The arguments are those of `fit`. With `covariates`, "rue-salvesen" runs with and without them.
    `progress` wraps the list of runs, as tqdm would.
    """
    fitted, held_out = split(load(source), hold_out)
    if not held_out:
        raise InputError("a comparison needs at least one held-out match")
    common: dict[str, Any] = {
        "seed": seed,
        "draws": draws,
        "previous": None if previous is None else load(previous),
    }
    runs = [(method, estimator(method), Settings(**common)) for method in dict.fromkeys(methods)]
    if covariates and "rue-salvesen" in methods:
        for name in covariates:
            fitted.statistic(name)  # refuse a wrong name before the long work
        settings = Settings(**common, covariates=tuple(covariates))
        runs.append(("rue-salvesen with statistics", estimator("rue-salvesen"), settings))

    started = time.perf_counter()
    live, live_goals = _live(fitted, held_out)
    live_seconds = time.perf_counter() - started

    def gap(chances: np.ndarray) -> Band:
        ours, theirs = (ranked_probability_scores(each, held_out.outcomes) for each in (chances, live))
        mean = float(np.mean(ours - theirs))
        reach = float(t.ppf(0.975, len(held_out) - 1) * sem(ours - theirs)) if len(held_out) > 1 else 1.0
        return Band(mean, mean - reach, mean + reach)

    contenders = [
        Contender("live", Scores.of(held_out, live, live_goals), Band(0.0, 0.0, 0.0), live_seconds, None)
    ]
    for name, chances, goals in _yardsticks(fitted, held_out):
        contenders.append(Contender(name, Scores.of(held_out, chances, goals), gap(chances), None, None))
    for name, estimate, settings in progress(runs):
        started = time.perf_counter()
        model = BatchModel(name, estimate(fitted, settings), fitted, held_out)
        scores, seconds = model.scores(), time.perf_counter() - started
        converged = model.diagnostics.converged if isinstance(model.diagnostics, Sampling) else None
        contenders.append(Contender(name, scores, gap(model.probabilities()), seconds, converged))
    return sorted(contenders, key=lambda contender: contender.scores.rps)
