"""Handwave as a classifier for scikit-learn."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from handwave.errors import HandwaveError
from handwave_host.api.arguments import BadArgument, brief, converted
from handwave_host.api.arrays import as_text, each_take, one_each, takes_from_arrays
from handwave_host.api.public import checked
from handwave_host.learn import classify, train
from handwave_host.numeric import Index
from handwave_host.plausibility import wrong_units
from handwave_host.take import BACKGROUND, Take, gist, tidy
from handwave_host.text import counted, listed

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import DataConversionWarning, NotFittedError
except ImportError:  # it is an extra, and `fit` and `predict` need nothing of it
    BaseEstimator, ClassifierMixin = type("BaseEstimator", (), {}), type("ClassifierMixin", (), {})
    DataConversionWarning, NotFittedError = UserWarning, AttributeError

_train = checked(train, "GestureClassifier")


class NotFitted(HandwaveError, NotFittedError):  # type: ignore[misc]
    pass


class GestureClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Names gestures as the board does, but refuses none.

    X is a list of (n, 3) or (n, 6) arrays in g and °/s, or one 3-D array, sampled at `rate_hz`.
    It may also be a list of takes, which need no rate. The other parameters are those of `train`,
    and name gestures by their values in y.

    Once fitted, `table_` is what `deploy` takes, `training_` tells what went into it, and
    `classes_` holds the labels. On the board a label is text, so 3 becomes "3".
    """

    def __init__(
        self,
        rate_hz: float | None = None,
        *,
        max_templates: int | None = None,
        k: int | None = None,
        metric: str = "dtw",
        strictness: str = "normal",
        repeating: Collection[Any] = (),
        one_shot: Collection[Any] = (),
        pose: Collection[Any] = (),
        background: Collection[Any] = (),
    ) -> None:
        self.rate_hz = rate_hz
        self.max_templates = max_templates
        self.k = k
        self.metric = metric
        self.strictness = strictness
        self.repeating = repeating
        self.one_shot = one_shot
        self.pose = pose
        self.background = background

    def fit(self, X: Any, y: Any) -> Self:
        """Train a table. A warning names any class that it could not learn."""
        with _as_value_error():
            takes = self._takes(X)
            classes, owners = _classes(y, len(takes))
            names = _names(classes)
            takes = [_as(take, names[owner]) for take, owner in zip(takes, owners, strict=True)]
            kinds = {
                kind: _named(getattr(self, kind))
                for kind in ("repeating", "one_shot", "pose", "background")
            }
            training = _train(
                takes, self.max_templates, self.k, self.metric, strictness=self.strictness, **kinds
            )
        self.classes_, self.training_, self.table_ = classes, training, training.table

        takes_of = Counter(take.label for take in takes)
        everyday = {*map(gist, (BACKGROUND, *kinds["background"]))}
        quiet = [name for name in names if gist(name) in everyday]
        if unlearnt := [name for name in names if name not in (*self.table_.labels, *quiet)]:
            warnings.warn(
                f"No gesture was learned for {listed(unlearnt)}. {' '.join(training.advice)}",
                stacklevel=2,
            )
        # A take without motion is near no template, and yet it needs an answer.
        self._motionless = names.index(max(unlearnt or quiet or names, key=takes_of.__getitem__))
        self._expects_motion = not (unlearnt or quiet)
        self._places = {name: place for place, name in enumerate(names)}
        if quiet:
            self._places[BACKGROUND] = names.index(max(quiet, key=takes_of.__getitem__))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The nearest class of each take, of y's own type.

        A take in which the table finds nothing gets the class that had no motion, or else the
        background's. If there is neither, it gets the commonest class, with a warning.
        """
        if not hasattr(self, "table_"):
            raise NotFitted("This GestureClassifier is not fitted yet. Call fit(X, y) first.")
        with _as_value_error():
            takes = self._takes(X)
            if self.table_.has_gyro and not all(take.has_gyro for take in takes):
                raise BadArgument("It was fitted with a gyroscope, so X needs all 6 columns.")
            if problem := wrong_units(takes):
                raise BadArgument(problem)
            nearest = [event and event.nearest for event in classify(self.table_, takes)]
        if self._expects_motion and (count := nearest.count(None)):
            warnings.warn(
                f"No gesture was found in {counted(count, 'take')}, such as "
                f"X[{nearest.index(None)}]. The commonest class is given instead.",
                stacklevel=2,
            )
        return self.classes_[[self._places[name] if name else self._motionless for name in nearest]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _takes(self, X: Any) -> list[Take]:
        entries = each_take(X)
        if not entries:
            raise BadArgument("X holds no takes.")
        if all(isinstance(entry, Take) for entry in entries):
            return entries
        if self.rate_hz is None:
            raise BadArgument("Say how fast X was sampled, as in GestureClassifier(rate_hz=100).")
        return takes_from_arrays(entries, rate_hz=converted(self.rate_hz, float, "rate_hz"))


@contextmanager
def _as_value_error() -> Iterator[None]:
    """scikit-learn's tools expect a ValueError for bad input."""
    try:
        yield
    except BadArgument:
        raise
    except HandwaveError as error:
        raise BadArgument(str(error)) from None


def _as(take: Take, label: str) -> Take:
    """The same take where it can be, as what was measured of it then serves every fold."""
    is_same = take.label == label and not take.is_inferred
    return take if is_same else replace(take, label=label, label_source="")


def _classes(y: Any, count: int) -> tuple[NDArray[Any], Index]:
    """The sorted classes, and each take's place among them."""
    if y is None:
        raise BadArgument("fit requires y to be passed, but the target y is None.")
    if hasattr(y, "__array__"):
        y = np.asarray(y)
    if getattr(y, "shape", None) == (count, 1):
        said = "A column-vector y was passed when a 1d array was expected."  # as all estimators say
        warnings.warn(said, DataConversionWarning, stacklevel=3)
        y = y.ravel()
    labels = one_each(y, count, "y")
    for place, label in enumerate(labels):
        if not tidy(as_text(label)):
            raise BadArgument(f"y[{place}] is {brief(label)}. Give every take a label.")
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise BadArgument(f"y holds {label}, as if it were continuous. Give classes instead.")
    try:
        sorted(set(labels))
    except TypeError:
        raise BadArgument("y's labels cannot be sorted. Give all text, or all numbers.") from None
    return np.unique(y if isinstance(y, np.ndarray) else np.array(labels), return_inverse=True)


def _names(classes: NDArray[Any]) -> list[str]:
    """What the table calls each class."""
    names = _named(classes)
    first: dict[str, int] = {}
    for place, name in enumerate(names):
        if (other := first.setdefault(gist(name), place)) != place:
            raise BadArgument(
                f"The labels {brief(classes[other])} and {brief(classes[place])} are one label to "
                "Handwave. Spell them alike, or rename one."
            )
    return names


def _named(labels: Any) -> list[str]:
    """One label or several, as text."""
    is_several = isinstance(labels, Collection) and not isinstance(labels, str)
    texts = (tidy(as_text(label)) for label in (labels if is_several else [labels]))
    return [text for text in texts if text]
