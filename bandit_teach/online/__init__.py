"""Online regression and classification: predict from the features, see the label, then learn.

A predictor is a vector of weights w, no longer than `radius`. Its score for features x is w·x.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, fits_in_memory, number, one_of
from .._support.tables import read_table
from .leaders import Loss, leaders

__all__ = ["OnlineRun", "follow_leader", "gradient_descent"]

_MOST_FEATURES = 100
_MOST_LOGISTIC_ROWS = 5_000  # the leader refits on all the past in every round
_MOST_LOGISTIC_CELLS = 50_000
_LARGEST = 1e12


def _sigmoid(score: Array) -> Array:
    return np.exp(np.minimum(score, 0)) / (1 + np.exp(-abs(score)))  # which cannot overflow


_LOSSES = {
    "squared": Loss(lambda score, y: (score - y) ** 2, lambda score, y: 2 * (score - y), 2.0),
    "linear": Loss(lambda score, y: -y * score, lambda score, y: -y, 0.0),
    "logistic": Loss(
        lambda score, y: np.logaddexp(0, (1 - 2 * y) * score),
        lambda score, y: (1 - 2 * y) * _sigmoid((1 - 2 * y) * score),  # σ(score) − y
        lambda score: _sigmoid(score) * _sigmoid(-score),
    ),
}


@dataclass(frozen=True, eq=False)
class OnlineRun:
    """What the two learners return. Row t − 1 of each array belongs to round t.

    Attributes
    ----------
    weights : array, shape (T, d)
        What was played in each round.
    predictions, losses, curve : arrays, shape (T,)
        The prediction, its loss, and the regret so far.
    best_weights : array, shape (d,)
        The best fixed predictor in hindsight.
    regret : float

    Examples
    --------
    >>> run = follow_leader([1, 1, 1], [0, 3, 6], "squared", radius=10)
    >>> run.losses.round(2).tolist(), run.best_weights.round(2).tolist(), round(run.regret, 2)
    ([0.0, 9.0, 20.25], [3.0], 11.25)
    """

    features: Array = field(repr=False)
    labels: Array = field(repr=False)
    loss: str
    radius: float
    weights: Array = field(repr=False)  # T × d: each row was chosen before its label was seen

    @cached_property
    def _scores(self) -> Array:
        return np.vecdot(self.weights, self.features)

    @cached_property
    def predictions(self) -> Array:
        """The scores w·x; under logistic loss, the probabilities of label 1."""
        return _sigmoid(self._scores) if self.loss == "logistic" else self._scores

    @cached_property
    def losses(self) -> Array:
        """What the learner paid in each round."""
        return _LOSSES[self.loss].value(self._scores, self.labels)

    @cached_property
    def _hindsight(self) -> tuple[Array, Array]:
        return _leaders(self.features, self.labels, self.loss, 0.0, self.radius)

    @property
    def best_weights(self) -> Array:
        """The best fixed predictor in hindsight, within the learner's own radius."""
        return self._hindsight[0][-1]

    @cached_property
    def curve(self) -> Array:
        """The regret after each round, against the best fixed predictor for the rounds so far."""
        return self.losses.cumsum() - self._hindsight[1]

    @property
    def regret(self) -> float:
        """The learner's total loss, minus that of `best_weights`."""
        return float(self.curve[-1])


def follow_leader(
    features: Any, labels: Any, loss: str, *, radius: float, regularisation: float = 0.0
) -> OnlineRun:
    """Play the weights with the least loss so far plus `regularisation` · ‖w‖².

    Parameters
    ----------
    features : array or DataFrame, shape (T, d)
        A flat list is one feature. No constant is added, and nothing is rescaled.
    labels : array, shape (T,)
    loss : {"squared", "logistic", "linear"}
        For the score s = w·x: (s − y)²; ln(1 + eˢ) − ys, with labels 0 and 1; or −ys.
    radius : float
        The longest that the weights may be, for the learner and for the best fixed predictor.
    regularisation : float
        λ. If several weights are equally good, the shortest is played.

    Examples
    --------
    >>> run = follow_leader([1, 1, 1], [0, 3, 6], "squared", radius=10, regularisation=1)
    >>> run.predictions.round(2).tolist()
    [0.0, 0.0, 1.0]
    """
    x, y, radius = checked_examples(features, labels, loss, radius)
    strength = number("regularisation", regularisation, high=_LARGEST)
    after, _ = _leaders(x, y, loss, strength, radius)
    return OnlineRun(x, y, loss, radius, np.vstack([np.zeros(x.shape[1]), after[:-1]]))


def gradient_descent(
    features: Any, labels: Any, loss: str, *, radius: float, rate: float
) -> OnlineRun:
    """After each round, step against that round's gradient, and project back onto the ball.

    The weights start at 0, and `rate` is η, the size of a step. The other parameters are those of
    `follow_leader`.

    Examples
    --------
    >>> run = gradient_descent([1, 1, 1], [4, 4, 4], "squared", radius=10, rate=0.25)
    >>> run.predictions.tolist()
    [0.0, 2.0, 3.0]
    """
    x, y, radius = checked_examples(features, labels, loss, radius)
    rate, slope = number("rate", rate, high=_LARGEST), _LOSSES[loss].slope
    weights = np.zeros(x.shape)
    for t in range(len(y) - 1):
        w = weights[t] - rate * slope(weights[t] @ x[t], y[t]) * x[t]
        weights[t + 1] = w / max(1, np.linalg.norm(w) / radius)
    return OnlineRun(x, y, loss, radius, weights)


def _leaders(x: Array, y: Array, loss: str, strength: float, radius: float) -> tuple[Array, Array]:
    T, d = x.shape
    task = f"Finding the best predictor for {T:,} rows of {d:,} features"
    if d > _MOST_FEATURES:
        raise InputError(f"{task} is too much: the limit is {_MOST_FEATURES} features.")
    if loss == "logistic" and (T > _MOST_LOGISTIC_ROWS or T * d > _MOST_LOGISTIC_CELLS):
        raise InputError(
            f"{task} is too much: under logistic loss the limits are {_MOST_LOGISTIC_ROWS:,} rows "
            f"and {_MOST_LOGISTIC_CELLS:,} numbers. gradient_descent's losses have no limit."
        )
    fits_in_memory(task, 4 * T * d * (d + 2))
    sizes = abs(x).max(axis=0)
    if len(tiny := np.flatnonzero((sizes > 0) & (sizes < 1e-6 * sizes.max()))):
        raise InputError(
            f"Feature {sizes.argmax() + 1} is over a million times the size of feature "
            f"{tiny[0] + 1}, so it would be lost in rounding. Rescale the columns to similar sizes."
        )
    return leaders(x, y, _LOSSES[loss], strength, radius)


def checked_examples(
    features: Any, labels: Any, loss: str, radius: float
) -> tuple[Array, Array, float]:
    one_of("loss", loss, _LOSSES)
    x, y = _columns(features, "Features", "feature"), _columns(labels, "Labels", "label")
    if y.shape != (len(x), 1):
        raise InputError(
            f"There are {len(x):,} rows of features, so the labels must be one column of "
            f"{len(x):,} numbers, not shape {y.shape}."
        )
    if loss == "logistic" and len(bad := np.flatnonzero((y != 0) & (y != 1))):
        raise InputError(
            f"Under logistic loss a label is 0 or 1, but row {bad[0] + 1} has {y[bad[0], 0]:g}."
        )
    return x, y[:, 0], number("radius", radius, 1 / _LARGEST, _LARGEST)


def _columns(table: Any, what: str, column: str) -> Array:
    """Finite numbers with a row per round. A flat list is one column."""
    names = None
    if not hasattr(table, "columns") and not isinstance(table, dict):
        table = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
        table = table[:, None] if table.ndim == 1 else table
        if table.ndim != 2 or table.size == 0:
            raise InputError(f"{what} must have a row per round, not shape {table.shape}.")
        names = [f"{column} {j + 1}" for j in range(table.shape[1])]
    values, _ = read_table(table, names, what)
    if (largest := abs(values).max()) > _LARGEST:
        raise InputError(f"{what} may be as large as {_LARGEST:g}, not {largest:g}: rescale them.")
    return values
