from xgstream.cli import main

main(prog_name="xgstream")
