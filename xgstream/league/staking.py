"""How much to stake, and what came of it, for any model's probabilities.

Every rule makes the same bets: in each match, the one outcome with the highest expected return, if that
is above `edge`. With p its probability and ω its decimal odds, the rules stake:

    flat          1% of the starting bankroll
    kelly         fraction × (pω − 1) / (ω − 1) of the bankroll as the round starts
    min-variance  fraction × (pω − 1) / (2ω²p(1 − p)) of the starting bankroll, where the quotient
                  maximises expected profit less its variance (Rue and Salvesen)
    portfolio     what flat stakes on the round, split for the highest expected profit per unit of its
                  standard deviation (Markowitz), which is in proportion to min-variance
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from xgstream.errors import InputError
from xgstream.numerics.jit import Floats, Ints
from xgstream.updates import Band

Rule = Literal["flat", "kelly", "portfolio", "min-variance"]
RULES: tuple[Rule, ...] = get_args(Rule)

_FLAT_SHARE = 0.01
_RESAMPLES = 2000
_FEWEST_BETS = 30  # for a bootstrap interval to be believed


@dataclass(frozen=True)
class Ledger:
    """One rule's bets. The arrays have an entry for each bet."""

    rule: Rule
    matches: Ints  # the row that each bet is on
    picks: Ints  # and the column
    stakes: Floats
    profits: Floats
    bankroll: Floats  # at the start, then after each round. Only Kelly's stakes shrink to keep it above 0.
    roi: Band | None  # profit over stakes, with a 95% bootstrap interval; None without bets
    closing_line_value: Band | None  # the return expected, were the closing probabilities true

    @property
    def drawdown(self) -> float:
        """The largest fall from a peak, as a share of that peak."""
        return float((1 - self.bankroll / np.maximum.accumulate(self.bankroll)).max())

    @property
    def verdict(self) -> str:
        if self.roi is None:
            return "no bets"
        profit, lucky = self.profits.sum(), self.roi.low <= 0 <= self.roi.high
        words = f"a {'profit' if profit > 0 else 'loss'} of {abs(profit):,.1f}"
        words += ", which chance alone could explain" * (lucky or len(self.stakes) < _FEWEST_BETS)
        return words + ("; the bankroll ran out" if self.bankroll.min() <= 0 else "")

    def summary(self) -> dict[str, object]:
        return {
            "rule": self.rule,
            "bets": len(self.stakes),
            "won": int((self.profits > 0).sum()),
            "staked": float(self.stakes.sum()),
            "profit": float(self.profits.sum()),
            "return": self.roi,
            "closing_line_value": self.closing_line_value,
            "drawdown": self.drawdown,
            "bankroll": float(self.bankroll[-1]),
            "verdict": self.verdict,
        }


def settle(
    rule: Rule,
    probabilities: ArrayLike,
    odds: ArrayLike,
    outcomes: ArrayLike,
    *,
    rounds: ArrayLike | None = None,
    closing: ArrayLike | None = None,
    edge: float = 0.0,
    fraction: float = 0.25,
    bankroll: float = 100.0,
    seed: int = 0,
) -> Ledger:
    """Bet by a rule on matches in playing order, and return the ledger.

    The arrays have a row a match and a column an outcome. `outcomes` has a 1 for what happened, as from
    `scores.result_outcomes`. `closing` holds the closing odds as probabilities. NaN odds are not on offer.
    Neighbours with the same label in `rounds`, such as a date, are staked together before any is settled.
    """
    chances, prices, happened = (np.asarray(it, float) for it in (probabilities, odds, outcomes))
    if rule not in RULES:
        raise InputError(f"the rule is {rule!r}, but must be one of {', '.join(RULES)}")
    if not (chances.ndim == 2 and chances.shape == prices.shape == happened.shape):
        raise InputError("probabilities, odds and outcomes must each have a row a match, of one length")
    if not (0 < fraction <= 1 and 0 <= edge < np.inf and 0 < bankroll < np.inf):
        raise InputError(
            "the fraction must be above 0 and at most 1, the edge 0 or more, the bankroll above 0"
        )
    labels = np.arange(len(chances)) if rounds is None else np.asarray(rounds)
    numbers = np.r_[0, labels[1:] != labels[:-1]].cumsum()[: len(labels)]
    count = numbers.max(initial=-1) + 1

    edges = np.nan_to_num(np.where(prices > 1, chances * prices - 1, -1), nan=-1)
    matches = np.flatnonzero(edges.max(1) > edge)
    picks, when = edges[matches].argmax(1), numbers[matches]
    chance, price = chances[matches, picks], prices[matches, picks]
    returns = price * happened[matches, picks] - 1

    stakes = bankroll * _shares(rule, chance, price, when, fraction)
    if rule == "kelly":
        growth = np.maximum(1 + np.bincount(when, stakes * returns, count) / bankroll, 0)
        stakes *= np.r_[1, growth.cumprod()][when]
    profits = stakes * returns
    path = bankroll + np.r_[0, np.bincount(when, profits, count).cumsum()]

    fair = np.full(len(matches), np.nan) if closing is None else np.asarray(closing, float)[matches, picks]
    known = ~np.isnan(fair)
    value = _bootstrap((stakes * (fair * price - 1))[known], stakes[known], seed)
    return Ledger(rule, matches, picks, stakes, profits, path, _bootstrap(profits, stakes, seed), value)


def _shares(rule: Rule, chance: Floats, price: Floats, rounds: Ints, fraction: float) -> Floats:
    if rule == "flat":
        return np.full(len(chance), _FLAT_SHARE)
    if rule == "kelly":
        shares = fraction * (chance * price - 1) / (price - 1)
        return shares / np.maximum(np.bincount(rounds, shares), 1)[rounds]  # never more than is held
    adjusted = (chance * price - 1) / (2 * price**2 * np.maximum(chance * (1 - chance), 1e-9))
    if rule == "min-variance":
        return np.minimum(fraction * adjusted, 1)
    return _FLAT_SHARE * np.bincount(rounds)[rounds] * adjusted / np.bincount(rounds, adjusted)[rounds]


def _bootstrap(gains: Floats, stakes: Floats, seed: int) -> Band | None:
    """Return gains over stakes, with the interval from resampling the bets."""
    gains, stakes = gains[stakes > 0], stakes[stakes > 0]
    if not len(stakes):
        return None
    random = np.random.default_rng(seed)
    resamples = (random.integers(len(stakes), size=len(stakes)) for _ in range(_RESAMPLES))
    low, high = np.quantile([gains[bets].sum() / stakes[bets].sum() for bets in resamples], (0.025, 0.975))
    return Band(float(gains.sum() / stakes.sum()), float(low), float(high))
