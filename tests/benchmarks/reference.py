"""The hierarchical model on one season, beside penaltyblog's and beside NumPyro used in the usual way."""

import contextlib
import sys

import penaltyblog

from tests.benchmarks.harness import XGSTREAM, Row, best_time, run_process
from tests.real_data import real
from xgstream.reference import fit, load

# The same model, draws and diagnostics, as NumPyro's and ArviZ's guides would write them.
PLAIN_NUMPYRO = """
import sys, jax, jax.numpy as jnp, numpy as np, numpyro, numpyro.distributions as d, pandas as pd
from arviz_stats.base import array_stats
from numpyro.infer import MCMC, NUTS, log_likelihood

table = pd.read_csv(sys.argv[1]).dropna(subset="HomeTeam")
teams, sides = np.unique(table[["HomeTeam", "AwayTeam"]].to_numpy(), return_inverse=True)

def effects(name):
    precision = numpyro.sample(name + "_precision", d.Gamma(0.1, 0.1))
    return numpyro.sample(name, d.ZeroSumNormal(precision**-0.5, (len(teams),)))

def model():
    level = numpyro.sample("intercept", d.Normal()) + numpyro.sample("home", d.Normal()) * jnp.array([1, 0])
    rates = jnp.exp(level + effects("attack")[sides] - effects("defence")[sides[:, ::-1]])
    numpyro.sample("goals", d.Poisson(rates).to_event(1), obs=table[["FTHG", "FTAG"]].to_numpy(int))

mcmc = MCMC(NUTS(model), num_warmup=500, num_samples=1000, num_chains=4, chain_method="sequential",
            progress_bar=False)
mcmc.run(jax.random.key(0))
mcmc.print_summary()
pointwise = np.array(log_likelihood(model, mcmc.get_samples())["goals"])
print(array_stats.loo(pointwise.T.reshape(len(table), 4, -1))[0].sum())
"""


def measure():
    path = real("results/serie-a-1994-95.csv")
    results, fitted = load(path), {}
    size = f"{len(results)} matches"

    def ours():
        fitted["ours"] = fit(results, "hierarchical")

    def theirs():
        homes, aways = zip(*((match.home, match.away) for match in results.matches), strict=True)
        goals = results.scores.astype(int).T.tolist()
        fitted["theirs"] = penaltyblog.models.HierarchicalBayesianGoalModel(*goals, list(homes), list(aways))
        fitted["theirs"].fit()

    peer_seconds = best_time(theirs, 2)  # first, because it forks, which is unsafe once JAX has threads
    seconds = best_time(ours, 2)
    with contextlib.redirect_stdout(None):
        worst_r_hat = fitted["ours"].diagnostics.r_hat, fitted["theirs"].get_diagnostics()["r_hat"].max()
    note = "each at its defaults; worst R-hat {:.3f} and {:.3f}".format(*worst_r_hat)
    yield Row(
        "fit, hierarchical", "API", size, seconds, "penaltyblog's hierarchical model", peer_seconds, note=note
    )

    seconds, peak = run_process([*XGSTREAM, "fit", path, "--json"], 2)
    peer_seconds, _ = run_process([sys.executable, "-c", PLAIN_NUMPYRO, path], 2)
    yield Row(
        "fit, hierarchical", "command", size, seconds, "a plain NumPyro script", peer_seconds, peak_mb=peak
    )
