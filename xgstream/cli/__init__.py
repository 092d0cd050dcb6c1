"""The `xgstream` command. Each subcommand is the `command` of the module with its name.

Those modules import heavy libraries inside their functions, which keeps `--help` quick.
"""

import importlib
import os
import warnings
from typing import Any

import click

from xgstream.errors import InputError, MissingExtraError, Notice

COMMANDS = (
    "live", "replay", "track", "serve", "shot", "shots", "table", "review", "performance", "effects",
    "convert", "learn", "update", "evaluate", "predict", "ratings", "season", "backtest", "fit", "compare",
)  # fmt: skip


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return importlib.import_module(f"xgstream.cli.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        from xgstream.cli.console import printable, show_notice

        with warnings.catch_warnings():
            warnings.simplefilter("always", Notice)
            warnings.showwarning = show_notice
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # click ends quietly
            except (InputError, MissingExtraError, OSError) as error:
                raise _Refusal(printable(str(error))) from error


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="xgstream")
def main() -> None:
    """Follow a football match as it happens, with xG and result probabilities in credible bands.

    Start with `xgstream replay`, which plays a demo match and plots it.
    """
    # The matrices are small, so BLAS threads would only slow the start and spin beside the live path.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
