"""The shot model as a scikit-learn classifier. It needs the `sklearn` extra."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import NormalDist
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from xgstream.errors import InputError, needs_extra
from xgstream.events import PITCH_LENGTH, PITCH_WIDTH
from xgstream.feeds.tables.cells import word
from xgstream.feeds.words import GOAL, OUTCOMES
from xgstream.learning import frames
from xgstream.model import Model
from xgstream.numerics.jit import THREADS, Floats
from xgstream.shots import encoding as field
from xgstream.shots import laplace, stored
from xgstream.shots.encoding import UNKNOWN
from xgstream.shots.model import ShotModel, ShotOptions
from xgstream.shots.posterior import IGNORED
from xgstream.shots.shot_types import types_of
from xgstream.storage.settings import fitted_settings

with needs_extra("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils import Tags
    from sklearn.utils.multiclass import check_classification_targets, unique_labels
    from sklearn.utils.validation import (
        check_consistent_length,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )

# What every shot is taken to be where the training shots never say, which leaves that field out of the model.
_PLAIN_SHOT = {
    "body": (field.BODY, field.BODY_CODES["right_foot"]),
    "situation": (field.SITUATION, field.SITUATION_CODES["open_play"]),
    "assist": (field.ASSIST, field.ASSIST_CODES["pass"]),
    "assisted": (field.ASSISTED, 0),
    "source": (field.SOURCE, field.SOURCE_CODES["understat"]),
}
_ENOUGH_SHOTS = 200  # to conclude that a column of nulls will never say anything
_NEAR_THE_SPOT = 2.0  # metres; a pitch scaled from a provider's units puts it at 10.5 to 12.6 m
_FEWEST_PENALTIES = 0.005  # as a share of shots; about 1.2% are


class XGClassifier(ClassifierMixin, BaseEstimator):
    """Bayesian xG for scikit-learn: the shot model's logistic regression, with credible intervals.

    `X` is a pandas or polars frame with `x` and `y` in metres, where the goal is at (105, 34). It also uses
    `body`, `situation`, `assist`, `assisted`, `technique`, `first_time`, `under_pressure`, `follows_up`,
    `minute`, `lead` and `source` if they are there, and ignores other columns. A null is unknown. In an
    array, the first two columns are x and y, and the rest are features of your own.

    Args:
        prior: What `fit` starts from: "blank", "bundled", or a `Model`, whose own options then apply.
        features: The names of numeric columns of your own that bear on xG. Scale them to a spread near 1.
        provider_xg: Whether the column `provider_xg` is a feature.

    Attributes:
        model_: The fitted shot model, with its `posterior` and its `column_names()`.
        classes_: The two labels. A goal is 1, True or a word such as "Goal", or else the rarer label.
    """

    model_: ShotModel

    def __init__(
        self,
        prior: Literal["blank", "bundled"] | Model = "blank",
        features: Sequence[str] = (),
        provider_xg: bool = False,
    ) -> None:
        self.prior, self.features, self.provider_xg = prior, features, provider_xg

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn the shots, starting from the prior."""
        labels = _labels(y)
        return self._start(X, labels, unique_labels(labels))

    def partial_fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn more shots, starting from what is known so far. Labels of 0 and 1 need no `classes`."""
        labels = _labels(y)
        if hasattr(self, "model_"):
            return self._learn(self.model_, self._columns(X, self.model_.options.features), labels)
        if classes is None:
            classes = np.array([0, 1], labels.dtype) if set(labels.tolist()) <= {0, 1} else labels
        return self._start(X, labels, unique_labels(classes))

    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each of `classes_` for each shot. That of a goal is its xG."""
        xg = self._bands(X, 0.95)[:, 0]
        return np.column_stack((1 - xg, xg) if self._goal == self.classes_[1] else (xg, 1 - xg))

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """Return the low and the high end of the credible interval of each shot's xG."""
        if not 0 < level < 1:
            raise InputError(f"level is {level}, but must lie between 0 and 1")
        return self._bands(X, level)[:, 1:]

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likelier label of each shot, which for nearly all is a miss."""
        likelier = self.predict_proba(X).argmax(1)
        return self.classes_[likelier]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # on data that is not shots
        tags.input_tags.allow_nan = tags.input_tags.positive_only = True
        return tags

    def _start(self, X: Any, labels: NDArray[Any], classes: NDArray[Any]) -> Self:
        if hasattr(self, "model_"):
            del self.model_
        features = self._features_of(X)
        if len(classes) > 2:
            raise InputError(f"Only binary classification is supported. y has {len(classes)} classes")
        shots = self._columns(X, features)
        if len(classes) < 2:
            raise InputError("y must have both goals and misses, not just one class")
        self.classes_, self._goal = classes, _goal_label(classes, labels)
        return self._learn(self._prior_model(features), shots, labels)

    def _features_of(self, X: Any) -> tuple[str, ...]:
        """Note the input's columns as scikit-learn asks, and return the names of the user's own features."""
        named = self.prior.shots.options.features if isinstance(self.prior, Model) else self.features
        named = (named,) if isinstance(named, str) else tuple(named)
        if frames.is_frame(X):
            validate_data(self, X, skip_check_array=True)
            return named
        validate_data(self, X, ensure_all_finite="allow-nan", ensure_min_features=2)
        return named or tuple(f"column {place}" for place in range(2, self.n_features_in_))

    def _prior_model(self, features: tuple[str, ...]) -> ShotModel:
        if isinstance(self.prior, Model):
            shots = self.prior.shots
            return ShotModel.of(shots.posterior, shots.options, shots.settings)
        options, settings = ShotOptions("moments", self.provider_xg, features), fitted_settings().shots
        if self.prior not in ("blank", "bundled"):
            raise InputError(f"prior is {self.prior!r}, but must be 'blank', 'bundled' or a Model")
        if self.prior == "bundled":
            return stored.bundled(options, settings)[0]
        return ShotModel.blank(options, settings)

    def _columns(self, X: Any, features: tuple[str, ...]) -> pl.DataFrame:
        if frames.is_frame(X):
            return frames.shot_columns(X, features)
        numbers = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        if numbers.shape[1] != 2 + len(features):
            raise InputError(f"an array must have just the columns {', '.join(('x', 'y', *features))}")
        if (numbers[:, :2] < 0).any():
            raise InputError("Negative values in data: x and y are metres from a corner of the pitch")
        return pl.DataFrame(numbers, ["x", "y", *features], orient="row")

    def _learn(self, prior: ShotModel, columns: pl.DataFrame, labels: NDArray[Any]) -> Self:
        check_consistent_length(columns, labels)
        if not len(labels):
            raise InputError("there are no shots to learn from")
        if not np.isin(labels, self.classes_).all():
            raise InputError(f"y has labels other than {self.classes_.tolist()}")
        encoded = list(frames.encoded_parts(columns, prior.options.features))
        if not hasattr(self, "model_"):
            self._left_out = _never_said(columns, encoded) if self.prior == "blank" else []
            self._spot = _penalty_spot(encoded) if "situation" in self._left_out else None
        parts = [self._filled(part) for part in encoded]
        self.model_ = _fitted(prior, parts, labels == self._goal)
        return self

    def _filled(self, shots: Floats) -> Floats:
        for place, code in (_PLAIN_SHOT[name] for name in self._left_out):
            shots[:, place] = code
        if self._spot is not None:
            on_spot = (shots[:, [field.X, field.Y]] == self._spot).all(1)
            shots[on_spot, field.SITUATION] = field.SITUATION_CODES["penalty"]
        return shots

    def _bands(self, X: Any, level: float) -> Floats:
        check_is_fitted(self)
        features, sds = self.model_.options.features, NormalDist().inv_cdf((1 + level) / 2)
        shots = self._columns(X, features)
        return frames.bands_of(shots, features, lambda part: self.model_.xg_bands(self._filled(part), sds))


def _labels(y: ArrayLike) -> NDArray[Any]:
    if y is None:
        raise InputError("XGClassifier requires y to be passed, but the target y is None")
    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    return labels


def _goal_label(classes: NDArray[Any], labels: NDArray[Any]) -> Any:
    """The labels' own meaning comes first, since goals need not be rare in a small or resampled batch."""
    if classes.tolist() in ([0, 1], [-1, 1]):
        return classes[1]
    named = [label for label in classes if OUTCOMES.get(word(str(label))) == GOAL]
    return min(named or classes[::-1], key=lambda label: np.count_nonzero(labels == label))


def _fitted(prior: ShotModel, parts: list[Floats], scored: NDArray[np.bool_]) -> ShotModel:
    """Return the model that has learned the encoded shots."""
    located = np.concatenate([part[:, field.X] != UNKNOWN for part in parts])
    goals = np.split(np.where(located, scored, IGNORED), np.cumsum([len(part) for part in parts])[:-1])
    model, start = prior, None
    # The row of a shot of unknown type is a tangent, which is taken again at the first fit's mean.
    for _ in range(2 if any((types_of(part) == UNKNOWN).any() for part in parts) else 1):
        with ThreadPoolExecutor(THREADS) as threads:
            rows = threads.map(model.rows, parts)
        posterior = laplace.fit(prior.posterior, list(zip(rows, goals, strict=True)), start)
        model, start = ShotModel.of(posterior, prior.options, prior.settings), posterior.mean
    return model


def _never_said(columns: pl.DataFrame, parts: list[Floats]) -> list[str]:
    return [
        name
        for name, (place, _) in _PLAIN_SHOT.items()
        if name not in columns
        or (len(columns) >= _ENOUGH_SHOTS and all((part[:, place] == UNKNOWN).all() for part in parts))
    ]


def _penalty_spot(parts: list[Floats]) -> Floats | None:
    """Return the one place on which the provider stamps its penalties, if the shots show one."""
    places = np.concatenate([part[:, [field.X, field.Y]] for part in parts])
    near = np.hypot(*(places - (PITCH_LENGTH - 11, PITCH_WIDTH / 2)).T) < _NEAR_THE_SPOT
    distinct, counts = np.unique(places[near], axis=0, return_counts=True)
    return (
        distinct[counts.argmax()] if counts.max(initial=0) > max(_FEWEST_PENALTIES * len(places), 2) else None
    )
