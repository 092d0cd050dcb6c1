"""One small reader for each provider. `recognise.SIGNATURES` says which documents go to which."""
