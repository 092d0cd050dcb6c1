"""A match's shots under the shot model: each one's xG, and each side's total and scoring probability."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xgstream.events import SIDES, Shot
from xgstream.match import cumulative
from xgstream.match.cumulative import NOTHING, ScoringMethod
from xgstream.match.tally import Counts
from xgstream.numerics.jit import Ints
from xgstream.shots.encoding import outcomes
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import NO_SHOTS, Filtered
from xgstream.updates import Band


class ShotXg(NamedTuple):
    """The shots outside a shoot-out, in playing order. Each one's xG depends on earlier shots alone."""

    shots: Sequence[Shot] = ()
    leads: Sequence[int] = ()  # the shooter's, before each
    filtered: Filtered = NO_SHOTS

    @classmethod
    def of(
        cls, shots: Sequence[Shot], leads: Sequence[int], source: str | None, model: ShotModel
    ) -> "ShotXg":
        if not shots:
            return cls()
        model = model.holding()
        return cls(
            shots, leads, model.filter(model.rows(model.encode(shots, leads, source)), outcomes(shots))
        )

    def band(self, shot: Shot) -> Band | None:
        """Return the xG of one of the match's shots from before its outcome was learned."""
        for at in reversed(range(len(self.shots))):
            if self.shots[at] is shot:
                return cumulative.shot_band(self.filtered, at)
        return None

    def side_bands(self, at_last_goal: Counts, method: ScoringMethod) -> list[tuple[Band, Band]]:
        """Return each side's total xG, and its scoring probability over the shots after its last goal."""
        if not self.shots:
            return [(NOTHING, NOTHING)] * 2
        sides = [
            np.array([at for at, shot in enumerate(self.shots) if shot.team == team], np.int64)
            for team in SIDES
        ]
        scoring = self._scoring([sides[0][at_last_goal[0] :], sides[1][at_last_goal[1] :]], method)
        return [(cumulative.total_xg(self.filtered.log_odds, sides[side]), scoring[side]) for side in (0, 1)]

    def _scoring(self, sides: list[Ints], method: ScoringMethod) -> list[Band]:
        if method == "gibbs":
            from xgstream.shots.gibbs import sample_log_odds

            draws = sample_log_odds(self.filtered.prior, outcomes(self.shots))
            return [cumulative.sampled_scoring(draws, shots) for shots in sides]
        band = cumulative.closed_form_scoring if method == "closed_form" else cumulative.scoring
        return [band(self.filtered.log_odds, shots) for shots in sides]
