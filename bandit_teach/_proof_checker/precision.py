"""Refuse lines in which rounding could hide a difference, as it does in KL + 1e20 = 1e20."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from .._support.arrays import Array
from .expressions import Expression, Statement, parts
from .games import ARM, ROUND, RUN, Games

SPAN = 1e4  # how much larger or smaller than the exercise's own quantities a part may be
FIGURES = 4


def unmeasurable(line: Expression, own: Sequence[Expression], games: Games) -> str:
    """Why the games cannot test this line, if so. `own` are the exercise's own expressions."""
    usual = [1.0, *dict.fromkeys(part for whole in own for part in parts(whole))]
    sizes = np.array([_size(part, games) for part in usual])
    sizes[~np.isfinite(sizes) | (sizes < 1e-12)] = 1
    ordinary = np.ones(games.shape[0], bool)
    for part in dict.fromkeys(parts(line)):
        if isinstance(part, float) and part not in usual and float(f"{part:.{FIGURES}g}") != part:
            return f"{part:.15g} has more than {FIGURES} figures. Write its exact formula."
        size = _size(part, games)
        size = np.where(np.isfinite(size), size, 1)  # having no value is reported elsewhere
        tiny = size < sizes.min(axis=0) / SPAN
        if tiny.any():
            tiny &= ~_is_zero(part, games).all((RUN, ROUND, ARM))
        ordinary &= ~tiny & (size <= SPAN * sizes.max(axis=0))
    if ordinary.mean() > 0.05:
        return ""
    return (
        "Part of this line is so much larger or smaller than the terms of the claim that rounding "
        "could hide a mistake, so it cannot be checked."
    )


def is_exact(equality: Statement, sizes: list[Games]) -> bool:
    """A test to the last digits. Near a minimum, a small error in a choice hardly shows."""
    errors = ((games(equality.difference), games(equality.left)) for games in sizes)
    return all(np.quantile(abs(gap) / (1 + abs(side)), 0.95) < 1e-14 for gap, side in errors)


def _size(part: Expression, games: Games) -> Array:
    return np.broadcast_to(np.abs(games(part)).max((RUN, ROUND, ARM)), games.shape[:1])


def _is_zero(part: Expression, games: Games) -> Array:
    """Where it is truly 0, and not merely a product of small numbers."""
    if not isinstance(part, tuple):
        return games(part) == 0
    is_small = np.abs(games(part)) < 1e-12
    if part[0] in ("*", "/", "**", "exp"):
        return is_small & reduce(np.logical_or, (_is_zero(x, games) for x in part[1:]))
    return is_small
