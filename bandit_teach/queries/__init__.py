"""Query recommendation with bandits. A log is a list of sessions, each a list of strings."""

from ._candidates import max_utility, preferences
from ._linear import LinearThompson, LinUCB
from ._logs import cast_log, sample_log
from ._minilm import minilm
from ._pool import Pool
from ._recommenders import ContextualRecommender, GrowingRecommender

__all__ = [
    "ContextualRecommender",
    "GrowingRecommender",
    "LinUCB",
    "LinearThompson",
    "Pool",
    "cast_log",
    "max_utility",
    "minilm",
    "preferences",
    "sample_log",
]
