"""Bare results on numbered days, and what the ratings make of them."""

import itertools
from datetime import date, timedelta

import numpy as np

from xgstream import End, Match, Model
from xgstream.events import Tally


def header(home, away, days, **more):
    kickoff = (date(2030, 8, 1) + timedelta(days=days)).isoformat()
    return Match(match=f"{home}-{away}-{days}", home=home, away=away, **{"kickoff": kickoff} | more)


def result(home, away, score, days, **more):
    match = header(home, away, days, **more)
    return [match, End(match=match.match, score=Tally(*map(int, score)))]


def round_robin(strengths, first_day=0, seed=0, **more):
    """Return a double round robin among teams with these strengths, a round a week."""
    names, random, matches = list(strengths), np.random.default_rng(seed), []
    count = len(names)
    for week in range(2 * (count - 1)):
        circle = [0, *np.roll(np.arange(1, count), week)]
        for slot in range(count // 2):
            home, away = (names[circle[slot]], names[circle[-1 - slot]])[:: 1 if week < count - 1 else -1]
            gap = strengths[home] - strengths[away]
            score = random.poisson(np.exp([0.4 + gap, 0.15 - gap]))
            matches.append(result(home, away, score, first_day + 7 * week, **more))
    return matches


def sides(prefix, count=8, spread=0.3):
    """Return the strengths of teams such as "North 0", who are the best."""
    return {f"{prefix} {at}": it for at, it in enumerate(np.linspace(spread, -spread, count))}


def taught(*parts, model=None):
    """Return a model that has learned lists of matches, a list at a time."""
    model = model or Model.blank()
    for matches in parts:
        model.learn(itertools.chain.from_iterable(matches))
    return model


def expect(model, home, away, days=400, **more):
    return model.ratings.expect(model.ratings.fixture(header(home, away, days, **more)))


def edge(model, home, away, days=400, **more):
    """Return the log of the home side's goals over the other's, on neutral ground."""
    return np.subtract(*expect(model, home, away, days, neutral=True, **more).mean)
