"""A match at one moment: a pure function of its starting point and its corrected events."""

from collections.abc import Iterable, Iterator, Sequence

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, End, Event, Match, Shot, Tally
from xgstream.match import clock
from xgstream.match.clock import FULL_TIME, KICK_OFF, Moment
from xgstream.match.cumulative import NOTHING
from xgstream.match.rates import Rates
from xgstream.match.scoreline import Forecast
from xgstream.match.shot_xg import Reading
from xgstream.match.tally import plays_before
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.updates import Band, TeamUpdate, Update


class MatchState:
    def __init__(
        self,
        header: Match,
        rates: Rates,
        reading: Reading,
        clocks: Sequence[Sequence[float]],
        end: End | None,
    ) -> None:
        """`clocks` are the periods and minutes of the clock events, in order."""
        self.header, self.rates, self.reading, self.end = header, rates, reading, end
        self.complete = end is not None and not end.abandoned
        plays, home, away = reading.plays, reading.course.home, reading.course.away
        self.now = FULL_TIME if self.complete else KICK_OFF
        if clocks and (latest := (int(clocks[-1][0]), clocks[-1][1])) > self.now:
            self.now = Moment(*latest)
        if plays and (latest := (plays[-1].period, plays[-1].minute)) > self.now:
            self.now = Moment(*latest)
        self.goals, self.normal_time_goals = (home.score, away.score), (home.goals, away.goals)
        if end and end.score:
            self.goals = end.score.home, end.score.away
            if self.now[0] <= 2 or not {3, 4} & {*(play.period for play in plays), *(it[0] for it in clocks)}:
                self.normal_time_goals = self.goals

    def forecast(self) -> Forecast:
        """Return the forecast of the score after normal time."""
        if self.complete or self.now.period > 2:
            return Forecast.certain(self.normal_time_goals)
        return self.rates.forecast(self.reading.course, self.now)

    def forecasts_at(self, moments: Iterable[Moment]) -> Iterator[Forecast]:
        """Yield the forecasts as they stood at earlier moments, from the plays before each."""
        course = self.reading.course
        for moment in moments:
            yield self.rates.forecast(course, moment, plays_before(course.plays, moment[0], float(moment[1])))

    def scoring_by(self, minute: float) -> tuple[Band, Band]:
        """Return each side's chance of scoring between now and a later minute; 90 means full time."""
        if not minute >= 0:
            raise InputError(f"the minute must be 0 or more, not {minute}")
        if self.end or self.now.period > 2:
            return NOTHING, NOTHING
        profile = self.rates.profile
        early, late = clock.remaining(profile, *self.now)
        if minute < FULL_TIME.minute:
            then = clock.remaining(profile, *max(Moment(1 if minute <= 45 else 2, minute), self.now))
            early, late = max(early - then[0], 0.0), max(late - then[1], 0.0)
        rates = self.rates.given(self.reading.course, self.now)
        return Forecast.of(*rates, (early, late), self.rates.settings, self.normal_time_goals).summary()[1:]

    def update(self, event: Event, corrected: bool = False) -> Update:
        """Return the update that reports this state, as the result of the event."""
        reading, end, (period, minute) = self.reading, self.end, self.now
        home, away = reading.course.home, reading.course.away
        result, *scores_again = self.forecast().summary()
        counts = end.shots if end and end.shots and not reading.shots else None
        sides = []
        for side, team, totals in (0, self.header.home, home), (1, self.header.away, away):
            (xg, scoring), goals = reading.bands()[side], self.goals[side]
            shifted = Band(goals + scoring.mean, goals + scoring.low, goals + scoring.high)
            shots = (counts.home, counts.away)[side] if counts else totals.attempts
            again, rated = NOTHING if end else scores_again[side], self.rates.expectation.rated[side]
            sides.append(TeamUpdate(team, goals, shots, totals.red_cards, xg, scoring, shifted, again, rated))
        has_shoot_out = reading.plays and reading.plays[-1].period == SHOOT_OUT
        return Update(
            match=self.header.match,
            event=getattr(event, "id", None),
            type=str(event.__struct_config__.tag),
            status="finished" if end else "live",
            period=int(period),
            minute=float(minute),
            shot=reading.shot_band(event) if isinstance(event, Shot) else None,
            home=sides[0],
            away=sides[1],
            result=result,
            shots_known=True,
            shoot_out=Tally(home.shoot_out, away.shoot_out) if has_shoot_out else None,
            corrected=corrected,
            abandoned=bool(end and end.abandoned),
        )

    def evidence(self, fixture: Fixture) -> Evidence:
        """Return what the finished match says about its teams."""
        course, end, (home_goals, away_goals) = self.reading.course, self.end, self.normal_time_goals
        home, away = course.home, course.away
        return Evidence(
            fixture,
            goals=(float(home_goals), float(away_goals)),
            chances=course.chances() if self.reading.shots else None,
            shots=(end.shots.home, end.shots.away) if end and end.shots else None,
            market=self.rates.market,
            statistics=end.statistics if end else None,
            late_shots=(home.late_shots + away.late_shots, home.added_shots + away.added_shots),
        )
