"""Phrases for a panel's sentence that stay true at 0, 1 and ties."""

from collections.abc import Sequence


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
    """A control's value as it is used. Rounding it could make a sentence false."""
    return f"{value:z,.12g}"
