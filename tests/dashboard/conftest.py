import itertools
import os
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from tests.dashboard import browsers
from tests.dashboard.rig import serving
from tests.plots.matches import feed

_NUMBERS = itertools.count()


@pytest.fixture(scope="package")
def running():
    """Return a function that gives a browser by name. Each starts once, when it is first wanted."""
    started = {}
    with ExitStack() as stack:

        def running(name):
            if not browsers.find(name):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
            if name not in started:
                started[name] = stack.enter_context(getattr(browsers, name)())
            return started[name]

        yield running


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    return request.param


@pytest.fixture
def size():
    """Tests that are parametrised by `size` replace this."""
    return "laptop"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("dashboard")) as server:
        yield server


@pytest.fixture
def empty(tmp_path):
    """A server of the test's own."""
    with serving(tmp_path) as server:
        yield server


@pytest.fixture
def visit(running, browser, size):
    """Open a page, and fail the test if it throws or logs an error."""
    pages = []

    def visit(url, **options):
        pages.append(running(browser)(url, browsers.SIZES[size], **options))
        return pages[-1]

    yield visit
    for page in pages:
        page.close()
    assert not [fault for page in pages for fault in page.faults]


@pytest.fixture
def watch(server, visit):
    """Post a new match and open it. Return the page, which has the `match`, and a way to post more."""

    def watch(*events, match=None, **header):
        match = match or f"m{next(_NUMBERS)}"
        server.send(feed(*events, match=match, **header))
        page = visit(f"{server.url}/#{urlencode({'match': match})}")
        page.match = match
        page.until(lambda: bool(page.texts("#score")))
        return page, lambda *more: server.send([{"match": match, **event} for event in more])

    return watch
