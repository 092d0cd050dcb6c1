"""What is learned and saved: the shot posterior, the team strengths and the matches behind them."""

import copy
import functools
import hashlib
import itertools
import os
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import get_args

import numpy as np
from msgspec import Struct

from xgstream.errors import InputError
from xgstream.events import Event, Match, Shot
from xgstream.keys import Keys
from xgstream.match.cumulative import shot_band
from xgstream.match.market import market_rates
from xgstream.match.rates import Rates
from xgstream.match.scoreline import Forecast
from xgstream.numerics.jit import Floats
from xgstream.shots.encoding import outcomes
from xgstream.shots.model import ShotModel, ShotOptions
from xgstream.shots.posterior import Gaussian, UpdateMethod
from xgstream.storage import files
from xgstream.storage.settings import DATA, Settings, fitted_settings
from xgstream.teams.evidence import Fixture, date_of
from xgstream.teams.history import Entry, History
from xgstream.teams.names import aliased_key, lookalike, suggestions, team_key
from xgstream.teams.pool import Pool
from xgstream.teams.strengths import Strengths
from xgstream.updates import Band

BUNDLED = DATA / "bundled.xgs"
_IDENTITIES_KEPT = 256
_LOOKALIKES_SEARCHED = 400  # the latest teams; searching all would make a huge cup quadratic


class SavedModel(Struct):
    options: ShotOptions
    posterior: Gaussian
    undrifted: int
    covariates: tuple[str, ...]
    pools: tuple[Pool, ...]
    aliases: dict[str, str]
    matches: list[int]
    last_date: str | None


class Coefficients(Struct):
    """The bundled model: the shot posterior and nothing of any team."""

    mean: Floats
    upper_covariance: Floats  # the upper triangle, row by row
    last_date: str | None


MODEL = files.Format("model", SavedModel)
COEFFICIENTS = files.Format("coefficients", Coefficients)


class Model:
    """Make one with `bundled`, `blank` or `load`. One Tracker at a time may teach it."""

    def __init__(self, shots: ShotModel, strengths: Strengths, last_date: str | None = None) -> None:
        self.shots, self.history, self.settings = shots, History(strengths), strengths.settings
        self.settled_date = last_date  # of the latest match learned for good
        self.aliases: dict[str, str] = {}
        self.settled = Keys()  # of the matches learned for good
        self._identities: dict[Match, tuple[Fixture, int]] = {}  # of the latest headers, asked for many times

    @classmethod
    def blank(
        cls,
        *,
        method: UpdateMethod = "moments",
        provider_xg: bool = False,
        features: Sequence[str] = (),
        covariates: Sequence[str] = (),
        settings: Settings | None = None,
    ) -> "Model":
        """Return a model that has seen nothing.

        `features` name numbers in `Shot.extra` that bear on xG, and `covariates` name numbers in
        `End.statistics` that bear on team strength.
        """
        if method not in get_args(UpdateMethod):
            raise InputError(f"method is {method!r}, but must be moments or quadratic")
        settings = settings or fitted_settings()
        shots = ShotModel.starting_from(
            None, ShotOptions(method, provider_xg, tuple(features)), settings.shots
        )
        return cls(shots, Strengths(settings, tuple(covariates)))

    @classmethod
    def bundled(
        cls,
        *,
        method: UpdateMethod = "moments",
        provider_xg: bool = False,
        features: Sequence[str] = (),
        covariates: Sequence[str] = (),
    ) -> "Model":
        """Return the model that ships with xgstream, which knows shots but no teams."""
        model = cls.blank(method=method, provider_xg=provider_xg, features=features, covariates=covariates)
        fitted = COEFFICIENTS.loads(files.read(BUNDLED), str(BUNDLED))
        upper = np.triu_indices(len(fitted.mean))
        covariance = np.empty((len(fitted.mean),) * 2)
        covariance[upper] = covariance.T[upper] = fitted.upper_covariance
        known = Gaussian(fitted.mean, covariance)
        model.shots = ShotModel.starting_from(known, model.shots.options, model.settings.shots)
        model.settled_date = fitted.last_date
        return model

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        return cls.restore(MODEL.loads(files.read(path), str(path)))

    @classmethod
    def restore(cls, saved: SavedModel) -> "Model":
        settings = fitted_settings()
        shots = ShotModel(saved.options, settings.shots, saved.posterior, saved.posterior, saved.undrifted)
        model = cls(shots, Strengths(settings, saved.covariates, saved.pools), saved.last_date)
        model.aliases, model.settled = saved.aliases, Keys(saved.matches)
        return model

    def saved(self, *, recent: bool = True) -> SavedModel:
        """Return the stored form. Without `recent`, the teams are as before the correctable matches."""
        shots, strengths = self.shots, self.strengths if recent else self.history.settled
        matches = [*self.settled, *(entry.key for entry in self.history.entries if recent)]
        last_date = self.last_date if recent else self.settled_date
        teams = strengths.covariates, strengths.pools, self.aliases
        return SavedModel(shots.options, shots.posterior, shots.undrifted, *teams, matches, last_date)

    def to_bytes(self) -> bytes:
        return MODEL.dumps(self.saved())

    def save(self, path: str | os.PathLike[str]) -> None:
        files.write_atomically(path, self.to_bytes())

    def copy(self) -> "Model":
        twin = copy.copy(self)
        twin.history, twin._identities = self.history.copy(), {}
        twin.aliases, twin.settled = dict(self.aliases), Keys(self.settled)
        return twin

    @property
    def strengths(self) -> Strengths:
        return self.history.current

    @property
    def teams(self) -> list[str]:
        """The names of the teams it has rated."""
        names = {
            key: team.name for pool in reversed(self.strengths.pools) for key, team in pool.teams.items()
        }
        return sorted(names.values())

    @property
    def matches(self) -> int:
        """How many matches it has learned, beyond those in the bundled coefficients."""
        return len(self.settled) + len(self.history.entries)

    @property
    def last_date(self) -> str | None:
        """The date of the latest match it has learned from."""
        return _latest(self.settled_date, self.history.entries)

    def settle(self, correctable: Container[int]) -> None:
        """Make final what the oldest matches taught, given the keys of those that can still be corrected."""
        entries = self.history.settle(correctable)
        for entry in entries:
            self.settled.add(entry.key)
        self.settled_date = _latest(self.settled_date, entries)

    def add_aliases(self, aliases: Mapping[str, str]) -> None:
        """From now on, take each name as the team that it maps to."""
        self.aliases.update({team_key(alias): team_key(name) for alias, name in aliases.items()})
        self._identities = {}

    def key_of(self, name: str) -> str:
        return aliased_key(name, self.aliases)

    def fixture(self, match: Match) -> Fixture:
        fixture = Fixture.of(match, self.aliases)
        if fixture.keys[0] == fixture.keys[1]:
            raise InputError(f"{match.home!r} and {match.away!r} are the same team")
        return fixture

    def identify(self, match: Match) -> tuple[Fixture, int]:
        """Return a match's fixture and its key.

        Providers' ids collide, so a match is known by its teams and date, or teams and id if undated.
        """
        if (known := self._identities.get(match)) is None:
            fixture = self.fixture(match)
            text = "\n".join((*fixture.keys, match.kickoff[:10] if match.kickoff else match.match))
            digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
            if len(self._identities) >= _IDENTITIES_KEPT:
                self._identities.clear()
            known = self._identities[match] = fixture, int.from_bytes(digest, signed=True)
        return known

    def match_key(self, match: Match) -> int:
        return self.identify(match)[1]

    def holds(self, key: int) -> bool:
        return key in self.settled or key in self.history.keys

    def rates(self, match: Match, strengths: Strengths | None = None, *, deferred: bool = False) -> Rates:
        """Return a match's starting point, from the current strengths unless others are given.

        If `deferred`, it holds on to the current ones, and is worked out when first used.
        """
        play = self.settings.play
        market = market_rates(match.odds, play) if match.odds else None
        if deferred:
            return Rates(
                functools.partial(self.history.stages[-1].expect, self.identify(match)[0]), play, market
            )
        return Rates((strengths or self.history.current).expect(self.fixture(match)), play, market)

    def require_team(self, name: str) -> str:
        """Return the key of a rated team, or refuse the name with a suggestion."""
        key = self.key_of(name)
        if self.strengths.pool_of(key) is None:
            if not (teams := self.teams):
                raise InputError(
                    f"the model has no rating for {name!r}, or any team: first `learn` some matches"
                )
            close = " or ".join(repr(team) for team in suggestions(name, teams)[:3])
            raise InputError(
                f"the model has no rating for {name!r}" + (f"; did you mean {close}?" if close else "")
            )
        return key

    def lookalike(self, name: str, match: Match) -> str | None:
        """Return a rated team, other than the match's own, that is probably the club of this new name."""
        recent = (team.name for pool in self.strengths.pools for team in reversed(pool.teams.values()))
        return lookalike(name, set(itertools.islice(recent, _LOOKALIKES_SEARCHED)) - {match.home, match.away})

    def learn(self, events: Iterable[Event]) -> "Model":
        """Learn every finished match that it does not hold yet, and return itself."""
        from xgstream.tracking.tracker import Tracker  # which is built on this module

        Tracker(self).learn(events)
        return self

    def predict(self, match: Match | str, away: str = "", *, neutral: bool = False) -> Forecast:
        """Return the forecast at kick-off, of a match or of two rated teams on their competition's last day.

        In a match, a team that it has never seen starts average, or as promoted.
        """
        if isinstance(match, str):
            pool, _ = self.strengths.pool_of(self.require_team(match)), self.require_team(away)
            kickoff = date_of(pool.day if pool else None)
            match = Match(match="fixture", home=match, away=away, kickoff=kickoff, neutral=neutral)
        return self.rates(match).forecast()

    def xg(self, shot: Shot, source: str | None = None) -> Band:
        """Return the xG of one shot, taken at level scores."""
        described = self.shots.describe([shot], source)
        if not len(described):
            raise InputError("a kick in a shoot-out has no xG")
        filtered = self.shots.filter(self.shots.rows(described), outcomes([shot]))
        return shot_band(filtered, 0)


def _latest(known: str | None, entries: Iterable[Entry]) -> str | None:
    days = [day for entry in entries if (day := entry.evidence.fixture.day) is not None]
    return max(known or "", date_of(max(days)) or "") if days else known
