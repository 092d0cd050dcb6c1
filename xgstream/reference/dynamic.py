"""Rue and Salvesen's drifting strengths, and the thesis's match statistics (equations 4.5 to 4.7)."""

import numpy as np

from xgstream.reference.mcmc import Run, normal
from xgstream.reference.poisson import Array, Estimate, Goals, Strengths, log_rates
from xgstream.reference.results import Fixtures, Results
from xgstream.reference.settings import Settings

PRIOR_VARIANCE = 1 / 37
MEMORY_DAYS = 100  # τ: the time in which drift adds that variance again
DRIFT_PER_DAY = PRIOR_VARIANCE / MEMORY_DAYS
PSYCHOLOGY = 0.1  # γ: how far the stronger team underrates the weaker
UPSET = 0.2
GOAL_CAP = 5
STATISTIC_SD = 0.1  # prior on the effect of one sd of a statistic, which is near a team's own


def _goals(intercept: Array, home: Array, hosting: np.ndarray, skills: Array) -> Goals:
    """Equation 4.5, from `skills[..., (attack, defence), match, side]`."""
    attack, defence = skills[..., 0, :, :], skills[..., 1, :, :]
    strength = attack + defence
    superiority = (strength - strength[..., ::-1]) / 2  # Δ
    rates = log_rates(intercept, home, hosting, attack - PSYCHOLOGY * superiority, defence)
    nobody = np.zeros(2, np.float32)
    return Goals(rates, log_rates(intercept, home, hosting, nobody, nobody), UPSET, GOAL_CAP)


def _statistics(results: Results, names: tuple[str, ...]) -> tuple[list[str], np.ndarray]:
    """Return the terms of equations 4.6 and 4.7, as `[term, (attack, defence), team, matches played]`.

    Each is a team's average over its earlier matches, in sds of the statistic. It adds to both skills,
    except that attempts add to attack and saves to defence, under one weight. The opponent's averages
    come in through its own skills, which makes the thesis's differences.
    """
    terms: dict[str, np.ndarray] = {}
    for name in dict.fromkeys(names):
        values = results.statistic(name)
        average = results.running_mean((values - np.nanmean(values)) / (np.nanstd(values) or 1), prior=0)
        skills = {"attempts": [1, 0], "saves": [0, 1]}.get(name, [1, 1])
        term = name if all(skills) else "attempts_and_saves"
        terms[term] = terms.get(term, 0) + np.multiply.outer(skills, average)
    shape = (len(terms), 2, len(results.teams), results.played.max() + 1)
    return list(terms), np.array(list(terms.values()), np.float32).reshape(shape)


def rue_salvesen(results: Results, settings: Settings) -> Estimate:
    names, statistics = _statistics(results, settings.covariates)
    teams, played, slots = len(results.teams), results.played, results.played.max()

    # A team's skills take one Brownian step to each of its matches, the first from the prior.
    days, origin = results.by_team(results.days[:, None]), results.days[0] - MEMORY_DAYS
    gaps = np.nan_to_num(np.diff(days, axis=1, prepend=origin)).clip(0)
    step_sds = np.sqrt(gaps * DRIFT_PER_DAY, dtype=np.float32)

    def paths(steps: Array) -> Array:
        return (steps * step_sds).cumsum(-1)

    def fitted(intercept: Array, home: Array, weights: Array, skills: Array) -> Goals:
        then = (..., results.sides, results.earlier)
        boost = weights.__array_namespace__().tensordot(weights, statistics[then], 1)
        return _goals(intercept, home, results.hosting, skills[then] + boost)

    def prior() -> Goals:
        weights = normal("weights", len(names), sd=STATISTIC_SD) if names else np.zeros(0, np.float32)
        return fitted(
            normal("intercept"), normal("home"), weights, paths(normal("steps", 2, teams, slots, sd=1))
        )

    run = Run(prior, results.scores, settings)
    intercept, home, skills = run.draws["intercept"], run.draws["home"], paths(run.draws["steps"])
    weights = run.draws.get("weights", np.zeros((len(home), 0), np.float32))

    last_seen = np.nan_to_num(np.fmax.reduce(days, axis=1), nan=origin)
    latest = skills[..., -1] + np.tensordot(weights, statistics[..., np.arange(teams), played], 1)
    noise = np.random.default_rng(settings.seed).standard_normal(latest.shape, np.float32)

    def drifted(team: np.ndarray, day: np.ndarray) -> np.ndarray:
        return latest[..., team] + noise[..., team] * np.sqrt((day - last_seen[team]).clip(0) * DRIFT_PER_DAY)

    def ahead(fixtures: Fixtures) -> Goals:
        return _goals(intercept, home, fixtures.hosting, drifted(fixtures.sides, fixtures.days[:, None]))

    now = drifted(np.arange(teams), results.days[-1])
    goals = fitted(intercept, home, weights, skills)
    return Estimate(
        Strengths(intercept, home, now[:, 0], now[:, 1]),
        goals,
        ahead,
        run.check(goals, [intercept, home, weights, skills[:, :, played > 0][..., [0, -1]]]),
        dict(zip(names, weights.T, strict=True)),
    )
