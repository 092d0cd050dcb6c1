"""Who goes through: normal time, then extra time, then a shoot-out kick by kick.

    P(home) = P(ahead on aggregate) + P(level)·[P(wins extra time) + P(draws it)·P(wins the shoot-out)]

Each term is taken at the same log rates, so a side that is better on the day is so in extra time too. The
shoot-out is a race of Bernoulli kicks: five each, then sudden death. Away goals do not count double.
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from xgstream.events import PERIOD_ENDS, SHOOT_OUT, End, Match
from xgstream.match import clock
from xgstream.match.chain import cholesky
from xgstream.match.clock import EXTRA_TIME_SHARE
from xgstream.match.quadrature import ACROSS, ALONG
from xgstream.match.scoreline import Forecast
from xgstream.match.tally import MatchTally
from xgstream.numerics.jit import Floats
from xgstream.updates import Band, Sides

CONVERSION = 0.73  # of a kick in a shoot-out
KICK_EDGE = 0.05  # the most that a stronger side converts above that, and a weaker one below
_KICKS = 5
_ADDED = {3: 1.0, 4: 2.0}  # the minutes usually added to each half of extra time
_WHOLE_EXTRA_TIME = 30 + sum(_ADDED.values())
_THROUGH, _OUT = Band(1.0, 1.0, 1.0), Band(0.0, 0.0, 0.0)
_NO_EFFECTS = np.ones((2, 5))


def needs_winner(header: Match, tally: MatchTally, end: End | None) -> bool:
    """Whether the match settles a tie, and enough is known of the tie to say how."""
    if tally.now[0] > 2 or header.first_leg or (end and end.shoot_out):
        return True
    return bool(header.knockout) and header.leg is None


def winner(header: Match, tally: MatchTally, end: End) -> Sides | None:
    """Return who went through, or None if the match ended with nothing to say so."""
    home, away = shoot_out(tally, end) or (0, 0)
    lead = home - away or _aggregate_lead(header, tally)
    if end.abandoned or not lead:
        return None
    return Sides(_THROUGH, _OUT) if lead > 0 else Sides(_OUT, _THROUGH)


def shoot_out(tally: MatchTally, end: End | None) -> tuple[int, int] | None:
    """Return the kicks that each side has scored, if there is a shoot-out."""
    if end and end.shoot_out:
        return end.shoot_out.home, end.shoot_out.away
    return (tally.kicks.count((0, True)), tally.kicks.count((1, True))) if tally.kicks else None


def qualify(header: Match, tally: MatchTally, rest: Forecast) -> Sides:
    """Return each side's chance of going through, given the rates and what is left of normal time."""
    outlook, lead = rest.outlook, _aggregate_lead(header, tally)
    home_along, away_along, away_across = cholesky(outlook.covariance)
    gaps = outlook.home - outlook.away + (home_along - away_along) * ALONG - away_across * ACROSS
    through = _wins_shoot_out(tally.kicks, gaps)
    if tally.now[0] < SHOOT_OUT:
        share = EXTRA_TIME_SHARE * _extra_time_left(tally) / _WHOLE_EXTRA_TIME
        extra_time = Forecast((0, 0), replace(outlook, early=0.0, late=share), _NO_EFFECTS)
        ahead, level, _ = extra_time.results_by_node(lead if tally.now[0] > 2 else 0)
        through = ahead + level * through
    if tally.now[0] <= 2:
        ahead, level, _ = rest.results_by_node(tally.first_leg_lead)
        through = ahead + level * through
    (home,) = rest.bands(through[None])
    return Sides(home, Band(1 - home.mean, 1 - home.high, 1 - home.low))


def _aggregate_lead(header: Match, tally: MatchTally) -> int:
    lead = tally.goals[0] - tally.goals[1]
    if tally.extra_time and not header.first_leg:  # any earlier leg must have levelled normal time
        return lead - (tally.normal_time_goals[0] - tally.normal_time_goals[1])
    return lead + tally.first_leg_lead


def _extra_time_left(tally: MatchTally) -> float:
    period, minute = tally.now
    if period <= 2:
        return _WHOLE_EXTRA_TIME
    overtime = minute - PERIOD_ENDS[period]
    this_half = max(-overtime, 0.0) + clock.added_left(overtime, _ADDED[period], tally.added)
    return this_half + (15 + _ADDED[4] if period == 3 else 0.0)


def _wins_shoot_out(kicks: Sequence[tuple[int, bool]], gaps: Floats) -> Floats:
    """Return the home side's chance at each gap in log rates, after the kicks so far."""
    edge = KICK_EDGE * np.tanh(gaps / 2)
    home, away = CONVERSION + edge, CONVERSION - edge
    taken = [sum(side == kicker for kicker, _ in kicks) for side in (0, 1)]
    lead = sum(scored * (1 - 2 * side) for side, scored in kicks)
    # Stopping once a side cannot catch up changes no winner, so every kick of the round may be taken.
    each = max(_KICKS, *taken)
    ours, theirs = _scored(each - taken[0], home), _scored(each - taken[1], away)
    margins = lead + np.subtract.outer(np.arange(len(ours)), np.arange(len(theirs)))
    sudden_death = home * (1 - away) / (home * (1 - away) + away * (1 - home))
    ahead, level = ((outcome @ theirs * ours).sum(0) for outcome in (margins > 0, margins == 0))
    return ahead + level * sudden_death


def _scored(kicks: int, chances: Floats) -> Floats:
    """Return the binomial probabilities by [kicks scored, node]."""
    scored = np.arange(kicks + 1)[:, None]
    ways = np.array([[math.comb(kicks, count)] for count in range(kicks + 1)], float)
    return ways * chances**scored * (1 - chances) ** (kicks - scored)
