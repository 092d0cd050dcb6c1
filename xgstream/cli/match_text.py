"""What the timeline and the scoreboard both say of a match."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.text import Text

from xgstream import captions
from xgstream.events import SHOOT_OUT, SIDES, Event, OwnGoal, Play, RedCard, Shot, Tally
from xgstream.updates import Markets, Update

UNCONVERTED, DESERVED = "Unconverted chances", "Deserved to win"
_SCORES_LISTED = 3


class Figures(NamedTuple):
    label: str
    home: str
    away: str


def kind(play: Play) -> Text:
    """Return what a play was, in a word or two."""
    if isinstance(play, RedCard):
        return Text("Red card", "bold red")
    if isinstance(play, OwnGoal):
        return Text("OWN GOAL", "bold green")
    if play.period == SHOOT_OUT:
        return Text("Scored", "green") if play.goal else Text("Missed")
    if play.situation == "penalty":
        return Text("GOAL (pen)", "bold green") if play.goal else Text("Missed (pen)", "yellow")
    return Text("GOAL", "bold green") if play.goal else Text("Shot")


def shot_xg(event: Event | None, update: Update) -> str:
    """Return a shot's xG, unless it is a goal of which a thin feed says nothing more."""
    known = isinstance(event, Shot) and (event.located or update.shots_known)
    return captions.goals_band(update.shot) if known and update.shot else ""


def is_open(update: Update) -> bool:
    """Whether the result after normal time is still to be decided, and can be forecast."""
    return update.status in ("scheduled", "live", "stale") and update.period <= 2 and not update.missing


def covered(update: Update, label: str, values: Iterable[str]) -> Figures:
    """Return a row in which a side that the source does not tell of is unknown."""
    sides = captions.covered_sides(update)
    pairs = zip(SIDES, values, strict=True)
    return Figures(label, *(value if side in sides else captions.UNKNOWN for side, value in pairs))


def figures(update: Update, stated_shots: Tally | None) -> Iterator[Figures]:
    """Yield each side's figures so far, and then its chances."""
    teams, is_played = (update.home, update.away), captions.has_begun(update) and not update.awarded
    if is_played:
        yield covered(update, "Shots", captions.shots(update, stated_shots))
        yield covered(update, "xG", [captions.xg(team, update) for team in teams])
    if update.missing:
        return
    if is_played and update.shots_known:  # as a decimal, since a percentage would read as a chance of winning
        yield Figures(UNCONVERTED, *(captions.goals_band(team.scoring) for team in teams))
    if any(team.red_cards for team in teams):
        yield Figures("Red cards", *(str(team.red_cards) for team in teams))
    if is_open(update):
        scores = "Scores again" if captions.has_score(update) else "Scores"
        yield Figures(scores, *(captions.percent_band(team.scores_again) for team in teams))
    if update.qualify and update.status != "postponed" and not update.abandoned:
        yield Figures("Wins the tie", *map(captions.percent_band, (update.qualify.home, update.qualify.away)))
    if (deserved := update.deserved) and update.status == "finished":
        yield Figures(DESERVED, captions.percent(deserved.home), captions.percent(deserved.away))
        if not update.qualify:
            yield Figures("Expected points", f"{deserved.home_points:.2f}", f"{deserved.away_points:.2f}")


def market_lines(markets: Markets) -> Iterator[tuple[str, str]]:
    """Yield the name and the prices of each market, at the line where it is most evenly balanced."""
    band = captions.percent_band
    if goal := markets.next_goal:
        yield "Next goal", f"home {band(goal.home)}, away {band(goal.away)}, none {band(goal.none)}"
    if total := min(markets.totals, key=lambda it: abs(it.over.mean - it.under.mean), default=None):
        yield f"Total {total.line:g}", f"over {band(total.over)}, under {band(total.under)}"
    if handicap := min(markets.handicaps, key=lambda it: abs(it.home.mean - it.away.mean), default=None):
        push = f", push {captions.percent(handicap.push.mean)}" * (handicap.push.mean > 0)
        line = f"{handicap.line:+g}" if handicap.line else "0"
        yield f"Handicap {line}", f"home {band(handicap.home)}, away {band(handicap.away)}{push}"
    yield "Both to score", band(markets.both_score.yes)
    if scores := markets.correct_score[:_SCORES_LISTED]:
        yield "Correct score", ", ".join(f"{it.home}–{it.away} {band(it.chance)}" for it in scores)
