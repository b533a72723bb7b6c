"""A log's distinct queries: the arms, what they resemble, and which belong together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError
from .keywords import keywords
from .sessions import checked_log, checked_query
from .similarity import Embed, Embedded, TfIdf, checked_embed, letter_triples, plain, words

FEATURES = ("constant", "similarity", "spelling", "same start", "length")
SIMILARITY = FEATURES.index("similarity")


class Pool:
    """The distinct queries of a log, and how similar a query is to each.

    Blank queries are left out. Repeats, whatever their case and spacing, are one query.

    Parameters
    ----------
    log : list of lists of str
        The sessions. A dict or a pandas Series of them works too.
    embed : function, optional
        From a list of texts to a vector for each, such as `minilm`. By default the vectors are
        TF-IDF weights of words, with an English plural counted as its singular. Two queries
        are then similar only if they share a keyword: a word other than *how*, *to* and the like.

    Attributes
    ----------
    queries : list of str
    sessions : list of lists of int
        Each session's distinct queries, as places in `queries`.

    Examples
    --------
    >>> pool = Pool([["red fox", "fox cubs"], ["Red  Fox", "barn owl"]])
    >>> pool.queries, pool.sessions
    (['red fox', 'fox cubs', 'barn owl'], [[0, 1], [0, 2]])
    >>> pool.similarities("owls").round(2).tolist()
    [0.0, 0.0, 0.71]
    """

    def __init__(self, log: Sequence[Sequence[str]], embed: Embed | None = None) -> None:
        self._embed = checked_embed(embed)
        self.queries: list[str] = []
        self._index: dict[str, int] = {}
        self.sessions = [
            list(dict.fromkeys(self._add(query) for query in session if query.strip()))
            for session in checked_log(log)
        ]
        if len(self.queries) < 2:
            raise InputError(f"A log needs at least 2 different queries, not {len(self.queries)}.")

    def __repr__(self) -> str:
        return f"Pool of {len(self.queries):,} queries from {len(self.sessions):,} sessions"

    def similarities(self, query: str) -> Array:
        """max(0, cosine) between `query` and each of `queries`: an array of that length."""
        cosines = self._similarity.cosines(checked_query(query))
        if self._embed is None:
            cosines *= self._shares_keyword(query)
        return cosines.clip(0, 1).round(10)  # rounded, so that a tie is a tie on every machine

    def _add(self, query: str) -> int:
        index = self._index.setdefault(plain(query), len(self.queries))
        if index == len(self.queries):
            self.queries.append(" ".join(query.split()))
        return index

    def others(self, *queries: str) -> Array:
        """The indices of all but these: nobody wants their own query recommended."""
        own = [self._index[key] for key in map(plain, queries) if key in self._index]
        return np.delete(np.arange(len(self.queries)), own)

    def matching(self, query: str, among: Array) -> Array:
        """Those of the indices `among` whose queries share a keyword with `query`."""
        return among[self._shares_keyword(query)[among]]

    def keywords(self, query: str) -> tuple[list[str], list[str]]:
        """The keywords of `query` that another query of the pool has, and those that none has.

        Examples
        --------
        >>> Pool([["red fox", "barn owl"]]).keywords("foxes in Wales")
        (['foxes'], ['wales'])
        """
        own = self._index.get(plain(checked_query(query)), -1)
        found = {
            word: (self._words.having(stem) != own).any()
            for word in words(query)
            for stem in keywords(word)
        }
        return [word for word in found if found[word]], [word for word in found if not found[word]]

    def _shares_keyword(self, query: str) -> Array:
        shares = np.zeros(len(self.queries), bool)
        for stem in keywords(query):
            shares[self._words.having(stem)] = True
        return shares

    def features(self, query: str) -> Array:
        """Queries × FEATURES: what a contextual learner sees of each pair."""
        same_start = self._starts == _start(query)
        spelling = self._spelling.cosines(query).round(10)
        constant = np.ones(len(self.queries))
        return np.array([constant, self.similarities(query), spelling, same_start, self._lengths]).T

    @cached_property
    def replayable(self) -> list[int]:
        """The sessions with two queries or more, so that some suggestion is useful."""
        numbers = [number for number, session in enumerate(self.sessions) if len(session) > 1]
        if not numbers:
            raise InputError("A replay needs a session with at least 2 different queries.")
        return numbers

    @cached_property
    def _similarity(self) -> TfIdf | Embedded:
        return self._words if self._embed is None else Embedded(self.queries, self._embed)

    @cached_property
    def _words(self) -> TfIdf:
        return TfIdf(self.queries)

    @cached_property
    def _spelling(self) -> TfIdf:
        return TfIdf(self.queries, letter_triples)

    @cached_property
    def _starts(self) -> Array:
        return np.array([_start(query) for query in self.queries], dtype=object)

    @cached_property
    def _lengths(self) -> Array:
        """From −1 to 1: 0 at the median number of words, 1 at twice that."""
        counts = np.array([len(words(query)) for query in self.queries])
        return np.minimum(counts / max(1, np.median(counts)) - 1, 1)


def _start(query: str) -> str:
    return (words(query) or [query])[0]
