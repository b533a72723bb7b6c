"""Small auto-regressive language models that score the pool, given the current query."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from .._support.arrays import Array
from .pool import Pool
from .similarity import stems

MAX_EXPERTS = 12
BACK_OFF = 5.0  # smoothing: the model of one word less counts as this many observations
ANY_WORD = "*"
Counts = Counter[tuple[tuple[str, ...], str]]  # how often a history was followed by a word


class Expert:
    """Writes the next query word by word: with probability λ it copies a word of the current query,
    and otherwise it follows an n-gram model, which looks at the `order` − 1 words before.

    The n-gram counts and λ are learnt from `past`, whose sessions are indices into `queries`.
    """

    def __init__(self, queries: Sequence[str], past: Sequence[Sequence[int]], order: int) -> None:
        self._order, self._size = order, len(queries)
        texts = [stems(query) for query in queries]
        tokens = [word for text in texts for word in text]
        self._vocabulary = {word: i for i, word in enumerate(dict.fromkeys(tokens))}
        self._tokens = np.array([self._vocabulary[word] for word in tokens], dtype=int)
        self._owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])

        self.counts: Counts = Counter()
        source: dict[int, Counts] = {}
        for session in past:
            counts = self._count([texts[j] for j in session])
            self.counts.update(counts)
            source |= dict.fromkeys(session, counts)
        # A query's own session is left out of its probability. Otherwise the queries that an
        # expert was trained on would always score low, and those of a held-out session high.
        probabilities = [
            self._ngram(text, source.get(j, Counter())) for j, text in enumerate(texts)
        ]
        self._ngram_probabilities = np.array(
            [probability for text in probabilities for probability in text]
        )

        pairs = [pair for session in past for pair in pairwise(session) if texts[pair[0]]]
        copied = [texts[i].count(word) / len(texts[i]) for i, j in pairs for word in texts[j]]
        written = [probability for _, j in pairs for probability in probabilities[j]]
        self.copying = fit_copying(np.array(copied), np.array(written))

    def scores(self, query: str, among: Array) -> Array:
        """How many times likelier each pool query becomes after `query`, as shares of the total.

        The plain probability would favour short, common queries whatever the user had typed.
        Only the queries in `among` that share a word with `query` score above 0.
        """
        prompt = stems(query)
        known = np.array([self._vocabulary[w] for w in prompt if w in self._vocabulary], dtype=int)
        copied = np.bincount(known, minlength=len(self._vocabulary)) / max(1, len(prompt))
        ratios = 1 - self.copying + self.copying * copied[self._tokens] / self._ngram_probabilities
        related = among[np.isin(among, self._owners[copied[self._tokens] > 0])]
        log_ratios = np.bincount(self._owners, np.log(ratios), self._size)[related]
        shares = np.zeros(self._size)
        shares[related] = np.exp(log_ratios - np.logaddexp.reduce(log_ratios))
        return shares.round(10)

    def _count(self, session: list[list[str]]) -> Counts:
        return Counter(
            (history, word)
            for text in session
            for i in range(len(text))
            for history in self._histories(text, i)
            for word in (text[i], ANY_WORD)
        )

    def _histories(self, text: list[str], i: int) -> list[tuple[str, ...]]:
        """The last 0, 1, … words before position i. "" stands before the first word."""
        histories: list[tuple[str, ...]] = [()]
        for j in range(i - 1, i - self._order, -1):
            histories.append((text[j] if j >= 0 else "", *histories[-1]))
        return histories

    def _ngram(self, text: list[str], without: Counts) -> list[float]:
        """Each word's probability, given those before it."""
        probabilities = []
        for i, word in enumerate(text):
            probability = 1 / len(self._vocabulary)
            for history in self._histories(text, i):
                this, every = (history, word), (history, ANY_WORD)
                count = self.counts.get(this, 0) - without.get(this, 0)  # quicker than [this]
                total = self.counts.get(every, 0) - without.get(every, 0)
                probability = (count + BACK_OFF * probability) / (total + BACK_OFF)
            probabilities.append(probability)
        return probabilities


def fit_copying(copied: Array, written: Array) -> float:
    """The likeliest λ, given each word's probability if copied and under the n-gram model.

    A pseudo-count of one word of each kind keeps λ away from 0 and 1, and makes it ½ without data.
    """
    rates = np.arange(1, 50) / 50
    fits = [np.log(r * copied + (1 - r) * written).sum() + np.log(r * (1 - r)) for r in rates]
    return float(rates[np.argmax(fits)])


@lru_cache(maxsize=MAX_EXPERTS)
def train(pool: Pool, number: int, held_out: int | None = None) -> Expert:
    """Experts 0, 1, 2, 3, … have order 1, 2, 3, 1, …, and each reads its own half of the log."""
    past = [session for i, session in enumerate(pool.sessions) if i != held_out]
    shuffled = np.argsort(np.random.default_rng(number).random(len(past)))
    return Expert(pool.queries, [past[i] for i in shuffled[: (len(past) + 1) // 2]], 1 + number % 3)


def newcomers(scores: Array, threshold: float, candidates: Sequence[int]) -> list[int]:
    """The queries that join, given experts × queries of scores. An empty set takes the best."""
    best = scores.max(axis=0)
    proposed = np.flatnonzero(best > threshold).tolist()
    if not proposed and not candidates and best.any():
        return [int(best.argmax())]
    known = set(candidates)
    return [query for query in proposed if query not in known]
