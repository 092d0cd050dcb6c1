"""Our fits of each paper's data, with default settings. The tests and the docs page share them."""

from functools import cache

import numpy as np

from tests.real_data import real
from tests.reference import published
from xgstream.feeds import ReadOptions
from xgstream.reference import THESIS_STATISTICS, fit, load


def season(name):
    return real(f"results/{name}.csv")


@cache
def cengiz():
    results = load(season("super-lig-2008-09"))
    in_table_3 = np.array(
        [(match.home, match.away) in published.CENGIZ_FORECASTS for match in results.matches]
    )
    return fit(results[~in_table_3], "loglinear", hold_out=results[in_table_3])


@cache
def galea(method):
    previous = season("serie-a-1993-94") if method == "glm" else None
    return fit(season("serie-a-1994-95"), method, previous=previous)


@cache
def chile(method):
    return fit(season("chile-2020"), method, hold_out=5)


@cache
def thesis(with_statistics):
    results = load(season("premier-league-2011-12"), ReadOptions(statistics=real("team-stats")))
    return fit(
        results, "rue-salvesen", hold_out="50%", covariates=THESIS_STATISTICS if with_statistics else ()
    )


def ours(model, teams):
    """Return a row of attack and defence for each team."""
    effects = model.effects()
    return np.array([[effects.attack[team].mean, effects.defence[team].mean] for team in teams])


def theirs(table):
    """Return a paper's effects as we give them: centred, with a higher defence better."""
    effects = np.array(list(table.values())) * [1, 1 if table is published.CHILE_EFFECTS else -1]
    return effects - effects.mean(0)


def correlations(model, table):
    return [np.corrcoef(*pair)[0, 1] for pair in zip(ours(model, table).T, theirs(table).T, strict=True)]


def table_3():
    """Return our chances of a home win, a draw and an away win for each of Cengiz et al.'s six matches."""
    model = cengiz()
    return dict(zip(((m.home, m.away) for m in model.held_out.matches), model.probabilities(), strict=True))


def best_attacks(model, count=5):
    attack = model.effects().attack
    return sorted(attack, key=lambda team: -attack[team].mean)[:count]
