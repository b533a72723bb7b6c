"""The primitives again, for numba: loops with the runs innermost. No algorithm is written here."""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from .. import primitives
from .._support.arrays import Array
from .._support.checks import InputError
from ..primitives import BAD_INDEX, BAD_WEIGHTS, UNDERFLOW, Choice

_INNER = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
OPTIONS: dict[str, Any] = {"jit_options": _INNER | {"forceinline": True}, "strict": False}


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


def _is_arm(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is CompiledArm


@overload(operator.getitem, **OPTIONS)
def _get(array: Any, arm: Any) -> Any:
    def get(array: Array, arm: CompiledArm) -> Array:
        values = np.empty(len(arm.number), array.dtype)
        for r in range(len(values)):
            values[r] = array[np.uint64(arm.number[r]), r]
        return values

    return get if _is_arm(arm) else None


@overload(operator.setitem, **OPTIONS)
def _set(array: Any, arm: Any, values: Any) -> Any:
    def put(array: Array, arm: CompiledArm, values: Array) -> None:
        for r in range(len(values)):
            array[np.uint64(arm.number[r]), r] = values[r]

    return put if _is_arm(arm) else None


@replaces(primitives.count_pull)
def _count_pull(pulls: Array, arm: Array) -> None:
    for r in range(len(arm)):
        pulls[np.uint64(arm[r]), r] += 1.0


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
    is_possible = False  # this test is quicker
    for r in range(weights.shape[1]):
        is_possible |= weights[0, r] + weights[-1, r] < 2 * UNDERFLOW
    return is_possible and primitives.total(weights).min() < UNDERFLOW


@replaces(primitives.smallest)
def _smallest(x: Array) -> Array:
    least = np.full(x.shape[1], np.inf)
    for k in range(len(x)):
        for r in range(len(least)):
            least[r] = min(least[r], x[k, r])
    return least


@replaces(primitives.sample)
def _sample(weights: Array, u: Array) -> Choice:
    (K, runs), is_good = weights.shape, True
    cumulative, arm, drawn = np.empty((K + 1, runs)), np.zeros(runs, np.int64), np.empty(runs)
    for r in range(runs):
        cumulative[0, r] = 0
    for k in range(K):
        for r in range(runs):
            cumulative[k + 1, r] = cumulative[k, r] + weights[k, r]
            is_good &= weights[k, r] >= 0
    for r in range(runs):
        drawn[r] = u[r] * cumulative[K, r]
    for k in range(1, K):
        for r in range(runs):
            arm[r] += cumulative[k, r] <= drawn[r]
    for r in range(runs):
        drawn[r] = weights[np.uint64(arm[r]), r]
    for r in range(runs):
        drawn[r] /= cumulative[K, r]
        is_good &= drawn[r] > 0
    if not is_good:
        raise InputError(BAD_WEIGHTS)
    return Choice(arm, drawn, weights, True)


@replaces(primitives.argmax)
def _argmax(index: Array, u: Array) -> Choice:
    # With no branches, several runs go at once. Adding 0.0 avoids a slow conditional store.
    K, runs = index.shape
    best, arm, probability = np.full(runs, -np.inf), np.full(runs, -K), np.ones(runs)
    for k in range(K):
        for r in range(runs):
            best[r] = max(best[r], index[k, r]) + 0.0
    for k in range(K):
        for r in range(runs):
            arm[r] += 0 if index[k, r] < best[r] else K + k
    for r in range(runs):
        if arm[r] >= K:  # so there are several leaders: walk past a random number of them
            ties = 0
            for k in range(K):
                if np.isnan(index[k, r]):
                    raise InputError(BAD_INDEX)
                ties += index[k, r] == best[r]
            to_pass, arm[r], probability[r] = int(u[r] * ties), 0, 1 / ties
            for k in range(K):
                to_pass -= index[k, r] == best[r]
                arm[r] += to_pass >= 0
    return Choice(arm, probability, index, False)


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


@overload(primitives.exp, **OPTIONS)
def _exp(x: Any) -> Any:
    def of_a_row(x: Array) -> Array:
        result = np.ones(len(x))
        for r in range(len(x)):
            if x[r]:  # most losses are 0, and this saves the call
                result[r] = np.exp(x[r])
        return result

    return of_a_row if getattr(x, "ndim", 0) == 1 else lambda x: np.exp(x)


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
        for j in range(d):
            flat[i] += left[i * d + j] * right[i * d + j]
    return sums


@replaces(primitives.matvec)
def _matvec(matrix: Array, x: Array) -> Array:
    product = np.zeros(matrix.shape[:2])
    for r in range(len(matrix)):
        for i in range(matrix.shape[1]):
            for j in range(matrix.shape[2]):
                product[r, i] += matrix[r, i, j] * x[r, j]
    return product


@replaces(primitives.vecmat)
def _vecmat(x: Array, matrix: Array) -> Array:
    return primitives.matvec(matrix.transpose(0, 2, 1), x)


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
