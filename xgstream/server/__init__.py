"""`xgstream serve`: a journal of events, a replica that folds it, and HTTP in front."""
