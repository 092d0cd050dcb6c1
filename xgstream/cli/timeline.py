"""A match as a timeline in the terminal, a line at a time as it happens."""

import itertools
from collections.abc import Iterable

from rich.cells import cell_len
from rich.text import Text

from xgstream import captions
from xgstream.cli.console import COLORS, one_line, terminal
from xgstream.events import (
    SHOOT_OUT,
    SIDES,
    Clock,
    End,
    Event,
    Match,
    OwnGoal,
    Play,
    RedCard,
    Retract,
    is_goal,
)
from xgstream.updates import Update

_PERIODS = {2: "Second half", 3: "Extra time", 4: "Extra time, second half", SHOOT_OUT: "Shoot-out"}
_MANNERS = {
    "head": "header",
    "penalty": "penalty",
    "free_kick": "free kick",
    "corner": "corner",
    "set_piece": "set piece",
    "counter": "counter",
}
_NARROWEST, _WIDEST = 72, 110
_FIXED_WIDTH = 47  # of a row, apart from the team and the event
_TICK_MINUTES = 5


def print_timeline(steps: Iterable[tuple[Event, Update]], *, ticking: bool = False) -> None:
    """Print each event as it comes, then a summary. `ticking` adds a line for every fifth minute."""
    printer, update = _Printer(ticking), None
    for event, update in steps:
        printer.event(event, update)
    if update:
        printer.summary(update)


def _cell(text: str | Text, width: int, style: str = "") -> Text:
    cell = text if isinstance(text, Text) else Text(one_line(text), style)
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell


class _Printer:
    def __init__(self, ticking: bool) -> None:
        self._console, self._ticking = terminal(), ticking
        self._width = min(max(self._console.width, _NARROWEST), _WIDEST) if self._console.is_terminal else 80
        self._console.width = self._width
        self._team_width = (self._width - _FIXED_WIDTH) // 3
        self._event_width = self._width - _FIXED_WIDTH - self._team_width
        self._period = 1
        self._plays: dict[str | None, Play] = {}

    def event(self, event: Event, update: Update) -> None:
        if isinstance(event, Play | Clock) and event.period > self._period:
            self._period = event.period
            self._rule(_PERIODS[event.period])
        if isinstance(event, Match) and not update.corrected:
            self._heading(event, update)
        elif isinstance(event, Play):
            self._plays[event.id] = event
            self._row(event, "Corrected: " * update.corrected, update)
        elif isinstance(event, Retract):
            self._row(self._plays[event.id], "Withdrawn: ", update)
        elif isinstance(event, Clock):
            if self._ticking and event.minute % _TICK_MINUTES == 0 and event.period != SHOOT_OUT:
                self._line(f"{event.minute:.0f}'", Text(), Text(), update)
        elif update.corrected:
            self._line(
                "",
                Text(),
                Text("Corrected: the " + ("result" if isinstance(event, End) else "match"), "yellow"),
                update,
            )

    def summary(self, update: Update) -> None:
        home, away, live = update.home, update.away, update.status == "live"
        self._rule(captions.status(update))
        rows: list[tuple[str, ...]] = [
            ("Goals", str(home.goals), str(away.goals)),
            ("Shots", str(home.shots), str(away.shots)),
        ]
        if self._plays or live:  # else the source has the score alone
            rows.append(("xG", *(captions.goals_band(team.xg) for team in (home, away))))
            rows.append(
                ("Scoring probability", *(captions.percent_band(team.scoring) for team in (home, away)))
            )
        if update.shoot_out:
            rows.insert(1, ("Shoot-out", str(update.shoot_out.home), str(update.shoot_out.away)))
        if home.red_cards or away.red_cards:
            rows.append(("Red cards", str(home.red_cards), str(away.red_cards)))
        if live and update.period <= 2:
            rows.append(
                ("Scores again", *(captions.percent_band(team.scores_again) for team in (home, away)))
            )
        column = (_NARROWEST - 22) // 2
        names = (
            _cell(team.team, column - 1, f"bold {COLORS[side]}") + " "
            for side, team in (("home", home), ("away", away))
        )
        self._print(_cell("", 22), *names)
        for name, *values in rows:
            self._print(_cell(name, 22, "dim"), *(_cell(value, column) for value in values))
        if live and update.period <= 2:
            self._print(_cell("Result", 22, "dim"), _chances(update))
        self._print()
        self._print(
            Text("Ranges are 95% credible intervals. The scoring probability is the chance that", "dim")
        )
        self._print(Text("one of a team's shots since its last goal would have gone in.", "dim"))

    def _heading(self, match: Match, update: Update) -> None:
        home, away = (Text(one_line(getattr(match, side)), f"bold {COLORS[side]}") for side in SIDES)
        self._print(home, " v ", away)
        if occasion := captions.occasion(match):
            self._print(Text(one_line(", ".join(occasion)), "dim"))
        if unseen := [team.team for team in (update.home, update.away) if not team.rated]:
            self._print(Text(one_line(captions.unrated(unseen)), "yellow"))
        self._print()
        self._print("At kick-off: ", _chances(update))
        self._print()
        headings = Text("Team"), Text("Event"), Text("Shot xG"), "Score", ("Home", "Draw", "Away")
        self._console.print(self._columns("Min", *headings), style="bold")

    def _row(self, play: Play, change: str, update: Update) -> None:
        names = _told_apart(update.home.team, update.away.team, self._team_width)
        team = Text(names[play.team == "away"], COLORS[play.team])
        what = Text.assemble((change, "yellow"), _describe(play, self._event_width - len(change)))
        self._line(
            captions.minute(play.period, play.minute), team, what, update, is_goal(play) and not change
        )

    def _line(self, minute: str, team: Text, what: Text, update: Update, goal: bool = False) -> None:
        xg, score, result = Text(), captions.score(update), update.result
        if update.shot:
            xg = Text(captions.goals_band(update.shot))
            xg.stylize("dim", len("0.00"))
        if update.shoot_out:
            score = f"{update.shoot_out.home}–{update.shoot_out.away}"
        chances = [captions.percent(band.mean) for band in (result.home, result.draw, result.away)]
        line = self._columns(minute, team, what, xg, score, chances if update.period <= 2 else ())
        self._console.print(line, style="bold" if goal else None)

    def _columns(
        self, minute: str, team: Text, what: Text, xg: Text, score: str, chances: Iterable[str]
    ) -> Text:
        cells = _cell(team, self._team_width), _cell(what, self._event_width), _cell(xg, 16)
        line = Text(" ").join([Text(f"{minute:>6}"), *cells, Text(f"{score:^5}")])
        line.append("".join(f"{chance:>5}" for chance in chances))
        line.rstrip()
        return line

    def _rule(self, title: str) -> None:
        self._print(Text(f"── {title} ".ljust(self._width, "─"), "dim"))

    def _print(self, *parts: str | Text) -> None:
        line = Text.assemble(*parts)
        line.rstrip()
        self._console.print(line)


def _chances(update: Update) -> str:
    return ", ".join(
        f"{name} {captions.percent_band(getattr(update.result, name))}" for name in ("home", "draw", "away")
    )


def _told_apart(home: str, away: str, width: int) -> list[str]:
    """Return names that still differ when cut to a width, as "City" and "United" do."""
    names = [one_line(home), one_line(away)]
    pairs = zip(home.split(), away.split(), strict=False)
    shared = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], pairs)))
    for choice in (names, [" ".join(name.split()[shared:]) or name for name in names]):
        if _cell(choice[0], width) != _cell(choice[1], width):
            return choice
    return ["Home", "Away"]


def _describe(play: Play, width: int) -> Text:
    """Return what happened, with as many details as fit."""
    details = [one_line(play.player or "")]
    if isinstance(play, RedCard):
        kind = Text("Red card", "bold red")
    elif isinstance(play, OwnGoal):
        kind = Text("OWN GOAL", "bold green")
    elif play.period == SHOOT_OUT:
        kind = Text("Scored", "green") if play.goal else Text("Missed")
    else:
        kind = Text("GOAL", "bold green") if play.goal else Text("Shot")
        details += [_MANNERS.get(manner or "", "") for manner in (play.body, play.situation)]
    details = list(filter(None, details))
    while len(details) > 1 and cell_len(f"{kind} {', '.join(details)}") > width:
        details.pop()
    return Text.assemble(kind, " ", (", ".join(details), "" if is_goal(play) else "dim"))
