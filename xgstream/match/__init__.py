"""One match: its log of events, its xG, and the forecast of the rest."""
