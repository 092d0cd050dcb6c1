"""The one command that refits everything in xgstream/data."""

import tarfile
import tempfile
import warnings
from pathlib import Path

import click
import msgspec
import numpy as np
from msgspec.structs import replace

from xgstream import feeds, storage
from xgstream.cli.console import say
from xgstream.errors import Notice
from xgstream.feeds.record import Record, unpriced
from xgstream.match.state import MatchState
from xgstream.model import BUNDLED, Coefficients, Model
from xgstream.refit.play import fit_play, fit_red_cards
from xgstream.refit.shots import described, fit_posterior, fit_priors
from xgstream.refit.teams import fit_teams
from xgstream.settings import DATA, Settings, fitted_settings
from xgstream.shots.features import count_habits
from xgstream.shots.model import habits
from xgstream.walk import walk

PARTS = ("shots", "play", "teams", "bundled")
_LAST_SHOT_TUNING_DAY, _FIRST_SCORED_DAY = "2018-07-20", "2015-07-01"
_LAST_STATSBOMB_TUNING_DAY = "2016-01-01"


def is_held_out(record: Record) -> bool:
    """A third of StatsBomb's and Wyscout's matches stay out of the bundled model, to check it."""
    return int(record.match.match) % 3 == 0


def _before(day: str, records: list[Record]) -> list[Record]:
    return [record for record in records if (record.match.kickoff or "") < day]


def _walked(settings: Settings, records: list[Record]) -> list[MatchState]:
    return sorted(walk(Model.blank(settings=settings), records), key=lambda state: state.header.kickoff or "")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="Refit just these parts.")
@click.option("--steps", default=4, show_default=True, help="Of each search, from the present settings.")
@click.option("--until", default="9999", metavar="DATE", help="Tune teams and play on earlier matches only.")
def refit(data: Path, only: tuple[str, ...], steps: int, until: str) -> None:
    """Refit the settings and the bundled model from DATA: understat/, odds/, statsbomb/ and wyscout/."""
    warnings.simplefilter("ignore", Notice)
    parts, settings = only or PARTS, fitted_settings()
    understat = feeds.load(data / "understat", options=feeds.ReadOptions(odds=data / "odds"))
    priced = [record for record in _before(until, understat) if record.match.odds]
    statsbomb, wyscout = (_unpacked(data / provider) for provider in ("statsbomb", "wyscout"))

    if "shots" in parts:
        say("Fitting the shot model's habits and priors")
        matches = described(_before(_LAST_SHOT_TUNING_DAY, understat))
        np.save(DATA / "habits.npy", count_habits(np.concatenate([it.shots for it in matches])).astype("f4"))
        habits.cache_clear()
        others = [
            it for it in (*_before(_LAST_STATSBOMB_TUNING_DAY, statsbomb), *wyscout) if not is_held_out(it)
        ]
        settings = replace(settings, shots=fit_priors(settings.shots, matches + described(others), steps))
    if "play" in parts:
        say("Fitting the in-play model")
        odds = {it.match.match: it.match.odds for it in priced if it.match.odds}
        states = _walked(settings, list(map(unpriced, priced)))
        rated = [state for state in states if all(state.rates.expectation.rated)]
        play = fit_play(settings.play, rated, odds, steps)
        with_cards = [
            state
            for records in (statsbomb, wyscout)
            for state in _walked(replace(settings, play=play), records)
        ]
        settings = replace(settings, play=fit_red_cards(play, with_cards))
    if "teams" in parts:
        say("Fitting the team model")
        states, blank = _walked(settings, priced), Model.blank()
        evidence = [state.evidence(blank.fixture(state.header)) for state in states]
        settings = fit_teams(
            settings, evidence, [(it.header.kickoff or "") > _FIRST_SCORED_DAY for it in states], steps
        )
    storage.write_atomically(
        DATA / "settings.json", msgspec.json.format(msgspec.json.encode(settings)) + b"\n"
    )

    if "bundled" in parts:
        say("Fitting the bundled coefficients")
        records = understat + [it for it in (*statsbomb, *wyscout) if not is_held_out(it)]
        mean, covariance = fit_posterior(settings.shots, described(records))
        last_date = max(record.match.kickoff or "" for record in records)[:10]
        coefficients = Coefficients(mean, covariance[np.triu_indices(len(mean))], last_date)
        storage.write_atomically(BUNDLED, storage.dumps("coefficients", coefficients))


def _unpacked(folder: Path) -> list[Record]:
    """Return the matches of the archive in a folder, held in memory."""
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(next(folder.glob("*.tar.xz"))) as archive:
        archive.extractall(scratch, filter="data")
        return [Record(record.match, record.events().copy) for record in feeds.load(scratch)]


if __name__ == "__main__":
    refit()
