"""Fits the frequencies of the types of shot, and the widths of the shot model's priors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from xgstream.events import Play
from xgstream.feeds.record import Record
from xgstream.match.tally import shots_with_leads
from xgstream.numerics.jit import Floats
from xgstream.refit.sources import Sources, before
from xgstream.shots import encoding as field
from xgstream.shots import laplace
from xgstream.shots.blocks import column_ranges
from xgstream.shots.features import zones_of
from xgstream.shots.model import ShotModel, ShotOptions, prior_variances
from xgstream.shots.posterior import Gaussian
from xgstream.shots.rows import Rows
from xgstream.shots.shot_types import FREQUENCIES_FILE, count_frequencies, shot_type_frequencies
from xgstream.storage.settings import Settings
from xgstream.storage.shot_settings import ShotSettings

EVERY_COLUMN = ShotOptions(provider_xg=True)
_FEWEST_COLUMNS = 5  # a smaller block says too little about its own spread
_NARROWEST_PRIOR = 0.04
_FRAMELESS_SHARE = 0.25


class Encoded(NamedTuple):
    """One match's shots."""

    shots: Floats
    outcomes: Floats


def encoded(records: Iterable[Record]) -> list[Encoded]:
    matches = []
    for record in records:
        shots, leads = shots_with_leads([event for event in record.events() if isinstance(event, Play)])
        matches.append(Encoded(field.encode(shots, leads, record.match.source), field.outcomes(shots)))
    return matches


def _learn(model: ShotModel, matches: Iterable[Encoded]) -> ShotModel:
    for shots, outcomes in matches:
        model = model.drifted()
        model = model.learn(model.filter(model.rows(shots), outcomes).factors)
    return model


def _with_provider_xg(matches: Iterable[Encoded]) -> Iterable[Encoded]:
    """Keep the shots that fill the provider's columns, so that no other column learns a shot twice."""
    for shots, outcomes in matches:
        kept = (shots[:, field.PROVIDER_XG] >= 0) & (
            shots[:, field.SITUATION] != field.SITUATION_CODES["penalty"]
        )
        yield Encoded(shots[kept], outcomes[kept])


def fit_posterior(settings: ShotSettings, matches: Sequence[Encoded]) -> Gaussian:
    """Return the posterior of every column. Some freeze frames are hidden, to calibrate shots without."""
    random = np.random.default_rng(0)
    thinned = [Encoded(shots.copy(), outcomes) for shots, outcomes in matches]
    for shots, _ in thinned:
        shots[random.random(len(shots)) < _FRAMELESS_SHARE, field.FRAME : field.EXTRA] = 0
    own = _learn(ShotModel.blank(ShotOptions(), settings), thinned).posterior
    blank = ShotModel.blank(EVERY_COLUMN, settings)
    mean, covariance = _learn(blank, _with_provider_xg(matches)).posterior
    size = len(own.mean)
    mean[:size], covariance[:size, :size] = own
    return Gaussian(mean, covariance)


def fit_priors(settings: ShotSettings, matches: Sequence[Encoded], steps: int) -> ShotSettings:
    """Return the prior sds under which the shots are likeliest, by MacKay's fixed-point iteration."""
    for _ in range(steps):
        still = replace(settings, drift=0.0)
        prior = ShotModel.blank(EVERY_COLUMN, still).posterior
        posterior, sds = fit_posterior(still, matches), dict(settings.prior_sds)
        determined = 1 - posterior.covariance.diagonal() / prior.covariance.diagonal()
        for name, block in column_ranges(EVERY_COLUMN.blocks()).items():
            if block.stop - block.start >= _FEWEST_COLUMNS:
                # One imagined column at the present width steadies the blocks that little data touches.
                moved = ((posterior.mean - prior.mean)[block] ** 2).sum() + sds[name] ** 2
                sds[name] = round(
                    max(float(np.sqrt(moved / (determined[block].sum() + 1))), _NARROWEST_PRIOR), 3
                )
        settings = replace(settings, prior_sds=sds)
    return settings


def calibrated(model: ShotModel, source: str, matches: Sequence[Encoded]) -> ShotModel:
    """Return the model with one provider's terms fitted afresh to its matches, and all the others unmoved."""
    own = np.array([f"[{source}" in name for name in model.column_names()])
    variances = prior_variances(model.options, model.settings)
    mean, covariance = (
        np.where(own, 0.0, model.posterior.mean),
        model.posterior.covariance * np.outer(~own, ~own),
    )
    others = ShotModel.of(Gaussian(mean, covariance), model.options, model.settings)
    parts = []
    for shots, outcomes in matches:
        rows = others.rows(shots)
        parts.append((Rows.of(rows.dense(len(own))[:, own], rows.log_odds(mean)), outcomes))
    mean[own], covariance[np.ix_(own, own)] = laplace.fit(Gaussian(mean[own], np.diag(variances[own])), parts)
    return ShotModel.of(Gaussian(mean, covariance), model.options, model.settings)


def is_held_out(record: Record) -> bool:
    """A third of StatsBomb's and Wyscout's matches stay out of the bundled model, to check it."""
    return int(record.match.match) % 3 == 0


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    matches = encoded(before("2018-07-20", sources.understat()))
    shots = np.concatenate([it.shots for it in matches])
    np.save(FREQUENCIES_FILE, count_frequencies(shots, zones_of(shots)).astype("f4"))
    shot_type_frequencies.cache_clear()
    others = (*before("2016-01-01", sources.archived("statsbomb")), *sources.archived("wyscout"))
    matches += encoded([it for it in others if not is_held_out(it)])
    return replace(settings, shots=fit_priors(settings.shots, matches, steps))
