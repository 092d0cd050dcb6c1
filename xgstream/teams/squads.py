"""What a name says: which of a club's sides is playing, and whether a competition is a cup."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache, partial

from xgstream.events import Match
from xgstream.teams.names import aliased_key

_WOMEN = re.compile(
    r"\b(women|womens|woman|ladies|girls|fem[ei]n\w*|femminile|frauen\w*|damen|dames|vrouwen|kvinne\w*"
    r"|kvinde\w*|kobiet|kadinlar|(n|s|fa)?wsl ?2?|swpl|uwcl|damallsvenskan|elitettan|toppserien|liga f"
    r"|we league|w league|wk league|nadeshiko|shebelieves|arkema|premiere ligue|northern super league"
    r"|naisten|kvenna|zeny|w$)\b"
)
_AGE_GROUP = re.compile(
    r"\b(?:u|under|sub) ?([12]\d)s?\b|\b(youth|reserves?|primavera|junioren|juvenil|premier league 2"
    r"|academy|jugend\w*|beloften|professional development)\b"
)
_CUP = re.compile(
    r"(cup|cupen|pokal|pokalen|beker)\b|\b(copa|coppa|coupe|taca|kupa\w*|puchar|pohar|kubok|trophy|trophee"
    r"|shield|vase|supercopa|supercoppa|champions league|europa league|conference league|ucl|uel|uecl|uwcl"
    r"|libertadores|sudamericana|recopa|friendl\w+|qualif\w*|quali|play ?offs?|games|tournament|tournoi"
    r"|olympics?|euro|uefa|fifa|conmebol|concacaf|caf|ofc|afc|[a-z]?aff|asean|conifa|(inter)?continental"
    r"|internationals?|nations|(nordic|home|american) championship)\b"
)
_WOMENS_SIDE = re.compile(r"(.+) (?:women|womens|ladies|w|wfc|lfc|frauen|femenin[oa]|feminines?|femminile)")
_YOUTH_SIDE = re.compile(r"(.+) (?:u|under|sub) ?([12]\d)s?")
_MARKED = re.compile(r"( women)?( u\d\d| youth)?$")


def squad_of(match: Match) -> str | None:
    """Return which of their clubs' sides play: "" for senior men, or such as "women" or "u21".

    It goes by the gender and the competition's name, and is None if the match has neither.
    """
    return _squad(match.competition or "", match.gender) if match.competition or match.gender else None


@lru_cache(maxsize=4096)
def _squad(competition: str, gender: str | None) -> str:
    name = plain_name(competition)
    words = ["women"] if gender == "women" or (gender is None and _WOMEN.search(name)) else []
    if age := _AGE_GROUP.search(name):
        words.append(f"u{age[1]}" if age[1] else "youth")
    return " ".join(words)


@lru_cache(maxsize=4096)
def plain_name(competition: str) -> str:
    """Return a competition's name without case, accents or punctuation."""
    text = re.sub(
        r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", competition).casefold()
    )
    return " ".join(re.split(r"[\s!-/:-@\[-`{-~]+", text)).strip() or competition


@lru_cache(maxsize=4096)
def is_cup(competition: str) -> bool:
    """Whether its name shows that a competition is nobody's league."""
    return bool(_CUP.search(plain_name(competition)))


def side_keys(match: Match, aliases: Mapping[str, str]) -> tuple[str, str]:
    """Return the keys of the two sides, such as "arsenal" or "arsenal women"."""
    home, away, squad = match.home, match.away, squad_of(match) or ""
    return _marked_pair(home, away, squad, aliases) if aliases else _unaliased_pair(home, away, squad)


def _marked_pair(home: str, away: str, squad: str, aliases: Mapping[str, str]) -> tuple[str, str]:
    home, away = aliased_key(home, aliases), aliased_key(away, aliases)
    if _parts(home, squad)[1] != _parts(away, squad)[1]:  # women do not play men, so one name lacks its mark
        squad = f"women {squad}"
    return side_key(home, squad, aliases), side_key(away, squad, aliases)


_unaliased_pair = lru_cache(maxsize=1 << 15)(partial(_marked_pair, aliases={}))


def side_key(key: str, squad: str, aliases: Mapping[str, str]) -> str:
    """Return a name's key with the marks of its squad, in one spelling."""
    club, women, age = _parts(key, squad)
    return aliases.get(club, club) + " women" * women + age


@lru_cache(maxsize=1 << 16)
def _parts(key: str, squad: str) -> tuple[str, bool, str]:
    """Return a side's club, whether it is a women's side, and its age group."""
    club, women, age = key, squad.startswith("women"), squad.removeprefix("women").strip()
    for _ in range(2):  # the two marks come in either order
        if found := _WOMENS_SIDE.fullmatch(club):
            club, women = found[1], True
        elif found := _YOUTH_SIDE.fullmatch(club):
            club, age = found[1], f"u{found[2]}"
    return club if club == key else aliased_key(club, {}), women, f" {age}" if age else ""


@lru_cache(maxsize=1 << 16)
def club_of(key: str) -> str:
    """Return a side's key without its marks for women and youth."""
    return _MARKED.sub("", key, count=1)
