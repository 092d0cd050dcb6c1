"""The odds in a results table."""

import re
from collections.abc import Sequence

import numpy as np

from xgstream.events import Odds
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.table import Table, first_cell

# football-data.co.uk's prefixes: the market's average, Pinnacle, then the rest. A C marks closing odds.
_BOOKMAKERS = (
    "Avg", "BbAv", "PS", "P", "B365", "BW", "WH", "VC", "IW", "LB", "GB", "SB", "SJ", "BS", "SO", "SY",
)  # fmt: skip
_ODDS = re.compile(r"(?i)odd|[cq]uot[ae]|^cote")


def read_odds(table: Table) -> dict[int, tuple[Odds, Odds | None]]:
    """Return, for the rows that have odds, the latest and, if there are two sets, the earlier."""
    closing = _odds(table, "odds", [f"{bookmaker}C" for bookmaker in _BOOKMAKERS])
    opening = _odds(table, "open", _BOOKMAKERS)
    named = [column.name for column in table.columns if _ODDS.search(column.name)]
    if len(named) >= 3 and not (opening or closing or "home_odds" in table):
        table.note(f"read no odds from {named[0]!r}. Use --columns home_odds=…,draw_odds=…,away_odds=…")
    return {
        row: (odds, opening.get(row) if row in closing else None) for row, odds in (opening | closing).items()
    }


def _odds(table: Table, ours: str, bookmakers: Sequence[str]) -> dict[int, Odds]:
    results = [[f"{outcome}_{ours}" for outcome in ("home", "draw", "away")]]
    results += [[f"{bookmaker}{outcome}" for outcome in "HDA"] for bookmaker in bookmakers]
    totals = [[f"over_{ours}", f"under_{ours}"]]
    totals += [[f"{bookmaker}>2.5", f"{bookmaker}<2.5"] for bookmaker in bookmakers]
    prices = np.hstack([_first_complete(table, results), _first_complete(table, totals)])
    rows = np.flatnonzero(prices[:, 0])
    priced = zip(rows.tolist(), prices[rows].tolist(), strict=True)
    return {row: Odds(*(odds if odds[3] else odds[:3])) for row, odds in priced}


def _first_complete(table: Table, markets: list[list[str]]) -> np.ndarray:
    """Return each row's prices from the first of these sets of columns that has them all, or zeros."""
    prices = np.zeros((len(table), len(markets[0])))
    for fields in markets:
        if prices.all():
            break
        if all(field in table for field in fields):
            offered = np.column_stack([_prices(table, field) for field in fields])
            for field, odds in zip(fields, offered.T, strict=True):  # 0 and 1 mean that none were offered
                table.check((odds < 1) & (odds != 0), field, "is not decimal odds, which are above 1")
            wanted = (prices[:, 0] == 0) & (offered > 1).all(axis=1)
            prices[wanted] = offered[wanted]
            # The chances that decimal odds imply add up to about 1. Percentages and American odds do not.
            if 2 * ((1 / offered[wanted]).sum(axis=1) < 0.25).sum() > wanted.sum():
                table.check(wanted, fields[0], "is not decimal odds, such as 2.10")
    return prices


def _prices(table: Table, field: str) -> np.ndarray:
    is_fractional = re.match(r"(?i)\s*(\d+/\d|ev)", first_cell(table.column(field)))
    return table.parsed(field, _fraction).floats() if is_fractional else table.numbers(field)


def _fraction(cell: str) -> float:
    """Return odds such as 21/50, the profit over the stake, as decimal ones."""
    if cells.word(cell) in ("evens", "even", "evs"):
        return 2.0
    if not (found := re.fullmatch(r"(\d{1,4})/([1-9]\d{0,3})", cell)):
        raise ValueError("is not fractional odds such as 5/2, as the first row's are")
    return 1 + int(found[1]) / int(found[2])
