"""What lesson 16's panels say about each arm of the reader's log."""

from functools import lru_cache

import numpy as np

from ..._support.arrays import Array
from ...logs import Log
from ...logs.evaluation import MOST_ABOVE, MOST_BELOW, estimate, excess, weight_sums
from ...panels import kit

MOST_LISTED, FEW_ROWS = 50, 10


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, but all of the whole part: 0.0123 or 1,432."""
    return kit.exact(round(value) if abs(value) >= 10**digits else float(f"{value:.{digits}g}"))


def strays(log: Log) -> Array:
    """The arms with very few rows, as a mistyped name has, unless small probabilities say why."""
    is_rare = log.counts < min(FEW_ROWS, log.counts.max() / FEW_ROWS)
    if log.assumes_fixed_split or not is_rare.any():
        return is_rare
    return is_rare & (excess(len(log), *weight_sums(log)) < -MOST_BELOW)


def left_out(log: Log, is_stray: Array) -> str:
    arms = [
        f"“{log.names[k]}” ({kit.counted(log.counts[k], 'row')})" for k in np.flatnonzero(is_stray)
    ]
    arms[3:] = [kit.counted(len(arms) - 3, "more arm")] * (len(arms) > 3)
    return f" The policy leaves out {kit.listed(arms)}: too few rows. Is a name mistyped?"


@lru_cache(maxsize=2)
def table(log: Log) -> tuple[list[list[str]], str]:
    """For each arm, its rows, plain average and weighted estimate; and what these assume."""
    try:
        misses = excess(len(log), *weight_sums(log))
    except ValueError:  # a replay does not need the split, and so is still shown
        return [], " The split changes along this log, so the arms' rates are not estimated."
    has_estimate = (misses >= -MOST_BELOW) & (misses <= MOST_ABOVE) & ~strays(log)
    rows = []
    for k in np.sort(np.argsort(-log.counts, kind="stable")[:MOST_LISTED]):
        result, rate = estimate(log, np.arange(log.K) == k), "no estimate"
        if has_estimate[k] and not result.warning:
            error = f" ± {number(result.standard_error, 2)}" if len(log) > 1 else ""
            rate = number(result.estimate) + error
        count = kit.counted(log.counts[k], "row")
        rows.append([f"always “{log.names[k]}”", count, number(log.means[k]), rate])
    words = f" The table lists the {MOST_LISTED} arms shown most." * (log.K > MOST_LISTED)
    if not log.assumes_fixed_split:
        return rows, f"{words} The arms' rates are weighted by the logged probabilities."
    words += " No probabilities were given, so the arms' rates assume a fixed random split."
    return rows, words + " The rows are sorted by arm, so that could not be tested." * log.is_sorted
