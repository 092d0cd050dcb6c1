"""How a server is asked to run."""

from collections.abc import Collection
from dataclasses import dataclass

from xgstream.tracking.tracker import Tracker


@dataclass(frozen=True, kw_only=True)
class Options:
    store: str
    origin: Tracker  # where a new journal starts from
    origin_choice: str | None = None  # a digest of the options that chose it, if the user gave any
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = None
    allowed_hosts: Collection[str] = ()
    allowed_origins: Collection[str] = ()
    webhook: str | None = None
    polled: bool = False  # what precedes a polled match's first clock is history, and raises no alert
    accept_loss: bool = False
    checkpoint_every: int = 5000
    rebuild: bool = False
    demo: bool = False
