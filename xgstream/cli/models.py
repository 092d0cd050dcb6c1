"""The options that choose a model, which several commands share."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xgstream.errors import InputError

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions, Record
    from xgstream.model import Model


@dataclass(frozen=True)
class ModelChoice:
    path: Path | None = None
    blank: bool = False
    update: str | None = None
    provider_xg: bool = False
    features: tuple[str, ...] = ()
    covariates: tuple[str, ...] = ()

    def open_with(self, files: Sequence[Any], options: "ReadOptions") -> tuple["Model", list["Record"]]:
        """Return the chosen model, and the files' matches, which it has yet to learn."""
        from xgstream.tracking.backfill import load_for

        model = self.open(None if files else options.aliases)
        return model, load_for(model, files, options) if files else []

    def open(self, aliases: str | PathLike[str] | None = None) -> "Model":
        """Return the chosen model, with the aliases in a file added to it."""
        from xgstream.model import Model
        from xgstream.teams.names import read_aliases

        if self.path and self.blank:
            raise InputError(
                f"--blank starts from nothing, but {self.path} is a saved model: drop one of them"
            )
        if self.path:
            model = Model.load(self.path)
            self._check_agrees(model)
        else:
            method: Any = self.update or "moments"
            start = Model.blank if self.blank else Model.bundled
            model = start(
                method=method,
                provider_xg=self.provider_xg,
                features=self.features,
                covariates=self.covariates,
            )
        if aliases:
            model.add_aliases(read_aliases(aliases))
        return model

    def _check_agrees(self, model: "Model") -> None:
        options = model.shots.options
        for option, asked, saved in (
            ("--update", self.update, options.method),
            ("--provider-xg", self.provider_xg, options.provider_xg),
            ("--feature", self.features, options.features),
            ("--covariate", self.covariates, model.ratings.covariates),
        ):
            if asked and asked != saved:
                raise InputError(
                    f"{self.path} was not made with this {option}, which is fixed when a model is created"
                )


_SAVED = (
    click.option(
        "--model",
        "path",
        type=click.Path(dir_okay=False, path_type=Path),
        help="A saved model, not the bundled one.",
    ),
    click.option("--blank", is_flag=True, help="Start from a model that has seen nothing."),
)
_DESIGN = (
    click.option(
        "--update",
        type=click.Choice(["moments", "quadratic"]),
        help="How shots are learned: moment matching (default) or the paper's expansion.",
    ),
    click.option("--provider-xg", is_flag=True, help="Use the provider's own xG as a feature."),
    click.option(
        "--feature", "features", multiple=True, metavar="NAME", help="A number of yours that bears on xG."
    ),
    click.option(
        "--covariate",
        "covariates",
        multiple=True,
        metavar="NAME",
        help="A match statistic that bears on strength.",
    ),
)


def _with_options(*options: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def run(**arguments: Any) -> Any:
            names = ModelChoice.__dataclass_fields__.keys() & arguments.keys()
            choice = ModelChoice(**{name: arguments.pop(name) for name in names})
            return command(choice=choice, **arguments)

        return functools.reduce(lambda function, option: option(function), reversed(options), run)

    return decorate


# Each passes the command one argument, `choice`. The second is for commands that always start blank.
choosing_model = _with_options(*_SAVED, *_DESIGN)
designing_model = _with_options(*_DESIGN)

scoring_option = click.option(
    "--scoring",
    type=click.Choice(["quadrature", "closed_form", "gibbs"]),
    default="quadrature",
    help="The scoring probability's band: accurate (default), the paper's bound, or sampled.",
)
