"""A league's table as it stands, with the scores in play, and where each team may finish from there."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from xgstream.errors import InputError
from xgstream.league.schedule import MOST_TEAMS, Played, Season, season_starts, still_to_meet
from xgstream.league.simulation import simulate
from xgstream.league.standings import Rules
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.evidence import Fixture, date_of
from xgstream.teams.squads import plain_name
from xgstream.updates import Band

_MEETINGS = 2
_MATCHES_TO_KNOW_THE_TEAMS = 2  # each, on average


class Standing(Struct, frozen=True):
    """One team's row. The three chances are None while the league's teams or fixtures are unknown."""

    team: str
    position: int
    played: int
    points: int
    goal_difference: int
    position_before: int  # without the matches in play
    in_play: bool
    title: Band | None
    top: Band | None
    relegation: Band | None


class AsItStands(Struct, frozen=True):
    """A league's table, with each match in play counted at its present score."""

    competition: str
    season: str | None
    remaining: int | None  # the fixtures not yet begun
    teams: list[Standing]  # from first to last
    notes: list[str]  # what it rests on, and what it does not know


def as_it_stands(
    model: Model,
    states: Iterable[MatchState],
    competition: str,
    *,
    top: int = 4,
    relegated: int = 3,
    runs: int = 2000,
) -> AsItStands:
    """Return the table of this season's results that the model holds, and of the matches in play.

    What remains is taken to be a double round robin. The model is not changed.

    Args:
        model: The model that the matches are tracked with.
        states: The tracker's matches, of any competition.
        competition: A league's name, or one of its teams.
        top: The number of places at the top that count.
        relegated: The number of places that go down.
        runs: How many times to simulate the rest of the season.
    """
    name, season = _this_season(model, list(states), competition)
    names, notes = season.names(), [_basis(season)]
    chances: dict[str, tuple[Band | None, ...]] = dict.fromkeys(names.values(), (None, None, None))
    remaining = _remaining(season, notes)
    if remaining is not None:
        outlook = simulate(model, season._replace(remaining=remaining), Rules(), {}, runs)
        chances = {
            it["team"]: (it["title"], it["top"], it["relegation"]) for it in outlook.table(top, relegated)
        }

    keys = sorted(names, key=names.__getitem__)
    now, before = _table(keys, season.as_it_stands()), _table(keys, season.played)
    playing = {key for fixture, _ in season.in_play for key in fixture.keys}
    rows = [
        Standing(names[key], *now[key], before[key][0], key in playing, *chances[names[key]]) for key in keys
    ]
    label, count = season.fixtures()[-1].season, None if remaining is None else len(remaining)
    return AsItStands(name, label, count, sorted(rows, key=lambda row: row.position), notes)


def _this_season(model: Model, states: Sequence[MatchState], competition: str) -> tuple[str, Season]:
    """Return the league's name, and what is known of its latest season."""
    ratings, view = model.ratings, model.ratings.view()
    unended = [(ratings.fixture(it.header), it) for it in states if not (it.end or it.header.postponed)]
    named = [it for it, _ in unended if plain_name(it.competition or "") == plain_name(competition)]
    if named and not any(it.cup for it in named):
        # Its results may have come from a source that calls it something else.
        keys = {key for fixture in named for key in fixture.keys}
        leagues = view.leagues_of(keys, competition)
    else:
        leagues = [] if named else [it for it in view.groups(competition)[:1] if it.is_league]
        if not leagues:
            raise InputError(f"{competition!r} is a cup, so it has no league table")
    tests = [view.matches_of(league) for league in leagues]

    def is_ours(fixture: Fixture) -> bool:
        return fixture in named or any(test(fixture) for test in tests)

    results = (it for _, it in ratings.items() if it.fixture not in view.misdated)
    played = [(it.fixture, it.score) for it in results if is_ours(it.fixture)]
    in_play = [(it, state.forecast()) for it, state in unended if is_ours(it) and state.events]
    listed = [it for it, state in unended if is_ours(it) and not state.events]
    if not (played or in_play or listed):
        raise InputError(f"the model holds no results of {competition!r}: learn or `update` them first")
    start = season_starts(Season(played, in_play, listed).fixtures(), _MEETINGS)[-1]
    name = competition if named else view.label(leagues[0].competition)
    return name, Season(played[start:], in_play, listed)


def _basis(season: Season) -> str:
    if not season.played:
        return "No earlier result of this season is known: `xgstream update` or `learn` adds them."
    first, last = (date_of(season.played[at][0].day) for at in (0, -1))
    dates = f", from {first} to {last}" if first and last else ""
    return f"It counts the {len(season.played):,} results known{dates}, and no deductions."


def _remaining(season: Season, notes: list[str]) -> list[Fixture] | None:
    """Return the fixtures not yet begun, or else note why they are unknown."""
    names, fixtures = season.names(), season.fixtures()
    if 2 * len(fixtures) < _MATCHES_TO_KNOW_THE_TEAMS * len(names):
        notes.append("Too few matches are known to tell who is in the league, so no chances are given.")
        return None
    try:
        unlisted = still_to_meet(names, fixtures, _MEETINGS)
    except InputError:
        notes.append(f"It is not a double round robin of up to {MOST_TEAMS} teams, so no chances are given.")
        return None
    last = season.played[-1][0] if season.played else fixtures[-1]  # whose competition the ratings know best
    return [it.in_competition_of(last) for it in (*season.remaining, *unlisted)]


def _table(keys: list[str], results: Sequence[Played]) -> dict[str, tuple[int, int, int, int]]:
    """Return each team's position, matches, points and goal difference. A dead heat keeps the keys' order."""
    index, count = {key: at for at, key in enumerate(keys)}, len(keys)
    teams = np.array([[index[key] for key in it.keys] for it, _ in results], np.int64).reshape(-1, 2)
    scores = np.array([score for _, score in results], np.int64).reshape(1, -1, 2)
    points, positions = Rules().rank(teams, scores, np.zeros(count), -np.arange(count, dtype=float)[None])
    played = np.bincount(teams.ravel(), minlength=count)
    margins = np.bincount(teams.ravel(), (scores - scores[..., ::-1]).ravel(), count)
    rows = np.c_[positions[0] + 1, played, points[0], margins].astype(int).tolist()
    return dict(zip(keys, map(tuple, rows), strict=True))
