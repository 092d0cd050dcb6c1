"""Feeds that are still going on: following, polling, pacing and forwarding them."""

from xgstream.feeds.live.sources import follow, poll

__all__ = ["follow", "poll"]
