"""The model: a shot posterior, team ratings, and the matches behind them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args, overload

from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, Event, Match, Shot
from xgstream.feeds.jsonl import from_dict
from xgstream.learning import stored
from xgstream.learning.fold import Fold
from xgstream.learning.learned import Learned
from xgstream.learning.ledger import Ledger
from xgstream.match.cumulative import shot_band
from xgstream.match.rates import Rates
from xgstream.match.scoreline import Forecast
from xgstream.shots import stored as stored_shots
from xgstream.shots.encoding import outcomes
from xgstream.shots.model import ShotModel, ShotOptions
from xgstream.shots.posterior import UpdateMethod
from xgstream.storage import files
from xgstream.storage.settings import Settings, fitted_settings
from xgstream.teams.ratings import TeamRatings
from xgstream.updates import Band

if TYPE_CHECKING:
    import polars as pl


class Model:
    """What has been learned: the xG of shots, and the ratings of teams.

    Make one with `bundled`, `blank` or `load`. Any number of trackers and threads may share it.
    """

    def __init__(self, learned: Learned) -> None:
        self._learned = learned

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

        Args:
            method: How a shot is learned: by matching `moments`, or by the paper's `quadratic` expansion.
            provider_xg: Whether the provider's own xG is a feature.
            features: The names of numbers in `Shot.extra` that bear on xG.
            covariates: The names of numbers in `End.statistics` that bear on a team's strength.
            settings: Constants to use in place of the fitted ones. They are saved with the model.
        """
        settings = settings or fitted_settings()
        shots = ShotModel.blank(_shot_options(method, provider_xg, features), settings.shots)
        return cls(Learned(settings, shots, TeamRatings.blank(settings, covariates), Ledger(), None))

    @classmethod
    def bundled(
        cls,
        *,
        method: UpdateMethod = "moments",
        provider_xg: bool = False,
        features: Sequence[str] = (),
        covariates: Sequence[str] = (),
    ) -> "Model":
        """Return the coefficients and ratings that ship with xgstream. The options are those of `blank`."""
        settings = fitted_settings()
        shots, date = stored_shots.bundled(_shot_options(method, provider_xg, features), settings.shots)
        return cls(Learned(settings, shots, TeamRatings.bundled(settings, covariates), Ledger(), date))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Return the model that this or an earlier release saved at `path`."""
        return cls.from_bytes(files.read(path), str(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "the model") -> "Model":
        """Return the model that `to_bytes` gave. An error calls it by `name`."""
        return cls(stored.restore(stored.MODEL.loads(data, name)))

    def to_bytes(self) -> bytes:
        """Return what `save` writes."""
        with self._learned.lock:
            return stored.MODEL.dumps(stored.store(self._learned))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model, with its settings. A crash or a full disk leaves any older file whole."""
        files.write_atomically(path, self.to_bytes())

    def copy(self) -> "Model":
        """Return a model that learns apart from this one."""
        return Model(self._learned.copy())

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return Model.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Model that has learned {self.matches:,} matches>"

    @property
    def settings(self) -> Settings:
        """The constants that it was made with."""
        return self._learned.settings

    @property
    def shots(self) -> ShotModel:
        """The shot model, whose `posterior` holds the coefficients' mean and covariance."""
        return self._learned.shots

    @property
    def ratings(self) -> TeamRatings:
        """The teams' ratings, which `xgstream.league.ratings` turns into a table."""
        return self._learned.ratings

    @property
    def teams(self) -> list[str]:
        """The names of the teams that it has rated."""
        with self._learned.lock:
            return self.ratings.names()

    @property
    def matches(self) -> int:
        """How many matches it has learned, beyond those behind the bundled coefficients and ratings."""
        return len(self._learned.ledger.accounts)

    @property
    def last_date(self) -> str | None:
        """The date of the latest match that it has learned from."""
        with self._learned.lock:
            return max(filter(None, (self._learned.shots_date, self.ratings.last_date)), default=None)

    def holds(self, match: Match) -> bool:
        """Return whether it has learned this match, from any source and under any id."""
        with self._learned.lock:
            return self._learned.ledger.key_of(self._learned.identity(match)) is not None

    def add_aliases(self, aliases: Mapping[str, str]) -> None:
        """Take each name as the team that it maps to, in the matches that it holds and in all later ones."""
        with self._learned.lock:
            self._learned.add_aliases(aliases)

    def learn(self, events: Iterable[Event | dict[str, Any]]) -> "Model":
        """Learn every match that ends in the events, and return the model.

        A match that it holds already counts once: a corrected or fuller account replaces the earlier one.
        """
        learned = self._learned
        fold = Fold(learned)
        with fold.teacher.in_bulk():
            for event in events:
                fold.apply(from_dict(event) if isinstance(event, dict) else event)
            with learned.lock:
                fold.teacher.drop_earlier_copies()
                learned.undo.run_effects()
        return self

    def predict(self, match: Match | str, away: str = "", *, neutral: bool = False) -> Forecast:
        """Return the forecast at kick-off.

        Args:
            match: A `Match`, with its date and any odds, in which a team never seen starts average or as
                promoted. Or the name of a rated home team, for a match on its competition's latest day.
            away: With a name, that of the away team.
            neutral: With names, whether neither side is at home.
        """
        if isinstance(match, str):
            with self._learned.lock:
                match = self.ratings.upcoming(Match(match="fixture", home=match, away=away, neutral=neutral))
        return self._rates(match).forecast()

    @overload
    def xg(self, shot: Shot, source: str | None = None) -> Band: ...

    @overload
    def xg(self, shot: "pl.DataFrame", source: str | None = None) -> "pl.DataFrame": ...

    def xg(self, shot: Any, source: str | None = None) -> "Band | pl.DataFrame":
        """Return the xG of one shot taken at level scores, as the provider `source` would record it.

        Given a polars or pandas frame with `x` and `y`, return a frame of `xg`, `xg_low` and `xg_high`.
        """
        if not isinstance(shot, Shot):
            from xgstream.learning.frames import xg_table

            return xg_table(self.shots, shot, source)
        if shot.period == SHOOT_OUT:
            raise InputError("a kick in a shoot-out has no xG")
        shots = self.shots
        return shot_band(shots.filter(shots.rows(shots.encode([shot], [0], source)), outcomes([shot])), 0)

    def _rates(self, match: Match) -> Rates:
        with self._learned.lock:
            return self._learned.rates(match, self._learned.expect(match))


def _shot_options(method: UpdateMethod, provider_xg: bool, features: Sequence[str]) -> ShotOptions:
    if method not in get_args(UpdateMethod):
        raise InputError(f"method is {method!r}, but must be moments or quadratic")
    return ShotOptions(method, provider_xg, tuple(features))
