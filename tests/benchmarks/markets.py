"""A live update with every market, beside penaltyblog pricing the same markets."""

from tests.benchmarks.harness import Row, best_time
from tests.benchmarks.league import refit
from tests.real_data import real
from xgstream import Model, Tracker, feeds
from xgstream.match.markets import HANDICAPS, TOTALS

CORRECT_SCORES = [(home, away) for home in range(4) for away in range(4)][:10]


def measure():
    records = feeds.load(real("understat/serie_a_16-17.csv.gz"))
    record, peer, model = feeds.select(records, "Genoa v Juventus"), refit(records)(), Model.bundled()
    events = [record.match, *record.events()[:-1]]

    def ours():
        tracker = Tracker(model, markets=True)
        return [tracker.update(event) for event in events]

    def theirs():
        grid = peer.predict(record.match.home, record.match.away)
        return (
            grid.home_draw_away,
            grid.btts_yes,
            [grid.totals(line) for line in TOTALS],
            [grid.asian_handicap_probs("home", line) for line in HANDICAPS],
            [grid.exact_score(*score) for score in CORRECT_SCORES],
        )

    seconds, note = best_time(ours, 30) / len(events), "ours with xG, next goal, bands and fair odds"
    yield Row(
        "Live update with all markets",
        "API",
        "one event",
        seconds,
        "penaltyblog",
        best_time(theirs, 300),
        1 / 2,
        note=note,
    )
