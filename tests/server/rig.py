"""Real servers and a real Redis on loopback, and the clients that talk to them."""

import json
import multiprocessing
import os
import re
import shutil
import socket
import subprocess
import time
from urllib.parse import quote

import httpx
import pytest
import redis

from xgstream.feeds.jsonl import encode

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.server.rig", "tests.server.warm"])


def eventually(attempt, seconds=60):
    """Return the first true result."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def body(events):
    return b"".join(json.dumps(it).encode() + b"\n" if isinstance(it, dict) else encode(it) for it in events)


def path_of(match, view=""):
    return f"/matches/{quote(match, safe='')}{view and '/'}{view}"


def _serve(*details):
    from tests.server.warm import serve

    serve(*details)


class Server:
    """`xgstream serve` in a process of its own, which takes any free port each time it starts."""

    def __init__(self, folder, name, *arguments, **environment):
        self.folder, self.arguments, self.environment = folder, arguments, environment
        self._log = folder / f"{name}.log"
        self._client = httpx.Client(timeout=120, trust_env=False, verify=False)

    @property
    def log(self):
        return self._log.read_text()

    def start(self, *more):
        """Return once it serves or has given up."""
        self._log.write_text("")
        arguments = ["--port", "0", *map(str, (*self.arguments, *more))]
        self.process = _FORKS.Process(
            target=_serve, args=(arguments, self.environment, self.folder, self._log)
        )
        self.process.start()
        eventually(lambda: re.search(r"Serving .*\n", self.log) or not self.process.is_alive(), 300)
        if found := re.search(r"Serving .*:(\d+)\n", self.log):
            self.port = int(found[1])
        return self

    def kill(self):
        self.process.kill()
        self.process.join()

    def stop(self):
        self.process.terminate()
        self.process.join(30)
        assert self.process.exitcode == 0, self.log

    def request(self, method, path, **details):
        return self._client.request(method, f"http://127.0.0.1:{self.port}{path}", **details)

    def get(self, path, **details):
        return self.request("GET", path, **details)

    def read(self, path):
        return self.get(path).raise_for_status().content

    def post(self, events, **details):
        content = body(events) if isinstance(events, list) else events
        return self.request("POST", "/events", content=content, **details)

    def send(self, events):
        reply = self.post(events)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def metric(self, name):
        return float(re.search(rf"^{name} (.*)", self.get("/metrics").text, re.MULTILINE)[1])

    def watch(self, path, after=None):
        """Connect at once, and return an iterator of each message's id and data."""
        headers = {} if after is None else {"last-event-id": str(after)}
        request = self._client.build_request("GET", f"http://127.0.0.1:{self.port}{path}", headers=headers)
        return _messages(self._client.send(request, stream=True).raise_for_status())


def _messages(response):
    try:
        rest = b""
        for chunk in response.iter_bytes():
            *whole, rest = (rest + chunk).split(b"\n\n")
            for message in whole:
                if found := re.fullmatch(rb"id: (\d+)\ndata: (.*)", message):
                    yield int(found[1]), found[2]
    finally:
        response.close()


class Redis:
    """Debian's redis-server, with the settings that the manual asks for."""

    def __init__(self, folder, *settings):
        if not shutil.which("redis-server"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("redis-server is not installed")
        self.folder, self.port, self.settings = folder, free_port(), settings
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        log = self.folder / "redis.log"
        log.write_text("")
        place = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder, "--logfile", log]
        durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
        self.process = subprocess.Popen(["redis-server", *place, *durable, *self.settings])
        eventually(lambda: "Ready to accept connections" in log.read_text())
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
