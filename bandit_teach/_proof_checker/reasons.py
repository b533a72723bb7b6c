"""Does a step follow from the facts that it cites, with nothing else but algebra?

Algebra is equality on loose games, where the symbols have no ties between them. A fact about the
symbols, such as l ≤ 1, gives a step that is true wherever that fact alone holds, false without it,
and an equality where the fact is one. A rule, such as ln X ≤ X − 1, is applied in either line, at
one place after another, until the two lines are equal. Parts are recognised by their values and
not by their spelling, so that any arrangement will do.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from .expressions import OPPOSITE, Expression, Statement, factors, names, parts, places, product
from .games import ARM, ROUND, RUN
from .settings import Rule, Setting, true, true_where_defined

MOST_LINES = 14  # forms of the two lines that are rewritten, before the search gives up
MOST_TRIALS = 100
MOST_PAIRS = 900

Use = tuple[Rule, dict[str, Expression], Expression, Expression]  # X and Y, one side, the other


class Search:
    """One attempt to get a step from some facts. `broken` is a side condition that failed."""

    def __init__(self, setting: Setting, facts: Collection[str]) -> None:
        self.real, self.holding = setting.real(), setting.loose(facts)
        self.tight, self.unlimited = setting.tight(facts), setting.unlimited(facts)
        self.rules = [rule for name in facts for rule in setting.rules[name]]
        self.broken: tuple[str, Statement] | None = None

        middling = self.tight[-3 if len(self.tight) > 3 else -1]
        self.sample = middling.only(slice(-12, None))
        self.mixture = np.random.default_rng(0).random(self.sample.shape)
        self.prints: dict[Expression, float] = {}
        self.uses: dict[float, list[Use]] = defaultdict(list)
        self.offered: set[float] = set()

    def gives(self, step: Statement, most_lines: int = MOST_LINES) -> bool:
        relation = {"<": "<=", ">": ">="}.get(step.relation, step.relation)
        if self._closes(Statement(step.left, relation, step.right)):
            return True
        if not self.rules:
            return False

        # Rewrite the left line towards the right one, and the right towards the left.
        lines, ways = [step.left, step.right], [relation, OPPOSITE[relation]]
        reached = [{self._fingerprint(line): line} for line in lines]
        queue, trials = list(enumerate(lines)), itertools.count()
        self._offer([*lines, *map(self._spread, lines)])
        for side, line in itertools.islice(queue, most_lines):  # the queue grows meanwhile
            for new, part, (rule, values, matched, _) in self._rewrites(line):
                if (key := self._fingerprint(new)) in reached[side]:
                    continue
                met = reached[1 - side].get(key)
                if met is None and next(trials) > MOST_TRIALS:
                    continue
                if not true_where_defined(Statement(part, "=", matched), self.tight):
                    continue
                conditions = [(t, c.substituted(values)) for t, c in rule.conditions.items()]
                if broken := next((c for c in conditions if not true(c[1], self.real)), None):
                    if (line, met) == (lines[side], lines[1 - side]):  # the use that was meant
                        self.broken = self.broken or broken
                elif true(Statement(line, ways[side], new), self.real):
                    if met is not None and self._closes(Statement(new, ways[side], met)):
                        return True
                    reached[side][key] = new
                    queue.append((side, new))
        return False

    def _closes(self, step: Statement) -> bool:
        equality = step._replace(relation="=")
        if not (
            true_where_defined(equality, self.tight) and true_where_defined(step, self.holding)
        ):
            return False
        # An inequality that holds without the limits has some other cause, which was not cited.
        return true_where_defined(equality, self.holding) or not true_where_defined(
            step, self.unlimited
        )

    def _fingerprint(self, expression: Expression) -> float:
        """One number that equal expressions share, and others hardly ever."""
        if expression not in self.prints:
            values = np.arcsinh(self.sample(expression)) * self.mixture
            self.prints[expression] = round(float(values.sum(where=np.isfinite(values))), 5)
        return self.prints[expression]

    def _offer(self, lines: list[Expression]) -> None:
        """Try the parts of these lines as the rules' X and Y, and note what each side comes to."""
        found = {self._fingerprint(part): part for line in lines for part in parts(line)}
        fresh = [part for key, part in found.items() if key not in self.offered]
        self.offered |= found.keys()
        products = [terms for terms in map(factors, fresh) if len(terms) > 2]
        less_one = [product(f[:i] + f[i + 1 :]) for f in products for i in range(len(f))]
        distinct = {self._fingerprint(x): x for x in [*less_one, *fresh]}.values()
        singles = [(x,) for part in distinct for x in (part, ("negative", part))]
        operands = [p[1:] for p in fresh if isinstance(p, tuple) and len(p) == 3]
        pairs = [*operands, *itertools.permutations(filter(names, fresh), 2)][:MOST_PAIRS]
        for rule in self.rules:
            for choice in singles if len(rule.placeholders) == 1 else pairs:
                values = dict(zip(rule.placeholders, choice, strict=True))
                left, _, right = rule.statement.substituted(values)
                for one, other in (left, right), (right, left):
                    # A side that is X itself, as is the largest of equal terms, would fit anywhere.
                    key = self._fingerprint(one)
                    if key not in (self._fingerprint(other), self._fingerprint(choice[0])):
                        self.uses[key].append((rule, values, one, other))

    def _rewrites(self, line: Expression) -> Iterator[tuple[Expression, Expression, Use]]:
        for form in dict.fromkeys([line, self._spread(line)]):
            self._offer([form])
            for part, put in places(form):
                uses = self.uses.get(self._fingerprint(part))
                if uses and any(isinstance(piece, str) for piece in parts(part)):  # not a number
                    yield from ((put(use[-1]), part, use) for use in uses)

    def _spread(self, expression: Expression) -> Expression:
        """The same, with sums and expectations taken term by term and constant factors outside."""
        match expression:
            case ("sum_k" | "sum_t" | "E" as total, inside):
                inside = self._spread(inside)
                if isinstance(inside, tuple) and inside[0] in ("+", "-"):
                    return (inside[0], *(self._spread((total, term)) for term in inside[1:]))
                axis = {"sum_k": ARM, "sum_t": ROUND, "E": RUN}[total]
                varying = [f for f in factors(inside) if self.sample(f).shape[axis] > 1]
                constant = [f for f in factors(inside) if f not in varying]
                return product([*constant, (total, product(varying))])
            case ("/", a, b) if a != 1:
                return ("*", self._spread(a), ("/", 1.0, self._spread(b)))
            case (operation, *operands):
                return (operation, *map(self._spread, operands))
        return expression
