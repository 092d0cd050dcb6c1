"""From the names that a user types to the teams and leagues in the ratings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from xgstream.errors import InputError
from xgstream.teams.evidence import date_of
from xgstream.teams.names import aliased_key, suggestions
from xgstream.teams.squads import club_of, plain_name, side_key
from xgstream.teams.terms import DAYS_A_YEAR, NATIONS, Team, days_between
from xgstream.teams.world import World

_ACTIVE_DAYS = 4 * DAYS_A_YEAR  # a team without a league is listed for this long after its last match
_MOST_LISTED = 12
# What people call the bundled leagues.
_USUAL_NAMES = {
    "premier league": "English Premier League",
    "championship": "English Championship",
    "la liga": "Spain Primera División",
    "serie a": "Italian Serie A",
    "bundesliga": "Deutsche Bundesliga",
    "ligue 1": "French Ligue 1",
    "eredivisie": "Netherlands Eredivisie",
    "mls": "Major League Soccer",
}


class Group(Struct, frozen=True, cache_hash=True):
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
        self._bundled: dict[str, None] = {}  # the ids of the other bundled teams, if they apply on the day
        for id, team in world.teams.items():
            if world.is_own(id):
                self._own[club_of(team.key)].append(id)
            elif id not in world.links and (day is None or day >= (team.bundled or 0.0)):
                self._bundled[id] = None

    def team(self, id: str) -> Team:
        return self.world.teams[id]

    def key_of(self, name: str, squad: str | None = None) -> str:
        return side_key(aliased_key(name, self._aliases), squad or "", self._aliases)

    def teams_called(self, name: str) -> list[str]:
        """Return the ids of the teams that a name most likely means, or refuse it with suggestions."""
        return self.tiers_called(name, None)[0]

    def tiers_called(self, name: str, squad: str | None) -> list[list[str]]:
        """Return all the teams that a name may mean, the likeliest first.

        Teams from the matches learned come before bundled ones and, unless `squad` or the name says
        otherwise, senior men before a club's other sides.
        """
        world, key = self.world, self.key_of(name, squad)
        own, bundled = self._own.get(club_of(key), []), world.bundled.called(key)
        exact = [id for id in own if world.teams[id].key == key]
        exact = exact or [world.links[id] for id in bundled if id in world.links]
        others = [id for id in own if id not in exact] if squad is None and key == club_of(key) else []
        tiers = [it for it in (exact, others, [id for id in bundled if id in self._bundled]) if it]
        if not tiers:
            raise self.too_early(name, bundled[0]) if bundled else self._unknown(name, squad)
        return tiers

    def too_early(self, name: str, id: str) -> InputError:
        since = date_of(self.team(id).bundled)
        return InputError(f"the model has no rating for {name!r} before its bundled one of {since}")

    def _unknown(self, name: str, squad: str | None) -> InputError:
        own = {self.team(id).name for ids in self._own.values() for id in ids}
        bundled = {self.team(id).name for id in self._bundled}
        lacking = f"the model has no rating for {name!r}" + (f" ({squad})" if squad else "")
        close = suggestions(name, own - {name}) or suggestions(name, bundled - {name})
        if close and not squad:
            return InputError(f"{lacking}; did you mean {' or '.join(map(repr, close))}?")
        return InputError(lacking if own else f"{lacking}: first `learn` some matches")

    def namesakes(self, name: str, ids: Iterable[str]) -> InputError:
        groups = [self.group_of(id) for id in ids]
        choices = " or ".join(repr(self._choice(group, groups)) for group in groups)
        return InputError(f"{len(groups)} teams are called {name!r}: choose with --competition {choices}")

    def groups(self, wanted: str | None = None) -> list[Group]:
        """Return the competition with this name or the league of this team, or else every league.

        The bundled leagues count among every league only until some match has been learned. Teams without
        a league make a group of their own if none is linked to them.
        """
        if wanted is not None:
            return self._groups_called(wanted)
        ids = [id for ids in self._own.values() for id in ids] or list(self._bundled)
        if not ids:
            raise InputError("the model has rated no teams: give a FILE of finished matches, or --model PATH")
        leagues = (self.group(id) for id in dict.fromkeys(self.team(id).league for id in ids) if id)
        current, scale_of = [it for it in leagues if self._goes_on(it)], self.world.strengths.scale_of
        with_leagues = {scale_of(league.teams[0]) for league in current}
        outsiders = {scale_of(id): id for id in ids if scale_of(id) not in with_leagues}
        return current + [self._linked_to(id) for id in outsiders.values()]

    def _goes_on(self, league: Group) -> bool:
        """Whether most of its last teams are still in a league, and not in one that has taken its place."""
        return league.is_league and 2 * len(league.teams) > len(
            self.world.competitions[league.competition].teams()
        )

    def _groups_called(self, wanted: str) -> list[Group]:
        if plain_name(wanted) == "national teams":
            nation = next((id for id in self.world.teams if id.startswith(NATIONS)), None)
            return [self._linked_to(nation)] if nation else self.groups()
        usual = _USUAL_NAMES.get(plain_name(wanted), wanted)
        if named := self.competitions_called(wanted) or self.competitions_called(usual):
            return [self.group(id) for id in named]
        try:
            ids = self.teams_called(wanted)
        except InputError:
            choices = self.listing(self.groups(), wanted)
            raise InputError(f"no competition or team is called {wanted!r}; {choices}") from None
        if len(ids) > 1:
            raise self.namesakes(wanted, ids)
        return [self.group_of(ids[0])]

    def competitions_called(self, wanted: str) -> list[str]:
        """Return their ids. A country may come before the name, as in "Peru Primera Division"."""
        name, found = plain_name(wanted), defaultdict(list)
        for id, it in self.world.competitions.items():
            plain = plain_name(it.name or "")
            if plain and name in (plain, f"{it.country} {plain}") and (self._bundled or not it.bundled):
                found[it.bundled].append(id)
        return found[False] or found[True]

    def group(self, id: str) -> Group:
        """Return a competition's current teams."""
        competition, members = self.world.competitions[id], self.world.members(id)
        is_league = bool(members) and not competition.cup
        if not is_league:
            members = competition.teams()
        elif competition.bundled:  # whose teams leave it one by one, as each plays a match that is learned
            members = [it for it in competition.teams() if it in members or it in self.world.links]
        return Group(id, competition.name, tuple(members), competition.day, is_league)

    def group_of(self, id: str) -> Group:
        """Return a team's league or, if it has none, all the teams that it is linked to."""
        league = self.team(id).league
        return self.group(league) if league else self._linked_to(id)

    def _linked_to(self, id: str) -> Group:
        world = self.world
        linked = {it: team for it, team in world.teams.items() if world.strengths.are_linked(id, it)}
        day = max((it.day for it in linked.values() if it.day is not None), default=None)
        active = tuple(it for it in linked if days_between(linked[it].day, day, 0.0) <= _ACTIVE_DAYS)
        played = Counter(linked[it].last or "" for it in active)
        ((commonest, _),) = played.most_common(1)
        name = world.competitions[commonest].name if len(played) == 1 else None
        return Group(commonest, "National teams" if id.startswith(NATIONS) else name, active, day, False)

    def league_name(self, id: str) -> str | None:
        league = self.team(id).league
        return league and self.label(league)

    def label(self, competition: str) -> str:
        """Return a competition's name, which goes by one of its teams if it has none."""
        found = self.world.competitions[competition]
        if found.name:
            return found.name
        first = min(map(self.team, found.entrants), key=lambda team: (-team.matches, team.name))
        return f"{first.name}'s league"

    def listing(self, groups: Sequence[Group], like: str | None = None) -> str:
        """Say what --competition could be."""
        names = [self._choice(group, groups) for group in groups]
        names = (like and suggestions(like, names)) or sorted(names)[:_MOST_LISTED]
        return f"--competition takes a name or any of its teams, such as {' or '.join(map(repr, names))}"

    def _choice(self, group: Group, among: Sequence[Group]) -> str:
        """Return what tells a group from others. A team stands for one that has no name."""
        country = self.world.competitions[group.competition].country
        if group.name and country and sum(it.name == group.name for it in among) > 1:
            return f"{country.title()} {group.name}"
        teams = map(self.team, group.teams)
        return group.name or min(teams, key=lambda team: len(self._own.get(club_of(team.key), ()))).name
