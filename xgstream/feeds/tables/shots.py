"""A table of shots, in any layout, as matches."""

import numpy as np
import polars as pl

from xgstream.errors import notify
from xgstream.events import PITCH_LENGTH, SHOOT_OUT, SIDES, Tally
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.record import Record
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.clock import read_clock
from xgstream.feeds.tables.grouping import find_matches, group, per_match
from xgstream.feeds.tables.layouts import UNDERSTAT, Layout, recognise
from xgstream.feeds.tables.outcomes import describe, only_plays, read_outcomes
from xgstream.feeds.tables.plays import FIELDS, MatchPlays, Plays, side_by_side
from xgstream.feeds.tables.positions import read_positions
from xgstream.feeds.tables.table import Coded, Table
from xgstream.feeds.tables.words import GOAL, OWN_GOAL, OWN_GOAL_AGAINST, RED_CARD


def read_shots(table: Table, options: ReadOptions) -> list[Record]:
    table, layout = recognise(table)
    table = only_plays(table)
    kinds = read_outcomes(table)
    matches, groups, away = find_matches(table, layout, options)
    ids = _ids(table)
    sequence = ids if layout is UNDERSTAT and isinstance(ids, np.ndarray) else None
    periods, minutes = read_clock(table, groups, sequence)
    shots = kinds <= GOAL
    x, y = read_positions(table, shots, (groups * 2 + away) * 6 + periods, layout, options)
    away = away ^ _conceded(table, kinds, x, layout)
    xg = table.numbers("provider_xg")
    table.check((xg < 0) | (xg > 1), "provider_xg", "must lie between 0 and 1")
    described = describe(table, layout)

    order = np.lexsort((*([] if sequence is None else [sequence]), minutes, periods, groups))
    if ids is not None:
        order = order[~_repeats(table, groups, ids, [kinds, away, minutes, np.nan_to_num(x)])[order]]
    numbers = {"kind": kinds, "period": periods, "minute": minutes, "x": x, "y": y}
    columns = {field: Coded.of(it) for field, it in numbers.items()} | described
    columns["team"] = Coded(np.array(SIDES, object), away.astype(np.uint8))
    rare = [field for field in described if field not in FIELDS and described[field].filled.any()]
    plays = Plays(
        cells=side_by_side(columns, order),
        provider_xg=xg[order],
        ids=None if ids is None else ids.take(order),
        rare={field: described[field].take(order) for field in rare},
        extra={name: table.numbers(table.own(name))[order] for name in options.extra},
    )
    goals = (kinds >= GOAL) & (kinds != RED_CARD) & (periods != SHOOT_OUT)
    counted = np.bincount((groups * 2 + away)[order], goals[order], 2 * len(matches)).reshape(-1, 2)
    scores = _stated_scores(table, groups, counted, layout)
    finished = _are_whole_matches(
        table, groups[shots], away[shots], kinds[shots], described["player"].take(shots)
    )
    bounds = np.searchsorted(groups[order], np.arange(len(matches) + 1)).tolist()
    return [
        Record(match, MatchPlays(plays, match.match, start, stop, score, finished))
        for match, start, stop, score in zip(matches, bounds, bounds[1:], scores, strict=False)
    ]


def _ids(table: Table) -> Coded | np.ndarray | None:
    """Return the rows' ids, as numbers if they all are: those are smaller, and have an order."""
    if "id" not in table:
        return None
    texts = table.column("id").cast(pl.String)
    if texts.null_count() or not texts.str.contains(r"^(0|[1-9][0-9]{0,14})(\.0)?$").all():
        ids = table.parsed("id", cells.label)
        if not ids.filled.all():
            return None
        if not all(id.isascii() and id.isdigit() and id[0] != "0" and len(id) < 16 for id in ids.values[1:]):
            return ids
        texts = pl.Series(ids[:].tolist())
    numbers = texts.cast(pl.Float64).to_numpy()
    return numbers.astype(np.uint32 if numbers.max() < 2**32 else np.int64)


def _repeats(
    table: Table, groups: np.ndarray, ids: Coded | np.ndarray, facts: list[np.ndarray]
) -> np.ndarray:
    """Return the rows that repeat an earlier one, as where exports overlap."""
    plays = group(groups, (ids if isinstance(ids, Coded) else Coded.of(ids)).codes)
    first = np.unique(plays, return_index=True)[1][plays]
    differs = np.any([fact != fact[first] for fact in facts], axis=0)
    table.check(differs, "id", "is also another shot's id. If it names the match, use --columns match=…")
    return first != np.arange(len(table))


def _conceded(table: Table, kinds: np.ndarray, x: np.ndarray, layout: Layout) -> np.ndarray:
    """Return the own goals that are listed under the side that conceded them."""
    unsaid = kinds == OWN_GOAL
    if not layout.own_goals_conceded and unsaid.any():
        first = table.place(int(unsaid.argmax()))
        unsaid &= x < PITCH_LENGTH / 2
        notify(
            f"{first}: an own goal counts for its row's team, unless it lies in that team's own half. "
            'Write "own goal for" or "own goal against" to say which'
        )
    return (kinds == OWN_GOAL_AGAINST) | unsaid


def _stated_scores(
    table: Table, groups: np.ndarray, counted: np.ndarray, layout: Layout
) -> list[Tally | None]:
    """Return each match's final score, where the table repeats one on its rows."""
    (homes, home_clashes), (aways, away_clashes) = (
        per_match(table.parsed(field, cells.count), groups) for field in ("home_goals", "away_goals")
    )
    is_running = (home_clashes | away_clashes).any()
    if layout is not UNDERSTAT:  # a running score that never changed, as the only goal came last
        is_running |= (counted > np.array([homes, aways], float).T).any()
    return [
        None if is_running or None in score else Tally(*score) for score in zip(homes, aways, strict=True)
    ]


def _are_whole_matches(
    table: Table, groups: np.ndarray, away: np.ndarray, kinds: np.ndarray, players: Coded
) -> bool:
    """Whether the shots can be all of their matches'. A selection would teach that the rest never shoot."""
    matches = np.count_nonzero(np.bincount(groups))
    one_sided = np.count_nonzero(np.bincount(groups * 2 + away)) < 1.5 * matches
    if one_sided and matches >= 2 and players.filled.all() and len(np.unique(players.codes)) == 1:
        selection = "one player's shots"
    elif one_sided and matches >= 3:
        selection = "one team's or a few players' shots"
    elif len(kinds) >= 20 and (kinds == GOAL).all():
        selection = "only goals"
    else:
        return True
    notify(f"{table.name}: holds {selection}, not whole matches, so they are left unfinished and not learned")
    return False
