"""Which queries of a pool share words that carry meaning with a given query."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from .._support.arrays import Array
from .similarity import stems

# English words that say nothing about a topic: function words, then very general words.
_STOP_WORDS = """
    a an the this that these those some any each every all both no not other another such same
    i me my we us our you your he him his she her it its they them their there here one ones
    what which who whom whose when where why how whether if than then so as because while
    am is are was were be been being do does did done doing have has had having
    can could may might must shall should will would cannot s t d m ll re ve don doesn didn isn
    and or but nor of to in on at by for from with without about into onto over under between
    up down out off after before during through near around against per vs versus
    very too also just only still again ever never always often much many more most less few
    good better best bad worst big small long high low new old first last top easy cheap free
    get make made making go going take use used using need want know find tell give keep put
    see look work mean happen cause help start stop change become try like buy learn fix
    way thing time type kind cost price tip idea difference beginner please now today
"""
STOP_WORDS = frozenset(stems(_STOP_WORDS))


def keywords(text: str) -> set[str]:
    return {*stems(text)} - STOP_WORDS


class KeywordIndex:
    """For each keyword, the queries that use it. `sessions` hold places in `queries`."""

    def __init__(self, queries: Sequence[str], sessions: Sequence[Sequence[int]]) -> None:
        self._size, found = len(queries), [*map(keywords, queries)]
        self.queries_with: dict[str, list[int]] = defaultdict(list)
        for j, words in enumerate(found):
            for word in words:
                self.queries_with[word].append(j)
        spread = Counter(w for session in sessions for w in {w for j in session for w in found[j]})
        # In any language, a topic is a word that a few sessions use, and use repeatedly.
        self._common = {word for word, n in spread.items() if n > max(2, len(sessions) / 4)}
        self._topics = {word for word, n in spread.items() if len(self.queries_with[word]) >= 2 * n}

    def matches(self, query: str) -> Array:
        """Whether each query shares a keyword with `query`. None does if the pool lacks its topic.

        The pool has the topic if a keyword is one of its topics, or one query has most keywords.
        """
        words = keywords(query)
        rare = words - self._common or words
        is_known = rare & self._topics or self._shared(rare).max() > len(rare) / 2
        return self._shared(words if is_known else set()) > 0

    def _shared(self, words: set[str]) -> Array:
        counts = np.zeros(self._size, int)
        for word in words & self.queries_with.keys():
            counts[self.queries_with[word]] += 1
        return counts
