"""Write the simulated matches in this folder, and the package's copy of the demo.

Run from the repository's root: python replays/make.py
"""

from pathlib import Path

import numpy as np

from xgstream import feeds, simulate
from xgstream.events import Match, OwnGoal, Play, RedCard, is_goal
from xgstream.feeds.jsonl import encode
from xgstream.timeline import DEMO

HERE = Path(__file__).parent


def demo():
    """Return the first simulated match that shows everything: a comeback, an own goal and a red card."""
    header = Match(
        match="demo",
        home="Northbridge",
        away="Eastvale",
        competition="Simulated League",
        kickoff="2026-08-15T14:00:00Z",
    )
    for seed in range(1_000_000):
        events = simulate.play(header.match, (0.45, 0.15), np.random.default_rng(seed))
        scorers = (
            [event.team for event in events if isinstance(event, Play) and is_goal(event)]
            if len(events) < 32
            else []
        )
        kinds = [type(event) for event in events]
        if (
            scorers == ["away", "home", "away", "home", "home"]
            and kinds.count(OwnGoal) == kinds.count(RedCard) == 1
        ):
            return [header, *events]
    raise RuntimeError("no seed gives such a match")


def write(path, events):
    path.write_bytes(b"".join(encode(event).rstrip() + b"\n" for event in events))


if __name__ == "__main__":
    match = demo()
    write(HERE / "demo.jsonl", match)
    write(DEMO, match)
    write(HERE / "league.jsonl", feeds.merge(simulate.league(teams=simulate.TEAMS[:10], seed=1)[:60]))
