import io
import itertools
import shutil
import subprocess

import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from tests.plots.matches import clock, end, shot, timeline
from tests.plots.test_match import marks, words
from xgstream import InputError, Match, captions, plots
from xgstream.plots import themes
from xgstream.plots.report import Report
from xgstream.plots.scene import Scene
from xgstream.plots.style import render

EARLY = shot(1, 2, goal=True, player="Pell"), shot(1, 3), shot(1, 4, "away", situation="penalty"), clock(1, 6)


@pytest.mark.parametrize(("size", "pixels"), [("wide", (1600, 900)), ("square", (1080, 1080))])
def test_a_social_size_has_its_pixels_and_the_dark_theme_its_paper(size, pixels):
    picture = Image.open(io.BytesIO(render(timeline(*EARLY).plot(size=size, theme="dark"))))
    assert picture.size == pixels
    assert to_hex(np.array(picture.getpixel((0, 0))) / 255).upper() == themes.DARK.paper


@pytest.mark.parametrize("theme", [themes.LIGHT, themes.DARK])
def test_any_two_teams_can_be_read_and_told_apart(theme):
    teams = "Arsenal", "Liverpool", "Juventus", "Tottenham", "Norwich", "Celtic", "Chelsea", "Northbridge"
    for home, away in itertools.permutations(teams, 2):
        colours = themes.match_colours(Match(match="m", home=home, away=away), theme)
        assert themes._distance(*colours) >= 0.4
        assert min(themes._contrast(colour, theme.paper) for colour in colours) >= 3


def test_the_users_colours_come_before_the_feeds_and_those_before_the_kit():
    def home_colour(colours=None, **header):
        ax = plots.xg_race(timeline(shot(1, 5), home="Arsenal", **header), colours=colours)
        return to_hex(next(line for line in ax.lines if line.get_label() == "Arsenal").get_color())

    assert home_colour() == "#d71920"
    assert home_colour(home_colour="#1554b8") == "#1554b8"
    assert home_colour(["navy", "red"], home_colour="#1554b8") == "#000080"
    with pytest.raises(InputError, match="not a colour"):
        home_colour(["navy", "rouge"])


def test_a_line_ends_on_its_present_value():
    match = timeline(*EARLY)
    home, ax = match.updates[-1].result.home, plots.result_probabilities(match)
    label = next(text for text in ax.texts if text.get_text() == captions.percent_band(home))
    assert label.xy[1] == pytest.approx(home.mean)


def test_a_missed_penalty_and_the_markets_odds_are_marked():
    odds = {"type": "odds", "period": 1, "minute": 5, "odds": {"home": 1.5, "draw": 4, "away": 7}}
    match = timeline(*EARLY, odds)
    assert "4' Missed penalty" in words(plots.scoring_curves(match))
    assert [x for x, _ in marks(plots.result_probabilities(match), "Market odds")] == [5]


def test_the_report_says_what_was_deserved():
    match = timeline(*EARLY, end())
    said = words(match.plot())
    assert f"Deserved: Northbridge {match.deserved.home:.0%}" in said
    assert f"Expected points {match.deserved.home_points:.2f}" in said


def test_a_thin_feed_is_drawn_without_xg():
    figure = timeline(shot(1, 10, goal=True, located=False), end()).plot()
    assert [ax.get_title("left") for ax in figure.axes] == ["Goals", "Result probabilities"]
    assert "0.00" not in words(figure)


def test_a_partial_table_is_drawn_as_far_as_it_goes():
    match = timeline(shot(1, 0), end(), missing=["minutes"])
    assert [ax.get_title("left") for ax in match.plot().axes] == ["Shot map"]
    with pytest.raises(InputError, match="needs the minutes"):
        plots.result_probabilities(match)


def test_a_frame_of_the_animation_shows_nothing_later():
    report = Report(Scene(timeline(*EARLY, end())), "wide")
    said = {artist.get_text() for artist in report.show(2) if hasattr(artist, "get_text")}
    assert "0–0" in said
    assert not [text for text in said if "Pell" in text or "Deserved" in text]


def test_a_gif_moves_and_opens_on_its_last_picture(tmp_path):
    timeline(*EARLY).save(tmp_path / "match.gif", size="square")
    gif, frames = Image.open(tmp_path / "match.gif"), []
    for number in (0, 1, gif.n_frames - 1):
        gif.seek(number)
        frames.append(gif.convert("RGB").tobytes())
    assert frames[0] == frames[2] != frames[1]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_a_video_can_be_played(tmp_path):
    timeline(*EARLY).save(tmp_path / "match.mp4", size="square")
    probe = "ffprobe -v error -show_entries stream=codec_name,pix_fmt,width -of csv=p=0 match.mp4"
    assert subprocess.check_output(probe.split(), cwd=tmp_path, text=True).strip() == "h264,1080,yuv420p"


def test_a_video_without_ffmpeg_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"install it, or ask for a \.gif"):
        timeline(*EARLY).save(tmp_path / "match.mp4")


def test_a_page_is_one_file_in_which_names_stay_text(tmp_path):
    timeline(*EARLY, home="</script><b>Ash").save(tmp_path / "match.html", theme="dark")
    page = (tmp_path / "match.html").read_text()
    assert "Pell" in page and "</script><b>" not in page
    assert [path.name for path in tmp_path.iterdir()] == ["match.html"]


def test_a_long_name_keeps_its_end():
    assert captions.player("Jordan Brian Henderson", 16) == "J. B. Henderson"
    assert captions.player("Edwin van der Sar", 12) == "E. van der Sar"
