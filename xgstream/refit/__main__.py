"""The one command that refits everything in xgstream/data."""

import importlib
import warnings
from pathlib import Path

import click

from xgstream.cli.console import say
from xgstream.errors import Notice
from xgstream.refit.sources import Sources
from xgstream.storage.settings import fitted_settings, write_fitted

# Each is a module with a `refit` function, and builds on those before it.
PARTS = ("shots", "play", "teams", "bundled", "ratings")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Refit just these parts.")
@click.option("--steps", default=4, show_default=True, help="Of each search, from the present settings.")
@click.option("--until", default="9999", metavar="DATE", help="Tune teams and play on earlier matches only.")
def refit(data: Path, only: tuple[str, ...], steps: int, until: str) -> None:
    """Refit the settings and the bundled model from the sets of matches in DATA."""
    warnings.simplefilter("ignore", Notice)
    sources, settings = Sources(data, until), fitted_settings()
    for part in (part for part in PARTS if part in (only or PARTS)):
        say(f"Fitting: {part}")
        settings = importlib.import_module(f"xgstream.refit.{part}").refit(sources, settings, steps)
        write_fitted(settings)


if __name__ == "__main__":
    refit()
