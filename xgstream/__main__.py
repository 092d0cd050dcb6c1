"""The process behind `xgstream` and `python -m xgstream`."""

import io
import os
import signal
import sys

_INTERRUPTED = 130  # the shell's status for Ctrl-C


def run() -> None:
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    def unraisable(failure: "sys.UnraisableHookArgs") -> None:
        if isinstance(failure.exc_value, KeyboardInterrupt):  # in a callback, where it would be dropped
            os._exit(_INTERRUPTED)
        sys.__unraisablehook__(failure)

    sys.unraisablehook = unraisable
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
    try:
        # Files and pipes get UTF-8 on every system. A terminal shows what it can.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        from xgstream.cli import main

        main(prog_name="xgstream")
    except (KeyboardInterrupt, Exception):
        if not interrupted:  # a library that is being imported may turn Ctrl-C into any error
            raise
        sys.exit(_INTERRUPTED)


if __name__ == "__main__":
    run()
