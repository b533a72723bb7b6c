"""A learner in a single run, for real decisions. Every argument is checked."""

import copy
import math
import threading
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from .._support.arrays import Array, generators
from .._support.checks import MAX_ARMS, MAX_ROUNDS, InputError, number, whole
from ..primitives import Arm, Choice
from .state import InPlay, arguments, in_play

_LOCK = threading.RLock()  # one for all the players, since a lock cannot be copied


class Player:
    """A learner in play, made by its `start`. It chooses arms, and learns what they gave.

    Feedback may come late, out of order, or never. A copy, by `copy.copy` or `copy.deepcopy`, plays
    on by itself with the same random numbers. Threads may share a player. But another thread may
    call `learn` between your `weights` and your `choose`, so hold a lock of your own around those.

    Examples
    --------
    >>> player = bt.EXP3(eta=0.5).start(K=2)
    >>> weights, arm = player.weights, player.choose()
    >>> _ = player.choose()  # another decision, before the first has had its answer
    >>> player.learn(arm, loss=1, probability=weights[arm])
    >>> print(player.weights[arm].round(3))  # 1 / (1 + e)
    0.269
    """

    def __init__(self, learner: Any, K: int, T: int | None, seed: int) -> None:
        self.learner, self.K = learner, whole("K", K, 1, MAX_ARMS)
        T = None if T is None else whole("T", T, 1, MAX_ROUNDS)
        _, self._uniforms, self._rng, _ = generators(whole("seed", seed, 0))
        self._in_play = in_play(learner, self.K, T, 1, self._rng)
        self._rounds = self._answers = 0
        self._losses, self._bounded = learner.learns_from == "losses", learner.needs_bounded
        self._uses_probability = "probability" in arguments(type(learner), "learn")
        self._uses_round = learner.uses_round
        # For each arm, its pulls that await feedback: (round, probability), with 0 for one unused.
        self._waiting: defaultdict[int, Counter[tuple[int, float]]] = defaultdict(Counter)

    def choose(self) -> int:
        """Play the next round, and return the arm to pull, counted from 0."""
        with _LOCK:
            choice = self._next(self._in_play, self._uniforms.random(1), self._rng)
            self._rounds += 1
            arm, probability = int(choice.arm[0]), float(choice.probability[0])
            pull = self._rounds * self._uses_round, probability * self._uses_probability
            self._waiting[arm][pull] += 1
            return arm

    def learn(
        self,
        arm: int,
        reward: float | None = None,
        *,
        loss: float | None = None,
        probability: float | None = None,
        t: int | None = None,
    ) -> None:
        """Tell the player what an arm gave.

        Parameters
        ----------
        arm : int
            The arm, from 0. Feedback beyond the choices made so far counts as a round of its own.
        reward, loss : float or bool
            One of the two; loss = 1 − reward. Both lie in [0, 1], unless the learner takes
            Gaussian arms.
        probability : float, optional
            For a weight learner, the arm's entry in `weights` when it was drawn. It is needed if
            the arm has unanswered draws that had different probabilities.
        t : int, optional
            For a learner whose advice or features change, the round of the pull, from 1. It is
            needed if the arm has several unanswered pulls.
        """
        arm = whole("arm", arm, 0, self.K - 1)
        if (reward is None) == (loss is None):
            raise InputError("Give one of reward and loss: learn(arm, 1) or learn(arm, loss=0).")
        name, given = ("reward", reward) if loss is None else ("loss", loss)
        assert given is not None
        given = int(given) if isinstance(given, bool | np.bool_) else given
        value = number(name, given, *((0, 1) if self._bounded else (-math.inf,)))
        feedback = np.array([1.0 - value if (loss is None) == self._losses else value])
        if probability is not None:
            probability = number("probability", probability, 1e-100, 1)
        with _LOCK:
            if t is not None:
                t = whole("t", t, 1, min(self._rounds + 1, self.learner.last_round or math.inf))
            t, probability = self._answered(arm, t, probability)
            self._in_play.learn(t, Arm(np.array([arm])), feedback, np.array([probability]))
            self._answers += 1
            self._rounds = max(self._rounds, self._answers)

    @property
    def weights(self) -> Array | None:
        """The probability of each arm in the next `choose`.

        An index learner shares it among the arms that tie for the lead. It is None where the
        learner is random in another way, as Thompson sampling and ε-greedy are.
        """
        if self.learner.uses_rng:
            return None
        with _LOCK:  # choosing may change the state, so a copy chooses
            values = vars(self._in_play.state).values()
            fixed = [x for x in values if isinstance(x, np.ndarray) and not x.flags.writeable]
            fixed += vars(self.learner).values()
            twin = copy.deepcopy(self._in_play, {id(value): value for value in fixed})
            return self._next(twin, np.zeros(1), self._rng).weights()[:, 0]

    def _next(self, learner: InPlay, u: Array, rng: np.random.Generator) -> Choice:
        self._check_round()
        with np.errstate(divide="ignore", invalid="ignore"):  # an untried arm's index
            return learner.choose(self._rounds + 1, u, rng)

    def _check_round(self) -> None:
        if self._rounds == self.learner.last_round:
            raise InputError(
                f"{self.learner.name} was given {self._rounds:,} rounds, and has played them all."
            )

    def _answered(self, arm: int, t: int | None, probability: float | None) -> tuple[int, float]:
        """The round and the probability of the pull that is now answered."""
        waiting = self._waiting[arm]
        t, probability = t if self._uses_round else 0, probability if self._uses_probability else 0
        pulls = waiting.keys() if not t else [pull for pull in waiting if pull[0] == t]
        if not pulls:  # it was not chosen, so it counts as a pull made now
            if t is None:
                self._check_round()
            if probability is None:
                weights = self.weights
                probability = 0 if weights is None else weights[arm]
                if probability == 0:
                    raise InputError(f"Arm {arm} has weight 0, so it cannot have been drawn.")
            return t or self._rounds + 1, probability
        if len(pulls) > 1 and t is None:
            raise InputError(
                f"Arm {arm} has unanswered pulls from several rounds. Say which round this "
                f"feedback belongs to, as in learn({arm}, reward, t={next(iter(pulls))[0]})."
            )
        if len(pulls) > 1 and probability is None:
            raise InputError(
                f"Arm {arm} has unanswered draws that had different probabilities. Keep "
                "player.weights from before each choose, and pass probability=weights[arm]."
            )
        pull = t or 0, probability or 0
        if pull not in waiting:  # the probability was left out, or rounded
            pull = min(pulls, key=lambda other: abs(other[1] - (probability or 0)))
        waiting[pull] -= 1
        if not waiting[pull]:
            del waiting[pull]
        return pull[0] or self._rounds, probability or pull[1]

    def __copy__(self) -> "Player":
        with _LOCK:
            return copy.deepcopy(self)  # a shallow copy would share what the two learn

    def __repr__(self) -> str:
        return f"<{self.learner.name} on {self.K:,} arms, before round {self._rounds + 1:,}>"
