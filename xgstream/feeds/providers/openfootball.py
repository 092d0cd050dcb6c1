"""openfootball's results and fixtures: football.json, and the Football.TXT text that it is made from."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from xgstream.events import End, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.providers.builder import extra_time, tally
from xgstream.feeds.providers.faults import each, expecting
from xgstream.feeds.providers.rounds import COUNTRIES, is_knockout, is_neutral, with_legs
from xgstream.feeds.record import Record, Result, made_up_id

Entry = dict[str, Any]  # a match, as football.json has it

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
_DAY = re.compile(
    rf"(?:\(\d+\) +)?\[?(?:({'|'.join(_WEEKDAYS)})\w* )?"
    rf"({'|'.join(_MONTHS)})\w*[/ ](\d\d?)\b(?: (\d{{4}}))?\]?"
)
_SCORE = r"(?:(?P<p>\d+-\d+) pen\.? +)?(?P<ft>\d+-\d+)(?P<aet> a\.e\.t\.?)?(?: *\((?P<before>[-\d, ]+)\))?"
_TIME = r"(?:\d\d?[.:]\d\d(?: UTC\S*)? +)?"
_LINES = [
    re.compile(
        rf"{_TIME}(?P<team1>\S.*?) +vs?\.? +(?P<team2>\S.*?)(?: +{_SCORE})?(?: +\[(?P<status>\w+)\])?"
    ),
    re.compile(rf"{_TIME}(?P<team1>\S.*?) +(?:{_SCORE}|-) +(?P<team2>\S.*?)(?: +\[(?P<status>\w+)\])?"),
]
_SUFFIXES = {"ft": "", "et": "et", "p": "p"}  # of the older layout's score1, score1et and score1p
_NO_MATCH = re.compile(r"^[=([]|\||\d'| –|: .*,")  # titles, groups' teams, scorers and line-ups
_LEGS_AS_MATCHDAYS = re.compile(r"(?i)(.*play.?offs?, Matchday )([12])")  # if the same two sides meet on both


def read(documents: list[Document]) -> Iterator[Record]:
    for document in documents:
        with expecting(document, "openfootball's results"):
            title, entries = _from_text(document) if document.role == "text" else _from_json(document)
            country = COUNTRIES.get(document.stem.partition(".")[0])  # a league's file is such as en.1.json
            results = each(document, entries, (season := _Season(title, country, entries)).result)
        yield from map(Result.record, with_legs(filter(None, results), season.stages))


def _from_json(document: Document) -> tuple[str, list[Entry]]:
    whole = document.json(dict[str, Any])
    rounds = whole.get("rounds") or [{"matches": whole["matches"]}]
    return whole["name"], [{"round": it.get("name"), **entry} for it in rounds for entry in it["matches"]]


def _from_text(document: Document) -> tuple[str, list[Entry]]:
    title, stage, day, entries = "", "", None, []
    for whole_line in document.content().decode("utf-8-sig").splitlines():
        line = " ".join(re.split("[#@]", whole_line[:300])[0].split())
        if line.startswith("="):
            title = title or line.strip("= ")
        elif dated := _DAY.match(line):
            day, line = _day(dated, title), line[dated.end() :].strip()
        if not line or _NO_MATCH.search(line):
            continue
        if line[0] in "»▪" or not (found := _LINES[0].fullmatch(line) or _LINES[1].fullmatch(line)):
            stage = line.lstrip("»▪ ")
        else:
            score: dict[str, Any] = {name: found[name].split("-") for name in ("ft", "p") if found[name]}
            if found["aet"]:
                before = re.match(r" *(\d+)-(\d+)", found["before"] or "")
                score |= {"et": score["ft"], "ft": before and before.groups()}
            entries.append(found.groupdict() | {"round": stage, "date": day, "score": score})
    return title, entries


def _day(found: re.Match[str], title: str) -> str:
    """Most dates have no year. It is the one of the season's in which that day is that weekday."""
    weekday, month, day = found[1], _MONTHS.index(found[2]) + 1, int(found[3])
    if found[4]:
        return date(int(found[4]), month, day).isoformat()
    first, second = re.findall(r"(\d{4})([/-]\d+)?", title)[-1]
    year = int(first) + bool(second and month < 7)
    if weekday and _WEEKDAYS[date(year, month, day).weekday()] != weekday:
        year += _WEEKDAYS[date(year + 1, month, day).weekday()] == weekday
    return date(year, month, day).isoformat()


class _Season:
    def __init__(self, title: str, country: str | None, entries: list[Entry]) -> None:
        named = re.fullmatch(r"(.*?) *(\d{4}(?:[/-]\d+)?)?", " ".join(title.replace("|", " ").split()))
        assert named
        self.competition, self.season, self.country = named[1] or None, named[2], country
        self._ties = {
            (_stage(entry), _name(entry.get("team1")), _name(entry.get("team2"))) for entry in entries
        }
        self.stages: dict[str, str] = {}  # by match
        # A club's country, as in Nacional (URU), is dropped unless only that tells two clubs apart.
        names = {name for _, *pair in self._ties for name in pair}
        bare = {name: re.sub(r" \([A-Z]{3}\)$", "", name) for name in names}
        self._names = {name: name if [*bare.values()].count(bare[name]) > 1 else bare[name] for name in names}

    def result(self, entry: Entry) -> Result | None:
        stage, home, away = _stage(entry), _name(entry["team1"]), _name(entry["team2"])
        if "N.N." in (home, away):  # not yet decided
            return None
        scores = entry.get("score") or {
            part: [entry.get(f"score{team}{suffix}") for team in (1, 2)] for part, suffix in _SUFFIXES.items()
        }
        scores = scores if isinstance(scores, dict) else {"ft": scores}
        score, kicks = tally(scores.get("et")) or tally(scores.get("ft")), tally(scores.get("p"))
        in_cup = re.search("Cup|Pokal|Quali", self.competition or "") and not re.search("Gr|Matchday", stage)
        knockout = is_knockout(stage) or bool(kicks or in_cup)
        leg, part = None, _LEGS_AS_MATCHDAYS.fullmatch(stage)
        if part and (f"{part[1]}{3 - int(part[2])}", away, home) in self._ties:
            knockout, leg = True, int(part[2])
        home, away, status = self._names[home], self._names[away], entry.get("status")
        day, first_year = entry.get("date"), (self.season or "")[:4]
        if day and self.season != first_year and day[:4] == first_year and day[5:7] < "06":
            day = f"{int(first_year) + 1}{day[4:]}"  # some files forget to turn the year in mid-season
        match = Match(
            match=made_up_id(day or f"{self.competition} {self.season} {stage}", home, away),
            home=home,
            away=away,
            competition=self.competition,
            season=self.season,
            country=self.country,
            kickoff=day,  # the times are local, with no zone
            neutral=not leg and is_neutral(self.competition, stage),
            knockout=knockout,
            leg=leg,
            postponed=status == "postponed" and not score,
        )
        self.stages[match.match] = stage
        called_off = status in ("cancelled", "canceled", "abandoned")
        end = End(
            match=match.match, score=score, shoot_out=kicks, abandoned=called_off, awarded=status == "awarded"
        )
        clocks = extra_time(match.match, tally(scores.get("ft"))) if tally(scores.get("et")) else ()
        return Result(match, end, clocks)


def _stage(entry: Entry) -> str:
    return ", ".join(filter(None, (entry.get("stage"), entry.get("round"))))


def _name(team: Any) -> str:
    return team["name"] if isinstance(team, dict) else team or ""
