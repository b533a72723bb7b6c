"""LinUCB: optimism for arms whose mean is x · θ, with known features x and one unknown θ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import fits_in_memory, number
from ..primitives import Arm, Choice, argmax, dot, matmul, matvec, outer, vecmat
from .context import check_arms, read_features
from .protocol import Learner, keep

# In these formulas the runs lie on the first axis, as matrix products need. They keep a square root
# of V⁻¹ = root · rootᵀ. V⁻¹ itself would be lost to rounding if large features were nearly equal.


def estimates_and_widths(x: Array, root: Array, b: Array) -> tuple[Array, Array]:
    """For each arm's features x: x · θ̂, where θ̂ = V⁻¹b, and the width √(xᵀV⁻¹x)."""
    scaled = matmul(x, root)
    return matvec(scaled, vecmat(b, root)), np.sqrt(dot(scaled, scaled))


def updated_root(root: Array, x: Array) -> Array:
    """A root of (V + xxᵀ)⁻¹: Potter's form of the Sherman–Morrison formula."""
    scaled = vecmat(x, root)
    growth = 1 + dot(scaled, scaled)
    return root - outer(matvec(root, scaled), scaled, growth + np.sqrt(growth))


@dataclass(eq=False)
class LinUCB(Learner):
    """Pull the arm with the largest x · θ̂ + r √(xᵀV⁻¹x) (Abbasi-Yadkori, Pál and Szepesvári).

    Over the arms pulled so far, V = λI + Σ xxᵀ and θ̂ = V⁻¹ Σ x · reward.

    Parameters
    ----------
    features : arms × d, or rounds × arms × d
        At most 50,000,000 numbers, with d ≤ 1,000. The theory takes ‖x‖ ≤ 1.
    radius : float
        r ≥ 0, the radius of the confidence ellipse. With 0 the learner is greedy.
    ridge : float
        λ > 0. No feature may be larger than 10⁶ √λ, or rounding would lose the λ.

    Examples
    --------
    >>> features = np.array([[1, 0], [0, 0.9], [0.6, 0.6]])
    >>> arms = bt.Gaussian(features @ [0.3, 0.7], sigma=0)
    >>> bt.trace(bt.LinUCB(features), arms, T=12).arms
    array([0, 1, 1, 1, 1, 2, 1, 2, 1, 1, 2, 1])
    """

    features: Any
    radius: float = 1.0
    ridge: float = 1.0
    name = "LinUCB"

    def reset(self, K: int, runs: int) -> None:
        arms, d = self.features.shape[-2:]
        check_arms("features", arms, K)
        fits_in_memory(f"Fitting {d:,} features in {runs:,} runs", runs * d * (K + d))
        self.x = self.features.reshape(-1, K, d)  # one round, if the features are fixed
        self.root = np.tile(np.eye(d) / np.sqrt(self.ridge), (runs, 1, 1))
        self.b = np.zeros((runs, d))

    def choose(self, t: int, u: Array) -> Choice:
        x = self.x[(t - 1) % len(self.x)]
        estimate, width = estimates_and_widths(x, self.root, self.b)
        upper_bound = estimate + self.radius * width
        rounded = np.rint(1e10 * upper_bound) / 1e10  # so that a tie is a tie on any machine
        return argmax(rounded.T.copy(), u)

    def learn(self, t: int, arm: Arm, reward: Array) -> None:
        x = self.x[(t - 1) % len(self.x)][arm.number]
        self.root = updated_root(self.root, x)
        self.b = self.b + reward[:, None] * x

    @property
    def uses_round(self) -> bool:
        return self.features.ndim == 3

    @property
    def last_round(self) -> int | None:
        return len(self.features) if self.uses_round else None

    def __post_init__(self) -> None:
        keep(self, "radius", number("radius", self.radius, high=1e50))
        keep(self, "ridge", number("ridge", self.ridge, 1e-50, 1e50))
        self.features = read_features(self.features, self.ridge)

    def __repr__(self) -> str:
        shape = self.features.shape
        return f"LinUCB(features of shape {shape}, radius={self.radius}, ridge={self.ridge})"
