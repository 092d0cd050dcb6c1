"""The fitted constants of the ratings."""

from xgstream.storage.packing import Numbers


class XgWeights(Numbers, frozen=True):
    """Weights that blend a side's chances into one steadier stand-in for its goals."""

    shots: float
    xg: float
    root_xg: float
    set_piece_xg: float
    penalty_xg: float
    overlap_xg: float  # the xG that rebounds count twice
    breakthrough_xg: float  # after a through ball or a take-on
    goals: float
    lead: float  # the log of the threat that a side makes while ahead, and minus that while behind
    dispersion: float  # variance over mean
    noise_sd: float  # of a side's log threat on the day, with no bearing on its strength
    noise_correlation: float


Threat = XgWeights


class TeamSettings(Numbers, frozen=True):
    """Log goal rates throughout. Drifts are sds over one year."""

    threat: XgWeights
    start_sd: float
    correlation: float  # of attack and defence
    drift: float
    break_sd: float  # the jump over a summer
    promoted_mean: float
    promoted_sd: float
    form_sd: float
    form_days: float
    finishing_sd: float
    finishing_dispersion: float
    stakes: float  # the edge of a side with everything to play for over one with nothing
    stretch: float  # from differences in threat to differences in goals
    home_stretch: float
    home_drift: float
    home_break_sd: float  # the jump over a break, when rules and crowds change
    base_drift: float
    market_difference_sd: float  # the error of closing odds
    market_total_sd: float
