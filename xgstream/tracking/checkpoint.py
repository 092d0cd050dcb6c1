"""A tracker's whole state as bytes. Resuming from them gives the very same updates."""

from msgspec import Struct
from msgspec.structs import replace

from xgstream.match.cumulative import ScoringMethod
from xgstream.match.live import LiveMatch
from xgstream.match.log import MatchLog
from xgstream.match.rates import Rates
from xgstream.model import Model, SavedModel
from xgstream.shots.model import Lineage, ShotModel
from xgstream.shots.posterior import Factors, Gaussian
from xgstream.storage import files
from xgstream.teams.history import Entry
from xgstream.teams.kalman import Pair
from xgstream.teams.strengths import Expectation
from xgstream.tracking.closed import ClosedMatches
from xgstream.tracking.correction_window import FeedTime


class TrackingStatus(Struct, gc=False):
    """Where a match stands with the tracker."""

    since: FeedTime  # when play started, or until then when it was announced
    day: float | None  # on which it should end
    started: bool = False
    ended: int | None = None  # the ends seen before its own
    taught: tuple[int, Factors] | None = None  # its key in the model, and its shots' contribution
    gap_reported: bool = False


class _Step(Struct):
    """A link of a lineage. Links are numbered from 0, and the posteriors they start at from -1 down."""

    parent: int
    factors: Factors


class _SavedMatch(Struct):
    log: MatchLog
    lineage: int
    expectation: Expectation
    market: Pair | None
    standing: TrackingStatus


class _SavedTracker(Struct):
    model: SavedModel
    lineage: int
    entries: tuple[Entry, ...]
    scoring: ScoringMethod
    origins: list[Gaussian]
    steps: list[_Step]
    matches: list[_SavedMatch]
    closed: dict[str, tuple[int, bytes]]
    time: FeedTime


_FORMAT = files.Format("checkpoint", _SavedTracker)
Followed = dict[str, tuple[LiveMatch, TrackingStatus]]


def dumps(
    model: Model, scoring: ScoringMethod, followed: Followed, closed: ClosedMatches, time: FeedTime
) -> bytes:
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

    matches = [
        _SavedMatch(match.log, place(match.shots), match.rates.expectation, match.rates.market, standing)
        for match, standing in followed.values()
    ]
    learned = model.saved(recent=False), place(model.shots), model.history.entries
    return _FORMAT.dumps(_SavedTracker(*learned, scoring, origins, steps, matches, closed.known, time))


def loads(
    data: bytes, name: str
) -> tuple[Model, tuple[Entry, ...], ScoringMethod, Followed, ClosedMatches, FeedTime]:
    saved = _FORMAT.loads(data, name)
    links: dict[int, Lineage | Gaussian] = {-number: origin for number, origin in enumerate(saved.origins, 1)}
    for number, step in enumerate(saved.steps):
        links[number] = Lineage(links[step.parent], step.factors)
    model = Model.restore(saved.model)
    model.shots = replace(model.shots, lineage=links[saved.lineage])

    followed: Followed = {}
    held: dict[int, ShotModel] = {}  # matches that started together share one posterior
    for match in saved.matches:
        shots = replace(model.shots, lineage=links[match.lineage], held=None)
        if match.standing.started and match.log.end is None:
            shots = held[match.lineage] = held.get(match.lineage) or shots.holding()
        rates = Rates(match.expectation, model.settings.play, match.market)
        followed[match.log.header.match] = LiveMatch(match.log, shots, rates, saved.scoring), match.standing
    return model, saved.entries, saved.scoring, followed, ClosedMatches(saved.closed), saved.time
