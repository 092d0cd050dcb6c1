"""One match as a single HTML file, made of the dashboard's own parts. It needs no server, nor that extra."""

import base64
import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import json
from msgspec.structs import replace

from xgstream.match.live import LiveMatch
from xgstream.server.reports import Rendered

_STATIC = Path(__file__).with_name("static")
_WHEN_DARK = {None: "(prefers-color-scheme: dark)", "dark": "all", "light": "not all"}
_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>{title}</title>
<link rel="icon" href="{icon}" />
<style>{style}</style>
<script type="importmap">{modules}</script>
<script type="application/json" id="report">{report}</script>
<script type="module">import "static/saved.js";</script>
</head>
<body><main class="saved"><noscript>{title}: this page needs JavaScript.</noscript>{article}</main></body>
</html>
"""


def match_page(
    match: LiveMatch, theme: Literal["light", "dark"] | None = None, colours: Sequence[str] | None = None
) -> str:
    """Return an interactive page of the match that loads nothing else.

    Args:
        match: The match, as a tracker holds it.
        theme: The default follows the reader's device.
        colours: The home and away colours as #rrggbb, in place of the feed's.
    """
    rendered = Rendered.of(match, began=0, every_clock=False)
    if colours:
        header = replace(match.header, home_colour=colours[0], away_colour=colours[1])
        rendered.match = json.encode(header)
    index = _read("index.html")
    return _PAGE.format(
        title=html.escape(match.header.title),
        icon=_data_url("image/svg+xml", _read("icon.svg")),
        style=(_read("style.css") + _read("match.css")).replace(_WHEN_DARK[None], _WHEN_DARK[theme]),
        modules=json.encode({"imports": _modules("saved.js")}).decode(),
        report=rendered.report().decode().replace("<", "\\u003c"),  # so that no name can end the script
        article=index[index.index("<article") : index.index("</main>")],
    )


def _modules(name: str) -> dict[str, str]:
    """Return a module and all that it imports, for an import map. A data URL has no folder for "./"."""
    source = _read(name).replace('from "./', 'from "static/')
    modules = {f"static/{name}": _data_url("text/javascript", source)}
    for imported in re.findall(r'from "static/(.+?)"', source):
        modules |= _modules(imported)
    return modules


def _read(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"
