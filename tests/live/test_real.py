"""Real payloads of the providers that have a live form."""

import json
import re
import tarfile

import pytest

from tests.live import cutting
from tests.real_data import real
from xgstream.events import SHOOT_OUT, End, Shot
from xgstream.feeds import ReadOptions, parse_snapshot
from xgstream.feeds.live.replies import Replies
from xgstream.feeds.live.snapshots import Snapshots
from xgstream.tracking.tracker import Tracker

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")

SAMPLES = {
    "match-day/espn/summary_*": cutting.espn,
    "match-day/api-football/fixture_*": cutting.api_football,
    "match-day/football-data-org/*": cutting.football_data,
    "feeds/fotmob/*": cutting.fotmob,
    "feeds/sofascore/*_event.json": cutting.sofascore,
    "feeds/sportradar/*_timeline_*": cutting.sportradar,
    "feeds/opta/f24-*": cutting.f24,
    "feeds/statsperform/*_ma3*": cutting.ma3,
    "feeds/sportec/*_events.xml": cutting.sportec,
}


@pytest.mark.parametrize("pattern", SAMPLES)
def test_a_poll_each_minute_shows_the_right_minute_and_score(pattern):
    folder, _, name = pattern.rpartition("/")
    paths = sorted(real(folder).glob(name))
    assert paths
    for path in paths:
        tracker, told, cut, updates = Tracker(), Snapshots(), None, []
        replies = Replies(path.name, ReadOptions(), now=lambda: cut.fetched)  # noqa: B023
        for cut in SAMPLES[pattern](path):
            updates += filter(None, (tracker.update(it) for _, it in replies.read(cut.payloads).news(told)))
            update = updates[-1]
            shown = update.status, update.period, (update.home.goals, update.away.goals)
            assert shown == ("live", cut.period, cut.score), (path.name, cut.period, cut.minute)
            assert update.minute == pytest.approx(cut.minute, abs=0.55), path.name  # most give whole minutes
        assert len(updates) >= 25


@pytest.fixture(scope="module")
def serie_a():
    with tarfile.open(real("match-day/espn/summaries_serie_a_2025-26_150.tar.xz")) as archive:
        return [archive.extractfile(it).read() for it in archive if it.isfile()]


def read(payload):
    (record,) = parse_snapshot([payload], "summary")
    return [record.match, *record.events()]


def test_every_espn_match_ends_on_its_own_score_and_shot_total(serie_a):
    assert len(serie_a) == 150
    for payload in serie_a:
        whole, (header, *events) = json.loads(payload), read(payload)
        tracker = Tracker()
        tracker.learn([header, *events[:-1]])
        update = tracker.update(End(match=header.match))  # with no stated score to lean on
        for team, box in zip(
            whole["header"]["competitions"][0]["competitors"], whole["boxscore"]["teams"], strict=True
        ):
            total = next(it["displayValue"] for it in box["statistics"] if it["name"] == "totalShots")
            assert getattr(update, team["homeAway"]).goals == int(team["score"]), header.match
            assert getattr(update, box["homeAway"]).shots == int(total), header.match


def test_espns_words_for_a_shots_outcome_do_not_move_its_xg(serie_a):
    """Each shot is told again as a blocked one, less the phrases that ESPN keeps for other outcomes."""
    outcome = r" (is |misses |to the (bottom|top|centre|high)).*?(?=\.( |$))"
    only_if_unsaved = r" (following an? (corner|fast break|set piece situation)|from a (direct )?free kick)"

    def xgs(payload):
        tracker = Tracker()
        updates = [(it, tracker.update(it)) for it in read(payload)]
        return {
            it.id: update.shot for it, update in updates if isinstance(it, Shot) and it.period != SHOOT_OUT
        }

    for payload in serie_a[::10]:
        whole, retold = json.loads(payload), 0
        for line in whole["commentary"]:
            if re.match("Attempt (saved|missed)", line["text"]):
                text = re.sub(outcome, " is blocked", re.sub(only_if_unsaved, "", line["text"]), count=1)
                line["text"], retold = re.sub(r"^Attempt \w+", "Attempt blocked", text), retold + 1
                line.get("play", {}).update(type={"id": "135"}, fieldPosition2X=0, goalPositionY=0)
        assert retold and xgs(json.dumps(whole).encode()) == xgs(payload)


def test_a_goal_is_described_as_the_same_shot_saved_would_be(serie_a):
    for payload in serie_a[::3]:
        whole = json.loads(payload)
        for line in whole["commentary"]:
            if line["text"].startswith("Goal!") and "penalty" not in line["text"]:
                text = re.sub(r" (following an? [a-z ]+|from a free kick)", "", line["text"])
                line["text"] = re.sub(r"^Goal!.*?\d\. ", "Attempt saved. ", text)
        known = ("x", "y", "body", "situation", "assist", "assisted")
        scored, saved = (
            {
                it.id: [getattr(it, name) for name in known]
                for it in read(each)
                if isinstance(it, Shot) and it.located
            }
            for each in (payload, json.dumps(whole).encode())
        )
        assert scored == saved
