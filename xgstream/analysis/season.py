"""A whole set of shots at once: goals against xG, and the exact posterior."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse
from scipy.special import expit, gammaincinv

from xgstream import feeds
from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Shot
from xgstream.feeds.record import Record
from xgstream.match.log import MatchLog
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.shots import gibbs
from xgstream.shots.encoding import outcomes
from xgstream.tracking.backfill import load_for
from xgstream.updates import BAND_SDS

# True finishing is taken to vary by about 15% among players: as if each had met their xG over 45 goals.
_FINISHING_PRIOR_GOALS = 45.0
_MATCHES_AT_ONCE = 200


class ShotSet(NamedTuple):
    shots: list[Shot]
    teams: list[str]
    design: scipy.sparse.csr_array
    offsets: Floats

    @classmethod
    def of(cls, records: Iterable[Record], model: Model) -> "ShotSet":
        """Return every shot as finally corrected, with its features."""
        shots, teams, described = [], [], []
        for record in records:
            log = MatchLog.of(record.match, record.events())
            header, plays = log.header, log.plays()
            taken = [play for play in plays if isinstance(play, Shot) and play.period != SHOOT_OUT]
            shots += taken
            teams += [getattr(header, shot.team) for shot in taken]
            described.append(model.shots.describe(plays, header.source))
        rows = model.shots.rows(np.concatenate(described))
        return cls(shots, teams, gibbs.design_matrix(rows, len(model.shots.posterior.mean)), rows.offsets)


def performance(
    *sources: Any, by: Literal["player", "team"] = "player", model: Model | None = None, **options: Any
) -> pl.DataFrame:
    """Return goals against xG for each player or team, those furthest above it first.

    `surplus` is goals less xG; its interval takes in both luck and the model's doubt, so one that holds
    0 shows no skill. `finishing` is goals per xG, shrunk towards 1. The options are those of `read`.
    """
    if by not in ("player", "team"):
        raise InputError(f"by is {by!r}, but must be player or team")
    model = model.copy() if model else Model.bundled()
    records = load_for(model, sources, feeds.ReadOptions(**options))
    sums: defaultdict[tuple[str | None, ...], Any] = defaultdict(float)
    for start in range(0, len(records), _MATCHES_AT_ONCE):
        for group, more in _sums(ShotSet.of(records[start : start + _MATCHES_AT_ONCE], model), by, model):
            sums[group] += more
    if not any(group[0] for group in sums):
        raise InputError("the shots name no players: ask by team" if sums else "the sources hold no shots")

    totals = np.array(list(sums.values()))
    (shots, goals, xg, luck), slopes = totals[:, :4].T, totals[:, 4:]
    doubt = (slopes @ model.shots.posterior.covariance * slopes).sum(1)
    reach, spread = BAND_SDS * np.sqrt(luck + doubt), np.exp(BAND_SDS * np.sqrt(doubt) / xg)
    shape, rate = _FINISHING_PRIOR_GOALS + goals, _FINISHING_PRIOR_GOALS + xg
    bands = {
        "xg": (xg, xg / spread, xg * spread),
        "surplus": (goals - xg, goals - xg - reach, goals - xg + reach),
        "finishing": (shape / rate, gammaincinv(shape, 0.025) / rate, gammaincinv(shape, 0.975) / rate),
    }
    edges = list(enumerate(("", "_low", "_high")))
    columns = {name + edge: band[at] for name, band in bands.items() for at, edge in edges}
    table = pl.DataFrame(list(sums), dict.fromkeys((by, "team"), pl.String), orient="row")
    table = table.with_columns(shots=shots.astype(int), goals=goals.astype(int), **columns)
    return table.sort("surplus", descending=True, maintain_order=True)


def _sums(taken: ShotSet, by: str, model: Model) -> Iterable[tuple[tuple[str | None, ...], Floats]]:
    """Pair each group with its shots, goals, xG and variance of goals, then its xG's gradient."""
    shots, teams, design, offsets = taken
    if not shots:
        return ()
    places: dict[tuple[str | None, ...], int] = {}
    groups = [
        (team,) if by == "team" else (shot.player, team) for shot, team in zip(shots, teams, strict=True)
    ]
    members = [places.setdefault(group, len(places)) for group in groups]
    total = scipy.sparse.csr_array((np.ones(len(shots)), (members, np.arange(len(shots)))))
    chances = expit(offsets + design @ model.shots.posterior.mean)
    luck = chances * (1 - chances)
    counted = np.c_[np.ones(len(shots)), [shot.goal for shot in shots], chances, luck]
    return zip(
        places, np.c_[total @ counted, (total @ design.multiply(luck[:, None])).toarray()], strict=True
    )


def exact_posterior(
    *sources: Any, model: Model | None = None, draws: int = 2000, seed: int = 0, **options: Any
) -> Floats:
    """Return Pólya-Gamma Gibbs draws of the shot coefficients, one a row, given the sources' shots.

    The prior is `model`, blank by default. The draws are what `model.shots.posterior` approximates
    once it has learned the same sources.
    """
    model = model.copy() if model else Model.blank()
    shots, _, design, offsets = ShotSet.of(load_for(model, sources, feeds.ReadOptions(**options)), model)
    return gibbs.sample(design.toarray(), outcomes(shots), model.shots.posterior, offsets, draws, seed)
