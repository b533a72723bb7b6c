"""What every control does, and the menus, boxes and buttons. Each wraps ipywidgets."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
import numpy as np

from ..._support.checks import InputError, show, whole
from ..._support.typed import read_number
from .words import exact

Values = dict[str, Any]


@dataclass
class Context:
    """What a control may look at when it is read."""

    controls: dict[str, "Control"]
    changed: set[str]  # the controls that were just moved
    values: Values  # of the controls declared before it


class Control:
    """The decorator holds a description of each control. Each open panel builds a copy."""

    start: Any
    name: str  # the panel's argument; the panel sets it
    widget: Any
    given: Any = None  # the last object, other than text, that code gave; the panel sets it

    def build(self, changed: Callable[..., None]) -> None:
        """Make `self.widget`, and have it call `changed` when the reader uses it."""
        raise NotImplementedError

    def set(self, value: Any) -> None:
        """Check a value that code gives, and show it."""
        self.widget.value = value

    def read(self, context: Context) -> Any:
        """The value for the panel's function. It may change the widget to fit the others."""
        return self.widget.value

    def setting(self, value: Any) -> Any:
        """What `set` takes so that the panel's function gets this `value` again."""
        return value

    def suspend(self) -> None:
        """The panel shows an error. Disable what needs a picture, until the next `read`."""

    def allowed(self) -> str:
        """What `set` takes, for the panel's help."""
        return (type(self).__doc__ or "").partition("\n")[0].rstrip(".")

    def _show(self, widget: Any, changed: Callable[..., None]) -> None:
        self.widget = widget
        widget.observe(changed, "value")


@dataclass
class Choice(Control):
    """A menu. It gives the option chosen, and starts at the first unless `start` is given.

    Examples
    --------
    >>> Choice("learner", ["UCB", "EXP3"]).allowed()
    "one of 'UCB', 'EXP3'"
    """

    label: str
    options: Sequence[str]
    start: str | None = None
    OWN = "your table"  # the option for an object that code gave, if `checked` takes one

    def build(self, changed: Callable[..., None]) -> None:
        self._offered = list(self.options)
        self._show(widgets.Dropdown(description=self.label, options=self._offered), changed)

    def set(self, value: Any) -> None:
        value = self.options[0] if value is None else value
        if not isinstance(value, str):
            self.own, value = self.checked(value), self.OWN
            self.widget.options = self.options = [*self._offered, self.OWN]
        elif value not in self.options:
            Choice.checked(self, value)
        self.widget.value = value

    def checked(self, value: Any) -> Any:
        """The reader's own object in place of an option. A plain menu takes none."""
        raise InputError(f"{self.name} must be one of {list(self.options)}, not {show(value)}.")

    def setting(self, value: Any) -> Any:
        return self.widget.value if self.widget.value in self._offered else self.given

    def allowed(self) -> str:
        return f"one of {', '.join(map(repr, self.options))}"


@dataclass
class Toggle(Control):
    """A box to tick. It gives a bool.

    Examples
    --------
    >>> Toggle("logarithmic axis", start=True).allowed()
    'True or False'
    """

    label: str
    start: bool = False

    def build(self, changed: Callable[..., None]) -> None:
        self._show(widgets.Checkbox(self.start, description=self.label, indent=False), changed)

    def set(self, value: bool) -> None:
        if not isinstance(value, bool):
            raise InputError(f"{self.name} must be True or False, not {show(value)}.")
        self.widget.value = value

    def allowed(self) -> str:
        return "True or False"


@dataclass
class Text(Control):
    """A box of text, which is read when the reader presses Enter or leaves it.

    Examples
    --------
    >>> Text("your query", "mercury").allowed()
    'text of up to 2,000 characters'
    """

    label: str
    start: Any
    LONGEST = 2000

    def build(self, changed: Callable[..., None]) -> None:
        look = {"description": self.label, "_dom_classes": ["bt-wide"]}
        self._show(widgets.Text(continuous_update=False, **look), changed)

    def set(self, value: Any) -> None:
        if not isinstance(value, str):
            raise InputError(f"{self.name} must be text, not {show(value)}.")
        self.widget.value = value

    def read(self, context: Context) -> Any:
        if (length := len(self.widget.value)) > self.LONGEST:
            raise InputError(f"The box holds {length:,} characters; the limit is {self.LONGEST:,}.")
        return self.widget.value

    def allowed(self) -> str:
        return f"text of up to {self.LONGEST:,} characters"


@dataclass
class Numbers(Text):
    """A box of one number per arm, such as 0.5, 1/4, 1/4. It gives a tuple of floats.

    Parameters
    ----------
    label : str
    start : sequence of float
    most : int
        The box takes from 2 numbers to this many.

    Examples
    --------
    >>> Numbers("weights", [0.5, 0.25, 0.25], most=5).allowed()
    'from 2 to 5 numbers'
    """

    most: int = 10

    def build(self, changed: Callable[..., None]) -> None:
        super().build(changed)
        self._written: dict[str, float] = {}  # so that 0.3333… is read back as 1/3

    def set(self, value: Any) -> None:
        self.widget.value = value if isinstance(value, str) else self._text(np.ravel(value))

    def _text(self, numbers: Iterable[Any]) -> str:
        words = []
        for number in numbers:  # `read` refuses whatever is not a number
            word = exact(number).replace(",", "") if isinstance(number, float) else str(number)
            if word.endswith("…"):
                self._written[word] = float(number)
            words.append(word)
        return ", ".join(words)

    def read(self, context: Context) -> Any:
        text = re.sub(r"\s*/\s*", "/", super().read(context).strip("[]() "))
        example = f"Write {self.label} like this: 0.5, 0.25, 1/4."
        # "0,5 0,3" and "0,5" hold decimal commas; "0.5,0.3", "1/4,1/2" and "1,0,1" are lists.
        if re.search(r"(?<![\d./])\d,\d+(?![\d./])", text) and re.search(r"[;\s]|^0,\d+$", text):
            raise InputError(f"{show(text)} seems to have decimal commas. {example}")
        words = re.findall(r"[^,;\s]+", text)
        numbers = tuple(self._written.get(word) or read_number(word) for word in words)
        if not 2 <= len(numbers) <= self.most:
            raise InputError(f"Give from 2 to {self.most} numbers, not {len(numbers)}. {example}")
        return numbers

    def allowed(self) -> str:
        return f"from 2 to {self.most} numbers"


@dataclass
class Seed(Control):
    """A button that gives a new seed. Until it is pressed, the random draws stay the same.

    Examples
    --------
    >>> Seed("New arms").allowed()
    'a whole number of at least 0'
    """

    label: str = "Draw again"
    start: int = 0

    def build(self, changed: Callable[..., None]) -> None:
        def pressed(_: object) -> None:
            self.seed += 1
            changed()

        self.widget = widgets.Button(description=self.label, _dom_classes=["bt-seed"])
        self.widget.on_click(pressed)

    def set(self, value: int) -> None:
        self.seed = whole(self.name, value, 0)

    def read(self, context: Context) -> int:
        return self.seed

    def allowed(self) -> str:
        return "a whole number of at least 0"
