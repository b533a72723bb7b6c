"""Play a reader's `Learner` for a few rounds in NumPy, to find mistakes that raise no error."""

from weakref import WeakKeyDictionary

import numpy as np

from .._support.arrays import Array
from ..learners import FullInformation, Learner, is_built_in, new_state
from ..learners.state import choose, learn
from ..primitives import Arm

ROUNDS = 40
_passed: WeakKeyDictionary[type, tuple[int, int]] = WeakKeyDictionary()  # its K, and the rounds


def rehearse(learner: Learner, K: int, T: int) -> None:
    kind, rounds = type(learner), min(T, min(K, 100) + ROUNDS)
    if (
        not is_built_in(kind)
        and not isinstance(learner, FullInformation)
        and _passed.get(kind) != (K, rounds)
    ):
        _rehearse(learner, K, T, rounds)
        _passed[kind] = K, rounds


def _rehearse(learner: Learner, K: int, T: int, rounds: int) -> None:
    u, feedback = np.random.default_rng(0).random((2, rounds, 2 + (K == 2)))  # runs must not be K
    together = _first_run(learner, K, T, u, feedback.round())
    if learner.uses_rng:  # its draws depend on how many runs there are
        return
    if not np.array_equal(together, _first_run(learner, K, T, u, feedback.round())):
        raise ValueError(
            f"{learner.name} played the same game twice and chose differently, so a seed would not "
            "repeat its runs. Give choose a parameter rng, and draw from that in place of "
            "np.random. Keep all that it remembers in self, and set that in reset."
        )
    if not np.allclose(together, _first_run(learner, K, T, u[:, :1], feedback[:, :1].round())):
        raise ValueError(
            f"{learner.name} mixes different runs: a run chose differently when played alone. Its "
            "arrays are arms × runs, so reduce them with axis=0, as in self.count.sum(axis=0)."
        )


def _first_run(learner: Learner, K: int, T: int, u: Array, feedback: Array) -> Array:
    """Rounds × arms: the first run's index or weights."""
    rng, scores = np.random.default_rng(0), []
    state = new_state(learner, K, T, u.shape[1], np.random.default_rng(1))
    with np.errstate(divide="ignore", invalid="ignore"):
        for t, (uniforms, values) in enumerate(zip(u, feedback, strict=True), 1):
            choice = choose(state, t, uniforms.copy(), rng)
            scores.append((choice.weights() if choice.is_sampled else choice.scores)[:, 0].copy())
            learn(state, t, Arm(choice.arm), values.copy(), choice.probability)
    return np.array(scores)
