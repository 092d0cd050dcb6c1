from types import SimpleNamespace

import pytest

from tests.live.helpers import END, HEADER, shot, updates
from xgstream.errors import InputError
from xgstream.events import Clock, End
from xgstream.feeds.live import pacing

MATCH = [HEADER, shot("a", 2.5), shot("b", 47, period=1), shot("c", 46, True, period=2), END]


@pytest.fixture
def time(monkeypatch):
    fake = SimpleNamespace(now=0.0, monotonic=lambda: fake.now)
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + seconds)
    monkeypatch.setattr(pacing, "time", fake)
    return fake


def test_events_come_at_their_scaled_times_across_stoppage_time(time):
    assert [time.now for _ in pacing.paced(MATCH, 60, ticks=False)] == [0, 2.5, 47, 48, 92]


def test_the_callers_work_does_not_add_up(time):
    for _ in pacing.paced(MATCH, 60):
        time.sleep(0.1)
    assert time.now == pytest.approx(92.2)


def test_ticks_fill_each_quiet_minute_and_change_no_other_update(time):
    events = list(pacing.paced(MATCH, 60))
    ticks = [(event.period, event.minute) for event in events if isinstance(event, Clock)]
    assert ticks == [(1, minute) for minute in range(1, 47)] + [(2, minute) for minute in range(47, 90)]
    assert [update for update in updates(events) if update["type"] != "clock"] == updates(MATCH)


def test_late_events_kicks_and_an_abandonment_do_not_stall(time):
    late = [HEADER, shot("a", 30), shot("b", 10), End(match="m", abandoned=True)]
    assert [time.now for _ in pacing.paced(late, 60, ticks=False)] == [0, 30, 30, 30]
    time.now = 0
    kicks = [shot("a", 119, period=4), shot("b", 0, period=5), shot("c", 0, period=5), END]
    assert [time.now for _ in pacing.paced(kicks, 60, ticks=False)] == [119, 119.5, 120, 120]


@pytest.mark.parametrize("speed", [0, -1, float("nan")])
def test_a_speed_must_be_positive(speed):
    with pytest.raises(InputError, match="speed"):
        pacing.paced(MATCH, speed)
