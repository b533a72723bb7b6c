"""Check, in every round of the real game, that a reader's `Learner` keeps its runs apart."""

import copy
import pickle
from contextlib import suppress
from random import Random
from typing import Any

import numpy as np
from numpy.random import Generator, RandomState

from .._support.arrays import Array
from .._support.checks import InputError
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
        self.has_parted = False  # by rounding
        self.draws = SharedDraws(rng, runs, self.few)
        super().__init__(learner, K, T, runs, self.draws.leader)
        self.twin = CheckedInPlay(learner, K, T, len(self.few), self.draws.follower)
        # A generator of its own cannot be followed.
        self.draws.is_lost |= any(x is not self.draws.leader for x in _generators(self.state))

    def choose(self, t: int, u: Array, rng: Generator) -> Choice:
        is_watched = self.draws.are_in_step()
        choice = super().choose(t, u, self.draws.leader)
        if is_watched:
            again = self.twin.choose(t, u[self.few], self.draws.follower)
            if self.draws.are_in_step() and not self.differed and self._differ(choice, again):
                self.differed = t
            if self.differed and not self.draws.is_lost and t == min(self.differed + _WAIT, self.T):
                raise self._refusal(self.differed)
        return choice

    def learn(self, t: int, arm: Arm, feedback: Array, probability: Array) -> None:
        is_probed = self.draws.is_lost and not self.has_parted and t.bit_count() == 1  # 1, 2, 4, …
        expected = self._first_run_after(t, arm, feedback, probability) if is_probed else {}
        super().learn(t, arm, feedback, probability)
        if not self.draws.is_lost:
            few = self.few
            self.twin.learn(t, Arm(arm.number[few]), feedback[few], probability[few])
        for name, column in expected.items():
            if not np.allclose(getattr(self.state, name)[:, 0], column, equal_nan=True):
                raise self._refusal(t)

    def _first_run_after(
        self, t: int, arm: Arm, feedback: Array, probability: Array
    ) -> dict[str, Array]:
        """What the first run would learn if all were like it. This needs no draws to be in step.

        It is empty if `learn` draws, or refuses such feedback, or if arms look like runs.
        """
        (K, runs), first = self.shape, np.zeros(len(feedback), int)
        with suppress(Exception):
            self.twin.state = alike = copy.deepcopy(self.state)
            before = pickle.dumps(_generators(alike))
            self.twin.learn(t, Arm(arm.number[first]), feedback[first], probability[first])
            if runs != K and pickle.dumps(_generators(alike)) == before:
                arrays = {name: x for name, x in vars(alike).items() if isinstance(x, np.ndarray)}
                return {name: 1.0 * x[:, 0] for name, x in arrays.items() if x.shape == self.shape}
        return {}

    def _differ(self, choice: Choice, again: Choice) -> bool:
        among, alone = choice.scores.take(self.few, axis=1), again.scores
        if (among == alone).all():
            return False
        if choice.is_sampled:  # only the weights' ratios matter
            among, alone = among / among.sum(axis=0), alone / alone.sum(axis=0)
        if np.allclose(among, alone, 1e-9, 1e-12) and (choice.arm[self.few] == again.arm).all():
            return False
        # A small difference is rounding that has begun to grow. After that, nothing can be said.
        self.has_parted = self.draws.is_lost = np.allclose(among, alone, 1e-5, 1e-8)
        return True

    def _refusal(self, t: int) -> InputError:
        return InputError(
            f"In round {t:,}, a run of {self.state.name} went differently when played "
            "without the other runs. If it mixes different runs: its arrays are arms × runs, so "
            "reduce with axis=0, as in self.count.sum(axis=0), and index with arm, not arm.number. "
            "If it draws from np.random: give choose a parameter rng, and draw from that. Keep all "
            "that it remembers in self, and set that in reset."
        )


def _generators(state: Learner) -> list[Any]:
    """Those that a learner keeps, alone or in a list."""
    held = [x if isinstance(x, list | tuple) else [x] for x in vars(state).values()]
    return [x for each in held for x in each if isinstance(x, Generator | RandomState | Random)]
