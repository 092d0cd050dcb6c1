"""Where a forwarded feed ends up: a real server, or a quick stand-in made of a tracker."""

import tempfile
from pathlib import Path

from tests.server.rig import Server
from xgstream import InputError, Model, Tracker
from xgstream.feeds.live.forward import Forwarder
from xgstream.feeds.live.versions import Versioner


class StandIn:
    """Each event arrives twice, as it does when a receipt is lost."""

    def __init__(self):
        self.tracker = Tracker(Model.blank())
        self.restart_forwarder()

    def forward(self, event):
        sent = self.versioner.versioned(event)
        assert self.post([sent]) and self.post([sent])

    def post(self, events):
        try:
            with self.tracker.transaction():
                self.tracker.learn(events)
        except InputError:
            return False
        return True

    def recall(self, match):
        return self.tracker.recall(match)

    def model(self):
        return self.tracker.model

    def restart(self):
        self.tracker = Tracker.from_bytes(self.tracker.to_bytes())

    def restart_forwarder(self):
        self.versioner = Versioner(self.recall)

    def close(self):
        pass


class RealServer:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.server = Server(Path(self.folder.name), "server", "--blank", "--checkpoint-every", 7).start()
        self.forwarder = Forwarder(f"http://127.0.0.1:{self.server.port}")

    def forward(self, event):
        self.forwarder.send([event])
        assert not self.forwarder.refused

    def post(self, events):
        return self.server.post(events).is_success

    def recall(self, match):
        return self.forwarder.recall(match)

    def model(self):
        return Model.from_bytes(self.server.read("/model"))

    def restart(self):
        self.server.kill()
        self.server.start("--port", self.server.port)

    def restart_forwarder(self):
        with self.forwarder:
            self.forwarder = Forwarder(f"http://127.0.0.1:{self.server.port}")

    def close(self):
        with self.folder, self.forwarder:
            self.server.kill()
