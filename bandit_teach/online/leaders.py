"""The optimiser behind `online`: the best weights in a ball, for every prefix of the data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._support.arrays import Array

_PREFIXES_AT_ONCE = 128


class Loss(NamedTuple):
    """A convex function of (score, label), with its first two derivatives in the score."""

    value: Callable[[Array, Array], Array]
    slope: Callable[[Array, Array], Array]
    curvature: float | Callable[[Array], Array]


def leaders(x: Array, y: Array, loss: Loss, strength: float, radius: float) -> tuple[Array, Array]:
    """For t = 1…T: the w in the ball with the least (loss in rounds 1…t) + strength·‖w‖².

    Returns the T × d weights and the T minima.
    """
    squares = x[:, :, None] * x[:, None, :]
    ridge = 2 * strength * np.eye(x.shape[1])
    if callable(loss.curvature):
        ends = np.arange(1, len(y) + 1)
        blocks = np.split(ends, ends[_PREFIXES_AT_ONCE - 1 : -1 : _PREFIXES_AT_ONCE])
        solved = [_newton(x, y, squares, block, loss, ridge, radius) for block in blocks]
        weights, minima = zip(*solved, strict=True)
        return np.concatenate(weights), np.concatenate(minima)

    # With constant curvature the total is a quadratic, and running sums describe it exactly.
    hessians = loss.curvature * squares.cumsum(axis=0) + ridge
    slopes = (loss.slope(0 * y, y)[:, None] * x).cumsum(axis=0)
    w = _lowest_in_ball(hessians, slopes, radius)
    return w, loss.value(0 * y, y).cumsum() + np.vecdot(w, slopes + np.matvec(hessians, w) / 2)


def _newton(
    x: Array, y: Array, squares: Array, ends: Array, loss: Loss, ridge: Array, radius: float
) -> tuple[Array, Array]:
    """Newton's method on the prefixes of these lengths. Each starts at 0 and stops on its own."""
    assert callable(loss.curvature)
    x, y, squares = x[: ends[-1]], y[: ends[-1]], squares[: ends[-1]]
    past = np.arange(len(y)) < ends[:, None]

    def total(w: Array, rows: Array) -> Array:
        return np.vecdot(loss.value(w @ x.T, y), past[rows]) + np.vecdot(w, w @ ridge) / 2

    weights, active = np.zeros((len(ends), x.shape[1])), np.arange(len(ends))
    totals = total(weights, active)
    while len(active):
        w = weights[active]
        scores = w @ x.T
        slopes = (loss.slope(scores, y) * past[active]) @ x + w @ ridge
        hessians = np.tensordot(loss.curvature(scores) * past[active], squares, 1) + ridge
        step = _lowest_in_ball(hessians, slopes - np.matvec(hessians, w), radius) - w

        # Halve each step until it leads downhill, or promises no more than rounding error.
        before, trying = totals[active], np.arange(len(active))
        noise = 1e-13 * (1 + before)
        while len(trying := trying[-np.vecdot(slopes, step)[trying] > noise[trying]]):
            rows, moved = active[trying], (w + step)[trying]
            after = total(moved, rows)
            fell = after < before[trying]
            weights[rows[fell]], totals[rows[fell]] = moved[fell], after[fell]
            trying, step = trying[~fell], step / 2
        active = active[totals[active] < before]
    return weights, totals


def _lowest_in_ball(hessians: Array, slopes: Array, radius: float) -> Array:
    """For each row, the shortest w with ‖w‖ ≤ radius that minimises slope·w + ½ w·Hw.

    It is −(H + μ)⁻¹ slope, with the least μ ≥ 0 that brings it inside the ball.
    """
    curvatures, axes = np.linalg.eigh(hessians)
    descent = -np.matvec(axes.mT, slopes)
    # Along a direction that no example has used, the gradient is only rounding error.
    flat = curvatures < 1e-13 * curvatures[:, -1:]
    descent[flat & (abs(descent) < 1e-9 * abs(descent).max(axis=1, keepdims=True))] = 0
    curvatures = np.where(descent == 0, 1, np.maximum(curvatures, 0))

    # Newton's method on 1/‖w‖ climbs to μ from below (Moré and Sorensen).
    mu = np.maximum(0, (abs(descent) / radius - curvatures).max(axis=1))
    while True:
        shifted = curvatures + mu[:, None]
        w = descent / shifted
        length = np.linalg.norm(w, axis=1)
        out = length > radius * (1 + 1e-14)
        if not out.any():
            return np.matvec(axes, w)
        unit = w[out] / length[out, None]
        mu[out] += (length[out] / radius - 1) / np.vecdot(unit, unit / shifted[out])
