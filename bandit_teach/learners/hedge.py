"""Hedge: exponential weights, with every loss in sight."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, number
from ..primitives import UNDERFLOW, exp, smallest, store, total, underflows
from .protocol import FullInformation, keep


def exponential_weights(total_loss: Array, eta: float) -> Array:
    # Subtracting the leader's loss changes no ratio, and keeps one weight at 1: never 0/0.
    weights = exp(-eta * (total_loss - smallest(total_loss)))
    return weights / total(weights)


def hedge_rate(T: int, K: int) -> float:
    return math.sqrt(8 * math.log(K) / T)


@dataclass(unsafe_hash=True)
class Hedge(FullInformation):
    """Play weights in proportion to exp(−η · loss so far), and pay the dot loss.

    Parameters
    ----------
    eta : float, optional
        The learning rate η ≥ 0. By default it is the theorem's √(8 ln K / T).

    Examples
    --------
    >>> run = bt.trace(bt.Hedge(eta=np.log(3)), bt.LossTable([[0, 1], [0, 1]]))
    >>> run.weights
    array([[0.5 , 0.5 ],
           [0.75, 0.25]])
    """

    eta: Any = None
    name = "Hedge"

    def reset(self, K: int, T: int, runs: int) -> None:
        if self.eta is None:
            self.eta = hedge_rate(T, K)
        self.total_loss = np.zeros((K, runs))

    def choose(self) -> Array:
        return exponential_weights(self.total_loss, self.eta)

    def learn(self, loss: Array) -> None:
        self.total_loss += loss

    def __post_init__(self) -> None:
        check_rate(self)


# ---- What the learners with exponential weights share


def avoid_underflow(weights: Array, total_loss: Array, eta: float) -> None:
    """Weights only shrink. Before a run's all round to 0, recompute them from its losses."""
    if underflows(weights):
        for run in np.flatnonzero(total(weights) < UNDERFLOW):
            store(
                weights[:, run], exponential_weights(total_loss[:, run : run + 1].copy(), eta)[:, 0]
            )


def check_rate(learner: Any) -> None:
    if learner.eta is not None:
        keep(learner, "eta", number("eta", learner.eta, high=1e100))


def horizon(T: int | None) -> int:
    if T is None:
        raise InputError(
            "EXP3 tunes η to the number of rounds. Give that, as in EXP3().start(K, T=1000), "
            "or give η, as in EXP3(eta=0.05)."
        )
    return T
