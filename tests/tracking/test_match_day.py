"""Any mix of what goes wrong in a feed, against an oracle that knows what was really played."""

import warnings
from dataclasses import dataclass, field
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from xgstream import Clock, End, InputError, Match, Model, Notice, OwnGoal, Retract, Shot, Tracker
from xgstream.feeds.live.versions import Versioner
from xgstream.teams.evidence import date_of

IDS = st.sampled_from("123")
SIDES = st.sampled_from(["home", "away"])
SLIPS = {
    "none": lambda day: day,
    "a day early": lambda day: day - timedelta(1),
    "a month late": lambda day: day + timedelta(31),
    "a wrong year": lambda day: day.replace(year=day.year + 36),
    "a wrong century": lambda day: day.replace(year=day.year - 100),
}


@dataclass
class Played:
    """What really happened, and the date that the feed gives it for now."""

    id: str
    teams: tuple[str, str]
    day: date
    said: date
    goals: dict[str, str] = field(default_factory=dict)  # sides, by the goal's id
    end: End | None = None
    last: object = None  # the latest event

    def header(self, **changes):
        home, away = self.teams
        return Match(**{"match": self.id, "home": home, "away": away, "kickoff": str(self.said)} | changes)

    def score(self):
        return tuple(list(self.goals.values()).count(side) for side in ("home", "away"))


class MatchDays(RuleBasedStateMachine):
    """One tracker takes the feed as it comes. Another takes it forwarded, and is restarted now and then."""

    def __init__(self):
        super().__init__()
        self.direct, self.server, self.forwarder = Tracker(Model.blank()), Tracker(Model.blank()), Versioner()
        self.today, self.count = date(2026, 8, 15), 0
        self.every: list[Played] = []
        self.current: dict[str, Played] = {}

    def name(self):
        self.count += 1
        return str(self.count * 7919)

    def send(self, played, event):
        """Return whether the event was taken. Only a correction after the end may be refused."""
        try:
            with warnings.catch_warnings(category=Notice, action="ignore"):
                self.direct.apply(event)
        except InputError as error:
            assert played.end and "7 days" in str(error)
            assert max(it.said for it in self.every) > played.said + timedelta(7) or self.is_misdated()
            return False
        with warnings.catch_warnings(category=Notice, action="ignore"), self.server.transaction():
            self.server.apply(self.forwarder.versioned(event))
        played.last = event
        return True

    def is_misdated(self):
        return self.today > date(2026, 8, 15) and any(it.said != it.day for it in self.every)

    def announce(self, id, teams, day, said=None):
        played = self.current[id] = Played(id, teams, day, said or day)
        self.every.append(played)
        assert self.send(played, played.header())
        return played

    def new_teams(self):
        return f"Home {self.name()}", f"Away {self.name()}"

    @rule(id=IDS, slip=st.sampled_from(list(SLIPS)))
    def another_match_takes_an_id(self, id, slip):
        old, said = self.current.get(id), SLIPS[slip](self.today)
        if not (old and old.said == said and not old.end):  # which would only rename its teams
            self.announce(id, self.new_teams(), self.today, said)

    @rule(id=IDS)
    def the_same_teams_meet_again(self, id):
        old = self.current.get(id)
        if old and old.said == old.day:
            wait = 1 if old.end and old.end.abandoned else 100
            if self.today >= old.day + timedelta(wait) and self.today.day != old.day.day:
                self.announce(id, old.teams, self.today)

    @rule(id=IDS, side=SIDES, own=st.booleans())
    def a_goal(self, id, side, own):
        if played := self.current.get(id):
            goal = {"match": id, "id": self.name(), "minute": self.count % 90, "team": side}
            if self.send(played, OwnGoal(**goal) if own else Shot(**goal, x=95, y=30, goal=True)):
                played.goals[goal["id"]] = side

    @rule(id=IDS)
    def a_goal_is_ruled_out(self, id):
        played = self.current.get(id)
        if played and played.goals and self.send(played, Retract(match=id, id=(goal := min(played.goals)))):
            del played.goals[goal]

    @rule(id=IDS)
    def a_date_is_put_right(self, id):
        played = self.current.get(id)
        if played and not (played.end and played.end.abandoned):  # a later date would replay it
            said, played.said = played.said, played.day
            if not self.send(played, played.header()):
                played.said = said

    @rule(id=IDS, abandoned=st.booleans())
    def an_end(self, id, abandoned):
        played, end = self.current.get(id), End(match=id, abandoned=abandoned)
        if played and self.send(played, end):
            played.end = end

    @rule(id=IDS)
    def a_repeat(self, id):
        if played := self.current.get(id):
            assert self.send(played, played.last)

    @rule()
    def later_fixtures_are_called_off(self):
        for weeks in 4, 5:
            played = self.announce(self.name(), self.new_teams(), self.today + timedelta(weeks=weeks))
            self.an_end(played.id, abandoned=True)

    @rule(days=st.sampled_from([1, 4, 10, 120]))
    def others_play_later(self, days):
        self.today += timedelta(days)
        self.today += timedelta((self.today.month, self.today.day) == (2, 29))
        for _ in range(2):
            played = self.announce(self.name(), self.new_teams(), self.today)
            self.send(played, Clock(match=played.id, minute=1))
            self.an_end(played.id, abandoned=False)

    @rule(id=IDS)
    def another_provider_reports_a_result(self, id):
        played = self.current.get(id)
        if played and played.end and not played.end.abandoned and played.said == played.day:
            home, away = played.score()
            header = played.header(match="theirs", source="opta", kickoff=str(played.day - timedelta(1)))
            before = self.direct.model.matches
            with warnings.catch_warnings(category=Notice, action="ignore"):
                twin = self.direct.model.copy()
                twin.learn([header, End(match="theirs", score={"home": home, "away": away})])
            assert twin.matches == before

    @precondition(lambda self: self.every)
    @rule()
    def the_server_restarts(self):
        self.server = Tracker.from_bytes(self.server.to_bytes())

    @rule(id=IDS)
    def a_post_fails(self, id):
        later = str(self.today + timedelta(30))
        with pytest.raises(InputError), self.server.transaction():
            for other in id, "x", "y":
                self.server.apply(Match(match=other, home=f"{other}P", away=f"{other}Q", kickoff=later))
                self.server.apply(End(match=other))
            self.server.apply(End(match="unknown"))

    @invariant()
    def every_score_is_right(self):
        for tracker in self.direct, self.server:
            for id in self.current.keys() & set("123"):
                played, events = self.current[id], tracker.recall(id)
                goals = {it.id: it.team for it in events if isinstance(it, Shot | OwnGoal)}
                assert (events[0].home, goals) == (played.teams[0], played.goals)
                assert isinstance(events[-1], End) == bool(played.end)
                if id in tracker or not played.end:
                    assert tracker[id].state.goals == played.score()

    @invariant()
    def each_finished_match_is_learned_once_as_corrected(self):
        finished = [it for it in self.every if it.end and not it.end.abandoned]
        expected = sorted((it.teams, str(it.said), it.score()) for it in finished)
        for model in self.direct.model, self.server.model:
            lessons = [evidence for _, evidence in model.ratings.items()]
            assert sorted((it.fixture.names, date_of(it.fixture.day), it.goals) for it in lessons) == expected
            assert model.matches == len(expected)


TestMatchDays = MatchDays.TestCase
TestMatchDays.settings = settings(
    max_examples=25,
    stateful_step_count=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
