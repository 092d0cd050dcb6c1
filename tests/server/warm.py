"""Loaded once by the process that servers are forked from, so that each starts in milliseconds."""

import os
import sys

from xgstream.cli import main
from xgstream.server import listening, redis_store, running, service  # noqa: F401
from xgstream.tracking.tracker import Tracker

service.warm_up(Tracker())


def serve(arguments, environment, folder, log):
    os.chdir(folder)
    for name in ("XGSTREAM_TOKEN", "XGSTREAM_STORE"):
        os.environ.pop(name, None)
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), sys.stderr.fileno())
    main(["serve", *arguments])
