import os

import pytest

from tests.dashboard.rig import Server, chromium, find_chromium


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("dashboard") / "store.db") as server:
        yield server


@pytest.fixture
def visit(browser):
    """Open a page, and fail the test if it throws, breaks the content policy or asks another host."""
    pages, faults = [], []

    def visit(url, **options):
        page, origin = browser.new_page(**options), "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: _is_fault(said) and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(origin + "/") or faults.append(request.url))
        page.goto(url)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def _is_fault(said):
    """A request may fail, since some tests stop the server."""
    return said.type in ("error", "warning") and not any(
        words in said.text for words in ("Failed to load", "Failed to fetch", "willReadFrequently")
    )
