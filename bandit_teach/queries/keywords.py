"""Which queries of a pool share words that carry meaning with a given query."""

from collections import Counter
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
    see look work mean happen cause help start stop change become try like buy learn fix remove
    way thing time type kind cost price tip idea difference beginner please now today
"""
STOP_WORDS = frozenset(stems(_STOP_WORDS))


def keywords(text: str) -> set[str]:
    return {*stems(text)} - STOP_WORDS


class KeywordIndex:
    """For each keyword, the queries and the sessions (lists of places) that use it."""

    def __init__(self, queries: Sequence[str], sessions: Sequence[Sequence[int]]) -> None:
        self._size = len(queries)
        self._queries_with = _index(found := [*map(keywords, queries)])
        self._sessions_with = _index([{w for j in each for w in found[j]} for each in sessions])
        self._many = max(2, len(sessions) / 4)

    def matches(self, query: str) -> Array:
        """Whether each query shares a keyword with `query`. All False if the topic is unknown."""
        words, matching = keywords(query), np.zeros(self._size, bool)
        if self._has_topic(words):
            for word in words & self._queries_with.keys():
                matching[self._queries_with[word]] = True
        return matching

    def _has_topic(self, words: set[str]) -> bool:
        """Whether sessions repeat one of the words, or one session has most of them."""
        # In any language, a word that many sessions use is no topic.
        words = {w for w in words if len(self._sessions_with.get(w, ())) <= self._many} or words
        known = words & self._queries_with.keys()
        if any(len(self._queries_with[w]) >= 1.5 * len(self._sessions_with[w]) for w in known):
            return True
        shared = Counter(session for word in known for session in self._sessions_with[word])
        return max(shared.values(), default=0) > len(words) / 2


def _index(texts: Sequence[set[str]]) -> dict[str, Array]:
    """For each word, the places of the texts that have it."""
    places: dict[str, list[int]] = {}
    for place, words in enumerate(texts):
        for word in words:
            places.setdefault(word, []).append(place)
    return {word: np.array(found) for word, found in places.items()}
