"""Picking one match out of many."""

import re
from collections.abc import Sequence

from xgstream.errors import InputError
from xgstream.feeds.record import Record
from xgstream.teams.names import suggestions, team_key

_LISTED = 20


def select(records: Sequence[Record], wanted: str | None) -> Record:
    """Return the match with this id, or between these teams: "Home v Away"."""
    found = list(records)
    if wanted is not None:
        found = [r for r in records if r.match.match == wanted.strip()] or _meetings(records, wanted.strip())
    if len(found) == 1:
        return found[0]
    if not found:
        raise InputError("no matches found")
    if wanted is None:
        advice = f'there are {len(found):,} matches; choose one with --match ID or --match "Home v Away"'
    else:
        advice = f"{len(found):,} matches fit {wanted!r}; choose one with --match ID"
    raise InputError(f"{advice}:{_listing(found)}")


def _meetings(records: Sequence[Record], wanted: str) -> list[Record]:
    teams = sorted({name for record in records for name in (record.match.home, record.match.away)})
    keys = {name: team_key(name) for name in teams}
    # "V" may also be part of a name, so every way to split is tried.
    splits = [(wanted[: v.start()], wanted[v.end() :]) for v in re.finditer(r"\s+vs?\.?\s+", wanted, re.I)]
    if not splits:
        played = [r for r in records if team_key(wanted) in (keys[r.match.home], keys[r.match.away])]
        advice = f'no match has the id {wanted!r}; give an id or "Home v Away"'
        raise InputError(f"{advice}:{_listing(played or records)}")

    def between(home: str, away: str) -> list[Record]:
        pair = team_key(home), team_key(away)
        return [r for r in records if (keys[r.match.home], keys[r.match.away]) == pair]

    for home, away in splits:
        if found := between(home, away):
            return found
    for name in (home, away):
        if team_key(name) not in keys.values():
            likely = " or ".join(map(repr, suggestions(name, teams)))
            hint = f"Did you mean {likely}?" if likely else f"The teams include {', '.join(teams[:_LISTED])}."
            raise InputError(f"no team is called {name!r}. {hint}")
    reverse = between(away, home)
    hint = f". The home team comes first; the other way round there is:{_listing(reverse)}" if reverse else ""
    raise InputError(f"there is no match {home} v {away}{hint}")


def _listing(records: Sequence[Record]) -> str:
    shown = [record.match for record in records[:_LISTED]]
    width = max((len(match.match) for match in shown), default=0)
    lines = [f"{m.match:<{width}}  {(m.kickoff or 'undated')[:10]:<10}  {m.title}" for m in shown]
    if len(records) > _LISTED:
        lines.append(f"and {len(records) - _LISTED:,} more")
    return "".join(f"\n  {line}" for line in lines)
