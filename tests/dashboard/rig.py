"""A real server on loopback, and a real Chromium."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Server:
    def __init__(self, store):
        self._store, self.port = store, 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_error):
        self.kill()

    def start(self):
        """Start, on the same port as before if it has run."""
        command = [
            sys.executable,
            "-m",
            "xgstream",
            "serve",
            "--port",
            str(self.port),
            "--store",
            self._store,
        ]
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        said = ""
        while not (found := re.search(r"http://127\.0\.0\.1:(\d+)", said)):
            line = self._process.stderr.readline()
            assert line, f"the server did not start: {said}"
            said += line
        self.url, self.port = found[0], int(found[1])

    def kill(self):
        self._process.kill()
        self._process.communicate()

    def post(self, *events):
        body = "".join(json.dumps(event) + "\n" for event in events)
        httpx.post(f"{self.url}/events", content=body, timeout=60).raise_for_status()

    def get(self, path):
        return httpx.get(self.url + path, timeout=60).raise_for_status().json()


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:  # which closes its browsers
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)
