"""What every benchmark shares: timing, peak memory and the row it reports."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

XGSTREAM = [sys.executable, "-m", "xgstream"]


@dataclass(frozen=True)
class Row:
    """Our time beside a peer's or a floor's, for the same work in the same run."""

    feature: str
    interface: str  # API, command or server
    size: str
    seconds: float
    peer: str
    peer_seconds: float
    at_most: float | None = None  # the target for seconds / peer_seconds
    peak_mb: float | None = None
    note: str = ""

    @property
    def ratio(self):
        return self.seconds / self.peer_seconds


def best_time(work, repeats=5):
    """Return the least wall time of several calls, which is the least disturbed one."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def run_process(command, repeats=1, stdin=os.devnull):
    """Return a command's least wall time in seconds and its peak memory in MB.

    A small launcher reads the peak, as a child of this large process would inherit ours.
    """
    launcher = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    runs = []
    for _ in range(repeats):
        with open(stdin, "rb") as source:
            done = subprocess.run(
                [sys.executable, "-c", launcher, *map(str, command)], stdin=source, capture_output=True
            )
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        runs.append(tuple(map(float, done.stdout.split())))
    return min(runs)
