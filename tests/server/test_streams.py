import gc
import itertools
import json
import re
import socket
import tracemalloc

import numpy as np

from tests.server.feeds import header, of_match, season, shot, take, tracked
from tests.server.load import broadcast, simultaneous
from tests.server.rig import eventually, path_of
from xgstream import simulate
from xgstream.events import Clock
from xgstream.feeds import merge
from xgstream.server.options import Options
from xgstream.server.running import in_background
from xgstream.tracking.tracker import Tracker


def test_a_viewer_who_keeps_reconnecting_misses_nothing_across_replicas_and_restarts(serve, store):
    servers = [serve("--store", store, "--checkpoint-every", every) for every in (7, 11)]
    events = season()
    id = events[0].match
    own = [event for event in events if event.match == id]
    expected, seen, last = tracked(own), [], None
    for turn, start in enumerate(range(0, len(own), 5)):
        servers[turn % 2].send(own[start : start + 5])
        if turn % 3 == 2:
            servers[turn % 2].kill()
            servers[turn % 2].start()
        for number, data in itertools.islice(servers[turn // 2 % 2].watch(path_of(id, "stream"), last), 3):
            seen.append(data)
            last = number
    servers[0].send(events[len(own) :])  # which closes the match
    seen += take(servers[1].watch(path_of(id, "stream"), last), len(expected) - len(seen))
    assert seen == expected and any("corrected" in json.loads(update) for update in seen)


def test_a_viewer_hears_of_what_another_replica_took(serve, store):
    first, second = serve("--store", store), serve("--store", store)
    events = [header("before"), header("m"), shot("before"), shot("m"), shot("m", goal=True)]
    first.send(events[:2])
    everything, one = second.watch("/stream"), second.watch("/matches/m/stream")
    first.send(events[2:])
    assert take(everything, 3) == tracked(events)[2:]
    assert take(one, 3) == of_match(tracked(events), "m")


def test_a_replica_knows_at_once_what_another_has_acknowledged(serve, store):
    first, second = serve("--store", store), serve("--store", store)
    for id in map(str, range(10)):
        first.send([header(id)])
        second.send([shot(id)])
        assert first.get(path_of(id)).json()["home"]["shots"] == 1


def test_an_id_from_some_other_store_starts_the_match_again(server):
    server.send([header("m"), shot("m")])
    assert len(take(server.watch("/matches/m/stream", 10**9), 2)) == 2


def test_a_viewer_who_stops_reading_holds_up_nobody_and_still_gets_everything(serve):
    server, count = serve("--checkpoint-every", 1000), 6000  # more than the sockets' buffers hold
    server.send([header("m")])
    with socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.settimeout(60)
        stalled.connect(("127.0.0.1", server.port))
        stalled.sendall(b"GET /matches/m/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
        keen = server.watch("/matches/m/stream", 1)
        for start in range(1, count, 200):
            server.send([Clock(match="m", minute=tick / 100) for tick in range(start, start + 200)])
            assert len(take(keen, 200)) == 200

        ids = []
        for line in stalled.makefile("rb"):
            ids += map(int, re.findall(rb"^id: (\d+)", line))
            if ids[-1:] == [count + 1]:
                break
    assert ids == list(range(1, count + 2))


def test_a_thousand_viewers_of_five_hundred_matches_miss_nothing(serve):
    server, (headers, feeds) = serve("--checkpoint-every", 1000), simultaneous(500, plays=4)
    server.send(headers)
    audience = broadcast(server.port, server.port, feeds, viewers=1000)
    updates = tracked([*headers, *(json.loads(line) for feed in feeds for line in feed)])
    assert [update for seen in audience.seen for update in seen] == updates[len(headers) :] * 2


def test_few_matches_stay_in_memory_over_ten_seasons(serve):
    """Of a small league; the benchmark plays twenty teams."""
    server, held = serve("--checkpoint-every", 300), []
    for events in _ten_seasons():
        server.send(events)
        eventually(lambda: server.metric("xgstream_tail_events") < 300)
        held.append(server.metric("xgstream_matches_in_memory"))
    assert len(server.get("/matches").json()) == 300 and max(held) < 30


def test_memory_is_flat_over_ten_seasons(tmp_path):
    """Allocations are traced, as the resident size moves by several MB with the allocator."""
    options, used = Options(store=str(tmp_path / "db"), origin=Tracker(), checkpoint_every=300), []
    with in_background(options, listen=False) as server:
        tracemalloc.start()
        try:
            for events in _ten_seasons():
                server.post(events)
                eventually(
                    lambda: server._board.position - server._board.saved < 300
                )  # the checkpoint is made
                gc.collect()
                used.append(tracemalloc.get_traced_memory()[0])
        finally:
            tracemalloc.stop()
    # Were they kept, the updates and shots of the last 150 matches would add over 10 MB.
    quarters = np.array_split(used, 4)
    assert quarters[3].min() - quarters[1].min() < 4e6


def _ten_seasons():
    events = list(merge(simulate.league(10, simulate.TEAMS[:6])))
    return [events[start : start + 300] for start in range(0, len(events), 300)]
