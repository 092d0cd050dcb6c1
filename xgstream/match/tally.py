"""The course of a match: each side's goals, cards and chances after every play."""

import math
import operator
import struct
from collections.abc import Sequence
from typing import NamedTuple, get_type_hints

import numpy as np

from xgstream.events import SHOOT_OUT, Play, RedCard, Shot
from xgstream.match import clock
from xgstream.numerics.jit import Floats, Ints, Records, jitable, kernel
from xgstream.shots.encoding import ASSIST, ASSIST_CODES, FOLLOW_UP_MINUTES, SITUATION, SITUATION_CODES
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.evidence import Chances
from xgstream.teams.kalman import Pair

_PENALTY = SITUATION_CODES["penalty"]
_SET_PIECES = tuple(SITUATION_CODES[name] for name in ("corner", "set_piece", "free_kick"))
_BREAKTHROUGHS = tuple(ASSIST_CODES[name] for name in ("through_ball", "take_on"))
_MOST_PLAYERS_DOWN = 4

_MISS, _GOAL, _OWN_GOAL, _RED_CARD = range(4)
_PLAY = np.dtype([("kind", "i8"), ("side", "i8"), ("period", "i8"), ("minute", "f8")])
_pack_play = struct.Struct("=qqqd").pack


class Totals(NamedTuple):
    """One side's so far. Those that `Chances` takes are of normal time."""

    shots: float
    xg: float
    root_xg: float
    set_piece_xg: float
    penalty_xg: float
    overlap_xg: float
    breakthrough_xg: float
    goals: int
    behind: float  # its exposure in each state, up to the last goal or card
    level: float
    ahead: float
    since: float  # the share of the match that those cover
    card_effect: float  # on its log rate
    late_shots: float  # in minutes 60 to 90
    added_shots: float  # in the stoppage time after them
    score: int  # extra time included, here and below
    attempts: int
    since_goal: int  # how many of its attempts came before or with its last goal
    red_cards: int
    shoot_out: int


_TOTALS = np.dtype(list(get_type_hints(Totals).items()))
_made = operator.attrgetter(*(name for name in Chances._fields if name != "exposure"))


class Course(NamedTuple):
    plays: Records
    running: Records  # `Totals` by the number of plays so far, and by side
    home: Totals
    away: Totals
    exposures: tuple[tuple[float, float, float], ...]  # over a whole match, had it no more plays

    @classmethod
    def of(
        cls, plays: Sequence[Play], described: Floats, xg: Floats, stoppage: float, settings: PlaySettings
    ) -> "Course":
        """The plays are in playing order, and `xg` is what each shot was worth as it was struck."""
        packed = [
            _pack_play(
                (_GOAL if play.goal else _MISS)
                if isinstance(play, Shot)
                else _RED_CARD
                if isinstance(play, RedCard)
                else _OWN_GOAL,
                play.team == "away",
                play.period,
                play.minute,
            )
            for play in plays
        ]
        table = np.frombuffer(bytearray().join(packed), _PLAY)
        running, exposures = _follow(table, described, xg, stoppage, settings.packed)
        home, away = running[-1].tolist()
        return cls(table, running, Totals._make(home), Totals._make(away), exposures)

    @property
    def goals(self) -> tuple[int, int]:
        return self.home.score, self.away.score

    def chances(self) -> tuple[Chances, Chances]:
        """Return those of a finished match. Its whistle is taken to have gone at the usual time."""
        home, away = self.exposures
        return Chances._make((*_made(self.home), home)), Chances._make((*_made(self.away), away))


_NOTHING = Totals._make(np.zeros((), _TOTALS).item())
UNPLAYED = Course(np.zeros(0, _PLAY), np.zeros((1, 2), _TOTALS), _NOTHING, _NOTHING, ())


@kernel
def _follow(
    plays: Records, described: Floats, xg: Floats, stoppage: float, packed: Records
) -> tuple[Records, tuple[tuple[float, float, float], ...]]:
    settings, running = packed[0], np.zeros((len(plays) + 1, 2), _TOTALS)
    profile, shot = clock.profile_of(settings.tempo, stoppage), 0
    miss_side, miss_minute, unconverted = -1, 0.0, 1.0  # the last is the chance that its move has no goal yet
    for at in range(len(plays)):
        running[at + 1, 0], running[at + 1, 1] = running[at, 0], running[at, 1]
        play = plays[at]
        us, them = running[at + 1, play.side], running[at + 1, 1 - play.side]
        if play.period == SHOOT_OUT:
            us.shoot_out += play.kind == _GOAL
            continue
        if play.kind <= _GOAL:
            us.attempts += 1
            if play.period <= 2:
                if play.side != miss_side or abs(play.minute - miss_minute) >= FOLLOW_UP_MINUTES:
                    unconverted = 1.0
                _count_shot(us, described[shot], xg[shot], play.minute, unconverted)
                miss_side, miss_minute = play.side if play.kind == _MISS else -1, play.minute
                unconverted *= 1 - xg[shot]
            shot += 1
        if play.kind != _MISS:
            if play.period <= 2:
                _end_spell(us, them, play.kind, clock.elapsed(profile, play.period, play.minute), settings)
            if play.kind == _RED_CARD:
                us.red_cards += 1
            else:
                us.score, us.since_goal = us.score + 1, us.attempts
    home, away, whistle = running[-1, 0], running[-1, 1], clock.elapsed(profile, 2, 90 + stoppage)
    return running, (exposure(home, away, whistle), exposure(away, home, whistle))


@jitable
def _count_shot(us: Records, shot: Floats, chance: float, minute: float, unconverted: float) -> None:
    us.shots += 1
    us.xg += chance
    us.overlap_xg += chance * (1 - unconverted)
    us.penalty_xg += chance * (shot[SITUATION] == _PENALTY)
    us.root_xg += math.sqrt(chance) * (shot[SITUATION] != _PENALTY)
    us.set_piece_xg += chance * (int(shot[SITUATION]) in _SET_PIECES)
    us.breakthrough_xg += chance * (int(shot[ASSIST]) in _BREAKTHROUGHS)
    us.late_shots += 60 <= minute < 90
    us.added_shots += minute >= 90


@jitable
def _end_spell(us: Records, them: Records, kind: int, now: float, settings: Records) -> None:
    """Our goal or red card in normal time ends a spell of steady rates."""
    us.behind, us.level, us.ahead = exposure(us, them, now)
    them.behind, them.level, them.ahead = exposure(them, us, now)
    us.since = them.since = max(us.since, now)
    if kind == _RED_CARD:
        us.card_effect, them.card_effect = card_effects(them.red_cards - us.red_cards - 1, settings)
    else:
        us.goals += 1


@jitable
def exposure(us: Totals, them: Totals, until: float) -> tuple[float, float, float]:
    """Return a side's exposure while behind, level and ahead, had the present spell run until then."""
    spell, lead = max(until - us.since, 0.0) * math.exp(us.card_effect), us.goals - them.goals
    return us.behind + spell * (lead < 0), us.level + spell * (lead == 0), us.ahead + spell * (lead > 0)


@kernel
def shots_of(plays: Records, side: int) -> Ints:
    """Return a side's positions among the match's shots."""
    positions, count, shot = np.empty(len(plays), np.int64), 0, 0
    for at in range(len(plays)):
        if plays[at].kind <= _GOAL and plays[at].period != SHOOT_OUT:
            positions[count] = shot
            count, shot = count + (plays[at].side == side), shot + 1
    return positions[:count]


@kernel
def plays_before(plays: Records, period: int, minute: float) -> int:
    count = 0
    while count < len(plays) and (plays[count].period, plays[count].minute) < (period, minute):
        count += 1
    return count


@jitable
def card_effects(extra_players: int, settings: PlaySettings) -> Pair:
    """Return what red cards add to the log rates of a side with this many more players, and of the other."""
    count = min(abs(extra_players), _MOST_PLAYERS_DOWN)
    more, fewer = count * settings.extra_player, count * settings.short_handed
    return (more, fewer) if extra_players > 0 else (fewer, more)
