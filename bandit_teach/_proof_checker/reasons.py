"""Does a step follow from the facts that it cites, with nothing else but algebra?

Algebra is equality on loose games, where the symbols have no ties between them. A fact about the
symbols, such as l ≤ 1, gives a step that is true wherever that fact alone holds, false without it,
and an equality where the fact is one. A rule, such as ln X ≤ X − 1, is applied in either line, at
one place after another, until the two lines are equal. Parts are recognised by their values and
not by their spelling, so that any arrangement will do.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .coincidences import coincidence, skips_sums
from .expressions import (
    OPPOSITE,
    Expression,
    Path,
    Statement,
    calls,
    factors,
    names,
    parts,
    places,
    product,
    put,
    substitute,
)
from .games import ARM, ROUND, RUN, true, true_where_defined, typical
from .known_signs import KnownSigns
from .limits import follows_evidently
from .reading import FUNCTIONS
from .settings import Rule, Setting

MOST_LINES = 14  # forms of the two lines that are rewritten, before the search gives up
MOST_TRIALS = 100
MOST_PAIRS = 900

ROUNDS = ("sum_t", 1.0)
WAYS = {"<": 1, "<=": 1, "=": 0, ">=": -1, ">": -1}  # from the left side to the right: 1 is up


class Use(NamedTuple):
    """A rule with values for its X and Y, read from the side `old` to the side `new`."""

    rule: Rule
    values: dict[str, Expression]
    old: Expression
    way: int
    new: Expression


class Search:
    """One attempt to get a step from some facts.

    If it fails, `given` holds lines that the facts do give from the step's first line, and
    `obstacle` says what stopped the use of a rule that the reader seems to have meant: the text of
    a side condition and what it came to, or None twice if the line moved in no evident direction.
    If it succeeds, `skips_sums` says that the step also adds up weights that it never shows.
    """

    def __init__(self, setting: Setting, facts: Collection[str], signs: KnownSigns) -> None:
        self.real, self.holding = setting.real(), setting.loose(facts)
        self.tight, self.unlimited = setting.tight(facts), setting.unlimited(facts)
        self.rules = [rule for name in facts for rule in setting.rules[name]]
        self.ties, self.signs, self.setting = setting.ties_of(facts), signs, setting
        self.facts, self.skips_sums = [*facts], False
        self.given: list[Expression] = []
        self.obstacle: tuple[str, Statement] | tuple[None, None] | None = None

        self.sample = typical(self.tight).few
        self.loose_sample = typical(self.unlimited).few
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
        reached = [{self.sample.fingerprint(line): line} for line in lines]
        queue, trials = list(enumerate(lines)), itertools.count()
        self._offer([*lines, *map(self._spread, lines), *map(self._factored, lines)])
        for side, line in itertools.islice(queue, most_lines):  # the queue grows meanwhile
            near_misses = self._scaled_rewrites(line, reached[1 - side])
            for form, path, use in itertools.chain(self._rewrites(line), near_misses):
                old, new = put(form, path, use.old), put(form, path, use.new)
                if (key := self.sample.fingerprint(new)) in reached[side]:
                    continue
                met = reached[1 - side].get(key)
                if met is None and next(trials) > MOST_TRIALS:
                    continue
                meant = (line, met) == (lines[side], lines[1 - side])
                if self._closes(Statement(line, ways[side], old)) and self._applies(
                    use, Statement(old, ways[side], new), path, meant
                ):
                    self.given += [new] * (line == step.left)
                    if met is None:
                        reached[side][key] = new
                        queue.append((side, new))
                    elif self._closes(Statement(new, ways[side], met)):
                        self.skips_sums = skips_sums(new, met, self.setting, self.sample)
                        return True
        return False

    def nearest(self, step: Statement) -> list[Expression]:
        """What the facts give from the step's first line, the nearest to its second line first."""

        def distance(line: Expression) -> float:
            return float(np.median(np.abs(typical(self.real)(("-", line, step.right)))))

        # A rule fits in many places. One that brings in more functions is not what was meant.
        used = {x: Counter(c[0] for c in calls(x, *FUNCTIONS)) for x in [*step[::2], *self.given]}
        near = [line for line in self.given if used[line] <= used[step.left] | used[step.right]]
        lines = [*near, *map(self._substituted, [step.left, *near])]
        return sorted(dict.fromkeys(lines), key=distance)

    def _substituted(self, line: Expression) -> Expression:
        """The line, with each cited definition or limit put in where its left side stands."""
        key = self.loose_sample.fingerprint
        for left, _, right in self.ties:
            for form in (line, self._spread(line)):
                if found := [x for x in parts(form) if names(x) and key(x) == key(left)]:
                    line = substitute(form, dict.fromkeys(found, right))
                    break
        return line

    def _applies(self, use: Use, step: Statement, path: Path, meant: bool) -> bool:
        """Whether the rule's conditions are evident, and it evidently moves the line as wanted."""
        for text, condition in use.rule.conditions.items():
            if not self.signs.holds(condition := condition.substituted(use.values)):
                self.obstacle = self.obstacle or ((text, condition) if meant else None)
                return False
        instance = Statement(use.old, {1: "<=", 0: "=", -1: ">="}[use.way], use.new)
        if self.signs.unmet(step.left) or not true(instance, self.real):
            return False
        way = use.way * self.signs.slope(step.left, step.right, path, use.way)
        if use.way and not way:
            self.obstacle = self.obstacle or ((None, None) if meant else None)
            return False
        return way in (0, WAYS[step.relation]) and not self.signs.unmet(step.right)

    def _closes(self, step: Statement) -> bool:
        """Whether the definitions and limits give the step, with no rule."""
        left, _, right = step
        follows = self.signs.algebra.equal(left, right, self.holding) or (
            any(tie.relation != "=" for tie in self.ties)
            and self.signs.algebra.equal(left, right, self.tight)
            and true_where_defined(step, self.holding)
            # An inequality that holds without the limits has some other cause, which is not cited.
            and not true_where_defined(step, self.unlimited)
            and follows_evidently(step, self.ties, self.signs, self.loose_sample)
        )
        return follows and not coincidence(left, right, self.setting, self.sample)

    def _offer(self, lines: list[Expression]) -> None:
        """Try the parts of these lines as the rules' X and Y, and note what each side comes to."""
        identity = self.loose_sample.fingerprint  # l and 1 differ, though l is 1 at its limit
        seen = [part for line in lines for part in parts(line)]
        seen += [("max", *x[1:]) for line in lines for x in calls(line, "min")]
        found = {identity(part): part for part in seen}
        fresh = [part for key, part in found.items() if key not in self.offered]
        self.offered |= found.keys()
        products = [terms for terms in map(factors, fresh) if len(terms) > 2]
        less_one = [product(f[:i] + f[i + 1 :]) for f in products for i in range(len(f))]
        distinct = {identity(x): x for x in [*less_one, *fresh]}.values()
        singles = [(x,) for part in distinct for x in (part, ("negative", part))]
        operands = [p[1:] for p in fresh if isinstance(p, tuple) and len(p) == 3]
        pairs = [*operands, *itertools.permutations(filter(names, fresh), 2)][:MOST_PAIRS]
        choices: list[Sequence[tuple[Expression, ...]]] = [[()] * (not self.uses), singles, pairs]
        for rule in self.rules:
            for choice in choices[len(rule.placeholders)]:
                values = dict(zip(rule.placeholders, choice, strict=True))
                left, relation, right = rule.statement.substituted(values)
                for old, way, new in (left, WAYS[relation], right), (right, -WAYS[relation], left):
                    # A side that is X itself, as is the largest of equal terms, would fit anywhere.
                    key = self.sample.fingerprint(old)
                    if key not in map(self.sample.fingerprint, [new, *choice[:1]]):
                        self.uses[key].append(Use(rule, values, old, way, new))

    def _rewrites(self, line: Expression) -> Iterator[tuple[Expression, Path, Use]]:
        spread = map(self._spread, [line, self._substituted(line)])
        for form in dict.fromkeys([line, *spread, self._factored(line)]):
            self._offer([form])
            for part, path in places(form):
                for use in self.uses.get(self.sample.fingerprint(part), []):
                    if names(part) or not use.values:  # a rule's X would fit any number
                        yield form, path, use

    def _scaled_rewrites(
        self, line: Expression, goals: Collection[float]
    ) -> Iterator[tuple[Expression, Path, Use]]:
        """Uses that reach a goal, on some factors of a product that are a multiple of one side."""
        profile = self.sample.profile
        by_profile: dict[bytes, list[Use]] = defaultdict(list)
        for uses in [*self.uses.values()][:MOST_PAIRS]:
            by_profile[profile(uses[0].old)[0]] += uses
        by_profile[b""] = []
        for part, path in places(line):
            each = factors(part)
            for picks in itertools.product([False, True], repeat=len(each) * (len(each) < 6)):
                chosen = product([*itertools.compress(each, picks)])
                rest = [factor for factor, pick in zip(each, picks, strict=False) if not pick]
                for use in by_profile[profile(chosen)[0]]:
                    ratio = float(f"{profile(chosen)[1] / profile(use.old)[1]:.13g}")
                    form, place = put(line, path, product([*rest, ratio, use.old])), (*path, 2)
                    if self.sample.fingerprint(put(form, place, use.new)) in goals:
                        yield form, place, use

    def _factored(self, line: Expression) -> Expression:
        """The line with E and a product over rounds swapped. That needs independent rounds."""
        for part, path in places(line):
            match part:
                case ("E", ("prod_t", inside)):
                    return put(line, path, ("prod_t", ("E", inside)))
                case ("prod_t", ("E", inside)):
                    return put(line, path, ("E", ("prod_t", inside)))
                case ("E", ("exp", exponent)):
                    for total, inner in places(exponent):
                        if isinstance(total, tuple) and total[0] == "sum_t":
                            share = ("/", put(exponent, inner, ("*", ROUNDS, total[1])), ROUNDS)
                            return put(line, path, ("prod_t", ("E", ("exp", share))))
        return line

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
