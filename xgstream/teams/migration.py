"""The ratings' part of a version 1 model or checkpoint, in today's form.

Version 1 kept a Gaussian for each competition, over attack, defence, form and finishing, and no evidence.
It becomes the state that the filter starts from, with strength = (attack + defence) / 2 and
openness = (attack − defence) / 2. A team that was in several competitions keeps its rating from the league in
which it played last.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
import scipy.linalg

from xgstream.events import Match, Statistics
from xgstream.numerics.jit import Floats
from xgstream.storage.files import unpack_array
from xgstream.storage.settings import DATA
from xgstream.teams import added_time
from xgstream.teams.evidence import Chances, Evidence, Fixture
from xgstream.teams.filtering import Entry
from xgstream.teams.kalman import Normal
from xgstream.teams.names import team_key
from xgstream.teams.ratings import BEFORE_ALL_DATES, SavedRatings
from xgstream.teams.squads import is_cup, plain_name, side_keys
from xgstream.teams.strengths import Pool
from xgstream.teams.terms import BREAK_DAYS, Competition, Team
from xgstream.teams.world import SavedWorld

Stored = dict[str, Any]

_SHARED_TERMS = 3  # base, home and conversion, which the covariates' effects follow
_LEVEL_SD = 0.25


def migrate_team_settings(settings: Stored) -> Stored:
    """Return the sections of the settings that belong to the ratings."""
    return {name: _settings(settings[name]) for name in ("teams", "priced_teams")}


def _settings(old: Stored) -> Stored:
    share = math.sqrt((1 + old["correlation"]) / 2)
    motion = {
        "start_sd": share * old["start_sd"],
        "newcomer_mean": old["promoted_mean"],
        "newcomer_sd": share * old["promoted_sd"],
        "drift": share * old["drift"],
        "break_sd": share * old["break_sd"],
        "openness_ratio": math.sqrt(1 - share**2) / share,
        "goal_response": 1.0,
    }
    added = {
        "adjusted_xg": old["threat"],
        "without_league": motion,
        "level_sd": _LEVEL_SD,
        "level_drift": 0.03,
        "division_gap": 0.3,
        "division_sd": 0.15,
        "goal_dispersion": 1.0,
        "totals_stretch": 1.0,
        "totals_goal_share": 0.25,
        "totals_dispersion": old["threat"]["dispersion"],
    }
    return old | motion | added


def migrate_expectation(expectation: Stored) -> Stored:
    mean, covariance = unpack_array(expectation["mean"]), unpack_array(expectation["covariance"])
    return expectation | {
        "mean": mean.tolist(),
        "covariance": covariance[np.triu_indices(2)].tolist(),
        "log_xg_per_goal": expectation["threat_per_goal"],
    }


def migrate_ratings(model: Stored, entries: Sequence[Stored] = (), moment: int = 0) -> SavedRatings:
    """Return the stored ratings. A checkpoint has `entries` too, for the matches still open to correction."""
    aliases = {team_key(alias): team_key(name) for alias, name in model["aliases"].items()}
    migrated, latest = [], BEFORE_ALL_DATES
    for entry in entries:
        evidence, (started, _, key) = _evidence(entry["evidence"], aliases), entry["rank"]
        day = evidence.fixture.day
        latest = latest if day is None else max(day, latest)
        migrated.append(
            Entry(
                key, latest if day is None else day, started if day is None else -1, entry["ended"], evidence
            )
        )
    origin = _world(model["pools"], aliases)
    return SavedRatings(tuple(model["covariates"]), aliases, origin, model["matches"], migrated, moment)


def _keys(names: Sequence[str], competition: str | None, aliases: dict[str, str]) -> tuple[str, str]:
    return side_keys(Match(match="stored", home=names[0], away=names[1], competition=competition), aliases)


def _evidence(old: Stored, aliases: dict[str, str]) -> Evidence:
    fixture, competition = old["fixture"], old["fixture"]["competition"]
    keys, cup = _keys(fixture["names"], competition, aliases), is_cup(competition or "")
    return Evidence(
        Fixture(
            keys,
            fixture["names"],
            competition,
            fixture["day"],
            fixture["neutral"],
            fixture["season"],
            cup=cup,
        ),
        goals=old["goals"],
        chances=msgspec.convert(old["chances"], tuple[Chances, Chances] | None),
        shots=old["shots"],
        market=old["market"],
        statistics=msgspec.convert(old["statistics"], Statistics | None),
        late_shots=old["late_shots"],
    )


def _world(pools: Sequence[Stored], aliases: dict[str, str]) -> SavedWorld:
    ids = [plain_name(pool["name"]) if pool["name"] else f"/{number}" for number, pool in enumerate(pools)]
    places: dict[
        str, list[tuple[int, str]]
    ] = {}  # of each team: the pools that hold it, and its old key there
    for number, pool in enumerate(pools):
        for old_key, team in pool["teams"].items():
            key = _keys((team["name"], "\0"), pool["name"], aliases)[0]
            places.setdefault(key, []).append((number, old_key))

    team_ids: list[dict[str, str]] = [{} for _ in pools]
    rated: list[dict[str, str]] = [
        {} for _ in pools
    ]  # the old keys that each pool rates, with their new keys
    namesakes: dict[str, tuple[str, ...]] = {}
    for key, held in places.items():
        held.sort(key=lambda place: _claim(pools[place[0]], place[1]), reverse=True)
        for at, (number, old_key) in enumerate(held):
            apart = at > 0 and _is_another_team(pools[number], old_key, pools[held[0][0]], held[0][1])
            id = team_ids[number][old_key] = f"{key}/{ids[number]}" if apart else key
            if apart:
                namesakes[key] = (*namesakes.get(key, ()), id)
            if apart or at == 0:
                rated[number][old_key] = key

    teams, competitions, joint = {}, {}, []
    for id, pool, new_ids, keys in zip(ids, pools, team_ids, rated, strict=True):
        terms = _terms(pool)
        competitions[id] = competition = _competition(pool, terms, new_ids)
        kept = [at for at, old_key in enumerate(pool["teams"]) if old_key in keys]
        for at, (old_key, team) in enumerate(pool["teams"].items()):
            if old_key in keys:
                openness, form, finishing = (
                    Normal(mean.item(at), spread.item(at)) for mean, spread in terms.own
                )
                teams[new_ids[old_key]] = Team(
                    team["name"],
                    keys[old_key],
                    openness,
                    form,
                    finishing,
                    day=team["day"],
                    matches=team["matches"],
                    league=None if competition.cup else id,
                    last=id,
                    statistics=tuple(team["statistics"]),
                )
        if kept:
            members = tuple(new_ids[old_key] for old_key in pool["teams"] if old_key in keys)
            covariance = terms.covariance[np.ix_(kept, kept)] + _LEVEL_SD**2
            joint.append(Pool(members, terms.strengths[kept], covariance, members[0]))
    day = max((pool["day"] for pool in pools if pool["day"] is not None), default=None)
    return SavedWorld(teams, competitions, tuple(joint), day=day, namesakes=namesakes)


def _claim(pool: Stored, key: str) -> tuple[bool, bool, float, int]:
    """Return how good a claim a pool has to be the one that rates a team."""
    team = pool["teams"][key]
    return (
        not is_cup(pool["name"] or ""),
        team["matches"] >= 5,
        (team["day"] or 0.0) // BREAK_DAYS,
        team["matches"],
    )


def _is_another_team(pool: Stored, key: str, main: Stored, main_key: str) -> bool:
    """Whether a name has a full season in each of two leagues at once."""
    team, other = pool["teams"][key], main["teams"][main_key]
    if is_cup(pool["name"] or "") or team["matches"] < 18:
        return False
    return (
        team["day"] is not None and other["day"] is not None and abs(team["day"] - other["day"]) < BREAK_DAYS
    )


class _Terms(NamedTuple):
    shared: list[Normal]
    strengths: Floats
    covariance: Floats
    own: list[tuple[Floats, Floats]]  # the means and variances of openness, form and finishing


def _terms(pool: Stored) -> _Terms:
    """Return a pool's terms, as independent as they now are, with each match's variance about the same."""
    settings = msgspec.json.decode((DATA / "version-1-settings.json").read_bytes())
    stretch = settings["priced_teams" if pool["priced"] else "teams"]["stretch"]
    mean, covariance, starts = unpack_array(pool["mean"]), unpack_array(pool["covariance"]), []
    for team in pool["teams"].values():
        starts.append(len(mean) if team["rested"] else team["start"])
        if team["rested"]:
            mean = np.r_[mean, unpack_array(team["rested"][0])]
            covariance = scipy.linalg.block_diag(covariance, unpack_array(team["rested"][1]))
    identity, count = np.eye(len(mean)), len(starts)
    attack, defence, form, finishing = (identity[np.array(starts) + term] for term in range(4))
    strength, openness = (attack + defence) / 2, stretch * (attack - defence) / 2

    def spread(rows: Floats) -> Floats:
        """Return the covariance of teams' terms about their mean, which is all that their matches see."""
        centred = rows - rows.mean(0)
        return centred @ covariance @ centred.T * (count / max(count - 1, 1))

    # The old terms' errors partly cancelled, so each part shrinks until the parts add up to the whole.
    parts = stretch**2 * (spread(strength) + spread(form)) + spread(finishing)
    shrink = np.sqrt(
        spread(stretch * (strength + form) + finishing).diagonal() / parts.diagonal().clip(1e-12)
    )
    own = [(openness @ mean, spread(openness).diagonal())]
    own += [(rows @ mean, spread(rows).diagonal() * shrink**2) for rows in (form, finishing)]
    rows = identity[: _SHARED_TERMS + len(pool["scales"])].copy()
    rows[_SHARED_TERMS:] /= stretch
    means = rows @ mean
    rows[0] += 2 * openness.mean(0) / stretch
    joint = rows @ covariance @ rows.T
    variances, rate = joint.diagonal().copy(), [0, 2]  # base and conversion add up to the goal rate
    variances[rate] *= joint[np.ix_(rate, rate)].sum() / variances[rate].sum()
    shared = [Normal(*it) for it in zip(means.tolist(), variances.tolist(), strict=True)]
    joint = spread(strength) * np.outer(shrink, shrink) * (max(count - 1, 1) / count)
    return _Terms(shared, strength @ mean, joint, own)


def _competition(pool: Stored, terms: _Terms, ids: dict[str, str]) -> Competition:
    base, home, conversion, *effects = terms.shared
    by_recency = sorted(pool["teams"].items(), key=lambda item: item[1]["last_match"])
    return Competition(
        pool["name"],
        cup=is_cup(pool["name"] or ""),
        base=base,
        home=home,
        conversion=conversion,
        effects=tuple(effects),
        scales=tuple(pool["scales"]),
        day=pool["day"],
        matches=pool["matches"],
        priced=pool["priced"],
        late_shots=added_time.from_version_1(pool["late_shots"]),
        season=pool["season"],
        table={ids[key]: tuple(row) for key, row in pool["table"].items() if key in ids},
        entrants={ids[key]: (team["last_match"], team["day"]) for key, team in by_recency},
    )
