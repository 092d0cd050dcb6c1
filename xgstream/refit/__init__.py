"""Fits every setting and the bundled model. Run `python -m xgstream.refit DATA` in a checkout."""
