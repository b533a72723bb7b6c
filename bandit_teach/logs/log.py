"""A log of decisions: for each, the arm shown, its reward and its probability."""

from typing import Any

import numpy as np

from .._support.columns import Column


class Log:
    """A row for each decision, in time order: the arm shown, and its reward.

    Each argument is a column of n rows: a list, an array or a pandas Series.

    Parameters
    ----------
    arms
        Text, numbers or categories.
    rewards
        Numbers, or True and False.
    probabilities : optional
        The probability, in (0, 1], with which that row's arm was drawn. Without it, a fixed
        random split is assumed, and an arm's probability is its share of the rows.

    Attributes
    ----------
    names : tuple of str
        The K arms that the log shows: sorted, or in the order of their categories.
    arms : array of n ints
        Positions in `names`.
    rewards, probabilities : arrays of n floats
    counts, means : arrays of K
        Each arm's number of rows, and its plain average reward.
    assumes_fixed_split : bool
        True if no probabilities were given.

    Examples
    --------
    >>> log = Log(["B", "A", "B", "B"], [True, False, False, True])
    >>> log
    Log(4 rows, names=['A', 'B'])
    >>> log.arms, log.probabilities
    (array([1, 0, 1, 1]), array([0.75, 0.25, 0.75, 0.75]))
    """

    def __init__(self, arms: Any, rewards: Any, probabilities: Any = None) -> None:
        shown, paid = Column(arms, "arms"), Column(rewards, "rewards")
        paid.check_matches(shown)
        self.arms, self.names = shown.arms()
        self.rewards = paid.numbers("For decimal commas, pass decimal=',' to read_csv.")
        self.counts = np.bincount(self.arms)
        self.means = np.bincount(self.arms, self.rewards) / self.counts
        self.assumes_fixed_split = probabilities is None
        if probabilities is None:
            self.probabilities = (self.counts / len(self))[self.arms]
        else:
            drawn = Column(probabilities, "probabilities")
            drawn.check_matches(shown)
            drawn.check_matches(paid)
            fractions = "Write a percentage as a fraction: 0.45 for 45%."
            self.probabilities = p = drawn.numbers(f"{fractions} For 0,45 use decimal=','.")
            drawn.refuse(p > 1, "must be at most 1", fractions)
            drawn.refuse(p < 1e-50, "must be above 0", "A drawn arm cannot have probability 0.")
        for array in self.arms, self.rewards, self.probabilities, self.counts, self.means:
            array.setflags(write=False)

    @property
    def K(self) -> int:
        """The number of arms."""
        return len(self.names)

    def __len__(self) -> int:
        return len(self.arms)

    def __repr__(self) -> str:
        names = f"names={list(self.names)}" if self.K <= 10 else f"{self.K:,} arms"
        return f"Log({len(self):,} row{'s' * (len(self) > 1)}, {names})"


def check_log(log: Log) -> None:
    if not isinstance(log, Log):
        raise ValueError(
            f"The log must be a Log, not a {type(log).__name__}. Make one from two columns, as in "
            'bt.Log(frame["variant"], frame["converted"]).'
        )
