"""Follow the leader: Hedge with an infinite learning rate."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from .protocol import FullInformation


@dataclass(unsafe_hash=True)
class FollowTheLeader(FullInformation):
    """Put all weight on the expert with the least loss so far, shared equally among ties.

    Examples
    --------
    >>> bt.trace(bt.FollowTheLeader(), bt.LossTable([[0, 1], [1, 0]])).weights
    array([[0.5, 0.5],
           [1. , 0. ]])
    """

    name = "follow the leader"

    def reset(self, K: int, runs: int) -> None:
        self.total_loss = np.zeros((K, runs))

    def choose(self) -> Array:
        # Sums that differ only by rounding, like 0.1 + 0.2 and 0.3, are a tie.
        leaders = self.total_loss <= self.total_loss.min(axis=0) + 1e-9
        return leaders / leaders.sum(axis=0)

    def learn(self, loss: Array) -> None:
        self.total_loss += loss
