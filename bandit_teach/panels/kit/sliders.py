"""Sliders. Each takes any value in its range from code, or typed over the number beside it."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import ipywidgets as widgets

from ... import _compiled
from ..._support.checks import number, whole
from ..._support.typed import read_number
from .controls import Context, Control, Values
from .words import exact

# Without numba a round takes hundreds of times longer.
LONGEST_WITHOUT_NUMBA = 10_000


class Sliding(Control):
    """A control with a slider, and so with a range."""

    label: str
    low: float
    high: float
    rungs: Sequence[float]  # where the handle stops; with none, at every whole number
    slider: Any

    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    def is_whole(self) -> bool:
        return False

    def typed(self, text: str) -> float:
        """The value that the reader typed beside the slider, if it is in range."""
        value = read_number(text)
        return self._checked(self.label, int(value) if value.is_integer() else value)

    def setting(self, value: Any) -> Any:
        return self.slider.value

    def allowed(self) -> str:
        low, high = self.ends()
        return f"a {'whole ' * self.is_whole()}number from {exact(low)} to {exact(high)}"

    def _checked(self, name: str, value: float) -> float:
        check: Callable[..., float] = whole if self.is_whole() else number
        return check(name, value, *self.ends())

    def set(self, value: Any) -> None:
        self._place(self._checked(self.name, value))

    def read(self, context: Context) -> Any:
        return self._place(self.slider.value)

    def _rung_slider(self, value: float) -> Any:
        # The browser moves an ordinary slider to its nearest step, which changes a typed value.
        options = _options(self.rungs, value)
        return widgets.SelectionSlider(description=self.label, options=options, value=value)

    def _place(self, value: float) -> float:
        """Show `value` among the rungs, and return it."""
        with self.slider.hold_sync():  # new options reset the slider; the browser must not see it
            if self.rungs and (options := _options(self.rungs, value)) != self.slider.options:
                self.slider.options = options
            self.slider.value = value
        return value


def _options(rungs: Sequence[float], value: float) -> tuple[tuple[str, float], ...]:
    """A value between two rungs replaces the nearer one, as a drawn slider cannot gain a stop."""
    stops = sorted(rungs)
    if value not in stops:
        above = min(bisect(stops, value), len(stops) - 1)
        inner = [i for i in (above - 1, above) if 0 < i < len(stops) - 1]
        stops[min(inner, key=lambda i: abs(stops[i] - value), default=above)] = value
    return tuple((exact(stop), stop) for stop in stops)


@dataclass
class Slider(Sliding):
    """A slider with equal steps. It gives ints if its ends, its start and its step are all ints.

    Parameters
    ----------
    label : str
    low, high : float
        Its ends.
    start : float
    step : float, optional
        Unless given, 1 for ints, and otherwise a hundredth of the range.

    Examples
    --------
    >>> Slider("arms K", 2, 10, start=4).allowed()
    'a whole number from 2 to 10'
    >>> Slider("gap Δ", 0, 0.5, start=0.1, step=0.05).allowed()
    'a number from 0 to 0.5'
    """

    label: str
    low: float
    high: float
    start: float
    step: float | None = None

    def is_whole(self) -> bool:
        given = (self.low, self.high, self.start, 1 if self.step is None else self.step)
        return all(isinstance(each, Integral) for each in given)

    def build(self, changed: Callable[..., None]) -> None:
        self.rungs = []
        if self.is_whole() and self.step in (None, 1):
            self.slider = widgets.IntSlider(
                self.start, self.low, self.high, description=self.label, readout_format=",d"
            )
        else:
            span = self.high - self.low
            step, kind = self.step or span / 100, int if self.is_whole() else float
            steps = [round(self.low + i * step, 10) for i in range(round(span / step))]
            self.rungs = [kind(rung) for rung in [*steps, self.high]]
            self.slider = self._rung_slider(self.start)
        self._show(self.slider, changed)

    def typed(self, text: str) -> float:
        value = super().typed(text)
        if not self.rungs:  # a subclass may have shortened the slider to suit its data
            whole(self.label, value, self.slider.min, self.slider.max)
        return value


def log_rungs(low: float, high: float) -> list[float]:
    """Round numbers, ten to a decade."""
    steps = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
    rungs = [float(f"{step}e{power}") for power in range(-6, 7) for step in steps]
    return [rung for rung in rungs if low <= rung <= high]


@dataclass
class Ladder(Sliding):
    """A slider that stops at chosen values, as for a log scale. It gives ints if all are ints.

    Parameters
    ----------
    label : str
    rungs : sequence of float
        Where the handle stops. A value between two can still be typed.
    start : float

    Examples
    --------
    >>> Ladder("rounds T", [100, 1000, 10_000], start=1000).allowed()
    'a whole number from 100 to 10,000'
    """

    label: str
    rungs: Sequence[float]
    start: float

    def is_whole(self) -> bool:
        return all(isinstance(rung, Integral) for rung in self.rungs)

    def ends(self) -> tuple[float, float]:
        return min(self.rungs), max(self.rungs)

    def build(self, changed: Callable[..., None]) -> None:
        self.slider = self._rung_slider(self.start)
        self._show(self.slider, changed)


@dataclass
class Horizon(Ladder):
    """T in steps of 1, 2, 5, 10, …, up to what this installation can simulate at once."""

    def __init__(self, start: int, low: int = 10, high: int = 10**6, label: str = "rounds T"):
        high = high if _compiled.available() else min(high, LONGEST_WITHOUT_NUMBA)
        rungs = [step * 10**power for power in range(7) for step in (1, 2, 5)]
        super().__init__(label, [T for T in rungs if low <= T <= high], min(start, high))


@dataclass
class Rate(Sliding):
    """η on a log scale. While its box is ticked (the value None) it follows the theorem."""

    tuned: Callable[[Values], float]
    low: float = 1e-4
    high: float = 10.0
    start: float | None = None
    label: str = "rate η"

    def build(self, changed: Callable[..., None]) -> None:
        self.rungs = sorted({self.low, *log_rungs(self.low, self.high), self.high})
        self._following = False
        self.slider = self._rung_slider(self.start or self.low)
        self.box = widgets.Checkbox(self.start is None, description="theorem's η", indent=False)
        self.widget = widgets.HBox([self.slider, self.box], _dom_classes=["bt-wide"])

        def dragged(_: object) -> None:
            if self.box.value and not self._following:
                self.box.value = False  # which reports the change
            else:
                changed()

        self.slider.observe(dragged, "value")
        self.box.observe(changed, "value")

    def set(self, value: float | None) -> None:
        if value is not None:
            super().set(value)
        self.box.value = value is None

    def read(self, context: Context) -> float:
        if self.box.value:
            eta, self._following = self.tuned(context.values), True
            self._place(eta)
            self._following = False
        elif self.slider.value in self.rungs:
            self._place(self.slider.value)
        return float(self.slider.value)

    def setting(self, value: float) -> float | None:
        return None if self.box.value else value

    def allowed(self) -> str:
        return f"{super().allowed()}, or None for the theorem's η"


@dataclass
class Step(Sliding):
    """A position from 1, with a slider, Back and Next, and a play button.

    Parameters
    ----------
    last : callable
        Takes a dict of the values of the controls declared before it, and gives the last position.
    start : int
    label : str

    Examples
    --------
    >>> Step(lambda values: values["T"]).allowed()
    'a whole number from 1; a larger one than the last means the last'
    """

    last: Callable[[Values], int]
    start: int = 1
    label: str = "round t"

    def build(self, changed: Callable[..., None]) -> None:
        ends = {"value": self.start, "min": 1, "max": self.start}
        self.slider = widgets.IntSlider(description=self.label, readout_format=",d", **ends)
        self.player = widgets.Play(interval=300, show_repeat=False, **ends)
        back, forward = widgets.Button(description="Back"), widgets.Button(description="Next")
        back.on_click(partial(self._move, -1))
        forward.on_click(partial(self._move, 1))
        widgets.link((self.slider, "value"), (self.player, "value"))
        self.slider.observe(changed, "value")
        parts = [self.slider, back, forward, self.player]
        self.widget = widgets.HBox(parts, _dom_classes=["bt-step"])

    def _move(self, by: int, _: object) -> None:
        self.slider.value += by

    def set(self, value: int) -> None:
        value = whole(self.name, value)
        self.slider.max = self.player.max = max(value, self.slider.max)
        self.slider.value = value

    def is_whole(self) -> bool:
        return True

    def ends(self) -> tuple[float, float]:
        return 1, self.slider.max

    def read(self, context: Context) -> int:
        last = self.last(context.values)
        self.slider.max = self.player.max = last
        self.player.step = max(1, last // 200)
        return int(self.slider.value)

    def allowed(self) -> str:
        return "a whole number from 1; a larger one than the last means the last"
