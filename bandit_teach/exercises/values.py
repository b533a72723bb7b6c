"""Reading, comparing and writing the values in an answer."""

import math
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .._support.checks import show
from .._support.typed import read_number


def plain(value: Any) -> Any:
    """The value with a float for every Fraction in it, and for text such as "3/20" or "15%"."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if type(value) is dict:
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, str):
        with suppress(ValueError):
            return read_number(value)
    return float(value) if isinstance(value, Fraction | Decimal) else value


def floats(value: Any) -> Any:
    """The value as an array of floats, or None if it is not made of numbers."""
    try:
        return None if value is None or np.iscomplexobj(value) else np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return None


def agree(result: Any, wanted: Any) -> bool:
    """Whether two values are the same, but for rounding errors and the kind of container."""
    ours, theirs = floats(wanted), floats(result)
    if ours is not None:
        if theirs is None or theirs.squeeze().shape != ours.squeeze().shape:
            return False
        return np.allclose(theirs.squeeze(), ours.squeeze(), 1e-6, 1e-12, equal_nan=True)
    if isinstance(wanted, dict):
        alike = isinstance(result, dict) and result.keys() == wanted.keys()
        return alike and all(agree(result[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list | tuple | np.ndarray):
        alike = isinstance(result, list | tuple | np.ndarray) and len(result) == len(wanted)
        return alike and all(map(agree, result, wanted))
    return type(result) is type(wanted) and bool(np.all(result == wanted))


def rounds_to(exact: float, given: float, figures: int) -> bool:
    """Whether `given` is `exact`, rounded to as many figures as it has, and at least `figures`."""
    if not (exact and math.isfinite(exact) and math.isfinite(given)):
        return math.isclose(given, exact, abs_tol=1e-12)
    last_given = int(Decimal(f"{given:.12g}").normalize().as_tuple().exponent)
    last_needed = Decimal(f"{exact:.12g}").adjusted() + 1 - figures
    half_unit = 10.0 ** min(last_given, last_needed) / 2
    # Where the decimals never end, the reader has had to round a logarithm or a root on the way.
    ends = float(f"{exact:.6g}") == float(f"{exact:.12g}")
    return abs(given - exact) <= max(half_unit * (1 + 1e-9), abs(exact) * (1e-9 if ends else 5e-4))


def at_least(value: float, goal: float) -> bool:
    """value ≥ goal, as on paper: to a computer, 0.215 − 0.2 is less than 0.015."""
    return value >= goal or math.isclose(value, goal)


def beside(value: float, goal: float, decimals: int = 1) -> str:
    """The value as text, with enough decimals to tell it from the goal."""
    while round(value, decimals) == goal and not math.isclose(value, goal):
        decimals += 1
    return f"{value:z,.{decimals}f}"


def written(value: Any) -> str:
    """A value as a reply quotes it: on one line, to six figures."""
    numbers = floats(value)
    if numbers is None or isinstance(value, str):
        return show(value)
    if np.asarray(value).dtype.kind in "bi":
        numbers = np.asarray(value)
    formatter: Any = {"float_kind": lambda x: f"{x:.6g}", "int_kind": str, "bool": str}
    text = np.array2string(numbers, 10**6, separator=", ", formatter=formatter, threshold=40)
    return text.replace("\n", "")
