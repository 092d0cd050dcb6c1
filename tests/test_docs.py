"""Runs every `python` and `sh` example in the docs, a page at a time and in order."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from tests.real_data import real
from xgstream.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """The README's two commands install the project, so .ci/run is what runs them."""
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in blocks if not code.startswith("python3 -m venv")]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    folder = tmp_path / "work"
    shutil.copytree(ROOT / "replays", folder / "replays")
    if any("../shared" in code for _, code in examples(page)):
        (tmp_path / "shared").symlink_to(real(".."))
    # One program, so that a later block can use an earlier one's names and files.
    program = "\n".join(
        code
        if language == "python"
        else f"__import__('subprocess').run(['bash', '-ec', {code!r}], check=True)"
        for language, code in examples(page)
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "MPLBACKEND": "agg"}

    done = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, env=environment, capture_output=True, timeout=900
    )

    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())

    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    manual = "".join(page.read_text() for page in PAGES)
    command = main.get_command(click.Context(main), name)
    options = [option.opts[0] for option in command.params if isinstance(option, click.Option)]

    assert f"`{name}" in (ROOT / "docs" / "commands.md").read_text()
    assert [option for option in options if option not in manual] == []


def test_the_api_reference_is_that_of_the_docstrings():
    page = runpy.run_path(ROOT / "docs" / "make_api.py")["page"]()

    assert (ROOT / "docs" / "api.md").read_text("utf-8") == page, "run python docs/make_api.py"


def test_help_imports_nothing_heavy():
    program = "import sys, xgstream.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert {"numpy", "numba", "polars", "scipy", "matplotlib", "rich", "httpx"}.isdisjoint(loaded)
