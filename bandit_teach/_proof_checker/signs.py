"""The rules of signs: what the ranges of its symbols say about an expression, with no game played.

This is interval arithmetic. An end at TINY stands for "above 0, but as near to it as you like".
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .expressions import Expression, factors, product
from .games import Symbol

TINY = 1e-300


class Range(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def __neg__(self) -> "Range":
        return Range(-self.high, -self.low)

    def __and__(self, other: "Range") -> "Range":
        return Range(max(self.low, other.low), min(self.high, other.high))

    def plus(self, other: "Range") -> "Range":
        ends = zip(self, other, strict=True)  # what rounding leaves of a 0 has no sign
        return Range(*(0.0 if math.isclose(a, -b, rel_tol=1e-12) else a + b for a, b in ends))

    def times(self, other: "Range") -> "Range":
        ends = [_times(a, b) for a in self for b in other]
        return Range(min(ends), max(ends))

    def inverse(self) -> "Range":
        if self.high < 0:
            return -(-self).inverse()
        if self.low <= 0:
            return Range()
        return Range(max(TINY, 1 / self.high), math.inf if self.low <= TINY else 1 / self.low)

    def exp(self) -> "Range":
        return Range(max(TINY, math.exp(min(self.low, 600))), max(TINY, float(np.exp(self.high))))

    def log(self) -> "Range":
        low = math.log(self.low) if self.low > TINY else -math.inf
        return Range(low, math.log(max(self.high, TINY)))

    def abs(self) -> "Range":
        return Range(max(0, self.low, -self.high), max(self.high, -self.low))

    def power(self, exponent: "Range") -> "Range":
        if self.low >= 0:
            low, high = self.log().times(exponent).exp()
            return Range(low if self.low > 0 else 0, high)
        if not exponent.whole:
            return Range()
        size = self.abs().power(exponent)
        return size if exponent.low % 2 == 0 else -size if self.high <= 0 else Range()

    @property
    def whole(self) -> bool:
        """Whether it is one whole number."""
        return self.low == self.high and self.low % 1 == 0

    @property
    def sign(self) -> int:
        """1 if it is never below 0, −1 if it is never above 0, and 0 if it can be either."""
        return 1 if self.low >= 0 else -1 if self.high <= 0 else 0

    @property
    def nonzero(self) -> bool:
        return self.low > 0 or self.high < 0


def _times(a: float, b: float) -> float:
    if a == 0 or b == 0:
        return 0.0
    vanishing = min(abs(a), abs(b)) <= TINY or abs(a * b) < TINY
    return math.copysign(TINY, a * b) if vanishing else a * b


# The differences of two sides that each relation allows.
RELATIONS = {"<": Range(high=-TINY), "<=": Range(high=0), "=": Range(0, 0)}
RELATIONS |= {">": Range(low=TINY), ">=": Range(low=0)}


class Signs:
    """With `signs_only`, a symbol has only its sign, unless it is a count or is 0 or 1."""

    def __init__(self, symbols: Mapping[str, Symbol], signs_only: bool = False) -> None:
        self.weights = [name for name, symbol in symbols.items() if symbol.weights] + ["drawn"]
        self.ranges = {"K": Range(low=2), "T": Range(low=1), "t": Range(low=1)}
        self.ranges["drawn"] = Range(0, 1)
        self.found: dict[Expression, Range] = {}
        for name, symbol in symbols.items():
            self.ranges[name] = Range(TINY, 1) if symbol.weights else Range(symbol.low, symbol.high)
        if signs_only:
            for name, (low, high) in self.ranges.items():
                whole = name not in symbols or symbols[name].whole
                low = min(low, 1 if whole else TINY) if low >= 0 else -math.inf
                self.ranges[name] = Range(low, max(high, -TINY) if high <= 0 else math.inf)
                self.ranges[name] &= Range(high=1 if whole and high == 1 else math.inf)

    def range(self, expression: Expression) -> Range:
        if expression not in self.found:
            self.found[expression] = self._range(expression)
        return self.found[expression]

    def _range(self, expression: Expression) -> Range:
        if not isinstance(expression, tuple):
            is_name = isinstance(expression, str)
            return self.ranges[str(expression)] if is_name else Range(*[float(expression)] * 2)
        operation, first = expression[:2]
        a, b = self.range(first), self.range(expression[-1]) if len(expression) > 2 else Range()
        match operation:
            case "+" | "-":
                return a.plus(b if operation == "+" else -b)
            case "negative":
                return -a
            case "*":
                return a.power(Range(2, 2)) if first == expression[2] else a.times(b)
            case "/":
                return a.times(b.inverse())
            case "**" | "sqrt":
                return a.power(b if operation == "**" else Range(0.5, 0.5))
            case "exp" | "log" | "abs":
                return getattr(a, operation)()
            case "min" | "max":
                return Range(*map(min if operation == "min" else max, a, b))
            case "sum_k" if weights := [x for x in factors(first) if x in self.weights]:
                rest = factors(first)
                rest.remove(weights[0])
                return self.range(product(rest))  # an average
            case "sum_k" | "sum_t" | "earlier":
                return a.times(Range(low=0 if operation == "earlier" else 1))
            case "prod_k" | "prod_t":
                return a.power(Range(low=1))
        return Range(0, 1) if operation in RELATIONS else a  # an event; or E, P, min_k and so on

    def operand_slope(self, old: Any, new: Any, i: int) -> int:
        """1 if the whole rises with its operand i, −1 if it falls, and 0 if that is unclear."""
        before, after, other = self.range(old[i]), self.range(new[i]), self.range(old[-i])
        moving = Range(min(before.low, after.low), max(before.high, after.high))
        match old[0], i:
            case ("negative", _) | ("-" | ">=" | ">", 2) | ("<=" | "<", 1):
                return -1
            case ("*", _) | ("/", 1):
                return other.sign
            case ("/", 2):
                return -other.sign * moving.nonzero
            case ("**", 1) if moving.low >= 0:
                return other.sign
            case ("**", 1):
                odd = other.low % 2 == 1
                return (1 if odd else moving.sign) * (other.whole and other.low > 0)
            case ("**", 2):
                return other.log().sign
            case ("abs", _):
                return moving.sign
            case ("prod_k" | "prod_t", _):
                return int(moving.low >= 0)
        return 1
