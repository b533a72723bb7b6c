"""Controls that give a panel its environment: one of the lesson's, or the reader's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..._support.tables import Names, read_row
from ...adversaries import TABLES
from ...data import shares
from ...environments import Bernoulli, Gaussian, LossTable, Stochastic, fixed
from .controls import Choice, Context, Numbers
from .words import exact

MOST_ARMS = 10  # as many as a picture can tell apart
SHARES = "share prices"
_OWN = "your table"


def _check_size(count: int, most: int, what: str) -> None:
    if not 2 <= count <= most:
        raise ValueError(f"A panel draws from 2 to {most:,} {what}, not {count:,}.")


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

    def build(self, changed: Callable[..., None]) -> None:
        super().build(changed)
        self._whole = {SHARES: shares()} if SHARES in self.options else {}

    def set(self, value: Any) -> None:
        if value is not None and not isinstance(value, str):
            table = value if isinstance(value, LossTable) else LossTable(value)
            _check_size(table.K, MOST_ARMS, "arms")
            _check_size(table.T, self.most_rows, "rows")
            self._whole[_OWN], value = table, _OWN
            self.widget.options = self.options = list(dict.fromkeys([*self.options, _OWN]))
        super().set(value)

    def read(self, context: Context) -> LossTable:
        table = self._whole.get(self.widget.value)
        for size in context.controls.keys() & {"K", "T"}:
            context.controls[size].widget.layout.display = "none" if table else None
        table = table or named_table(self.widget.value, context.values["T"], context.values["K"])
        context.values.update(K=table.K, T=table.T)
        return table

    def allowed(self) -> str:
        return f"{super().allowed()}; or your own table of losses, rounds × arms"


@lru_cache(maxsize=16)
def _arms(means: tuple[float, ...], names: Names | None, sigma: float | None) -> Stochastic:
    # One object for equal arms, so that runs on them are remembered.
    return Bernoulli(means, names) if sigma is None else Gaussian(means, sigma, names)


@lru_cache(maxsize=32)
def one_better(K: int, gap: float) -> Bernoulli:
    """Bernoulli arms around ½. The first arm's mean is `gap` above the others'."""
    return Bernoulli([0.5 + gap / 2] + [0.5 - gap / 2] * (K - 1))


@dataclass
class Means(Numbers):
    """A box of means. It gives Bernoulli arms, and code may set arms with names.

    A slider `K` declared before it shows and sets the number of means. A menu `rewards` declared
    before it may choose "Gaussian" arms.

    Parameters
    ----------
    label : str
    start : sequence of float
    most : int
        The box takes from 2 means to this many.

    Examples
    --------
    >>> Means(start=(0.6, 0.4), most=5).allowed()
    'from 2 to 5 means: a list, a dict by name, or bt.Bernoulli arms'
    """

    label: str = "means μ"
    start: Any = (0.5, 0.4, 0.3, 0.2, 0.1)
    most: int = MOST_ARMS

    def build(self, changed: Callable[..., None]) -> None:
        super().build(changed)
        # The means last given or typed, and their names. A smaller K hides some but keeps them.
        self._means: tuple[float, ...] = ()
        self._names: Names = ()
        self._shown: dict[str, tuple[float, ...]] = {}  # the text in the box, and its means
        self._sigma: float | None = None  # of Gaussian arms that code gave
        self._rewards: str | None = None  # the menu's option for the arms that code just gave

    def set(self, value: Any) -> None:
        if isinstance(value, str):
            self._names, self._shown = (), {}
            super().set(value)
        else:
            is_arms = isinstance(value, Stochastic) and fixed(value, "This panel")
            means, names = (value.means, value.names) if is_arms else read_row(value, None, "Means")
            _check_size(len(means), self.most, "arms")
            self._means, self._names = tuple(means.tolist()), names
            self._fill(self._means)
        if isinstance(value, Gaussian):
            self._sigma, self._rewards = value.sigma, "Gaussian"
        elif isinstance(value, Bernoulli) or self._sigma is not None:
            self._sigma, self._rewards = None, "Bernoulli"

    def _fill(self, means: tuple[float, ...]) -> None:
        text = self._text(means)
        self._shown, self.widget.value = {text: means}, text

    def read(self, context: Context) -> Stochastic:
        sigma, slider = self._noise(context), context.controls.get("K")
        if self.widget.value not in self._shown:
            typed = super().read(context)
            arms_shown = [len(means) for means in self._shown.values()]
            self._names = self._names[: len(typed)] if arms_shown == [len(typed)] else ()
            self._means, self._shown = typed, {self.widget.value: typed}
        if slider and "K" in context.changed and self.name not in context.changed:
            self._fill(self._resized(context.values["K"]))
        means = self._shown[self.widget.value]
        if slider:
            slider.set(len(means))
            context.values["K"] = len(means)
        added = [f"arm {k + 1}" for k in range(len(self._names), len(means))]
        return _arms(means, (*self._names[: len(means)], *added), sigma)

    def setting(self, value: Stochastic) -> Any:
        if isinstance(value, Gaussian) and self._sigma is not None:
            return value  # no control holds its σ
        means = value.means.tolist()
        is_named = any(name != f"arm {k + 1}" for k, name in enumerate(value.names))
        return dict(zip(value.names, means, strict=True)) if is_named else means

    def _resized(self, K: int) -> tuple[float, ...]:
        """Space the lesson's means evenly. Keep the reader's, and give new arms their lowest."""
        if self._means == tuple(self.start) and len(self.start) != K:
            return tuple(np.linspace(max(self.start), min(self.start), K).round(2).tolist())
        return self._means[:K] + (min(self._means),) * (K - len(self._means))

    def _noise(self, context: Context) -> float | None:
        """σ for Gaussian arms, or None for Bernoulli."""
        menu, asked, self._rewards = context.controls.get("rewards"), self._rewards, None
        if menu is None:
            if self._sigma is not None and self.widget.value in self._shown:
                raise ValueError("This panel plays Bernoulli arms, not Gaussian ones.")
            self._sigma = None
            return None
        if asked and "rewards" not in context.changed:
            menu.set(asked)
        context.values["rewards"] = menu.widget.value
        sigma = 1.0 if self._sigma is None else self._sigma
        is_gaussian = menu.widget.value == "Gaussian"
        noise = f", σ = {exact(sigma)}" if is_gaussian and sigma != 1 else ""
        self.widget.description = self.label + noise
        return sigma if is_gaussian else None

    def allowed(self) -> str:
        return f"from 2 to {self.most} means: a list, a dict by name, or bt.Bernoulli arms"
