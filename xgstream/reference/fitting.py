"""From any source of results to a fitted model."""

import os
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from xgstream import feeds
from xgstream.errors import InputError, needs_extra, notify
from xgstream.reference.model import BatchModel
from xgstream.reference.poisson import Estimate
from xgstream.reference.results import Results
from xgstream.reference.settings import Settings

# Each method's module is imported on first use, as JAX and scikit-learn are slow to load.
METHODS = {
    "loglinear": "static",
    "hierarchical": "static",
    "mixture": "static",
    "glm": "glm",
    "mlp": "networks",
    "rbf": "networks",
    "rue-salvesen": "dynamic",
}


def load(source: Any, options: feeds.ReadOptions | None = None) -> Results:
    """Return the finished matches of anything that `xgstream.read` takes, or of a list of such."""
    if isinstance(source, Results):
        return source
    records = feeds.load(source, options=options)
    try:
        return Results.of(records)
    except InputError as error:
        first = source[0] if isinstance(source, list | tuple) else source
        if isinstance(first, str | os.PathLike) and "://" not in str(first):
            raise type(error)(f"{first}: {error}") from error
        raise


def estimator(method: str) -> Callable[[Results, Settings], Estimate]:
    if method not in METHODS:
        raise InputError(f"method is {method!r}, but must be one of {', '.join(METHODS)}")
    with needs_extra("papers"):
        return getattr(import_module(f"xgstream.reference.{METHODS[method]}"), method.replace("-", "_"))


def split(results: Results, hold_out: int | str | Results) -> tuple[Results, Results]:
    """Return the matches to fit and those to forecast, and say which teams only the latter have."""
    fitted, held_out = (results, hold_out) if isinstance(hold_out, Results) else results.split(hold_out)
    if held_out.teams != fitted.teams:
        raise InputError("the held-out results must be a part of the same loaded results as the fitted ones")
    unseen = (fitted.played == 0) & (held_out.played > 0)
    if names := [team for team, new in zip(fitted.teams, unseen, strict=True) if new]:
        notify(f"only held-out matches have {', '.join(names)}, so their forecasts rest on the prior alone")
    return fitted, held_out


def fit(
    source: Any,
    method: str = "hierarchical",
    *,
    hold_out: int | str | Results = 0,
    previous: Any = None,
    covariates: Sequence[str] = (),
    draws: int = Settings.draws,
    seed: int = Settings.seed,
) -> BatchModel:
    """Fit one of the METHODS to anything that `load` takes or returns.

    `hold_out` keeps back the last matches: a count, a share such as "25%", or all from an ISO date.
    It may instead be another slice of the same `Results`. `previous` is last season, for the first
    round's form in "glm". `covariates` name the match statistics that "rue-salvesen" uses.
    """
    if previous is not None and method != "glm":
        raise InputError(f"only the glm method uses the previous season, and {method} does not")
    if covariates and method != "rue-salvesen":
        raise InputError(f"only the rue-salvesen method uses match statistics, and {method} does not")
    last_season = None if previous is None else load(previous)
    settings = Settings(seed=seed, draws=draws, previous=last_season, covariates=tuple(covariates))
    fitted, held_out = split(load(source), hold_out)
    return BatchModel(method, estimator(method)(fitted, settings), fitted, held_out)
