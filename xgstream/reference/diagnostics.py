"""How well a fit went."""

from msgspec import Struct

# Vehtari et al. (2021), for four chains
MAX_R_HAT = 1.01
MIN_ESS = 400
MAX_PARETO_K = 0.7


class Loo(Struct, frozen=True):
    """Pareto-smoothed leave-one-match-out cross-validation. A higher `elpd` is better."""

    elpd: float
    se: float
    parameters: float
    unreliable_matches: int  # those whose Pareto k is above MAX_PARETO_K


class Sampling(Struct, frozen=True):
    """An MCMC run. `r_hat` and `ess` are the worst over the effects."""

    converged: bool
    verdict: str
    r_hat: float
    ess: float
    divergences: int
    dic: float
    dic_parameters: float
    loo: Loo


class Criteria(Struct, frozen=True):
    aic: float
    bic: float


class Regression(Struct, frozen=True):
    """The GLM's information criteria, in all and for each of its two regressions."""

    aic: float
    bic: float
    home_goals: Criteria
    away_goals: Criteria
    penalised: bool  # the likelihood alone had no maximum


Diagnostics = Sampling | Regression


def complaints(r_hat: float, ess: float, divergences: int) -> list[str]:
    """Return each reason not to trust a run. A stuck chain's NaN is one."""
    checks = {
        f"R-hat is {r_hat:.3f}, and should be at most {MAX_R_HAT}": r_hat <= MAX_R_HAT,
        f"the effective sample size is {ess:.0f}, and should be at least {MIN_ESS}": ess >= MIN_ESS,
        f"{divergences} of its steps diverged": divergences == 0,
    }
    return [complaint for complaint, passed in checks.items() if not passed]
