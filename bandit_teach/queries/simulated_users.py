"""Simulated users, made from a log: another query of their session earns 1, and all else 0."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, fits_in_memory, whole
from .candidates import max_utility
from .experts import Expert, newcomers
from .growing import GrowingBandit
from .linear import LinearThompson, LinUCB
from .pool import FEATURES, SIMILARITY, Pool

LONGEST_SESSION = 200
CANDIDATE_SETS = ("max-utility", "random")
_FOLLOWS = {"most similar": "similarity", "closest spelling": "spelling"}  # these never learn
CHOOSERS = ("LinUCB", "linear Thompson", *_FOLLOWS, "random pick")


class Offers(NamedTuple):
    """What a contextual learner meets. Every array starts with the axes T × runs.

    Where fewer than k queries are candidates, the places left over hold −1. They repeat the first
    candidate's features, and a tie goes to the first, so no learner picks one.
    """

    current: Array
    candidates: Array  # × k
    rewards: Array  # × k
    features: Array  # × k × FEATURES

    def first(self, k: int) -> "Offers":
        return Offers(self.current, *(array[:, :, :k] for array in self[1:]))


def turns(pool: Pool) -> Array:
    """A row (session, query) for each query that has a right answer."""
    return np.array([(s, query) for s in pool.replayable for query in pool.sessions[s]])


@lru_cache(maxsize=400)  # all of the sample log
def _others_and_features(pool: Pool, current: int) -> tuple[Array, Array]:
    return pool.others(pool.queries[current]), pool.features(pool.queries[current])


def offers(
    pool: Pool, kind: str, k: int, T: int, runs: int, seed: int, epsilon: float | None = None
) -> Offers:
    """Each round draws a turn of the log, and k candidates. Random ones may repeat."""
    k, rng, every = min(k, len(pool.queries) - 1), np.random.default_rng(seed), turns(pool)
    fits_in_memory("This replay", T * runs * k * len(FEATURES))
    drawn = (rng.random((T, runs)) * len(every)).astype(int)
    candidates = (rng.random((T, runs, k)) * (len(pool.queries) - 1)).astype(int)
    rewards, features = np.zeros((T, runs, k)), np.zeros((T, runs, k, len(FEATURES)))
    for turn in np.unique(drawn):
        (session, current), when = every[turn], np.nonzero(drawn == turn)
        others, seen = _others_and_features(pool, current)
        similarities = seen[others, SIMILARITY]
        picks = candidates[when] if kind == "random" else max_utility(similarities, k, epsilon)
        picks, filled = others[picks], (when[0], when[1], slice(picks.shape[-1]))
        candidates[when] = -1
        if picks.size:
            features[when] = seen[picks[..., :1]]
            candidates[filled], features[filled] = picks, seen[picks]
            rewards[filled] = (picks[..., None] == pool.sessions[session]).any(axis=-1)
    return Offers(every[drawn, 1], candidates, rewards, features)


def earn(chooser: str, offered: Offers, alpha: float, seed: int) -> Array:
    """T × runs: the rewards of one of the CHOOSERS."""
    if chooser == "random pick":  # its expectation, which needs no draw
        return offered.rewards.sum(axis=-1) / np.maximum((offered.candidates >= 0).sum(axis=-1), 1)
    if chooser in _FOLLOWS:
        arms = offered.features[..., FEATURES.index(_FOLLOWS[chooser])].argmax(axis=-1)
        return np.take_along_axis(offered.rewards, arms[..., None], axis=-1)[..., 0]
    learner = LinUCB(alpha) if chooser == "LinUCB" else LinearThompson(alpha, seed + 1)
    earned, runs = np.empty(offered.current.shape), np.arange(offered.current.shape[1])
    for t, (features, rewards) in enumerate(zip(offered.features, offered.rewards, strict=True)):
        arm = learner.choose(features)
        earned[t] = rewards[runs, arm]
        learner.learn(features[runs, arm], earned[t])
    return earned


def nearest(pool: Pool, current: int, k: int = 1) -> Array:
    """Up to k other queries that resemble one of the pool, the most similar first."""
    others = pool.others(query := pool.queries[current])
    return others[max_utility(pool.similarities(query)[others], k)]


def session_scores(pool: Pool, session: int, expert: Expert) -> Array:
    """The session's queries × the pool: the expert's scores after each."""
    queries = [pool.queries[current] for current in pool.sessions[session]]
    whole("To be replayed, a session's length", len(queries), 2, LONGEST_SESSION)
    return np.array([expert.scores(q, pool.matching(q, pool.others(q))) for q in queries])


class SimulatedSession(NamedTuple):
    candidates: list[int]  # places in the pool, in order of arrival
    game: GrowingBandit
    turns: Array  # in each round, the user's place in the session


def session_game(
    pool: Pool, session: int, scores: Sequence[Array] | Array, threshold: float, T: int
) -> SimulatedSession:
    """The user repeats one session for T rounds, from the first proposal on.

    `scores` holds each expert's `session_scores`. A draw of the user's current query earns 0.
    """
    own, by_turn = pool.sessions[session], np.stack(list(scores), axis=1)
    if not by_turn.any():
        raise InputError(
            "No query of this session shares a keyword with another query of the pool, so the "
            "experts have nothing to propose. Try another session."
        )
    turns = (by_turn.any(axis=(1, 2)).argmax() + np.arange(T)) % len(own)
    candidates: list[int] = []
    arrivals: list[int] = []
    for t, turn in enumerate(turns[: len(own)]):
        joining = newcomers(by_turn[turn], threshold, candidates)
        candidates += joining
        arrivals += [t] * len(joining)
    fits_in_memory("This replay", T * len(candidates))
    rewards = np.isin(candidates, own) & (np.take(own, turns)[:, None] != candidates)
    return SimulatedSession(candidates, GrowingBandit(1.0 * rewards, np.array(arrivals)), turns)
