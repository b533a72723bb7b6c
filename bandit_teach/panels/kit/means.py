"""The control that gives a panel its stochastic arms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ..._support.checks import InputError, show
from ..._support.tables import Names, read_row
from ...environments import Bernoulli, Gaussian, Stochastic, fixed
from .controls import Context, Control, Numbers
from .data_controls import MOST_ARMS, check_size
from .words import exact


@lru_cache(maxsize=16)
def _arms(means: tuple[float, ...], names: Names | None, sigma: float | None) -> Stochastic:
    # One object for equal arms, so that runs on them are remembered.
    return Bernoulli(means, names) if sigma is None else Gaussian(means, sigma, names)


def _shown_whole(arms: Stochastic) -> Stochastic:
    """Other arms would be played as coins with the same means."""
    if isinstance(arms, Bernoulli) or (isinstance(arms, Gaussian) and not np.ndim(arms.sigma)):
        return arms
    raise InputError(
        f"This panel takes Bernoulli arms, or Gaussian arms with one σ, not {show(arms)}. "
        "panels.compare takes any arms."
    )


def _sibling(context: Context, name: str | None) -> Control | None:
    if name and name not in context.values.keys() & context.controls:
        raise InputError(f"Means is told of a control {name!r}, but none is declared before it.")
    return context.controls[name] if name else None


@dataclass
class Means(Numbers):
    """A box of means. It gives Bernoulli arms, and code may set arms with names.

    Parameters
    ----------
    label : str
    start : sequence of float
    most : int
        The box takes from 2 means to this many.
    count : str, optional
        The name of a slider, declared before it, that shows and sets the number of means.
    rewards : str, optional
        The name of a menu, declared before it, that chooses "Bernoulli" or "Gaussian" arms.

    Examples
    --------
    >>> Means(start=(0.6, 0.4), most=5).allowed()
    'from 2 to 5 means: a list, a dict by name, or bt.Bernoulli arms'
    """

    label: str = "means μ"
    start: Any = (0.5, 0.4, 0.3, 0.2, 0.1)
    most: int = MOST_ARMS
    count: str | None = None
    rewards: str | None = None

    def build(self, changed: Callable[..., None]) -> None:
        super().build(changed)
        # The means last given or typed, and their names. A smaller K hides some but keeps them.
        self._means: tuple[float, ...] = ()
        self._names: Names = ()
        self._shown: dict[str, tuple[float, ...]] = {}  # the text in the box, and its means
        self._sigma: float | None = None  # of Gaussian arms that code gave
        self._asked: str | None = None  # the menu's option for the arms that code just gave

    def set(self, value: Any) -> None:
        if isinstance(value, str):
            self._names, self._shown = (), {}
            super().set(value)
        else:
            is_arms = isinstance(value, Stochastic) and _shown_whole(fixed(value, "This panel"))
            means, names = (value.means, value.names) if is_arms else read_row(value, None, "Means")
            check_size(len(means), self.most, "arms")
            self._means, self._names = tuple(means.tolist()), names
            self._fill(self._means)
        if isinstance(value, Gaussian):
            self._sigma, self._asked = value.sigma, "Gaussian"
        elif isinstance(value, Bernoulli) or self._sigma is not None:
            self._sigma, self._asked = None, "Bernoulli"

    def _fill(self, means: tuple[float, ...]) -> None:
        text = self._text(means)
        self._shown, self.widget.value = {text: means}, text

    def read(self, context: Context) -> Stochastic:
        slider = _sibling(context, self.count)
        sigma = self._noise(context, _sibling(context, self.rewards))
        if self.widget.value not in self._shown:
            typed = super().read(context)
            arms_shown = [len(means) for means in self._shown.values()]
            self._names = self._names[: len(typed)] if arms_shown == [len(typed)] else ()
            self._means, self._shown = typed, {self.widget.value: typed}
        if slider and slider.name in context.changed and self.name not in context.changed:
            self._fill(self._resized(context.values[slider.name]))
        means = self._shown[self.widget.value]
        if slider:
            slider.set(len(means))
            context.values[slider.name] = len(means)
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

    def _noise(self, context: Context, menu: Control | None) -> float | None:
        """σ for Gaussian arms, or None for Bernoulli."""
        asked, self._asked = self._asked, None
        if menu is None:
            if self._sigma is not None and self.widget.value in self._shown:
                raise InputError("This panel plays Bernoulli arms, not Gaussian ones.")
            self._sigma = None
            return None
        if asked and menu.name not in context.changed:
            menu.set(asked)
        context.values[menu.name] = menu.widget.value
        sigma = 1.0 if self._sigma is None else self._sigma
        is_gaussian = menu.widget.value == "Gaussian"
        noise = f", σ = {exact(sigma)}" if is_gaussian and sigma != 1 else ""
        self.widget.description = self.label + noise
        return sigma if is_gaussian else None

    def allowed(self) -> str:
        return f"from 2 to {self.most} means: a list, a dict by name, or bt.Bernoulli arms"
