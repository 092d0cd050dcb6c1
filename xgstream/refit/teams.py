"""Fits how team strengths move and what counts as evidence of them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from xgstream.compiled import Floats
from xgstream.match.rates import Rates
from xgstream.refit.search import tune
from xgstream.scores import result_outcomes
from xgstream.settings import Settings, TeamSettings
from xgstream.teams.evidence import Evidence
from xgstream.teams.strengths import Strengths

# The floor under `drift` matters: left free it goes to zero, and later seasons suffer.
_DYNAMICS = {
    "drift": (0.03, 0.12),
    "break_sd": (0.02, 0.14),
    "promoted_mean": (-0.3, -0.05),
    "promoted_sd": (0.04, 0.2),
    "correlation": (0.3, 0.95),
    "form_sd": (0.01, 0.14),
    "form_days": (15.0, 120.0),
    "finishing_sd": (0.0, 0.14),
    "stakes": (0.0, 0.7),
    "stretch": (0.85, 1.35),
    "home_stretch": (0.8, 1.4),
    "threat.noise_sd": (0.0, 0.5),
}
_EVIDENCE = {
    "threat.shots": (0.0, 0.08),
    "threat.xg": (0.0, 0.7),
    "threat.root_xg": (0.0, 0.3),
    "threat.set_piece_xg": (-0.5, 0.1),
    "threat.overlap_xg": (-1.6, 0.2),
    "threat.breakthrough_xg": (-0.1, 0.7),
    "threat.goals": (0.0, 0.3),
    "threat.lead": (-0.3, 0.1),
    "threat.noise_correlation": (-0.9, 0.3),
    "finishing_dispersion": (0.7, 4.0),
}
_MARKET = {"market_difference_sd": (0.01, 0.2), "market_total_sd": (0.01, 0.12)}
_OUTCOME_SHARE = 0.25
_RESULT_WEIGHT, _TOTAL_WEIGHT = 1.8, 0.3  # the result matters more than the number of goals


def fit_teams(
    settings: Settings, matches: Sequence[Evidence], scored: Sequence[bool], steps: int
) -> Settings:
    """Forecast each match from earlier ones, and fit to a blend of its goals and its closing odds.

    The odds are a far less noisy measure of the true rates. The goals keep their biases out.
    """
    blank = Strengths(settings)
    kept = [match for match, score in zip(matches, scored, strict=True) if score]
    market, goals = np.array([match.market for match in kept]), np.array([match.goals for match in kept])
    priced_results = [
        Rates(blank.expect(it.fixture), settings.play, it.market).forecast().probabilities() for it in kept
    ]
    results = _OUTCOME_SHARE * result_outcomes(*goals.T) + (1 - _OUTCOME_SHARE) * np.array(priced_results)
    totals = _OUTCOME_SHARE * goals.sum(1) + (1 - _OUTCOME_SHARE) * np.exp(market).sum(1)
    chances = [side for match in kept[::10] for side in match.chances or ()]

    def residuals(evidence: Sequence[Evidence], teams: TeamSettings) -> Floats:
        strengths, forecasts = Strengths(replace(settings, teams=teams, priced_teams=teams)), []
        for match, score in zip(evidence, scored, strict=True):
            if score:
                expected = strengths.expect(match.fixture)
                total = np.exp(expected.mean + expected.covariance.diagonal() / 2).sum()
                forecasts.append((*Rates(expected, settings.play).forecast().probabilities(), total))
            strengths = strengths.learn(match)
        home, _, away, total = (np.array(forecasts) - np.c_[results, totals]).T / _OUTCOME_SHARE
        # Threat is kept on the scale of goals, which the forecasts alone would leave open.
        scale = np.mean([side.threat(teams.threat) / side.opportunity(teams.threat) for side in chances])
        return np.r_[
            _RESULT_WEIGHT * home,
            _RESULT_WEIGHT * away,
            _TOTAL_WEIGHT * total,
            100 * np.log(scale / goals.mean()),
        ]

    unpriced = [replace(match, market=None) for match in matches]
    teams = tune(settings.teams, _DYNAMICS | _EVIDENCE, lambda teams: residuals(unpriced, teams), steps)
    threat = replace(teams.threat, noise_sd=settings.priced_teams.threat.noise_sd)
    start = replace(settings.priced_teams, threat=threat, finishing_dispersion=teams.finishing_dispersion)
    priced = tune(
        start, _DYNAMICS | _MARKET | {"drift": (0.03, 0.25)}, lambda teams: residuals(matches, teams), steps
    )
    return replace(settings, teams=teams, priced_teams=priced)
