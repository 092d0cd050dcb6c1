"""The routes of the dashboard, the wall and the overlay."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

_PAGES = {"/": "index.html", "/wall": "wall.html", "/overlay": "overlay.html"}


def routes() -> list[BaseRoute]:
    static = StaticFiles(directory=Path(__file__).with_name("static"))

    def route(path: str, file: str) -> Route:
        async def page(request: Request) -> Response:
            return await static.get_response(file, request.scope)

        return Route(path, page)

    return [*(route(path, file) for path, file in _PAGES.items()), Mount("/static", static)]
