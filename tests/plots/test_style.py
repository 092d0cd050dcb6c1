import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from xgstream import InputError, Notice
from xgstream.plots import save, style
from xgstream.plots.pitch import draw_pitch


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_suffix_chooses_the_format(tmp_path, name, start):
    save(draw_pitch().figure, tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(("name", "cause"), [("a.txt", ".png, .svg or .pdf"), ("no/a.png", "no folder")])
def test_a_bad_destination_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        save(draw_pitch().figure, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["$5 and $6", r"\$x^{$", "<script>--></script>"])
def test_text_is_drawn_as_it_is_written(name):
    ax = style.axes()
    style.title(ax, style.safe(name))
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        drawn = ElementTree.fromstring(style.render(ax.figure, ".svg"))
    assert name in drawn.itertext()


def test_a_new_title_takes_the_place_of_the_old():
    ax = style.axes()
    style.title(ax, "Old", "old note")
    style.title(ax, "New", "new note")
    assert [ax.get_title("left"), *(text.get_text() for text in ax.texts)] == ["New", "new note"]


def test_long_text_is_cut_by_its_width():
    assert [style.shorten(text, 6) for text in ("a\nb\x00c", "abcdefg", "東京東京")] == [
        "a b c",
        "abcde…",
        "東京…",
    ]


def test_plotting_leaves_matplotlib_as_it_was_and_shows_in_a_notebook():
    script = """
import sys, matplotlib, xgstream
before = dict(dict.items(matplotlib.rcParams))
assert xgstream.replay().plot()._repr_png_().startswith(b"\\x89PNG")
assert dict(dict.items(matplotlib.rcParams)) == before and "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_missing_letter_is_borrowed_from_an_installed_font_or_reported(tmp_path, monkeypatch):
    borrowed, absent = "\U000f1234", "\U000f1235"  # private-use letters, which no real font has
    font = FontBuilder(1000)
    font.setupGlyphOrder([".notdef", "letter"])
    font.setupCharacterMap({ord(borrowed): "letter"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in (".notdef", "letter")})
    font.setupHorizontalMetrics({".notdef": (500, 0), "letter": (500, 0)})
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Made Up", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "made-up.ttf")
    monkeypatch.setattr(style, "_installed_fonts", lambda: [str(tmp_path / "made-up.ttf")])

    ax = style.axes()
    text = ax.text(0, 0, borrowed + absent)
    with pytest.warns(Notice, match="no installed font") as said:
        style.render(ax.figure)
    assert text.get_fontfamily()[-1] == "Made Up"
    assert len(said) == 1 and repr(absent) in str(said[0].message)
