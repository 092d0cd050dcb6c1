"""What a finished match says about its teams, from as much as its feed gave."""

import bisect

from xgstream.events import End
from xgstream.match import chances, clock, form
from xgstream.match.chances import Move
from xgstream.match.form import Pair
from xgstream.match.rates import Rates
from xgstream.match.shot_xg import ShotXg
from xgstream.match.tally import MatchTally, side_of
from xgstream.teams.evidence import Chances, Evidence, Fixture

_NEARLY_OVER = (2, 75.0)  # shot totals from then on are scaled up to stand for the match's


def evidence_of(
    fixture: Fixture, tally: MatchTally, end: End | None, shot_xg: ShotXg, rates: Rates
) -> Evidence:
    """Return the evidence of a match's last tally. Shots that a feed does not list are unknown, not none."""
    home, away = tally.normal_time_goals
    late = [shot.minute for shot in shot_xg.shots if shot.minute >= 60 and shot.period == 2]  # in order
    before_90 = bisect.bisect_left(late, 90)
    return Evidence(
        fixture,
        goals=(float(home), float(away)),
        chances=_chances(tally, shot_xg, rates) if tally.shots_known else None,
        shots=_shot_totals(tally, rates),
        market=rates.market,
        statistics=end.statistics if end else None,
        late_shots=(float(before_90), float(len(late) - before_90)),
        xg=_in_normal_time((end.xg.home, end.xg.away), tally) if end and end.xg else None,
    )


def _chances(tally: MatchTally, shot_xg: ShotXg, rates: Rates) -> tuple[Chances, Chances]:
    profile = rates.profile()
    whistle = clock.elapsed(profile, 2, 90 + profile.stoppage)
    spent = form.exposures([it for it in tally.spells if it.start[0] <= 2], profile, whistle, rates.settings)
    by_side: tuple[list[Move], list[Move]] = [], []
    for move in chances.moves(shot_xg.shots, shot_xg.filtered.xg.tolist()):
        if move[0].period <= 2:
            by_side[side_of(move[0])].append(move)
    home, away = map(chances.side_chances, by_side, tally.normal_time_goals, spent)
    return home, away


def _shot_totals(tally: MatchTally, rates: Rates) -> Pair | None:
    if not tally.shot_totals or tally.shot_totals.at < _NEARLY_OVER:
        return None
    (home, away), _, at = tally.shot_totals
    if at >= clock.FULL_TIME:
        return _in_normal_time((home, away), tally)
    played = clock.elapsed(rates.profile(), *at)
    return home / played, away / played


def _in_normal_time(totals: Pair, tally: MatchTally) -> Pair:
    played = 1 + clock.EXTRA_TIME_SHARE * tally.extra_time
    return totals[0] / played, totals[1] / played
