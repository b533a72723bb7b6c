"""A panel: a question, its controls, and a picture and sentence that follow them."""

import copy
import html
import inspect
import json
import os
import textwrap
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial, wraps
from typing import Any

import ipywidgets as widgets

from ..._support.checks import InputError, show
from ...simulation import show_progress
from . import calls
from .controls import Context, Control
from .figure import Figure, Picture, Pictures
from .plain import plain
from .sliders import Sliding
from .view import View

Draw = Callable[..., Picture | Pictures]

# A picture that takes longer than this cannot follow a drag, and waits for the release.
_SECONDS_TO_FOLLOW = 0.3


class Panel(widgets.VBox):
    """An open panel. Every function in `bandit_teach.panels` returns one, and Jupyter shows it.

    Examples
    --------
    >>> from bandit_teach import panels
    >>> opened = panels.first_look(T=100)
    >>> opened.set(T=500)
    >>> "500" in opened.sentence
    True
    """

    def __init__(
        self,
        question: str,
        draw: Draw,
        controls: dict[str, Control],
        start: dict[str, Any],
    ) -> None:
        self._question, self._draw, self._view = question, draw, View()
        self._view.on_msg(self._answer)
        self._controls = {name: copy.copy(control) for name, control in controls.items()}
        self._sliding = {n: c for n, c in self._controls.items() if isinstance(c, Sliding)}
        self._lock, self._updating = threading.RLock(), True
        self._notices: dict[str, str] = {}  # each stays until its own control gets a value
        self._settings: dict[str, Any] = {}  # what `set` takes to draw the last picture again
        for name, control in self._controls.items():
            control.name = name
            control.build(partial(self._moved, name))
            control.set(control.start)
        title = widgets.HTML(f'<div class="bt-title">{html.escape(question)}</div>')
        row = [control.widget for control in self._controls.values()]
        box = widgets.Box(row, _dom_classes=["bt-controls"])
        super().__init__([title, box, self._view], _dom_classes=["bt-panel"])
        self.set(**start)

    def set(self, **values: Any) -> None:
        """Move controls from code, by the names of the panel's arguments, and draw once."""
        for name in values.keys() - self._controls.keys():
            raise InputError(f"This panel has no control {name!r}; it has {list(self._controls)}.")
        with self._lock:
            self._updating, changed = True, []
            try:
                for name, value in values.items():
                    self._controls[name].set(value)
                    changed.append(name)
                    if not isinstance(value, str | None):
                        self._controls[name].given = value
            finally:  # even after a bad value, the picture must match the controls
                self._update(changed)

    @property
    def figure(self) -> Any:
        """The current picture, as a plain plotly figure. With no picture, it raises the reason."""
        import plotly.graph_objects as go

        return go.Figure(json.loads(self._drawn()["figure"]))

    @property
    def plots(self) -> list[Any]:
        """Each plot, from left to right, as a new plotly figure with its own legend.

        Keep one in a variable, edit it with plotly's methods, and write it with `panels.save`.
        """
        self._drawn()
        return [plain(plot) for plot in self._plots]

    @property
    def sentence(self) -> str:
        """The words under the picture, or the message about a bad setting."""
        return str(self._view.picture["error"] or self._view.picture["sentence"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the question, the picture and its words to a .svg, .pdf or .png file.

        This needs Playwright and a browser. The buttons under a live picture need neither.
        """
        from .files import write

        write("(picture) => view.asSvg(picture, Plotly)", self._drawn(), path, scale=2)

    def _drawn(self) -> dict[str, Any]:
        if self._failure:
            raise self._failure
        return dict(self._view.picture)

    def _answer(self, _: object, message: Any, buffers: object) -> None:
        if isinstance(message, dict) and "link" in message:
            self._view.notice = calls.follow_link(
                message["link"], self._controls, self._settings, self._draw_at
            )
        elif isinstance(message, dict):
            try:
                self._type(list(self._sliding)[message["slider"]], message["typed"])
            finally:  # the box shows the typed text until this comes back
                self._view.send(message)

    def _draw_at(self, **values: Any) -> None:
        self.set(**values)
        self._drawn()  # raises the reason, if there is no picture

    def _type(self, name: str, text: str) -> None:
        control = self._sliding[name]
        try:
            value = control.typed(text)
        except ValueError as error:
            self._notices[name] = f"{error} So {control.label} was not changed."
            self._view.notice = " ".join(self._notices.values())
        else:
            self.set(**{name: value})

    def _moved(self, name: str, _: object = None) -> None:
        with self._lock:  # the reader's moves and a cell's calls arrive on different threads
            if not self._updating:
                self._update([name])

    def _update(self, changed: list[str]) -> None:
        self._updating = self._view.busy = True
        quiet, started = show_progress.set(False), time.monotonic()
        self._failure: Exception | None = InputError(_INTERRUPTED)
        picture = _NO_PICTURE | {"error": _INTERRUPTED}
        self._notices = {name: text for name, text in self._notices.items() if name not in changed}
        try:
            picture, self._failure = self._drawing(Context(self._controls, {*changed}, {})), None
        except Exception as error:  # Jupyter would put it in a log that nobody has open
            picture, self._failure = _NO_PICTURE | _report(error), error
            for control in self._controls.values():
                control.suspend()
        finally:
            show_progress.reset(quiet)
            with self._view.hold_sync():
                self._view.picture, self._view.busy = picture, False
                self._view.notice = " ".join(self._notices.values())
            for control in self._sliding.values():
                control.slider.continuous_update = time.monotonic() - started < _SECONDS_TO_FOLLOW
            self._updating = False

    def _drawing(self, context: Context) -> dict[str, Any]:
        for name, control in self._controls.items():
            context.values[name] = control.read(context)
        self._settings = {n: c.setting(context.values[n]) for n, c in self._controls.items()}
        wanted = context.values.keys() & inspect.signature(self._draw).parameters
        drawn = self._draw(**{name: context.values[name] for name in wanted})
        if not isinstance(drawn, Iterator):
            return self._packed(drawn)
        self._view.picture = picture = self._packed(next(drawn))
        time.sleep(0.003)  # the kernel's other threads send it, and a busy loop can hold them up
        for better in drawn:
            self._view.picture = picture = self._packed(better)
        return picture

    def _packed(self, picture: object) -> dict[str, Any]:
        match picture:
            case (Figure() as figure, str(sentence)):
                self._plots = figure.plots
                return _NO_PICTURE | {
                    "question": self._question,
                    "sentence": sentence,
                    "rows": figure.rows,
                    "figure": figure.to_json(),
                    "description": figure.describe(),
                    "call": calls.described(self._draw, self._controls, self._settings),
                }
        raise TypeError(f"Return a kit.Figure and a sentence, not {show(picture)}.")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        # The stored notebook shows this text, and nbval compares it. ipywidgets would cut it short.
        rows = [" | ".join(row) for row in self._view.picture["rows"]]
        text = "\n".join([self._question, *rows, self.sentence])
        return super()._repr_mimebundle_(**options) | {"text/plain": text}


_NO_PICTURE: dict[str, Any] = {"figure": "", "description": "", "rows": [], "sentence": ""}
_NO_PICTURE |= {"error": "", "traceback": ""}
_INTERRUPTED = "This was interrupted. Move a control to draw again."


def _report(error: Exception) -> dict[str, str]:
    """An InputError, or a ValueError that a reader's panel raises itself, means a bad setting.

    Any other error is a bug, even a ValueError from NumPy, and keeps its traceback.
    """
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_readers = "raise ValueError" in (last.line or "") and "-packages" not in last.filename
    if (isinstance(error, InputError) or is_readers) and str(error):
        return {"error": str(error)}
    return {
        "error": f"This panel failed with {type(error).__name__}: {error}",
        "traceback": "".join(traceback.format_exception(error)),
    }


def panel(question: str, /, **controls: Control) -> Callable[[Draw], Callable[..., Panel]]:
    """Make a panel of a function that returns a `Figure` and a sentence.

    Calling the result opens the panel, at any starting values given. The function is called with
    the values of the controls that it names. It raises ValueError to refuse a setting, and if it
    is slow it may yield a rough picture and then a better one.

    Parameters
    ----------
    question : str
        The panel's title.
    **controls
        The controls, in the order in which they are shown and read.

    Examples
    --------
    >>> from bandit_teach.panels import kit
    >>> @kit.panel("How fast does √T grow?", T=kit.Slider("rounds T", 1, 100, start=25))
    ... def root(T):
    ...     figure = kit.Figure()
    ...     figure.plot("t", "√t").line(range(T + 1), [t**0.5 for t in range(T + 1)])
    ...     return figure, f"It reaches {T**0.5:g}."
    >>> root(T=49).sentence
    'It reaches 7.'
    """
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise TypeError(f"{name} must be a control, such as kit.Slider, not {show(control)}.")

    def decorate(draw: Draw) -> Callable[..., Panel]:
        @wraps(draw, assigned=("__module__", "__name__", "__qualname__"))  # `??` shows `draw`
        def opened(**start: Any) -> Panel:
            return Panel(question, draw, controls, start)

        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [inspect.Parameter(n, keyword, default=c.start) for n, c in controls.items()]
        vars(opened).update(__signature__=inspect.Signature(parameters), controls=controls)
        opened.__doc__, opened.__annotations__ = _help(question, draw, controls), {}
        return opened

    return decorate


def _help(question: str, draw: Draw, controls: dict[str, Control]) -> str:
    lines = ["Parameters", "----------"]
    for name, control in controls.items():
        label = getattr(control, "label", "")
        words = f"“{label}”: {control.allowed()}." if label else f"{control.allowed()}."
        lines += [name, textwrap.indent(textwrap.fill(words, 84), "    ")]
    parts = [question, inspect.getdoc(draw), controls and "\n".join(lines)]
    return "\n\n".join(str(part) for part in parts if part)
