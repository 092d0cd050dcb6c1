"""What each row of a shot table is, and how its shot was taken."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from xgstream.feeds import words
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.cells import word
from xgstream.feeds.tables.headings import KNOWN
from xgstream.feeds.tables.layouts import UNKNOWN
from xgstream.feeds.tables.table import Coded, Table, first_cell
from xgstream.feeds.words import GOAL, MISS, OUTCOMES, OWN_GOAL, RED_CARD

_OUTCOME_COLUMNS = "outcome", "shot_type", "type", "goal_type"
_REMARK = re.compile(r"(?i) \((pen\.?|penalty|o\.?g\.?|own goal)\)$")  # after a player's name
_MAY_BE_A_GOAL = re.compile("(opp\\w*|home|away)goal|goal(for|against|conceded|scored|home|away)|conceded")
_FLAGGED = {mark: GOAL if yes else MISS for mark, yes in cells.FLAGS.items()}
_EXPECTED = {None, "unknown", "none", *words.BODIES, *words.SITUATIONS, *words.TECHNIQUES}


def only_plays(table: Table) -> Table:
    """Drop the rows of a match log that are no shot, goal or red card."""
    keep = np.ones(len(table), bool)
    types = table.parsed("type", word)
    plays = (it for it in table.parsed("type", str).values[1:] if words.play(it))
    if named := set(map(word, plays)):  # so it tells shots from other events
        if any("shot" in kind or "attempt" in kind or kind in words.BARE_SHOTS for kind in named):
            named -= words.DEFENCES
        if named & words.ON_TARGET.keys() and not _said(table, "outcome", flags=False).any():
            table = table.without("outcome")  # the type gives it, so this is whether an action succeeded
        judged = table.parsed("goal").filled | table.parsed("outcome").filled
        described = types.where(lambda kind: kind in words.SITUATIONS or kind in words.BODIES)
        certain = types.where(lambda kind: kind in named or kind in ("penalty", "header"))
        scored = np.maximum(_said(table, "goal"), _said(table, "outcome", flags=False)) > MISS
        keep = certain | scored | (judged & (described | ~types.filled)) | _flagged(table, "red_card")
        others = set(types[~keep]) - words.NOT_PLAYS if table.layout is UNKNOWN else ()
        doubtful = types.where(lambda kind: kind in others and _MAY_BE_A_GOAL.fullmatch(kind or "")) & ~keep
        table.check(doubtful, "type", 'may be a goal. Write "goal", with the team that scored it')
        if ignored := sorted(kind or "(empty)" for kind in others):
            table.note(f"passed over rows that are not shots: {', '.join(ignored[:10])}")
    elif table.layout.source == "statsbomb" and "outcome" in table:  # all events, without their types
        keep = table.parsed("outcome").filled
    elif (
        "type_id" in table
        and not (has_outcomes(table) or "is_shot" in table or "provider_xg" in table)
        and len(table.distinct("type_id")[0]) > 1
    ):
        table.refuse("numbers its kinds of event, but does not say which are shots. Add a column is_shot")
    table = table.filter(keep & ~_flagged_as_no_shot(table))
    marks = [table.parsed(field, word) for field in ("outcome", "goal", "period")]
    not_plays = words.NOT_PLAYS | ({"save"} if "savedshot" in marks[0].values else set())  # the keeper's copy
    if not (keep := ~np.any([it.where(not_plays.__contains__) for it in marks], axis=0)).any():
        table.refuse("has no shots")
    return table.filter(keep)


def _flagged_as_no_shot(table: Table) -> np.ndarray:
    """Return the rows with a no in a column such as is_shot, other than own goals and red cards."""
    for field in ("shot", "is_shot"):
        if field in table and word(first_cell(table.column(field))) in cells.FLAGS:
            kinds = np.max([_said(table, it, flags=it == "goal") for it in ("goal", *_OUTCOME_COLUMNS)], 0)
            counts = (kinds > MISS) | _flagged(table, "own_goal") | _flagged(table, "red_card")
            return _meant(table, field, cells.FLAGS).where(lambda it: it is False) & ~counts
    return np.zeros(len(table), bool)


def _flagged(table: Table, field: str) -> np.ndarray:
    return table.parsed(field, cells.flag).where(bool)


def _remarks(table: Table) -> Coded:
    return table.parsed("player").map(lambda name: (found := _REMARK.search(name)) and word(found[1]))


def has_outcomes(table: Table) -> bool:
    """Whether any row says more than that it is a shot."""
    said = {it for field in _OUTCOME_COLUMNS for it in table.parsed(field, str).values[1:]}
    judged = "goal" in table or bool(table.parsed("outcome").filled.any())
    return judged or any(
        words.play(it) not in (None, RED_CARD) for it in said if word(it) not in words.BARE_SHOTS
    )


def read_outcomes(table: Table) -> np.ndarray:
    """Return each row's outcome, from MISS to RED_CARD."""
    main = "goal" if "goal" in table else "outcome"
    kinds = np.max([_said(table, field, flags=field == main) for field in _OUTCOME_COLUMNS], axis=0)
    for field, kind in (("own_goal", OWN_GOAL), ("red_card", RED_CARD)):
        kinds = np.maximum(kinds, _flagged(table, field) * kind)
    kinds = np.maximum(kinds, _remarks(table).where(OUTCOMES.get) * OWN_GOAL)
    marks = table.parsed(main, word)
    said = _said(table, main)
    if set(marks.values[1:]) - OUTCOMES.keys() == {"x"} and not (said == GOAL).any():
        said = np.where(marks[:] == "x", GOAL, said)  # goals ticked with an x
    unknown = marks.filled & (said == 0)
    table.check(unknown, main, "must be such as yes, no, goal, saved, own goal or red card")
    if (said == MISS).any():
        table.check(~marks.filled & (kinds == 0), main, "must say whether it was a goal, as other rows do")
        table.check((said == MISS) & (kinds == GOAL), main, "disagrees with the row's outcome")
    return np.maximum(np.maximum(kinds, said), MISS).astype(np.uint8)


def _said(table: Table, field: str, flags: bool = True) -> np.ndarray:
    """Return the outcome that a column gives each row, or 0."""
    said = table.parsed(
        field, (lambda it: _FLAGGED.get(word(it)) or words.outcome(it)) if flags else words.play
    )
    return np.array([0, *said.values[1:]], np.uint8)[said.codes]


def describe(table: Table, kinds: np.ndarray) -> dict[str, Coded]:
    """Return the columns that say how each shot was taken, under the names of a Shot's fields."""
    names = table.parsed("assisted")  # or else yes and no
    assisted = names.map(lambda name: cells.FLAGS.get(name.lower(), name != "None"))
    assister = names.map(lambda name: None if name.lower() in (*cells.FLAGS, "none") else name)
    assister = assister.otherwise(table.parsed("assister"))
    return {
        "player": table.parsed("player").map(lambda name: _REMARK.sub("", name)),
        "body": _keyword(table, "body", words.BODIES, "header"),
        "situation": _situations(table),
        "assist": _meant(table, "assist", words.ASSISTS),
        "assisted": assisted,
        "assister": assister.only(assisted.where(bool)),
        "on_target": _on_target(table, kinds),
        "technique": _keyword(table, "technique", words.TECHNIQUES),
        "first_time": table.parsed("first_time", cells.flag),
        "under_pressure": table.parsed("under_pressure", cells.flag),
    }


def _on_target(table: Table, kinds: np.ndarray) -> Coded:
    """A blocked shot is not on target, although some providers mark it so."""
    certain = Coded(np.array([None, True, False]), np.where(kinds == GOAL, 1, 2 * _flagged(table, "blocked")))
    said = (_meant(table, field, words.ON_TARGET) for field in (*_OUTCOME_COLUMNS, "goal"))
    return certain.otherwise(_meant(table, "on_target", cells.FLAGS), *said)


def _meant(table: Table, field: str, meanings: Mapping[str, Any]) -> Coded:
    return table.parsed(field, word).map(meanings.get)


def _situations(table: Table) -> Coded:
    penalties = (
        table.parsed(field, word).map(lambda said: "penalty" if "penalty" in said else None)
        for field in ("type", "outcome", "goal", "goal_type")
    )
    said = _keyword(table, "situation", words.SITUATIONS, "penalty")
    return _remarks(table).map(words.SITUATIONS.get).otherwise(said, *penalties)


def _keyword(table: Table, field: str, meanings: Mapping[str, str], flag: str = "") -> Coded:
    """Return a column's meanings. A yes in the `flag` column, or a word in another, can stand for one."""
    own = table.parsed(field, words.body) if field == "body" else _meant(table, field, meanings)
    said = table.parsed(field, word)
    if unknown := sorted(set(said.values[np.unique(said.codes[~own.filled])]) - _EXPECTED):
        choices = ", ".join(dict.fromkeys(meanings.values()))
        table.note(f"took {field} {str(unknown[:5])[1:-1]} as unknown; it can be {choices}")
    flagged = table.parsed(flag, lambda cell: meanings[flag] if cells.flag(cell) else None)
    others = ["shot_type", "type"] if field in table else ["shot_type", "body", "type"]
    named = [_meant(table, other, meanings) for other in others]
    names = {word(it.name) for it in table.columns if len(it.name) > 5 and field not in table} - KNOWN
    headings = {name.removeprefix("is"): name for name in sorted(names)}
    ticked = (  # a column of yes and no for each, such as LeftFoot or is_volley
        _meant(table, table.own(headings[tick]), dict.fromkeys(cells.YES, meanings[tick]))
        for tick in sorted(meanings.keys() & headings, key=lambda it: (meanings[it] == "open_play", it))
    )
    # A shot's type comes first, as a penalty's pattern of play is that of the foul. "Open play" comes last.
    specific = (column.map(lambda it: None if it == "open_play" else it) for column in named)
    return flagged.otherwise(*specific, own, *named, *ticked)
