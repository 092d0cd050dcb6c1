"""Fits the shot model's habits, the widths of its priors, and the bundled coefficients."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream.events import SHOOT_OUT, Play, Shot
from xgstream.feeds.record import Record
from xgstream.numerics.jit import Floats
from xgstream.refit.sources import Sources, before
from xgstream.shots import encoding as field
from xgstream.shots.features import BLOCKS, OWN_COLUMNS, count_habits
from xgstream.shots.model import ShotModel, ShotOptions, habits
from xgstream.shots.posterior import Gaussian
from xgstream.storage.settings import DATA, Settings
from xgstream.storage.shot_settings import ShotSettings

_FEWEST_COLUMNS = 5  # a smaller block says too little about its own spread
_NARROWEST_PRIOR = 0.04
_FRAMELESS_SHARE = 0.25


class Described(NamedTuple):
    """One match's shots."""

    shots: Floats
    outcomes: Floats


def described(records: Iterable[Record]) -> list[Described]:
    matches = []
    for record in records:
        plays = [event for event in record.events() if isinstance(event, Play) and event.period != SHOOT_OUT]
        outcomes = field.outcomes(play for play in plays if isinstance(play, Shot))
        matches.append(Described(field.describe(plays, record.match.source), outcomes))
    return matches


def _learn(model: ShotModel, matches: Iterable[Described]) -> ShotModel:
    for shots, outcomes in matches:
        model = model.drifted()
        model = model.learn(model.filter(model.rows(shots), outcomes).factors)
    return model


def _with_provider_xg(matches: Iterable[Described]) -> Iterable[Described]:
    """Keep the shots that fill the provider's columns, so that no other column learns a shot twice."""
    for shots, outcomes in matches:
        kept = (shots[:, field.PROVIDER_XG] >= 0) & (
            shots[:, field.SITUATION] != field.SITUATION_CODES["penalty"]
        )
        yield Described(shots[kept], outcomes[kept])


def fit_posterior(settings: ShotSettings, matches: Sequence[Described]) -> Gaussian:
    """Return the posterior of every column. Some freeze frames are hidden, to calibrate shots without."""
    random = np.random.default_rng(0)
    thinned = [Described(shots.copy(), outcomes) for shots, outcomes in matches]
    for shots, _ in thinned:
        shots[random.random(len(shots)) < _FRAMELESS_SHARE, field.FRAME : field.EXTRA] = 0
    own = _learn(ShotModel.starting_from(None, ShotOptions(), settings), thinned).posterior
    blank = ShotModel.starting_from(None, ShotOptions(provider_xg=True), settings)
    mean, covariance = _learn(blank, _with_provider_xg(matches)).posterior
    mean[:OWN_COLUMNS], covariance[:OWN_COLUMNS, :OWN_COLUMNS] = own
    return Gaussian(mean, covariance)


def fit_priors(settings: ShotSettings, matches: Sequence[Described], steps: int) -> ShotSettings:
    """Return the prior sds under which the shots are likeliest, by MacKay's fixed-point iteration."""
    for _ in range(steps):
        still = replace(settings, drift=0.0)
        prior = ShotModel.starting_from(None, ShotOptions(provider_xg=True), still).posterior
        posterior, sds = fit_posterior(still, matches), dict(settings.prior_sds)
        determined = 1 - posterior.covariance.diagonal() / prior.covariance.diagonal()
        for name, block in BLOCKS.items():
            if block.stop - block.start >= _FEWEST_COLUMNS:
                # One imagined column at the present width steadies the blocks that little data touches.
                moved = ((posterior.mean - prior.mean)[block] ** 2).sum() + sds[name] ** 2
                sds[name] = round(
                    max(float(np.sqrt(moved / (determined[block].sum() + 1))), _NARROWEST_PRIOR), 3
                )
        settings = replace(settings, prior_sds=sds)
    return settings


def is_held_out(record: Record) -> bool:
    """A third of StatsBomb's and Wyscout's matches stay out of the bundled model, to check it."""
    return int(record.match.match) % 3 == 0


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    matches = described(before("2018-07-20", sources.understat()))
    np.save(DATA / "habits.npy", count_habits(np.concatenate([it.shots for it in matches])).astype("f4"))
    habits.cache_clear()
    others = (*before("2016-01-01", sources.archived("statsbomb")), *sources.archived("wyscout"))
    matches += described([it for it in others if not is_held_out(it)])
    return replace(settings, shots=fit_priors(settings.shots, matches, steps))
