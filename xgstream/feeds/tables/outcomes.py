"""What each row of a shot table is, and how its shot was taken."""

from collections.abc import Mapping

import numpy as np

from xgstream.errors import notify
from xgstream.feeds.tables import cells, words
from xgstream.feeds.tables.cells import word
from xgstream.feeds.tables.layouts import UNDERSTAT, Layout
from xgstream.feeds.tables.table import Coded, Table
from xgstream.feeds.tables.words import GOAL, MISS, OUTCOMES, OWN_GOAL, RED_CARD


def only_plays(table: Table) -> Table:
    """Drop the rows of a match log that are no shot, goal or red card."""
    keep = np.ones(len(table), bool)
    if _has_event_types(table):
        types = table.parsed("type", word)
        judged = table.parsed("goal").filled | table.parsed("outcome").filled
        described = types.where(lambda kind: kind in words.SITUATIONS or kind in words.BODIES)
        certain = types.where(lambda kind: kind in OUTCOMES or kind in ("penalty", "header"))
        scored = np.maximum(_said(table, "goal"), _said(table, "outcome", flags=False)) > MISS
        keep = certain | scored | (judged & (described | ~types.filled))
        if ignored := sorted({kind or "(empty)" for kind in types[~keep]} - words.NOT_PLAYS):
            notify(f"{table.name}: passed over rows that are not shots: {', '.join(ignored[:10])}")
    for field in ("goal", "outcome"):
        keep &= ~table.parsed(field, word).where(words.NOT_PLAYS.__contains__)
    if not keep.any():
        table.refuse("has no shots")
    return table.filter(keep)


def _has_event_types(table: Table) -> bool:
    """Whether the type column tells shots from other events, rather than one kind of shot from another."""
    return not OUTCOMES.keys().isdisjoint(table.parsed("type", word).values)


def read_outcomes(table: Table) -> np.ndarray:
    """Return each row's outcome, from MISS to RED_CARD."""
    main = "goal" if "goal" in table else "outcome"
    kinds = np.maximum(_said(table, "type", flags=False), _said(table, "outcome", flags=main == "outcome"))
    if main not in table and not (kinds == GOAL).any():
        table.require("goal")
    for field, kind in (("own_goal", OWN_GOAL), ("red_card", RED_CARD)):
        kinds = np.maximum(kinds, table.parsed(field, cells.flag).where(bool) * kind)
    marks = table.parsed(main, word)
    said = _said(table, main)
    if (
        set(marks.values[1:]) - OUTCOMES.keys() == {"x"} and not (said == GOAL).any()
    ):  # goals ticked with an x
        said = np.where(marks[:] == "x", GOAL, said)
    table.check(
        marks.filled & (said == 0), main, "must be such as yes, no, goal, saved, own goal or red card"
    )
    if (said == MISS).any():
        table.check(~marks.filled & (kinds == 0), main, "must say whether it was a goal, as other rows do")
        if "goal" in table and "outcome" in table:
            table.check((said == MISS) & (kinds == GOAL), main, "disagrees with the row's outcome")
    return np.maximum(np.maximum(kinds, said), MISS).astype(np.uint8)


def _said(table: Table, field: str, flags: bool = True) -> np.ndarray:
    """Return the outcome that a column gives each row, or 0."""
    meanings = OUTCOMES | {mark: GOAL if yes else MISS for mark, yes in cells.FLAGS.items() if flags}
    said = table.parsed(field, lambda cell: meanings.get(word(cell)))
    return np.array([0, *said.values[1:]], np.uint8)[said.codes]


def describe(table: Table, layout: Layout) -> dict[str, Coded]:
    """Return the columns that say how each shot was taken, under the names of a Shot's fields."""
    if layout is UNDERSTAT and "assist" in table:
        assist = table.parsed("assist", lambda cell: words.ASSISTS.get(word(cell), "other"))
        assist = assist.otherwise(_constant(table, "none"))  # pandas exports the word None as an empty cell
    else:  # the column may as well hold players' names
        assist = table.parsed("assist", lambda cell: words.ASSISTS.get(word(cell)))
    assisted = table.parsed("assisted", lambda cell: cells.FLAGS.get(cell.lower(), cell != "None"))
    if layout is UNDERSTAT and "assisted" in table:
        assisted = assisted.otherwise(_constant(table, False))
    return {
        "player": table.parsed("player"),
        "body": _keyword(table, "body", words.BODIES, "header", "head"),
        "situation": _keyword(table, "situation", words.SITUATIONS, "penalty", "penalty"),
        "assist": assist,
        "assisted": assisted,
        "technique": _keyword(table, "technique", words.TECHNIQUES),
        "first_time": table.parsed("first_time", cells.flag),
        "under_pressure": table.parsed("under_pressure", cells.flag),
    }


def _constant(table: Table, value: object) -> Coded:
    return Coded.from_meanings([value], np.zeros(len(table), np.uint8))


def _keyword(
    table: Table, field: str, meanings: Mapping[str, str], flag: str = "", flagged: str = ""
) -> Coded:
    """Return a column's meanings. A yes in the `flag` column, or a word in another, can stand for one."""
    said = table.parsed(field, word)
    expected = {"unknown", "none", *words.BODIES, *words.SITUATIONS, *words.TECHNIQUES}
    if unknown := sorted(set(said.values[1:]) - expected):
        choices = ", ".join(dict.fromkeys(meanings.values()))
        notify(f"{table.name}: took {field} {str(unknown[:5])[1:-1]} as unknown; it can be {choices}")
    column = said.map(meanings.get)
    if flag and flag in table:
        column = table.parsed(flag, lambda cell: flagged if cells.flag(cell) else None).otherwise(column)
    for other in ("type", "body"):  # "Type" or "Shot type" may hold a situation or a technique too
        if other != field and other in table and not column.filled.all() and field not in table:
            column = column.otherwise(table.parsed(other, lambda cell: meanings.get(word(cell))))
    if field == "situation":
        for other in ("type", "outcome", "goal"):
            if other in table and not column.filled.all():
                named = table.parsed(other, lambda cell: "penalty" if "penalty" in word(cell) else None)
                column = column.otherwise(named)
    return column
