"""LinUCB: optimism for arms whose mean is x · θ, with known features x and one unknown θ."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import fits_in_memory, number
from ..primitives import Arm, Choice, argmax, dot, matmul, matvec, outer
from .context import check_arms, read_features
from .protocol import Learner, keep

# In these formulas the runs lie on the first axis, as matrix products need.


def estimates_and_widths(x: Array, V_inverse: Array, b: Array) -> tuple[Array, Array]:
    """For each arm's features x: x · θ̂, where θ̂ = V⁻¹b, and the width √(xᵀV⁻¹x)."""
    scaled = matmul(x, V_inverse)
    return matvec(scaled, b), np.sqrt(np.maximum(dot(scaled, x), 0.0))


def updated_inverse(V_inverse: Array, x: Array) -> Array:
    """(V + xxᵀ)⁻¹, by the Sherman–Morrison formula."""
    y = matvec(V_inverse, x)
    return V_inverse - outer(y, y, 1 + dot(x, y))


@dataclass(frozen=True, eq=False)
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
        self.V_inverse = np.tile(np.eye(d) / self.ridge, (runs, 1, 1))
        self.b = np.zeros((runs, d))

    def choose(self, t: int, u: Array) -> Choice:
        x = self.x[(t - 1) % len(self.x)]
        estimate, width = estimates_and_widths(x, self.V_inverse, self.b)
        upper_bound = estimate + self.radius * width
        rounded = np.rint(1e10 * upper_bound) / 1e10  # so that a tie is a tie on any machine
        return argmax(rounded.T.copy(), u)

    def learn(self, t: int, arm: Arm, reward: Array) -> None:
        x = self.x[(t - 1) % len(self.x)][arm.number]
        self.V_inverse = updated_inverse(self.V_inverse, x)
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
        object.__setattr__(self, "features", read_features(self.features, self.ridge))

    def __repr__(self) -> str:
        shape = self.features.shape
        return f"LinUCB(features of shape {shape}, radius={self.radius}, ridge={self.ridge})"
