"""Odds and match statistics from other tables, joined to the matches they are about."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial, reduce

from msgspec.structs import replace

from xgstream.errors import InputError, notify
from xgstream.events import Match
from xgstream.feeds.documents import find
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.recognise import TABLE, recognise
from xgstream.feeds.record import Record, Result
from xgstream.feeds.repeats import joined_ends, with_account
from xgstream.feeds.tables import open_table, read_with
from xgstream.feeds.tables.results import read_results
from xgstream.teams.names import aliased_key, lookalike, read_aliases

LEEWAY = timedelta(days=2)  # sources disagree on time zones, and some give only the day


def attach(records: list[Record], options: ReadOptions) -> list[Record]:
    """Return the records with the odds and the statistics that the options name."""
    key = partial(aliased_key, aliases=read_aliases(options.aliases) if options.aliases else {})
    if options.odds:
        priced = [row for row in _read(options.odds, options) if row.match.odds]
        found = _find(records, priced, key, "odds", options.odds)
        records = [
            _with_odds(record, rows[0].match) if rows else record
            for record, rows in zip(records, found, strict=True)
        ]
    if options.statistics:
        measured = [row for row in _read(options.statistics, options) if row.end.statistics]
        found = _find(records, measured, key, "statistics", options.statistics)
        records = [
            with_account(record, reduce(joined_ends, (row.end for row in rows))) if rows else record
            for record, rows in zip(records, found, strict=True)
        ]
    return records


def _read(source: str | os.PathLike[str], options: ReadOptions) -> list[Result]:
    # The other options describe the matches' own table.
    options = ReadOptions(date_order=options.date_order, skip_bad_rows=options.skip_bad_rows)
    results = []
    for document in find(source):
        if recognise(document) == TABLE:
            results += read_with(read_results, open_table(document.read(), document.name, options), options)
    return results


def _find(
    records: list[Record], rows: list[Result], key: Callable[[str], str], what: str, source: object
) -> list[list[Result]]:
    """Return each record's rows: those with its teams, and its id or else its date."""
    if not rows:
        raise InputError(f"{source}: found no columns of {what} in a table of matches")
    by_teams = defaultdict(list)
    for row in rows:
        by_teams[key(row.match.home), key(row.match.away)].append(row)
    meetings = Counter((key(record.match.home), key(record.match.away)) for record in records)
    found = []
    for record in records:
        teams = key(record.match.home), key(record.match.away)
        found.append(_same_match(record.match, by_teams.get(teams, []), meet_once=meetings[teams] == 1))
    matched = sum(map(bool, found))
    if matched < len(records):
        message = f"{source}: has {what} for {matched:,} of {len(records):,} matches"
        theirs = {team for match, *_ in rows for team in (match.home, match.away)}
        keys = set(map(key, theirs))
        ours = {team for record in records for team in (record.match.home, record.match.away)}
        strangers = sorted(team for team in ours if key(team) not in keys)
        pairs = [f"{team!r} and {other!r}" for team in strangers[:50] if (other := lookalike(team, theirs))]
        if pairs:
            message += f". If {'; '.join(pairs[:5])} are the same, say so with --aliases"
        elif strangers:
            message += f". It lacks {len(strangers)} of the teams, such as {strangers[0]!r} (see --aliases)"
        if not matched:
            raise InputError(message)
        notify(message)
    return found


def _same_match(match: Match, rows: list[Result], meet_once: bool) -> list[Result]:
    starts = match.starts
    gaps = [abs(starts - other.starts) if starts and other.starts else None for other, *_ in rows]
    # An id holds through a postponement, but a table may number each season's matches afresh.
    same_id = [
        row
        for row, gap in zip(rows, gaps, strict=True)
        if row.match.match == match.match and (gap is None or gap < timedelta(days=150))
    ]
    if same_id:
        return same_id
    if known := [gap for gap in gaps if gap is not None]:
        return [row for row, gap in zip(rows, gaps, strict=True) if gap == min(known) and gap <= LEEWAY]
    return rows if meet_once and len({other.match for other, *_ in rows}) == 1 else []


def _with_odds(record: Record, priced: Match) -> Record:
    return Record(replace(record.match, odds=priced.odds, opening_odds=priced.opening_odds), record.events)
