import hashlib
from contextlib import ExitStack
from datetime import date

import pytest

from tests.live.helpers import mock
from xgstream.downloads import espn, results, seasons
from xgstream.web import client

TODAY = date(2030, 10, 1)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Return a function that serves a dict of paths on loopback, and gives its URL and its requests.

    A path's value is its content or a status. The cache starts empty, and nothing waits.
    """
    monkeypatch.setenv("XGSTREAM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(client, "_FIRST_WAIT", 0.001)
    for module in (espn, results, seasons):
        monkeypatch.setattr(module, "today", lambda: TODAY)

    def serve(pages, otherwise=404):
        def answer(request):
            page = pages.get(request.path, otherwise)
            if isinstance(page, int):
                return page, {}, b""
            tag = f'"{hashlib.sha256(page).hexdigest()}"'
            return (304, {}, b"") if request.headers["If-None-Match"] == tag else (200, {"ETag": tag}, page)

        return stack.enter_context(mock(answer))

    with ExitStack() as stack:
        yield serve
