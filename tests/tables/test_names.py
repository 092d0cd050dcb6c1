import pytest

from xgstream.errors import InputError
from xgstream.teams.names import lookalike, read_aliases, suggestions, team_key

KNOWN = ["Manchester City", "Manchester United", "Juventus", "Borussia Dortmund", "Northbridge Town", "Genoa"]


@pytest.mark.parametrize(
    "spellings",
    [
        "Man United|Man Utd.|MANCHESTER UNITED F.C.",
        "A.F.C. Bournemouth|Bournemouth",
        "Atlético de Madrid|Ath Madrid",
        "1. FC Köln|FC Cologne|FC Koln",
        "Beşiktaş|BESIKTAS",
        "Saint-Étienne|St Etienne",
        "Brighton and Hove Albion|Brighton & Hove Albion|Brighton",
        "Nott'm Forest|Nottingham Forest",
        "Зенит|ЗЕНИТ",
    ],
)
def test_spellings_of_one_club_share_a_key_that_is_its_own_key(spellings):
    (key,) = set(map(team_key, spellings.split("|")))
    assert team_key(key) == key


@pytest.mark.parametrize(
    "pair",
    [
        "Manchester City|Manchester United",
        "Paris FC|PSG",
        "AC Milan|Inter Milan",
        "Sheffield Utd|Sheffield Wed",
        "Dundee FC|Dundee United",
        "FC Barcelona|Barcelona SC",
        "Barcelona|Barcelona B",
        "Arsenal|Arsenal Women",
        "AC Ajaccio|GFC Ajaccio",
        "Arsenal|Arsenal Tula",
        "Liverpool FC|AFC Liverpool",
        "Austria|Australia",
        "England U21|England U23",
        "Зенит|Спартак",
        "ガンバ|カンバ",
        "दिल्ली|दल्ला",
        "Northbridge|Southbridge",
        "Bristol City|Bristol Rovers",
        "Team 11|Team 12",
        "FC|AFC",
    ],
)
def test_two_clubs_are_neither_merged_nor_taken_for_each_other(pair):
    one, other = pair.split("|")
    assert team_key(one) != team_key(other)
    assert lookalike(one, [other]) is None


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("Juve", "Juventus"),
        ("Geona", "Genoa"),
        ("dortmnd", "Borussia Dortmund"),
        ("Man Untied", "Manchester United"),
    ],
)
def test_suggestions_put_the_meant_team_first(name, meant):
    assert suggestions(name, KNOWN)[0] == meant


def test_nothing_is_suggested_for_a_stranger():
    assert suggestions("Eastvale", KNOWN) == []


def test_a_lookalike_is_named_only_if_there_is_just_one():
    assert lookalike("Northbridge", KNOWN) == lookalike("Northbrige Town", KNOWN) == "Northbridge Town"
    assert lookalike("Manchester", KNOWN) is None
    assert lookalike("Juventus FC", KNOWN) is None


def test_aliases_are_followed_to_their_end(tmp_path):
    (tmp_path / "a.csv").write_text("alias,name\n\n# ours\nThe Bridge, N'bridge\nN'bridge;Northbridge FC\n")
    assert read_aliases(tmp_path / "a.csv") == {"the bridge": "northbridge", "nbridge": "northbridge"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("A,B\nB,A", "circle"), ("Z,A\nA,B\nB,A", "circle"), ("A,B\nA,C", "line 2"), ("A", "line 1")],
)
def test_faulty_aliases_are_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_aliases(tmp_path / "a.csv")
