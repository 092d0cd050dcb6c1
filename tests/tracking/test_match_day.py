"""Any mix of what goes wrong in a feed, against an oracle that knows what was really played."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.tracking.remotes import RealServer, StandIn
from xgstream import Clock, End, InputError, Match, Model, OwnGoal, Retract, Shot, Tracker, read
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
    competition: str = "League"
    goals: dict[str, str] = field(default_factory=dict)  # sides, by the goal's id
    end: End | None = None
    last: object = None  # the latest event

    def header(self, **changes):
        home, away = self.teams
        fields = {"match": self.id, "kickoff": str(self.said), "competition": self.competition}
        return Match(home=home, away=away, **fields | changes)

    def score(self):
        return tuple(list(self.goals.values()).count(side) for side in ("home", "away"))


class MatchDays(RuleBasedStateMachine):
    """A tracker takes the feed as it comes, a server takes it forwarded, and a file records it."""

    def __init__(self, remote):
        super().__init__()
        self.direct, self.server, self.recording = Tracker(Model.blank()), remote, []
        self.today, self.count = date(2026, 8, 15), 0
        self.every: list[Played] = []
        self.current: dict[str, Played] = {}

    def teardown(self):
        self.server.close()

    def name(self):
        self.count += 1
        return str(self.count * 7919)

    def send(self, played, event):
        """Return whether the event was taken. Only a correction after the end may be refused."""
        try:
            self.direct.apply(event)
        except InputError as error:
            assert played.end and "7 days" in str(error)
            assert max(it.said for it in self.every) > played.said + timedelta(7) or self.is_misdated()
            return False
        self.server.forward(event)
        self.recording.append(event)
        played.last = event
        return True

    def is_misdated(self):
        return self.today > date(2026, 8, 15) and any(it.said != it.day for it in self.every)

    def announce(self, id, teams, day, said=None, competition="League"):
        played = self.current[id] = Played(id, teams, day, said or day, competition)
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
                self.announce(id, old.teams, self.today, competition=old.competition)

    @rule(id=IDS, under=IDS)
    def the_womens_sides_meet_on_the_same_day(self, id, under):
        men, old = self.current.get(id), self.current.get(under)
        if not men or any(it.teams == men.teams and it.competition == "WSL" for it in self.every):
            return
        if men.said == men.day == self.today and (old is None or old.end):
            self.announce(under, men.teams, self.today, competition="WSL")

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
            twin = self.direct.model.copy()
            twin.learn([header, End(match="theirs", score={"home": home, "away": away})])
            assert twin.matches == self.direct.model.matches

    @precondition(lambda self: self.every)
    @rule()
    def the_recording_is_learned_twice(self):
        model = Model.blank()
        for _ in range(2):
            self.check_learned(model.learn(read(self.recording)))

    @precondition(lambda self: self.every)
    @rule(what=st.sampled_from(["server", "forwarder", "tracker"]))
    def a_restart(self, what):
        if what == "server":
            self.server.restart()
        elif what == "forwarder":
            self.server.restart_forwarder()
        else:
            self.direct = Tracker.from_bytes(self.direct.to_bytes())

    @rule(id=IDS)
    def a_post_fails(self, id):
        later, events = str(self.today + timedelta(30)), []
        for other in id, "x", "y":
            events += Match(match=other, home=f"{other}P", away=f"{other}Q", kickoff=later), End(match=other)
        assert not self.server.post([*events, End(match="unknown")])

    @invariant()
    def every_score_is_right(self):
        for id in self.current.keys() & set("123"):
            played = self.current[id]
            for events in self.direct.recall(id), self.server.recall(id):
                goals = {it.id: it.team for it in events if isinstance(it, Shot | OwnGoal)}
                assert (events[0].home, goals) == (played.teams[0], played.goals)
                assert isinstance(events[-1], End) == bool(played.end)
            if id in self.direct or not played.end:
                assert self.direct[id].state.goals == played.score()

    @invariant()
    def each_finished_match_is_learned_once_as_corrected(self):
        self.check_learned(self.direct.model)
        self.check_learned(self.server.model())

    def check_learned(self, model):
        finished = [it for it in self.every if it.end and not it.end.abandoned]
        expected = sorted((it.teams, str(it.said), it.score()) for it in finished)
        lessons = [evidence for _, evidence in model.ratings.items()]
        assert sorted((it.fixture.names, date_of(it.fixture.day), it.goals) for it in lessons) == expected
        assert model.matches == len(expected)


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
@pytest.mark.parametrize(("remote", "examples"), [(StandIn, 30), (RealServer, 2)])
def test_match_days(remote, examples):
    run_state_machine_as_test(
        lambda: MatchDays(remote()),
        settings=settings(
            max_examples=examples,
            stateful_step_count=50,
            derandomize=True,
            phases=[Phase.generate],  # shrinking takes minutes, so add it to study a failure
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
