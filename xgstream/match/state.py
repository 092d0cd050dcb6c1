"""A match at one moment: a pure function of its starting point and its corrected events."""

import bisect
import itertools
import operator
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from xgstream.errors import InputError, notify
from xgstream.events import End, Event, Match, RedCard, Shot, Tally
from xgstream.match import chances, clock, knockout
from xgstream.match.clock import FULL_TIME, Moment
from xgstream.match.cumulative import NOTHING, ScoringMethod
from xgstream.match.evidence import evidence_of
from xgstream.match.form import ShotSums
from xgstream.match.markets import markets_beside, price
from xgstream.match.odds import repriced
from xgstream.match.rates import Rates, Situation
from xgstream.match.scoreline import Forecast
from xgstream.match.shot_xg import ShotXg
from xgstream.match.tally import (
    Counts,
    MatchTally,
    Quote,
    Timed,
    at_kick_off,
    shots_with_leads,
    side_of,
    step,
)
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import Factors
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.updates import Band, Deserved, Markets, Sides, Status, TeamUpdate, Update

_NOW = operator.attrgetter("now")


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
    sums: list[ShotSums]  # before each shot, and after the last
    repricings: dict[Quote, Rates | None]  # those solved so far, as each takes a dozen forecasts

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
            tallies, new = [at_kick_off(header)], events
        done = len(tallies) - 1
        tallies[done:] = itertools.accumulate(new, step, initial=tallies[done])

        shots, leads = shots_with_leads(new, tallies[done:])
        shot_xg, sums = (
            (earlier.shot_xg, earlier.sums.copy()) if earlier and done else (ShotXg(), [ShotSums()])
        )
        if shots:
            shot_xg = ShotXg.of([*shot_xg.shots, *shots], [*shot_xg.leads, *leads], header.source, model)
            for shot, xg in zip(shots, shot_xg.filtered.xg[-len(shots) :].tolist(), strict=True):
                sums.append(sums[-1].plus(side_of(shot), xg))
        tally = step(tallies[-1], end) if end else tallies[-1]
        solved = earlier.repricings if earlier and done else {}
        latest = {tally.quote: solved[tally.quote]} if tally.quote in solved else {}
        return cls(header, rates, method, events, end, tallies, tally, shot_xg, sums, latest)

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
        """Whether any shot, goal or card is listed, or a goal is stated in play, and not at full time."""
        return bool(self.shot_xg.shots) or any(spell.start != FULL_TIME for spell in self.tally.spells[1:])

    @property
    def shots_known(self) -> bool:
        """Whether the feed lists its misses, without which xG and shot counts are unknown.

        One team's or one player's sheet does, even in a match where every shot went in.
        """
        return self.tally.shots_known or (
            "opponent" in self.header.missing and any(shot.x is not None for shot in self.shot_xg.shots)
        )

    @property
    def factors(self) -> Factors:
        """What the match teaches the shot model."""
        return self.shot_xg.filtered.factors

    @property
    def status(self) -> Status:
        if self.end:
            return "finished"
        return "postponed" if self.header.postponed else "live" if self.events else "scheduled"

    def forecast(self) -> Forecast:
        """Return the forecast of the score after normal time."""
        if (self.end and not self.end.abandoned) or self.tally.now[0] > 2:
            return Forecast.certain(self.normal_time_goals)
        return self._forecast()

    def markets(self) -> Markets:
        """Return the markets on the score after normal time, at the usual lines."""
        return price(self.forecast())

    def qualify(self) -> Sides | None:
        """Return each side's chance of going through, if the match must give a winner."""
        if not knockout.needs_winner(self.header, self.tally, self.end):
            return None
        if self.end:
            return knockout.winner(self.header, self.tally, self.end)
        return knockout.qualify(self.header, self.tally, self._forecast())

    def situation_at(self, moment: Moment) -> Situation:
        """Return the situation at an earlier moment, from the events before it."""
        before = self.tallies[bisect.bisect_left(self.tallies, moment, 1, key=_NOW) - 1]
        return self._situation(before, moment)

    def situations_after_cards(self) -> Iterator[tuple[RedCard, Situation]]:
        """Yield each red card in normal time, with the situation just after it."""
        for at, event in enumerate(self.events if any(self.tally.red_cards) else (), 1):
            if isinstance(event, RedCard) and event.period <= 2:
                yield event, self._situation(self.tallies[at])

    def _situation(self, tally: MatchTally, now: Moment | None = None) -> Situation:
        rates = (tally.quote and self._repriced(tally.quote)) or self.rates
        return Situation(rates.expectation, rates.market, tally, self.sums[sum(tally.shots)], now)

    def _forecast(self) -> Forecast:
        """Return the forecast after the last event before any `end`."""
        return self._situation(self.tallies[-1]).forecast(self.rates.settings)

    def _repriced(self, quote: Quote) -> Rates | None:
        if quote not in self.repricings:
            self.repricings[quote] = repriced(self.rates, *quote, self.sums[sum(quote.tally.shots)])
            if self.repricings[quote] is None:
                notify(f"{self.header.title}: no forecast agrees with its latest odds, so they are not used")
        return self.repricings[quote]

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
            outlook = replace(
                forecast.outlook, early=max(now[0] - then[0], 0.0), late=max(now[1] - then[1], 0.0)
            )
            forecast = replace(forecast, outlook=outlook)
        return forecast.summary()[1:]

    def deserved(self) -> Deserved | None:
        """Return the result that the shots so far deserve, or None if they are unknown."""
        if not self.shots_known or "opponent" in self.header.missing:
            return None
        return chances.deserved(self.shot_xg.shots, self.shot_xg.filtered.xg.tolist())

    def update(self, event: Event, corrected: bool = False, markets: bool = False) -> Update:
        """Return the update that reports this state, as the result of the event."""
        tally, end = self.tally, self.end
        forecast = self.forecast()
        result, *scores_again = forecast.summary()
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
            markets=markets_beside(result, forecast) if markets else None,
            missing=self.header.missing,
        )

    def evidence(self, fixture: Fixture) -> Evidence:
        """Return what the finished match says about its teams."""
        return evidence_of(fixture, self.tally, self.end, self.shot_xg, self.rates)
