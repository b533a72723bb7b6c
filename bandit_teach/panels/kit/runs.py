"""Simulations for panels: remembered, so that stepping through one never plays it again."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from contextvars import copy_context
from copy import copy
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from ... import _compiled
from ..._support.arrays import Array
from ...environments import Environment
from ...learners import Learner, is_built_in
from ...simulation import simulate, trace

Item = TypeVar("Item")
Result = TypeVar("Result")


def remembered(size: int) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """`lru_cache` for a function whose first argument is a learner, which may be changed later."""

    def decorate(function: Callable[..., Result]) -> Callable[..., Result]:
        cached = lru_cache(size)(function)

        def call(learner: Any, *rest: Any, **named: Any) -> Result:
            if not is_built_in(type(learner)):  # a reader's code can depend on anything
                return function(learner, *rest, **named)
            key = copy(learner)  # one that holds arrays, as EXP4 does, equals only itself
            return cached(key if key == learner else learner, *rest, **named)

        return call

    return decorate


# Few entries, because each keeps its environment alive and a table can be large.
simulated = remembered(8)(simulate)
traced = remembered(4)(trace)


def final_regrets(
    learner: Learner, environment: Environment, T: int, runs: int, seed: int
) -> Array:
    """Each run's last regret or pseudo-regret. With no curves to keep, this suits a sweep."""
    return simulate(learner, environment, T, runs, seed, rounds=[T]).curves[:, 0]


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, in order. Put the slowest items first.

    Only compiled loops can run at once, so without numba, as in a browser, this is a plain loop.
    """
    if not _compiled.available():
        return [function(item) for item in items]
    pool = futures.ThreadPoolExecutor(os.cpu_count())
    try:  # the context says that a panel wants no progress bar
        jobs = [pool.submit(copy_context().run, function, item) for item in items]
        return [job.result() for job in jobs]
    finally:  # an interrupt need not wait for the rest
        pool.shutdown(wait=False, cancel_futures=True)


def affordable_runs(T: int, most: int = 200, least: int = 16, pulls: float = 4e5) -> int:
    """Fewer runs for longer horizons, so that the picture keeps up with the slider."""
    return int(np.clip(pulls // T, least, most))


def lowest(names: Sequence[str], values: Array) -> list[str]:
    """The name of every value that ties for the smallest, up to rounding."""
    tied = np.isclose(values, np.min(values), rtol=1e-12, atol=1e-9)
    return [name for name, is_tied in zip(names, tied, strict=True) if is_tied]


def standard_error(sample: Array) -> Any:
    shifted = np.subtract(sample, sample[0], dtype=float)  # so that equal runs give exactly 0
    return np.std(shifted, axis=0, ddof=1) / np.sqrt(len(sample))


def mean_and_error(sample: Array, digits: int = 1) -> str:
    """The mean ± its standard error."""
    return f"{np.mean(sample):z,.{digits}f} ± {standard_error(sample):,.{digits}f}"
