"""The course of a match so far: its score, its cards and the chances each side has made."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from xgstream.events import SHOOT_OUT, Play, RedCard, Shot
from xgstream.match.clock import Moment, Profile
from xgstream.settings import PlaySettings
from xgstream.teams.evidence import Chances, Pair

_SET_PIECES = ("corner", "set_piece", "free_kick")
_BREAKTHROUGHS = ("through_ball", "take_on")
_MOST_PLAYERS_DOWN = 4


class Course(NamedTuple):
    """Pairs are home, away."""

    goals: tuple[int, int]  # extra time included
    normal_time_goals: tuple[int, int]
    shoot_out: tuple[int, int] | None
    red_cards: tuple[int, int]
    shots: tuple[list[int], list[int]]  # positions among the match's shots
    since_goal: tuple[int, int]  # how many of a side's shots came before or with its last goal
    totals: tuple[list[float], list[float]]  # the fields of Chances before its exposure
    turns: list[tuple[Moment, int, int]]  # when the home lead or the home side's extra players changed
    late_shots: Pair

    def chances(self, now: Moment, profile: Profile, settings: PlaySettings) -> tuple[Chances, Chances]:
        exposure = [0.0, 0.0, 0.0], [0.0, 0.0, 0.0]
        since, lead, extra_players = 0.0, 0, 0
        for moment, next_lead, next_extra_players in (*self.turns, (now, 0, 0)):
            until = max(profile.elapsed(*moment), since)
            home_effect, away_effect = card_effects(extra_players, settings)
            state = (lead > 0) - (lead < 0)
            exposure[0][1 + state] += (until - since) * math.exp(home_effect)
            exposure[1][1 - state] += (until - since) * math.exp(away_effect)
            since, lead, extra_players = until, next_lead, next_extra_players
        home, away = (Chances._make((*self.totals[side], tuple(exposure[side]))) for side in (0, 1))
        return home, away


def card_effects(home_extra_players: int, settings: PlaySettings) -> Pair:
    """Return what red cards add to the home and the away log rate."""
    count = min(abs(home_extra_players), _MOST_PLAYERS_DOWN)
    more, fewer = count * settings.extra_player, count * settings.short_handed
    return (more, fewer) if home_extra_players > 0 else (fewer, more)


def trace(plays: Sequence[Play], xg: Sequence[float]) -> Course:
    """Fold plays in playing order, given the xG that each shot had as it was struck."""
    goals, normal, kicks, cards, since_goal = [0, 0], [0, 0], [0, 0], [0, 0], [0, 0]
    shots: tuple[list[int], list[int]] = [], []
    totals, turns, late = ([0.0] * 8, [0.0] * 8), [], [0.0, 0.0]
    number, shoot_out = 0, False
    move: tuple[int, float] | None = None  # the side and minute of the last miss
    unconverted = 1.0  # the chance that the move has not already ended in a goal
    for play in plays:
        side, scored = play.team == "away", not isinstance(play, RedCard)
        if play.period == SHOOT_OUT:
            shoot_out = True
            kicks[side] += isinstance(play, Shot) and play.goal
            continue
        if isinstance(play, Shot):
            scored, chance, total = play.goal, xg[number], totals[side]
            shots[side].append(number)
            number += 1
            if play.period <= 2:
                if not (move and move[0] == side and abs(play.minute - move[1]) < 1 / 3):
                    unconverted = 1.0
                total[0] += 1
                total[1] += chance
                if play.situation == "penalty":
                    total[4] += chance
                else:
                    total[2] += math.sqrt(chance)
                    total[3] += chance * (play.situation in _SET_PIECES)
                total[5] += chance * (1 - unconverted)
                total[6] += chance * (play.assist in _BREAKTHROUGHS)
                move, unconverted = None if scored else (side, play.minute), unconverted * (1 - chance)
                if play.minute >= 60:
                    late[play.minute >= 90] += 1
            if not scored:
                continue
        if scored:
            goals[side] += 1
            since_goal[side] = len(shots[side])
        else:
            cards[side] += 1
        if play.period <= 2:
            normal[side] += scored
            totals[side][7] += scored
            turns.append((Moment(play.period, play.minute), goals[0] - goals[1], cards[1] - cards[0]))
    return Course(
        (goals[0], goals[1]),
        (normal[0], normal[1]),
        (kicks[0], kicks[1]) if shoot_out else None,
        (cards[0], cards[1]),
        shots,
        (since_goal[0], since_goal[1]),
        totals,
        turns,
        (late[0], late[1]),
    )
