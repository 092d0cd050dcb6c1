"""Results, fixtures and match statistics, with a row for each match or for each team in it."""

import math
import re
import zlib
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from msgspec.structs import replace

from xgstream.events import End, Match, Statistics, Tally, XgTotals
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.dates import kickoffs, with_times
from xgstream.feeds.tables.headings import HEADINGS, KNOWN
from xgstream.feeds.tables.matches import MatchMaker, side_of, team_names
from xgstream.feeds.tables.odds import read_odds
from xgstream.feeds.tables.table import Table

Result = tuple[Match, End]  # a fixture's End has no score
Columns = dict[str, np.ndarray]

_UNPLAYED = {"v", "vs", "p", "pp", "ppd", "postponed", "cancelled", "canceled", "abandoned", "tbc", "tbd"}
_FOOTBALL_DATA = {
    "half_time_goals": ("HTHG", "HTAG"), "shots_on_target": ("HST", "AST"), "corners": ("HC", "AC"),
    "fouls": ("HF", "AF"), "offsides": ("HO", "AO"), "yellow_cards": ("HY", "AY"), "red_cards": ("HR", "AR"),
}  # fmt: skip


def read_results(table: Table, options: ReadOptions) -> list[Result]:
    if "home" not in table and "opponent" in table:
        table, home_statistics, away_statistics = _from_team_rows(table, options.extra)
    else:
        table.require("home", "away")
        home_statistics, away_statistics = _statistics(table, options.extra)
    homes, aways = team_names(table, "home", "away")
    table.check(~homes.filled, "home", "must name a team")
    table.check(~aways.filled, "away", "must name a team")
    dates = kickoffs(table, options.date_order, "dmy" if "div" in table or "res" in table else None)
    dates = with_times(table, dates)
    scores, shots = _scores(table), _tallies(table, "home_shots", "away_shots")
    if dates.filled.any():
        table.check(~dates.filled & scores.astype(bool), "date", "must give a date, as other rows do")
    xg = zip(table.numbers("home_xg").tolist(), table.numbers("away_xg").tolist(), strict=True)
    totals = [XgTotals(home, away) if home >= 0 and away >= 0 else None for home, away in xg]
    ids = table.parsed("match", cells.label)[:]
    competitions, seasons = table.parsed("competition")[:], table.parsed("season", cells.label)[:]
    neutral, odds = table.parsed("neutral", cells.flag)[:], read_odds(table)
    # The first rows tell one undated season from another, and stay as they are while the table grows.
    opening = repr([*homes[:3], *aways[:3], *scores[:3]])
    make = MatchMaker(table, f"{zlib.crc32(opening.encode()):08x}")
    results: dict[tuple[str, ...], Result] = {}
    sides = zip(_by_row(home_statistics, len(table)), _by_row(away_statistics, len(table)), strict=True)
    for row, (home, away) in enumerate(sides):
        match = make(
            row, ids[row], homes[row], aways[row], dates[row], competition=competitions[row],
            season=seasons[row], neutral=bool(neutral[row]), odds=odds[row][0], opening_odds=odds[row][1],
        )  # fmt: skip
        statistics = Statistics(home, away) if home or away else None
        end = End(
            match=match.match, score=scores[row], shots=shots[row], statistics=statistics, xg=totals[row]
        )
        key = match.match, match.home, match.away, (match.kickoff or "")[:10]
        if key in results:
            earlier = results[key][1]
            if earlier.score and end.score and earlier.score != end.score:
                table.refuse(f"an earlier row gives {match.title} on the same day another score", row)
            end = joined(earlier, end)
        results[key] = match, end
    if len({key[0] for key in results}) < len(results) and "match" in table:  # rounds, say, and not ids
        return read_results(table.with_columns(match=table.column("match").clear(len(table))), options)
    return list(results.values())


def joined(one: End, other: End) -> End:
    """Return what two accounts of a match say together, such as each team's own row."""
    statistics = one.statistics or other.statistics
    if one.statistics and other.statistics:
        home, away = one.statistics.home | other.statistics.home, one.statistics.away | other.statistics.away
        if won := home.get("contests_won", 0) + away.get("contests_won", 0):
            for side in (home, away):
                side["contest"] = side.get("contests_won", 0) / won
        statistics = Statistics(home, away)
    return replace(one, score=one.score or other.score, shots=one.shots or other.shots, statistics=statistics)


def _scores(table: Table) -> np.ndarray:
    if "home_goals" in table or "away_goals" in table:
        table.require("home_goals", "away_goals")
        return _tallies(table, "home_goals", "away_goals")
    return table.parsed("score", _score)[:]


def refuse_unknown_goals(table: Table) -> None:
    """Goals under headings that we don't know must not turn results into a list of fixtures."""
    if any(field in table for field in ("home_goals", "away_goals", "score", "goals_for")):
        return
    unknown = [
        column.cast(pl.String).drop_nulls()
        for column in table.columns
        if (column.dtype == pl.String or column.dtype.is_numeric())
        and cells.word(column.name) not in KNOWN
        and not re.search(r"(?i)round|week|wk|day|number|id$|attendance|year|month", column.name)
    ]

    def matching(pattern: str) -> int:
        return sum(column.str.contains(pattern).sum() > len(column) / 2 for column in unknown)

    if matching(r"^\s*\d\d?([.,]0)?\s*$") >= 2 or matching(r"^\s*\d ?[-–:] ?\d\s*$"):
        table.require("home_goals", "away_goals")


def _score(cell: str) -> Tally | None:
    if cells.word(cell) in _UNPLAYED:
        return None
    # Brackets hold the score at half time or in a shoot-out.
    found = re.fullmatch(r"(\d+) ?[-–—:] ?(\d+)[a-z. ]*", re.sub(r"\([^()]*\)", "", cell).strip().lower())
    if not found:
        raise ValueError("is not a score such as 2-1. For goals in two columns, use --columns home_goals=…")
    return Tally(cells.count(found[1]), cells.count(found[2]))


def _tallies(table: Table, *fields: str) -> np.ndarray:
    home, away = (
        table.parsed(field, lambda cell: None if cells.word(cell) in _UNPLAYED else cells.count(cell))
        for field in fields
    )
    if "home_goals" in fields:
        table.check(~home.filled & away.filled, fields[0], "must be filled in, as the away side's is")
        table.check(home.filled & ~away.filled, fields[1], "must be filled in, as the home side's is")
    pairs = zip(home[:], away[:], strict=True)
    return np.fromiter((None if None in pair else Tally(*pair) for pair in pairs), object, len(table))


def _statistics(table: Table, extra: Iterable[str]) -> tuple[Columns, Columns]:
    pairs = {name: pair for name, pair in _FOOTBALL_DATA.items() if all(field in table for field in pair)}
    pairs |= dict(_numeric_pairs(table))
    for name in extra:
        if cells.word(name) not in map(cells.word, pairs):
            pairs[name] = (table.own(name),) * 2
    home, away = ({name: table.numbers(pair[side]) for name, pair in pairs.items()} for side in (0, 1))
    return home, away


def _numeric_pairs(table: Table) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield such as ("possession", ("Home possession", "Away possession"))."""
    used = {table.column(field).name for field in HEADINGS if field.startswith("home") and field in table}
    for column in table.columns:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name[:100]).lower()
        words = re.findall(r"[^\W_]+", spaced)
        for place, markers in ((0, ("home", "h")), (-1, ("home",))):
            if len(words) < 2 or words[place] not in markers or column.name in used or "id" in words:
                continue
            twin = words.copy()
            twin[place] = "away" if words[place] == "home" else "a"
            if " ".join(twin) in table and _is_numeric(column):
                yield (
                    "_".join(words[1:] if place == 0 else words[:-1]),
                    (table.own(column.name), " ".join(twin)),
                )


def _is_numeric(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    return column.str.contains(r"^\s*[-−+]?[\d.,]+([eE][-+]?\d+)?\s*%?\s*$").sum() > column.count() / 2


def _from_team_rows(table: Table, extra: Iterable[str]) -> tuple[Table, Columns, Columns]:
    """Return rows of a team and its opponent as rows of home and away, with that team's statistics."""
    table.require("team", "opponent", "side")
    sides = side_of(table)
    table.check(~sides.filled, "side", "must be home or away")
    at_home = sides[:] == "home"
    own = {name: table.numbers(table.own(name)) for name in extra}
    if "accuratePass" in table:
        own |= _opta_statistics(table)
    pairs = {"": ("team", "opponent")}
    if "goals_for" in table or "goals_against" in table:
        table.require("goals_for", "goals_against")
        pairs["_goals"] = "goals_for", "goals_against"
    derived: dict[str, pl.Series] = {}
    mask = pl.Series(at_home)
    for suffix, fields in pairs.items():
        ours, theirs = (table.column(field).cast(pl.String) for field in fields)
        derived |= {
            f"home{suffix}": ours.zip_with(mask, theirs),
            f"away{suffix}": theirs.zip_with(mask, ours),
        }
    home, away = (
        {name: np.where(mine, values, np.nan) for name, values in own.items()} for mine in (at_home, ~at_home)
    )
    return table.with_columns(**derived), home, away


def _opta_statistics(table: Table) -> Columns:
    """Return the Rue-Salvesen extension's statistics from the Premier League's counts, where empty is 0."""

    def total(*fields: str) -> np.ndarray:
        return np.nansum([table.numbers(field) for field in fields], axis=0)

    def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return part / np.where(whole >= 1, whole, np.nan)

    return {
        "passing": share(total("accuratePass"), total("totalPass")),
        "aerial": share(total("aerialWon"), total("aerialWon", "aerialLost")),
        "contests_won": total("wonContest"),
        "possession": (table.numbers("possessionPercentage") / 100).round(6),
        "attempts": total("totalScoringAtt"),
        "saves": total("savedIbox", "savedObox"),
    }


def _by_row(columns: Columns, height: int) -> Iterator[dict[str, float]]:
    for row in np.reshape(list(columns.values()), (len(columns), height)).T.tolist():
        yield {name: value for name, value in zip(columns, row, strict=True) if not math.isnan(value)}
