"""NumPyro's NUTS on a model of the scores, checked with ArviZ."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import numpyro
from arviz_stats.base import array_stats
from numpyro.infer import MCMC, NUTS, init_to_uniform

from xgstream.reference.diagnostics import MAX_PARETO_K, Loo, Sampling, complaints
from xgstream.reference.poisson import PRIOR_SD, Array, Goals
from xgstream.reference.settings import Settings

CHAINS = 4


def normal(name: str, *shape: int, sd: float = PRIOR_SD) -> Array:
    return numpyro.sample(name, numpyro.distributions.Normal(0, sd), sample_shape=shape)


class Run:
    """Posterior draws of `prior`, a NumPyro model that returns the law of the `scores`."""

    def __init__(
        self,
        prior: Callable[[], Goals],
        scores: np.ndarray,
        settings: Settings,
        thinning: int = 1,
        acceptance: float = 0.85,
    ) -> None:
        def model() -> None:
            numpyro.factor("scores", prior().log_likelihood(scores).sum())

        def chain(key: Array) -> tuple[dict[str, Array], Array]:
            sampler = MCMC(
                NUTS(model, target_accept_prob=acceptance, init_strategy=init_to_uniform(radius=0.5)),
                num_warmup=min(settings.draws * thinning // 2, 1000),
                num_samples=settings.draws * thinning,
                progress_bar=False,
            )
            sampler.run(key, extra_fields=["diverging"])
            kept = {name: draws[::thinning] for name, draws in sampler.get_samples().items()}
            return kept, sampler.get_extra_fields()["diverging"].sum()

        # Compiling takes longer than sampling, so a whole chain is compiled once and run in threads.
        keys = list(jax.random.split(jax.random.key(settings.seed), CHAINS))
        compiled = jax.jit(chain).lower(keys[0]).compile()
        with ThreadPoolExecutor(CHAINS) as pool:
            chains, divergences = zip(*pool.map(lambda key: jax.device_get(compiled(key)), keys), strict=True)
        self.draws = {name: np.concatenate([chain[name] for chain in chains]) for name in chains[0]}
        self._divergences = int(sum(divergences))
        self._scores = scores

    def check(self, fitted: Goals, watched: list[np.ndarray]) -> Sampling:
        """Return the diagnostics of the `watched` draws."""
        columns = [draws.reshape(len(draws), -1) for draws in watched]
        chains = _by_chain(np.hstack(columns))
        with np.errstate(all="ignore"):  # a stuck chain has no variance
            r_hat = float(array_stats.rhat(chains).max())
            ess = float(min(array_stats.ess(chains).min(), _tail_ess(chains).min()))
        verdict = "The run has converged."
        if faults := complaints(r_hat, ess, self._divergences):
            verdict = f"The run has NOT converged: {'; '.join(faults)}. Do not rely on it; try more draws."

        pointwise = fitted.log_likelihood(self._scores)
        deviance = -2 * float(pointwise.sum(1).mean())
        at_mean = fitted.mapped(lambda log_rates: log_rates.mean(0))
        parameters = deviance + 2 * float(at_mean.log_likelihood(self._scores).sum())
        return Sampling(
            not faults,
            verdict,
            r_hat,
            ess,
            self._divergences,
            deviance + parameters,
            parameters,
            _loo(pointwise),
        )


def _by_chain(draws: np.ndarray) -> np.ndarray:
    return draws.T.reshape(draws.shape[1], CHAINS, -1).astype(float)


def _tail_ess(chains: np.ndarray) -> np.ndarray:
    return array_stats.ess(chains, method="tail", prob=(0.05, 0.95))


def _loo(pointwise: np.ndarray) -> Loo:
    elpd, pareto_k, parameters = array_stats.loo(_by_chain(pointwise))
    se = np.sqrt(len(elpd) * elpd.var())
    return Loo(float(elpd.sum()), float(se), float(parameters.sum()), int((pareto_k > MAX_PARETO_K).sum()))
