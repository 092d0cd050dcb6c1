"""Finding a match, and moving between them."""

import pytest

from tests.dashboard.browsers import SIZES
from tests.dashboard.rig import serving
from tests.plots.matches import end, feed, shot

every_size = pytest.mark.parametrize("size", SIZES)

NAMED = [
    ("Manchester United", "Borussia Mönchengladbach"),
    ("Manchester City", "Borussia Dortmund"),
    ("Bodø/Glimt", "ŁKS Łódź"),
    ("Paris Saint-Germain", "Atlético Madrid"),
]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """A server with 300 matches in play, of which the last updated is Paris's."""
    pairs = [*((f"Home {it}", f"Away {it}") for it in range(300 - len(NAMED))), *NAMED]
    with serving(tmp_path_factory.mktemp("crowded")) as server:
        for at, (home, away) in enumerate(pairs):
            server.send(
                feed(shot(1, 5), match=f"m{at}", home=home, away=away, competition=f"League {at // 10}")
            )
        yield server


def address(page):
    return page.run("() => location.hash")


@every_size
def test_back_returns_to_the_match_that_the_page_picked(visit, crowded):
    page = visit(crowded.url + "/")
    page.shows("#home", "Paris Saint-Germain")
    assert address(page) == "#match=m299"
    page.search("dortmund")
    page.tap("nav .row")
    page.shows("#home", "Manchester City")
    assert address(page) == "#match=m297"
    page.run("() => history.back()")
    page.shows("#home", "Paris Saint-Germain")
    assert address(page) == "#match=m299"


def test_the_page_moves_on_after_full_time_unless_the_viewer_chose(visit, empty):
    empty.send([*feed(shot(1, 5), match="other", home="Oakmere", away="Ironford"), *feed(shot(1, 5))])
    chosen, picked = visit(empty.url + "/#match=m"), visit(empty.url + "/")
    picked.shows("#home", "Northbridge")
    empty.send([{"match": "m", **end()}])
    picked.shows("#clock", "Full time")
    picked.shows("#home", "Oakmere")
    assert address(picked) == "#match=other"
    chosen.shows("#home, #clock", "Northbridge", "Full time")


@every_size
def test_search_lists_whole_names_one_under_another(visit, crowded):
    page = visit(crowded.url + "/")
    for query in ("manchester", "borussia"):
        page.search(query)
        page.shows("nav .row bdi", *NAMED[1], *NAMED[0])
    first, second = page.boxes("nav .row")
    assert first["x"] == second["x"] and first["bottom"] <= second["top"] and page.in_view("nav .row")
    assert page.run("() => [...list.querySelectorAll('bdi')].every((it) => it.scrollWidth <= it.clientWidth)")


@every_size
def test_search_forgives_spelling_and_enter_opens_the_match(visit, crowded):
    page = visit(crowded.url + "/")
    page.shows("#home", "Paris Saint-Germain")
    for query, home in [
        ("Bodo", "Bodø/Glimt"),
        ("Paris Saint Germain", "Paris Saint-Germain"),
        ("Lodz", "Bodø/Glimt"),
        ("PSG", "Paris Saint-Germain"),
        ("Man Utd v Monchengladbach", "Manchester United"),
        ("Home 2 v Away 2", "Home 2"),
    ]:
        page.search(query)
        page.press("Enter")
        page.shows("#home", home)
    page.search("Nowhere")
    page.shows("nav .row, #nothing", "Nothing found for “Nowhere”.")


@every_size
def test_the_keyboard_passes_the_list_in_a_few_presses(visit, crowded):
    page = visit(crowded.url + "/")
    page.says("#win .x", "0")
    page.run("() => skip.focus()")
    page.press(*["Tab"] * 5)
    assert page.run("() => main.contains(document.activeElement)")
    page.run("() => skip.focus()")
    page.press("Enter")
    assert page.run("() => document.activeElement.id") == "main"


def test_a_row_keeps_the_focus_when_its_match_ends(visit, empty):
    empty.send([*feed(shot(1, 5), match="other", home="Oakmere", away="Ironford"), *feed(shot(1, 5))])
    page = visit(empty.url + "/#match=m")
    page.says("nav [aria-current]", "Northbridge")
    page.search("o")
    page.press("ArrowDown", "ArrowDown")
    empty.send([{"match": "other", **end()}])
    page.says("#finished .row", "Oakmere")
    page.press("Enter")
    page.shows("#home", "Oakmere")


def test_matches_are_grouped_by_state_and_competition(visit, empty):
    page = visit(empty.url + "/")
    page.says("#message", "No matches yet")
    for id, competition, events in [
        ("a", "North", [shot(1, 5)]),
        ("b", "East", [shot(1, 5)]),
        ("c", "North", []),
        ("d", "Cup", [end()]),
    ]:
        empty.send(feed(*events, match=id, home=f"Home {id}", away=f"Away {id}", competition=competition))
    for id, kickoff in ("e", "2020-02-01"), ("f", "2020-01-01"):
        empty.send(feed(end(), match=id, home=f"Home {id}", competition="Bowl", kickoff=kickoff))
    page.shows(
        "nav :is(h2, h3, bdi:first-child)",
        *("Live", "East", "Home b", "North", "Home a"),
        *("Upcoming", "North", "Home c"),
        *("Finished", "Cup", "Home d", "Bowl · earlier", "Home e", "Home f"),
    )
    page.says("#home", "Home")


def test_a_match_in_play_is_listed_however_many_results_come_after_it(visit, empty):
    empty.send(feed(shot(1, 5), match="playing", home="Oakmere", competition="The Cup"))
    empty.send([event for at in range(2000) for event in feed(end(abandoned=True), match=f"m{at}")])
    page = visit(empty.url + "/")
    page.shows("#home", "Oakmere")
    page.shows("#live h3", "The Cup")
