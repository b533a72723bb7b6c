"""One learner in two worlds of Bernoulli arms, P and Q, by exact sums."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._support.arrays import Array, generators
from ..._support.checks import InputError, whole
from ...environments import Bernoulli
from ...learners import FullInformation, Learner, as_learner
from ...learners.state import in_play
from ...primitives import Arm

__all__ = ["Histories", "divergence", "histories"]

MOST_ROUNDS, MOST_HISTORIES = 12, 300_000


@dataclass(frozen=True, eq=False)
class Histories:
    """All H histories that a learner can have. They are the same in every world.

    Attributes
    ----------
    arms, rewards : arrays of int, shape (H, T)
    pulls : array of int, shape (H, K)
    choices : array, shape (H,)
        The product of the learner's chances of making each of the history's pulls.
    exact : bool
        False if the learner does not tell its chances. Its random numbers were then held fixed.

    Examples
    --------
    >>> from bandit_teach import UCB
    >>> every = histories(UCB(), K=2, T=1)
    >>> every.arms[:, 0].tolist(), every.rewards[:, 0].tolist()
    ([0, 0, 1, 1], [0, 1, 0, 1])
    >>> every.law([0.6, 0.5]).tolist()
    [0.2, 0.3, 0.25, 0.25]
    """

    arms: Array = field(repr=False)
    rewards: Array = field(repr=False)
    pulls: Array = field(repr=False)
    choices: Array = field(repr=False)
    exact: bool

    def law(self, means: Any) -> Array:
        """Each history's probability, of shape (H,), when the K arms have these means."""
        mu, K = Bernoulli(means).means, self.pulls.shape[1]
        if len(mu) != K:
            raise InputError(f"These histories have {K} arms, so give {K} means, not {len(mu)}.")
        return self.choices * np.array([1 - mu, mu])[self.rewards, self.arms].prod(axis=1)


def histories(learner: Any, K: int, T: int, seed: int = 0) -> Histories:
    """List every sequence of T pulls and rewards that a learner can meet on K Bernoulli arms.

    Parameters
    ----------
    learner
        Any bandit learner that `simulate` takes, your own included.
    K, T : int
        T is at most 12. There may be up to (2K)ᵀ histories, and the limit is 300,000.
    seed : int
        It fixes the random numbers of a learner that does not tell its chances, such as Thompson
        sampling or a class of your own. So fixed, that is one more learner.

    Examples
    --------
    >>> from bandit_teach import UCB
    >>> every = histories(UCB(alpha=1), K=2, T=6)
    >>> (every.law([0.6, 0.5]) @ every.pulls).round(4).tolist()  # the expected pulls
    [3.1798, 2.8202]
    """
    learner, seed = as_learner(learner), whole("seed", seed, 0)
    K, T = whole("K", K, 1, 100), whole("T", T, 1, MOST_ROUNDS)
    if isinstance(learner, FullInformation):
        raise InputError(f"{learner.name} sees every arm. Use a bandit learner, such as EXP3().")
    exact = not learner.uses_rng
    arms, rewards, choices = np.empty((1, 0), int), np.empty((1, 0), int), np.ones(1)
    for t in range(1, T + 1):
        # To meet the same random numbers, each history must be played alone.
        groups = [slice(None)] if exact else [slice(h, h + 1) for h in range(len(arms))]
        weights = np.vstack(
            [_next_weights(learner, K, T, seed, arms[g], rewards[g]) for g in groups]
        )
        # Any less might round to 0 in one world only.
        possible = choices[:, None] * weights > 1e-200
        parent, arm = np.repeat(possible.nonzero(), 2, axis=1)  # once for each reward
        if len(arm) > MOST_HISTORIES:
            raise InputError(
                f"Round {t} brings {len(arm):,} histories; the limit is {MOST_HISTORIES:,}. "
                f"Lower T to {t - 1}."
            )
        arms = np.column_stack([arms[parent], arm])
        rewards = np.column_stack([rewards[parent], np.arange(len(arm)) % 2])
        choices = choices[parent] * weights[parent, arm]
    pulls = np.column_stack([(arms == k).sum(axis=1) for k in range(K)])
    return Histories(arms, rewards, pulls, choices, exact)


def _next_weights(
    learner: Learner, K: int, T: int, seed: int, arms: Array, rewards: Array
) -> Array:
    """Histories × K: the learner's chance of pulling each arm next. Each history is one run."""
    _, uniforms, rng, _ = generators(seed)
    playing = in_play(learner, K, T, len(arms), rng)
    feedback = 1.0 * (rewards if learner.learns_from == "rewards" else 1 - rewards)
    with np.errstate(divide="ignore", invalid="ignore"):  # an untried arm's index
        choice = playing.choose(1, uniforms.random(len(arms)), rng)
        for t, (arm, told) in enumerate(zip(arms.T, feedback.T, strict=True), 1):
            playing.learn(t, Arm(arm), told, choice.weights()[Arm(arm)])
            choice = playing.choose(t + 1, uniforms.random(len(arms)), rng)
    return np.eye(K)[choice.arm] if learner.uses_rng else choice.weights().T


def divergence(p: Any, q: Any) -> float:
    """The Kullback–Leibler divergence Σ p ln(p/q), with 0 for each term in which p is 0.

    Parameters
    ----------
    p, q : arrays, shape (H,)
        Two laws on the same outcomes.

    Examples
    --------
    >>> round(divergence([0.5, 0.5], [0.3, 0.7]), 4)
    0.0872
    """
    p, q = np.asarray(p, float), np.asarray(q, float)
    if p.shape != q.shape or not all((x >= 0).all() and np.isclose(x.sum(), 1) for x in (p, q)):
        raise InputError(
            "p and q must be equally long lists of probabilities that each sum to 1. "
            "For a coin with mean m, give [1 - m, m]."
        )
    with np.errstate(divide="ignore"):  # what P allows and Q does not is infinite evidence
        return max(0.0, float(p[p > 0] @ np.log(p[p > 0] / q[p > 0])))


def best_tests(p: Array, q: Array) -> tuple[Array, Array]:
    """P(A) and Q(not A), as A takes in the histories in the order of how much they favour Q."""
    order = np.argsort(np.arctan2(p, q))
    return np.append(0, p[order].cumsum()), 1 - np.append(0, q[order].cumsum())


# ---- Long games, in which arm 1 is the same in both worlds. Arm 2 is worse in P and better in Q.
#
# Arm 1 teaches nothing, so a learner may as well pull arm 2 until it gives up on it for good.


def evidence(n: Any, successes: Any, mu: float, nu: float) -> Array:
    """ln(P/Q) of a history with n pulls of an arm whose mean is μ in P and ν in Q."""
    return np.asarray(successes * np.log(mu / nu) + (n - successes) * np.log((1 - mu) / (1 - nu)))


def wrong_pulls(
    gives_up: Callable[[int, Array, Array], Any], mu: float, nu: float, T: Any, depth: int
) -> tuple[Array, Array]:
    """The expected pulls of the worse arm, in P and in Q, worked backwards from pull `depth`.

    `gives_up(n, in_p, in_q)` says, for 0…n successes in n pulls of arm 2, whether to leave it.
    It is told the wrong pulls still to come if it stays. Leading axes hold several learners.
    """
    in_p = in_q = np.zeros(depth + 1)
    for n in reversed(range(depth)):
        in_p = 1 + mu * in_p[..., 1:] + (1 - mu) * in_p[..., :-1]
        in_q = nu * in_q[..., 1:] + (1 - nu) * in_q[..., :-1]
        leaves = gives_up(n, in_p, in_q) | (n >= T)
        in_p, in_q = np.where(leaves, 0, in_p), np.where(leaves, np.maximum(T - n, 0), in_q)
    return in_p[..., 0], in_q[..., 0]


def best_learners(mu: float, nu: float, T: int, prices: Array) -> tuple[Array, Array]:
    """`wrong_pulls` of the learner with the least (those in P) + price · (those in Q), by price."""

    def gives_up(n: int, in_p: Array, in_q: Array) -> Array:
        odds_on_q = np.exp(-evidence(n, np.arange(n + 1), mu, nu).clip(-300, 300))
        return prices[:, None] * odds_on_q * (T - n - in_q) <= in_p

    return wrong_pulls(gives_up, mu, nu, T, T)
