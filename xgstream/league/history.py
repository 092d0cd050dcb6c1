"""Ratings over time: filtered, as they stood, and smoothed, with the hindsight of later matches."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.league import rating
from xgstream.league.past import Date, Progress, finished, records_of
from xgstream.league.pools import current, pools_for, prepared
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.teams.dynamics import BREAK_DAYS
from xgstream.teams.evidence import Evidence, Fixture, date_of
from xgstream.teams.pool import Pool
from xgstream.teams.strengths import Strengths

_ROUND_DAYS, _ROUND_MATCHES = 4, 12
_ROUNDS_TO_RETURN = 4  # after a break, by when every team that stayed has played


class _Round(NamedTuple):
    """Matches close in time, no two of which share a team, and their pool after them."""

    fixtures: list[Fixture]
    pool: Pool


def rating_history(
    source: Any,
    model: Model | None = None,
    *,
    competition: str | None = None,
    date: Date | None = None,
    progress: Progress = iter,
) -> pl.DataFrame:
    """Teach the model the matches before a date, and return each team's ratings after each of its rounds.

    There are two rows for each, whose `estimate` is "filtered" or "smoothed".
    """
    model = model or Model.bundled()
    records, start = records_of(source, model), model.copy()
    order = {record.match.match: place for place, record in enumerate(records)}
    taught = {
        order[state.header.match]: state.evidence(model.fixture(state.header))
        for state in finished(model, records, date, progress)
        if not start.holds(start.match_key(state.header))
    }
    by_pool = defaultdict(list)
    for place in sorted(taught):
        by_pool[id(_pool_of(taught[place].fixture, model.strengths))].append(taught[place])
    rows = [
        {"competition": pool.name, **row}
        for pool in pools_for(model, competition)
        for row in _rows(list(_rounds(start.strengths, by_pool[id(pool)], pool.name)), start.strengths)
    ]
    if not rows:
        raise InputError("a saved model keeps no history: give a FILE of matches that it has not learned")
    frame = pl.DataFrame(rows, schema_overrides={"competition": pl.String, "date": pl.String})
    return frame.with_columns(pl.col("date").str.to_date("%F")).sort(
        "competition", "team", "estimate", "round"
    )


def _pool_of(fixture: Fixture, strengths: Strengths) -> Pool:
    name = (fixture.competition or "").casefold()
    return max(
        strengths.pools,
        key=lambda pool: (
            name and name == (pool.name or "").casefold(),
            len(pool.teams.keys() & fixture.keys),
        ),
    )


def _rounds(strengths: Strengths, matches: Sequence[Evidence], name: str | None) -> Iterator[_Round]:
    """Filter again under one name, as a league without one began as many pools that joined later."""
    fixtures: list[Fixture] = []
    for evidence in matches:
        fixture = replace(evidence.fixture, competition=name or "\0")
        if fixtures and (
            len(fixtures) == _ROUND_MATCHES
            or (fixture.day or 0) - (fixtures[0].day or 0) > _ROUND_DAYS
            or any(key in other.keys for other in fixtures for key in fixture.keys)
        ):
            yield _Round(fixtures, strengths.pools[0])
            fixtures = []
        strengths = strengths.learn(replace(evidence, fixture=fixture))
        fixtures.append(fixture)
    if fixtures:
        yield _Round(fixtures, strengths.pools[0])


def _smoothed(rounds: Sequence[_Round], strengths: Strengths) -> Iterator[tuple[Floats, Floats]]:
    """Yield the state's mean and covariance given every round, the last first (Rauch, Tung, Striebel)."""
    if rounds:
        mean, covariance = rounds[-1].pool.mean, rounds[-1].pool.covariance
        yield mean, covariance
    for later, (_, pool) in itertools.pairwise(reversed(rounds)):
        # Time scales each term and adds noise, so a shifted state shows what share of each is kept.
        ahead, shifted = (
            prepared(strengths._replace(pools=(replace(pool, mean=it),)), later.fixtures)
            for it in (pool.mean, pool.mean + 1)
        )
        old = slice(len(pool.mean))  # newcomers' terms come after these, and start independent of them
        kept, spread = (shifted.mean - ahead.mean)[old], ahead.covariance[old, old]
        gain = np.linalg.solve(spread + 1e-14 * np.eye(len(kept)), kept[:, None] * pool.covariance).T
        mean = pool.mean + gain @ (mean[old] - ahead.mean[old])
        covariance = pool.covariance + gain @ (covariance[old, old] - spread) @ gain.T
        yield mean, covariance


def _rows(rounds: Sequence[_Round], strengths: Strengths) -> Iterator[dict[str, Any]]:
    columns = [quantity + edge for quantity in rating.QUANTITIES for edge in ("", "_low", "_high")]
    for number, smoothed in zip(reversed(range(len(rounds))), _smoothed(rounds, strengths), strict=True):
        fixtures, pool = rounds[number]
        keys = [key for fixture in fixtures for key in fixture.keys]
        league = _league(pool, rounds[number + 1 : number + 1 + _ROUNDS_TO_RETURN])
        rows = rating.rows(pool, keys, league, strengths.settings_of(pool))
        for estimate, state in (("filtered", (pool.mean, pool.covariance)), ("smoothed", smoothed)):
            for key, values in zip(
                keys, rating.bands(rows, *state).reshape(len(keys), -1).tolist(), strict=True
            ):
                yield {
                    "team": rounds[-1].pool.teams[key].name,
                    "estimate": estimate,
                    "round": number + 1,
                    "date": date_of(pool.day),
                    **dict(zip(columns, values, strict=True)),
                }


def _league(pool: Pool, next_rounds: Sequence[_Round]) -> list[str]:
    """Return the teams to centre on. The next rounds show at once which did not come back from a break."""
    coming = {key for later in next_rounds for fixture in later.fixtures for key in fixture.keys}
    return [
        key
        for key in current(pool)
        if not (team := pool.teams[key]).rested
        and (key in coming or not coming or (pool.day or 0) - (team.day or 0) <= BREAK_DAYS)
    ]
