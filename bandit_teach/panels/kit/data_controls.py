"""Controls that give a panel its environment: one of the lesson's, or the reader's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ..._support.checks import InputError
from ...adversaries import TABLES
from ...data import shares
from ...environments import Bernoulli, LossTable
from .controls import Choice, Context

MOST_ARMS = 10  # as many as a picture can tell apart
SHARES = "share prices"
_shares = cache(shares)  # one object, so that runs on it are remembered


def check_size(count: int, most: int, what: str) -> None:
    if not 2 <= count <= most:
        raise InputError(f"A panel draws from 2 to {most:,} {what}, not {count:,}.")


@lru_cache(maxsize=2)
def named_table(name: str, T: int, K: int) -> LossTable:
    return TABLES[name](T, K)


@dataclass
class Losses(Choice):
    """A menu of adversaries that gives a LossTable. Declare the controls `K` and `T` before it.

    Code may set a table of its own, which is played whole: its size replaces K and T.
    """

    label: str = "losses"
    options: Sequence[str] = tuple(TABLES)
    most_rows: int = 10**6

    def checked(self, value: Any) -> LossTable:
        table = value if isinstance(value, LossTable) else LossTable(value)
        check_size(table.K, MOST_ARMS, "arms")
        check_size(table.T, self.most_rows, "rows")
        return table

    def read(self, context: Context) -> LossTable:
        name = self.widget.value
        table = self.own if name == self.OWN else _shares() if name == SHARES else None
        for size in context.controls.keys() & {"K", "T"}:
            context.controls[size].widget.layout.display = "none" if table else None
        table = table or named_table(name, context.values["T"], context.values["K"])
        context.values.update(K=table.K, T=table.T)
        return table

    def allowed(self) -> str:
        return f"{super().allowed()}; or your own table of losses, rounds × arms"


@lru_cache(maxsize=32)
def one_better(K: int, gap: float) -> Bernoulli:
    """Bernoulli arms around ½. The first arm's mean is `gap` above the others'."""
    return Bernoulli([0.5 + gap / 2] + [0.5 - gap / 2] * (K - 1))
