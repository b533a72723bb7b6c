"""Play a reader's `Learner` for a few rounds in NumPy, to find mistakes that raise no error."""

import numpy as np

from ..environments import Environment
from ..learners import FullInformation, Learner, is_built_in, new_state
from ..learners.state import choose, learn
from ..primitives import Arm

ROUNDS = 40


def rehearse(learner: Learner, environment: Environment, T: int) -> None:
    if is_built_in(type(learner)) or isinstance(learner, FullInformation):
        return
    K, name = environment.K, type(learner).__name__
    rounds, runs = min(T, min(K, 100) + ROUNDS), 2 + (K == 2)  # unlike K, so that shapes differ
    u, feedback = np.random.default_rng(0).random((2, rounds, runs))
    together = _first_run(learner, K, T, u, feedback.round())
    if learner.uses_rng:  # its draws depend on how many runs there are
        return
    if not np.array_equal(together, _first_run(learner, K, T, u, feedback.round())):
        raise ValueError(
            f"{name} played the same game twice and chose differently, so a seed would not repeat "
            "its runs. Give choose a parameter rng, and draw from that in place of np.random. "
            "Keep all that it remembers in self, and set that in reset."
        )
    if not np.allclose(together, _first_run(learner, K, T, u[:, :1], feedback[:, :1].round())):
        raise ValueError(
            f"{name} mixes different runs: a run chose differently when it was played alone. Its "
            "arrays are arms × runs, so reduce them with axis=0, as in self.count.sum(axis=0)."
        )


def _first_run(learner: Learner, K: int, T: int, u: np.ndarray, feedback: np.ndarray) -> np.ndarray:
    """Rounds × arms: the first run's index or weights."""
    rng, scores = np.random.default_rng(0), []
    state = new_state(learner, K, T, u.shape[1], np.random.default_rng(1))
    with np.errstate(divide="ignore", invalid="ignore"):
        for t, (uniforms, values) in enumerate(zip(u, feedback, strict=True), 1):
            choice = choose(state, t, uniforms.copy(), rng)
            scores.append((choice.weights() if choice.is_sampled else choice.scores)[:, 0].copy())
            learn(state, t, Arm(choice.arm), values.copy(), choice.probability)
    return np.array(scores)
