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

_Setting = tuple[str, ...]  # the ids of the competitions that a fixture may be in


class _Candidate(Struct, frozen=True):
    """A team that a name may mean."""

    name: str
    id: str
    entered: int  # in how many of the setting's competitions it has played
    tier: int  # from 0, the likeliest
    team: Team
    squad: str  # such as " women", or empty for senior men
    scale: str
    competition: Competition  # its league, or else the last in which it played
    date: str  # of its rating, or empty
    since: str  # the date of its bundled rating, if it has no other
    needs_placing: bool  # its name alone would be taken for a namesake, or for the senior men

    def outranks(self, other: "_Candidate") -> bool:
        """Whether it fits better than the other, whoever the opponent is."""
        return self.squad == other.squad and (self.entered, -self.tier) > (other.entered, -other.tier)


class Fixtures:
    """It remembers what each name may mean, as a list of fixtures repeats them."""

    def __init__(self, directory: Directory) -> None:
        self._directory = directory
        self._candidates: dict[tuple[str, str | None, _Setting], list[_Candidate]] = {}
        self._settings: dict[tuple[str | None, str | None], _Setting] = {}

    def upcoming(
        self, match: Match, new: Collection[str], date: str | None, competition: str | None
    ) -> Match:
        """Do the work of `TeamRatings.upcoming`."""
        directory, names = self._directory, [match.home, match.away]
        if new:
            newcomers = {directory.key_of(team) for team in new}
            names = [name for name in names if directory.key_of(name) not in newcomers]
        setting = self._setting(competition, match.competition)
        sides = self._opponents(names, None if competition else squad_of(match), setting) if names else ()

        changes = {} if setting and not competition else self._placing(match, sides, setting)
        kickoff = match.kickoff or date
        if not kickoff:
            kickoff = (max(sides[0].date, sides[-1].date) or None) if sides else date_of(directory.world.day)
            changes["missing"] = ("date",)
        for side in sides:
            if (kickoff or "") < side.since:
                raise directory.too_early(side.name, side.id)
        return replace(match, kickoff=kickoff, **changes) if changes or kickoff != match.kickoff else match

    def _setting(self, chosen: str | None, own: str | None) -> _Setting:
        """Return the competitions meant by the user's choice, or else by the match's own name for one."""
        if (chosen, own) not in self._settings:
            if chosen:
                ids = [group.competition for group in self._directory.groups(chosen)]
            else:
                ids = self._directory.competitions_called(own or "")
            self._settings[chosen, own] = tuple(ids)
        return self._settings[chosen, own]

    def _placing(self, match: Match, sides: Sequence[_Candidate], setting: _Setting) -> dict[str, Any]:
        """Return the fields under which the ratings will take the names as these teams."""
        if setting or (sides and (sides[0].needs_placing or sides[-1].needs_placing)):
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

    def _opponents(self, names: list[str], squad: str | None, setting: _Setting) -> Sequence[_Candidate]:
        """Return the teams that names most plausibly mean, taken together. Refuse if there is no telling."""
        options = [
            self._candidates.get((it, squad, setting)) or self._find(it, squad, setting) for it in names
        ]
        pairs = list(itertools.product(*options))
        if len(pairs) > 1:
            best = max(map(_fit, pairs))
            pairs = [pair for pair in pairs if _fit(pair) == best]
            for name, sides in zip(names, zip(*pairs, strict=True), strict=True):
                # Namesakes within one league are told apart later, by whom each has played.
                if len({side.team.league or side.id for side in sides}) > 1:
                    raise self._directory.namesakes(name, dict.fromkeys(side.id for side in sides))
        if ("women" in pairs[0][0].squad) != ("women" in pairs[0][-1].squad):
            raise InputError(f"of {names[0]!r} and {names[1]!r}, the model rates only one as a women's side")
        return pairs[0]

    def _find(self, name: str, squad: str | None, setting: _Setting) -> list[_Candidate]:
        """Return the teams that a name may mean, less those that would fit no opponent best."""
        world, found = self._directory.world, []
        for tier, ids in enumerate(self._directory.tiers_called(name, squad)):
            for id in ids:
                team = world.teams[id]
                competition = world.competitions[team.league or team.last or ""]
                days = [day for day in (team.day, team.bundled, competition.day) if day is not None]
                marks = team.key.removeprefix(club_of(team.key))
                candidate = _Candidate(
                    name,
                    id,
                    sum(id in world.competitions[it].entrants for it in setting),
                    tier,
                    team,
                    squad=marks,
                    scale=world.strengths.scale_of(id),
                    competition=competition,
                    date=date_of(max(days, default=None)) or "",
                    since="" if world.is_own(id) else date_of(team.bundled) or "",
                    needs_placing=bool(marks) or sum(world.teams[it].key == team.key for it in ids) > 1,
                )
                found.append(candidate)
        kept = [it for it in found if not any(other.outranks(it) for other in found)]
        self._candidates[name, squad, setting] = kept
        return kept


def _fit(pair: Sequence[_Candidate]) -> tuple[int, ...]:
    """Return how well two teams go together, by one test after another."""
    first, last = pair[0], pair[-1]
    return (
        first.squad == last.squad,
        first.entered + last.entered,
        -first.tier - last.tier,
        first.team.league == last.team.league,
        first.team.country == last.team.country,
        first.scale == last.scale,
    )
