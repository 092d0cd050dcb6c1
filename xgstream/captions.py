"""A match in words, as the plots and the terminal both put it."""

import math

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT, Match
from xgstream.updates import Band, Update


def minute(period: int, elapsed: float) -> str:
    """Return the minute as football counts it: 2.5 is in the 3rd, and 46.2 in the first half is 45+2."""
    if period == SHOOT_OUT:
        return "pens"
    # Rounding up leaves a whole minute as it was logged.
    counted, end = math.ceil(max(elapsed, PERIOD_STARTS[period] + 1)), int(PERIOD_ENDS[period])
    return f"{counted}'" if counted <= end else f"{end}+{counted - end}'"


def percent(chance: float) -> str:
    """Never round to a certainty that is not one."""
    text = f"{chance:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 1e-12 < chance < 1 - 1e-12 else text


def goals_band(band: Band) -> str:
    return f"{band.mean:.2f} ({band.low:.2f}–{band.high:.2f})"


def percent_band(band: Band) -> str:
    return f"{percent(band.mean)} ({100 * band.low:.0f}–{100 * band.high:.0f})"


def score(update: Update) -> str:
    return f"{update.home.goals}–{update.away.goals}"


def occasion(match: Match) -> list[str]:
    """Return the competition and the date, where they are known."""
    date = match.starts and f"{match.starts.day} {match.starts:%B %Y}"
    return [part for part in (match.competition, date) if part]


def status(update: Update) -> str:
    kicks = update.shoot_out and f"{update.shoot_out.home}–{update.shoot_out.away}"
    if update.abandoned:
        return "Abandoned"
    if update.status == "finished":
        return f"{kicks} on penalties" if kicks else "After extra time" if update.period > 2 else "Full time"
    if update.period == SHOOT_OUT:
        return f"Shoot-out, {kicks or '0–0'}"
    if (update.period, update.minute) == (1, 0):
        return "Kick-off"
    return f"In play, {minute(update.period, update.minute)}"


def unrated(names: list[str]) -> str:
    """Say that the model had never seen these teams."""
    who = "it starts" if len(names) == 1 else "they start"
    return (
        f"The model had never seen {' or '.join(names)}, so {who} average or as promoted, with a wide band."
    )
