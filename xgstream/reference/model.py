"""A fitted batch model. Every method gives the same verbs."""

from operator import itemgetter

import numpy as np
from msgspec import Struct
from scipy.stats import skellam

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.league.staking import Ledger, Rule, settle
from xgstream.numerics.metrics import log_losses, ranked_probability_scores
from xgstream.reference.diagnostics import Sampling
from xgstream.reference.poisson import Estimate, Goals
from xgstream.reference.results import POINTS, Fixtures, Results, hosting
from xgstream.updates import Band, Result

RATE_RANGE = (1e-6, 30)  # one draw from the far tail of a vague posterior would otherwise decide a mean
_BATCH = 200


class Forecast(Struct, frozen=True):
    home: str
    away: str
    home_goals: Band  # expected
    away_goals: Band
    result: Result


class Points(Struct, frozen=True):
    played: int
    observed: int
    expected: Band


class Effects(Struct, frozen=True):
    """Effects on the log of the goal rate. For `attack` and `defence`, higher is better."""

    intercept: Band
    home: Band
    attack: dict[str, Band]
    defence: dict[str, Band]
    terms: dict[str, Band]  # the method's own
    team_terms: dict[str, dict[str, Band]]


class Scores(Struct, frozen=True):
    """Means over held-out matches, where lower is better. RMSE and MAPE are of each side's goals."""

    rps: float
    log_loss: float
    rmse: float | None
    mape: float | None  # as a share, over the sides that scored, since it is undefined for the others

    @classmethod
    def of(cls, results: Results, chances: np.ndarray, goals: np.ndarray | None) -> "Scores":
        rps, log_loss = (
            float(score(chances, results.outcomes).mean())
            for score in (ranked_probability_scores, log_losses)
        )
        if goals is None:
            return cls(rps, log_loss, None, None)
        errors, scored = abs(goals - results.scores), results.scores > 0
        mape = float(np.mean(errors[scored] / results.scores[scored])) if scored.any() else None
        return cls(rps, log_loss, float(np.sqrt(np.mean(errors**2))), mape)


def bands(draws: np.ndarray) -> list[Band]:
    """Return the band of each column."""
    low, high = np.quantile(draws, [0.025, 0.975], axis=0).tolist()
    return list(map(Band, draws.mean(0, dtype=float).tolist(), low, high))


def band(draws: np.ndarray) -> Band:
    return bands(draws[:, None])[0]


def _chances(rates: np.ndarray) -> np.ndarray:
    """The difference of two Poisson counts follows Skellam's law, which sums the whole score grid."""
    home, away = np.moveaxis(rates, -1, 0)
    wins, losses = skellam.sf(0, home, away), skellam.sf(0, away, home)
    return np.stack([wins, (1 - wins - losses).clip(0), losses], axis=-1)


def _price(goals: Goals) -> tuple[np.ndarray, np.ndarray]:
    """Return each draw's expected goals `[draw, match, side]` and chances `[draw, match, outcome]`."""
    expected, chances = np.zeros(2), np.zeros(3)
    for weight, log_rates in goals.parts():
        rates = np.exp(log_rates.clip(*np.log(RATE_RANGE)), dtype=float)
        expected, chances = expected + weight * rates, chances + weight * _chances(rates)
    return expected, chances


def _expected_points(results: Results, goals: Goals) -> np.ndarray:
    """Return `[draw, team]`, pricing a few draws at a time to spare memory."""
    starts = range(0, len(goals.log_rates), _BATCH)
    batches = (goals.mapped(itemgetter(slice(start, start + _BATCH))) for start in starts)
    return np.vstack([results.total(_price(batch)[1] @ POINTS) for batch in batches])


class BatchModel:
    """What `fit` returns. `results` are the matches it was fitted on, and `held_out` the later ones."""

    def __init__(self, method: str, estimate: Estimate, results: Results, held_out: Results) -> None:
        self.method = method
        self.results = results
        self.held_out = held_out
        self.diagnostics = estimate.diagnostics
        self._estimate = estimate
        nothing = np.zeros((1, 0, 2)), np.zeros((1, 0, 3))
        self._held_out_prices = _price(estimate.ahead(held_out)) if held_out else nothing
        if isinstance(self.diagnostics, Sampling) and not self.diagnostics.converged:
            notify(f"{method}: {self.diagnostics.verdict}")

    def effects(self, baseline: str | None = None) -> Effects:
        """Return effects that sum to zero over the teams, or are zero for the `baseline` team."""
        strengths, terms = self._estimate.strengths, self._estimate.terms
        zero = slice(None) if baseline is None else [self.results.team(baseline)]

        def level(draws: np.ndarray) -> np.ndarray:
            return draws[:, zero].mean(1, dtype=float)

        def by_team(draws: np.ndarray) -> dict[str, Band]:
            return dict(zip(self.results.teams, bands(draws - level(draws)[:, None]), strict=True))

        return Effects(
            intercept=band(strengths.intercept + level(strengths.attack) - level(strengths.defence)),
            home=band(strengths.home),
            attack=by_team(strengths.attack),
            defence=by_team(strengths.defence),
            terms={name: band(draws) for name, draws in terms.items() if draws.ndim == 1},
            team_terms={name: by_team(draws) for name, draws in terms.items() if draws.ndim == 2},
        )

    def predict(self, home: Match | str, away: str = "", *, neutral: bool = False) -> Forecast:
        """Forecast a match, or two teams, as played straight after the last fitted one."""
        if isinstance(home, Match):
            return self.predict(home.home, home.away, neutral=home.neutral)
        sides = [self.results.team(home), self.results.team(away)]
        if sides[0] == sides[1]:
            raise InputError(f"{home!r} cannot play itself")
        fixture = Fixtures(np.array([sides]), np.array([hosting(neutral)]), self.results.days[-1:])
        return self._forecasts(fixture, *_price(self._estimate.ahead(fixture)))[0]

    def forecasts(self) -> list[Forecast]:
        """Forecast each held-out match, from the fitted matches alone."""
        return self._forecasts(self.held_out, *self._held_out_prices) if self.held_out else []

    def probabilities(self) -> np.ndarray:
        """Return each held-out match's chances of a home win, a draw and an away win."""
        return self._held_out_prices[1].mean(0)

    def scores(self) -> Scores:
        """Score the forecasts of the held-out matches."""
        if not self.held_out:
            raise InputError("no match was held out, so there is nothing to score")
        return Scores.of(self.held_out, self.probabilities(), self._held_out_prices[0].mean(0))

    def bets(self, rule: Rule) -> Ledger:
        """Bet on the held-out matches at their odds by a staking rule, settling day by day."""
        odds = self.held_out.odds
        if np.isnan(odds).all():
            raise InputError("betting needs held-out matches that have odds")
        return settle(
            rule, self.probabilities(), odds, self.held_out.outcomes, rounds=self.held_out.days // 1
        )

    def points(self) -> dict[str, Points]:
        """Return the points won and expected in the fitted and held-out matches, most expected first."""
        parts = [(self.results, self._estimate.fitted)]
        if self.held_out:
            parts.append((self.held_out, self._estimate.ahead(self.held_out)))
        played = np.sum([part.played for part, _ in parts], axis=0).tolist()
        observed = np.sum([part.total(part.points) for part, _ in parts], axis=0, dtype=int).tolist()
        expected = bands(np.sum([_expected_points(*part) for part in parts], axis=0))
        table = zip(self.results.teams, map(Points, played, observed, expected), strict=True)
        return dict(sorted(table, key=lambda row: -row[1].expected.mean))

    def _forecasts(self, fixtures: Fixtures, goals: np.ndarray, chances: np.ndarray) -> list[Forecast]:
        homes, aways = np.array(self.results.teams, object)[fixtures.sides.T]
        results = [Result(*bands(match)) for match in chances.swapaxes(0, 1)]
        return list(map(Forecast, homes, aways, bands(goals[..., 0]), bands(goals[..., 1]), results))
