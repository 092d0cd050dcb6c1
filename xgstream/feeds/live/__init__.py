"""Feeds that are still going on: following, polling, pacing and forwarding them."""
