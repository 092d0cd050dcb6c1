"""What /metrics tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from xgstream.server.replica import Replica

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self, replica: Replica) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.events = Counter("xgstream_events", "Events acknowledged by this server.", registry=registry)
        self.errors = Counter("xgstream_errors", "Requests that failed.", ["status"], registry=registry)
        self.post_seconds = Histogram(
            "xgstream_post_seconds", "From a whole body to its commit.", buckets=_BUCKETS, registry=registry
        )
        board = replica.board
        for name, meaning, value in (
            ("journal_events", "Events in the journal, from any replica.", lambda: board.position),
            ("journal_commits", "Commits that hold them.", lambda: replica.entries),
            ("tail_events", "Events since the last checkpoint.", lambda: board.position - board.saved),
            ("matches_in_memory", "Open or still correctable.", lambda: len(board.shown)),
            ("open_matches", "Not ended.", lambda: sum(not it.match.log.end for it in board.shown.values())),
            ("viewers", "Open event streams.", lambda: len(replica.viewers)),
        ):
            Gauge(f"xgstream_{name}", meaning, registry=registry).set_function(value)
