"""The mathematics behind an interactive course on multi-armed bandits."""

from . import bounds, data, online
from ._environments import Bernoulli, Gaussian, LossTable
from ._exploration import (
    RoundRobin,
    SequentialHalving,
    SuccessiveElimination,
    SuccessiveRejects,
    explore,
    identify,
)
from ._learners import EXP3, UCB, FollowTheLeader, Hedge, importance_weighted
from ._more_learners import KLUCB, EpsilonGreedy, ExploreThenCommit, Thompson, TsallisINF
from ._own_learners import IndexRule, WeightRule
from ._simulation import simulate, trace

__all__ = [
    "EXP3",
    "KLUCB",
    "UCB",
    "Bernoulli",
    "EpsilonGreedy",
    "ExploreThenCommit",
    "FollowTheLeader",
    "Gaussian",
    "Hedge",
    "IndexRule",
    "LossTable",
    "RoundRobin",
    "SequentialHalving",
    "SuccessiveElimination",
    "SuccessiveRejects",
    "Thompson",
    "TsallisINF",
    "WeightRule",
    "bounds",
    "data",
    "explore",
    "identify",
    "importance_weighted",
    "online",
    "simulate",
    "trace",
]
