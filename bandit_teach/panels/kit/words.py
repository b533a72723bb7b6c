"""Phrases for a panel's sentence that stay true at 0, 1 and ties."""

from collections.abc import Sequence
from decimal import ROUND_DOWN, Context, Decimal


def counted(count: float, noun: str, plural: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "pull"), counted(1200, "pull"), counted(0, "query", "queries")
    ('1 pull', '1,200 pulls', '0 queries')
    """
    return f"{count:,.10g} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    """Names as a sentence gives them.

    >>> listed(["UCB"]), listed(["UCB", "EXP3", "greedy"])
    ('UCB', 'UCB, EXP3 and greedy')
    """
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def exact(value: float) -> str:
    """A control's value as it is used. Rounding it could make a sentence false.

    A value whose digits go on, such as 1/3 or the theorem's η, is cut short and ends in dots.

    >>> exact(0.125), exact(10_000), exact(0.00001), exact(0.1 + 0.2), exact(2 / 3)
    ('0.125', '10,000', '0.00001', '0.3', '0.6666…')
    """
    number = Decimal(f"{value:z.12g}")  # the digits beyond are floating-point noise
    if len(number.as_tuple().digits) <= 10 or number == number.to_integral_value():
        return f"{number:,f}" if abs(number.adjusted()) < 16 else f"{number:g}"
    digits = max(4, number.adjusted() + 2)
    return f"{Context(digits, ROUND_DOWN).plus(number):,f}…"
