"""The match report as an animation: a GIF, or an MP4 video made by ffmpeg."""

import contextlib
import io
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Unpack

from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Clock
from xgstream.history import MatchHistory
from xgstream.plots import marks, style
from xgstream.plots.report import Report, Size
from xgstream.plots.scene import Look, Scene
from xgstream.storage import files

FORMATS = (".gif", ".mp4")

_GIF_DPI = 90
_GIF_COLOURS = 255  # one more is kept for what has not changed
_FRAMES_A_SECOND = 10  # and each frame is a minute of the match
_START_FRAMES, _INCIDENT_FRAMES, _KICK_FRAMES, _END_FRAMES = 8, 8, 5, 40  # how long each is held


class _Frame(NamedTuple):
    picture: Image.Image
    held: int


def animate(
    timeline: MatchHistory, path: str | os.PathLike[str], *, size: Size = "wide", **look: Unpack[Look]
) -> None:
    """Write the match as it unfolded, in about 20 seconds, as a GIF or (with ffmpeg) an MP4 by the suffix.

    The sizes are those of `match_report`. A GIF has 60% of their width and height, to keep its file small.
    """
    check_destination(path)
    report = Report(Scene(timeline, **look), size)
    files.write_atomically(path, _gif(report) if Path(path).suffix.lower() == ".gif" else _mp4(report))


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `animate` could not write to."""
    style.check_destination(path, FORMATS)
    if Path(path).suffix.lower() == ".mp4" and not shutil.which("ffmpeg"):
        raise InputError(f"{path}: a video needs the program ffmpeg: install it, or ask for a .gif")


def _holds(scene: Scene) -> list[tuple[int, int]]:
    """Return the steps to show, and for how many frames each. The last also comes first, as the preview."""
    holds = {}
    for step, (event, _) in enumerate(scene.steps):
        if getattr(event, "period", None) == SHOOT_OUT:
            holds[step] = _KICK_FRAMES
        elif isinstance(event, Clock) and event.minute % 1 == 0:
            holds[step] = 1
    holds |= {incident.step: _INCIDENT_FRAMES for incident in marks.incidents(scene, SHOOT_OUT)}
    last = len(scene.steps) - 1
    holds |= {min(holds, default=last): _START_FRAMES, last: _END_FRAMES}
    return [(last, 1), *sorted(holds.items())]


def _frames(report: Report, dpi: int) -> Iterator[_Frame]:
    """Draw what stays still once, and for each frame only what moves."""
    figure, last = report.figure, len(report.scene.steps) - 1
    figure.set_dpi(dpi)
    canvas = FigureCanvasAgg(figure)
    report.show(last // 2)  # when the labels at the lines' ends are at their widest
    with style.reporting_missing_letters(figure):
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for artist in report.show(last):
            artist.set_animated(True)
        canvas.draw()
        still = canvas.copy_from_bbox(figure.bbox)
        for step, held in _holds(report.scene):
            canvas.restore_region(still)
            for artist in report.show(step):
                figure.draw_artist(artist)
            picture = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
            yield _Frame(picture.convert("RGB"), held)


def _gif(report: Report) -> bytes:
    palette, pictures, milliseconds = None, [], []
    for picture, held in _frames(report, _GIF_DPI):
        # All share the palette of the first, which shows everything, so that each is stored as a difference.
        palette = palette or picture.quantize(_GIF_COLOURS, Image.Quantize.FASTOCTREE)
        pictures.append(picture.quantize(palette=palette, dither=Image.Dither.NONE))
        milliseconds.append(held * 1000 // _FRAMES_A_SECOND)
    first, *rest = pictures
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)
    return buffer.getvalue()


def _mp4(report: Report) -> bytes:
    width, height = (round(inches * style.DPI) for inches in report.figure.get_size_inches())
    raw = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {_FRAMES_A_SECOND} -i -"
    encoding = "-pix_fmt yuv420p -preset veryfast -movflags +faststart"  # as phones and browsers need it
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "match.mp4")
        command = ["ffmpeg", "-loglevel", "error", *raw.split(), *encoding.split(), str(video)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as ffmpeg:
            assert ffmpeg.stdin is not None
            with contextlib.suppress(BrokenPipeError):  # ffmpeg has given up, and said why
                for picture, held in _frames(report, style.DPI):
                    ffmpeg.stdin.writelines([picture.tobytes()] * held)
        if ffmpeg.returncode:
            raise OSError(f"ffmpeg could not make the video (exit status {ffmpeg.returncode})")
        return video.read_bytes()
