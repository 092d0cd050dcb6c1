"""Cengiz et al.'s two neural networks, which map goal averages and the venue to a side's goals."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPRegressor

from xgstream.reference.poisson import Estimate, Goals, Strengths
from xgstream.reference.results import PRIOR_MATCHES, Fixtures, Results
from xgstream.reference.settings import Settings

NETWORKS = 40
DRAWS_EACH = 25
HIDDEN_UNITS = 8
CENTRES = 16
TYPICAL_GOALS = 1.35
INPUT_SD = 0.3  # of a log goal average, among teams
IMAGINED_ROWS = 4

Network = Callable[[np.ndarray], np.ndarray]  # rows of inputs to rates
Trainer = Callable[[np.ndarray, np.ndarray, np.ndarray, int], Network]


def _perceptron(inputs: np.ndarray, goals: np.ndarray, weights: np.ndarray, seed: int) -> Network:
    network = MLPRegressor(
        loss="poisson",
        hidden_layer_sizes=[HIDDEN_UNITS],
        activation="tanh",
        solver="lbfgs",
        alpha=10,
        max_iter=100,
        random_state=seed,
    )
    return network.fit(inputs, goals, weights).predict


def _radial_basis(inputs: np.ndarray, goals: np.ndarray, weights: np.ndarray, seed: int) -> Network:
    centres = KMeans(min(CENTRES, len(goals) // 2), random_state=seed).fit(inputs)

    def hidden(rows: np.ndarray) -> np.ndarray:  # with a linear part, as the bumps fade far from the data
        return np.hstack([rbf_kernel(rows, centres.cluster_centers_, gamma=0.1), INPUT_SD * rows])

    output = PoissonRegressor(alpha=1 / weights.sum(), solver="newton-cholesky")
    output.fit(hidden(inputs), goals, weights)
    return lambda rows: output.predict(hidden(rows))


def _inputs(averages: np.ndarray, hosting: np.ndarray) -> np.ndarray:
    """Return a row for each side: its and its opponent's goals for and against, and the venue."""
    own = np.log(averages / TYPICAL_GOALS) / INPUT_SD
    venue = np.broadcast_to(2 * hosting - 1, own.shape[:-1])[..., None]
    return np.concatenate([own, own[..., ::-1, :], venue], axis=-1).reshape(-1, 5)


def _estimate(train: Trainer, results: Results, settings: Settings) -> Estimate:
    """Train an ensemble on averages over earlier matches.

    A network has no intervals, so the draws vary what is uncertain: the matches' weights (a Bayesian
    bootstrap), a random first guess in place of a prior, and each team's true averages.
    """
    random = np.random.default_rng(settings.seed)
    for_and_against = (results.scores, results.scores[:, ::-1])
    averages = np.stack([results.running_mean(goals, TYPICAL_GOALS) for goals in for_and_against], axis=-1)
    seen = _inputs(averages[results.sides, results.earlier], results.hosting)

    def member() -> Network:
        inputs = np.vstack([seen, random.standard_normal((IMAGINED_ROWS, seen.shape[1]))])
        level, slopes = random.lognormal(np.log(TYPICAL_GOALS), 0.5), random.normal(0, INPUT_SD, 5)
        guess = level * np.exp(inputs @ slopes)
        # The network learns the ratio of goals to its guess, which the imagined rows hold near 1.
        ratios = np.append(results.scores, guess[len(seen) :]) / guess
        network = train(
            inputs, ratios, guess * random.exponential(size=len(guess)), int(random.integers(2**31))
        )
        return lambda rows: level * np.exp(rows @ slopes) * network(rows)

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it stops early on purpose
        networks = [member() for _ in range(NETWORKS)]

    matches = (np.arange(averages.shape[1]) + PRIOR_MATCHES)[:, None]

    def plausible(team: np.ndarray, earlier: np.ndarray) -> np.ndarray:
        """Draw averages from their gamma posteriors, `[network, draw, *team's axes, for or against]`."""
        goals = (averages * matches)[team, earlier]
        return random.gamma(goals, size=(NETWORKS, DRAWS_EACH, *goals.shape)) / matches[earlier]

    def law(drawn: np.ndarray, hosting: np.ndarray) -> Goals:
        rates = [network(_inputs(own, hosting)) for network, own in zip(networks, drawn, strict=True)]
        return Goals(np.log(rates).reshape(-1, *hosting.shape))

    teams = np.arange(len(results.teams))
    latest = plausible(teams, results.played)

    def ahead(fixtures: Fixtures) -> Goals:
        return law(latest[:, :, fixtures.sides], fixtures.hosting)

    # A team's effects are read off its matches with an average team, at home and away.
    pairs = np.stack([latest, np.broadcast_to(latest.mean(2, keepdims=True), latest.shape)], axis=3)
    hosts, visits = (law(pairs, np.tile(hosting, (len(teams), 1))).log_rates for hosting in ([1, 0], [0, 1]))
    scored, conceded = np.moveaxis((hosts + visits) / 2, -1, 0)
    home = ((hosts - visits) @ [0.5, -0.5]).mean(1)
    level = conceded.mean(1, keepdims=True)
    strengths = Strengths(level[:, 0] - home / 2, home, scored - level, level - conceded)
    return Estimate(strengths, law(plausible(results.sides, results.earlier), results.hosting), ahead)


mlp = partial(_estimate, _perceptron)
rbf = partial(_estimate, _radial_basis)
