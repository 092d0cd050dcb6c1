"""Sources in, every match they hold out: once each, by kick-off."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from itertools import chain
from typing import Any

from xgstream.errors import InputError
from xgstream.events import Event
from xgstream.feeds.catalogue import Catalogue
from xgstream.feeds.documents import MB, Document, find
from xgstream.feeds.jsonl import encode
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.recognise import TABLE, recognise
from xgstream.feeds.record import Record
from xgstream.feeds.spool import Spool
from xgstream.teams.names import read_aliases
from xgstream.web.urls import is_url, safe_url

_HELD_TABLE_BYTES = 64 * MB


def load(*sources: Any, options: ReadOptions | None = None) -> list[Record]:
    """Return every match in the sources by kick-off, then the undated ones in file order.

    A source is a file, a folder, a URL, "-", a polars or pandas frame, a kloppy EventDataset or events.
    """
    return list(survey(*sources, options=options))


def survey(*sources: Any, options: ReadOptions | None = None) -> Catalogue:
    """Check the sources and return the same matches, but without holding very many in memory."""
    options = options or ReadOptions()
    sources = tuple(one for each in sources for one in _spread(each))
    items: list[Any] = []
    for source in sources:
        items += find(source, options.base_url) if isinstance(source, str | os.PathLike) else [source]
    records = _gather(items, options)
    if not records:
        names = [str(s) if isinstance(s, str | os.PathLike) else f"the {type(s).__name__}" for s in sources]
        shown = ", ".join(safe_url(name) if is_url(name) else name for name in names[:3])
        raise InputError(f"{shown}: no matches found" if names else "no file was given")
    return records


def _spread(source: Any) -> list[Any]:
    """Return the sources in a list of them. A list of events is one source."""
    if not isinstance(source, list | tuple | Iterator):
        return [source]
    items = list(source)
    if items and isinstance(items[0], Event | dict):
        return [Document.of(b"".join(map(encode, items)), "the events")]
    return items


def parse_snapshot(payloads: Sequence[bytes], name: str, options: ReadOptions | None = None) -> list[Record]:
    """Return the matches in one poll of a provider, which may take several payloads."""
    records = list(_gather([Document.of(payload, name) for payload in payloads], options or ReadOptions()))
    if not records:
        raise InputError(f"{name}: no matches found")
    return records


def _gather(items: list[Any], options: ReadOptions) -> Catalogue:
    # A provider's documents are read together, since several may make one match.
    by_reader: defaultdict[str, list[Document]] = defaultdict(list)
    steps: list[Callable[[], Iterable[Record]]] = []
    tables = _read_tables(by_reader[TABLE], options)
    for item in items:
        if not isinstance(item, Document):
            steps.append(partial(_read_object, item, options))
        elif (reader := recognise(item)) == TABLE:
            by_reader[TABLE].append(item)
            steps.append(partial(next, tables))
        elif reader:
            if reader not in by_reader:
                steps.append(partial(_read_provider, reader, by_reader[reader], options))
            by_reader[reader].append(item)
    records = Catalogue(read_aliases(options.aliases) if options.aliases else {})
    for step in steps:
        records.add(step())
    if options.odds or options.statistics:
        from xgstream.feeds.joining import attach

        records.revise(partial(attach, options=options))
    return records


def _read_provider(reader: str, documents: list[Document], options: ReadOptions) -> Iterable[Record]:
    if all(it.role == "shotmap" for it in documents):  # Sofascore's, which without their events are tables
        return chain.from_iterable(_read_tables(documents, options))
    return map(Spool().hold, import_module(f"xgstream.feeds.providers.{reader}").read(documents))


def _read_tables(documents: list[Document], options: ReadOptions) -> Iterator[list[Record]]:
    """Yield each table's records, which hold their own rows or, past a budget, go to a spool."""
    from xgstream.feeds.tables import open_table, read_table

    def opened(document: Document) -> Any:
        return open_table(content := document.read(), document.name, options), len(content)

    spool, held = Spool(), 0
    with ThreadPoolExecutor(1) as pool:  # unzipping and splitting need little of Python, so run one ahead
        upcoming = pool.submit(opened, documents[0])
        for following in [*documents[1:], None]:
            table, size = upcoming.result()
            upcoming = pool.submit(opened, following) if following else upcoming
            records, held = read_table(table, options), held + size
            if held > _HELD_TABLE_BYTES:
                records = list(map(spool.hold, records))
            yield records


def _read_object(source: Any, options: ReadOptions) -> list[Record]:
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "kloppy" in libraries:
        from xgstream.feeds.providers.kloppy import read_dataset

        return [read_dataset(source)]
    if libraries & {"polars", "pandas"}:
        from xgstream.feeds.tables import open_table, read_table

        return read_table(open_table(source, "the frame", options), options)
    kind = type(source).__name__
    raise InputError(f"cannot read a {kind}: give a path, a URL, a frame or a kloppy dataset")
