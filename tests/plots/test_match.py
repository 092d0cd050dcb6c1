import itertools
import warnings

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import xgstream
from tests.plots.matches import SHOOT_OUT, clock, end, play, shot, timeline
from tests.real_data import real, unpacked
from xgstream import captions, plots
from xgstream.match.clock import Moment
from xgstream.plots.style import render

PLOTS = [plots.scoring_curves, plots.xg_race, plots.result_probabilities, plots.shot_map]


def curve(ax, label="Northbridge"):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata()


def marks(ax, label):
    return [tuple(line.get_xydata()[0]) for line in ax.lines if line.get_label() == label]


def words(artist):
    return "\n".join(text.get_text() for text in artist.findobj(Text))


def shots_drawn(ax):
    return [patch for patch in ax.patches if patch.get_label() in ("home", "away")]


@pytest.mark.parametrize("plot", PLOTS)
def test_a_plot_draws_on_the_callers_axes_or_makes_its_own(plot):
    match, ax = timeline(shot(1, 10, goal=True)), Figure().add_subplot()
    assert plot(match, ax) is ax
    assert ax.has_data()
    assert plot(match).figure is not ax.figure


@pytest.mark.parametrize(("plot", "field"), [(plots.scoring_curves, "shifted"), (plots.xg_race, "xg")])
def test_curves_and_bands_are_the_updates(plot, field):
    match = xgstream.replay()
    ax = plot(match)
    for side, band in zip(("home", "away"), ax.collections, strict=True):
        column = f"{side}_{field}"
        assert set(curve(ax, getattr(match.match, side))[:, 1]) == set(match.frame[column])
        edges = {*match.frame[f"{column}_low"], *match.frame[f"{column}_high"]}
        assert set(band.get_paths()[0].vertices[:, 1]) == edges


@pytest.mark.parametrize("plot", PLOTS[:3])
def test_first_half_stoppage_time_comes_before_the_second_half(plot):
    ax = plot(timeline(shot(1, 5), shot(2, 46, "away", goal=True), shot(1, 47, goal=True), end()))
    (first, _), (second, _) = marks(ax, "Goal")
    half_time = dict(zip((label.get_text() for label in ax.get_xticklabels()), ax.get_xticks(), strict=True))[
        "HT"
    ]
    assert first == 47 < half_time == second - 1
    assert (np.diff(curve(ax)[:, 0]) >= 0).all()


def test_goals_own_goals_and_red_cards_are_marked_on_their_teams_curve():
    events = shot(1, 2.5, goal=True, player="Northbridge 9"), play("own_goal", 1, 20, "home")
    ax = plots.scoring_curves(timeline(*events, play("red_card", 1, 46.2, "away")))
    assert [marks(ax, kind) for kind in ("Goal", "Own goal", "Red card")] == [
        [(2.5, 1)],
        [(20, 2)],
        [(46.2, 0)],
    ]
    assert {"3' Northbridge 9", "20' Own goal", "45+2' Red card"} <= set(words(ax).splitlines())


@pytest.mark.parametrize("now", [(1, 30), (1, 47), (2, 60), (2, 97)])
def test_the_fan_goes_on_from_the_curve_to_full_time(now):
    match = timeline(shot(1, 5, goal=True), shot(1, 10), clock(*now))
    ax, home = plots.scoring_curves(match), match.updates[-1].home
    fan = next(line for line in ax.lines if line.is_dashed() and line.zorder >= 2).get_xydata()
    assert fan[0] == pytest.approx(curve(ax)[-1])
    assert (np.diff(fan, axis=0) > 0).all()
    assert fan[-1] == pytest.approx(
        (ax.get_xlim()[1], 2 - (1 - home.scoring.mean) * (1 - home.scores_again.mean))
    )


@pytest.mark.parametrize("last", [end(), end(abandoned=True), clock(3, 95)])
def test_there_is_no_fan_once_normal_time_is_over(last):
    assert "forecast" not in words(plots.scoring_curves(timeline(shot(1, 10), last)))


def test_result_probabilities_move_between_events_and_jump_at_a_goal():
    match = timeline(shot(1, 10, goal=True), end())
    ax = plots.result_probabilities(match)
    home, draw, away = (curve(ax, name) for name in ("Northbridge", "Draw", "Eastvale"))
    assert home[:, 1] + draw[:, 1] + away[:, 1] == pytest.approx(1)
    before, after = home[np.isclose(home[:, 0], 10), 1]
    assert before < after == pytest.approx(match.updates[1].result.home.mean)
    at_70 = match.state.situation_at(Moment(2, 70)).forecast(match.state.rates.settings).result.home.mean
    assert after < np.interp(70, *home.T) == pytest.approx(at_70)
    assert home[-1, 1] == pytest.approx(1)


def test_a_match_that_went_to_penalties_is_drawn_as_a_tie_kick_by_kick():
    figure = timeline(*SHOOT_OUT).plot()
    scoring, race, tie, pitch = figure.axes
    assert [ax.get_xticklabels()[-1].get_text() for ax in (scoring, race, tie)] == ["120", "120", "Pens"]
    assert (curve(tie)[-1, 1], len(marks(tie, "Missed penalty"))) == (1, 1)
    assert len(marks(scoring, "Goal")) == 2
    assert len(shots_drawn(pitch)) == 4
    assert {"1–1", "1–0 on penalties"} <= set(words(figure).splitlines())


def test_the_shot_map_turns_the_home_half_round_and_scales_area_by_xg():
    match = timeline(shot(1, 1), shot(1, 2, "away", x=100), shot(1, 3, located=False))
    ax = plots.shot_map(match)
    home, away = shots_drawn(ax)
    assert (home.center, away.center) == ((10, 38), (100, 30))
    assert (home.radius / away.radius) ** 2 == pytest.approx(
        match.updates[1].shot.mean / match.updates[2].shot.mean
    )
    assert "1 without a position" in words(ax)


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_a_stated_score_heads_the_report_but_is_given_no_time():
    figure = timeline(shot(1, 10, goal=True), end(score={"home": 2, "away": 0})).plot()
    assert curve(figure.axes[0])[:, 1].max() == 1
    assert "2–0" in words(figure).splitlines()
    assert "The events add up to 1–0, but the stated score is 2–0" in words(figure)


@pytest.mark.parametrize("clocks", [(), [clock(2, 90) | {"score": {"home": 1, "away": 1}}]])
def test_a_score_without_events_is_not_drawn_as_a_goalless_match(clocks):
    figure = timeline(*clocks, end(score={"home": 2, "away": 1})).plot()
    assert {"2–1", "Forecast at kick-off"} <= set(words(figure).splitlines())
    assert "0.00" not in words(figure)


@pytest.mark.parametrize("events", [(), (end(),), (shot(1, 0, goal=True),), SHOOT_OUT[:-1]])
def test_awkward_matches_and_names_are_drawn_within_the_page(events):
    figure = timeline(
        *events, home=r"$\frac{$ <b>_" + "NORTHBRIDGE " * 15, away="Спартак\x1b الأهلي", competition="$" * 200
    ).plot()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        FigureCanvasAgg(figure).draw()
    for text in (*figure.texts, *(text for ax in figure.axes for text in ax.texts)):
        box = text.get_window_extent()
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text


def test_labels_keep_apart_in_a_flurry_of_goals():
    goals = [shot(1, 30 + n / 2, ("home", "away")[n % 2], True, player=f"Player {n}") for n in range(6)]
    ax = plots.scoring_curves(timeline(*goals, end()))
    FigureCanvasAgg(ax.figure).draw()
    assert all(text.get_visible() for text in ax.texts)
    for one, other in itertools.combinations(ax.texts, 2):
        assert not one.get_window_extent().overlaps(other.get_window_extent()), (one, other)


@pytest.mark.parametrize(
    ("period", "minute", "said"),
    [
        (1, 0, "1'"),
        (1, 44.9, "45'"),
        (1, 45, "45'"),
        (1, 47, "45+2'"),
        (2, 45, "46'"),
        (2, 93.5, "90+4'"),
        (4, 120.2, "120+1'"),
    ],
)
def test_minutes_are_counted_as_in_football(period, minute, said):
    assert captions.minute(period, minute) == said


def test_only_a_certainty_is_rounded_to_one():
    assert [captions.percent(p) for p in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_the_papers_match():
    figure = xgstream.replay(real("understat/serie_a_16-17.csv.gz"), match="Genoa v Juventus").plot()
    assert [len(marks(figure.axes[0], kind)) for kind in ("Goal", "Own goal")] == [3, 1]
    assert "3–1" in words(figure).splitlines()
    assert render(figure).startswith(b"\x89PNG")


def test_a_real_shoot_out():
    figure = xgstream.replay(unpacked("statsbomb") / "events" / "7585.json").plot()
    assert {"1–1", "3–4 on penalties"} <= set(words(figure).splitlines())
