"""Reading, comparing and writing the values in an answer, a case or a mistake."""

import math
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, show
from .._support.tables import read_row
from .._support.typed import read_number
from ..environments import Bernoulli, LossTable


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


def read_losses(answer: Any, T: int, K: int) -> LossTable:
    table = LossTable(answer)
    if table.losses.shape != (T, K):
        raise InputError(f"The table needs {T:,} rows and {K} columns, not {table.losses.shape}.")
    return table


def read_means(answer: Any, least: int, most: int, gap: float = 0) -> Bernoulli:
    means = floats(list(answer.values()) if isinstance(answer, dict) else answer)
    if means is not None and not least <= means.size <= most:
        count = least if least == most else f"{least} to {most}"
        raise InputError(f"Give a list of {count} means, such as [0.3, 0.1], not {show(answer)}.")
    arms = Bernoulli(answer)
    if not at_least(arms.gaps.max(), gap):
        raise InputError(f"Give two means that differ by {gap} or more, not {arms.means.tolist()}.")
    return arms


def read_weights(answer: Any, K: int) -> Array:
    weights, _ = read_row(answer, None, "Weights")
    if len(weights) != K or not (weights > 0).all():
        raise InputError(f"Give a list of {K} weights, each above 0, not {written(weights)}.")
    if not abs(weights.sum() - 1) <= 0.011:  # 0.33 three times is meant as thirds
        raise InputError(f"Your weights add up to {weights.sum():.6g}. They must add up to 1.")
    return normalised(weights)


def normalised(scores: Any) -> Any:
    """For writing a mistake in one line."""
    return scores / scores.sum()


def wrong_bases(answer: Callable[[Any], Any]) -> dict[str, Any]:
    """The mistakes of using log₂ or log₁₀. `answer(log)` is the number or function made with it."""
    advice = "The bound has the natural logarithm."
    if callable(answer(np.log)):
        advice = "Use the natural logarithm, np.log."
    logs = {"log₂": np.log2, "log₁₀": np.log10}
    return {f"That uses {name}. {advice}": answer(log) for name, log in logs.items()}


def with_arrays(*cases: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    """A `Function`'s cases, with an array in place of each list."""
    return [tuple(np.array(x) if isinstance(x, list) else x for x in case) for case in cases]
