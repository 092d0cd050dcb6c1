"""The public results that keep the ratings up to date: openfootball, martj42 and football-data.co.uk."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date
from typing import Literal, NamedTuple

from xgstream.downloads.cache import Cache, Download, progress
from xgstream.downloads.seasons import today
from xgstream.errors import InputError, notify
from xgstream.web.budget import Rate
from xgstream.web.failures import FetchError

Provider = Literal["openfootball", "martj42", "football-data.co.uk"]

RATES: dict[Provider, Rate] = {"openfootball": Rate(8), "martj42": Rate(1), "football-data.co.uk": Rate(4)}
_GITHUB, _FOOTBALL_DATA = "https://raw.githubusercontent.com", "https://www.football-data.co.uk"
# openfootball's code for each league that runs from summer to spring, and football-data.co.uk's.
_WINTER_LEAGUES = {
    "en.1": "E0", "en.2": "E1", "en.3": "E2", "en.4": "E3", "sco.1": "SC0", "de.1": "D1", "de.2": "D2",
    "es.1": "SP1", "es.2": "SP2", "it.1": "I1", "it.2": "I2", "fr.1": "F1", "fr.2": "F2", "nl.1": "N1",
    "be.1": "B1", "pt.1": "P1", "tr.1": "T1", "gr.1": "G1", "at.1": None, "at.2": None, "au.1": None,
    "dz.1": None, "eg.1": None, "ma.1": None, "mx.1": None,
}  # fmt: skip
_CALENDAR_YEAR_LEAGUES = ("ar.1", "br.1", "br.2", "cn.1", "co.1", "copa.l", "jp.1", "mls")
_EUROPEAN_CUPS = ("cl", "clq", "el", "elq", "conf", "confq")
_MOST_SEASONS = 20
_MOST_FAILURES_IN_A_ROW = 3


class ResultsFile(NamedTuple):
    provider: Provider
    league: str  # openfootball's code, whichever the provider
    year: int  # in which its season starts, or 0 for all years
    host: str
    path: str


def results_since(first_day: date, base_url: str | None = None) -> Iterator[tuple[ResultsFile, Download]]:
    """Yield the files that hold results from that day on. A provider that fails spoils only its own."""
    with ExitStack() as stack:
        caches = {provider: stack.enter_context(Cache(rate, base_url)) for provider, rate in RATES.items()}
        failures = dict.fromkeys(RATES, 0)
        for file in progress(list(_files_since(first_day)), "Fetching results"):
            if failures[file.provider] >= _MOST_FAILURES_IN_A_ROW:
                continue
            try:
                download = caches[file.provider].fetch(file.host, file.path)
            except InputError as error:
                # A season that is not published yet. Apache says 300 if it has files of similar names.
                if isinstance(error, FetchError) and error.status in (300, 404):
                    failures[file.provider] = 0
                    continue
                failures[file.provider] += 1
                given_up = failures[file.provider] >= _MOST_FAILURES_IN_A_ROW
                notify(f"{error}, so {f'the rest of {file.provider}' if given_up else 'it'} is left out")
            else:
                failures[file.provider] = 0
                yield file, download


def _files_since(first_day: date) -> Iterator[ResultsFile]:
    last_day = max(today(), first_day)
    yield ResultsFile("martj42", "nations", 0, _GITHUB, "/martj42/international_results/master/results.csv")
    for year in range(first_day.year, last_day.year + 1)[-_MOST_SEASONS:]:
        for league in _CALENDAR_YEAR_LEAGUES:
            path = f"/openfootball/football.json/master/{year}/{league}.json"
            yield ResultsFile("openfootball", league, year, _GITHUB, path)
    for year in range(_season_of(first_day), _season_of(last_day) + 1)[-_MOST_SEASONS:]:
        season, digits = f"{year}-{(year + 1) % 100:02}", f"{year % 100:02}{(year + 1) % 100:02}"
        for cup in _EUROPEAN_CUPS:
            path = f"/openfootball/champions-league/master/{season}/{cup}.txt"
            yield ResultsFile("openfootball", cup, year, _GITHUB, path)
        for league, division in _WINTER_LEAGUES.items():
            path = f"/openfootball/football.json/master/{season}/{league}.json"
            yield ResultsFile("openfootball", league, year, _GITHUB, path)
            if division:
                path = f"/mmz4281/{digits}/{division}.csv"
                yield ResultsFile("football-data.co.uk", league, year, _FOOTBALL_DATA, path)


def _season_of(day: date) -> int:
    return day.year - (day.month < 7)
