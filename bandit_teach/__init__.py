"""The mathematics behind an interactive course on multi-armed bandits."""

from . import bounds, data, online
from ._support import mistakes as _mistakes  # noqa: F401  (it shortens tracebacks in IPython)
from .environments import Adversary, Bernoulli, Gaussian, LossTable
from .exploration import (
    Exploration,
    RoundRobin,
    SequentialHalving,
    SuccessiveElimination,
    SuccessiveRejects,
    explore,
    identify,
)
from .learners import (
    EXP3,
    KLUCB,
    UCB,
    EpsilonGreedy,
    ExploreThenCommit,
    FollowTheLeader,
    GaussianThompson,
    Hedge,
    IndexRule,
    Player,
    Thompson,
    TsallisINF,
    WeightRule,
    importance_weighted,
)
from .logs import Log, evaluate, replay
from .simulation import Run, Runs, simulate, trace

__all__ = [
    "EXP3",
    "KLUCB",
    "UCB",
    "Adversary",
    "Bernoulli",
    "EpsilonGreedy",
    "Exploration",
    "ExploreThenCommit",
    "FollowTheLeader",
    "Gaussian",
    "GaussianThompson",
    "Hedge",
    "IndexRule",
    "Log",
    "LossTable",
    "Player",
    "RoundRobin",
    "Run",
    "Runs",
    "SequentialHalving",
    "SuccessiveElimination",
    "SuccessiveRejects",
    "Thompson",
    "TsallisINF",
    "WeightRule",
    "bounds",
    "data",
    "evaluate",
    "explore",
    "identify",
    "importance_weighted",
    "online",
    "replay",
    "simulate",
    "trace",
]
