"""The command as a process: its output's encoding, and Ctrl-C."""

import os
import subprocess
import sys

import pytest

INTERRUPTED_IMPORT = """
import signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise {raised}

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
sys.argv = ["xgstream", "replay", "--json"]
from xgstream.__main__ import run
run()
"""


def test_output_to_a_file_is_utf_8_whatever_the_system_prefers(tmp_path):
    (tmp_path / "match.jsonl").write_text(
        '{"type":"match","match":"m","home":"Łódź","away":"Beşiktaş"}\n{"type":"end","match":"m"}\n', "utf-8"
    )
    command = [sys.executable, "-m", "xgstream", "replay", "match.jsonl"]

    shown = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})

    assert "Łódź" in shown.decode()


@pytest.mark.parametrize("module", ["click", "numpy"])
@pytest.mark.parametrize("raised", ["", "ImportError"])
def test_ctrl_c_during_start_up_prints_no_traceback(module, raised):
    program = INTERRUPTED_IMPORT.format(module=module, raised=raised)

    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert done.returncode in (1, 130) and "Traceback" not in done.stderr and not done.stdout
