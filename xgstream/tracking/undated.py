"""Recognising an undated results table that has been edited since a model learned it.

Its matches' ids hold a checksum of its first rows, so an edit there gives every match a new id. The table
is then known by its results: two seasons seldom share a score, and two copies of one share nearly all.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from xgstream.events import End, Event
from xgstream.feeds.record import Record
from xgstream.match.identity import undated_table
from xgstream.model import Model

Result = tuple[str, tuple[int, int]]  # the part of its id that names the teams, and the score


def with_known_ids(model: Model, records: Iterable[Record]) -> Iterator[Record]:
    """Yield the records, those of an edited table under the ids that the model knows. It reads them twice."""
    held = _held_tables(model)
    given = _given_tables(records) if held else {}
    known = {table: _earlier_copy(results, held) for table, results in given.items() if table not in held}
    for record in records:
        table = undated_table(record.match.match) if known else None
        if table and (earlier := known.get(table)) and earlier not in given:
            id = earlier + record.match.match.removeprefix(table)
            yield Record(replace(record.match, match=id), partial(_renamed, record, id))
        else:
            yield record


def _held_tables(model: Model) -> dict[str, set[Result]]:
    tables, ledger = defaultdict[str, set[Result]](set), model._learned.ledger
    for account in filter(None, map(ledger.account, ledger.accounts)):
        id = account.identity.id
        if account.identity.kickoff is None and (table := undated_table(id)):
            tables[table].add((id.removeprefix(table), account.score))
    return tables


def _given_tables(records: Iterable[Record]) -> dict[str, set[Result]]:
    tables = defaultdict[str, set[Result]](set)
    for record in records:
        id = record.match.match
        if record.match.kickoff is None and (table := undated_table(id)):
            scores = [it.score for it in record.events() if isinstance(it, End) and it.score]
            tables[table].update((id.removeprefix(table), (it.home, it.away)) for it in scores)
    return tables


def _earlier_copy(results: set[Result], held: dict[str, set[Result]]) -> str | None:
    """Return the held table that has most of its results in common with these, if one has."""
    shared = Counter({table: len(results & held[table]) for table in sorted(held)})
    table, count = shared.most_common(1)[0]
    return table if 2 * count > min(len(results), len(held[table])) else None


def _renamed(record: Record, id: str) -> list[Event]:
    return [replace(event, match=id) for event in record.events()]
