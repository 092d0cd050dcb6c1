"""A match at one moment: a pure function of its starting point and its corrected events."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, End, Event, Match, Play, Shot, Tally
from xgstream.match import cumulative
from xgstream.match.clock import FULL_TIME, KICK_OFF, Moment
from xgstream.match.course import Course, pair
from xgstream.match.cumulative import NOTHING, ScoringMethod
from xgstream.match.grid import Forecast
from xgstream.match.rates import Rates
from xgstream.shots.description import outcomes
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import project
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.updates import Band, TeamUpdate, Update


class Reading:
    """What the shot model makes of a match's plays. It outlasts the ticks of the clock."""

    def __init__(
        self, plays: Sequence[Play], source: str | None, model: ShotModel, rates: Rates, method: ScoringMethod
    ) -> None:
        self.plays, self._method = plays, method
        self.shots = [play for play in plays if isinstance(play, Shot) and play.period != SHOOT_OUT]
        if not model.held:  # a match without shots need not wait for the posterior to be rebuilt
            model = model.holding(True) if self.shots else model.origin
        rows = model.rows(model.describe(plays, source))
        self._goals = outcomes(self.shots)
        self._prior = project(model.posterior, rows) if method == "gibbs" else None
        self.filtered = model.filter(rows, self._goals)
        self.xg: list[float] = self.filtered.xg.tolist()
        self.course = Course(self.xg, rates.profile, rates.settings).add(plays)

    def shot_band(self, index: int) -> Band:
        mean, variance = self.filtered.means_before[index], self.filtered.variances_before[index]
        return cumulative.shot_band(self.xg[index], mean, variance)

    @cached_property
    def bands(self) -> list[tuple[Band, Band]]:
        """Each side's total xG and cumulative scoring probability."""
        log_odds, course = self.filtered.log_odds, self.course
        spells = [shots[since:] for shots, since in zip(course.shots, course.since_goal, strict=True)]
        if self._prior and self.shots:
            from xgstream.shots.gibbs import sample_log_odds

            draws = sample_log_odds(self._prior, self._goals)
            scoring = [cumulative.sampled_scoring(draws, spell) for spell in spells]
        else:
            band = cumulative.closed_form_scoring if self._method == "closed_form" else cumulative.scoring
            scoring = [band(log_odds, spell) for spell in spells]
        return [(cumulative.total_xg(log_odds, course.shots[side]), scoring[side]) for side in (0, 1)]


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
        plays, course = reading.plays, reading.course
        self.now = max(
            Moment(int(clocks[-1][0]), clocks[-1][1]) if clocks else KICK_OFF,
            Moment(plays[-1].period, plays[-1].minute) if plays else KICK_OFF,
            FULL_TIME if self.complete else KICK_OFF,
        )
        self.goals, self.normal_time_goals = pair(course.goals), pair(course.normal_time_goals)
        if end and end.score:
            self.goals = end.score.home, end.score.away
            periods = {play.period for play in plays} | {clock[0] for clock in clocks}
            if not periods & {3, 4}:
                self.normal_time_goals = self.goals

    def forecast(self) -> Forecast:
        """Return the forecast of the score after normal time."""
        if self.complete or self.now.period > 2:
            return Forecast.certain(self.normal_time_goals)
        return self.rates.forecast(self.reading.course, self.now)

    def forecasts_at(self, moments: Iterable[Moment]) -> Iterator[Forecast]:
        """Yield the forecasts as they stood at earlier moments, given in rising order."""
        return self.rates.retrace(self.reading.plays, self.reading.xg, moments)

    def scoring_by(self, minute: float) -> tuple[Band, Band]:
        """Return each side's chance of scoring between now and a later minute; 90 means full time."""
        if not minute >= 0:
            raise InputError(f"the minute must be 0 or more, not {minute}")
        if self.end or self.now.period > 2:
            return NOTHING, NOTHING
        profile = self.rates.profile
        early, late = profile.remaining(*self.now)
        if minute < FULL_TIME.minute:
            then = profile.remaining(*max(Moment(1 if minute <= 45 else 2, minute), self.now))
            early, late = max(early - then[0], 0.0), max(late - then[1], 0.0)
        rates = self.rates.given(self.reading.course, self.now)
        return Forecast.of(*rates, (early, late), self.rates.settings, self.normal_time_goals).summary()[1:]

    def update(self, event: Event, corrected: bool = False) -> Update:
        """Return the update that reports this state, as the result of the event."""
        reading, course = self.reading, self.reading.course
        result, *scores_again = self.forecast().summary()
        shots = self.end.shots if self.end and not reading.shots else None
        counts = (shots.home, shots.away) if shots else (len(course.shots[0]), len(course.shots[1]))
        sides = []
        for side, team in enumerate((self.header.home, self.header.away)):
            (xg, scoring), goals = reading.bands[side], self.goals[side]
            shifted = Band(goals + scoring.mean, goals + scoring.low, goals + scoring.high)
            again = NOTHING if self.end else scores_again[side]
            rated = self.rates.expectation.rated[side]
            sides.append(
                TeamUpdate(
                    team, goals, counts[side], course.red_cards[side], xg, scoring, shifted, again, rated
                )
            )
        index = next((at for at in reversed(range(len(reading.shots))) if reading.shots[at] is event), None)
        return Update(
            match=self.header.match,
            event=getattr(event, "id", None),
            type=str(event.__struct_config__.tag),
            status="finished" if self.end else "live",
            period=int(self.now.period),
            minute=float(self.now.minute),
            shot=None if index is None else reading.shot_band(index),
            home=sides[0],
            away=sides[1],
            result=result,
            shoot_out=Tally(*course.shoot_out) if course.shoot_out else None,
            corrected=corrected,
            abandoned=bool(self.end and self.end.abandoned),
        )

    def evidence(self, fixture: Fixture) -> Evidence:
        """Return what the finished match says about its teams."""
        course, end, rates = self.reading.course, self.end, self.rates
        # Expected exposure, for when the whistle went is not known, and late shots would bias it.
        whistle = Moment(2, FULL_TIME.minute + rates.expectation.stoppage)
        return Evidence(
            fixture,
            goals=(float(self.normal_time_goals[0]), float(self.normal_time_goals[1])),
            chances=course.chances(whistle) if self.reading.shots else None,
            shots=(end.shots.home, end.shots.away) if end and end.shots else None,
            market=rates.market,
            statistics=end.statistics if end else None,
            late_shots=(course.late_shots[0], course.late_shots[1]),
        )
