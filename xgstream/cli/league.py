"""What `predict`, `ratings`, `season` and `backtest` share."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.console import progress, say
from xgstream.cli.models import ModelChoice

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from xgstream.feeds import ReadOptions, Record
    from xgstream.model import Model

competition_option = click.option(
    "--competition", metavar="NAME", help="Which league, by its name or any of its teams."
)
new_option = click.option(
    "--new", multiple=True, metavar="TEAM", help="A team without a rating, to be taken as promoted."
)


def plot_option(what: str) -> Callable[..., Any]:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path:
            from xgstream.plots.style import check_destination

            check_destination(path)
        return path

    return click.option("--plot", type=Path, metavar="OUT.png", callback=check, help=f"Draw {what}.")


def open_with(
    choice: ModelChoice, files: Sequence[str], options: "ReadOptions"
) -> tuple["Model", list["Record"]]:
    """Return the chosen model, and the files' matches, which it has yet to learn."""
    from dataclasses import replace

    from xgstream import feeds
    from xgstream.walk import load_for

    model = choice.open(Path(options.aliases) if options.aliases else None)
    if files and options.statistics:  # which holds the covariates, so the files need not
        return model, feeds.load(*files, options=replace(options, extra=model.shots.options.features))
    return model, load_for(model, files, options) if files else []


def read_fixtures(path: str, options: "ReadOptions") -> list["Record"]:
    """Read a fixture list. The other reading options describe the results, which are another file."""
    from xgstream import feeds

    return feeds.load(path, options=feeds.ReadOptions(date_order=options.date_order))


def learning(records: Sequence["Record"]) -> Iterable["Record"]:
    return progress(records, "Learning", len(records)) if records else records


def save_plot(drawn: "Axes | Figure", path: Path) -> None:
    from xgstream.plots.style import save

    save(drawn.figure, path)  # type: ignore[arg-type]
    say(f"Wrote {path}")
