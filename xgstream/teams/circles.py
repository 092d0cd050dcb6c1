"""Who plays whom: namesakes in leagues that have the same name, or none.

A name is in doubt once it keeps playing twice at once. If, without such names, its opponents fall into
circles that never meet, it stands for one team in each circle.
"""

from collections import defaultdict

_FEWEST_TEAMS, _MOST_TEAMS = 4, 200  # in a circle that is taken for a league
_MOST_IN_DOUBT = 8  # with more, it is the dates that are coarse


class Circles:
    """The meetings in one league, as far as its name goes."""

    def __init__(self) -> None:
        self.in_doubt: set[str] = set()
        self.ids: dict[str, dict[str, str]] = {}  # for each name that is several teams: its id, by opponent
        self._opponents = defaultdict[str, dict[str, int]](dict)  # and how often each was met
        self._circle_of: dict[str, str] = {}  # of the teams near a name in doubt

    def copy(self) -> "Circles":
        twin = Circles()
        twin.in_doubt, twin.ids, twin._circle_of = self.in_doubt.copy(), self.ids, self._circle_of
        twin._opponents.update({key: met.copy() for key, met in self._opponents.items()})
        return twin

    def count(self, home: str, away: str, change: int) -> bool:
        """Add or remove a meeting, and return whether that may change any circle."""
        met = self._opponents[home].get(away, 0) + change
        self._opponents[home][away] = self._opponents[away][home] = met
        if not self.in_doubt or met != (change > 0):
            return False
        near = self._circle_of.get(home), self._circle_of.get(away)
        return change < 0 or near[0] != near[1] or home in self.in_doubt or away in self.in_doubt

    def judge(self) -> set[str]:
        """Work out the `ids` again, and return the opponents in whose matches one has changed."""
        old, self.ids, self._circle_of = self.ids, {}, {}
        for key in sorted(self.in_doubt) if len(self.in_doubt) <= _MOST_IN_DOUBT else ():
            circles: list[set[str]] = []
            for opponent in sorted(self._others(key)):
                if not any(opponent in circle for circle in circles):
                    circles.append(self._circle(opponent))
                    if len(circles[-1]) > _MOST_TEAMS:
                        break
            self._circle_of |= {team: name for it in circles for name in [min(it)] for team in it}
            leagues = sorted((it for it in circles if len(it) >= _FEWEST_TEAMS), key=min)
            if len(leagues) > 1 and len(circles[-1]) <= _MOST_TEAMS:
                ids = [key, *(f"{key}/{min(league)}" for league in leagues[1:])]
                self.ids[key] = {team: id for id, league in zip(ids, leagues, strict=True) for team in league}
        return {
            opponent
            for key in old.keys() | self.ids.keys()
            for opponent in self._opponents[key]
            if old.get(key, {}).get(opponent) != self.ids.get(key, {}).get(opponent)
        }

    def _others(self, key: str) -> set[str]:
        return {other for other, met in self._opponents[key].items() if met} - self.in_doubt

    def _circle(self, first: str) -> set[str]:
        """Return the teams that a chain of meetings leads to, stopping once they are too many."""
        circle, newest = {first}, {first}
        while newest and len(circle) <= _MOST_TEAMS:
            newest = set().union(*map(self._others, newest)) - circle
            circle |= newest
        return circle
