"""The primitives again, for numba: loops with the runs innermost. No algorithm is written here."""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
from numba import njit, types
from numba.extending import overload

from .. import primitives
from .._support.arrays import Array
from ..primitives import BAD_INDEX, BAD_WEIGHTS, UNDERFLOW, Choice

_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
OPTIONS: dict[str, Any] = {"jit_options": _INNER, "strict": False}
WRONG_SHAPE = "An array has the wrong shape. One that `arm` picks from must be arms × runs."


def replaces(original: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        overload(original, **OPTIONS)(wraps(function)(lambda *_: function))
        return original

    return register


class CompiledArm(NamedTuple):
    number: Array
    not_an_index: float  # or numba would use its own indexing, which is slow or missing


@replaces(primitives.Arm)
def _arm(number: Array) -> CompiledArm:
    return CompiledArm(number, 0.0)


@njit(inline="always")
def _row(array: Array, number: int) -> Any:
    if np.uint64(number) >= np.uint64(len(array)):  # numba would read outside the array
        raise ValueError("The numbers in an Arm must be from 0 to K − 1.")
    return np.uint64(number)


def _is_arm(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is CompiledArm


@overload(operator.getitem, **OPTIONS)
def _get(array: Any, arm: Any) -> Any:
    def get(array: Array, arm: CompiledArm) -> Array:
        if array.shape[1] != len(arm.number):
            raise ValueError(WRONG_SHAPE)
        values = np.empty(len(arm.number), array.dtype)
        for r in range(len(values)):
            values[r] = array[_row(array, arm.number[r]), r]
        return values

    return get if _is_arm(arm) and isinstance(array, types.Array) and array.ndim == 2 else None


@overload(operator.setitem, **OPTIONS)
def _set(array: Any, arm: Any, values: Any) -> Any:
    def set_each(array: Array, arm: CompiledArm, values: Array) -> None:
        if not array.shape[1] == len(arm.number) == len(values):
            raise ValueError(WRONG_SHAPE)
        for r in range(len(values)):
            array[_row(array, arm.number[r]), r] = values[r]

    def set_all(array: Array, arm: Any, values: float) -> None:
        array[arm] = np.full(len(arm.number), values)

    if _is_arm(arm) and isinstance(array, types.Array) and array.ndim == 2:
        return set_each if isinstance(values, types.Array) else set_all
    return None


@replaces(primitives.store)
def _store(target: Array, values: Array) -> None:
    for i in range(len(target)):
        target[i] = values[i]


@replaces(primitives.total)
def _total(x: Array) -> Array:
    rows = np.ascontiguousarray(x).reshape(len(x), -1)
    sums = np.zeros(rows.shape[1])
    for k in range(len(rows)):
        for r in range(len(sums)):
            sums[r] += rows[k, r]
    return sums.reshape(x.shape[1:])


@replaces(primitives.underflows)
def _underflows(weights: Array) -> bool:
    sums, found = primitives.total(weights), False
    for r in range(len(sums)):
        found |= sums[r] < UNDERFLOW
    return found


@replaces(primitives.smallest)
def _smallest(x: Array) -> Array:
    least = np.full(x.shape[1], np.inf)
    for k in range(len(x)):
        for r in range(len(least)):
            least[r] = min(least[r], x[k, r])
    return least


@replaces(primitives.sample)
def _sample(weights: Array, u: Array) -> Choice:
    (K, runs), sums = weights.shape, primitives.total(weights)
    arm, cumulative, is_good = np.zeros(runs, np.int64), np.zeros(runs), True
    for k in range(K):
        for r in range(runs):
            cumulative[r] += weights[k, r]
            arm[r] += cumulative[r] <= u[r] * sums[r]
            is_good &= weights[k, r] >= 0
    for r in range(runs):
        sums[r] = weights[np.uint64(min(arm[r], K - 1)), r] / sums[r]
        is_good &= sums[r] > 0
    if not is_good:
        raise ValueError(BAD_WEIGHTS)
    return Choice(arm, sums, weights, True)


@replaces(primitives.argmax)
def _argmax(index: Array, u: Array) -> Choice:
    # Find a leader and count the leaders. With no branches, several runs go at once.
    (K, runs), is_good = index.shape, True
    best, ties, arm = np.full(runs, -np.inf), np.zeros(runs), np.zeros(runs, np.int64)
    for k in range(K):
        for r in range(runs):
            value, record, tied, leader = index[k, r], best[r], ties[r], arm[r]
            best[r] = value if value > record else record
            ties[r] = 1.0 if value > record else tied + (1.0 if value == record else 0.0)
            arm[r] = k if value > record else leader
            is_good &= value == value
    if not is_good:
        raise ValueError(BAD_INDEX)
    for r in range(runs):
        if ties[r] > 1:  # walk past a random number of the leaders
            to_pass, arm[r] = int(u[r] * ties[r]), 0
            for k in range(K):
                to_pass -= index[k, r] == best[r]
                arm[r] += to_pass >= 0
            ties[r] = 1 / ties[r]
    return Choice(arm, ties, index, False)


@replaces(primitives.untried_first)
def _untried_first(index: Array, count: Array) -> Array:
    counts, any_untried = count.ravel(), False
    for i in range(len(counts)):
        any_untried |= counts[i] == 0
    if not any_untried:
        return index
    result = index.copy()
    for k in range(len(count)):
        for r in range(count.shape[1]):
            result[k, r] = np.inf if count[k, r] == 0 else index[k, r]
    return result


@replaces(primitives.exp)
def _exp(x: Array) -> Array:
    return np.exp(x)


@replaces(primitives.beta)
def _beta(rng: np.random.Generator, a: Array, b: Array) -> Array:
    draws = np.empty(a.shape)
    for k in range(len(a)):
        for r in range(a.shape[1]):
            draws[k, r] = rng.beta(a[k, r], b[k, r])
    return draws


@replaces(primitives.dot)
def _dot(x: Array, y: Array) -> Array:
    sums, d = np.zeros(x.shape[:-1]), x.shape[-1]
    flat, left, right = sums.ravel(), x.ravel(), y.ravel()
    for i in range(len(flat)):
        start = i * d % len(right)  # all the runs may share y
        for j in range(d):
            flat[i] += left[i * d + j] * right[start + j]
    return sums


@replaces(primitives.matvec)
def _matvec(matrix: Array, x: Array) -> Array:
    product = np.zeros(matrix.shape[:2])
    for r in range(len(matrix)):
        for i in range(matrix.shape[1]):
            for j in range(matrix.shape[2]):
                product[r, i] += matrix[r, i, j] * x[r, j]
    return product


@replaces(primitives.outer)
def _outer(x: Array, y: Array, divisor: Array) -> Array:
    product = np.empty((len(x), x.shape[1], y.shape[1]))
    for r in range(len(x)):
        for i in range(x.shape[1]):
            for j in range(y.shape[1]):
                product[r, i, j] = x[r, i] * (y[r, j] / divisor[r])
    return product


@replaces(primitives.matmul)
def _matmul(x: Array, matrix: Array) -> Array:
    product = np.zeros((len(matrix), len(x), matrix.shape[2]))
    for r in range(len(matrix)):
        for k in range(len(x)):
            for i in range(matrix.shape[1]):
                for j in range(matrix.shape[2]):
                    product[r, k, j] += x[k, i] * matrix[r, i, j]
    return product
