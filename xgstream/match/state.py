"""A match at one moment: a pure function of its starting point and its corrected events."""

import bisect
import itertools
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import End, Event, Match, Play, Shot, Tally
from xgstream.match import chances, clock, cumulative, knockout
from xgstream.match.clock import FULL_TIME, Moment
from xgstream.match.cumulative import NOTHING, ScoringMethod
from xgstream.match.markets import price
from xgstream.match.rates import Rates, exposures
from xgstream.match.scoreline import Forecast
from xgstream.match.shot_xg import ShotXg
from xgstream.match.tally import Counts, MatchTally, Timed, shots_with_leads, side_of, step
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import Factors
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.teams.kalman import Pair
from xgstream.updates import Band, Deserved, Markets, Sides, Status, TeamUpdate, Update


class MatchState(Struct, frozen=True, eq=False):
    """A match as far as its events go, with the forecasts of the rest."""

    header: Match
    rates: Rates
    method: ScoringMethod
    events: list[Timed]  # in playing order
    end: End | None
    tallies: list[MatchTally]  # before each of the events, and after the last
    tally: MatchTally  # after `end` too
    shot_xg: ShotXg

    @classmethod
    def of(
        cls,
        header: Match,
        events: list[Timed],
        end: End | None,
        start: tuple[ShotModel, Rates, ScoringMethod],
        earlier: "MatchState | None" = None,
    ) -> "MatchState":
        """Fold the events. An `earlier` state from the same header and start spares the work it has done."""
        model, rates, method = start
        if earlier and events[: len(earlier.events)] == earlier.events:
            tallies, new = earlier.tallies.copy(), events[len(earlier.events) :]
        else:
            first_leg = header.first_leg
            tallies, new = [MatchTally(first_leg.home - first_leg.away if first_leg else 0)], events
        done = len(tallies) - 1
        tallies[done:] = itertools.accumulate(new, step, initial=tallies[done])

        shots, leads = shots_with_leads(new, tallies[done:])
        shot_xg = earlier.shot_xg if earlier and done else ShotXg()
        if shots:
            shot_xg = ShotXg.of([*shot_xg.shots, *shots], [*shot_xg.leads, *leads], header.source, model)
        return cls(
            header,
            rates,
            method,
            events,
            end,
            tallies,
            step(tallies[-1], end) if end else tallies[-1],
            shot_xg,
        )

    @property
    def now(self) -> Moment:
        return Moment(*self.tally.now)

    @property
    def goals(self) -> Counts:
        """The score, extra time included. One that the feed states overrides the goals that it lists."""
        return self.tally.goals

    @property
    def normal_time_goals(self) -> Counts:
        return self.tally.normal_time_goals

    @property
    def counted_goals(self) -> Counts:
        """The score before `end` stated its own."""
        return self.tallies[-1].goals

    @property
    def complete(self) -> bool:
        """Whether the match was played to its end."""
        return self.end is not None and not (self.end.abandoned or self.end.awarded)

    @property
    def has_plays(self) -> bool:
        """Whether any shot, goal or card is listed."""
        return bool(self.shot_xg.shots or any(self.tally.listed_goals) or any(self.tally.red_cards))

    @property
    def shots_known(self) -> bool:
        """Whether the feed lists its misses, without which xG and shot counts are unknown."""
        return self.tally.lists_misses

    @property
    def factors(self) -> Factors:
        """What the match teaches the shot model."""
        return self.shot_xg.filtered.factors

    @property
    def status(self) -> Status:
        if self.end:
            return "finished"
        return "postponed" if self.header.postponed else "live" if self.events else "scheduled"

    @property
    def reading(self) -> Any:
        """The former names, until their callers have moved."""
        plays, xg = [it for it in self.events if isinstance(it, Play)], self.shot_xg
        course = SimpleNamespace(goals=self.counted_goals)
        return SimpleNamespace(plays=plays, shots=xg.shots, filtered=xg.filtered, course=course)

    def forecast(self) -> Forecast:
        """Return the forecast of the score after normal time."""
        if (self.end and not self.end.abandoned) or self.tally.now[0] > 2:
            return Forecast.certain(self.normal_time_goals)
        return self._from_now()

    def markets(self) -> Markets:
        """Return the markets on the score after normal time, at the usual lines."""
        return price(self.forecast())

    def qualify(self) -> Sides | None:
        """Return each side's chance of going through, if the match must give a winner."""
        if not knockout.needs_winner(self.header, self.tally, self.end):
            return None
        if self.end:
            return knockout.winner(self.header, self.tally, self.end)
        return knockout.qualify(self.header, self.tally, self._from_now())

    def _from_now(self) -> Forecast:
        tally = self.tallies[-1]
        return self.rates.forecast(tally, self._made(tally, self._running_xg()))

    def forecasts_at(self, moments: Iterable[Moment]) -> Iterator[Forecast]:
        """Yield the forecasts as they stood at earlier moments, from the events before each."""
        running, times = self._running_xg(), [tally.now for tally in self.tallies]
        for moment in moments:
            tally = self.tallies[bisect.bisect_left(times, moment, 1) - 1]
            yield self.rates.forecast(tally, self._made(tally, running), moment)

    def _running_xg(self) -> list[Pair]:
        home = away = 0.0
        running = [(home, away)]
        for shot, xg in zip(self.shot_xg.shots, self.shot_xg.filtered.xg.tolist(), strict=True):
            home, away = (home + xg, away) if shot.team == "home" else (home, away + xg)
            running.append((home, away))
        return running

    def _made(self, tally: MatchTally, running: list[Pair]) -> Pair:
        weights, xg = self.rates.settings.threat, running[sum(tally.shots)]
        home, away = (
            weights.shots * tally.shots[side] + weights.xg * xg[side] + weights.goals * tally.goals[side]
            for side in (0, 1)
        )
        return home, away

    def scoring_by(self, minute: float) -> tuple[Band, Band]:
        """Return each side's chance of scoring between now and a later minute; 90 means full time."""
        if not minute >= 0:
            raise InputError(f"the minute must be 0 or more, not {minute}")
        if self.end or self.now.period > 2:
            return NOTHING, NOTHING
        forecast = self.forecast()
        if minute < FULL_TIME.minute:
            profile, later = self.rates.profile(), max(Moment(1 if minute <= 45 else 2, minute), self.now)
            now, then = clock.remaining(profile, *self.now), clock.remaining(profile, *later)
            outlook = forecast.outlook._replace(
                early=max(now[0] - then[0], 0.0), late=max(now[1] - then[1], 0.0)
            )
            forecast = forecast._replace(outlook=outlook)
        return forecast.summary()[1:]

    def shot_bands(self) -> list[tuple[Shot, Band]]:
        """Return each shot outside a shoot-out, with its xG from before its outcome was learned."""
        shots, _, filtered = self.shot_xg
        return [(shot, cumulative.shot_band(filtered, at)) for at, shot in enumerate(shots)]

    def deserved(self) -> Deserved | None:
        """Return the result that the shots so far deserve, or None if they are unknown."""
        if not self.shots_known or "opponent" in self.header.missing:
            return None
        return chances.deserved(self.shot_xg.shots, self.shot_xg.filtered.xg.tolist())

    def update(self, event: Event, corrected: bool = False, markets: bool = False) -> Update:
        """Return the update that reports this state, as the result of the event."""
        tally, end = self.tally, self.end
        result, *scores_again = self.forecast().summary()
        shots = tally.shot_totals.shots if tally.shot_totals and not self.shots_known else tally.shots
        sides = []
        for side, (xg, scoring) in enumerate(self.shot_xg.side_bands(tally.shots_at_last_goal, self.method)):
            goals = tally.goals[side]
            sides.append(
                TeamUpdate(
                    team=self.header.away if side else self.header.home,
                    goals=goals,
                    shots=shots[side],
                    red_cards=tally.red_cards[side],
                    xg=xg,
                    scoring=scoring,
                    shifted=Band(goals + scoring.mean, goals + scoring.low, goals + scoring.high),
                    scores_again=NOTHING if end else scores_again[side],
                    rated=self.rates.expectation.rated[side],
                )
            )
        kicks = knockout.shoot_out(tally, end)
        return Update(
            match=self.header.match,
            event=getattr(event, "id", None),
            type=str(event.__struct_config__.tag),
            status=self.status,
            period=int(tally.now[0]),
            minute=float(tally.now[1]),
            shot=self.shot_xg.band(event) if isinstance(event, Shot) else None,
            home=sides[0],
            away=sides[1],
            result=result,
            shots_known=self.shots_known,
            shoot_out=Tally(*kicks) if kicks else None,
            corrected=corrected,
            abandoned=bool(end and end.abandoned),
            awarded=bool(end and end.awarded),
            added=None if end else tally.added,
            qualify=self.qualify(),
            deserved=self.deserved() if self.complete else None,
            markets=replace(self.markets(), result=result) if markets else None,
        )

    def evidence(self, fixture: Fixture) -> Evidence:
        """Return what the finished match says about its teams."""
        end, (home_goals, away_goals), made = self.end, self.normal_time_goals, None
        counted = [
            it
            for it in chances.moves(self.shot_xg.shots, self.shot_xg.filtered.xg.tolist())
            if it[0].period <= 2
        ]
        if self.shot_xg.shots:
            profile = self.rates.profile()
            whistle = clock.elapsed(profile, 2, 90 + profile.stoppage)
            spent = exposures(self.tally.spells, profile, whistle, self.rates.settings)
            goals = self.tallies[-1].normal_time_goals
            home, away = (
                chances.side_chances(
                    [it for it in counted if side_of(it[0]) == side], goals[side], spent[side]
                )
                for side in (0, 1)
            )
            made = home, away
        minutes = [it[0].minute for it in counted]
        return Evidence(
            fixture,
            goals=(float(home_goals), float(away_goals)),
            chances=made,
            shots=(end.shots.home, end.shots.away) if end and end.shots else None,
            market=self.rates.market,
            statistics=end.statistics if end else None,
            late_shots=(float(sum(60 <= it < 90 for it in minutes)), float(sum(it >= 90 for it in minutes))),
        )
