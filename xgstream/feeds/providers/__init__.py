"""One small reader for each provider. `recognise.SIGNATURES` says which documents go to which.

Each has `read(documents)`, which yields a Record for each match.
"""
