import json
import os
import re
import subprocess
import time
from collections import Counter

import httpx
import pytest

from tests.live.helpers import PATIENCE, command
from tests.matchday.helpers import LEAGUE, RECORDS, final, playback, totals
from xgstream import Shot
from xgstream.matchday.stand_in import StandIn


@pytest.fixture
def live(tmp_path):
    started = []

    def start(*arguments):
        home = {"XDG_DATA_HOME": str(tmp_path), "API_FOOTBALL_KEY": "", "XGSTREAM_HEADERS": ""}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command("live", *arguments), env=os.environ | home, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def test_it_resumes_after_being_killed_with_nothing_lost_or_doubled(live):
    matches = [playback(number, -3000, seconds=6600) for number in (0, 1)]
    with StandIn(matches) as site:
        arguments = LEAGUE, "--base-url", site.url, "--json", "--poll", 0.05, "--linger", 0
        first, updates = live(*arguments), []
        # Until half-time, since an update that is stored but not yet printed would die with the process.
        plays = (it for record in RECORDS[:2] for it in record.events())
        first_half = sum(isinstance(it, Shot) and it.period == 1 for it in plays)
        while sum(it["type"] == "shot" for it in updates) < first_half:
            updates.append(json.loads(first.stdout.readline()))
        first.kill()
        updates += map(json.loads, first.stdout)
        for match in matches:
            match.starts -= 4000
        for _ in range(2):
            second = live(*arguments)
            again = list(map(json.loads, second.communicate(timeout=PATIENCE)[0].splitlines()))
            assert second.returncode == 0 and [final(again, it) for it in matches] == [totals(0), totals(1)]
            updates += again
    shots = Counter((it["match"], it["event"]) for it in updates if it["type"] == "shot")
    assert set(shots.values()) == {1} and len(shots) == sum(n for it in (0, 1) for _, n in totals(it))
    assert [it["type"] for it in again] == ["match", "match"]


def test_the_demo_fills_a_dashboard(live):
    pytest.importorskip("starlette")
    process = live("--demo", "--port", 0)
    url = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
    deadline = time.monotonic() + PATIENCE
    while not all(f'"{it}"' in httpx.get(f"{url}/matches").text for it in ("scheduled", "live", "finished")):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    process.terminate()
    assert process.wait(PATIENCE) == 0 and "Traceback" not in process.stderr.read()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a league"),
        (["Premeir League"], 'did you mean "Premier League"'),
        (["eng.1", "--provider", "api-football"], "API_FOOTBALL_KEY"),
        (["eng.1", "--poll", 0], "above 0"),
    ],
)
def test_what_cannot_work_is_refused_before_any_request(live, arguments, message):
    process = live(*arguments)
    assert message in process.communicate(timeout=PATIENCE)[1] and process.returncode == 2
