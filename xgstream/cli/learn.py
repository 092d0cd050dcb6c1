"""`xgstream learn`."""

import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress, say
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.cli.sources import reading
from xgstream.errors import InputError

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions, Record
    from xgstream.model import Model


@click.command("learn")
@click.argument("files", nargs=-1, required=True)
@choosing_model
@reading
def command(files: tuple[str, ...], choice: ModelChoice, options: "ReadOptions") -> None:
    """Create or continue a model from finished matches.

    The model is saved at --model. A new one starts from the bundled xG coefficients, or with --blank
    from nothing. A match that it already holds counts once, and a corrected score replaces the old one.

    \b
    Example:
      xgstream learn season.csv --model league.xgs
    """
    from xgstream import feeds
    from xgstream.captions import count
    from xgstream.storage.files import locked
    from xgstream.tracking.backfill import reading_for

    if choice.path is None:
        raise click.UsageError("say where to keep the model, with --model PATH")
    with locked(choice.path):
        saved = choice.path if choice.path.exists() else None
        # Running the same command again continues its model, and never wipes what has been learned.
        start = dataclasses.replace(choice, path=saved, blank=choice.blank and not saved)
        if saved and choice.blank:
            say(f"Note: {saved} exists, so it is continued; delete it to start blank")
        model = start.open()
        records = feeds.survey(*files, options=reading_for(model, options))
        before, last_date = model.matches, model.ratings.last_date
        model.learn(feeds.merge(progress(records, "Learning", len(records))))
        if model.ratings.evidence_since and model.ratings.last_date == last_date:
            _check_none_refused(model, records)
        if not (model.matches or before):
            raise InputError(f"{', '.join(files)}: no match is finished, so there is nothing to learn")
        model.save(choice.path)
    learned = max(model.matches - before, 0)
    skipped = f" ({len(records) - learned:,} held already or unfinished)" if learned < len(records) else ""
    say(f"Learned {count(learned, 'match')}{skipped}. {choice.path} now holds {model.matches:,}.")


def _check_none_refused(model: "Model", records: Iterable["Record"]) -> None:
    """Files that bring nothing newer are refused whole, so that no stray match of an old season gets in."""
    from xgstream.events import End

    for record in records:
        match = record.match
        is_refused = model.ratings.refusal(model.ratings.fixture(match)) and not model.holds(match)
        if is_refused and any(isinstance(it, End) for it in record.events()):
            raise InputError("nothing was learned, since a version 1 model cannot take older matches")
