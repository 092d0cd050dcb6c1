"""Turns two names into a fixture between rated teams, with the date and competition that make it so."""

import itertools
from collections.abc import Collection, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import Match
from xgstream.teams.evidence import date_of
from xgstream.teams.lookup import Directory
from xgstream.teams.squads import club_of, squad_of
from xgstream.teams.terms import Competition, Team


class _Candidate(Struct, frozen=True):
    """A team that a name may mean."""

    id: str
    tier: int  # from 0, the likeliest
    team: Team
    squad: str  # such as " women", or empty for senior men
    scale: str
    competition: Competition  # its league, or else the last in which it played
    date: str  # of its rating, or empty
    since: str  # the date of its bundled rating, if it has no other
    has_namesake: bool


class Fixtures:
    """It remembers what each name may mean, as a list of fixtures repeats them."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._candidates: dict[tuple[str, str | None], list[_Candidate]] = {}
        self._settings: dict[str, list[str]] = {"": []}  # the ids of the competitions with each name

    def upcoming(
        self, match: Match, new: Collection[str], date: str | None, competition: str | None
    ) -> Match:
        """Do the work of `TeamRatings.upcoming`."""
        directory, names = self._directory, [match.home, match.away]
        if new:
            newcomers = {directory.key_of(team) for team in new}
            names = [name for name in names if directory.key_of(name) not in newcomers]
        if competition:
            setting = [group.competition for group in directory.groups(competition)]
        elif (name := match.competition or "") in self._settings:
            setting = self._settings[name]
        else:
            setting = self._settings[name] = directory.competitions_called(name)
        sides = self._opponents(names, None if competition else squad_of(match), setting)

        changes = {} if setting and not competition else self._placing(match, sides, setting)
        kickoff = match.kickoff or date
        if not kickoff:
            kickoff = max([side.date for side in sides], default=date_of(directory.world.day)) or None
            changes["missing"] = ("date",)
        for name, side in zip(names, sides, strict=True):
            if (kickoff or "") < side.since:
                raise directory.too_early(name, side.id)
        return replace(match, kickoff=kickoff, **changes) if changes or kickoff != match.kickoff else match

    def _placing(self, match: Match, sides: Sequence[_Candidate], setting: Sequence[str]) -> dict[str, Any]:
        """Return the fields under which the ratings will take the names as these teams."""
        if setting or any(side.squad or side.has_namesake for side in sides):
            venue = self._directory.world.competitions[setting[0]] if setting else sides[0].competition
            is_tie = not venue.cup and any(side.competition is not venue for side in sides)
            return {
                "competition": venue.name,
                "country": venue.country,
                "gender": "women" if any("women" in side.squad for side in sides) else match.gender,
                "knockout": match.knockout or is_tie,
            }
        if sides and sides[0].scale != sides[-1].scale and (sides[0].since or sides[-1].since):
            return {"competition": "Friendly"}  # else one would be taken to share only a name
        # An unknown name would start a new competition, so the fixture goes in that of its teams.
        return {"competition": None, "country": None} if match.competition or match.country else {}

    def _opponents(self, names: list[str], squad: str | None, setting: list[str]) -> Sequence[_Candidate]:
        """Return the teams that names most plausibly mean, taken together. Refuse if there is no telling."""
        options = [self._candidates.get((name, squad)) or self._find(name, squad) for name in names]
        pairs = list(itertools.product(*options))
        if len(pairs) > 1:
            fits = [self._fit(pair, setting) for pair in pairs]
            pairs = [pair for pair, fit in zip(pairs, fits, strict=True) if fit == max(fits)]
            for name, sides in zip(names, zip(*pairs, strict=True), strict=True):
                if len(ids := dict.fromkeys(side.id for side in sides)) > 1:
                    raise self._directory.namesakes(name, ids)
        if names and ("women" in pairs[0][0].squad) != ("women" in pairs[0][-1].squad):
            raise InputError(f"of {names[0]!r} and {names[1]!r}, the model rates only one as a women's side")
        return pairs[0]

    def _fit(self, pair: Sequence[_Candidate], setting: list[str]) -> tuple[int, ...]:
        """Return how well two teams go together, by one test after another."""
        first, last, competitions = pair[0], pair[-1], self._directory.world.competitions
        return (
            first.squad == last.squad,
            sum(side.id in competitions[id].entrants for side in pair for id in setting),
            -first.tier - last.tier,
            first.team.league == last.team.league,
            first.team.country == last.team.country,
            first.scale == last.scale,
        )

    def _find(self, name: str, squad: str | None) -> list[_Candidate]:
        world, found = self._directory.world, []
        for tier, ids in enumerate(self._directory.tiers_called(name, squad)):
            for id in ids:
                team = world.teams[id]
                competition = world.competitions[team.league or team.last or ""]
                days = [day for day in (team.day, team.bundled, competition.day) if day is not None]
                candidate = _Candidate(
                    id,
                    tier,
                    team,
                    squad=team.key.removeprefix(club_of(team.key)),
                    scale=world.strengths.scale_of(id),
                    competition=competition,
                    date=date_of(max(days, default=None)) or "",
                    since="" if world.is_own(id) else date_of(team.bundled) or "",
                    has_namesake=sum(world.teams[it].key == team.key for it in ids) > 1,
                )
                found.append(candidate)
        self._candidates[name, squad] = found
        return found
