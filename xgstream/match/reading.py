"""What the shot model makes of a match's plays. It outlasts the ticks of the clock."""

from collections.abc import Sequence

import numpy as np

from xgstream.events import SHOOT_OUT, Play, Shot
from xgstream.match import cumulative
from xgstream.match.course import UNPLAYED, Course
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.rates import Rates
from xgstream.shots.description import EXTRA, outcomes
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import NO_SHOTS, project
from xgstream.updates import Band


class Reading:
    # Those of a match without shots, which need not wait for the posterior to be rebuilt.
    described, filtered, course = np.zeros((0, EXTRA)), NO_SHOTS, UNPLAYED
    shots: Sequence[Shot] = ()
    _bands: list[tuple[Band, Band]] | None = None

    def __init__(
        self, plays: Sequence[Play], source: str | None, model: ShotModel, rates: Rates, method: ScoringMethod
    ) -> None:
        self.plays, self._method = plays, method
        if not plays:
            return
        self.shots = [play for play in plays if isinstance(play, Shot) and play.period != SHOOT_OUT]
        if self.shots:
            model = model.holding()
            self.described = model.describe(plays, source)
            rows = model.rows(self.described)
            self.filtered = model.filter(rows, outcomes(self.shots))
            self._prior = project(model.posterior, rows) if method == "gibbs" else None
        self.course = self.course_from(rates)

    def course_from(self, rates: Rates) -> Course:
        stoppage = rates.expectation.stoppage
        return Course.of(self.plays, self.described, self.filtered.xg, stoppage, rates.settings)

    def shots_by_side(self) -> tuple[list[int], list[int]]:
        """Return each side's positions among the match's shots."""
        sides: tuple[list[int], list[int]] = [], []
        for at, shot in enumerate(self.shots):
            sides[shot.team == "away"].append(at)
        return sides

    def shot_band(self, shot: Shot) -> Band | None:
        """Return the xG of one of the match's shots from before its outcome was learned."""
        for at in reversed(range(len(self.shots))):
            if self.shots[at] is shot:
                return cumulative.shot_band(self.filtered, at)
        return None

    def bands(self) -> list[tuple[Band, Band]]:
        """Return each side's total xG and cumulative scoring probability."""
        if self._bands is None:
            log_odds, (home, away) = self.filtered.log_odds, self.shots_by_side()
            spells = home[self.course.home.since_goal :], away[self.course.away.since_goal :]
            if self.shots and self._prior:
                from xgstream.shots.gibbs import sample_log_odds

                draws = sample_log_odds(self._prior, outcomes(self.shots))
                scoring = [cumulative.sampled_scoring(draws, spell) for spell in spells]
            else:
                band = cumulative.closed_form_scoring if self._method == "closed_form" else cumulative.scoring
                scoring = [band(log_odds, spell) for spell in spells]
            self._bands = [
                (cumulative.total_xg(log_odds, home), scoring[0]),
                (cumulative.total_xg(log_odds, away), scoring[1]),
            ]
        return self._bands
