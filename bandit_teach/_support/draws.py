"""Give a few runs, played again by themselves, the random numbers that they had among the others.

A seed cannot do that: which numbers a run gets depends on how many runs there are.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from .arrays import Array

_DRAWS = {name for name in dir(Generator) if name[0] != "_"} - {"bit_generator"}


class _Watched(Generator):
    """Draws what `plain` would, and passes each result through `watch`."""

    def __init__(self, plain: Generator, watch: Callable[[str, list[Any], Any], Any]) -> None:
        super().__init__(plain.bit_generator)
        self.plain, self.watch = plain, watch

    def __getattribute__(self, name: str) -> Any:
        def draw(*given: Any, **named: Any) -> Any:
            parameters = [np.copy(x) for x in (*given, *named.values()) if _is_parameter(x)]
            return self.watch(name, parameters, getattr(self.plain, name)(*given, **named))

        return draw if name in _DRAWS else super().__getattribute__(name)


def _is_parameter(value: Any) -> bool:
    return isinstance(value, np.ndarray | float)  # an int or a tuple may be a size


class SharedDraws:
    """`leader` draws for all the runs. Then `follower` hands out the chosen runs' part again."""

    def __init__(self, rng: Generator, runs: int, chosen: Array) -> None:
        self.runs, self.chosen, self.is_lost = runs, chosen, False
        self.waiting: deque[tuple[str, list[Any], Array]] = deque()
        self.leader = _Watched(rng, self._record)
        self.follower = _Watched(np.random.default_rng(0), self._follow)

    def are_in_step(self) -> bool:
        """Whether the two have made the same calls. They do not if each run draws by itself."""
        self.is_lost |= bool(self.waiting)
        return not self.is_lost

    def _record(self, method: str, parameters: list[Any], drawn: Any) -> Any:
        if not self.is_lost:
            self.waiting.append((method, parameters, np.copy(drawn)))
        return drawn

    def _follow(self, method: str, parameters: list[Any], own: Any) -> Any:
        if not self.waiting or self.waiting[0][0] != method:
            self.is_lost = True
            return own
        _, leaders_parameters, drawn = self.waiting.popleft()
        pairs = [*zip([drawn, *leaders_parameters], [own, *parameters], strict=False)]
        parts = [self._part(whole, np.shape(wanted)) for whole, wanted in pairs]
        if any(part is None for part in parts):
            self.is_lost = True
            return own
        for part, parameter in zip(parts[1:], parameters, strict=False):
            if not ((part == parameter).all() or np.allclose(part, parameter, equal_nan=True)):
                return own  # another distribution, so the runs will differ, as they should
        if not isinstance(own, np.ndarray):
            return parts[0].item()
        own[...] = parts[0]  # in place, for a call with `out`
        return own

    def _part(self, whole: Array, shape: tuple[int, ...]) -> Any:
        """The chosen runs of an array, or None if that is not of this shape."""
        for axis, lengths in enumerate(zip(whole.shape, shape, strict=False)):
            if lengths == (self.runs, len(self.chosen)):
                whole = whole.take(self.chosen, axis)
        return whole if whole.shape == shape and whole.size and whole.dtype.kind in "biuf" else None


def few_of(runs: int, K: int) -> Array:
    """The runs to play again: the last, and then the first, but never all of them.

    A slip could hide if there were `runs` or K of them, so one is repeated where that is needed.
    """
    count = min({2, 3, 4} - {runs, K})
    return np.array([runs - 1] + [0 if runs > 2 else runs - 1] * (count - 1))
