"""How kernels are compiled and cached."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import xgstream

KERNELS = """
from xgstream.numerics.jit import kernel
from xgstream.middle import shifted

@kernel
def inner(value):
    return shifted(value)

@kernel
def outer(value):
    return inner(value)
"""
MIDDLE = """
from xgstream import bottom
from xgstream.numerics.jit import jitable

@jitable
def shifted(value):
    return value + bottom.SHIFT
"""
# Someone else's numba code, which has no module.
THEIRS = "import numba; made = {}; exec('def f(): return 1', made); numba.njit(made['f'])()"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "xgstream"
    (folder / "numerics").mkdir(parents=True)
    shutil.copy(Path(xgstream.__file__).parent / "numerics/jit.py", folder / "numerics")
    for name, source in {"__init__": "", "bottom": "SHIFT = 1", "middle": MIDDLE, "top": KERNELS}.items():
        (folder / f"{name}.py").write_text(source)
    (folder / "__pycache__").touch()  # as root can write anywhere, this stands in for a read-only folder
    return folder


def run(package, also="", **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    done = subprocess.run(
        [sys.executable, "-B", "-c", f"from xgstream.top import outer; print(outer(1)); {also}"],
        cwd=package.parent,
        env=environment | {"XDG_CACHE_HOME": str(package.parent / "cache")} | variables,
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), "compiling" in done.stderr


def test_a_kernel_is_cached_until_a_file_that_it_uses_changes(package):
    assert [run(package, THEIRS), run(package)] == [(2, True), (2, False)]
    (package / "bottom.py").write_text("SHIFT = 2")
    assert run(package) == (3, True)


def test_kernels_run_as_plain_python_on_request(package):
    assert run(package, NUMBA_DISABLE_JIT="1") == (2, False)


def test_the_demo_gives_the_same_numbers_without_compiling():
    def numbers(disabled):
        command, found = [sys.executable, "-m", "xgstream", "replay", "--json", "--markets"], []
        for line in subprocess.check_output(
            command, env=os.environ | {"NUMBA_DISABLE_JIT": disabled}
        ).splitlines():
            json.loads(line, parse_float=lambda text: found.append(float(text)))
        return found

    compiled = numbers("0")

    assert len(compiled) > 500
    assert numbers("1") == pytest.approx(compiled, rel=0, abs=1e-9)


def test_a_replay_compiles_each_kernel_for_one_set_of_types():
    script = (
        "import gc, sys\n"
        "from xgstream.cli import main\n"
        "from xgstream.numerics.jit import _Kernel\n"
        "main(['replay', '--json', '--markets'], standalone_mode=False)\n"
        "used = [it for it in gc.get_objects() if type(it) is _Kernel and it._dispatcher]\n"
        "print(*{len(it._dispatcher.signatures) for it in used})"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "1"


def test_nothing_uses_numbas_internals():
    sources = {path: path.read_text("utf-8") for path in Path(xgstream.__file__).parent.rglob("*.py")}

    assert [path for path, text in sources.items() if "llvmlite" in text or "numba.core" in text] == []
