"""Made-up events, a scripted HTTP server on loopback, and `track` as a process."""

import json
import os
import queue
import subprocess
import sys
import threading
from collections import namedtuple
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

from xgstream.events import Clock, End, Match, Shot
from xgstream.feeds.jsonl import encode
from xgstream.tracking.tracker import Tracker

HEADER = Match(match="m", home="Northbridge", away="Eastvale", kickoff="2026-08-15T14:00:00Z")
END = End(match="m")
PATIENCE = 120  # seconds, as the first run compiles

Request = namedtuple("Request", "method path headers body")


def shot(id, minute, goal=False, **fields):
    place = {"team": "home", "x": 80.0 + minute % 20, "y": 20.0 + 7 * minute % 28}
    return Shot(match="m", id=id, minute=minute, goal=goal, **place | fields)


def clock(minute):
    return Clock(match="m", minute=minute)


def lines(*events):
    return b"".join(map(encode, events))


def updates(events, model=None):
    """Return the updates as `track` writes them."""
    made = map(Tracker(model).update, events)
    return [json.loads(msgspec.json.encode(update)) for update in made if update]


def numbers(update):
    return {name: update[name] for name in ("status", "home", "away", "result")}


@contextmanager
def mock(answer):
    """Serve `answer(request)`, a body or a status, headers and body. Yield the URL and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            requests.append(request := Request(self.command, self.path, self.headers, body))
            reply = answer(request)
            if reply is None:
                return  # the connection drops
            status, headers, body = (200, {}, reply) if isinstance(reply, bytes) else reply
            self.send_response_only(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                if value is not None:
                    self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = handle_any

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def in_turn(*replies):
    """Return an answer that gives each reply once, and the last from then on."""
    left = list(replies)
    return lambda _request: left.pop(0) if len(left) > 1 else left[0]


def command(*arguments):
    return [sys.executable, "-m", "xgstream", *map(str, arguments)]


def said(stderr):
    """Return the messages, without the one that a first run gives."""
    return "".join(line for line in stderr.decode().splitlines(True) if "first run" not in line)


def track(*arguments, stdin=b"", **environment):
    """Return the exit status, the updates and the messages."""
    done = subprocess.run(
        command("track", *arguments),
        input=stdin,
        capture_output=True,
        timeout=PATIENCE,
        env=os.environ | environment,
    )
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], said(done.stderr)


@contextmanager
def tracking(*arguments):
    """Yield the process, and a function that waits for its next update."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process, written = subprocess.Popen(command("track", *arguments), bufsize=0, **pipes), queue.Queue()
    reader = threading.Thread(target=lambda: [written.put(line) for line in process.stdout], daemon=True)
    reader.start()
    with process:
        try:
            yield process, lambda: json.loads(written.get(timeout=PATIENCE))
        finally:
            process.kill()
            reader.join()
