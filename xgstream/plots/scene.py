"""What the plots of one match share, and how each is wound back to an earlier step for an animation."""

from collections.abc import Callable, Sequence
from typing import TypedDict

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from xgstream import captions
from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, SIDES, Clock, End, Missing, Play
from xgstream.history import MatchHistory
from xgstream.match.clock import FULL_TIME
from xgstream.plots.axis import TimeAxis
from xgstream.plots.style import safe
from xgstream.plots.themes import ThemeName, match_colours, theme_named

_CLOCK_MINUTES = 0.5
_NAMES_IN_A_LINE = 20  # letters; longer ones give way to "home" and "away"


class Look(TypedDict, total=False):
    """How a match is drawn.

    Attributes:
        theme: "light", the default, or "dark".
        colours: The home and away colours, as names or #rrggbb. By default they are the teams' own.
    """

    theme: ThemeName
    colours: Sequence[str] | None


class Scene:
    """A match with its theme and colours, and with a clock event each half minute so that forecasts move."""

    def __init__(
        self, history: MatchHistory, *, theme: ThemeName = "light", colours: Sequence[str] | None = None
    ) -> None:
        self.history, self.match, self.last = history, history.match, history.updates[-1]
        self.theme = theme_named(theme)
        self.colours = dict(zip(SIDES, match_colours(self.match, self.theme, colours), strict=True))
        self.named_sides = captions.covered_sides(self.last)
        end = history.state.end
        # A source may state how the match ended, and nothing of what happened when.
        self.only_result = end is not None and not any(
            isinstance(event, Play)
            or (isinstance(event, Clock) and event.score and (event.period, event.minute) != FULL_TIME)
            for event, _ in history.steps
        )
        self.no_play = self.only_result or self.last.status in ("scheduled", "postponed")
        self.steps = history.steps
        if not self.no_play:
            played_out = end is not None and not end.abandoned
            moments = TimeAxis(history, SHOOT_OUT).moments(_CLOCK_MINUTES)
            self.steps = history.steps_with_clocks(
                moment for moment in moments if played_out or moment < history.state.now
            )
        self.last_before_end = len(self.steps) - 1 - isinstance(self.steps[-1].event, End)

    def require(self, *needed: Missing) -> None:
        """Refuse to draw what a partial table cannot show."""
        if lacking := [it for it in needed if it in self.match.missing]:
            raise InputError(f"this plot needs the {' and '.join(lacking)}, which the source does not have")

    def chances_in_words(self, chances: Sequence[float]) -> str:
        """Name the home side's chance, that of a draw if there are three, and the away side's."""
        names = [self.match.home, self.match.away]
        names = list(map(safe, names)) if len("".join(names)) <= _NAMES_IN_A_LINE else list(SIDES)
        names[1:1] = ["draw"] * (len(chances) == 3)
        return ", ".join(f"{name} {captions.percent(it)}" for name, it in zip(names, chances, strict=True))


class Panel:
    """One plot of a scene, which can show the match as it stood at any of the scene's steps."""

    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.moving: list[Artist] = []  # those that differ from step to step
        self._first_steps: dict[Artist, int] = {}
        self._movers: list[Callable[[int], object]] = []

    def appears(self, step: int, *artists: Artist) -> None:
        """Note that these artists belong to this step and later ones."""
        self.moving += artists
        self._first_steps |= dict.fromkeys(artists, step)

    def moves(self, mover: Callable[[int], object], *artists: Artist) -> None:
        """Note that these artists change, and the function that sets them for a step."""
        self.moving += artists
        self._movers.append(mover)

    def show(self, step: int) -> list[Artist]:
        """Set the plot to a step, and return the moving artists to draw, from the bottom up."""
        for mover in self._movers:
            mover(step)
        present = (artist for artist in self.moving if self._first_steps.get(artist, 0) <= step)
        return sorted(present, key=Artist.get_zorder)
