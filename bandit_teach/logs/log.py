"""A log of decisions: for each, the arm shown, its reward and its probability."""

from functools import cached_property
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, show
from .._support.columns import Column
from .._support.labels import TOTAL
from .splits import check_fixed_split

_SEPARATORS = (
    "Correct the cell. If the file writes 1.234,5, pass decimal=',', thousands='.' to read_csv; "
    "for 1,234.5, pass thousands=','."
)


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
        `evaluate` refuses a log whose rows contradict a fixed split.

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
        self.rewards = paid.numbers(_SEPARATORS)
        self.counts = np.bincount(self.arms)
        self.means = np.bincount(self.arms, self.rewards) / self.counts
        self._check_no_totals()
        self.assumes_fixed_split, self._column = probabilities is None, shown.name
        if probabilities is not None:
            drawn = Column(probabilities, "probabilities")
            drawn.check_matches(shown)
            drawn.check_matches(paid)
            fractions = "Write a percentage as a fraction: 0.45 for 45%."
            self._logged = p = drawn.numbers(f"{fractions} For 0,45 use decimal=','.")
            drawn.refuse(p > 1, "must be at most 1", fractions)
            drawn.refuse(p < 1e-50, "must be above 0", "A drawn arm cannot have probability 0.")
        for array in self.arms, self.rewards, self.counts, self.means:
            array.setflags(write=False)

    def _check_no_totals(self) -> None:
        """A row of totals is an arm of one row. Its name or its reward gives it away."""
        if len(self) == self.K or self.counts.min() > 1:
            return
        repeated = self.rewards[self.counts[self.arms] > 1]
        total = repeated.sum() if np.count_nonzero(repeated) > 2 else np.nan
        is_sum = np.isclose(self.means, total, 1e-3, 0) & (self.means > repeated.max())
        for k in np.flatnonzero(self.counts == 1):
            if is_sum[k] or TOTAL.fullmatch(self.names[k]):
                raise InputError(
                    f"Row {np.argmax(self.arms == k) + 1:,}, with the arm {show(self.names[k])} "
                    f"and the reward {self.means[k]:,g}, holds totals and is no decision: drop it."
                )

    @cached_property
    def probabilities(self) -> Array:
        """The probability of each row's arm. A fixed split is first tested against the rows."""
        each = self.counts / len(self)
        if self.assumes_fixed_split:
            p = each[self.arms]
        else:  # one probability for each arm claims a fixed split too
            each[self.arms] = p = self._logged
        is_fixed = self.assumes_fixed_split or np.array_equal(each[self.arms], p)
        if is_fixed and self.K > 1 and not self.is_sorted:
            check_fixed_split(self.arms, self.names, self._column)
        p.setflags(write=False)
        return p

    @property
    def is_sorted(self) -> bool:
        """Whether the rows are grouped by arm, so that their order says nothing about time."""
        return 0 < int(np.count_nonzero(self.arms[1:] != self.arms[:-1])) < self.K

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
        raise InputError(
            f"The log must be a Log, not a {type(log).__name__}. Make one from two columns, as in "
            'bt.Log(frame["variant"], frame["converted"]).'
        )
