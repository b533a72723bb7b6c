"""An expression is a symbol's name, a number, or a tuple of an operation and its operands.

So `log(1 + z)` is `("log", ("+", 1.0, "z"))`. Tuples can be compared, and used as keys.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

Expression = str | float | tuple[Any, ...]

OPPOSITE = {"=": "=", "<=": ">=", ">=": "<=", "<": ">", ">": "<"}


class Statement(NamedTuple):
    left: Expression
    relation: str
    right: Expression

    def substituted(self, values: Mapping[str, Expression]) -> "Statement":
        left, right = (substitute(side, values) for side in (self.left, self.right))
        return Statement(left, self.relation, right)

    def names(self) -> list[str]:
        return names(("-", self.left, self.right))


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and all that it is made of, from left to right."""
    yield expression
    if isinstance(expression, tuple):
        for operand in expression[1:]:
            yield from parts(operand)


def names(expression: Expression) -> list[str]:
    return list(dict.fromkeys(part for part in parts(expression) if isinstance(part, str)))


def substitute(expression: Expression, values: Mapping[str, Expression]) -> Expression:
    if isinstance(expression, tuple):
        return (expression[0], *(substitute(operand, values) for operand in expression[1:]))
    return values.get(expression, expression) if isinstance(expression, str) else expression


def places(whole: Expression) -> Iterator[tuple[Expression, Callable[[Expression], Expression]]]:
    """Each part, with a function that gives the whole with something else in that place."""
    yield whole, lambda new: new
    if isinstance(whole, tuple):
        for i in range(1, len(whole)):
            for part, put in places(whole[i]):
                yield part, lambda new, i=i, put=put: (*whole[:i], put(new), *whole[i + 1 :])  # type: ignore[misc]


def factors(expression: Expression) -> list[Expression]:
    """What multiplies together to give it."""
    match expression:
        case ("*", a, b):
            return factors(a) + factors(b)
        case ("/", a, b):
            return factors(a) + [("/", 1.0, factor) for factor in factors(b)]
        case ("negative", a):
            return [-1.0, *factors(a)]
    return [expression]


def product(terms: list[Expression]) -> Expression:
    return ("*", product(terms[:-1]), terms[-1]) if len(terms) > 1 else (terms or [1.0])[0]
