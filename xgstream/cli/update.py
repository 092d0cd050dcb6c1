"""`xgstream update`."""

from pathlib import Path

import click

from xgstream.cli.console import say


@click.command("update")
@click.option(
    "--model",
    "path",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The model to update. A new one starts from the bundled ratings.",
)
@click.option("--base-url", metavar="URL", help="A mirror, in place of each provider's scheme and host.")
def command(path: Path, base_url: str | None) -> None:
    """Bring a model's ratings up to date from public results.

    They come from openfootball, martj42 and football-data.co.uk, and are cached.

    \b
    Example:
      xgstream update --model world.xgs
      xgstream predict Arsenal Chelsea --model world.xgs
    """
    from xgstream.captions import count
    from xgstream.model import Model
    from xgstream.storage.files import locked
    from xgstream.updating import update

    with locked(path):
        model = Model.load(path) if path.exists() else Model.bundled()
        before = model.matches
        update(model, base_url=base_url).save(path)
    latest = model.ratings.last_date or max(model.ratings.bundled_dates().values(), default="no date")
    say(f"Learned {count(model.matches - before, 'new match')}. {path} has results up to {latest}.")
