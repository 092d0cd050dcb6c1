"""A small made-up league of bare results, with odds."""

from datetime import date, timedelta

import numpy as np

from xgstream import End, Match, Odds
from xgstream.events import Statistics, Tally
from xgstream.feeds import Record
from xgstream.simulate import TEAMS


def result(number, home, away, score, statistics=None, **header):
    end = End(match=str(number), score=Tally(*map(int, score)), statistics=statistics)
    return Record(Match(match=str(number), home=home, away=away, **header), [end].copy)


def results(teams=TEAMS[:6], year=2030, seed=0, **header):
    """Return a double round robin, a round a week. The first team is the best."""
    random, count, records = np.random.default_rng(seed), len(teams), []
    for week in range(2 * (count - 1)):
        circle = [0, *np.roll(np.arange(1, count), week)]
        for slot in range(count // 2):
            home, away = (circle[slot], circle[-1 - slot])[:: 1 if week < count - 1 else -1]
            score = random.poisson(1.3 * np.exp(np.array([away - home, home - away]) / count))
            opening, closing = (
                Odds(*(np.array([2.3, 3.4, 3.2]) * random.uniform(0.8, 1.2, 3)).tolist()) for _ in "oc"
            )
            passes = Statistics({"passes": random.normal(-home)}, {"passes": random.normal(-away)})
            facts = {
                "kickoff": str(date(year, 8, 1) + timedelta(weeks=week)),
                "odds": closing,
                "opening_odds": opening,
            }
            records.append(
                result(f"{year}-{len(records)}", teams[home], teams[away], score, passes, **facts | header)
            )
    return records
