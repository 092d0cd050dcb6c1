"""The fitted constants of the ratings."""

from msgspec import Struct


class XgWeights(Struct, frozen=True):
    """Weights that blend a side's chances into adjusted xG, a steadier stand-in for its goals."""

    shots: float
    xg: float
    root_xg: float
    set_piece_xg: float
    penalty_xg: float
    overlap_xg: float  # the xG that rebounds count twice
    breakthrough_xg: float  # after a through ball or a take-on
    goals: float
    lead: float  # the log of the adjusted xG that a side makes while ahead, and minus that while behind
    dispersion: float  # variance over mean
    noise_sd: float  # of a side's log adjusted xG on the day, with no bearing on its strength
    noise_correlation: float


class Motion(Struct, frozen=True):
    """How the strength of one kind of team starts and moves."""

    start_sd: float  # among the first teams of a competition
    newcomer_mean: float  # of one that joins later, against the competition's teams
    newcomer_sd: float
    drift: float
    break_sd: float  # the jump over a summer
    openness_ratio: float  # the sds of openness, as a share of those above
    goal_response: float  # the share of a gap in log rates that scores show, as a side far ahead eases off


class TeamSettings(Motion, frozen=True, cache_hash=True):
    """Log goal rates throughout, with drifts as sds over one year. Its own motion is that of league clubs."""

    adjusted_xg: XgWeights
    without_league: Motion  # national teams, and clubs that are seen only in cups
    level_sd: float  # of a league's level, before it has met another
    level_drift: float
    division_gap: float  # between the mean strengths of two divisions, before matches have shown it
    division_sd: float
    form_sd: float
    form_days: float
    finishing_sd: float
    finishing_dispersion: float  # of goals, given adjusted xG
    goal_dispersion: float  # of goals, where nothing else is known
    totals_goal_share: float  # the weight of goals beside a table's xG totals
    totals_stretch: float  # of the gap between the two totals
    totals_dispersion: float
    stakes: float  # the edge of a side with everything to play for over one with nothing
    stretch: float  # from differences in adjusted xG to differences in goals
    home_stretch: float
    home_drift: float
    home_break_sd: float  # the jump over a break, when rules and crowds change
    base_drift: float
    market_difference_sd: float  # the error of closing odds
    market_total_sd: float
