"""Made-up leagues whose true strengths are known."""

from datetime import date, timedelta
from itertools import permutations

import numpy as np

from xgstream.events import End, Match, Statistics, Tally
from xgstream.feeds import Record
from xgstream.reference.results import Results

TEAMS = ["Ashby", "Brook", "Cliff", "Dale", "Eastvale", "Fenwick", "Glen", "Holt"]
ATTACK = np.linspace(0.6, -0.6, len(TEAMS))
DEFENCE = np.roll(ATTACK, 2) * 0.8
HOME = 0.3


def results_of(rows, **header):
    """Return the results of rows of home, away, their goals and perhaps statistics, one a day."""
    records = []
    for number, (home, away, home_goals, away_goals, *statistics) in enumerate(rows):
        kickoff = str(date(2026, 1, 1) + timedelta(days=number))
        match = Match(match=str(number), home=home, away=away, kickoff=kickoff, **header)
        sheet = Statistics(*statistics) if statistics else None
        end = End(match=match.match, score=Tally(home_goals, away_goals), statistics=sheet)
        records.append(Record(match, lambda end=end: [end]))
    return Results.of(records)


def simulated(rounds=3, seed=0):
    """Return rows from the Poisson model, with a possession figure that betrays the better team."""
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(rounds):
        for home, away in random.permutation(list(permutations(range(len(TEAMS)), 2))):
            log_rates = [HOME + ATTACK[home] - DEFENCE[away], ATTACK[away] - DEFENCE[home]]
            share = 0.5 + 0.1 * (log_rates[0] - log_rates[1] - HOME) + random.normal(0, 0.02)
            sheets = {"possession": share}, {"possession": 1 - share}
            rows.append((TEAMS[home], TEAMS[away], *random.poisson(np.exp(log_rates)).tolist(), *sheets))
    return rows


# Glen never scores.
FIVE_MATCHES = [
    ("Ashby", "Glen", 2, 0),
    ("Brook", "Cliff", 1, 1),
    ("Glen", "Brook", 0, 0),
    ("Cliff", "Dale", 3, 1),
    ("Dale", "Glen", 1, 0),
]
