"""How two lines stand to the claim: are they its two sides, and do they show any work?"""

import itertools

from .expressions import OPPOSITE, Expression, Statement, names, parts, substitute
from .games import typical
from .known_signs import KnownSigns
from .settings import Setting


class Claim:
    def __init__(self, statement: Statement, setting: Setting, signs: KnownSigns) -> None:
        self.statement, self.setting, self.signs = statement, setting, signs
        self.sample = typical(setting.loose()).few

    def same(self, one: Expression, other: Expression) -> bool:
        return self.signs.algebra.equal(one, other, self.setting.loose())

    def between(self, first: Expression, last: Expression) -> str:
        """The relation that the claim puts between these two, in any of its usual forms."""
        left, relation, right = self.statement
        positive = [name for name, s in self.setting.symbols.items() if s.low > 0 and not s.per]
        scales: list[Expression] = [1.0, 2.0, 0.5, *positive, *(("/", 1.0, x) for x in positive)]
        forms = [(first, last)]
        for function in "log", "sqrt":  # the claim may have been exponentiated, or squared
            if not any(self.signs.unmet((function, end)) for end in (first, last)):
                forms.append(((function, first), (function, last)))
        for (one, other), scale in itertools.product(forms, scales):
            for a, sign, b in (left, relation, right), (right, OPPOSITE[relation], left):
                if self.same(("+", one, ("*", scale, b)), ("+", other, ("*", scale, a))):
                    return sign
        return ""

    def is_multiple(self, first: Expression, last: Expression) -> bool:
        """Whether the two differ by a constant multiple of the claim's own gap."""
        gap = self.sample.profile(self.statement.difference)[0]
        return bool(gap) and gap == self.sample.profile(("-", first, last))[0]

    def is_restated(self, step: Statement) -> bool:
        """Whether a step only wraps the two sides of the claim in something, and shows no work."""
        left, right = (self.unpadded(side) for side in self.statement[::2])
        sides = [side for side in (left, right) if names(side)]
        lines = [self.unpadded(line) for line in step[::2]]
        one, other = ({*parts(line)} for line in lines)
        old = {part for side in sides for part in parts(side)}
        new = [x for x in (one ^ other) - old if isinstance(x, tuple) and names(x)]
        is_new = [{*parts(part)}.isdisjoint(sides) for part in new]
        if not sides or any(is_new) or not {*sides} <= one | other:
            return False
        equated = {left: right} if names(left) else {right: left}
        return self.same(*(substitute(line, equated) for line in lines))

    def unpadded(self, expression: Expression) -> Expression:
        """The same without what cancels, as in x + 0, exp(log(x)) and y - y."""
        if not isinstance(expression, tuple):
            return expression
        fingerprint = self.sample.fingerprint
        operation, *operands = whole = (expression[0], *map(self.unpadded, expression[1:]))
        if operation in ("-", "/") and operands[0] == operands[1]:
            return float(operation == "/")
        if not names(whole):
            return float(self.sample(whole).item())
        smaller = [part for part in parts(whole) if fingerprint(part) == fingerprint(whole)]
        return smaller[-1]
