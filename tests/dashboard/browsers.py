"""Chromium and Firefox behind one small interface. Playwright cannot drive a stock Firefox, but BiDi can."""

import base64
import itertools
import json
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PATIENCE = 30  # seconds
SIZES = {"phone": (390, 844), "laptop": (1440, 900), "wall": (3840, 2160)}

# Both browsers are kept to loopback.
_CHROMIUM_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_FIREFOX_PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'
_PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
_KEYS = {"Tab": "\ue004", "Enter": "\ue006", "End": "\ue010", "ArrowRight": "\ue014", "ArrowDown": "\ue015"}

_SHOWN = "[...document.querySelectorAll(selector)].filter((node) => node.checkVisibility())"


def find(browser):
    return next(filter(None, map(shutil.which, _PROGRAMS[browser])), None)


class Window:
    """What tests do with a page. Each browser gives `run`, `press`, `tap_at`, `screenshot` and `close`."""

    def texts(self, selector):
        """Return the text of each element that is shown."""
        texts = self.run(f"(selector) => {_SHOWN}.map((node) => node.textContent)", selector)
        return [" ".join(text.split()) for text in texts]

    def boxes(self, selector):
        return self.run(
            f"(selector) => {_SHOWN}.map((node) => node.getBoundingClientRect().toJSON())", selector
        )

    def in_view(self, selector):
        return (
            0
            <= self.boxes(selector)[0]["top"]
            < self.boxes(selector)[0]["bottom"]
            <= self.run("() => innerHeight")
        )

    def until(self, read, wanted=True, seconds=PATIENCE):
        deadline = time.monotonic() + seconds
        while (found := read()) != wanted:
            assert time.monotonic() < deadline, f"{found!r} is not {wanted!r}"
            time.sleep(0.03)

    def shows(self, selector, *texts):
        """Wait until the elements that are shown have exactly these texts; with none, until none is."""
        self.until(lambda: self.texts(selector), list(texts))

    def says(self, selector, words):
        """Wait for the first of them to contain the words."""
        self.until(lambda: words if words in (text := "".join(self.texts(selector)[:1])) else text, words)

    def tap(self, selector):
        self.until(lambda: bool(self.boxes(selector)))
        self.run(f"(selector) => {_SHOWN}[0].scrollIntoView({{ block: 'center' }})", selector)
        box = self.boxes(selector)[0]
        self.tap_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))

    def search(self, text):
        self.until(lambda: self.run("() => !!list.querySelector('.row')"))
        self.run("() => { search.focus(); search.select(); }")
        self.press(*text)

    def note_fault(self, text):
        """A request may fail, since a cup has no table and some tests stop the server."""
        if not re.search(
            "Failed to (load|fetch)|NetworkError|network error|aborted|input stream|establish a connection",
            text,
        ):
            self.faults.append(text)


class _ChromiumWindow(Window):
    def __init__(self, context, url, size, dark=False):
        self.page, self.faults, self._touch = context.new_page(), [], size == SIZES["phone"]
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(color_scheme="dark" if dark else "light")
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", lambda said: said.type in ("error", "warning") and self.note_fault(said.text))
        self.page.goto(url)
        self.run, self.screenshot, self.close = self.page.evaluate, self.page.screenshot, self.page.close

    def press(self, *keys):
        for key in keys:
            (self.page.keyboard.press if key in _KEYS else self.page.keyboard.type)(key)

    def tap_at(self, x, y):
        (self.page.touchscreen.tap if self._touch else self.page.mouse.click)(x, y)


@contextmanager
def chromium():
    """Yield a function that opens a window. All windows share one profile, and so its connections."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:  # which closes its browsers
        browser = playwright.chromium.launch(executable_path=find("chromium"), args=_CHROMIUM_OPTIONS)
        context = browser.new_context(has_touch=True)
        yield lambda *details, **options: _ChromiumWindow(context, *details, **options)


class _Session:
    """A WebDriver BiDi session."""

    def __init__(self, socket):
        self._socket, self._ids, self.windows = socket, itertools.count(1), {}
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        id = next(self._ids)
        self._socket.send(json.dumps({"id": id, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(4 * PATIENCE))).get("id") != id:
            entry = message["params"]
            if entry["level"] in ("error", "warn") and (
                window := self.windows.get(entry["source"].get("context"))
            ):
                window.note_fault(entry["text"])
        assert message["type"] == "success", message
        return message["result"]


class _FirefoxWindow(Window):
    def __init__(self, session, url, size):
        self._session, self.faults, self._touch = session, [], size == SIZES["phone"]
        self._context = session.send("browsingContext.create", type="tab")["context"]
        session.windows[self._context] = self
        self._send("browsingContext.setViewport", viewport={"width": size[0], "height": size[1]})
        self._send("browsingContext.navigate", url=url, wait="complete")

    def _send(self, method, **params):
        return self._session.send(method, context=self._context, **params)

    def run(self, function, argument=None):
        script = f"(async () => JSON.stringify((await ({function})({json.dumps(argument)})) ?? null))()"
        target = {"context": self._context}
        answer = self._session.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def press(self, *keys):
        actions = [
            {"type": move, "value": _KEYS.get(key, key)} for key in keys for move in ("keyDown", "keyUp")
        ]
        self._send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def tap_at(self, x, y):
        kind = "touch" if self._touch else "mouse"
        presses = [{"type": move, "button": 0} for move in ("pointerDown", "pointerUp")]
        actions = [{"type": "pointerMove", "x": x, "y": y}, *presses]
        pointer = {"type": "pointer", "id": kind, "parameters": {"pointerType": kind}, "actions": actions}
        self._send("input.performActions", actions=[pointer])

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot")["data"])

    def close(self):
        self._send("browsingContext.close")


@contextmanager
def firefox():
    """The same as `chromium`."""
    from websockets.sync.client import connect

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        Path(profile, "user.js").write_text(_FIREFOX_PREFERENCES)
        log = Path(profile, "log")
        command = [
            find("firefox"),
            "--headless",
            "--no-remote",
            "--profile",
            profile,
            "--remote-debugging-port=0",
        ]
        with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                deadline = time.monotonic() + 4 * PATIENCE
                while not (address := re.search(r"(ws://127\.0\.0\.1:\d+)\s", log.read_text())):
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)
                with connect(
                    f"{address[1]}/session", proxy=None, max_size=None, ping_interval=None
                ) as socket:
                    session = _Session(socket)
                    yield lambda *details: _FirefoxWindow(session, *details)
            finally:
                process.terminate()
