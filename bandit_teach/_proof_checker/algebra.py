"""When two expressions are equal by algebra alone.

They must agree in every game. But `abs`, `min`, `max` and events choose between cases, and a
true inequality could then pass for an equality, as in KL = abs(KL). So the two must also agree
when each choice is made the other way.
"""

import itertools
from collections.abc import Collection, Iterator, Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from .._support.arrays import Array
from .expressions import Expression, Statement, calls, factors, parts, product, substitute
from .games import ARM, ROUND, Games, Symbol, true_where_defined, typical
from .signs import RELATIONS, Signs

MOST_CHOICES = 5  # unrelated ones, in one comparison

_OTHER_WAY = {"min": "max", "min_k": "max_k", "min_t": "max_t", "<": ">=", ">": "<="}
_OTHER_WAY |= {other: one for one, other in _OTHER_WAY.items()}


class Algebra:
    def __init__(self, symbols: Mapping[str, Symbol]) -> None:
        self.signs = Signs(symbols, signs_only=True)
        self.alike = cache(partial(_alike, signs=self.signs))
        self.sample = cache(lambda games: games.only(slice(-60, None)))

    def equal(self, one: Expression, other: Expression, sizes: list[Games]) -> bool:
        if one == other:
            return True
        if not true_where_defined(Statement(one, "=", other), sizes):
            return False
        games = typical(sizes)
        # A symbol that is defined by a choice, such as r = max(a, b), holds that choice.
        equalities = [tie for tie in games.ties if tie.relation == "="]
        defined = {a: b for a, _, b in equalities if isinstance(a, str) and self._choices(b)}
        one, other = (_squared(substitute(x, defined), self.signs) for x in (one, other))
        stated = [tie.difference for tie in games.ties if tie.left not in defined]
        groups = self._groups(("-", one, other), stated, self.sample(games))
        if len(groups) > MOST_CHOICES:
            return False
        for picked in itertools.product(*([[], group] for group in groups)):
            turned = {choice for group in picked for choice in group}
            statement = Statement(_turned(one, turned), "=", _turned(other, turned))
            if turned and not true_where_defined(statement, sizes):
                return False
        return True

    def _choices(self, whole: Expression) -> list[Expression]:
        return [part for part in dict.fromkeys(parts(whole)) if _is_open_choice(part, self.signs)]

    def _groups(
        self, whole: Expression, facts: list[Expression], games: Games
    ) -> list[list[Expression]]:
        """The open choices, grouped by the comparison that decides them."""
        groups: list[list[Expression]] = []
        for choice in self._choices(whole):
            group = next((g for g in groups if self.alike(choice, g[0], games)), [])
            groups += [group] * (not group)
            group.append(choice)
        # A fact that speaks of a choice would no longer hold if that choice were turned.
        stated = [choice for fact in facts * bool(groups) for choice in self._choices(fact)]
        return [g for g in groups if not any(self.alike(g[0], x, games) for x in stated)]


def _squared(whole: Expression, signs: Signs) -> Expression:
    """With each event such as |z| ≥ c written z² ≥ c², which needs no case for the sign of z."""
    if not isinstance(whole, tuple):
        return whole
    sides = [_squared(side, signs) for side in whole[1:]]
    if whole[0] in RELATIONS and all(signs.range(side).low >= 0 for side in sides):
        inside = {call: call[1] for side in sides for call in calls(side, "abs")}
        bare = [[inside.get(x, x) for x in factors(side)] for side in sides]
        if bare != [*map(factors, sides)]:
            sides = [("**", product(side), 2.0) for side in bare]
    return (whole[0], *sides)


def _is_open_choice(part: Expression, signs: Signs) -> bool:
    """Whether it chooses between cases, and the rules of signs do not say which.

    A sign that rests on another open choice does not say, since that choice may be turned.
    """
    match part:
        case ("abs", contrast):
            pass
        case (operation, a, b) if operation in _OTHER_WAY:
            contrast = ("-", a, b)
        case _:
            return isinstance(part, tuple) and part[0] in _OTHER_WAY
    known = signs.range(contrast)
    is_settled = known.nonzero if part[0] in RELATIONS else known.sign  # a tie matters to an event
    return not is_settled or any(_is_open_choice(x, signs) for x in parts(contrast))


def _turned(expression: Expression, choices: Collection[Expression]) -> Expression:
    if not isinstance(expression, tuple):
        return expression
    operation, operands = expression[0], [_turned(x, choices) for x in expression[1:]]
    if expression not in choices:
        return (operation, *operands)
    is_abs = operation == "abs"
    return ("negative", ("abs", *operands)) if is_abs else (_OTHER_WAY[operation], *operands)


def _alike(one: Any, other: Any, games: Games, signs: Signs) -> bool:
    """Whether two choices compare the same things, but for evidently positive factors."""
    if one[0][3:] != other[0][3:] or one[1:] == other[1:]:  # the index of min_k, if any
        return bool(one[0][3:] == other[0][3:])
    positive = [x for x in dict.fromkeys(parts(("-", one, other))) if signs.range(x).low > 0]
    operands = {x for call in calls(("-", one, other), "*", "/") for x in call[1:]}
    bases = [games(x) for x in positive if isinstance(x, str) or x in operands]
    for a, b in itertools.product(_contrasts(one, games, signs), _contrasts(other, games, signs)):
        clear = np.minimum(np.abs(a), np.abs(b)) > 1e-4  # elsewhere the ratio is mostly rounding
        if powers(np.where(clear, a / b, np.nan), bases):
            return True
    return False


def powers(values: Array, bases: list[Array]) -> list[float]:
    """If |values| is a constant times powers of the bases: the constant's log, then the powers."""
    columns = np.broadcast_arrays(np.log(np.abs(values)), np.ones(1), *map(np.log, bases))
    rows = np.stack(columns, -1).reshape(-1, len(columns))
    rows = rows[np.isfinite(rows).all(axis=1)]
    rows = rows[:: 1 + len(rows) // 300]
    if len(rows) <= 3 * len(columns):
        return []
    fit = np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0]
    return fit.tolist() if np.allclose(rows[:, 1:] @ fit, rows[:, 0], rtol=0, atol=1e-6) else []


def _contrasts(choice: Any, games: Games, signs: Signs) -> Iterator[Array]:
    """The differences whose signs make the choice: of its operands, or their logs or exps."""
    operation, *operands = choice
    if operation == "abs":
        yield games(operands[0])
        return
    is_positive = all(signs.range(operand).low >= 0 for operand in operands)
    for scale in [np.log] * is_positive + [np.positive, np.exp]:
        a, b = scale(games(operands[0])), scale(games(operands[-1]))
        axis = ARM if operation.endswith("_k") else ROUND
        yield a - (b if len(operands) == 2 else np.roll(a, 1, axis))
