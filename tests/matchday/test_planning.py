from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from xgstream.errors import InputError
from xgstream.matchday.day import Day
from xgstream.matchday.leagues import code_of
from xgstream.matchday.pace import Progress, affordable

HOUR = 3600


@pytest.mark.parametrize(
    ("name", "provider", "code"),
    [
        ("the Premier League", "espn", "eng.1"),
        ("LaLiga", "espn", "esp.1"),
        ("super lig", "espn", "tur.1"),
        ("SWE.1", "espn", "swe.1"),
        ("eng.1", "api-football", "39"),
        ("113", "api-football", "113"),
        ("Serie A", "football-data", "SA"),
        ("PL", "football-data", "PL"),
    ],
)
def test_a_league_is_known_by_name_or_code(name, provider, code):
    assert code_of(name, provider) == code


@pytest.mark.parametrize(("name", "advice"), [("Bundeslega", "Bundesliga"), ("../x.1?", "give a name")])
def test_an_unknown_name_gets_advice(name, advice):
    with pytest.raises(InputError, match=advice):
        code_of(name, "espn")


def test_a_day_reaches_past_midnight_at_either_end():
    late, early = (Day(datetime(2026, 8, 15, hour, tzinfo=UTC)) for hour in (23, 1))
    assert late.dates() == [date(2026, 8, 15), date(2026, 8, 16)]
    assert early.dates() == [date(2026, 8, 14), date(2026, 8, 15)]
    tokyo = Day(datetime(2026, 8, 15, 12, tzinfo=timezone(timedelta(hours=9))))
    assert tokyo.dates() == early.dates()


def polls(kickoffs, allowance):
    """Return each match's times of polling, on a clock that starts at 0 and costs no time."""
    times, due, progress = {it: [] for it in kickoffs}, dict.fromkeys(kickoffs, 0.0), {}
    while due:
        now, kickoff = min((when, kickoff) for kickoff, when in due.items())
        times[kickoff].append(now)
        before = progress.get(kickoff)
        ended = (before and before.ended) or (now if now > kickoff + 1.9 * HOUR else None)
        progress[kickoff] = Progress(kickoff, now >= kickoff, ended, now)
        left = allowance and allowance - sum(map(len, times.values()))
        play = sum(progress.get(it, Progress(it, False, None, now)).play_left(now) for it in kickoffs)
        due[kickoff] = now + progress[kickoff].wait(now, affordable(10, play, left))
        if progress[kickoff].is_done(now, 0) or left == 0:
            del due[kickoff]
    return times


def test_polls_are_close_in_play_and_few_around_it():
    (times,) = polls([8 * HOUR], None).values()
    in_play = [it for it in times if 8 * HOUR <= it <= 9.9 * HOUR]
    assert in_play[0] <= 8 * HOUR + 10 and len(in_play) >= 1.9 * HOUR // 10
    assert len(times) - len(in_play) < 150 and times[-1] > 12.9 * HOUR


def test_a_daily_allowance_lasts_to_the_last_final_whistle_and_is_shared_evenly():
    kickoffs = [4 * HOUR, 6.5 * HOUR, 6.5 * HOUR + 1, 9 * HOUR]
    times = polls(kickoffs, 100)
    in_play = [sum(it <= when <= it + 1.9 * HOUR for when in times[it]) for it in kickoffs]
    assert min(in_play) >= 12 and max(in_play) <= 1.5 * min(in_play)
    by_the_end = min(when for when in times[kickoffs[-1]] if when > 10.9 * HOUR)
    assert sum(when <= by_the_end for each in times.values() for when in each) <= 100
