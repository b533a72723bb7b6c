"""Judge a chain of inequalities, line by line. It is a test on examples, not a formal proof."""

import itertools
import re
from collections.abc import Collection
from copy import copy
from difflib import get_close_matches

import numpy as np

from .._support.checks import InputError
from .citations import cited, formulas_in
from .claims import Claim
from .coincidences import coincidence
from .counterexamples import counterexample
from .expressions import Expression, Statement, names, parts, substitute
from .games import true, typical
from .known_signs import KnownSigns
from .lines import ProofStep, steps
from .precision import is_exact, unmeasurable
from .reading import FUNCTIONS, SPELLINGS, read
from .reasons import Search
from .settings import Rule, Setting, expanded
from .typesetting import typed

MOST_FACTS = 3  # in one step
ABOVE, SIGN = "the chain above", "the sign of a term"  # what a step may use without citing it

_EVIDENT = (
    "That holds in the games tried, but it does not follow from the signs of the symbols or from "
    "your other lines, so you cannot assume it."
)


class Proof:
    """A reader's chain, with each of its `steps` judged, and a `verdict` in words on the whole.

    `passed` is None while blanks remain and nothing is wrong. Unless `at_once`, no rule may be
    cited for the bare claim.
    """

    def __init__(self, text: str, setting: Setting, at_once: bool) -> None:
        self.setting, self.choose, self.at_once = copy(setting), setting.problem.choose, at_once
        self.lets, self.chosen = dict(setting.notation), dict[str, Expression]()
        claim = setting.statement(setting.problem.claim)
        self.taken = {*claim.names(), *(setting.symbols.keys() - setting.hidden)}
        try:
            self.steps = steps(text, setting.names)
        except ValueError as error:
            self.steps, self.verdict = [], str(error)
            self.passed: bool | None = False
            return
        self.chain = [step for step in self.steps if step.relation != "let"]
        with np.errstate(all="ignore"):  # a side with no value is reported as such
            try:
                self.signs = KnownSigns(setting)
                self.stated = stated = claim.substituted(self.lets)
                self.signs.assume_defined(stated.difference)
                said = [x.difference for name in setting.facts for x in setting.statements(name)]
                numbers = [x for whole in said for x in parts(whole) if isinstance(x, float)]
                ties = [tie.difference for tie in setting.ties_of(setting.facts)]
                self.own = [stated.difference, *ties, *numbers]
                self._read()
                self.claim = Claim(stated.substituted(self.chosen), setting, self.signs)
                self._judge()
                self.passed, self.verdict = self._conclude()
            finally:
                setting.forget()

    def _read(self) -> None:
        symbols = [name for name in self.setting.names if name not in self.setting.hidden]
        for step in [step for step in self.steps if step.relation == "let"] + self.chain:
            if step.name not in symbols:
                step.name = SPELLINGS.get(step.name.lstrip("\\"), step.name.lstrip("\\"))
            if step.blank:
                step.remark = "Fill in this line."
                continue
            try:
                step.typed = read(step.text, symbols, self.setting.print)
                value = expanded(step.typed, self.lets)
                for games in self.setting.loose(), self.setting.real():
                    if fault := unmeasurable(value, self.own, typical(games)):
                        raise InputError(fault)
                if step.relation == "let":
                    self._let(step.name, value, symbols)
                    step.sound = True
                step.value = value
            except ValueError as error:
                step.sound, step.remark = False, str(error)

    def _let(self, name: str, value: Expression, symbols: list[str]) -> None:
        if name in self.choose and name not in {*self.lets, *names(value)}:
            fixed, positive = ("E", ("max_k", ("max_t", value))), Statement(value, ">", 0.0)
            if example := counterexample(positive, self.setting):
                raise InputError(f"{name} must be above 0. That fails {example}.")
            if not true(Statement(value, "=", fixed), self.setting.real()):
                raise InputError(f"{name} must be one number, whatever the arm, round or run.")
            if not self.signs.holds(positive):
                raise InputError(f"{name} must be above 0. {_EVIDENT}")
            self.chosen = {old: expanded(x, {name: value}) for old, x in self.chosen.items()}
            self.lets = {old: expanded(x, {name: value}) for old, x in self.lets.items()}
            self.chosen[name] = value
        elif name in {*self.taken, *FUNCTIONS, "K", "T", "drawn", "e", "sum", "prod", "ln"}:
            raise InputError(f"{name} already has a meaning here. Take another name.")
        elif not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
            raise InputError("A name is made of letters and digits, such as z or A2.")
        symbols += [name] * (name not in symbols)
        self.taken.add(name)
        self.lets[name] = value

    def _judge(self) -> None:
        left, relation, right = self.claim.statement
        if self.chain and self.chain[0].relation:  # the claim's first side goes without saying
            backwards = {self.chain[0].relation[0], relation[0]} == {"<", ">"}
            self.chain.insert(0, ProofStep("", "", value=right if backwards else left))
        undecided = any(step.value is None and step.name in self.choose for step in self.steps)
        pending, self.chains = [], [self.chain[:1]]
        for i, (above, step) in enumerate(itertools.pairwise(self.chain)):
            self.chains[-1].append(step)
            if step.value is None:
                continue
            if above.value is None:
                step.remark = "This waits for the line above."
            elif undecided and self.claim.same(step.value, right):
                step.remark = "This waits for your choice."
            elif step.relation:
                pending.append((step, Statement(above.value, step.relation, step.value)))
            elif self.claim.same(above.value, step.value):  # the line above, perhaps in a new form
                pending.append((step, Statement(above.value, "=", step.value)))
            elif any(below.relation for below in self.chain[i + 2 : i + 3]):
                step.sound, step.remark = True, "A new chain begins here."
                self.chains.append([self.chains[-1].pop()])
            else:
                step.sound, step.remark = False, "Begin this line with =, <= or >=."
        for step in self.chain:
            if step.value is not None and not self.signs.unmet(step.value):
                self.signs.notice(step.value)
        self._judge_in_any_order(pending)

    def _judge_in_any_order(self, pending: list[tuple[ProofStep, Statement]]) -> None:
        """A step needs lines that evidently have a value, which a later step may show."""
        while pending:
            for step, statement in pending:
                step.sound, step.remark = self._step(statement, step)
                step.doubt = self.signs.unmet(statement.difference)
            pending = [(step, statement) for step, statement in pending if step.doubt]
            if all(self.signs.unmet(statement.difference) for _, statement in pending):
                break
        # The chain now fails. Grant the doubts, to see whether it has a plainer mistake.
        for step, statement in pending:
            self.signs.assume_defined(statement.difference)
            step.sound, step.remark = self._step(statement, step)
        if not any(step.sound is False or step.blank for step in self.steps):
            for step, _ in pending:
                assert step.doubt
                step.sound = False
                step.remark = f"This step needs {self._typed(step.doubt)}. {_EVIDENT}"

    def _step(self, step: Statement, written: ProofStep) -> tuple[bool | None, str]:
        reason = written.reason
        facts = self._cited(reason, step)
        search = self._search(facts[:MOST_FACTS])
        if example := counterexample(step, self.setting):
            search.gives(step, most_lines=2)  # only to find a broken side condition
            advice = self._broken(search) or self._nearly(step) or self._gives(facts, step, search)
            return False, f"False {example}.{advice}"
        if len(facts) > MOST_FACTS:
            return False, f"True, but a step may cite at most {MOST_FACTS} facts. Divide it."
        found = self._grounds(step, written, search)
        is_equality = not found and true(step._replace(relation="="), self.setting.real())
        if is_equality and (why := coincidence(*step[::2], self.setting, search.sample)):
            return False, f"The two lines have the same value, but that is no proof. {why}"
        if not found and not facts and "algebra" not in reason.lower():
            return None if "..." in reason else False, self._no_reason(reason)

        written.facts = needed = (found or search).facts
        for name in needed if found else []:
            fewer = [other for other in needed if other != name]
            written.facts = needed = fewer if self._search(fewer).gives(step) else needed
        uses_rule = not self.at_once and any(self.setting.rules[x] for x in needed if x != ABOVE)
        is_long = len({*needed} - {ABOVE}) > 1 or (found and found.skips_sums and not self.at_once)
        if (uses_rule and self.claim.is_restated(step)) or (is_long and self._is_claim(written)):
            return False, "True, but this is the whole claim in one step. Show the lines between."
        if not found:
            return False, self._not_given(step, facts, search)
        # No game can show that the two sides are never equal.
        relations = {said.relation for name in needed for said in self.setting.statements(name)}
        if step.relation in ("<", ">") and relations.isdisjoint("<>"):
            return False, f"The reason gives only {step.relation}=, so write that."
        # The words of a reason are not understood, so say which facts were found in them.
        named = {name for name in facts if name in reason.lower().replace("link ", "link")}
        uses = f"This step uses {' and '.join(needed)}. " * bool({*needed} - named)
        spare = sorted(named - {*needed})
        return True, (uses + f"It does not need {' or '.join(spare)}." * bool(spare)).strip()

    def _grounds(self, step: Statement, written: ProofStep, search: Search) -> Search | None:
        """What the step follows from: its facts, a side calculation, or an evident sign."""
        earlier = itertools.takewhile(lambda chain: written not in chain, self.chains)
        sides = [x for x in earlier if not any(line.doubt or line.value is None for line in x)]
        shown = [result for result in map(_result, sides) if result.relation]
        for name, statements in (ABOVE, shown), (SIGN, self.signs.of_terms(step.difference)):
            self.setting.rules = self.setting.rules | {name: [Rule(x, [], {}) for x in statements]}
        if not all(map(self._ends, sides)) and self.claim.between(*step[::2]) == step.relation:
            return self._search([ABOVE])  # a closing line, which states what is already proved
        if search.gives(step) or self._rearranges(step, written.reason, search):
            return search
        # A limit that is not needed can hide what a rule does, so also try without each fact.
        facts, inherited = search.facts, [name for x in sides for line in x for name in line.facts]
        others = [[x for x in facts if x != name] for name in facts if len(facts) > 1]
        others += [[*facts, ABOVE], facts or sorted({*inherited})[:MOST_FACTS]] * bool(shown)
        if found := next((x for x in map(self._search, others) if x.gives(step, 4)), None):
            return found
        if step.relation == "=" or not (found := self._search([SIGN])).gives(step, most_lines=4):
            return None
        # Where the exercise has a fact for the step, it needs that fact, or a reason in words.
        has_fact = any(self._search([name]).gives(step, 2) for name in self.setting.facts)
        in_words = re.search(r"\w", written.reason) and "algebra" not in written.reason.lower()
        return found if not has_fact or (in_words and not facts) else None

    def _rearranges(self, step: Statement, reason: str, search: Search) -> bool:
        """Whether the step is a formula in its reason, with terms moved across, that follows."""
        return any(
            {*said.names()} <= {*self.setting.names}
            and "=" not in (said.relation, step.relation)
            and Claim(said, self.setting, self.signs).between(*step[::2])[:1] == step.relation[0]
            and not unmeasurable(said.difference, self.own, typical(self.setting.loose()))
            and not self.signs.unmet(said.difference)
            and search.gives(said, most_lines=2)
            for said in formulas_in(reason, self.setting, self.lets)
        )

    def _cited(self, reason: str, step: Statement) -> list[str]:
        def gives(facts: list[str], formula: Statement) -> bool:
            # The claim is no reason for itself.
            return not self.claim.between(*formula[::2]) and self._search(facts).gives(formula, 2)

        return cited(reason, step, self.setting, self.lets, gives)

    def _is_claim(self, step: ProofStep) -> bool:
        """Whether the step is the claim, even before the reader's choice is put in."""
        lines = [self._unchosen(x) for x in (self.chain[self.chain.index(step) - 1], step)]
        return bool(self.claim.between(*lines)) or self.claim.is_multiple(*lines)

    def _unchosen(self, line: ProofStep) -> Expression:
        lets = {name: value for name, value in self.lets.items() if name not in self.chosen}
        return expanded(line.typed, lets) if line.typed is not None else line.value or 0.0

    def _search(self, facts: Collection[str]) -> Search:
        return Search(self.setting, facts, self.signs)

    def _typed(self, thing: Expression | Statement) -> str:
        if isinstance(thing, Statement):
            return f"{self._typed(thing.left)} {thing.relation} {self._typed(thing.right)}"
        return typed(thing, self.lets, self.setting.indices)

    def _nearly(self, step: Statement) -> str:
        """What is true instead of a false step."""
        real = self.setting.real()
        for relation in ("=", "<=", ">="):
            if true(step._replace(relation=relation), real):
                return f" With {relation} in place of {step.relation} it holds in every game tried."
        if true(Statement(("E", step.left), step.relation, ("E", step.right)), real):
            return " It holds in expectation, but not on every run."
        return ""

    def _broken(self, search: Search) -> str:
        text, condition = search.obstacle or (None, None)
        example = condition and counterexample(condition, self.setting)
        return f" The fact needs {text}, which fails {example}." if example else ""

    def _gives(self, facts: list[str], step: Statement, search: Search) -> str:
        """What the cited facts do give, so that the reader can see the difference."""
        relation = step.relation.rstrip("=") + "="
        for line in search.nearest(step):
            holds = true(Statement(step.left, relation, line), self.setting.real())
            if holds and line != step.left and self.setting.hidden.isdisjoint(names(line)):
                return f" From the line above, {' + '.join(facts)} gives: {self._typed(line)}"
        return ""

    def _no_reason(self, reason: str) -> str:
        reasons = sorted(self.setting.facts)
        choices = f"The facts are {', '.join(reasons)}." if reasons else "There are no facts here."
        if not reason or "..." in reason:
            return f"True, but algebra alone does not give it. Give the reason after a #. {choices}"
        guess = "".join(f" Do you mean {name}?" for name in get_close_matches(reason, reasons, 1))
        return f"True, but it needs a fact, and your reason names none.{guess} {choices}"

    def _not_given(self, step: Statement, facts: list[str], search: Search) -> str:
        gives = "together do not give" if len(facts) > 1 else "alone does not give"
        text = f"True in every game tried, but {' + '.join(facts) or 'algebra'} {gives} it."
        if search.obstacle:
            needs, condition = search.obstacle
            if condition is None:
                return (
                    f"{text} The fact changes one part of the line, and the signs of the other "
                    "parts do not show which way the whole line then moves."
                )
            unproved = f" The fact needs {needs}, which here is {self._typed(condition)}."
            return text + (self._broken(search) or f"{unproved} {_EVIDENT}")
        others = [name for name in self.setting.facts if name not in facts]
        for other in others:
            if self._search([other]).gives(step, most_lines=2):
                return f"{text} It follows from {other}."
        for other in others if 0 < len(facts) < MOST_FACTS else []:
            if self._search([*facts, other]).gives(step, most_lines=4):
                return f"{text} It also needs {other}.{self._gives(facts, step, search)}"
        if facts:
            return text + (
                self._gives(facts, step, search)
                or " No part of the line above has the form that the fact needs. Put in a line "
                "between, in which that form can be seen."
            )
        if true(step._replace(relation="="), self.setting.loose()):
            return f"{text} Algebra cannot tell which case of an abs, min, max or event holds."
        if true(step._replace(relation="="), self.setting.real()):
            return f"{text} It needs some of the facts."
        return f"{text} An inequality needs a fact, unless it drops a term of evident sign."

    def _conclude(self) -> tuple[bool | None, str]:
        wrong = [str(i) for i, step in enumerate(self.steps, 1) if step.sound is False]
        if wrong:
            return False, f"Look again at line{'s' * (len(wrong) > 1)} {', '.join(wrong)}."
        if not self.chain or any(
            step.blank or (step.remark and not step.sound) for step in self.steps
        ):
            return None, "Not finished yet. Replace each ... and run the cell again."
        if all(faults := [*map(self._ends, self.chains)]):
            return False, f"Every step is sound, but {faults[-1]}"
        return True, "Proved. Every step holds in all the games tried, and follows from its reason."

    def _states_the_identity(self, chain: list[ProofStep]) -> bool:
        """Whether the chain's ends are the two sides of a claim that holds by algebra alone."""
        first, _, last = _result(chain)
        claim, written = self.claim, [*parts(("-", first, last))]
        sides = claim.statement[::2]
        if self.chosen:  # before the choice is put in, the two sides do differ
            ends = map(self._unchosen, (chain[0], chain[-1]))
            open_sides = [side for side in self.stated[::2] if self.chosen.keys() & names(side)]
            back = {x: name for name, y in self.chosen.items() for x in written if claim.same(x, y)}
            return bool(Claim(self.stated, self.setting, self.signs).between(*ends)) or any(
                claim.same(substitute(end, back), side)
                for end in (first, last)
                for side in open_sides
            )
        found = all(any(claim.same(side, part) for part in written) for side in sides)
        return found and (claim.unpadded(first) != claim.unpadded(last) or {*sides} <= {*written})

    def _ends(self, chain: list[ProofStep]) -> str:
        """What keeps a chain of sound steps from proving the claim."""
        claim, (first, reached, last) = self.claim, _result(chain)
        left, _, right = claim.statement
        wanted = claim.between(first, last)
        if claim.same(left, right):  # any equality has the same gap as this claim: none
            wanted *= len(chain) > 1 and self._states_the_identity(chain)
        if not (wanted and true(claim.statement, self.setting.real())):
            if not any(claim.same(first, side) for side in (left, right)):
                return (
                    "the ends of the chain are not the claim's. "
                    "Begin at one side of the claim, and end at the other."
                )
            return "the chain has not reached the claim's other side." + "".join(
                f" Choose {n}, with a line let {n} = …" for n in self.choose if n not in self.lets
            )
        if wanted == "=" and self.chosen and not is_exact(claim.statement, self.setting.real()):
            return f"your {' and '.join(self.chosen)} is only close. Write its exact value."
        if reached[:1] not in ("=", wanted[0]):
            return f"each must point the claim's way: {wanted}."
        if wanted in ("<", ">") and reached != wanted:
            return f"the claim is strict: a step needs {wanted}, from a fact that is strict."
        return ""


def _result(chain: list[ProofStep]) -> Statement:
    """What it says of its two ends. The relation is "" if its steps point both ways."""
    first, last = chain[0].value, chain[-1].value
    assert first is not None and last is not None
    signs = {step.relation for step in chain} - {"", "="}
    strictest = min(signs, key=len, default="=")
    return Statement(first, strictest if all(x[0] == strictest[0] for x in signs) else "", last)
