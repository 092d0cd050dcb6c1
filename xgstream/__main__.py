from xgstream.cli import run

run()
