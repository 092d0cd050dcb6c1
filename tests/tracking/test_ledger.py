"""Finding a held match by its day, whichever fortnight of the ledger's index that falls in."""

from datetime import date, timedelta

import pytest

from xgstream import End, Match, Model
from xgstream.events import Tally


def header(day, source):
    kickoff = (date(2030, 8, 1) + timedelta(day)).isoformat()
    return Match(match=source, home="Northbridge", away="Eastvale", kickoff=kickoff, source=source)


@pytest.mark.parametrize("day", range(15))
def test_another_source_may_be_a_day_out(day):
    learned = Model.blank().learn([header(day, "espn"), End(match="espn", score=Tally(2, 1))])

    for model in (learned, learned.copy(), Model.from_bytes(learned.to_bytes())):
        held = [model.holds(header(day + shift, "fotmob")) for shift in range(-2, 3)]
        assert held == [False, True, True, True, False]
