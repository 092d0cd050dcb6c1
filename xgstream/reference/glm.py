"""Galea's two Poisson regressions, of home goals and of away goals, on both teams and their form."""

import warnings

import numpy as np
from scipy.linalg import helmert
from sklearn.linear_model import PoissonRegressor

from xgstream.errors import notify
from xgstream.reference.diagnostics import Criteria, Regression
from xgstream.reference.poisson import PRIOR_SD, Estimate, Goals, Strengths, log_probability
from xgstream.reference.results import Fixtures, Results
from xgstream.reference.settings import Settings
from xgstream.teams.names import team_key

FORM_MATCHES = 6
MOST_FORM = 3 * FORM_MATCHES
MAX_STANDARD_ERROR = 2.0  # past this, a coefficient is on its way to infinity


def _form(results: Results, previous: Results | None) -> np.ndarray:
    """Return `[team, matches played]`: its points from the last six.

    Before its first match that is the number of teams it finished above last season, if any.
    """
    totals = results.running_total(results.points)
    form = totals - np.pad(totals, ((0, 0), (FORM_MATCHES, 0)))[:, :-FORM_MATCHES]
    if previous is not None:
        points = previous.total(previous.points)
        beaten = dict(zip(map(team_key, previous.teams), (points[:, None] > points).sum(1), strict=True))
        form[:, 0] = [beaten.get(team_key(team), 0) for team in results.teams]
    return form


def _regress(design: np.ndarray, goals: np.ndarray, precision: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients' mode and precision matrix, under a normal prior with this precision."""
    regression = PoissonRegressor(
        alpha=precision / len(goals), fit_intercept=False, solver="newton-cholesky", tol=1e-10
    )
    with warnings.catch_warnings(action="ignore"):  # a fit with no maximum is found by its standard errors
        rates = regression.fit(design, goals).predict(design)
    return regression.coef_, (design.T * rates) @ design + precision * np.eye(design.shape[1])


def glm(results: Results, settings: Settings) -> Estimate:
    """Fit both regressions as one, which also gives neutral venues a meaning.

    Every coefficient has a mean and a home-less-away gap, so a side's own is `mean ± gap / 2`.
    Draws come from the estimate's normal approximation, which gives Wald intervals.
    """
    contrasts = helmert(len(results.teams)).T  # effects that sum to zero
    form = _form(results, settings.previous)

    def design(fixtures: Fixtures, earlier: np.ndarray) -> np.ndarray:
        teams, points = contrasts[fixtures.sides], form[fixtures.sides, earlier][..., None]
        lead = (points - points[:, ::-1]) / MOST_FORM
        columns = np.concatenate([np.ones_like(lead), lead, teams, -teams[:, ::-1]], axis=-1)
        return np.concatenate([columns, columns * (fixtures.hosting[..., None] - 0.5)], axis=-1)

    seen = design(results, results.earlier)
    rows, goals = seen.reshape(-1, seen.shape[-1]), results.scores.ravel()
    mode, precision = _regress(rows, goals, 0)
    penalised = not _is_finite_estimate(precision)
    if penalised:
        notify(
            "these results do not pin down every effect of the GLM, as when a team has yet to score at home "
            f"or away, so each effect was given a normal prior with sd {PRIOR_SD:g}"
        )
        mode, precision = _regress(rows, goals, PRIOR_SD**-2)

    noise = np.random.default_rng(settings.seed).standard_normal((2 * settings.draws, len(mode)))
    offsets = noise @ np.linalg.inv(np.linalg.cholesky(precision))
    draws = mode + np.stack([offsets, -offsets], axis=1).reshape(-1, len(mode))  # their mean is the mode

    def law(columns: np.ndarray) -> Goals:
        return Goals(np.tensordot(draws, columns, (1, 2)))

    def unpack(coefficients: np.ndarray) -> list[np.ndarray]:
        by_team = [part @ contrasts.T for part in np.split(coefficients[:, 2:], 2, axis=1)]
        return [coefficients[:, 0], coefficients[:, 1] / MOST_FORM, *by_team]

    (level, slope, attack, defence), (home, slope_gap, attack_gap, defence_gap) = map(
        unpack, np.split(draws, 2, axis=1)
    )
    terms = {
        "form_on_home_goals": slope + slope_gap / 2,  # for each point by which the home team's form is better
        "form_on_away_goals": -(slope - slope_gap / 2),
        "home_attack": attack + attack_gap / 2,
        "away_attack": attack - attack_gap / 2,
        "home_defence": defence - defence_gap / 2,
        "away_defence": defence + defence_gap / 2,
    }
    deviances = -2 * log_probability(results.scores, seen @ mode).sum(0)
    size = len(mode) // 2
    first, second = (
        Criteria(d + 2 * size, d + size * np.log(len(results)).item()) for d in deviances.tolist()
    )
    return Estimate(
        Strengths(level - home / 2, home, attack, defence),
        law(seen),
        lambda fixtures: law(design(fixtures, results.played[fixtures.sides])),
        Regression(first.aic + second.aic, first.bic + second.bic, first, second, penalised),
        terms,
    )


def _is_finite_estimate(precision: np.ndarray) -> bool:
    return bool(np.isfinite(precision).all() and np.linalg.eigvalsh(precision)[0] > MAX_STANDARD_ERROR**-2)
