"""Finding the earlier copies of matches in a table that has been edited since it was learned.

A table's ids are made of its cells, so an edited row comes back as a new match. The rest of the table
gives it away: a row that is gone, among rows that have come again, beside a new one that is nearly the same.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from xgstream.learning.account import NEAR_DAYS, Account
from xgstream.learning.ledger import Ledger
from xgstream.match.identity import Identity, is_date_fix, is_same_team, same_squads

Accounts = dict[int, Account]  # by key
_Origin = tuple[str | None, str | None]  # a source and a competition

_AROUND_DAYS = 21


def earlier_copies(ledger: Ledger, met: Mapping[int, bool]) -> Iterator[tuple[int, int]]:
    """Yield the keys of an old match and of its edited copy.

    `met` has the keys of all the matches in one run, and says which were new to the model.
    """
    if len(met) >= len(ledger.accounts) or not any(met.values()):
        return
    new = ledger.described(key for key, is_new in met.items() if is_new)
    repeated = ledger.described(key for key, is_new in met.items() if not is_new)
    if repeated or any(it.identity.undated_row for it in new.values()):
        absent = ledger.described(key for key in ledger.accounts if key not in met)
        yield from _dated_copies(absent, new, repeated)
        yield from _undated_copies(absent, new)


def _dated_copies(absent: Accounts, new: Accounts, repeated: Accounts) -> Iterator[tuple[int, int]]:
    spans = {origin: (min(it), max(it)) for origin, it in _days_by_origin(repeated.values()).items()}

    by_team = defaultdict[tuple[_Origin, str], Accounts](dict)
    for key, account in absent.items():
        if account.identity.kickoff and (origin := _origin(account.identity)) in spans:
            for team in account.identity.teams:
                by_team[origin, team][key] = account

    copies: dict[int, int] = {}
    for key, account in new.items():
        origin, (home, away) = _origin(account.identity), account.identity.teams
        for old_key, old in sorted((by_team[origin, home] | by_team[origin, away]).items()):
            if old_key not in copies and _is_edit(old, account, *spans[origin]):
                copies[old_key] = key
                break

    # A table that leaves out other matches too may just have a like result from another time.
    left_out = _days_by_origin(it for key, it in absent.items() if key not in copies)
    for old_key, key in copies.items():
        was, now = absent[old_key].identity, new[key].identity
        assert was.day and now.day
        first_day, last_day = spans[_origin(was)]
        others = left_out[_origin(was)]
        has_gaps = any(first_day <= day <= last_day or abs(day - was.day) <= _AROUND_DAYS for day in others)
        if abs(now.day - was.day) <= NEAR_DAYS or not has_gaps:
            yield old_key, key


def _days_by_origin(accounts: Iterable[Account]) -> defaultdict[_Origin, list[int]]:
    days = defaultdict[_Origin, list[int]](list)
    for account in accounts:
        if account.identity.day:
            days[_origin(account.identity)].append(account.identity.day)
    return days


def _origin(identity: Identity) -> _Origin:
    return identity.source, identity.competition


def _is_edit(old: Account, new: Account, first_day: int, last_day: int) -> bool:
    """Whether two rows differ only in their date, in who is at home, or in one team.

    The two days are those between which the table repeats what was learned.
    """
    was, now = old.identity, new.identity
    if not (was.day and now.day and same_squads(was, now)):
        return False
    is_same_result = (old.score, old.shots) == (new.score, new.shots)
    if was.day == now.day:
        has_other_team = was.teams != now.teams and any(map(is_same_team, was.teams, now.teams))
        return was.teams == now.teams[::-1] or (has_other_team and is_same_result)
    if was.teams != now.teams or (was.has_own_id and now.has_own_id and was.id != now.id):
        return False
    if first_day <= was.day <= last_day:  # so the table should have had it
        return is_same_result or abs(now.day - was.day) <= NEAR_DAYS
    is_later_meeting = was.day < first_day and now.day > last_day  # in a table of only the latest results
    return is_same_result and is_date_fix(was.kickoff, now.kickoff) and not is_later_meeting


def _undated_copies(absent: Accounts, new: Accounts) -> Iterator[tuple[int, int]]:
    """An edit to the first rows of an undated table changes every id, so the table is known by its scores.

    Two seasons seldom agree on a fixture's score, and two copies of one agree on nearly all.
    """
    held = _undated_tables(absent)
    for rows in _undated_tables(new).values():
        for name, old_rows in sorted(held.items()):
            pairs = [(old_rows[row], key) for row, key in rows.items() if row in old_rows]
            agreed = sum(absent[old].score == new[key].score for old, key in pairs)
            if agreed > max(1, min(len(rows), len(old_rows)) / 2):
                yield from pairs
                del held[name]
                break


def _undated_tables(accounts: Accounts) -> dict[str, dict[str, int]]:
    """Return the keys of the undated tables' matches, by table and by row."""
    tables = defaultdict[str, dict[str, int]](dict)
    for key, account in accounts.items():
        if place := account.identity.undated_row:
            table, row = place
            tables[table][row] = key
    return tables
