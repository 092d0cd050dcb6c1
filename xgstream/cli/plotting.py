"""The --plot option, checked before the work starts, and saving what it asks for."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xgstream.cli.console import say

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def plot_option(what: str) -> Callable[..., Any]:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path:
            from xgstream.plots.style import check_destination

            check_destination(path)
        return path

    return click.option(
        "--plot", type=Path, metavar="OUT.png", callback=check, help=f"Draw {what} (PNG, SVG or PDF)."
    )


theme_option = click.option("--theme", type=click.Choice(["light", "dark"]), help="The plot's background.")


def save_plot(drawn: "Axes | Figure", path: Path) -> None:
    from xgstream.plots.style import save

    save(drawn.figure, path)  # type: ignore[arg-type]
    say(f"Wrote {path}")
