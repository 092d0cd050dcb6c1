"""The secret headers that a provider wants: from the environment, or from a command that renews them."""

import os
import subprocess
from collections.abc import Callable, Mapping

from xgstream.errors import InputError
from xgstream.web.headers import checked_header

HEADERS_VARIABLE = "XGSTREAM_HEADERS"
_COMMAND_SECONDS = 30

Keys = Mapping[str, str] | Callable[[], Mapping[str, str]]  # a function is called again when they expire


def with_environment(keys: Keys | None = None) -> Keys:
    """Return the headers in the environment, and those given."""
    fixed = _parsed(os.getenv(HEADERS_VARIABLE, ""), HEADERS_VARIABLE)

    def merged(given: Mapping[str, str]) -> dict[str, str]:
        return fixed | {name: checked_header(name, value, "`headers`") for name, value in given.items()}

    return (lambda: merged(keys())) if callable(keys) else merged(keys or {})


def from_command(command: str) -> Keys:
    """Return a function that runs the user's shell command, and takes the headers that it prints."""

    def run() -> dict[str, str]:
        try:
            done = subprocess.run(
                command, shell=True, check=True, timeout=_COMMAND_SECONDS,
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace",
            )  # fmt: skip
        except subprocess.CalledProcessError as error:  # its own text would show the command's secrets
            raise InputError(f"--headers-command failed with status {error.returncode}") from None
        except subprocess.TimeoutExpired:
            raise InputError(f"--headers-command took more than {_COMMAND_SECONDS} seconds") from None
        return _parsed(done.stdout, "the output of --headers-command")

    return run


def _parsed(text: str, origin: str) -> dict[str, str]:
    headers = {}
    for number, line in enumerate(text.splitlines(), 1):
        name, colon, value = line.strip().partition(":")
        if colon:
            headers[name] = checked_header(name, value, f"line {number} of {origin}")
        elif name:
            raise InputError(f'line {number} of {origin} must be of the form "Name: value"')
    return headers
