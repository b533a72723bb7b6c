"""The picture of confidence intervals that several lessons share."""

from collections.abc import Sequence

import numpy as np

from ..._support.arrays import Array
from ...panels import kit


def draw_intervals(
    plot: kit.Plot,
    names: Sequence[str],
    estimates: Array,
    widths: Array,
    means: Array | None = None,
    estimate: str = "sample mean",
) -> None:
    """A bar for each arm's interval. An infinite one fills the plot, and has no estimate."""
    bottom, top = plot.y["range"]
    low = np.maximum(estimates - widths, 2 * bottom - top)
    high = np.minimum(estimates + widths, 2 * top - bottom)
    plot.bars(names, high - low, digits=None, hollow=True, base=low, width=0.45)
    tried = np.flatnonzero(np.isfinite(widths))
    plot.points(tried, estimates[tried], estimate, kit.INK, size=9)
    if means is not None:
        plot.on_bars(means, "true mean", "line-ew", 26)


def draw_counts(plot: kit.Plot, names: Sequence[str], counts: Array) -> None:
    plot.bars(names, counts, digits=",.0f" if len(names) <= 6 else None)
