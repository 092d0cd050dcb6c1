"""From the names that a user types to the teams and leagues in the ratings."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import Match
from xgstream.teams.evidence import Fixture, date_of
from xgstream.teams.names import aliased_key, suggestions
from xgstream.teams.squads import club_of, plain_name, side_key, squad_of
from xgstream.teams.terms import DAYS_A_YEAR, NATIONS, Competition, Team, days_between
from xgstream.teams.world import World

_ACTIVE_DAYS = 4 * DAYS_A_YEAR  # a team without a league is listed for this long after its last match
_MOST_LISTED = 12


class Group(Struct, frozen=True):
    """Teams that are rated together: a league, a cup, or linked teams that have no league."""

    competition: str  # the id of the one whose base rate and home advantage apply
    name: str | None
    teams: tuple[str, ...]  # the ids of its current teams
    day: float | None
    is_league: bool


class Directory:
    """The teams and competitions of one state of the ratings, by name."""

    def __init__(self, world: World, aliases: Mapping[str, str], day: float | None = None) -> None:
        self.world, self._aliases = world, aliases
        self._own: dict[str, list[str]] = defaultdict(list)  # ids by club, of teams in the matches learned
        self._bundled: dict[str, list[str]] = defaultdict(list)
        for id, team in world.teams.items():
            if world.is_own(id):
                self._own[club_of(team.key)].append(id)
            elif id not in world.links and (day is None or day >= (team.bundled or 0.0)):
                self._bundled[club_of(team.key)].append(id)

    def teams_called(self, name: str, squad: str | None = None) -> list[str]:
        """Return the ids of the rated teams that a name may mean, or refuse it with suggestions.

        Teams from the matches learned come before bundled ones and, unless `squad` or the name says
        otherwise, senior men before a club's other sides.
        """
        return self._sides(name, squad)[0]

    def _sides(self, name: str, squad: str | None) -> list[list[str]]:
        """Return the same in tiers, the likeliest first."""
        key, teams = self._key(name, squad), self.world.teams
        own, bundled = (ids.get(club_of(key), []) for ids in (self._own, self._bundled))
        exact = [id for id in own if teams[id].key == key]
        others = [id for id in own if id not in exact] if squad is None and key == club_of(key) else []
        tiers = [it for it in (exact, others, [id for id in bundled if teams[id].key == key]) if it]
        if not tiers:
            raise self._unknown(name)
        return tiers

    def _key(self, name: str, squad: str | None = None) -> str:
        return side_key(aliased_key(name, self._aliases), squad or "", self._aliases)

    def _unknown(self, name: str) -> InputError:
        teams = self.world.teams
        if later := self.world.bundled.get(self._key(name)):
            since = date_of(teams[later[0]].bundled)
            return InputError(
                f"the model has no rating for {name!r} there, or before its bundled one of {since}"
            )
        own, bundled = (
            {teams[id].name for ids in it.values() for id in ids} for it in (self._own, self._bundled)
        )
        if not (own or bundled):
            return InputError(
                f"the model has no rating for {name!r}, or any team: first `learn` some matches"
            )
        close = " or ".join(map(repr, suggestions(name, own) or suggestions(name, bundled)))
        advice = f"; did you mean {close}?" if close else "" if own else ": first `learn` some of its matches"
        return InputError(f"the model has no rating for {name!r}{advice}")

    def groups(self, wanted: str | None = None) -> list[Group]:
        """Return the competition with this name or the league of this team, or else every league.

        The bundled leagues count among every league only until some match has been learned.
        """
        if wanted is not None:
            return self._groups_called(wanted)
        ids = [id for ids in (self._own or self._bundled).values() for id in ids]
        if not ids:
            raise InputError("the model has rated no teams: give a FILE of finished matches, or --model PATH")
        teams, scale_of = self.world.teams, self.world.strengths.scale_of
        leagues = [
            it for id in dict.fromkeys(teams[id].league for id in ids) if id and (it := self.group(id)).teams
        ]
        with_leagues = {scale_of(league.teams[0]) for league in leagues}
        outsiders = {scale_of(id): id for id in ids if scale_of(id) not in with_leagues}
        return leagues + [self.group_of(id) for id in outsiders.values()]

    def _groups_called(self, wanted: str) -> list[Group]:
        if named := self._competitions_called(wanted):
            return [self.group(id) for id in named]
        try:
            ids = self.teams_called(wanted)
        except InputError:
            raise InputError(
                f"no competition or team is called {wanted!r}; {self.listing(self.groups(), wanted)}"
            ) from None
        if len(ids) > 1:
            raise self._namesakes(wanted, ids)
        return [self.group_of(ids[0])]

    def _competitions_called(self, wanted: str) -> list[str]:
        """A country may come before the name, as in "England Premier League", or stand for its leagues."""
        name, found = plain_name(wanted), defaultdict(list)
        for id, it in self.world.competitions.items():
            plain = plain_name(it.name or "")
            if it.name and name in (plain, f"{it.country} {plain}") and (self._bundled or not it.bundled):
                found[it.bundled].append(id)
        return found[False] or found[True]

    def group(self, id: str) -> Group:
        """Return a competition's current teams."""
        competition = self.world.competitions[id]
        members = self.world.members(id)
        is_league = bool(members) and not competition.cup
        if competition.bundled or not is_league:
            members = competition.teams()
        return Group(id, competition.name, tuple(members), competition.day, is_league)

    def group_of(self, id: str) -> Group:
        """Return a team's league or, if it has none, all the teams that it is linked to."""
        world, team = self.world, self.world.teams[id]
        if team.league:
            return self.group(team.league)
        linked = {it: world.teams[it] for it in world.teams if world.strengths.are_linked(id, it)}
        day = max((it.day for it in linked.values() if it.day is not None), default=None)
        active = tuple(it for it in linked if days_between(linked[it].day, day, 0.0) <= _ACTIVE_DAYS)
        played = Counter(linked[it].last or "" for it in active)
        ((commonest, _),) = played.most_common(1)
        name = world.competitions[commonest].name if len(played) == 1 else None
        return Group(commonest, "National teams" if id.startswith(NATIONS) else name, active, day, False)

    def whole_scale(self, group: Group) -> Group:
        """Return one group of the teams in all the leagues that are linked to this one."""
        scale_of = self.world.strengths.scale_of
        linked = [it for it in self.groups() if scale_of(it.teams[0]) == scale_of(group.teams[0])]
        if group not in linked or len(linked) == 1:
            return group
        teams = tuple(dict.fromkeys(id for it in linked for id in it.teams))
        day = max((it.day for it in linked if it.day is not None), default=None)
        return Group(linked[0].competition, "All linked leagues", teams, day, False)

    def matches_of(self, group: Group) -> Callable[[Fixture], bool]:
        """Return a test of whether a match is one of a group's own, in any season."""
        world, competition = self.world, self.world.competitions[group.competition]
        leagues = [
            it for it in world.competitions.values() if not (it.cup or it.bundled or it is competition)
        ]
        rivals = {id for it in leagues if it.name or it.is_established() for id in it.entrants}
        ours = {world.teams[world.id_of(id)].key for id in competition.entrants}
        strangers = {world.teams[world.id_of(id)].key for id in rivals} - ours
        name = plain_name(group.name or "")

        def is_ours(fixture: Fixture) -> bool:
            if fixture.competition and competition.name and not competition.bundled:
                same_country = (
                    None in (fixture.country, competition.country) or fixture.country == competition.country
                )
                return (
                    plain_name(fixture.competition) == name
                    and same_country
                    and not (fixture.cup and group.is_league)
                )
            if fixture.competition and not competition.bundled:
                return False
            return not fixture.cup and strangers.isdisjoint(fixture.keys)

        return is_ours

    def is_whole(self, group: Group) -> bool:
        """Whether a group is more than a piece. Early on, a league without a name is several small ones."""
        return bool(group.name) or self.world.competitions[group.competition].is_established()

    def leagues_of(self, keys: Collection[str], name: str) -> list[Group]:
        """Return the leagues learned that have this name, or in which most of these teams now play."""
        world, named = self.world, self._competitions_called(name)
        today = world.day or 0.0

        def is_theirs(league: Competition) -> bool:
            current = {world.teams[world.id_of(id)].key for id in league.teams()}
            return (
                2 * len(current.intersection(keys)) > len(keys)
                and today - (league.day or today) < DAYS_A_YEAR
            )

        leagues = {id: it for id, it in world.competitions.items() if not (it.cup or it.bundled)}
        return [self.group(id) for id, league in leagues.items() if id in named or is_theirs(league)]

    def placed_in(self, group: Group, fixture: Fixture) -> Fixture:
        """Return a fixture as one of a group's own."""
        competition = self.world.competitions[group.competition]
        return replace(fixture, competition=competition.name, country=competition.country)

    def team(self, id: str) -> Team:
        return self.world.teams[id]

    def has_had(self, group: Group, id: str) -> bool:
        """Whether a team is or ever was in a group."""
        return id in group.teams or id in self.world.competitions[group.competition].entrants

    def league_name(self, id: str) -> str | None:
        league = self.world.teams[id].league
        return league and self.label(league)

    def league_label(self, key: str) -> str:
        team = self.world.teams.get(self.world.id_of(key))
        return self.label(league) if team and (league := team.league or team.last) else "other"

    def label(self, competition: str) -> str:
        """Return a competition's name, which goes by one of its teams if it has none."""
        found = self.world.competitions[competition]
        if found.name:
            return found.name
        teams = (self.world.teams[id] for id in found.entrants if id in self.world.teams)
        return f"{min(teams, key=lambda team: (-team.matches, team.name)).name}'s league"

    def listing(self, groups: Sequence[Group], like: str | None = None) -> str:
        """Say what --competition could be. A team stands for a competition that has no name."""
        names = [self._choice(group, groups) for group in groups]
        names = (like and suggestions(like, names)) or sorted(names)[:_MOST_LISTED]
        return f"--competition takes a name or any of its teams, such as {' or '.join(map(repr, names))}"

    def _choice(self, group: Group, among: Sequence[Group]) -> str:
        country = self.world.competitions[group.competition].country
        if group.name and country and sum(it.name == group.name for it in among) > 1:
            return f"{country.title()} {group.name}"
        teams = [self.world.teams[id] for id in group.teams]
        return group.name or min(teams, key=lambda team: len(self._own.get(club_of(team.key), ()))).name

    def _namesakes(self, name: str, ids: Iterable[str]) -> InputError:
        groups = [self.group_of(id) for id in ids]
        choices = " or ".join(repr(self._choice(group, groups)) for group in groups)
        return InputError(f"{len(groups)} teams are called {name!r}: choose with --competition {choices}")

    def upcoming(
        self, match: Match, new: Collection[str], date: str | None, competition: str | None
    ) -> Match:
        """Do the work of `TeamRatings.upcoming`."""
        world, newcomers = self.world, {self._key(team) for team in new}
        chosen = self.groups(competition) if competition else []
        setting = [it.competition for it in chosen] or self._competitions_called(match.competition or "")
        names = [name for name in (match.home, match.away) if self._key(name) not in newcomers]
        ids = self._opponents(names, None if chosen else squad_of(match), setting)
        teams = [world.teams[id] for id in ids]
        played_in = [world.competitions[id] for team in teams if (id := team.league or team.last)]

        if not match.kickoff:
            days = [it.day for it in played_in] + [it.day for it in teams] + [it.bundled for it in teams]
            latest = date_of(max((day for day in days if day is not None), default=world.day))
            match = replace(match, kickoff=date or latest, missing=() if date else ("date",))
        for id, name, team in zip(ids, names, teams, strict=True):
            if not world.is_own(id) and (match.kickoff or "") < (since := date_of(team.bundled) or ""):
                raise InputError(f"the model has no rating for {name!r} before its bundled one of {since}")

        if setting and not chosen:
            return match
        # Any other name would start a new competition, so the fixture is put in that of its teams.
        match = replace(match, competition=None, country=None)
        if not teams:
            return match
        venue = world.competitions[setting[0]] if setting else played_in[0]
        if any(team.key != club_of(team.key) or self._has_namesake(team.key) for team in teams) or chosen:
            apart = len({team.league for team in teams}) > 1 or any(it is not venue for it in played_in)
            gender = "women" if " women" in teams[0].key.removeprefix(club_of(teams[0].key)) else match.gender
            match = replace(match, competition=venue.name, country=venue.country, gender=gender)
            match = replace(match, knockout=match.knockout or (apart and not venue.cup))
        return match

    def _has_namesake(self, key: str) -> bool:
        ids = self._own.get(club_of(key)) or self._bundled.get(club_of(key), [])
        return sum(self.world.teams[id].key == key for id in ids) > 1

    def _opponents(
        self, names: Sequence[str], squad: str | None, setting: Collection[str]
    ) -> tuple[str, ...]:
        """Return the teams that names most plausibly mean, taken together. Refuse if there is no telling."""
        world = self.world
        options = [
            [(id, tier) for tier, ids in enumerate(self._sides(name, squad)) for id in ids] for name in names
        ]

        def fit(pair: tuple[tuple[str, int], ...]) -> tuple[bool, int, int, bool, bool, bool]:
            ids, teams = [id for id, _ in pair], [world.teams[id] for id, _ in pair]
            return (
                len({team.key.removeprefix(club_of(team.key)) for team in teams}) < 2,
                sum(id in world.competitions[it].entrants for id in ids for it in setting),
                -sum(tier for _, tier in pair),
                len({team.league for team in teams}) < 2,
                len({team.country for team in teams}) < 2,
                len({world.strengths.scale_of(id) for id in ids}) < 2,
            )

        fits = {tuple(id for id, _ in pair): fit(pair) for pair in product(*options)}
        best = max(fits.values())
        if not best[0]:
            raise InputError(f"{' and '.join(map(repr, names))} are not rated as sides of one gender and age")
        pairs = [pair for pair in fits if fits[pair] == best]
        for name, ids in zip(names, zip(*pairs, strict=True), strict=True):
            if len(set(ids)) > 1:
                raise self._namesakes(name, dict.fromkeys(ids))
        return pairs[0]
