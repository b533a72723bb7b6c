"""What a learner plays against: a table of losses, arms with random rewards, or an adversary."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from ._support.arrays import Array, floats
from ._support.checks import MAX_ARMS, InputError, number, show, whole
from ._support.counts import read_counts
from ._support.tables import Names, arm_names, check_fractions, read_means, read_rounds, read_row


class Environment:
    names: Names
    gives = "losses"

    @property
    def is_bounded(self) -> bool:
        """Whether all that it gives lies in [0, 1]."""
        return True

    @property
    def K(self) -> int:
        """The number of arms."""
        return len(self.names)


class LossTable(Environment):
    """Losses that are fixed before the game starts: an oblivious adversary.

    Parameters
    ----------
    losses : T × K numbers in [0, 1]
        A list of rows, an array, a dict of columns or a DataFrame. Its columns name the arms.
    names : K names, optional

    Attributes
    ----------
    losses, T, K, names

    Examples
    --------
    >>> bt.LossTable({"bus": [0.2, 0.9, 0.3], "bike": [0.4, 0.4, 0.4]})
    LossTable(3 rounds, names=['bus', 'bike'])
    """

    def __init__(self, losses: Any, names: Iterable[object] | None = None) -> None:
        self.losses, self.names = read_rounds(losses, names, "Losses in [0, 1]")
        check_fractions(self.losses, self.names, "Losses")

    @property
    def T(self) -> int:
        """The number of rounds."""
        return len(self.losses)

    @cached_property
    def totals(self) -> Array:
        """T × K: each arm's summed loss after each round."""
        return self.losses.cumsum(axis=0)

    def __repr__(self) -> str:
        return f"LossTable({self.T:,} rounds, names={list(self.names)})"


class Adversary(Environment):
    """Losses that your function sets round by round, having watched the earlier pulls.

    Regret is against the best single arm on the losses that it set in that run.

    Parameters
    ----------
    function : callable
        `function(t, arms)` gives round t's K losses in [0, 1]. `arms` is an array of the t − 1
        arms pulled so far, from 0. The runs take turns at calling it, so keep no state in it.
    K : int
        The number of arms.

    Examples
    --------
    >>> def punish_the_last(t, arms):
    ...     return [0, 0] if t == 1 else np.arange(2) == arms[-1]
    >>> run = bt.trace(bt.UCB(), bt.Adversary(punish_the_last, K=2), T=100)
    >>> bool((run.observed[1:] == (run.arms[1:] == run.arms[:-1])).all())
    True
    """

    def __init__(self, function: Callable[[int, Array], Any], K: int) -> None:
        if not callable(function):
            raise InputError(f"An adversary must be a function(t, arms), not {show(function)}.")
        self.function, self.names = function, arm_names(None, whole("K", K, 1, MAX_ARMS))

    def answer(self, t: int, arms: Array) -> Array:
        """Round t's losses, checked."""
        try:
            given = self.function(t, arms)
        except Exception as error:
            error.add_note(f"This happened in the adversary, in round {t}, after {t - 1} pulls.")
            raise
        losses = floats(given).copy()  # since the function may reuse its array
        if losses.shape != (self.K,) or not 0 <= losses.min() <= losses.max() <= 1:
            raise InputError(
                f"In round {t}, the adversary returned {show(given)}. "
                f"It must return {self.K} losses in [0, 1]."
            )
        return losses

    def __repr__(self) -> str:
        return f"Adversary({getattr(self.function, '__name__', 'function')}, K={self.K})"


class Stochastic(Environment):
    means: Array  # K; or T × K, if they change
    gives = "rewards"

    @property
    def T(self) -> int | None:
        """The number of rounds, if the means are given round by round."""
        return len(self.means) if self.means.ndim == 2 else None

    @property
    def gaps(self) -> Array:
        """Δₖ: how far each arm's mean lies below the best, in each round if the means change."""
        return self.means.max(axis=-1, keepdims=True) - self.means

    @property
    def sub_gaussian(self) -> float:
        """A σ for which every arm is known to be σ-sub-Gaussian, or infinity."""
        return 0.5

    def _shown(self) -> str:
        return f"{self.T:,} rounds" if self.T else str(self.means.round(4).tolist())


def fixed(arms: Stochastic, who: str) -> Any:
    """The arms, for something that needs one best arm."""
    if arms.T:
        raise InputError(
            f"{who} needs fixed means, one for each arm, but these are {arms.T:,} rounds × "
            f"{arms.K:,} arms. To use the last round's, pass means[-1]."
        )
    return arms


def check_bounded(environment: Environment, who: str, instead: str) -> None:
    if not environment.is_bounded:
        raise InputError(
            f"{who} needs rewards or losses in [0, 1], but {show(environment)} can pay outside "
            f"that. Use arms in [0, 1], such as Bernoulli's, or use {instead}."
        )


class Bernoulli(Stochastic):
    """Arm k pays 1 with probability `means[k]`, and 0 otherwise.

    Parameters
    ----------
    means : K numbers in [0, 1], or T × K
        A dict's keys or a Series' labels name the arms. A table gives the means of each round,
        and pseudo-regret is then against each round's best arm.
    names : K names, optional

    Attributes
    ----------
    means, gaps, K, T, names

    Examples
    --------
    >>> bt.Bernoulli({"old": 0.25, "new": 0.75}).gaps
    array([0.5, 0. ])
    """

    def __init__(self, means: Any, names: Iterable[object] | None = None) -> None:
        self.means, self.names = read_means(means, names, "Means in [0, 1]")
        check_fractions(self.means, self.names, "Bernoulli means")

    @classmethod
    def from_counts(
        cls, successes: Any, trials: Any = None, names: Iterable[object] | None = None
    ) -> Self:
        """Arms at the rates successes / trials.

        Parameters
        ----------
        successes, trials : K whole numbers each
            Lists, or dicts or Series, which are matched by their labels. Or give one table alone,
            if its labels say which count is which, as "successes" and "trials" do, or "clicks"
            and "views", or "sum" and "count".
        names : K names, optional

        Examples
        --------
        >>> bt.Bernoulli.from_counts({"A": 10, "B": 30}, {"B": 200, "A": 100})
        Bernoulli([0.1, 0.15], names=['A', 'B'])
        """
        return cls(*read_counts(successes, trials, names))

    def __repr__(self) -> str:
        return f"Bernoulli({self._shown()}, names={list(self.names)})"


class Gaussian(Stochastic):
    """Arm k pays `means[k]` plus normal noise.

    Parameters
    ----------
    means : K numbers, or T × K
        As for `Bernoulli`.
    sigma : float, or K numbers
        The noise's standard deviation, for all arms or for each. A dict or a Series is matched
        to the arms by their names. UCB's theorem needs σ ≤ 1.
    names : K names, optional

    Attributes
    ----------
    means, sigma, gaps, K, T, names

    Examples
    --------
    >>> bt.Gaussian([1, -1], sigma=0.5)
    Gaussian([1.0, -1.0], sigma=0.5, names=['arm 1', 'arm 2'])
    """

    def __init__(self, means: Any, sigma: Any = 1.0, names: Iterable[object] | None = None) -> None:
        self.means, self.names = read_means(means, names, "Means")
        is_one = isinstance(sigma, str) or not hasattr(sigma, "__len__")
        self.sigma: Any = number("sigma", sigma) if is_one else _sigmas(sigma, self.names)

    @property
    def is_bounded(self) -> bool:
        return False

    @property
    def sub_gaussian(self) -> float:
        return float(np.max(self.sigma))

    def __repr__(self) -> str:
        sigma = self.sigma.round(4).tolist() if np.ndim(self.sigma) else f"{self.sigma:g}"
        return f"Gaussian({self._shown()}, sigma={sigma}, names={list(self.names)})"


def _sigmas(given: Any, names: Names) -> Array:
    """One σ for each arm."""
    sigmas, labels = read_row(given, None, "sigma")
    has_names = labels != arm_names(None, len(labels))
    if len(labels) != len(names) or (has_names and {*labels} != {*names}):
        found = show(list(labels)) if has_names else f"{len(labels):,} numbers"
        raise InputError(
            f"sigma must be one number, or one for each of {show(names)}, not {found}."
        )
    order = map(labels.index, names) if has_names else range(len(names))
    return np.array([number("sigma", sigmas[k]) for k in order])
