"""The Bayesian models with constant strengths. They differ only in the prior on the teams' effects."""

from collections.abc import Callable
from functools import partial

import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions

from xgstream.reference.mcmc import Run, normal
from xgstream.reference.poisson import PRIOR_SD, Array, Estimate, Goals, Strengths
from xgstream.reference.results import Results
from xgstream.reference.settings import Settings

SPREAD_RANGE = (0.05, 1.5)


def _spread(name: str, vagueness: float, *shape: int) -> Array:
    """Return sds whose precisions are Gamma(vagueness, vagueness), cut to SPREAD_RANGE.

    The uncut tail reaches sds in the thousands, and a few matches would not rule those out.
    """
    uniform = distributions.Uniform(*np.log(SPREAD_RANGE))
    log_sd = numpyro.sample(f"log_{name}_spread", uniform, sample_shape=shape)
    log_precision = -2 * log_sd
    numpyro.factor(f"{name}_gamma", vagueness * (log_precision - jnp.exp(log_precision)).sum())
    return numpyro.deterministic(f"{name}_spread", jnp.exp(log_sd))


def _unrelated(name: str, teams: int) -> Array:
    """Cengiz et al.: each team has an effect of its own, and the effects sum to zero."""
    return numpyro.sample(name, distributions.ZeroSumNormal(PRIOR_SD, (teams,)))


def _exchangeable(name: str, teams: int) -> Array:
    """Baio and Blangiardo: one normal population. Centring cancels its mean, so that is left out."""
    return numpyro.sample(name, distributions.ZeroSumNormal(_spread(name, 0.1), (teams,)))


def _three_groups(name: str, teams: int) -> Array:
    """Galea: t(4) effects in a poor group, a middling one at zero and a good one.

    Each team's group is summed out, since NUTS cannot step through discrete choices.
    """
    gaps = numpyro.sample(f"{name}_gaps", distributions.Uniform(0, 3), sample_shape=(2,))
    groups = distributions.StudentT(4, jnp.array([-gaps[0], 0, gaps[1]]), _spread(name, 0.01, 3))
    population = distributions.MixtureSameFamily(distributions.Categorical(logits=jnp.zeros(3)), groups)
    effects = numpyro.sample(f"uncentred_{name}", population, sample_shape=(teams,))
    return numpyro.deterministic(name, effects - effects.mean())


def _estimate(
    effects: Callable[[str, int], Array],
    results: Results,
    settings: Settings,
    thinning: int = 1,
    acceptance: float = 0.85,
) -> Estimate:
    def prior() -> Goals:
        attack, defence = (effects(name, len(results.teams)) for name in ("attack", "defence"))
        return Strengths(normal("intercept"), normal("home"), attack, defence).goals(results)

    run = Run(prior, results.scores, settings, thinning, acceptance)
    strengths = Strengths(*(run.draws[name] for name in ("intercept", "home", "attack", "defence")))
    fitted = strengths.goals(results)
    spreads = {
        name: run.draws[name] for name in ("attack_spread", "defence_spread") if effects is _exchangeable
    }
    diagnostics = run.check(fitted, [*vars(strengths).values(), *spreads.values()])
    return Estimate(strengths, fitted, strengths.goals, diagnostics, spreads)


loglinear = partial(_estimate, _unrelated)
hierarchical = partial(_estimate, _exchangeable)
mixture = partial(_estimate, _three_groups, thinning=3, acceptance=0.95)  # it mixes more slowly
