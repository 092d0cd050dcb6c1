"""Finished matches as arrays, in playing order. The last axis of each is (home, away)."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np

from xgstream.errors import InputError, LimitError, notify
from xgstream.events import SIDES, End, Match, is_goal
from xgstream.feeds.record import Record
from xgstream.match.log import MatchLog
from xgstream.numerics.metrics import result_outcomes
from xgstream.teams.evidence import SECONDS_A_DAY
from xgstream.teams.names import suggestions, team_key

MAX_MATCHES = 10_000
MAX_TEAMS = 400
POINTS = np.array([[3, 0], [1, 1], [0, 3]])  # for a home win, a draw and an away win
PRIOR_MATCHES = 5  # a running mean starts as if from this many average matches


@dataclass(frozen=True, eq=False)
class Fixtures:
    sides: np.ndarray  # indices of teams
    hosting: np.ndarray  # each side's share of the home advantage
    days: np.ndarray  # one a match, since 1970

    def __len__(self) -> int:
        return len(self.sides)


def hosting(neutral: bool) -> tuple[float, float]:
    return (0.5, 0.5) if neutral else (1.0, 0.0)


@dataclass(frozen=True, eq=False)
class Results(Fixtures):
    """Any part of the results keeps all the `teams`, so that indices mean the same in each."""

    teams: tuple[str, ...]
    scores: np.ndarray  # after normal time
    statistics: dict[str, np.ndarray]  # NaN where a match lacks one
    records: tuple[Record, ...]

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Results":
        """Return the finished matches among the records, which must be in playing order."""
        finished = []
        for record in records:
            if outcome := _outcome(record):
                finished.append((record, *outcome))
            if len(finished) > MAX_MATCHES:
                raise LimitError(f"a batch model takes at most {MAX_MATCHES:,} matches")
        if not finished:
            raise InputError("there is no finished match to fit")
        kept, scores, ends = zip(*finished, strict=True)
        matches = [record.match for record in kept]
        names = {team_key(name): name for match in matches for name in (match.home, match.away)}
        if len(names) > MAX_TEAMS:
            raise LimitError(f"a batch model takes at most {MAX_TEAMS} teams, not {len(names)}")
        if len(competitions := {match.competition for match in matches} - {None}) > 1:
            notify(f"{len(competitions)} competitions are fitted as one, but only linked teams compare")
        index = {key: number for number, key in enumerate(sorted(names))}
        days = [match.starts.timestamp() / SECONDS_A_DAY for match in matches if match.starts]
        if len(days) < len(matches):  # take it that a round is played each week
            days = [7.0 * (number // (len(names) // 2)) for number in range(len(matches))]
        return cls(
            sides=np.array([[index[team_key(match.home)], index[team_key(match.away)]] for match in matches]),
            hosting=np.array([hosting(match.neutral) for match in matches], np.float32),
            days=np.array(days),
            teams=tuple(names[key] for key in index),
            scores=np.array(scores, np.float32),
            statistics=_statistics(ends),
            records=kept,
        )

    def __getitem__(self, rows: slice | np.ndarray) -> "Results":
        return Results(
            self.sides[rows],
            self.hosting[rows],
            self.days[rows],
            self.teams,
            self.scores[rows],
            {name: values[rows] for name, values in self.statistics.items()},
            tuple(self.records[row] for row in np.arange(len(self))[rows]),
        )

    @property
    def matches(self) -> list[Match]:
        return [record.match for record in self.records]

    @property
    def dated(self) -> bool:
        return all(match.kickoff for match in self.matches)

    def team(self, name: str) -> int:
        """Return a team's index."""
        keys = [team_key(team) for team in self.teams]
        if team_key(name) in keys:
            return keys.index(team_key(name))
        close = suggestions(name, self.teams)
        hint = f"Did you mean {' or '.join(close)}?" if close else f"They have {', '.join(self.teams)}."
        raise InputError(f"the results have no team {name!r}. {hint}")

    def statistic(self, name: str) -> np.ndarray:
        known = [name for name, values in self.statistics.items() if not np.isnan(values).all()]
        if name not in known:
            raise InputError(
                f"the fitted matches have no statistic {name!r}. They have {', '.join(known) or 'none'}"
            )
        return self.statistics[name]

    def split(self, hold_out: int | str) -> tuple["Results", "Results"]:
        """Return the earlier matches and the last: a count (5), a share ("25%"), or all from an ISO date."""
        count = self._count(str(hold_out).strip())
        if not 0 <= count < len(self):
            raise InputError(f"a hold-out of {hold_out} leaves none of the {len(self)} matches to fit")
        return self[: len(self) - count], self[len(self) - count :]

    def _count(self, hold_out: str) -> int:
        if re.fullmatch(r"[0-9]{1,7}", hold_out):
            return int(hold_out)
        if re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?%|0?\.[0-9]+", hold_out):
            share = float(hold_out[:-1]) / 100 if hold_out.endswith("%") else float(hold_out)
            return int(np.ceil(round(share * len(self), 6)))
        try:
            first = date.fromisoformat(hold_out)
        except ValueError:
            raise InputError(
                f"the hold-out {hold_out!r} is not a count (10), a share (25%) or a date (2026-01-01)"
            ) from None
        if not self.dated:
            raise InputError(
                "some matches have no date, so give the hold-out as a count (10) or a share (25%)"
            )
        if count := int((self.days >= (first - date(1970, 1, 1)).days).sum()):
            return count
        raise InputError(
            f"no match was played on or after {first}; the last was on {self.matches[-1].kickoff}"
        )

    @property
    def odds(self) -> np.ndarray:
        """The price of a home win, a draw and an away win, or NaN."""
        prices = [
            [getattr(match.odds, name, np.nan) for name in ("home", "draw", "away")] for match in self.matches
        ]
        return np.reshape(prices, (-1, 3))

    @property
    def outcomes(self) -> np.ndarray:
        return result_outcomes(*self.scores.T)

    @property
    def points(self) -> np.ndarray:
        return self.outcomes @ POINTS

    @property
    def played(self) -> np.ndarray:
        return np.bincount(self.sides.ravel(), minlength=len(self.teams))

    @property
    def earlier(self) -> np.ndarray:
        """How many matches each side had played before."""
        order = self.sides.ravel().argsort(kind="stable")
        counts = np.empty_like(order)
        counts[order] = np.arange(len(order)) - (self.played.cumsum() - self.played).repeat(self.played)
        return counts.reshape(-1, 2)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return each team's sum of `values[..., match, side]`."""
        return np.tensordot(values, self.sides[..., None] == np.arange(len(self.teams)), 2)

    def by_team(self, values: np.ndarray) -> np.ndarray:
        """Return the sides' values as `[team, its nth match]`, with NaN after its last."""
        table = np.full((len(self.teams), self.played.max()), np.nan)
        table[self.sides, self.earlier] = values
        return table

    def running_total(self, values: np.ndarray) -> np.ndarray:
        """Return `[team, n]`: the sum over its first n matches, which is all that its next may know."""
        return np.pad(np.nancumsum(self.by_team(values), axis=1), ((0, 0), (1, 0)))

    def running_mean(self, values: np.ndarray, prior: float) -> np.ndarray:
        """Return `[team, n]`: the mean over its first n matches, shrunk towards `prior`."""
        known = self.running_total(~np.isnan(values))
        return (self.running_total(values) + prior * PRIOR_MATCHES) / (known + PRIOR_MATCHES)


def _outcome(record: Record) -> tuple[list[int], End] | None:
    """Return the score after normal time and every correction, if the match was finished."""
    log = MatchLog.of(record.match, record.events())
    if log.end is None or log.end.abandoned:
        return None
    goals = [play for play in log.plays() if is_goal(play)]
    score = []
    for side in SIDES:
        in_normal_time = [goal.period <= 2 for goal in goals if goal.team == side]
        final = getattr(log.end.score, side, len(in_normal_time))
        score.append(max(final - in_normal_time.count(False), 0))
    return score, log.end


def _statistics(ends: Iterable[End]) -> dict[str, np.ndarray]:
    sheets = [[getattr(end.statistics, side, {}) for side in SIDES] for end in ends]
    names = dict.fromkeys(name for pair in sheets for sheet in pair for name in sheet)
    return {
        name: np.array([[sheet.get(name, np.nan) for sheet in pair] for pair in sheets]) for name in names
    }
