"""Whether a step evidently comes from putting limits, such as l ≤ 1, in for their symbols.

The games alone would also pass l · z ≤ z where z ≥ 0 is the very thing to be proved.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from .expressions import Expression, Path, Statement, names, parts, places, put, substitute, terms
from .games import ARM, ROUND, RUN, Games
from .known_signs import KnownSigns
from .signs import RELATIONS

MOST_PLACES = 12  # at which a limit is tried


def follows_evidently(
    step: Statement, ties: Sequence[Statement], signs: KnownSigns, sample: Games
) -> bool:
    limits = [tie for tie in ties if tie.relation != "="]
    limited = {names(limit.left)[0] for limit in limits}
    for tie in ties:  # a definition must not hide a limited symbol
        if tie.relation == "=" and limited & {*names(tie.right)}:
            step = step.substituted({tie.left: tie.right})  # type: ignore[dict-item]
    left, right = Counter(terms(step.left)), Counter(terms(step.right))
    own = (left - right).elements(), (right - left).elements()  # without the terms that both have
    sides: list[Expression] = [reduce(lambda a, b: ("+", a, b), [0.0, *side]) for side in own]
    gap = ("-", *(sides if step.relation[0] == "<" else reversed(sides)))  # to be at most 0
    return all(_is_monotone(gap, limit, signs, sample) for limit in limits) or _closes_in_part(
        _squares_written_out(gap), limits, signs, sample
    )


def _is_monotone(gap: Expression, limit: Statement, signs: KnownSigns, sample: Games) -> bool:
    """Whether the gap is linear, with an evident slope, in a part that is monotone in the limit."""
    name = names(limit.left)[0]
    for part in dict.fromkeys(parts(gap)):
        moved = substitute(part, {name: limit.right}) if limit.left == name else part
        slopes = {signs.slope(part, moved, path) for x, path in places(part) if x == name}
        if slopes in ({1}, {-1}) and _degree(gap, part, name) == 1:
            forms = gap, _one_term(gap, part, sample)
            changes = [("-", substitute(x, {part: 1.0}), substitute(x, {part: 0.0})) for x in forms]
            if all(signs.range(change).sign for change in changes):
                return True
    return name not in names(gap)


def _one_term(whole: Expression, part: Expression, sample: Games) -> Expression:
    """Without the sums in which `part` varies, since each of their terms needs its own sign."""
    if whole == part or not isinstance(whole, tuple) or part not in parts(whole):
        return whole
    operands = [_one_term(operand, part, sample) for operand in whole[1:]]
    axis = {"sum_k": ARM, "sum_t": ROUND, "earlier": ROUND, "E": RUN}.get(whole[0])
    return operands[0] if axis and sample(part).shape[axis] > 1 else (whole[0], *operands)


def _closes_in_part(
    gap: Expression, limits: Sequence[Statement], signs: KnownSigns, sample: Games
) -> bool:
    """Whether the gap vanishes when the limits are put in at a few places, as in l · l ≤ 1 · l."""

    def raises(whole: Expression, change: tuple[Path, Statement]) -> bool:
        path, (_, relation, value) = change
        return signs.slope(whole, put(whole, path, value), path) == -RELATIONS[relation].sign

    def closes(changes: Sequence[tuple[Path, Statement]]) -> bool:
        stages = [
            *itertools.accumulate(changes, lambda x, c: put(x, c[0], c[1].right), initial=gap)
        ]
        # One change can alter the sign of a factor beside the next, so each is tested in turn.
        return sample.fingerprint(stages[-1]) == 0 and all(map(raises, stages, changes))

    found = [(path, limit) for limit in limits for part, path in places(gap) if part == limit.left]
    raising = [change for change in found if raises(gap, change)][:MOST_PLACES]
    return any(closes(x) for count in (1, 2, 3, 4) for x in itertools.combinations(raising, count))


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
