"""Team names across sources.

Two names get the same key only where that is safe. Anything less sure is left to the user, who is
given a suggestion and can answer it with an alias.
"""

import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import cache, lru_cache
from pathlib import Path

from xgstream.errors import InputError, LimitError

MAX_ALIAS_BYTES = 10 * 2**20
_NAMES_A_FILE = 24  # the latest, where more are filed under one label

_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_ABBREVIATIONS = {"utd": "united", "st": "saint", "&": "and"}
# These never tell two clubs apart, but for the exceptions in clubs.txt. SC, AC, CD and the like often do.
_AFFIXES = {"fc", "afc", "cf", "fk", "calcio"}
_INITIALS = re.compile(
    r"a?fc|a?cf|fk|ac|as|bk|b?sc|ca|r?cd|club|de|if|ogc|rc|sd|sk|sl|ssc?|sv|tsg|ud|us|vf[bl]|1|0\d|\d{4}"
)
_SUFFIXES = {"albion", "athletic", "city", "county", "hotspur", "rovers", "town", "united", "wanderers"}
_OTHER_SIDES = re.compile(
    r"[bcw]|ii+|2|u ?\d\d|women|womens|ladies|wfc|lfc|fem\w*|frauen|reserves?|youth|academy|jong|castilla"
)


@lru_cache(maxsize=1 << 16)
def team_key(name: str) -> str:
    """Return the spelling-free key by which the model knows a team."""
    words = _words(name)
    clubs, spelled = _clubs(), " ".join(words)
    if spelled in clubs:
        return clubs[spelled]
    bare = " ".join(word for word in words if word not in _AFFIXES)
    return clubs.get(bare, bare) or spelled or name


def aliased_key(name: str, aliases: Mapping[str, str]) -> str:
    """Return the key of the team that a name stands for, given what `read_aliases` returned."""
    key = team_key(name)
    return aliases.get(key, key)


@lru_cache(maxsize=1 << 16)
def short_key(key: str) -> str:
    """Return a key without initials and years, as "pisa" for "ac pisa 1909". Clubs may share one."""
    return " ".join(_telling_words(key)) or key


def is_listed(key: str) -> bool:
    """Whether clubs.txt has a line for this team, so that it is no other with a name like it."""
    return key in _spellings()


def _words(name: str) -> list[str]:
    # Only Latin letters lose their accents: in other scripts, a mark makes another letter.
    text = unicodedata.normalize("NFKD", name).casefold().translate(_LETTERS)
    text = unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’`]", "", text))
    text = re.sub(r"\b([a-z])\.(?=[a-z]\b)", r"\1", text).replace("&", " & ")  # F.C.
    spaced = "".join(" " if unicodedata.category(c)[0] in "PZC" and c != "&" else c for c in text)
    return [_ABBREVIATIONS.get(word, word) for word in spaced.split()]


@cache
def _clubs() -> dict[str, str]:
    """Return the key for each listed spelling of a club."""
    lines = Path(__file__).with_name("clubs.txt").read_text("utf-8").splitlines()
    clubs = [[" ".join(_words(name)) for name in line.split(",")] for line in lines if line[:1].isalnum()]
    return {name: names[0] for names in clubs for name in names}


def suggestions(name: str, known: Iterable[str]) -> list[str]:
    """Return up to three known names that `name` may have meant, best first."""
    scores = {other: _likeness(name, other) for other in known}
    least = max(0.7, max(scores.values(), default=0) - 0.12)
    return sorted((other for other in scores if scores[other] >= least), key=lambda o: (-scores[o], o))[:3]


def _likeness(name: str, other: str) -> float:
    if team_key(name) == team_key(other):
        return 2.0
    best = 0.0
    typed = _words(name[:100])
    for spelling in {" ".join(_words(other)), *_spellings().get(team_key(other), ())}:
        words = spelling.split()
        best = max(best, _ratio(" ".join(typed), spelling))
        if typed and words:  # a short form: each typed word begins, or is nearly, one of the name's
            fits = [
                max(1.0 if word.startswith(part) else _ratio(part, word) for word in words) for part in typed
            ]
            best = max(best, 0.9 * min(fits))
        if len(words) > 1 and typed == ["".join(word[0] for word in words)]:
            best = max(best, 0.85)
        if words and set(words) < set(typed):
            best = max(best, 0.8)
    return best


def _ratio(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()


@cache
def _spellings() -> dict[str, list[str]]:
    spellings: dict[str, list[str]] = {}
    for name, key in _clubs().items():
        spellings.setdefault(key, []).append(name)
    return spellings


def lookalike(name: str, known: Iterable[str]) -> str | None:
    """Return the one known name that is probably the same club as `name`, although their keys differ."""
    key = team_key(name)
    alike = {
        team_key(other): other
        for other in sorted(known)
        if team_key(other) != key and _is_alike(key, team_key(other))
    }
    return alike.popitem()[1] if len(alike) == 1 else None


class Lookalikes:
    """Known names, filed by how they begin and end, so that a search need not compare them all."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._files: dict[str, tuple[str, ...]] = {}
        for name in names:
            self.add(name)

    def copy(self) -> "Lookalikes":
        twin = Lookalikes()
        twin._files = self._files.copy()
        return twin

    def add(self, name: str) -> None:
        for label in _labels(name):
            self._files[label] = (*self._files.get(label, ())[1 - _NAMES_A_FILE :], name)

    def near(self, name: str) -> set[str]:
        return {other for label in _labels(name) for other in self._files.get(label, ())}


def _labels(name: str) -> tuple[str, str]:
    letters = "".join(_telling_words(team_key(name)))
    return letters[:4], f"{letters[:1]}…{letters[-3:]}"


def _is_alike(key: str, other_key: str) -> bool:
    if is_listed(key) and is_listed(other_key):
        return False
    short, long = sorted((_telling_words(key), _telling_words(other_key)), key=len)
    if not short or any(_OTHER_SIDES.fullmatch(word) for word in set(short) ^ set(long)):
        return False
    if len(short) < len(long):
        return "".join(short) == "".join(long) or (long[:-1] == short and long[-1] in _SUFFIXES)
    differing = [pair for pair in zip(short, long, strict=True) if pair[0] != pair[1]]
    return not differing or (len(differing) == 1 and _is_slip(differing[0], len(short) > 1))


@lru_cache(maxsize=1 << 16)
def _telling_words(key: str) -> list[str]:
    return [word for word in key.split() if not _INITIALS.fullmatch(word)]


def _is_slip(pair: tuple[str, str], among_others: bool) -> bool:
    """Whether one word is the other mistyped or, where the rest of the name agrees, cut short."""
    short, long = sorted(pair, key=len)
    if among_others and len(short) >= 3 and long.startswith(short):
        return True
    if len(short) < 5 or not short.isalpha() or short[0] != long[0] or len(set(short) ^ set(long)) > 3:
        return False
    return _ratio(short, long) >= 0.85


def read_aliases(path: str | os.PathLike[str]) -> dict[str, str]:
    """Return, from lines of `alias,name`, each alias's key and the key of the name it stands for."""
    aliases: dict[str, str] = {}
    for number, row in _alias_rows(path):
        if len(row) != 2:
            raise InputError(f"{path}, line {number}: needs an alias and a name, such as Boro,Middlesbrough")
        alias, name = map(team_key, row)
        if alias in ("alias", "from"):
            continue
        if alias != name and aliases.setdefault(alias, name) != name:
            raise InputError(f"{path}, line {number}: {row[0]!r} already stands for another team")
    for alias in aliases:
        trail = {alias}
        while (name := aliases[alias]) in aliases:
            if name in trail:
                raise InputError(f"{path}: the aliases of {alias!r} go round in a circle")
            trail.add(name)
            aliases[alias] = aliases[name]
    return aliases


def _alias_rows(path: str | os.PathLike[str]) -> list[tuple[int, list[str]]]:
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(MAX_ALIAS_BYTES + 1)
        if len(text) > MAX_ALIAS_BYTES:
            raise LimitError(f"{path}: is larger than the limit of {MAX_ALIAS_BYTES >> 20} MB")
        rows = []
        for number, line in enumerate(text.splitlines(), 1):
            separator = next((mark for mark in "\t;=" if mark in line), ",")
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if (row := [cell.strip() for cell in cells if cell.strip()]) and not row[0].startswith("#"):
                rows.append((number, row))
    except (OSError, UnicodeError, csv.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text in two columns"
        raise InputError(f"{path}: cannot be read: {cause}") from None
    return rows
