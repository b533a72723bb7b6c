"""Checks on single arguments. Each error names the value and what is allowed."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np

MAX_ROUNDS = 10**9
MAX_ARMS = 10_000
MAX_CELLS = 50_000_000  # numbers in one array: 400 MB


class CourseError(Exception):
    """The course raised this on purpose, so its message is enough, with no traceback."""


class InputError(CourseError, ValueError):
    """A value that the course refuses."""


class MissingName(CourseError, AttributeError):
    """A panel or a result that does not exist."""


class MissingLibrary(CourseError, ImportError):
    """A library that only some users need."""


class MissingFile(CourseError, FileNotFoundError):
    """A folder that is not there, or data that could not be downloaded."""


def _plain(value: float) -> float:
    return value.item() if isinstance(value, np.number) else value  # an int8 would overflow


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def number(name: str, value: float, low: float = 0.0, high: float = math.inf) -> float:
    """Return `value` as a finite float in [low, high]."""
    value = _plain(value)
    if not (_is_number(value) and low <= value <= high and abs(value) < 1e300):
        allowed = f" of at least {low:g}" if high == math.inf else f" from {low:g} to {high:g}"
        allowed *= low > -math.inf or high < math.inf
        raise InputError(f"{name} must be a finite number{allowed}, not {show(value)}.")
    return float(value)


def whole(name: str, value: float, low: int = 1, high: float = math.inf) -> int:
    """Return `value` as an int in [low, high]. People write 1e6 for a million, so that passes."""
    value = _plain(value)
    is_whole = _is_number(value) and (isinstance(value, Integral) or float(value).is_integer())
    if not (is_whole and low <= value <= high):
        allowed = f"of at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be a whole number {allowed}, not {show(value)}.")
    return int(value)


def one_of(name: str, value: str, allowed: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{name} must be one of {list(allowed)}, not {show(value)}.")
    return value


def fits_in_memory(what: str, cells: int) -> None:
    """Refuse an array of `cells` numbers before it is allocated."""
    if cells > MAX_CELLS:
        raise InputError(f"{what} needs {cells:,} numbers in memory; the limit is {MAX_CELLS:,}.")


def show(value: object) -> str:
    """A value as a message quotes it: short, and without NumPy's wrapping."""
    text = str(value) if isinstance(value, Real) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
