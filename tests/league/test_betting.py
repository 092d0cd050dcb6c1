import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import minimize

from tests.league.made_up import results
from xgstream import InputError, Model, Odds, feeds, league
from xgstream.league.staking import settle

CHANCES, PRICES = np.array([0.5, 0.3, 0.7]), np.array([2.3, 4.0, 1.5])
MEANS, VARIANCES = CHANCES * PRICES - 1, PRICES**2 * CHANCES * (1 - CHANCES)


def ledger(rule, won, **options):
    won = np.array(won)
    return settle(
        rule, np.c_[CHANCES, 1 - CHANCES], np.c_[PRICES, [np.nan] * 3], np.c_[won, 1 - won], **options
    )


@pytest.mark.parametrize(
    ("rule", "aim"),
    [
        ("kelly", lambda it: (CHANCES * np.log1p(it * (PRICES - 1)) + (1 - CHANCES) * np.log1p(-it)).sum()),
        ("min-variance", lambda it: it @ MEANS - it**2 @ VARIANCES),
        ("portfolio", lambda it: it @ MEANS / np.sqrt(it**2 @ VARIANCES)),
    ],
)
def test_each_rule_maximises_its_aim(rule, aim):
    best = minimize(lambda it: -aim(it), [0.1] * 3, bounds=[(1e-6, 0.9)] * 3, tol=1e-14).x
    best *= 0.03 / best.sum() if rule == "portfolio" else 1
    assert ledger(rule, [1, 0, 0], rounds=[1, 1, 1], fraction=1, bankroll=1).stakes == pytest.approx(
        best, abs=1e-4
    )


def test_a_loss_is_reported_as_a_loss():
    flat = ledger("flat", [1, 0, 0], closing=np.full((3, 2), 0.5))
    assert flat.bankroll == pytest.approx([100, 101.3, 100.3, 99.3])
    assert (flat.roi.mean, flat.drawdown) == pytest.approx((-0.7 / 3, 2 / 101.3))
    assert flat.closing_line_value.mean == pytest.approx(PRICES.mean() / 2 - 1)
    assert flat.verdict.startswith("a loss of 0.7")


def test_no_stake_knows_its_result_its_closing_odds_or_anything_later():
    records, others = results(), results(seed=1)
    changed = records[:21] + [
        feeds.Record(replace(ours.match, odds=Odds(1.2, 8, 15)), theirs.events)
        for ours, theirs in zip(records[21:], others[21:], strict=True)
    ]
    one, two = (league.backtest(it, warm_up=0, lead_days=0) for it in (records, changed))
    assert (one.probabilities[:24] == two.probabilities[:24]).all()
    assert (one.probabilities[24:] != two.probabilities[24:]).all()
    for first, second in zip(one.ledgers, two.ledgers, strict=True):
        assert list(first.stakes[first.matches < 24]) == list(second.stakes[second.matches < 24])


def test_a_bet_at_opening_odds_knows_nothing_of_the_last_two_weeks():
    records, others = results(), results(seed=1)
    changed = records[:9] + [
        feeds.Record(a.match, b.events) for a, b in zip(records[9:], others[9:], strict=True)
    ]
    one, two = (league.backtest(it, warm_up=0) for it in (records, changed))
    unaware = np.array([(it.starts - one.matches[9].starts).days <= 14 for it in one.matches])

    assert one.at == "opening"
    assert (one.probabilities[unaware] == two.probabilities[unaware]).all()
    assert (one.probabilities[~unaware] != two.probabilities[~unaware]).any()


def test_a_saved_model_bets_only_on_later_matches():
    assert len(league.backtest(results(), Model.blank().learn(feeds.merge(results()[:21]))).matches) == 9
    with pytest.raises(InputError, match="knowledge ends"):
        league.backtest(results(), Model.blank().learn(feeds.merge(results())))
