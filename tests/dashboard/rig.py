"""A real server on loopback, and a link to it that can be made to fail."""

import http.server
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException

from tests.server.rig import Server


@contextmanager
def serving(folder, *options):
    server = Server(folder, "dashboard", *options).start()
    server.url = f"http://127.0.0.1:{server.port}"
    try:
        yield server
    finally:
        server.kill()


@contextmanager
def hosting(handler):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{host.server_port}"
        host.shutdown()


class Link:
    """A proxy at /xg. Until `release`, paths that contain `refused` get 503, and those with `held` wait."""

    def __init__(self, server):
        self._port, self._released = server.port, threading.Event()
        self.refused = self.held = None
        self.slow = False  # 4 kB a second on each connection

    def release(self):
        self.refused = self.held = None
        self._released.set()

    @contextmanager
    def open(self):
        link = self

        class Relay(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError, HTTPException):
                    link._relay(self)

            def log_message(self, *_details):
                pass

        with hosting(Relay) as url:
            self.url = f"{url}/xg"
            yield self
            self.release()

    def _relay(self, request):
        if not request.path.startswith("/xg/"):
            return request.send_error(404)
        if self.refused and self.refused in request.path:
            return request.send_error(503)
        connection = HTTPConnection("127.0.0.1", self._port)
        connection.request("GET", request.path.removeprefix("/xg"))
        with connection.getresponse() as answer:
            if self.held and self.held in request.path:
                self._released.wait()
            request.send_response(answer.status)
            request.send_header("content-type", answer.getheader("content-type"))
            request.end_headers()
            while chunk := answer.read1(1000):
                if self.slow:
                    self._released.wait(len(chunk) / 4000)
                request.wfile.write(chunk)
        return connection.close()
