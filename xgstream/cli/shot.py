"""`xgstream shot`."""

import click

from xgstream.cli.console import write_json
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.events import ASSISTS, BODIES, SITUATIONS, TECHNIQUES, Body, Shot, Situation, Technique


@click.command("shot")
@click.option("--x", type=float, required=True, help="Metres along the pitch; the goal is at 105.")
@click.option("--y", type=float, required=True, help="Metres from the shooter's right; the middle is 34.")
@click.option("--body", type=click.Choice(BODIES, case_sensitive=False))
@click.option("--situation", type=click.Choice(SITUATIONS, case_sensitive=False))
@click.option("--assist", type=click.Choice(ASSISTS, case_sensitive=False), help="The last action before it.")
@click.option("--technique", type=click.Choice(TECHNIQUES, case_sensitive=False))
@click.option("--json", "as_json", is_flag=True, help="Write the band as JSON.")
@choosing_model
def command(
    x: float,
    y: float,
    body: Body | None,
    situation: Situation | None,
    assist: str | None,
    technique: Technique | None,
    as_json: bool,
    choice: ModelChoice,
) -> None:
    """Give the xG of one typed-in shot.

    What you leave out is unknown, and is averaged over.

    \b
    Example:
      xgstream shot --x 94 --y 34 --body head --assist cross
    """
    shot = Shot(
        match="typed", minute=45.0, team="home", goal=False,
        x=x, y=y, body=body, situation=situation, assist=assist, technique=technique,
    )  # fmt: skip
    band = choice.open().xg(shot)
    if as_json:
        write_json(band)
    else:
        click.echo(f"xG {band.mean:.3f} (95% credible band {band.low:.3f} to {band.high:.3f})")
