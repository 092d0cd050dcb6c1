"""`xgstream convert`: any supported format as our events."""

import sys
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress
from xgstream.cli.sources import reading

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions


@click.command("convert")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--match", "wanted", metavar='ID|"Home v Away"', help="Convert only this match.")
@reading
def command(files: tuple[str, ...], wanted: str | None, options: "ReadOptions") -> None:
    """Write any supported format as JSON Lines events.

    FILE is a provider's file, a table, a folder, a URL or - for standard input.

    \b
        xgstream convert season.csv --match "Genoa v Juventus" > match.jsonl
    """
    from xgstream.feeds import merge, select, survey
    from xgstream.feeds.jsonl import encode

    found = survey(*files, options=options)
    records = found if wanted is None else [select(list(found), wanted)]
    shown = records if sys.stdout.isatty() else progress(records, "Converting", len(records))
    sys.stdout.buffer.writelines(map(encode, merge(shown)))
    sys.stdout.buffer.flush()
