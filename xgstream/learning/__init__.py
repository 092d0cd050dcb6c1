"""What is learned, and the fold of events that teaches it. `Model` and `Tracker` are its public faces."""
