"""Understat's JSON. Its rows are those of its CSV, so the table reader does the rest."""

from typing import Any

from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.feeds.documents import Document
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.providers.faults import expecting
from xgstream.feeds.record import Record
from xgstream.feeds.tables import open_table, read_table


def read(documents: list[Document]) -> list[Record]:
    summaries: dict[str, Record] = {}
    records: list[Record] = []
    pooled: dict[Any, dict[str, Any]] = {}  # players' lists make matches only together
    without_shots = []
    for document in documents:
        with expecting(document, "Understat's JSON"):
            whole = document.json(Any)
            if document.role == "info":
                [summaries[str(whole["id"])]] = _as_table([whole], document)
            elif document.role == "shots":
                pooled |= {row["id"]: row for row in whole}
                last_list = document
            else:
                sides = whole["shots"] if document.role == "match" else whole
                if isinstance(sides["h"], dict):  # the rosters
                    continue
                if rows := [*sides["h"], *sides["a"]]:
                    records += _as_table(rows, document)
                else:
                    without_shots.append(document)
    if pooled:
        with expecting(last_list, "Understat's shots"):
            records += _as_table(list(pooled.values()), last_list)
    if without_shots and not summaries:
        raise InputError(f"{without_shots[0].name}: has no shots, so names no match; add its match summary")
    for at, record in enumerate(records):
        if summary := summaries.pop(record.match.match, None):
            records[at] = Record(replace(record.match, competition=summary.match.competition), record.events)
    return [*records, *summaries.values()]


def _as_table(rows: list[dict[str, Any]], document: Document) -> list[Record]:
    return read_table(open_table(rows, document.name, ReadOptions()), ReadOptions())
