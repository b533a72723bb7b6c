"""The two recommenders. Each answers `recommend(query)`, and is then told `learn(reward)`."""

import warnings
from collections.abc import Iterable

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, number, one_of, show, whole
from ..primitives import draw
from .candidates import max_utility
from .experts import MAX_EXPERTS, newcomers, train
from .growing import RULES
from .linear import LinearLearner, LinUCB
from .pool import SIMILARITY, Pool
from .sessions import checked_query

MAX_QUERIES_FOR_EXPERTS = 20_000


class Recommender:
    """What the two share: a reward belongs to the last recommendation, and is given once."""

    def __init__(self, pool: Pool) -> None:
        if not isinstance(pool, Pool):
            raise InputError(f"pool must be a Pool, as in queries.Pool(log), not {show(pool)}.")
        self._pool, self._asked = pool, False
        self.candidates: list[str] = []
        self.shown: int | None = None  # a place in `candidates`; None if nothing was suggested

    def recommend(self, query: str, skip: Iterable[str] | None = ()) -> str:
        """A query of the pool, other than `query` and those in `skip`.

        If none of them resembles `query`, this warns and gives the empty string.
        """
        suggestion = self.suggest(query, skip)
        if not suggestion:
            matched, unknown = self._pool.keywords(query)
            reason = f"Keywords in no other query: {unknown}." if unknown else "It has no keywords."
            if matched:
                reason = f"Those that share its keywords, {matched}, were skipped."
            said = f"No other query in the pool resembles {show(query)}. {reason}"
            warnings.warn(said, stacklevel=2)
        return suggestion

    def suggest(self, query: str, skip: Iterable[str] | None = ()) -> str:
        """`recommend` without the warning."""
        skip = () if skip is None else skip
        if isinstance(skip, str) or not isinstance(skip, Iterable):
            raise InputError(f"skip must be a list of queries, not {show(skip)}.")
        # An earlier answer may be empty, and may be passed back here.
        skipped = [checked_query(each) for each in skip if each != ""]
        others = self._pool.others(checked_query(query), *skipped)
        if not len(others):
            raise InputError("Every query of the pool has been skipped: none is left to show.")
        self.shown, self._asked = self._choose(query, others), True
        return "" if self.shown is None else self.candidates[self.shown]

    def learn(self, reward: float) -> None:
        """The reward of the last recommendation, from 0 or False (ignored) to 1 or True (taken)."""
        if not self._asked:
            raise InputError("There is no recommendation to learn from. Call recommend first.")
        is_bool = isinstance(reward, bool | np.bool_)
        reward = float(reward) if is_bool else number("reward", reward, high=1)
        if self.shown is not None:
            self._update(self.shown, reward)
        self._asked = False

    def _choose(self, query: str, others: Array) -> int | None:
        raise NotImplementedError

    def _update(self, arm: int, reward: float) -> None:
        raise NotImplementedError


class ContextualRecommender(Recommender):
    """Narrows the pool to its max-utility candidates, and lets a linear learner choose one.

    Parameters
    ----------
    pool : Pool
    learner : LinUCB or LinearThompson, optional
        By default `LinUCB()`.
    k : int
        The most candidates for one query.
    epsilon : float, optional
        The split of `preferences`.

    Attributes
    ----------
    candidates : list of str
        Those of the last query, best first.
    features : array, shape (candidates, 5)
        What the learner saw of them.

    Examples
    --------
    >>> recommender = ContextualRecommender(Pool([["red fox", "barn owl"]]))
    >>> recommender.recommend("foxes")
    'red fox'
    >>> recommender.learn(reward=1)
    """

    def __init__(
        self,
        pool: Pool,
        learner: LinearLearner | None = None,
        k: int = 10,
        epsilon: float | None = None,
    ) -> None:
        super().__init__(pool)
        self._k = whole("k", k)
        self._epsilon = None if epsilon is None else number("epsilon", epsilon)
        self.learner = LinUCB() if learner is None else learner
        if not isinstance(self.learner, LinearLearner):
            raise InputError(f"learner must be LinUCB() or LinearThompson(), not {show(learner)}.")

    def _choose(self, query: str, others: Array) -> int | None:
        features = self._pool.features(query)
        chosen = others[max_utility(features[others, SIMILARITY], self._k, self._epsilon)]
        self.candidates = [self._pool.queries[j] for j in chosen]
        self.features = features[chosen]
        return int(self.learner.choose(self.features)) if len(chosen) else None

    def _update(self, arm: int, reward: float) -> None:
        self.learner.learn(self.features[arm], reward)


class GrowingRecommender(Recommender):
    """Lets language models trained on the pool's sessions propose candidates, and draws one.

    Use a fresh one for each session: its weights say what this user wants.

    Parameters
    ----------
    pool : Pool
    eta : float
        The rate η of the exponential weights.
    experts : int
        How many language models to train, up to 12.
    threshold : float
        A query joins when an expert's score for it is above this.
    rule : {"repaired", "printed"}
        The second is the lecture's, and needs 0 < η < 1.
    seed : int

    Attributes
    ----------
    candidates : list of str
        Every query proposed so far, in order of arrival.
    probabilities : array, shape (candidates,)
        Those of the last draw, in which the query itself had probability 0.

    Examples
    --------
    >>> recommender = GrowingRecommender(Pool([["red fox", "fox cubs"], ["barn owl"]]))
    >>> recommender.recommend("red fox")
    'fox cubs'
    >>> recommender.learn(reward=1)
    >>> recommender.recommend("fox cubs"), recommender.candidates
    ('red fox', ['fox cubs', 'red fox'])
    """

    def __init__(
        self,
        pool: Pool,
        eta: float = 0.1,
        experts: int = 3,
        threshold: float = 0.05,
        rule: str = "repaired",
        seed: int = 0,
    ) -> None:
        super().__init__(pool)
        whole("For experts, the pool's size", len(pool.queries), 2, MAX_QUERIES_FOR_EXPERTS)
        self._rule = RULES[one_of("rule", rule, RULES)](eta)
        self._threshold = number("threshold", threshold, high=1)
        self._rng = np.random.default_rng(whole("seed", seed, 0))
        self._experts = [train(pool, e) for e in range(whole("experts", experts, 1, MAX_EXPERTS))]
        self._arms: list[int] = []

    def _choose(self, query: str, others: Array) -> int | None:
        matching = self._pool.matching(query, others)
        scores = np.array([expert.scores(query, matching) for expert in self._experts])
        if not scores.any():
            self.probabilities = np.zeros(len(self._arms))
            return None
        allowed = np.intersect1d(self._arms, others).tolist()
        joining = newcomers(scores, self._threshold, allowed)
        self._arms += joining
        self.candidates = [self._pool.queries[j] for j in self._arms]
        self._rule.admit(len(joining))
        probabilities = self._rule.probabilities(np.isin(self._arms, others))
        self.probabilities = probabilities[:, 0]
        arms, _ = draw(probabilities, self._rng.random(1))
        return int(arms[0])

    def _update(self, arm: int, reward: float) -> None:
        self._rule.update(np.array([arm]), np.array([reward]), self.probabilities[[arm]])
