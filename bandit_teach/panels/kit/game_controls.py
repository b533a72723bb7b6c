"""Controls with which the reader plays or paints."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np

from ..._support.arrays import Array
from ..._support.checks import InputError, show, whole
from ...environments import LossTable
from .controls import Context, Control, Values
from .words import exact


@dataclass
class Moves(Control):
    """Buttons for a game. It gives the moves so far, so that the game is a function of them.

    Parameters
    ----------
    buttons : callable
        Takes a dict of the values of the controls declared before it, and of the moves so far. It
        gives a dict from each button's label to the moves that it adds; with none, it is grey.
    restart_on : sequence of str
        The controls that start a new game when they are moved.
    start : sequence
        The moves that every game begins with.
    prompt : callable, optional
        Takes the same dict as `buttons`, and gives words to show just above them.

    Examples
    --------
    >>> Moves(lambda values: {"Pull arm 1": [0], "Pull arm 2": [1]}, restart_on=["seed"]).allowed()
    'a list of the moves made so far'
    """

    buttons: Callable[[Values], Mapping[str, Sequence[Any]]]
    restart_on: Sequence[str] = ()
    start: Sequence[Any] = ()
    prompt: Callable[[Values], str] | None = None

    def build(self, changed: Callable[..., None]) -> None:
        self._changed = changed
        self._offers: list[Sequence[Any]] = []
        self._buttons: list[Any] = []
        self._restart = widgets.Button(description="Start again")
        self._restart.on_click(self._clear)
        self._prompts = [widgets.HTML(_dom_classes=["bt-prompt"])] if self.prompt else []
        self.widget = widgets.HBox([self._restart], _dom_classes=["bt-moves"])

    def _press(self, position: int, _: object) -> None:
        if position < len(self._offers):  # a click may have been on its way when they changed
            self.moves += tuple(self._offers[position])
            self._changed()

    def _clear(self, _: object) -> None:
        self.set(self.start)
        self._changed()

    def set(self, value: Iterable[Any]) -> None:
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise InputError(f"{self.name} must be a list of moves, not {show(value)}.")
        self.moves: tuple[Any, ...] = tuple(value)

    def read(self, context: Context) -> Any:
        if self.name not in context.changed and context.changed & {*self.restart_on}:
            self.set(self.start)
        values = context.values | {self.name: self.moves}
        offers = self.buttons(values)
        if self.prompt:
            self._prompts[0].value = html.escape(self.prompt(values))
        self._offers = list(offers.values())
        while len(self._buttons) < len(offers):  # buttons are reused, so the focus stays put
            button = widgets.Button(button_style="primary")
            button.on_click(partial(self._press, len(self._buttons)))
            self._buttons.append(button)
        for button, (text, moves) in zip(self._buttons, offers.items(), strict=False):
            button.description, button.disabled = text, not moves
        self.widget.children = [*self._prompts, *self._buttons[: len(offers)], self._restart]
        self.widget._dom_classes = ["bt-moves"] + ["bt-unplayed"] * (not self.moves)  # for handouts
        return self.moves

    def setting(self, value: Any) -> list[Any]:
        return list(value)

    def suspend(self) -> None:
        self._offers = []
        for button in self._buttons:
            button.disabled = True
        for prompt in self._prompts:
            prompt.value = ""

    def allowed(self) -> str:
        return "a list of the moves made so far"


class Pulls(Moves):
    """A button for each arm, in a game of `most` pulls. It gives the arms pulled, as an array."""

    def __init__(self, labels: Sequence[str], most: int, at_once: int = 1, **others: Any) -> None:
        def buttons(values: Values) -> dict[str, list[int]]:
            count = min(at_once, most - len(values["moves"]))
            return {text: [k] * count for k, text in enumerate(labels)}

        super().__init__(buttons, restart_on=["seed"], **others)
        self.K, self.most = len(labels), most

    def read(self, context: Context) -> Array:
        moves = super().read(context)[: self.most]
        return np.array([whole("A move", arm, 0, self.K - 1) for arm in moves], int)


def check_moves(moves: Sequence[Any], buttons: Callable[[Values], Mapping[str, list[str]]]) -> None:
    """In a game whose moves are words, refuse one that no button offered at its turn."""
    for t, move in enumerate(moves):
        allowed = [each for offer in buttons({"moves": moves[:t]}).values() for each in offer]
        if not isinstance(move, str) or move not in allowed:
            raise InputError(f"Move {t + 1} must be one of {allowed}, not {show(move)}.")


@dataclass
class Paint(Control):
    """A grid of losses, stretches × arms. A click takes a cell from 0 to ½ to 1 and round again."""

    start: Sequence[Sequence[float]]

    def build(self, changed: Callable[..., None]) -> None:
        self._changed = changed
        stretches, K = np.shape(self.start)
        self._cells = {}
        rows = []
        for k in range(K):
            for s in range(stretches):
                self._cells[s, k] = cell = widgets.Button(tooltip=f"arm {k + 1}, stretch {s + 1}")
                cell.on_click(partial(self._press, (s, k)))
            cells = [self._cells[s, k] for s in range(stretches)]
            rows.append(widgets.HBox([widgets.Label(f"arm {k + 1}"), *cells]))
        self.widget = widgets.VBox(rows, _dom_classes=["bt-paint"])

    def _press(self, place: tuple[int, int], _: object) -> None:
        self.grid[place] = (np.floor(2 * self.grid[place]) + 1) % 3 / 2
        self._changed()

    def set(self, value: Any) -> None:
        grid = LossTable(value).losses.copy()
        if grid.shape != np.shape(self.start):
            raise InputError(
                f"{self.name} must have shape {np.shape(self.start)}, not {grid.shape}."
            )
        self.grid = grid

    def read(self, context: Context) -> Any:
        for place, cell in self._cells.items():
            cell.description = exact(self.grid[place])
            cell.style.button_color = f"rgba(122,140,163,{0.12 + 0.8 * self.grid[place]:.2f})"
        return self.grid.copy()

    def allowed(self) -> str:
        return f"losses from 0 to 1, as stretches × arms, in the shape {np.shape(self.start)}"
