"""Judge a chain of inequalities, line by line. It is a test on examples, not a formal proof."""

import itertools
import re
from collections.abc import Collection
from difflib import get_close_matches

import numpy as np

from .citations import cited, formulas_in
from .claims import Claim
from .counterexamples import counterexample
from .expressions import Expression, Statement, names, parts, substitute
from .games import true, typical
from .known_signs import KnownSigns
from .lines import ProofStep, steps
from .precision import is_exact, unmeasurable
from .reading import FUNCTIONS, SPELLINGS, read
from .reasons import Search
from .settings import Setting, expanded
from .typesetting import typed

MOST_FACTS = 3  # in one step

_EVIDENT = (
    "That holds in the games tried, but it does not follow from the signs of the symbols or from "
    "your other lines, so you cannot assume it."
)


class Proof:
    """A reader's chain, with each of its `steps` judged, and a `verdict` in words on the whole.

    `passed` is None while blanks remain and nothing is wrong. `choose` names the symbols to which
    the reader may give a value. Unless `at_once`, no rule may be cited for the bare claim.
    """

    def __init__(
        self, text: str, claim: Statement, setting: Setting, choose: Collection[str], at_once: bool
    ) -> None:
        self.setting, self.choose, self.at_once = setting, choose, at_once
        self.lets, self.chosen = dict(setting.notation), dict[str, Expression]()
        self.taken = {*claim.names(), *(x for x, s in setting.symbols.items() if s.meaning)}
        try:
            self.steps = steps(text)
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
                rules = [rule.statement for rules in setting.rules.values() for rule in rules]
                self.own = [
                    stated.difference,
                    *(x.difference for x in setting.ties_of(setting.facts)),
                ]
                self.own += [x for r in rules for x in parts(r.difference) if isinstance(x, float)]
                self._read()
                self.claim = Claim(stated.substituted(self.chosen), setting, self.signs)
                self._judge()
                self.passed, self.verdict = self._conclude()
            finally:
                setting.forget()

    def _read(self) -> None:
        hidden = [name for name, symbol in self.setting.symbols.items() if not symbol.meaning]
        symbols = [name for name in self.setting.names if name not in hidden]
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
                        raise ValueError(fault)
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
                raise ValueError(f"{name} must be above 0. That fails {example}.")
            if not true(Statement(value, "=", fixed), self.setting.real()):
                raise ValueError(f"{name} must be one number, whatever the arm, round or run.")
            if not self.signs.holds(positive):
                raise ValueError(f"{name} must be above 0. {_EVIDENT}")
            self.chosen = {old: expanded(x, {name: value}) for old, x in self.chosen.items()}
            self.lets = {old: expanded(x, {name: value}) for old, x in self.lets.items()}
            self.chosen[name] = value
        elif name in {*self.taken, *FUNCTIONS, "K", "T", "drawn", "e", "sum", "prod", "ln"}:
            raise ValueError(f"{name} already has a meaning here. Take another name.")
        elif not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
            raise ValueError("A name is made of letters and digits, such as z or A2.")
        symbols += [name] * (name not in symbols)
        self.taken.add(name)
        self.lets[name] = value

    def _judge(self) -> None:
        left, relation, right = self.claim.statement
        if self.chain and self.chain[0].relation:  # the claim's first side goes without saying
            backwards = {self.chain[0].relation[0], relation[0]} == {"<", ">"}
            self.chain.insert(0, ProofStep("", "", value=right if backwards else left))
        undecided = any(step.blank and step.name in self.choose for step in self.steps)
        pending = []
        for above, step in itertools.pairwise(self.chain):
            if step.value is None:
                continue
            if above.value is None:
                step.remark = "This waits for the line above."
            elif undecided and self.claim.same(step.value, right):
                step.remark = "This waits for your choice."
            elif step.relation:
                pending.append((step, Statement(above.value, step.relation, step.value)))
            elif not self.claim.same(above.value, step.value):
                step.sound, step.remark = (
                    False,
                    "Begin this line with =, <= or >=: write one chain.",
                )
            elif step.value != above.value:  # it starts again from the line above, in another form
                pending.append((step, Statement(above.value, "=", step.value)))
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
        facts = self._cited(reason)
        search = self._search(facts[:MOST_FACTS])
        if example := counterexample(step, self.setting):
            search.gives(step, most_lines=2)  # only to find a broken side condition
            advice = self._broken(search) or self._nearly(step) or self._gives(facts, step, search)
            return False, f"False {example}.{advice}"
        if len(facts) > MOST_FACTS:
            return False, f"True, but a step may cite at most {MOST_FACTS} facts. Divide it."
        # A limit that is not needed can hide what a rule does, so also try without each fact.
        fewer_facts = itertools.combinations(facts, len(facts) - 1) if len(facts) > 1 else []
        follows = search.gives(step) or any(self._search(x).gives(step, 4) for x in fewer_facts)
        follows = follows or self._rearranges(step, reason, search)
        if not follows and not facts and "algebra" not in reason.lower():
            return None if "..." in reason else False, self._no_reason(reason)

        needed = facts
        for name in facts if follows else []:
            fewer = [other for other in needed if other != name]
            needed = fewer if self._search(fewer).gives(step) else needed
        uses_rule = any(self.setting.rules[name] for name in needed)
        if (uses_rule and not self.at_once and self.claim.is_restated(step)) or (
            len(needed) > 1 and self._is_whole_claim(written)
        ):
            return False, "True, but this is the whole claim in one step. Show the lines between."
        if not follows:
            return False, self._not_given(step, facts, search)
        spare = [name for name in facts if name not in needed]
        # The words of a reason are not understood, so say which facts were found in them.
        found = [name for name in needed if name not in reason.lower().replace("link ", "link")]
        uses = f"This step uses {' and '.join(needed)}. " * bool(found)
        uses += f"It does not need {' or '.join(spare)}. " * bool(spare)
        if step.relation in ("<", ">"):  # no game can show that the two sides are never equal
            written.is_strict = any(map(self.setting.is_strict, needed))
            uses += f"Its reason gives only {step.relation}=." * (not written.is_strict)
        return True, uses.strip()

    def _rearranges(self, step: Statement, reason: str, search: Search) -> bool:
        """Whether the step is a formula in its reason, with terms moved across, that follows."""

        def gap(statement: Statement) -> Expression:
            left, relation, right = statement
            return ("-", left, right) if relation[0] == "<" else ("-", right, left)

        return any(
            {*said.names()} <= {*self.setting.names}
            and "=" not in (said.relation, step.relation)
            and self.claim.same(gap(said), gap(step))
            and not unmeasurable(said.difference, self.own, typical(self.setting.loose()))
            and not self.signs.unmet(said.difference)
            and search.gives(said, most_lines=2)
            for said in formulas_in(reason, self.setting, self.lets)
        )

    def _cited(self, reason: str) -> list[str]:
        def gives(facts: list[str], formula: Statement) -> bool:
            # The claim is no reason for itself.
            return not self.claim.between(*formula[::2]) and self._search(facts).gives(formula, 2)

        return cited(reason, self.setting, self.lets, gives)

    def _is_whole_claim(self, step: ProofStep) -> bool:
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
        hidden = {name for name, symbol in self.setting.symbols.items() if not symbol.meaning}
        for line in search.nearest(step):
            if (
                line != step.left
                and not hidden & {*names(line)}
                and true(
                    Statement(step.left, step.relation[0].replace("=", "") + "=", line),
                    self.setting.real(),
                )
            ):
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
            unproved = (
                f" The fact needs {needs}, which here is {self._typed(condition)}. {_EVIDENT}"
            )
            return text + (self._broken(search) or unproved)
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
        return f"{text} Algebra gives only equalities: an inequality needs one of the facts."

    def _conclude(self) -> tuple[bool | None, str]:
        wrong = [str(i) for i, step in enumerate(self.steps, 1) if step.sound is False]
        if wrong:
            return False, f"Look again at line{'s' * (len(wrong) > 1)} {', '.join(wrong)}."
        if not self.chain or any(
            step.blank or (step.remark and not step.sound) for step in self.steps
        ):
            return None, "Not finished yet. Replace each ... and run the cell again."
        fault = self._ends()
        if fault:
            return False, f"Every step is sound, but {fault}"
        return True, "Proved. Every step holds in all the games tried, and follows from its reason."

    def _states_the_identity(self, first: Expression, last: Expression) -> bool:
        """Whether the chain's ends are the two sides of a claim that holds by algebra alone."""
        claim, written = self.claim, [*parts(("-", first, last))]
        sides = claim.statement[::2]
        if self.chosen:  # before the choice is put in, the two sides do differ
            ends = map(self._unchosen, (self.chain[0], self.chain[-1]))
            open_sides = [side for side in self.stated[::2] if self.chosen.keys() & names(side)]
            back = {x: name for name, y in self.chosen.items() for x in written if claim.same(x, y)}
            return bool(Claim(self.stated, self.setting, self.signs).between(*ends)) or any(
                claim.same(substitute(end, back), side)
                for end in (first, last)
                for side in open_sides
            )
        found = all(any(claim.same(side, part) for part in written) for side in sides)
        return found and (claim.unpadded(first) != claim.unpadded(last) or {*sides} <= {*written})

    def _ends(self) -> str:
        """What keeps a chain of sound steps from proving the claim."""
        claim, first, last = self.claim, self.chain[0].value, self.chain[-1].value
        assert first is not None and last is not None
        left, _, right = claim.statement
        wanted = claim.between(first, last)
        if claim.same(left, right):  # any equality has the same gap as this claim: none
            wanted *= len(self.chain) > 1 and self._states_the_identity(first, last)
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
        signs = {step.relation for step in self.chain} - {"", "="}
        if not signs <= ({wanted[0], wanted[0] + "="} if wanted != "=" else set()):
            return f"each must point the claim's way: {wanted}."
        if wanted in ("<", ">") and not any(step.is_strict for step in self.chain):
            return f"the claim is strict: a step needs {wanted}, from a fact that is strict."
        return ""
