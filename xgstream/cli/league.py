"""What `predict`, `ratings`, `season` and `backtest` share."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions, Record

competition_option = click.option(
    "--competition", metavar="NAME", help="Which league, by its name or any of its teams."
)
new_option = click.option(
    "--new", multiple=True, metavar="TEAM", help="A team without a rating, to be taken as promoted."
)


def read_fixtures(path: str, options: "ReadOptions") -> list["Record"]:
    """Read a fixture list. The other reading options describe the results, which are another file."""
    from xgstream import feeds

    return feeds.load(path, options=feeds.ReadOptions(date_order=options.date_order))


def learning(records: Sequence["Record"]) -> Iterable["Record"]:
    return progress(records, "Learning", len(records)) if records else records
