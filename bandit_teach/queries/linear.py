"""Contextual bandits with one linear model for all arms.

Each array may have leading axes, along which independent runs are played side by side.
"""

from typing import Any

import numpy as np

from .._support.arrays import Array, floats
from .._support.checks import InputError, number, show, whole
from ..learners.context import MAX_FEATURES
from ..learners.lin_ucb import estimates_and_widths, updated_root

LARGEST_FEATURE = 1e7  # beyond this, rounding loses the I in I + xxᵀ


class LinearLearner:
    """Ridge regression of reward on features: θ̂ = V⁻¹b, with V = I + Σ xxᵀ and b = Σ x · reward."""

    def __init__(self, alpha: float = 0.3) -> None:
        self.alpha = number("alpha", alpha, high=1e6)
        self._root, self._b = np.empty((0, 0)), np.empty(0)  # the first features give their size

    @property
    def theta(self) -> Any:
        """The estimate θ̂, of shape (d,), or None before any features have been seen."""
        return np.matvec(self._root, np.vecmat(self._b, self._root)) if self._b.size else None

    def choose(self, features: Any) -> Any:
        """The row of `features`, of shape (arms, d), to play. A tie goes to the first."""
        # Rounded, so that a tie is a tie on every machine.
        return self._scores(self._checked(features, 2)).round(10).argmax(axis=-1)

    def learn(self, x: Any, reward: Any) -> None:
        """Take in the reward of the arm whose features, of shape (d,), were x."""
        x, rewards = self._checked(x, 1), floats(reward)
        if rewards.shape != x.shape[:-1] or not np.isfinite(rewards).all():
            raise InputError(f"reward must be one finite number, not {show(reward)}.")
        self._root = updated_root(self._root, x)
        self._b = self._b + rewards[..., None] * x

    def intervals(self, features: Any) -> tuple[Array, Array]:
        """For each row x of `features`, the estimate x·θ̂ and the half-width α√(xᵀV⁻¹x)."""
        estimates, widths = estimates_and_widths(self._checked(features, 2), self._root, self._b)
        return estimates, self.alpha * widths

    def _scores(self, features: Array) -> Array:
        raise NotImplementedError

    def _checked(self, features: Any, axes: int) -> Array:
        x = floats(features)
        if x.ndim < axes or not x.size or not np.isfinite(x).all():
            form = "a list of finite numbers" + " for each arm" * (axes == 2)
            raise InputError(f"Features must be {form}, not {show(features)}.")
        if (largest := abs(x).max()) > LARGEST_FEATURE:
            raise InputError(
                f"A feature may be as large as {LARGEST_FEATURE:g}, not {largest:g}. "
                "Divide each feature by its usual size, and start a new learner."
            )
        if not self._b.size:
            d = whole("The number of features", x.shape[-1], 1, MAX_FEATURES)
            self._root, self._b = np.eye(d), np.zeros((*x.shape[:-axes], d))
        if x.shape[-1] != (d := self._b.shape[-1]):
            raise InputError(f"This learner has {d} features, not {x.shape[-1]}.")
        return x


class LinUCB(LinearLearner):
    """Play the largest x·θ̂ + α√(xᵀV⁻¹x) (Li, Chu, Langford and Schapire, 2010).

    One θ serves all arms: θ̂ = V⁻¹b, with V = I + Σ xxᵀ and b = Σ x · reward over the arms played.

    Parameters
    ----------
    alpha : float
        α, the radius of the confidence ellipse. Lessons 12 and 18 call it r.

    Examples
    --------
    >>> learner = LinUCB(alpha=0.3)
    >>> learner.learn([0, 1], reward=1)
    >>> learner.theta.round(6).tolist()
    [0.0, 0.5]
    >>> int(learner.choose([[1, 0], [0, 1]]))  # a row of features for each arm
    1
    """

    def _scores(self, features: Array) -> Array:
        estimates, widths = estimates_and_widths(features, self._root, self._b)
        return estimates + self.alpha * widths


class LinearThompson(LinearLearner):
    """Draw θ from the normal law with mean θ̂ and covariance α²V⁻¹, and play the largest x·θ.

    θ̂ and V are those of `LinUCB`.

    Parameters
    ----------
    alpha : float
        α, the scale of the draws.
    seed : int

    Examples
    --------
    >>> learner = LinearThompson(alpha=0.3, seed=0)
    >>> for _ in range(20):
    ...     learner.learn([0, 1], reward=1)
    >>> int(learner.choose([[1, 0], [0, 1]]))  # a row of features for each arm
    1
    """

    def __init__(self, alpha: float = 0.3, seed: int = 0) -> None:
        super().__init__(alpha)
        self._rng = np.random.default_rng(whole("seed", seed, 0))

    def _scores(self, features: Array) -> Array:
        # Cholesky's root of V⁻¹, found without forming V⁻¹.
        upper: Any = np.linalg.qr(self._root.mT, mode="r")
        signs = np.sign(upper.diagonal(axis1=-2, axis2=-1))
        noise = np.vecmat(signs * self._rng.standard_normal(self._b.shape), upper)
        return np.matvec(features, self.theta + self.alpha * noise)
