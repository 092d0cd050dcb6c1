"""The course of a match so far: its score, its cards and the chances each side has made."""

import math
from collections.abc import Iterable

from xgstream.events import SHOOT_OUT, Play, RedCard, Shot
from xgstream.match.clock import Moment, Profile
from xgstream.settings import PlaySettings
from xgstream.shots.description import FOLLOW_UP_MINUTES
from xgstream.teams.evidence import Chances, Pair

_SET_PIECES = ("corner", "set_piece", "free_kick")
_BREAKTHROUGHS = ("through_ball", "take_on")
_MOST_PLAYERS_DOWN = 4
_SHOTS, _XG, _ROOT_XG, _SET_PIECE_XG, _PENALTY_XG, _OVERLAP_XG, _BREAKTHROUGH_XG, _GOALS = range(8)


class Course:
    """A fold over plays in playing order, which can be read at any point. Pairs are home, away."""

    def __init__(self, xg: Iterable[float], profile: Profile, settings: PlaySettings) -> None:
        """`xg` is what each shot was worth as it was struck."""
        self.goals, self.normal_time_goals, self.red_cards = [0, 0], [0, 0], [0, 0]
        self.shoot_out: list[int] | None = None
        self.shots: tuple[list[int], list[int]] = [], []  # positions among the match's shots
        self.since_goal = [0, 0]  # how many of a side's shots came before or with its last goal
        self.totals = [0.0] * 8, [0.0] * 8  # the fields of Chances before its exposure
        self.late_shots = [0.0, 0.0]  # in minutes 60 to 90, and after
        self.card_effects: Pair = 0.0, 0.0
        self._xg, self._profile, self._settings = enumerate(xg), profile, settings
        self._move: tuple[int, float, float] | None = None  # a miss: side, minute, chance of no goal yet
        self._exposure = [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]
        self._since = 0.0  # the share of the match that the exposure covers

    def add(self, plays: Iterable[Play]) -> "Course":
        for play in plays:
            side = play.team == "away"
            if play.period == SHOOT_OUT:
                self.shoot_out = self.shoot_out or [0, 0]
                self.shoot_out[side] += isinstance(play, Shot) and bool(play.goal)
            elif not isinstance(play, Shot):
                self._turn(play, side)
            else:
                self._shoot(play, side)
                if play.goal:
                    self._turn(play, side)
        return self

    def chances(self, now: Moment) -> tuple[Chances, Chances]:
        _, (home, away) = self._exposed(self._profile.elapsed(*now))
        return Chances._make((*self.totals[0], tuple(home))), Chances._make((*self.totals[1], tuple(away)))

    def _shoot(self, shot: Shot, side: int) -> None:
        number, chance = next(self._xg)
        self.shots[side].append(number)
        if shot.period > 2:
            return
        move, total, minute = self._move, self.totals[side], shot.minute
        unconverted = (
            move[2] if move and move[0] == side and abs(minute - move[1]) < FOLLOW_UP_MINUTES else 1.0
        )
        self._move = None if shot.goal else (side, minute, unconverted * (1 - chance))
        total[_SHOTS] += 1
        total[_XG] += chance
        total[_OVERLAP_XG] += chance * (1 - unconverted)
        if shot.situation == "penalty":
            total[_PENALTY_XG] += chance
        else:
            total[_ROOT_XG] += math.sqrt(chance)
        if shot.situation in _SET_PIECES:
            total[_SET_PIECE_XG] += chance
        if shot.assist in _BREAKTHROUGHS:
            total[_BREAKTHROUGH_XG] += chance
        if minute >= 60:
            self.late_shots[1 if minute >= 90 else 0] += 1

    def _turn(self, play: Play, side: int) -> None:
        """A goal or a red card ends a spell of steady rates."""
        if play.period <= 2:
            self._since, self._exposure = self._exposed(self._profile.elapsed(play.period, play.minute))
        if isinstance(play, RedCard):
            self.red_cards[side] += 1
            if play.period <= 2:
                self.card_effects = card_effects(self.red_cards[1] - self.red_cards[0], self._settings)
            return
        self.goals[side] += 1
        self.since_goal[side] = len(self.shots[side])
        if play.period <= 2:
            self.normal_time_goals[side] += 1
            self.totals[side][_GOALS] += 1

    def _exposed(self, until: float) -> tuple[float, tuple[list[float], list[float]]]:
        """Return each side's exposure while behind, level and ahead, had the present spell run until then."""
        spell, (home_goals, away_goals) = max(until - self._since, 0.0), self.normal_time_goals
        home, away, state = (
            self._exposure[0][:],
            self._exposure[1][:],
            (home_goals > away_goals) - (home_goals < away_goals),
        )
        home[1 + state] += spell * math.exp(self.card_effects[0])
        away[1 - state] += spell * math.exp(self.card_effects[1])
        return self._since + spell, (home, away)


def pair(counts: list[int]) -> tuple[int, int]:
    return counts[0], counts[1]


def card_effects(home_extra_players: int, settings: PlaySettings) -> Pair:
    """Return what red cards add to the home and the away log rate."""
    count = min(abs(home_extra_players), _MOST_PLAYERS_DOWN)
    more, fewer = count * settings.extra_player, count * settings.short_handed
    return (more, fewer) if home_extra_players > 0 else (fewer, more)
