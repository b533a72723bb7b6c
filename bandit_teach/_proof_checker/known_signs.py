"""What is evident in one proof, and so may serve as a side condition.

The games cannot be asked, because the claim is true in them: it could then be its own side
condition. Evidence comes only from the rules of signs, from the exercise's facts, and from what
the chain has already shown.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .algebra import Algebra, powers
from .expressions import Expression, Path, Statement, calls, names, parts, product
from .games import typical
from .settings import Setting
from .signs import RELATIONS, Range, Signs


class KnownSigns(Signs):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting.symbols)
        self.real, self.algebra = setting.real(), Algebra(setting.symbols)
        self.sample = typical(self.real).few
        self.shown: dict[bytes, dict[Expression, Range]] = {}  # by their `Games.profile`
        self.granted: list[tuple[Expression, str]] = []  # what the claim itself needs
        for left, relation, right in [*setting.given, *setting.ties_of(setting.facts)] * 2:
            gap = RELATIONS[relation]
            self.learn(left, self.range(right).plus(gap))
            self.learn(right, self.range(left).plus(-gap))
            if relation != "=":
                self.learn(("-", left, right), gap)

    def _range(self, expression: Expression) -> Range:
        found = super()._range(expression)
        if found.low == found.high:
            return found
        profile, size = self.sample.profile(expression)
        if not profile and self._equal(expression, round(size, 10)):
            return Range(round(size, 10), round(size, 10))
        for other, known in self.shown.get(profile, {}).items():  # is it a multiple of that?
            ratio = float(f"{size / self.sample.profile(other)[1]:.13g}")
            better = found & known.times(Range(ratio, ratio))
            if better != found and self._equal(expression, ("*", ratio, other)):
                found = better
        is_sum = isinstance(expression, tuple) and expression[0] in ("+", "-")
        return found & self._factored(expression) if is_sum and not found.sign else found

    def _factored(self, whole: Expression) -> Range:
        """The sign of a sum that is a product of its own positive parts, as 1 − a/(a + b) is."""
        games = self.algebra.sample(typical(self.real))
        values = games(whole)
        if (values > 0).all() or (values < 0).all():
            inside = [x for x in dict.fromkeys(parts(whole)) if x != whole and names(x)]
            bases = [x for x in inside if self.range(x).low > 0]
            if fit := powers(values, [games(x) for x in bases]):
                scale = float(np.sign(values.flat[0]) * np.exp(fit[0]))
                raised = [("**", x, power) for x, power in zip(bases, fit[1:], strict=True)]
                if self._equal(whole, product([scale, *raised])):
                    return RELATIONS[">" if scale > 0 else "<"]
        return Range()

    def holds(self, condition: Statement) -> bool:
        if condition.relation == "=":
            return self._equal(condition.left, condition.right)
        gap = self.range(condition.difference)
        return gap & RELATIONS[condition.relation] == gap

    def of_terms(self, whole: Expression) -> list[Statement]:
        """For each term of a sum, its sign, if the symbols' signs show it without any fact."""
        terms = [term for call in calls(whole, "+", "-") for term in call[1:]]
        plain = self.algebra.signs.range  # under a root too, or sqrt(z)**2 could hide z ≥ 0
        signs = {x: plain(x).sign for x in terms if all(plain(y).sign for y, _ in self._needs(x))}
        return [Statement(x, ">=" if sign > 0 else "<=", 0.0) for x, sign in signs.items() if sign]

    def unmet(self, line: Expression) -> Statement | None:
        """A condition for the line to have a value, if there is one that is not evident."""
        for operand, need in self._needs(line):
            known = self.range(operand)
            if need == "nonzero" and not (known.nonzero or self._granted(operand, need)):
                return Statement(operand, "≠", 0.0)
            if need == "positive" and known.low <= 0:
                return Statement(operand, ">", 0.0)
            if need == "root" and known.low < 0:
                return Statement(operand, ">=", 0.0)
            if need == "root" and not (self._plain(operand) or self._granted(operand, need)):
                return Statement(operand, ">", 0.0)
        return None

    def assume_defined(self, expression: Expression) -> None:
        """Take it that the expression has a value. The claim has, or it would say nothing."""
        for operand, need in self._needs(expression):
            self.granted.append((operand, need))
            if need != "nonzero":
                self.learn(operand, RELATIONS[">=" if need == "root" else ">"])

    def notice(self, line: Expression) -> None:
        """Keep the signs of a line's parts, for when they come back in another form."""
        plain = [part for part in parts(line) if isinstance(part, tuple) and self._plain(part)]
        for part, known in [(part, self.range(part)) for part in plain]:
            self.learn(part, known)

    def slope(self, old: Any, new: Any, path: Path, way: int = 0) -> int:
        """As `operand_slope`, for the part at `path`. The two expressions differ only there.

        If that part is known to move `way` (1 is up), whatever moves away from 0 keeps its sign.
        """
        slope = 1
        if path:
            i = path[0]
            slope = self.slope(old[i], new[i], path[1:], way) * self.operand_slope(old, new, i)
        if way and self.range(old).nonzero and self.range(old).sign == way * slope:
            self.learn(new, RELATIONS[">" if way * slope > 0 else "<"])
        return slope

    def learn(self, expression: Expression, known: Range) -> None:
        if profile := self.sample.profile(expression)[0]:
            alike = self.shown.setdefault(profile, {})
            before = alike.get(expression, Range())
            if before & known != before:
                alike[expression] = before & known
                same = {x for x in self.found if self.sample.profile(x)[0] == profile}
                if any(self.found[x] != self._range(x) for x in same):
                    self.found = {}

    def _needs(self, expression: Expression) -> Iterator[tuple[Expression, str]]:
        for part in reversed(list(parts(expression))):  # the innermost first
            match part:
                case ("/", _, below):
                    yield below, "nonzero"
                case ("log", a):
                    yield a, "positive"
                case ("sqrt", a):
                    yield a, "root"
                case ("**", a, b) if not self.range(b).whole:
                    yield a, "root" if self.range(b).low > 0 else "positive"
                case ("**", a, b) if self.range(b).low < 0:
                    yield a, "nonzero"

    def _granted(self, operand: Expression, need: str) -> bool:
        return any(need == kind and self._equal(operand, other) for other, kind in self.granted)

    def _plain(self, expression: Expression) -> bool:
        """Whether its sign is evident with no help from z² or |z|, whose root hides z's sign."""
        if self.range(expression).nonzero:
            return True
        return bool(self.range(expression).sign) and not any(
            self.range(part).sign and not all(self.range(x).sign for x in part[1:])
            for part in parts(expression)
            if isinstance(part, tuple) and not self.range(part).nonzero
        )

    def _equal(self, one: Expression, other: Expression) -> bool:
        return self.algebra.equal(one, other, self.real)
