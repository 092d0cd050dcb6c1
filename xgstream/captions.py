"""A match in words, as the plots and the terminal both put it."""

import math

from xgstream.events import (
    PERIOD_ENDS,
    PERIOD_STARTS,
    SHOOT_OUT,
    SIDES,
    Clock,
    End,
    Event,
    Match,
    Side,
    Tally,
)
from xgstream.updates import Band, TeamUpdate, Update

UNKNOWN = "unknown"
_PARTICLES = frozenset("da das de del della den der di do dos du e el i la le ten ter van von y".split())  # noqa: SIM905


def minute(period: int, elapsed: float) -> str:
    """Return the minute as football counts it: 2.5 is in the 3rd, and 46.2 in the first half is 45+2."""
    if period == SHOOT_OUT:
        return "pens"
    # Rounding up leaves a whole minute as it was logged.
    counted, end = math.ceil(max(elapsed, PERIOD_STARTS[period] + 1)), int(PERIOD_ENDS[period])
    return f"{counted}'" if counted <= end else f"{end}+{counted - end}'"


def percent(chance: float) -> str:
    """Return a chance as a whole percentage, never rounded to a certainty that it is not."""
    text = f"{chance:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 1e-12 < chance < 1 - 1e-12 else text


def goals_band(band: Band) -> str:
    return f"{band.mean:.2f} ({band.low:.2f}–{band.high:.2f})"


def percent_band(band: Band) -> str:
    """Return a chance with its band, unless the band's edges round to the same number."""
    low, high = f"{100 * band.low:.0f}", f"{100 * band.high:.0f}"
    return percent(band.mean) + f" ({low}–{high})" * (low != high)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("ch") else "s")


def pair(tally: Tally) -> str:
    return f"{tally.home}–{tally.away}"


def has_begun(update: Update) -> bool:
    return update.status not in ("scheduled", "postponed")


def has_score(update: Update) -> bool:
    """Whether there is a score to show: play has begun, and the source has both sides' goals."""
    return has_begun(update) and {"opponent", "outcomes"}.isdisjoint(update.missing)


def score(update: Update) -> str:
    return f"{update.home.goals}–{update.away.goals}" if has_score(update) else "v"


def covered_sides(update: Update) -> tuple[Side, ...]:
    """Return the sides that the source tells of. One team's sheet, or one player's, may be of either."""
    if "opponent" not in update.missing:
        return SIDES
    return tuple(side for side in SIDES if getattr(update, side).shots)


def lacking(match: Match) -> str:
    return "The source has no " + " or ".join(match.missing).replace("opponent", "opponent's shots")


def stated_shots(event: Event) -> Tally | None:
    """Return the shot totals that an event states, as a feed that does not list its shots may."""
    return event.shots if isinstance(event, Clock | End) else None


def shots(update: Update, stated: Tally | None) -> tuple[str, str]:
    """Return each side's number of shots: those listed, or else the totals last stated."""
    if update.shots_known:
        return str(update.home.shots), str(update.away.shots)
    return (str(stated.home), str(stated.away)) if stated else (UNKNOWN, UNKNOWN)


def xg(team: TeamUpdate, update: Update) -> str:
    return goals_band(team.xg) if update.shots_known else UNKNOWN


def occasion(match: Match) -> list[str]:
    """Return the competition, the date and the leg, where they are known."""
    date = match.starts and f"{match.starts.day} {match.starts:%B %Y}"
    leg = f"First leg {pair(match.first_leg)}" if match.first_leg else "First leg" * (match.leg == 1)
    return [part for part in (match.competition, date, leg) if part]


def status(update: Update) -> str:
    """Say where the match stands, such as "In play, 45+2'" or "4–3 on penalties"."""
    now, kicks = minute(update.period, update.minute), update.shoot_out and pair(update.shoot_out)
    if update.abandoned or update.awarded:
        return "Abandoned" if update.abandoned else "Awarded, not played"
    if update.status == "finished":
        return f"{kicks} on penalties" if kicks else "After extra time" if update.period > 2 else "Full time"
    if update.status == "stale":
        return f"No word since {now}"
    if update.status != "live":
        return update.status.capitalize()
    if update.period == SHOOT_OUT:
        return f"Shoot-out, {kicks or '0–0'}"
    if (update.period, update.minute) == (1, 0):
        return "Kick-off"
    added = f", {update.added:g} added" if update.added else ""
    return f"{'Extra time' if update.period > 2 else 'In play'}, {now}{added}"


def short_status(update: Update) -> str:
    """Say the same in a word, for a column."""
    if update.abandoned or update.awarded:
        return "abandoned" if update.abandoned else "awarded"
    if update.shoot_out:
        return f"{'FT ' * (update.status == 'finished')}{pair(update.shoot_out)} pens"
    if update.status == "finished":
        return "AET" if update.period > 2 else "FT"
    return minute(update.period, update.minute) if update.status == "live" else update.status


def player(name: str, width: int) -> str:
    """Shorten a long name by turning its first words into initials, since the surname is what people know."""
    words = name.split()
    for at, word in enumerate(words[:-1]):
        if len(" ".join(words)) <= width or word.lower() in _PARTICLES:
            break
        words[at] = f"{word[0]}."
    return " ".join(words)


def unseen(match: Match, update: Update) -> list[str]:
    """Return the teams whose forecast rests on nothing: no rating, and no odds."""
    return [team.team for team in (update.home, update.away) if not (team.rated or match.odds)]


def unrated(names: list[str]) -> str:
    """Say that the model had never seen these teams."""
    who = "it starts" if len(names) == 1 else "they start"
    return (
        f"The model had never seen {' or '.join(names)}, so {who} average or as promoted, with a wide band."
    )
