"""An expression is a symbol's name, a number, or a tuple of an operation and its operands.

So `log(1 + z)` is `("log", ("+", 1.0, "z"))`. Tuples can be compared, and used as keys.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

Expression = str | float | tuple[Any, ...]
Path = tuple[int, ...]  # which operand to take, at each level

OPPOSITE = {"=": "=", "<=": ">=", ">=": "<=", "<": ">", ">": "<"}


class Statement(NamedTuple):
    left: Expression
    relation: str
    right: Expression

    def substituted(self, values: Mapping[str, Expression]) -> "Statement":
        left, right = (substitute(side, values) for side in (self.left, self.right))
        return Statement(left, self.relation, right)

    @property
    def difference(self) -> Expression:
        return ("-", self.left, self.right)

    def names(self) -> list[str]:
        return names(self.difference)


def parts(expression: Expression) -> Iterator[Expression]:
    """The expression and all that it is made of, from left to right."""
    yield expression
    if isinstance(expression, tuple):
        for operand in expression[1:]:
            yield from parts(operand)


def calls(expression: Expression, *operations: str) -> list[Any]:
    """The parts that apply one of these operations."""
    return [x for x in parts(expression) if isinstance(x, tuple) and x[0] in operations]


def names(expression: Expression) -> list[str]:
    return list(dict.fromkeys(part for part in parts(expression) if isinstance(part, str)))


def substitute(expression: Expression, values: Mapping[Any, Expression]) -> Expression:
    """With new values for some of its names, or of its larger parts."""
    if expression in values or not isinstance(expression, tuple):
        return values.get(expression, expression)
    return (expression[0], *(substitute(operand, values) for operand in expression[1:]))


def places(whole: Expression, path: Path = ()) -> Iterator[tuple[Expression, Path]]:
    """Each part, with the way down to it."""
    yield whole, path
    if isinstance(whole, tuple):
        for i in range(1, len(whole)):
            yield from places(whole[i], (*path, i))


def put(whole: Any, path: Path, new: Expression) -> Expression:
    """The whole, with something else in one place."""
    if not path:
        return new
    return (*whole[: path[0]], put(whole[path[0]], path[1:], new), *whole[path[0] + 1 :])


def terms(expression: Expression) -> list[Expression]:
    """What adds up to give it."""
    match expression:
        case ("+", a, b):
            return terms(a) + terms(b)
        case ("-", a, b):
            return terms(a) + [("negative", term) for term in terms(b)]
    return [expression]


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
