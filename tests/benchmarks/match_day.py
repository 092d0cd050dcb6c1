"""`xgstream live` on 100 of ESPN's real matches at once, while a tenth of its requests fail or hang.

A stand-in plays them at ten times real speed. A goal's delay runs from the moment that the stand-in has it
until a viewer of the server's stream does. A goal is healthy if its match's requests on either side of that
moment were answered.
"""

import bisect
import json
import re
import subprocess
import tarfile
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress

import httpx
import psutil

from tests.benchmarks.harness import XGSTREAM, Row
from tests.real_data import real
from xgstream.matchday.stand_in import Faults, Playback, StandIn

MATCHES, SPEED, POLL_SECONDS, REQUESTS_A_SECOND = 100, 10, 2, 60
SETTLING_SECONDS, SECONDS = 15, 90
MOST_MB = 400


def playbacks():
    """Return the matches, spread over the first hour of play."""
    with tarfile.open(real("match-day/espn/summaries_serie_a_2025-26_150.tar.xz")) as archive:
        summaries = [json.load(archive.extractfile(it)) for it in archive if it.isfile()][:MATCHES]
    return [
        Playback(summary, time.time() - 3600 * number / MATCHES / SPEED, speed=SPEED, half_time=1)
        for number, summary in enumerate(summaries)
    ]


def watch(url, seen):
    """Note when each match's first goal, its second and so on reach a viewer."""
    with suppress(httpx.HTTPError), httpx.stream("GET", f"{url}/stream", timeout=None) as reply:
        for line in reply.iter_lines():
            if line.startswith("data:") and "home" in (update := json.loads(line[5:])):
                times = seen[update["match"]]
                times += [time.time()] * (update["home"]["goals"] + update["away"]["goals"] - len(times))


def healthy_delays(match, requests, seen, start, end):
    asked = [it for it in requests if it.path.endswith(f"={match.id}")]
    for number, scored in enumerate(sorted(match.goal_times())):
        after = bisect.bisect(asked, scored, key=lambda it: it.time)
        if start < scored < end and not any(it.fault for it in asked[after - 1 : after + 1]):
            yield seen[match.id][number] - scored


def measure():
    matches, seen, peak = playbacks(), defaultdict(list), 0
    with (
        StandIn(matches, Faults(0.1, ["error", "drop", "hang"])) as site,
        tempfile.TemporaryDirectory() as folder,
    ):
        options = {"base-url": site.url, "poll": POLL_SECONDS, "rate": 60 * REQUESTS_A_SECOND, "port": 0}
        command = [*XGSTREAM, "live", "ita.1", f"--store={folder}/day.db"]
        command += [f"--{name}={value}" for name, value in options.items()]
        with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                url = next(
                    found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line))
                )
                threading.Thread(target=process.stderr.read, daemon=True).start()
                threading.Thread(target=watch, args=(url, seen), daemon=True).start()
                process.cpu_percent()
                start = time.time() + SETTLING_SECONDS
                while time.time() < start + SECONDS + 3 * POLL_SECONDS:
                    peak = max(peak, process.memory_info().rss / 2**20)
                    time.sleep(0.25)
                busy = process.cpu_percent()
            finally:
                process.terminate()
    requests = sorted(site.requests)
    delays = [it for match in matches for it in healthy_delays(match, requests, seen, start, start + SECONDS)]
    times = [it.time for it in requests]
    busiest = max(bisect.bisect(times, moment + 1) - at for at, moment in enumerate(times))
    assert busiest <= REQUESTS_A_SECOND and peak < MOST_MB, (busiest, peak)
    note = (
        f"the slowest of {len(delays)} goals; at most {busiest} requests a second, "
        f"of {REQUESTS_A_SECOND} allowed; {busy:.0f}% of a core"
    )
    size, floor = f"{MATCHES} matches, a tenth of requests failing", f"a {POLL_SECONDS} s poll + 0.2 s"
    return [
        Row("A goal reaches a viewer", "command", size, max(delays), floor, POLL_SECONDS + 0.2, 1, peak, note)
    ]
