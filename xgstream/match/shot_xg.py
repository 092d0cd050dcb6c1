"""What the shot model makes of a match's plays. It outlasts the ticks of the clock."""

from collections.abc import Sequence

import numpy as np

from xgstream.events import SHOOT_OUT, Play, Shot
from xgstream.match import cumulative
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.rates import Rates
from xgstream.match.tally import UNPLAYED, Course, shots_of
from xgstream.shots.encoding import EXTRA, outcomes
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import NO_SHOTS
from xgstream.updates import Band


class Reading:
    # Those of a match without shots, which need not wait for the posterior to be rebuilt.
    described, filtered, course = np.zeros((0, EXTRA)), NO_SHOTS, UNPLAYED
    shots: Sequence[Shot] = ()
    _bands: list[tuple[Band, Band]] | None = None

    def __init__(
        self,
        plays: Sequence[Play],
        source: str | None,
        model: ShotModel,
        rates: Rates,
        method: ScoringMethod,
        earlier: "Reading | None" = None,
    ) -> None:
        """An `earlier` reading from the same starting point spares work, if these plays carry on from its."""
        self.plays, self._method = plays, method
        if not plays:
            return
        self.shots = [play for play in plays if isinstance(play, Shot) and play.period != SHOOT_OUT]
        if self.shots:
            done = earlier if earlier and earlier.plays == plays[: len(earlier.plays)] else Reading
            model, known = model.holding(), done.filtered
            self.described = model.describe(plays, source, done.described)
            rows = model.rows(self.described, known.factors.rows)
            self.filtered = model.filter(rows, outcomes(self.shots), known.prior)
        self.course = self.course_from(rates)

    def course_from(self, rates: Rates) -> Course:
        stoppage = rates.expectation.stoppage
        return Course.of(self.plays, self.described, self.filtered.xg, stoppage, rates.settings)

    def shot_band(self, shot: Shot) -> Band | None:
        """Return the xG of one of the match's shots from before its outcome was learned."""
        for at in reversed(range(len(self.shots))):
            if self.shots[at] is shot:
                return cumulative.shot_band(self.filtered, at)
        return None

    def bands(self) -> list[tuple[Band, Band]]:
        """Return each side's total xG and cumulative scoring probability."""
        if self._bands is None:
            bands = cumulative.side_bands(self.filtered.log_odds, self.course)
            if self.shots and self._method != "quadrature":
                bands = [(xg, scoring) for (xg, _), scoring in zip(bands, self._other_scoring(), strict=True)]
            self._bands = bands
        return self._bands

    def _other_scoring(self) -> list[Band]:
        course = self.course
        sides = enumerate((course.home, course.away))
        spells = [shots_of(course.plays, side)[totals.since_goal :] for side, totals in sides]
        if self._method == "closed_form":
            return [cumulative.closed_form_scoring(self.filtered.log_odds, spell) for spell in spells]
        from xgstream.shots.gibbs import sample_log_odds

        draws = sample_log_odds(self.filtered.prior, outcomes(self.shots))
        return [cumulative.sampled_scoring(draws, spell) for spell in spells]
