"""The light and dark themes, and team colours that can be read on them and told apart."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_hex, to_rgb
from matplotlib.typing import ColorType

from xgstream.errors import InputError
from xgstream.events import Match
from xgstream.teams.names import team_key

ThemeName = Literal["light", "dark"]


class Theme(NamedTuple):
    paper: str
    shade: str
    grid: str
    rule: str
    muted: str
    ink: str
    home: str  # from Okabe and Ito's colours, which stay apart in every common kind of colour blindness
    away: str
    draw: str


LIGHT = Theme(
    "#FFFFFF", "#F3F4F6", "#E8EAED", "#B4BAC1", "#5C6570", "#1C2127", "#0072B2", "#D55E00", "#7B828A"
)
DARK = Theme(
    "#14181D", "#1D2229", "#272D35", "#535C67", "#A3ACB7", "#F1F3F5", "#56B4E9", "#F08A3C", "#8A929B"
)

_KITS = Path(__file__).with_name("kits.txt")
_KIT_COLOURS = {
    "red": "#D71920", "claret": "#8A1538", "pink": "#E5589B", "orange": "#F36C21", "yellow": "#F5C400",
    "green": "#0B8A47", "sky": "#5AA9E0", "blue": "#1554B8", "navy": "#14295E", "purple": "#5F2C91",
    "black": "#000000", "white": "#FFFFFF",
}  # fmt: skip
_LUMINANCE = (0.2126, 0.7152, 0.0722)
_LEAST_CONTRAST = {LIGHT: 3.0, DARK: 4.5}  # WCAG's minima for graphics and for text, which suits thin lines
_LEAST_DISTANCE = 0.4  # between two teams' colours, in the unit cube of red, green and blue
_WITHOUT_GREEN_CONES = np.array([[0.29, 0.71, 0], [0.29, 0.71, 0], [-0.02, 0.02, 1]])  # Viénot et al. 1999


def theme_named(name: ThemeName) -> Theme:
    if name not in ("light", "dark"):
        raise InputError(f"theme is {name!r}, but must be light or dark")
    return DARK if name == "dark" else LIGHT


def theme_of(ax: Axes) -> Theme:
    return DARK if to_rgb(ax.get_facecolor()) == to_rgb(DARK.paper) else LIGHT


def checked_colours(colours: Sequence[str]) -> list[str]:
    """Return the user's colours as #rrggbb, or refuse one that is no colour."""
    for colour in colours:
        if not is_color_like(colour):
            raise InputError(f"{colour!r} is not a colour: give a name such as navy, or #rrggbb")
    return [to_hex(colour) for colour in colours]


def team_colours(team: str, theme: Theme) -> tuple[str, str]:
    """Return a team's colour, and one for all its opponents."""
    return _told_apart(_own_colours(team, None, theme), (), theme)


def match_colours(match: Match, theme: Theme, chosen: Sequence[str] | None = None) -> tuple[str, str]:
    """Return the home and away colours: those chosen, or the best pair that is easy to tell apart."""
    if chosen is not None:
        if isinstance(chosen, str) or len(chosen) != 2:
            raise InputError("give two colours, the home team's and the away team's")
        home, away = checked_colours(chosen)
        return home, away
    homes = _own_colours(match.home, match.home_colour, theme)
    return _told_apart(homes, _own_colours(match.away, match.away_colour, theme), theme)


def _told_apart(homes: Iterable[str], aways: Iterable[str], theme: Theme) -> tuple[str, str]:
    """An away team whose own colours all clash takes the ink, which cannot pass for another club's."""
    aways = list(aways)
    pairs = itertools.product(
        [*homes, theme.home], [*aways, *[theme.ink] * bool(aways), theme.away, theme.home]
    )
    return next(pair for pair in pairs if _distance(*pair) >= _LEAST_DISTANCE)


def _own_colours(team: str, stated: str | None, theme: Theme) -> Iterator[str]:
    """Yield the feed's colour and then the kit's, each moved towards the ink until it can be read."""
    for colour in filter(None, (stated, *_kits().get(team_key(team), ()))):
        rgb, ink = np.array(to_rgb(colour)), np.array(to_rgb(theme.ink))
        if np.ptp(rgb) < 0.1:  # black, white or grey, of which only the ink differs from paper and a draw
            if _contrast(colour, theme.paper) >= _LEAST_CONTRAST[theme]:
                yield theme.ink
            continue
        blends = (to_hex(tuple(rgb + share * (ink - rgb))) for share in np.linspace(0, 1, 21))
        yield next(blend for blend in blends if _contrast(blend, theme.paper) >= _LEAST_CONTRAST[theme])


def _linear(colour: ColorType) -> np.ndarray:
    return np.array(to_rgb(colour)) ** 2.2


def _contrast(one: str, other: str) -> float:
    darker, lighter = sorted(float(_linear(colour) @ _LUMINANCE) + 0.05 for colour in (one, other))
    return lighter / darker


def _distance(one: str, other: str) -> float:
    """Return how far apart two colours look to a reader with red-green colour blindness."""
    seen = [(_WITHOUT_GREEN_CONES @ _linear(colour)).clip(0) ** (1 / 2.2) for colour in (one, other)]
    return float(np.linalg.norm(seen[0] - seen[1]))


@functools.cache
def _kits() -> dict[str, list[str]]:
    """Return each listed team's colours, by its key."""
    lines = [line.split(": ") for line in _KITS.read_text("utf-8").splitlines() if not line.startswith("#")]
    return {
        team_key(team): [_KIT_COLOURS[name] for name in kit.split()]
        for kit, teams in lines
        for team in teams.split(", ")
    }
