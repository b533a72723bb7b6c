"""Whether a step evidently comes from putting limits, such as l ≤ 1, in for their symbols.

The games alone would also pass l · z ≤ z where z ≥ 0 is the very thing to be proved.
"""

import itertools
from collections.abc import Sequence
from functools import reduce

from .expressions import Expression, Statement, names, parts, places, put, substitute, terms
from .games import Games
from .known_signs import KnownSigns
from .signs import RELATIONS

MOST_PLACES = 12  # at which a limit is tried


def follows_evidently(
    step: Statement, limits: Sequence[Statement], signs: KnownSigns, sample: Games
) -> bool:
    left, right = terms(step.left), terms(step.right)
    for term in [*left]:
        if term in right:
            left.remove(term)
            right.remove(term)
    sides = [reduce(_plus, [0.0, *side]) for side in (left, right)]
    gap = ("-", *(sides if step.relation[0] == "<" else reversed(sides)))  # to be at most 0
    limited = [names(limit.left)[0] for limit in limits]
    return all(_is_monotone(gap, name, signs) for name in limited) or _closes_in_part(
        _squares_written_out(gap), limits, signs, sample
    )


def _is_monotone(gap: Expression, name: str, signs: KnownSigns) -> bool:
    """Whether the gap is linear, with an evident slope, in a part that is monotone in `name`."""
    for part in dict.fromkeys(parts(gap)):
        slopes = {signs.slope(part, part, path) for x, path in places(part) if x == name}
        if slopes in ({1}, {-1}) and _degree(gap, part, name) == 1:
            slope = ("-", substitute(gap, {part: 1.0}), substitute(gap, {part: 0.0}))
            if signs.range(slope).sign:
                return True
    return name not in names(gap)


def _closes_in_part(
    gap: Expression, limits: Sequence[Statement], signs: KnownSigns, sample: Games
) -> bool:
    """Whether the gap vanishes when the limits are put in at a few places, as in l · l ≤ 1 · l."""
    raising = [
        (path, limit.right)
        for limit in limits
        for part, path in places(gap)
        if part == limit.left and signs.slope(gap, gap, path) == -RELATIONS[limit.relation].sign
    ][:MOST_PLACES]
    return any(
        sample.fingerprint(reduce(lambda whole, change: put(whole, *change), changes, gap)) == 0
        for count in (1, 2, 3, 4)
        for changes in itertools.combinations(raising, count)
    )


def _plus(one: Expression, other: Expression) -> Expression:
    return ("+", one, other)


def _squares_written_out(expression: Expression) -> Expression:
    match expression:
        case ("**", base, 2.0):
            return ("*", base, base)
        case ("/", above, below):
            return ("/", _squares_written_out(above), below)
        case (operation, *operands):
            return (operation, *map(_squares_written_out, operands))
    return expression


def _degree(whole: Expression, part: Expression, name: str) -> int:
    """1 if it is linear in `part`, 0 if it is free of `name`, and otherwise more than 1."""
    if whole == part or name not in names(whole):
        return whole == part
    match whole:
        case ("*", a, b):
            return _degree(a, part, name) + _degree(b, part, name)
        case ("/", a, b) if name not in names(b):
            return _degree(a, part, name)
        case ("+" | "-" | "negative" | "sum_k" | "sum_t" | "earlier" | "E", *operands):
            return max(_degree(operand, part, name) for operand in operands)
    return 2
