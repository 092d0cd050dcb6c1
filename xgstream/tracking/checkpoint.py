"""A tracker's whole state as bytes. Resuming from them gives the very same updates.

Each match has its own shot posterior, of a megabyte or so. They are stored as a tree: a few whole posteriors,
and the factors that lead from those to the others.
"""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from xgstream.learning import stored
from xgstream.learning.archive import Archive, Archived, Closed, SavedArchive, TrackingStatus
from xgstream.learning.correction_window import FeedTime
from xgstream.learning.fold import Fold, Followed
from xgstream.learning.ledger import UNDESCRIBED
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.live import LiveMatch
from xgstream.match.log import MatchLog
from xgstream.shots.model import Lineage, ShotModel
from xgstream.shots.posterior import Factors, Gaussian
from xgstream.shots.stored import ColumnMap
from xgstream.storage import files
from xgstream.teams.evidence import Expectation
from xgstream.teams.migration import migrate_expectation


class _Step(Struct):
    """A link of the tree. Links are numbered from 0, and the whole posteriors from -1 down."""

    parent: int
    factors: Factors


class _SavedMatch(Struct):
    log: MatchLog
    lineage: int
    expectation: Expectation
    status: TrackingStatus


class _SavedTracker(Struct):
    model: stored.SavedModel
    lineage: int
    scoring: ScoringMethod
    origins: list[Gaussian]
    steps: list[_Step]
    matches: list[_SavedMatch]
    archive: SavedArchive
    met: dict[int, bool]
    time: FeedTime
    events: int
    admissions: int


def dumps(fold: Fold) -> bytes:
    origins: list[Gaussian] = []
    steps: list[_Step] = []
    places: dict[int, int] = {}

    def place(shots: ShotModel) -> int:
        if id(shots.lineage) not in places:
            origin, links = shots.ancestry()
            if id(origin) not in places:
                origins.append(origin)
                places[id(origin)] = -len(origins)
            for link in links:
                if id(link) not in places:
                    places[id(link)] = len(steps)
                    steps.append(_Step(places[id(link.parent)], link.factors))
        return places[id(shots.lineage)]

    followed = sorted(fold.followed.values(), key=lambda it: it.status.order)
    matches = [_SavedMatch(it.log, place(it.shots), it.rates.expectation, status) for it, status in followed]
    saved = _SavedTracker(
        model=stored.store(fold.learned),
        lineage=place(fold.learned.shots),
        scoring=fold.scoring,
        origins=origins,
        steps=steps,
        matches=matches,
        archive=fold.archive.saved(),
        met=dict(sorted(fold.teacher.met.items())),
        time=fold.time,
        events=fold.events,
        admissions=fold.admissions,
    )
    return _FORMAT.dumps(saved)


def loads(data: bytes, name: str) -> Fold:
    saved = _FORMAT.loads(data, name)
    learned = stored.restore(saved.model)
    columns = ColumnMap(saved.model.shots, learned.settings.shots)
    links: dict[int, Lineage | Gaussian] = {
        -number: columns.posterior(origin) for number, origin in enumerate(saved.origins, 1)
    }
    for number, step in enumerate(saved.steps):
        links[number] = Lineage(links[step.parent], columns.factors(step.factors))
    learned.shots = replace(learned.shots, lineage=links[saved.lineage])

    fold = Fold(learned, saved.scoring)
    fold.archive, fold.teacher.met = Archive.restore(saved.archive, learned.undo), saved.met
    fold.time, fold.events, fold.admissions = saved.time, saved.events, saved.admissions
    held = {saved.lineage: learned.shots}  # matches that started together share one posterior
    for it in saved.matches:
        shots, status = replace(learned.shots, lineage=links[it.lineage], held=None), it.status
        if status.started and it.log.end is None:
            shots = held[it.lineage] = held.get(it.lineage) or shots.holding()
        if status.taught and status.taught.factors:
            status.taught = replace(status.taught, factors=columns.factors(status.taught.factors))
        match = LiveMatch(it.log, shots, learned.rates(it.log.header, it.expectation), saved.scoring)
        fold.followed[match.header.match] = Followed(match, status)
    return fold


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    # Of the oldest closed matches it kept only a hash, which the model has too.
    logs = [(id, files.unpack(log, MatchLog)) for id, (_, log) in old["closed"].items() if log]
    closed = {id: Closed.of(Archived(log), order) for order, (id, log) in enumerate(logs)}
    matches = [
        _match_from_version_1(it, old["time"], order) for order, it in enumerate(old["matches"], len(logs))
    ]
    return old | {
        "model": stored.from_version_1(old["model"], old["entries"], old["time"]["ends"]),
        "matches": matches,
        "archive": SavedArchive(closed=closed),
        "met": {},
        "events": len(logs) + len(matches),
        "admissions": 0,
    }


def _match_from_version_1(old: dict[str, Any], now: dict[str, Any], order: int) -> dict[str, Any]:
    standing = old["standing"]
    key, factors = standing["taught"] or (None, None)
    taught = None if key is None else {"key": key, "account": UNDESCRIBED, "factors": factors}
    status = standing | {
        "heard": now,
        "order": order,
        "moment": standing["since"]["ends"],
        "key": key,
        "taught": taught,
    }
    return old | {"expectation": migrate_expectation(old["expectation"]), "status": status}


_FORMAT = files.Format("checkpoint", _SavedTracker, (_from_version_1,))
