"""Nipoti and Schiavon's study: a small logistic model of shots, learned online and by Gibbs sampling.

goal ~ Bernoulli(sigmoid(Σ βⱼ·termⱼ)),    βⱼ ~ N(meanⱼ, sdⱼ²)
shifted scoring probability = goals + 1 − Π(1 − sigmoid(ηᵢ)), over a side's shots since its last goal
"""

import difflib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack, get_args

import numpy as np
import polars as pl

from xgstream import feeds
from xgstream.analysis.learned import encoded_shots
from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, SIDES, Play, Shot, is_goal
from xgstream.match import cumulative
from xgstream.match.log import MatchLog
from xgstream.match.tally import shots_with_leads
from xgstream.numerics.jit import Ints
from xgstream.shots import gibbs
from xgstream.shots.blocks import USERS_BLOCK, Block, Shots
from xgstream.shots.draws import Draws
from xgstream.shots.encoding import EXTRA, FRAME_FEATURES, encode
from xgstream.shots.features import Design
from xgstream.shots.posterior import Gaussian, UpdateMethod, apply_factors, filter_shots
from xgstream.shots.shot_types import TRAITS
from xgstream.updates import BAND_SDS

_VARIABLES = (
    "distance", "angle", "bearing", "depth", "width", "log_distance", "counter", "lead", "level", "late",
    "elapsed", "follows_up", "first_time", "under_pressure", *FRAME_FEATURES,
)  # fmt: skip
TERMS = ("intercept", *_VARIABLES, *(name for name in TRAITS if name != "not_penalty"))
_SHOTS_AT_ONCE = 32


@dataclass(frozen=True, eq=False, repr=False)
class ShotRegression:
    """What `fit_shots` found.

    Attributes:
        online: The online posterior's `mean` and `covariance`, in the order of `draws.names`.
        draws: The Gibbs draws.
        records: The matches that both learned from.
    """

    online: Gaussian
    draws: Draws
    records: Sequence[feeds.Record]
    _design: Design
    _features: tuple[str, ...]

    def summary(self) -> pl.DataFrame:
        """Return each term's online posterior beside its Gibbs one, with R-hat and ESS."""
        mean, sd = self.online.mean, np.sqrt(self.online.covariance.diagonal())
        online = {"mean": mean, "sd": sd, "low": mean - BAND_SDS * sd, "high": mean + BAND_SDS * sd}
        return self.draws.summary().select(
            pl.col("name").alias("term"),
            *(pl.Series(f"online_{name}", values) for name, values in online.items()),
            pl.col(list(online)).name.prefix("gibbs_"),
            "r_hat",
            "ess",
        )

    def scoring_curves(self, match: str) -> pl.DataFrame:
        """Return each side's shifted scoring probability after each of its shots and goals, with its band.

        `match` is an id or "Home v Away". There are rows for each `method`: `gibbs`, `online`, and the
        paper's `closed_form` from the online posterior. As in the paper, every match given informs them.
        """
        record = feeds.select(self.records, match)
        log = MatchLog.of(record.match, record.events())
        shots, leads = shots_with_leads(log.plays())
        rows = self._design.rows(encode(shots, leads, log.header.source, self._features), self.online.mean)
        log_odds = Gaussian(*rows.joint(*self.online))
        drawn = rows.offsets + rows.times(np.asarray(self.draws).T).T

        points = []
        for play, goals, chances in _since_last_goal(log.plays()):
            place = getattr(log.header, play.team), play.team, play.period, play.minute
            for method, band in {
                "gibbs": cumulative.sampled_scoring(drawn, chances),
                "online": cumulative.scoring(log_odds, chances),
                "closed_form": cumulative.closed_form_scoring(log_odds, chances),
            }.items():
                points.append((method, *place, goals, goals + band.mean, goals + band.low, goals + band.high))
        names = ["method", "team", "side", "period", "minute", "goals", "shifted", "low", "high"]
        return pl.DataFrame(points, names, orient="row")


def fit_shots(
    *sources: Any,
    priors: Mapping[str, tuple[float, float]],
    method: UpdateMethod = "quadratic",
    draws: int = 4000,
    chains: int = 4,
    seed: int = 0,
    **options: Unpack[feeds.ReadKeywords],
) -> ShotRegression:
    """Fit a logistic model of your choosing to the sources' shots, both online and exactly.

    Args:
        sources: Files, folders, URLs or frames, as for `read`.
        priors: The mean and standard deviation of each term's normal prior. A term is one of `TERMS`, a
            product such as "header:distance", or a column of your own that `extra` names. With the term
            `penalty`, a penalty has that and none of the other `TERMS`.
        method: The online update: the paper's `quadratic` expansion, or matching `moments`.
        draws: The Gibbs draws of all the chains together.
        chains: How many independent chains to run.
        seed: The same seed gives the same draws.
        options: Those of `read`.
    """
    if method not in get_args(UpdateMethod):
        raise InputError(f"method is {method!r}, but must be moments or quadratic")
    reading = feeds.ReadOptions(**options)
    features = tuple(name for name in priors if name in reading.extra)
    shots_filling: Shots = "described" if "penalty" in priors else "all"
    blocks = [_block(term, shots_filling) for term in priors if term not in features]
    names = [*(block.name for block in blocks), *features]
    design = Design(blocks + [Block(USERS_BLOCK, (features,), "all")] * bool(features))
    online = prior = _prior(names, priors)

    records = feeds.load(*sources, options=replace(reading, extra=features))
    shots, goals = encoded_shots(records, features)
    if not len(goals):
        raise InputError("the sources hold no shots")
    for name, values in zip(features, shots[:, EXTRA:].T, strict=True):
        if not values.any():
            raise InputError(f"no shot has a value of {name!r}")
    for start in range(0, len(goals), _SHOTS_AT_ONCE):
        part = slice(start, start + _SHOTS_AT_ONCE)
        rows = design.rows(shots[part], online.mean)
        online = apply_factors(online, filter_shots(online, rows, goals[part], method).factors)
    by_chain = gibbs.sample(prior, design.rows(shots, online.mean), goals, draws, chains, seed)
    return ShotRegression(online, Draws(by_chain, names), records, design, features)


def _block(term: str, shots: Shots) -> Block:
    factors = term.split(":")
    for factor in (it for it in factors if it not in TERMS):
        close = difflib.get_close_matches(factor, TERMS, 1)
        advice = f"did you mean {close[0]!r}?" if close else f"there are {', '.join(TERMS)}."
        raise InputError(f"no term is called {factor!r}; {advice} Name a column of your own in extra")
    if len(factors) > 1 and ({"intercept", "penalty"} & set(factors) or len(factors) > 2):
        raise InputError(f"{term!r}: a product has two terms, and neither is intercept or penalty")
    return Block(term, ((term.replace("intercept", "1"),),), "all" if term == "penalty" else shots)


def _prior(names: list[str], priors: Mapping[str, tuple[float, float]]) -> Gaussian:
    if not names:
        raise InputError('priors must name at least one term, as in {"intercept": (-2, 1)}')
    for name, given in priors.items():
        if np.shape(given) != (2,) or not (math.isfinite(given[0]) and 0 < given[1] < math.inf):
            raise InputError(f"the prior of {name} is {given!r}, but must be a mean and a positive sd")
    means, sds = np.array([priors[name] for name in names], float).T
    return Gaussian(means.copy(), np.diag(sds**2))


def _since_last_goal(plays: Sequence[Play]) -> Iterator[tuple[Play, int, Ints]]:
    """Yield each shot and goal, with its side's goals and the places of its shots since the last of them."""
    goals, chances, shots = dict.fromkeys(SIDES, 0), {side: list[int]() for side in SIDES}, 0
    for play in (play for play in plays if play.period != SHOOT_OUT):
        if isinstance(play, Shot):
            chances[play.team].append(shots)
            shots += 1
            yield play, goals[play.team], np.array(chances[play.team], np.int64)
        if is_goal(play):
            goals[play.team], chances[play.team] = goals[play.team] + 1, []
            yield play, goals[play.team], np.zeros(0, np.int64)
