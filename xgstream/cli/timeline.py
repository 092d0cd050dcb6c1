"""A match as a timeline in the terminal, a line at a time as it happens."""

import itertools
from collections.abc import Iterable

from rich.cells import cell_len
from rich.text import Text

from xgstream import captions
from xgstream.cli import match_text
from xgstream.cli.console import COLORS, one_line, terminal
from xgstream.events import (
    SHOOT_OUT,
    SIDES,
    Clock,
    End,
    Event,
    LiveOdds,
    Match,
    Play,
    RedCard,
    Retract,
    Shot,
    Tally,
    XgTotals,
    is_goal,
)
from xgstream.updates import Update

_PERIODS = {2: "Second half", 3: "Extra time", 4: "Extra time, second half", SHOOT_OUT: "Shoot-out"}
_MANNERS = {
    "head": "header",
    "free_kick": "free kick",
    "corner": "corner",
    "set_piece": "set piece",
    "counter": "counter",
}
_NARROWEST, _WIDEST = 72, 110
_FIXED_WIDTH = 47  # of a row, apart from the team and the event
_LABEL_WIDTH, _FIGURE_WIDTH = 22, 25  # in the summary
_TICK_MINUTES = 5


def print_timeline(match: Match, steps: Iterable[tuple[Event, Update]], *, ticking: bool = False) -> None:
    """Print each event as it comes, then a summary. `ticking` adds a line for every fifth minute."""
    printer, update = _Printer(match, ticking), None
    for event, update in steps:
        printer.event(event, update)
    if update:
        printer.summary(update)


def _cell(text: str | Text, width: int, style: str = "") -> Text:
    cell = text if isinstance(text, Text) else Text(one_line(text), style)
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell


class _Printer:
    def __init__(self, match: Match, ticking: bool) -> None:
        self._match, self._console, self._ticking = match, terminal(), ticking
        self._width = min(max(self._console.width, _NARROWEST), _WIDEST) if self._console.is_terminal else 80
        self._console.width = self._width
        self._team_width = (self._width - _FIXED_WIDTH) // 3
        self._event_width = self._width - _FIXED_WIDTH - self._team_width
        self._period = 1
        self._plays: dict[str | None, Play] = {}
        self._previous: Update | None = None
        self._stated_shots: Tally | None = None
        self._stated_xg: XgTotals | None = None
        self._is_tie = False  # whether the columns are of winning the tie, and not of the result
        self._headed = False  # whether those columns have been named

    def event(self, event: Event, update: Update) -> None:
        self._stated_shots = captions.stated_shots(event) or self._stated_shots
        self._stated_xg = event.xg if isinstance(event, End) else self._stated_xg
        period = getattr(event, "period", 1)
        if period > self._period and "minutes" not in self._match.missing:
            self._period = period
            self._name_columns()
            self._rule(_PERIODS[period])
        if self._previous is None:
            self._introduce(update)
        if update.qualify and not self._is_tie:
            self._is_tie, self._headed = True, False
        if isinstance(event, Play):
            self._plays[event.id] = event
            self._play(event, "Corrected: " * update.corrected, update)
        elif isinstance(event, Retract):
            self._play(self._plays[event.id], "Withdrawn: ", update)
        elif isinstance(event, Clock):
            self._clock(event, update)
        elif isinstance(event, LiveOdds):
            prices = f"Odds {event.odds.home:g} {event.odds.draw:g} {event.odds.away:g}"
            self._row(captions.minute(event.period, event.minute), Text(), Text(prices, "dim"), update)
        elif update.corrected:
            what = "Corrected: the " + ("result" if isinstance(event, End) else "match")
            self._row("", Text(), Text(what, "yellow"), update)
        if not isinstance(event, End) and _changes_the_match(event, update, self._previous):
            self._markets(update, indent=7 if self._previous else 0)
        self._previous = update

    def summary(self, update: Update) -> None:
        if not self._headed:
            self._print()
        self._rule(captions.lacking(self._match) if update.missing else captions.status(update))
        rows = self._figures(update)
        names = (
            _cell(getattr(update, it).team, _FIGURE_WIDTH - 1, f"bold {COLORS[it]}") + " " for it in SIDES
        )
        if rows:
            self._print(_cell("", _LABEL_WIDTH), *names)
        for label, *values in rows:
            cells = (_cell(value, _FIGURE_WIDTH) for value in values)
            self._print(_cell(label, _LABEL_WIDTH, "dim"), *cells)
        if match_text.is_open(update) and update.status != "scheduled":
            self._print(_cell("Result in normal time", _LABEL_WIDTH, "dim"), _result(update))
            self._markets(update, indent=0)
        notes = ["Ranges are 95% credible intervals."]
        if any(row.label == match_text.UNCONVERTED for row in rows):
            notes.append(
                f"{match_text.UNCONVERTED}: the probability that a team's misses since its last goal would "
                "have given one."
            )
        if any(row.label == match_text.DESERVED for row in rows):
            notes.append("What was deserved comes from taking every chance again.")
        self._print()
        for line in Text(" ".join(notes), "dim").wrap(self._console, self._width):
            self._print(line)

    def _figures(self, update: Update) -> list[match_text.Figures]:
        rows = list(match_text.figures(update, self._stated_shots))
        if xg := (None if update.shots_known else self._stated_xg):
            stated = match_text.Figures("xG, as stated", f"{xg.home:.2f}", f"{xg.away:.2f}")
            rows = [stated if row.label == "xG" else row for row in rows]
        tallies = {}
        if captions.has_score(update):
            goals, earlier = Tally(update.home.goals, update.away.goals), self._match.first_leg
            aggregate = earlier and Tally(earlier.home + goals.home, earlier.away + goals.away)
            tallies = {"Goals": goals, "On aggregate": aggregate, "Shoot-out": update.shoot_out}
        scores = [match_text.Figures(name, str(it.home), str(it.away)) for name, it in tallies.items() if it]
        return scores + rows

    def _introduce(self, update: Update) -> None:
        """Print the teams, the occasion and the forecast at kick-off."""
        match = self._match
        home, away = (Text(one_line(getattr(match, side)), f"bold {COLORS[side]}") for side in SIDES)
        self._print(home, " v ", away)
        if occasion := captions.occasion(match):
            self._print(Text(one_line(", ".join(occasion)), "dim"))
        if match.missing:
            return
        if unseen := captions.unseen(match, update):
            self._print(Text(one_line(captions.unrated(unseen)), "yellow"))
        self._print()
        self._print(Text("At kick-off", "dim"))
        self._print("Result in normal time: ", _result(update))
        if qualify := update.qualify:
            home_wins, away_wins = map(captions.percent_band, (qualify.home, qualify.away))
            self._print(f"Wins the tie: home {home_wins}, away {away_wins}")

    def _name_columns(self) -> None:
        if self._headed:
            return
        self._headed, names = True, (Text("Team"), Text("Event"), Text("Shot xG"))
        self._print()
        if self._match.missing:
            self._console.print(self._columns("Min", *names, "", ()), style="bold")
            return
        self._print(Text(("Wins the tie" if self._is_tie else "In normal time").rjust(self._width), "dim"))
        outcomes = "Home", "" if self._is_tie else "Draw", "Away"
        self._console.print(self._columns("Min", *names, "Score", outcomes), style="bold")

    def _play(self, play: Play, change: str, update: Update) -> None:
        names = _told_apart(update.home.team, update.away.team, self._team_width)
        team = Text(names[play.team == "away"], COLORS[play.team])
        described = _describe(play, self._event_width - len(change), "outcomes" not in self._match.missing)
        minute = "" if "minutes" in self._match.missing else captions.minute(play.period, play.minute)
        what, xg = Text.assemble((change, "yellow"), described), match_text.shot_xg(play, update)
        self._row(minute, team, what, update, xg, bold=is_goal(play) and not change)

    def _clock(self, clock: Clock, update: Update) -> None:
        previous, minute = self._previous or update, captions.minute(clock.period, clock.minute)
        if _goals(update) != _goals(previous):
            self._row(minute, Text(), Text("Stated score", "yellow"), update, bold=True)
        elif update.added and update.added != previous.added:
            self._row(minute, Text(), Text(f"{update.added:g} min added", "dim"), update)
        elif self._ticking and clock.minute % _TICK_MINUTES == 0 and clock.period != SHOOT_OUT:
            self._row(f"{clock.minute:.0f}'", Text(), Text(), update)

    def _row(
        self, minute: str, team: Text, what: Text, update: Update, xg: str = "", bold: bool = False
    ) -> None:
        self._name_columns()
        score = captions.pair(update.shoot_out) if update.shoot_out else captions.score(update)
        chances: list[str] = []
        if tie := update.qualify:
            chances = [captions.percent(tie.home.mean), "", captions.percent(tie.away.mean)]
        elif update.period <= 2 and not self._is_tie:
            result = update.result
            chances = [captions.percent(band.mean) for band in (result.home, result.draw, result.away)]
        band = Text(xg)
        band.stylize("dim", len("0.00"))
        line = self._columns(
            minute, team, what, band, *(("", ()) if self._match.missing else (score, chances))
        )
        self._console.print(line, style="bold" if bold else None)

    def _markets(self, update: Update, indent: int) -> None:
        for name, prices in match_text.market_lines(update.markets) if update.markets else ():
            if match_text.is_open(update):
                self._print(Text(f"{' ' * indent}{name}".ljust(_LABEL_WIDTH), "dim"), prices)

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


def _goals(update: Update) -> tuple[int, int]:
    return update.home.goals, update.away.goals


def _changes_the_match(event: Event, update: Update, previous: Update | None) -> bool:
    """Whether an event is worth listing the markets after."""
    return previous is None or _goals(update) != _goals(previous) or isinstance(event, RedCard | LiveOdds)


def _result(update: Update) -> str:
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


def _describe(play: Play, width: int, outcome_known: bool) -> Text:
    """Return what happened, with as many details as fit."""
    kind = match_text.kind(play) if outcome_known or not isinstance(play, Shot) else Text("Shot")
    details = [captions.player(one_line(play.player or ""), width - len(kind) - 1)]
    if isinstance(play, Shot) and play.period != SHOOT_OUT:
        details += [_MANNERS.get(manner or "", "") for manner in (play.body, play.situation)]
    details = list(filter(None, details))
    while len(details) > 1 and cell_len(f"{kind} {', '.join(details)}") > width:
        details.pop()
    return Text.assemble(kind, " ", (", ".join(details), "" if is_goal(play) else "dim"))
