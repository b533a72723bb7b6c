"""Test a fixed random split against the rows: each arm's share must not change along the log."""

from statistics import NormalDist

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, show

FALSE_ALARMS = 1e-4  # the level of all the tests of one log together
MOST_PARTS, LEAST_EXPECTED = 1024, 10


def check_fixed_split(arms: Array, names: tuple[str, ...], column: object) -> None:
    """Pearson's χ² test of arms against parts, with the log cut into 2, 4, 8, … equal parts.

    Each cut tests every arm alone and all arms together. `column` names the arms in the advice.
    """
    n, K, counts = len(arms), len(names), np.bincount(arms)
    finest = 2 ** int(np.log2(np.clip(n // K, 2, MOST_PARTS)))
    table = np.bincount(np.arange(n) * finest // n * K + arms, minlength=finest * K)
    limit = NormalDist().inv_cdf(1 - FALSE_ALARMS / ((K + 1) * np.log2(finest)))
    for parts in 2 ** np.arange(1, finest.bit_length()):
        # Small counts have heavier tails than χ², except in two halves, where they are symmetric.
        is_tested = (np.minimum(counts, n - counts) >= LEAST_EXPECTED * parts) | (parts == 2)
        seen = table.reshape(parts, -1, K).sum(axis=1)
        sizes, others = seen.sum(axis=1), 1 - counts / n
        expected = np.outer(sizes, counts / n)
        terms = ((seen - expected) ** 2 / expected).sum(axis=0) * is_tested
        alone = _as_normal(terms / others, parts - 1)
        together = _as_normal(terms.sum(), (parts - 1) * max(1, others @ is_tested))
        if max(alone.max(), together) > limit:
            shares, ends = seen[:, alone.argmax()] / sizes, sizes.cumsum()
            low, high = (
                f"{shares[j]:.1%} of rows {ends[j] - sizes[j] + 1:,} to {ends[j]:,}"
                for j in (shares.argmin(), shares.argmax())
            )
            raise InputError(
                f"The rows contradict a fixed split: {show(names[alone.argmax()])} has {low}, but "
                f"{high}. If the rows are not in time order, sort them by time. If the split "
                "changed from day to day, pass each day's shares as bt.Log's third argument:\n"
                f'frame.groupby(["day", {column!r}]).transform("size") / '
                'frame.groupby("day").transform("size")'
            )


def _as_normal(chi_squared: Array, degrees: float) -> Array:
    """The standard normal value with the same tail, by the formula of Wilson and Hilferty."""
    variance = 2 / (9 * degrees)
    return (np.cbrt(chi_squared / degrees) - 1 + variance) / np.sqrt(variance)
