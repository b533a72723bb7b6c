"""Arms with any rewards: SciPy's distributions, or observed rewards to draw from."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._support.arrays import Array
from ._support.checks import InputError, show
from ._support.columns import Column
from ._support.tables import arm_names, read_rounds, read_table
from .environments import Stochastic

_AN_ARM = "a SciPy distribution such as scipy.stats.beta(3, 7), or a list of observed rewards"


class Distributions(Stochastic):
    """Each arm pays a draw from its own distribution. The arms may be of different kinds.

    A learner or a bound that needs rewards in [0, 1], or light tails, refuses arms that lack them.

    Parameters
    ----------
    arms : K arms
        Each is a SciPy distribution with a finite mean, or a list of observed rewards. A list is
        drawn from with replacement. A dict's keys or a DataFrame's columns name the arms.
    names : K names, optional

    Attributes
    ----------
    arms, means, gaps, K, names

    Examples
    --------
    >>> from scipy import stats
    >>> arms = bt.Distributions({"beta": stats.beta(3, 7), "seen": [0, 0.5, 1, 0.5]})
    >>> arms.means
    array([0.3, 0.5])
    >>> bt.simulate(bt.KLUCB(), arms, T=100, runs=5).pseudo_regret.shape
    (5,)
    """

    def __init__(self, arms: Any, names: Iterable[object] | None = None) -> None:
        if hasattr(arms, "columns"):
            read = read_rounds if len(arms.columns) > 1 else read_table  # one may well be sorted
            table, names = read(arms, names, "Rewards")
            arms = table.T
        elif hasattr(arms, "items"):
            names = list(arms.keys()) if names is None else names
            arms = [arm for _, arm in arms.items()]
        if isinstance(arms, str) or not isinstance(arms, Iterable):
            raise InputError(f"The arms must be a list, and each {_AN_ARM}. Not {show(arms)}.")
        given = list(arms)
        self.names = arm_names(names, len(given))
        self.arms = tuple(map(_checked, given, self.names))
        self.means = np.array([*map(_mean, self.arms, self.names)])
        self.means.setflags(write=False)

    @property
    def is_bounded(self) -> bool:
        return all(low >= 0 and high <= 1 for low, high in map(support, self.arms))

    @property
    def sub_gaussian(self) -> float:
        return max(map(_sub_gaussian, self.arms))

    def draw(self, k: int, shape: tuple[int, int], rng: np.random.Generator) -> Array:
        """Independent rewards of arm k."""
        arm = self.arms[k]
        if isinstance(arm, np.ndarray):
            return rng.choice(arm, shape)
        if hasattr(arm, "rvs"):
            return arm.rvs(size=shape, random_state=rng)
        return arm.sample(shape, rng=rng)  # SciPy's newer kind, such as stats.Normal

    def __repr__(self) -> str:
        return f"Distributions(means={self._shown()}, names={list(self.names)})"


def _checked(arm: Any, name: str) -> Any:
    if hasattr(arm, "support"):
        return arm
    if isinstance(arm, str | type) or not hasattr(arm, "__len__"):
        raise InputError(
            f"{show(name)} must be {_AN_ARM}, not {show(arm)}. For arms with given means, use "
            "Bernoulli or Gaussian."
        )
    rewards = Column(arm, f"rewards of {name}").numbers("For 0,45 pass decimal=',' to read_csv.")
    rewards.setflags(write=False)
    return rewards


def _mean(arm: Any, name: str) -> float:
    try:
        mean = arm.mean()
    except TypeError as error:  # as for stats.beta, with no brackets
        raise InputError(f"{show(name)} lacks its parameters. It must be {_AN_ARM}.") from error
    if np.ndim(mean) or not np.isfinite(mean):
        raise InputError(
            f"{show(name)} must have one finite mean, not {show(mean)}. Check its parameters."
        )
    draws_whole = hasattr(arm, "rvs") and arm.rvs(size=1, random_state=0).dtype.kind == "i"
    if draws_whole and arm.median() % 1:  # SciPy would cut the fraction off each reward
        raise InputError(
            f"{show(name)} is discrete, so its loc must be a whole number. For other values, use "
            "scipy.stats.rv_discrete(values=(rewards, probabilities))."
        )
    return float(mean)


def support(arm: Any) -> tuple[float, float]:
    return (arm.min(), arm.max()) if isinstance(arm, np.ndarray) else arm.support()


def family(arm: Any) -> str:
    """SciPy's name for this kind of distribution. Its newer normal ones count as "norm" too."""
    name = getattr(getattr(arm, "dist", arm), "name", type(arm).__name__)
    return "norm" if name in ("Normal", "StandardNormal") else name


def variance(arm: Any) -> float:
    return arm.var() if hasattr(arm, "var") else arm.variance()


def _sub_gaussian(arm: Any) -> float:
    """σ of a normal arm; half the range of any other, by Hoeffding's lemma."""
    if family(arm) == "norm":
        return math.sqrt(variance(arm))
    low, high = support(arm)
    return float(high - low) / 2
