"""Check, in every round of the real game, that a reader's `Learner` keeps its runs apart."""

import numpy as np
from numpy.random import Generator

from .._support.arrays import Array
from .._support.draws import SharedDraws, few_of
from ..learners import Learner
from ..learners.state import CheckedInPlay
from ..primitives import Arm, Choice

# Rounds before a refusal. Draws whose number varies can seem to be in step, but not for long.
_WAIT = 10


class WithTwin(CheckedInPlay):
    """A second copy plays a few of the runs again, without the rest. It must choose as they do."""

    def __init__(self, learner: Learner, K: int, T: int, runs: int, rng: Generator) -> None:
        self.few, self.T, self.differed = few_of(runs, K), T, 0
        self.draws = SharedDraws(rng, runs, self.few)
        super().__init__(learner, K, T, runs, self.draws.leader)
        self.twin = CheckedInPlay(learner, K, T, len(self.few), self.draws.follower)
        held = vars(self.state).values()  # a generator of its own cannot be followed
        self.draws.is_lost |= any(type(value) is Generator for value in held)

    def choose(self, t: int, u: Array, rng: Generator) -> Choice:
        is_watched = self.draws.are_in_step()
        choice = super().choose(t, u, self.draws.leader)
        if is_watched:
            again = self.twin.choose(t, u[self.few], self.draws.follower)
            if self.draws.are_in_step() and not self.differed and self._differ(choice, again):
                self.differed = t
            if self.differed and not self.draws.is_lost and t == min(self.differed + _WAIT, self.T):
                raise self._refusal()
        return choice

    def learn(self, t: int, arm: Arm, feedback: Array, probability: Array) -> None:
        super().learn(t, arm, feedback, probability)
        if not self.draws.is_lost:
            few = self.few
            self.twin.learn(t, Arm(arm.number[few]), feedback[few], probability[few])

    def _differ(self, choice: Choice, again: Choice) -> bool:
        among, alone = choice.scores.take(self.few, axis=1), again.scores
        if (among == alone).all():
            return False
        if choice.is_sampled:  # only the weights' ratios matter
            among, alone = among / among.sum(axis=0), alone / alone.sum(axis=0)
        if np.allclose(among, alone, 1e-9, 1e-12) and (choice.arm[self.few] == again.arm).all():
            return False
        # A small difference is rounding that has begun to grow. After that, nothing can be said.
        self.draws.is_lost = np.allclose(among, alone, 1e-5, 1e-8)
        return True

    def _refusal(self) -> ValueError:
        return ValueError(
            f"In round {self.differed:,}, a run of {self.state.name} chose differently when played "
            "without the other runs. If it mixes different runs: its arrays are arms × runs, so "
            "reduce with axis=0, as in self.count.sum(axis=0), and index with arm, not arm.number. "
            "If it draws from np.random: give choose a parameter rng, and draw from that. Keep all "
            "that it remembers in self, and set that in reset."
        )
