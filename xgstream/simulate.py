"""Made-up matches, played out by the bundled model: for demos, tests and benchmarks."""

import functools
import math
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from xgstream.events import (
    ASSISTS,
    SIDES,
    Clock,
    End,
    Event,
    Match,
    OwnGoal,
    Play,
    RedCard,
    Shot,
    Tally,
    XgTotals,
    is_goal,
)
from xgstream.feeds.record import Record
from xgstream.match import clock
from xgstream.match.red_cards import card_effects
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.shots import features
from xgstream.shots.encoding import BODY_CODES, SITUATION_CODES
from xgstream.shots.shot_types import shot_type_frequencies
from xgstream.storage.settings import fitted_settings

TEAMS = (
    "Northbridge", "Eastvale", "Westmarch", "Southhaven", "Oakmere", "Ironford", "Lakeshore", "Stonewick",
    "Redcliff", "Ashgrove", "Millbrook", "Highmoor", "Ferncastle", "Saltmarsh", "Kingsreach", "Wolfden",
    "Brightwater", "Thornfield", "Coldharbour", "Elmstead",
)  # fmt: skip
_LEAGUE, _DEMO_DAY = "Simulated League", date(2026, 8, 15)
_DEMO_STRENGTHS = (0.15, 0.1, 0.25, 0.05, 0.0, 0.0, -0.05, -0.1, -0.15, -0.25)
_OWN_GOAL_SHARE = 0.03
_RED_CARDS_A_SIDE = 0.09
_BANK_SIZE = 3000


@functools.cache
def _bank() -> tuple[list[dict[str, Any]], Floats, Floats]:
    """Return plausible shots, with their cumulative weights as misses and as goals."""
    random, model = np.random.default_rng(0), Model.bundled()
    bodies, situations = list(BODY_CODES), list(SITUATION_CODES)
    shots: list[dict[str, Any]] = []
    while len(shots) < _BANK_SIZE:
        distance = random.normal(25, 4.5) if random.random() < 0.38 else random.gamma(6.5, 2.0)
        bearing = random.normal(0, 0.55)
        x, y = round(105 - distance * math.cos(bearing), 1), round(34 + distance * math.sin(bearing), 1)
        if 50 < x < 104.5 and 2 < y < 66:
            place: dict[str, Any] = {"x": x, "y": y} if random.random() > 0.012 else {"x": 94.0, "y": 34.0}
            probe = Shot(match="probe", minute=0, team="home", goal=False, **place)
            zones = features.zones_of(model.shots.encode([probe], [0], "understat"))[0]
            shares = np.tensordot(zones, shot_type_frequencies(), 1)
            kind = np.unravel_index(random.choice(shares.size, p=shares.ravel() / shares.sum()), shares.shape)
            body, situation, assist, assisted = map(int, kind)
            described = {"body": bodies[body], "situation": situations[situation], "assist": ASSISTS[assist]}
            shots.append({**place, **described, "assisted": bool(assisted)})
    xg = np.array(
        [model.xg(Shot(match="probe", minute=45, team="home", goal=False, **it)).mean for it in shots]
    )
    return shots, (1 - xg).cumsum(), xg.cumsum()


def play(match: str, log_rates: Sequence[float], random: np.random.Generator) -> list[Event]:
    """Return all that follows the header of a match in which the sides have these log goal rates."""
    settings, (bank, as_miss, as_goal) = fitted_settings().play, _bank()
    profile, threat = clock.profile_of(settings.tempo, clock.USUAL_STOPPAGE), settings.listed_shots
    busy = _correlated(threat.noise_sd, threat.noise_correlation, random)
    misses = [as_miss[-1] / as_goal[-1] * math.exp(log_rates[side] + busy[side]) for side in (0, 1)]
    events: list[Event] = []
    lead, extra_players, carded = 0, 0, 0.0
    for period in (1, 2):
        minute, whistle = (
            45.0 * (period - 1),
            round(clock.whistle(profile.stoppage, period, random.random()), 2),
        )
        while minute < whistle:
            effects = settings.late_effects if minute >= clock.LATE_MINUTE else settings.early_effects
            tempo, steady_until = clock.pace(profile, period, minute)
            rates = []  # of a goal, a miss and a red card, for each side
            for side, cards in enumerate(card_effects(extra_players, lead, carded, settings)):
                state = min(max(lead * (1 - 2 * side), -2), 2)
                goals = math.exp(log_rates[side] + effects[2 + state] + cards)
                pressing = math.exp(threat.lead * min(max(state, -1), 1) + cards)
                rates += [goals, misses[side] * pressing, _RED_CARDS_A_SIDE]
            minute += random.exponential() / (tempo * sum(rates))
            if minute >= min(steady_until, whistle):
                minute = min(steady_until, whistle)
                continue
            point, choice = random.random() * sum(rates), 0
            while (point := point - rates[choice]) > 0 and choice < len(rates) - 1:
                choice += 1
            side, kind = divmod(choice, 3)
            common: Any = {"match": match, "id": str(len(events) + 1), "period": period, "team": SIDES[side]}
            common["minute"] = math.floor(minute * 100) / 100
            happening: Play
            if kind == 2:
                happening, extra_players, carded = RedCard(**common), extra_players - (1 - 2 * side), minute
            elif kind == 0 and random.random() < _OWN_GOAL_SHARE:
                happening = OwnGoal(**common)
            else:
                weights = as_miss if kind else as_goal
                happening = Shot(
                    **common, **bank[weights.searchsorted(random.random() * weights[-1])], goal=not kind
                )
            lead += is_goal(happening) * (1 - 2 * side)
            events.append(happening)
        events.append(Clock(match=match, period=period, minute=whistle))
    return [*events, End(match=match)]


def _correlated(sd: float, correlation: float, random: np.random.Generator) -> tuple[float, float]:
    """Return two log-normal factors with mean 1, as logs."""
    first, other = random.standard_normal(2).tolist()
    second = correlation * first + math.sqrt(1 - correlation**2) * other
    return sd * first - sd**2 / 2, sd * second - sd**2 / 2


def _play_on_the_day(match: str, log_rates: Sequence[float], seed: Sequence[int]) -> list[Event]:
    random, settings = np.random.default_rng(seed), fitted_settings().play
    form = _correlated(settings.day_sd, settings.day_correlation, random)
    return play(match, (log_rates[0] + form[0], log_rates[1] + form[1]), random)


def _pairings(count: int, week: int) -> Iterator[tuple[int, int]]:
    """Yield the home and away teams of one round of a double round robin, by the circle method."""
    circle = [0, *np.roll(np.arange(1, count), week).tolist()]
    for slot in range(count // 2):
        swapped = (slot + (week >= count - 1) if slot else week) % 2  # the return match changes venue
        yield (circle[-1 - slot], circle[slot]) if swapped else (circle[slot], circle[-1 - slot])


def demo_past() -> list[Event]:
    """Return two seasons of results and xG totals that lead up to the demo match, for a model to learn."""
    random, teams = np.random.default_rng(0), TEAMS[:10]
    weeks = 2 * (len(teams) - 1)
    events: list[Event] = []
    for week in range(2 * weeks):
        kickoff = (_DEMO_DAY - timedelta(weeks=2 * weeks - week)).isoformat()
        for home, away in _pairings(len(teams), week % weeks):
            gap, id = _DEMO_STRENGTHS[home] - _DEMO_STRENGTHS[away], f"past-{len(events) // 2 + 1}"
            xg = random.gamma(8, np.exp((0.38 + gap, 0.14 - gap)) / 8)
            events += (
                Match(match=id, home=teams[home], away=teams[away], competition=_LEAGUE, kickoff=kickoff),
                End(match=id, score=Tally(*random.poisson(xg).tolist()), xg=XgTotals(*xg.round(2).tolist())),
            )
    return events


def league(
    seasons: int = 1,
    teams: Sequence[str] = TEAMS,
    *,
    seed: int = 0,
    competition: str = _LEAGUE,
    first_kickoff: datetime = datetime(2026, 8, 15, 12),
) -> list[Record]:
    """Return double round robins of an even number of teams, a round a week; `feeds.merge` streams them."""
    random, count = np.random.default_rng(seed), len(teams)
    records: list[Record] = []
    strengths = random.multivariate_normal((0, 0), 0.19**2 * np.array([[1, 0.6], [0.6, 1]]), count)
    for season in range(seasons):
        opening = first_kickoff + timedelta(weeks=52 * season)
        for week in range(2 * (count - 1)):
            strengths = 0.999 * strengths + random.normal(0, 0.009, strengths.shape)
            for slot, (home, away) in enumerate(_pairings(count, week)):
                header = Match(
                    match=f"sim{seed}-{len(records) + 1}",
                    home=teams[home],
                    away=teams[away],
                    competition=competition,
                    season=str(opening.year),
                    kickoff=(opening + timedelta(weeks=week, hours=3 * (slot % 3))).isoformat(),
                )
                log_rates = (strengths[[home, away], 0] - strengths[[away, home], 1] + (0.38, 0.14)).tolist()
                events = functools.partial(_play_on_the_day, header.match, log_rates, (seed, len(records)))
                records.append(Record(header, events))
    return sorted(records, key=lambda record: record.match.kickoff or "")
