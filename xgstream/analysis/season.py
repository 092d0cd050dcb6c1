"""A whole set of shots at once: goals against xG, and the exact posterior."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
import scipy.sparse
from scipy.special import expit, gammaincinv

from xgstream import feeds
from xgstream.analysis.learned import Z
from xgstream.compiled import Floats
from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Match, Shot
from xgstream.feeds.record import Record
from xgstream.match.log import MatchLog
from xgstream.model import Model
from xgstream.shots import gibbs
from xgstream.shots.description import outcomes
from xgstream.walk import load_for

# True finishing is taken to vary by about 15% among players: as if each had met their xG over 45 goals.
_FINISHING_PRIOR_GOALS = 45.0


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
            log = MatchLog(record.match)
            for event in record.events():
                log.apply(event)
            header: Match = log.header
            plays = log.plays()
            taken = [play for play in plays if isinstance(play, Shot) and play.period != SHOOT_OUT]
            shots += taken
            teams += [getattr(header, shot.team) for shot in taken]
            described.append(model.shots.describe(plays, header.source))
        if not shots:
            raise InputError("the sources hold no shots")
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
    shots, teams, design, offsets = ShotSet.of(load_for(model, sources, feeds.ReadOptions(**options)), model)
    players = [shot.player for shot in shots]
    keys: dict[str, Any] = {"team": teams} if by == "team" else {"player": players, "team": teams}
    if by == "player" and not any(players):
        raise InputError("the shots name no players: ask by team instead")
    groups = pl.DataFrame(keys).with_row_index().group_by(*keys, maintain_order=True).agg("index")
    starts, members = (
        np.r_[0, groups["index"].list.len().cum_sum()],
        np.concatenate(groups["index"].to_list()),
    )
    total = scipy.sparse.csr_array((np.ones(len(members)), members, starts))

    mean, covariance = model.shots.posterior
    chances = expit(offsets + design @ mean)
    goals, xg, luck = (
        total @ np.array([shot.goal for shot in shots], float),
        total @ chances,
        chances * (1 - chances),
    )
    slopes = (total @ design.multiply(luck[:, None])).toarray()
    doubt = (slopes @ covariance * slopes).sum(1)
    reach, shape, rate = (
        Z * np.sqrt(total @ luck + doubt),
        _FINISHING_PRIOR_GOALS + goals,
        _FINISHING_PRIOR_GOALS + xg,
    )
    bands = {
        "xg": (xg, xg * np.exp(-Z * np.sqrt(doubt) / xg), xg * np.exp(Z * np.sqrt(doubt) / xg)),
        "surplus": (goals - xg, goals - xg - reach, goals - xg + reach),
        "finishing": (shape / rate, gammaincinv(shape, 0.025) / rate, gammaincinv(shape, 0.975) / rate),
    }
    columns = {
        name + edge: band[at] for name, band in bands.items() for at, edge in enumerate(("", "_low", "_high"))
    }
    table = groups.drop("index").with_columns(shots=np.diff(starts), goals=goals.astype(int), **columns)
    return table.sort("surplus", descending=True, maintain_order=True)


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
