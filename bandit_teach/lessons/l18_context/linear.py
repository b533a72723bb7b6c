"""The quantities in LinUCB's proof, on one run. The ridge λ is 1."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ... import Gaussian, LinUCB, Run, trace
from ..._support.arrays import Array

DELTA = 0.05


def potential_bound(T: Array | int, d: int) -> Array:
    return 2 * d * np.log(1 + T / d)


def theory_radius(T: int, d: int) -> float:
    return float(np.sqrt(2 * np.log(1 / DELTA) + d * np.log(1 + T / d)) + 1)


def on_circle(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])


class Terms(NamedTuple):
    """Row t − 1 is what LinUCB knew before round t."""

    V: Array
    estimates: Array  # θ̂
    errors: Array  # √((θ̂ − θ)ᵀ V (θ̂ − θ)), which is at most r if the ellipse contains θ
    widths: Array  # of the arm pulled


def terms(run: Run, features: Array, theta: Array) -> Terms:
    x = np.broadcast_to(features, (run.T, *features.shape[-2:]))[np.arange(run.T), run.arms]
    outer, gains = x[:, :, None] * x[:, None, :], x * run.observed[:, None]
    V, b = np.eye(len(theta)) + outer.cumsum(axis=0) - outer, gains.cumsum(axis=0) - gains
    inverse = np.linalg.inv(V)
    estimates = np.matvec(inverse, b)
    errors = np.sqrt(np.vecdot(estimates - theta, np.matvec(V, estimates - theta)))
    widths = np.sqrt(np.vecdot(x, np.matvec(inverse, x)))
    return Terms(V, estimates, errors, widths)


@lru_cache(maxsize=4)
def fresh_arms(T: int, d: int, radius: float, seed: int) -> tuple[Run, Terms]:
    """Ten new unit vectors in every round, and noise with deviation 1."""
    features = np.random.default_rng(seed).normal(size=(T, 10, d))
    features /= np.linalg.norm(features, axis=-1, keepdims=True)
    theta = np.ones(d) / np.sqrt(d)
    run = trace(LinUCB(features, radius), Gaussian(features @ theta), seed=seed)
    return run, terms(run, features, theta)
