"""The operations on arms × runs with which a learner's `choose` and `learn` are written.

These are NumPy's versions. numba's are in `_compiled/primitives.py`, and give the same results.
"""

from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ._support.arrays import Array, Reals
from ._support.checks import InputError

__all__ = ["Arm", "argmax", "beta", "exp", "sample", "smallest", "total", "untried_first"]

UNDERFLOW = 1e-100  # weights that sum to less than this are about to round to 0
BAD_WEIGHTS = (
    "sample needs weights of at least 0, with a positive, finite sum in each run. "
    "Before exponentiating losses, subtract smallest(losses)."
)
BAD_INDEX = (
    "argmax was given NaN. If that is 0/0 for an untried arm, pass untried_first(index, count). "
    "Otherwise look for the root or the logarithm of a negative number."
)


class Choice(NamedTuple):
    """What `choose` returns."""

    arm: Array  # runs
    probability: Array  # runs: the probability that the arm had
    scores: Array  # arms × runs: the weights or the index
    is_sampled: bool  # so the scores are weights

    def weights(self) -> Array:
        """Arms × runs: the probability that each arm had."""
        shares = self.scores if self.is_sampled else 1.0 * (self.scores == self.scores.max(axis=0))
        return shares / total(shares)


class Arm(tuple[Array, Array]):
    """One arm in each run. It picks that arm's entries from an array of arms × runs.

    `arm.number` is the array of arms that it was made from, counted from 0.

    Examples
    --------
    >>> count = np.zeros((2, 3))
    >>> count[Arm(np.array([1, 0, 1]))] += 1
    >>> count
    array([[0., 1., 0.],
           [1., 0., 1.]])
    """

    def __new__(cls, number: Array) -> Self:
        return tuple.__new__(cls, (number, _each_run(len(number))))

    @property
    def number(self) -> Array:
        return self[0]

    def __eq__(self, other: object) -> bool:
        raise InputError("arm holds one arm for each run. To compare it, use arm.number.")


_each_run, _triangle = lru_cache(maxsize=16)(np.arange), lru_cache(maxsize=16)(np.tri)


def sample(weights: Array, u: Array) -> Choice:
    """Draw an arm in each run, in proportion to its weight. `u` is uniform on [0, 1).

    Examples
    --------
    >>> sample(np.array([[1.0, 1.0], [3.0, 3.0]]), u=np.array([0.2, 0.3])).arm
    array([0, 1])
    """
    arm, sums = draw(weights, u)
    return Choice(arm, weights[arm, _each_run(len(u))] / sums, weights, True)


def argmax(index: Array, u: Array) -> Choice:
    """Choose the arm with the largest index in each run. `u` breaks ties at random.

    Examples
    --------
    >>> argmax(np.array([[1.0, 5.0], [3.0, 5.0]]), u=np.array([0.2, 0.3])).arm
    array([1, 0])
    """
    arm, ties = draw(index == index.max(axis=0), u)
    return Choice(arm, 1 / ties, index, False)


def untried_first(index: Array, count: Array) -> Array:
    """The index, made infinite for each arm whose count is 0.

    Examples
    --------
    >>> untried_first(np.array([[0.5], [np.nan]]), count=np.array([[4], [0]])).tolist()
    [[0.5], [inf]]
    """
    return index if np.count_nonzero(count) == count.size else np.where(count == 0, np.inf, index)


def total(x: Array) -> Array:
    """The sum over the first axis, such as the arms, added in order.

    Examples
    --------
    >>> total(np.array([[1.0, 2.0], [3.0, 4.0]]))
    array([4., 6.])
    """
    # NumPy's sum changes the order when it adds neighbours in memory, and so the last bit.
    return np.ascontiguousarray(x).sum(axis=0) if x.size > len(x) else x.cumsum(axis=0)[-1]


def smallest(x: Array) -> Array:
    """The minimum over the arms.

    Examples
    --------
    >>> smallest(np.array([[1.0, 4.0], [3.0, 2.0]]))
    array([1., 2.])
    """
    return x.min(axis=0)


def exp(x: Reals) -> Array:
    """eˣ, to the same last bit with or without numba.

    Importance weighting turns one different bit into other pulls within thousands of rounds.

    Examples
    --------
    >>> exp(np.array([0.0, -np.log(2)]))
    array([1. , 0.5])
    """
    return np.exp(x) if _REAL_EXP_AGREES else np.exp(x + 0j).real


# numba calls the C library, and so does NumPy's slow complex exp. Its real one may not.
_PROBE = np.linspace(-30, 0, 5000)
_REAL_EXP_AGREES = np.array_equal(np.exp(_PROBE), np.exp(_PROBE + 0j).real)


def beta(rng: np.random.Generator, a: Array, b: Array) -> Array:
    """`rng.beta(a, b)`, which numba has only for single numbers.

    Examples
    --------
    >>> beta(np.random.default_rng(0), np.ones((2, 3)), np.ones((2, 3))).shape
    (2, 3)
    """
    return rng.beta(a, b)


# ---- For the package's own use


def draw(weights: Array, u: Reals) -> tuple[Array, Array]:
    """The arm in whose part of the cumulative weights u falls, and the weights' sum."""
    if weights.ndim < 2 or weights.shape[-1] < 100:
        cumulative = weights.cumsum(axis=0)
    elif weights.dtype == bool and len(weights) <= 32:  # counts are exact in any order
        cumulative = _triangle(len(weights)) @ weights.astype(float)
    else:  # the same additions, twice as fast on long rows
        cumulative = weights.astype(float)
        for before, row in pairwise(cumulative):
            row += before
    below = cumulative[:-1] <= u * cumulative[-1]
    return np.add.reduce(below, 0, np.int16).astype(np.int64), cumulative[-1]


def underflows(weights: Array) -> Any:
    is_possible = np.count_nonzero(weights[0] + weights[-1] < 2 * UNDERFLOW)  # a quicker test
    return is_possible and total(weights).min() < UNDERFLOW


def count_pull(pulls: Array, arm: Array) -> None:
    """pulls[Arm(arm)] += 1, but quicker."""
    pulls.ravel()[arm * len(arm) + _each_run(len(arm))] += 1.0


def dot(x: Array, y: Array) -> Array:
    """The dot product along the last axis. In this and the next four, runs lie on the first."""
    return np.vecdot(x, y)


def matvec(matrix: Array, x: Array) -> Array:
    return np.matvec(matrix, x)


def vecmat(x: Array, matrix: Array) -> Array:
    return np.vecmat(x, matrix)


def matmul(x: Array, matrix: Array) -> Array:
    return x @ matrix


def outer(x: Array, y: Array, divisor: Array) -> Array:
    """x yᵀ / divisor."""
    return x[..., :, None] * (y / divisor[..., None])[..., None, :]


def store(target: Array, values: Array) -> None:
    """target[:] = values, which numba takes seconds to compile."""
    target[:] = values
