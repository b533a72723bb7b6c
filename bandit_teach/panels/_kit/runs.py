"""Simulations for panels: remembered, so that stepping through one never plays it again."""

from functools import lru_cache

import numpy as np

from ..._arrays import Array
from ..._simulation import simulate, trace

# Few entries, because each keeps its environment alive and a table can be large.
simulated = lru_cache(maxsize=8)(simulate)
traced = lru_cache(maxsize=4)(trace)


def affordable_runs(T: int, most: int = 200, least: int = 8, pulls: float = 4e5) -> int:
    """Fewer runs for longer horizons, so that the picture keeps up with the slider."""
    return int(np.clip(pulls // T, least, most))


def mean_and_error(sample: Array, digits: int = 1) -> str:
    """The mean ± its standard error."""
    error = np.std(sample, ddof=1) / np.sqrt(len(sample))
    return f"{np.mean(sample):z,.{digits}f} ± {error:,.{digits}f}"
