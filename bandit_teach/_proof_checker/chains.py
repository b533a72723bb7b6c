"""Judge a chain of inequalities, line by line. It is a test on examples, not a formal proof."""

import itertools
import re
from collections.abc import Collection
from difflib import get_close_matches

import numpy as np

from .counterexamples import counterexample
from .expressions import OPPOSITE, Expression, Statement, names
from .lines import Step, steps
from .reading import FUNCTIONS, GREEK, read
from .reasons import Search
from .settings import Setting, expanded, true, true_where_defined

MOST_FACTS = 3  # in one step


class Proof:
    """A reader's chain, with each of its `steps` judged, and a `verdict` in words on the whole.

    `passed` is None while blanks remain and nothing is wrong. `choose` names the symbols to which
    the reader may give a value. Unless `at_once`, no rule may be cited for the bare claim.
    """

    def __init__(
        self, text: str, claim: Statement, setting: Setting, choose: Collection[str], at_once: bool
    ) -> None:
        self.setting, self.choose, self.at_once = setting, choose, at_once
        self.lets = dict(setting.notation)
        try:
            self.steps = steps(text)
        except ValueError as error:
            self.steps, self.verdict = [], str(error)
            self.passed: bool | None = False
            return
        self.chain = [step for step in self.steps if step.relation != "let"]
        with np.errstate(all="ignore"):  # a side with no value is reported as such
            try:
                self._read()
                self.claim = claim.substituted(self.lets)
                self._judge()
                self.passed, self.verdict = self._conclude()
            finally:
                setting.forget()

    def _read(self) -> None:
        hidden = [name for name, symbol in self.setting.symbols.items() if not symbol.meaning]
        symbols = [name for name in self.setting.names if name not in hidden]
        for step in [step for step in self.steps if step.relation == "let"] + self.chain:
            step.name = {letter: name for name, letter in GREEK.items()}.get(step.name, step.name)
            step.name = {"lambda": "lam"}.get(step.name, step.name)
            if step.blank:
                step.remark = "Fill in this line."
                continue
            try:
                step.typed = read(step.text, symbols, self.setting.indices)
                step.value = expanded(step.typed, self.lets)
                if step.relation == "let":
                    self._let(step.name, step.value, symbols)
                    step.sound = True
            except ValueError as error:
                step.sound, step.remark = False, str(error)

    def _let(self, name: str, value: Expression, symbols: list[str]) -> None:
        if name in self.choose and name not in {*self.lets, *names(value)}:
            fixed = ("E", ("max_k", ("max_t", value)))
            if example := counterexample(Statement(value, ">", 0.0), self.setting):
                raise ValueError(f"{name} must be above 0. That fails {example}.")
            if not true(Statement(value, "=", fixed), self.setting.real()):
                raise ValueError(f"{name} must be one number, whatever the arm, round or run.")
        elif name in {*symbols, *self.setting.names, *FUNCTIONS, "e", "sum", "prod", "ln"}:
            raise ValueError(f"{name} already has a meaning here. Take another name.")
        elif not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", name):
            raise ValueError("A name is made of letters and digits, such as z or A2.")
        symbols += [name] * (name not in symbols)
        self.lets = {old: expanded(self.lets[old], {name: value}) for old in self.lets}
        self.lets[name] = value

    def _judge(self) -> None:
        if self.chain and self.chain[0].relation:  # the claim's first side goes without saying
            left, relation, right = self.claim
            backwards = {self.chain[0].relation[0], relation[0]} == {"<", ">"}
            self.chain.insert(0, Step("", "", value=right if backwards else left))
        undecided = any(step.blank and step.name in self.choose for step in self.steps)
        for above, step in itertools.pairwise(self.chain):
            if step.value is None:
                continue
            if above.value is None:
                step.remark = "This waits for the line above."
            elif undecided and self._same(step.value, self.claim.right):
                step.remark = "This waits for your choice."
            elif step.relation:
                statement = Statement(above.value, step.relation, step.value)
                step.sound, step.remark = self._step(statement, step.reason)
            elif not self._same(above.value, step.value):
                step.sound, step.remark = False, "Begin this line with =, <= or >=."

    def _step(self, step: Statement, reason: str) -> tuple[bool | None, str]:
        cited = [name for name in self.setting.facts if _mentions(reason, name)]
        search = Search(self.setting, cited[:MOST_FACTS])
        if example := counterexample(step, self.setting):
            search.gives(step, most_lines=2)  # only to find a broken side condition
            return False, f"False {example}.{self._condition(search) or self._nearly(step)}"
        if not cited and not _mentions(reason, "algebra"):
            return None if "..." in reason else False, self._no_reason(reason)
        if len(cited) > MOST_FACTS:
            return False, f"True, but a step may cite at most {MOST_FACTS} facts. Divide it."
        bare = {step.left, step.right} == {self.claim.left, self.claim.right}
        if (bare and search.rules and not self.at_once) or (
            len(cited) > 1 and self._is_claim(step.left, step.right) and not self._one(cited, step)
        ):
            return False, "True, but this is the whole claim in one step. Show the lines between."
        if not search.gives(step):
            return False, self._not_given(step, cited, search)

        needed = cited
        for name in cited:
            fewer = [other for other in needed if other != name]
            needed = fewer if Search(self.setting, fewer).gives(step) else needed
        if cited and not needed and not _mentions(reason, "algebra"):
            return False, f"True, but it makes no use of {' or '.join(cited)}: this is algebra."
        spare = [name for name in cited if name not in needed]
        return True, f"It does not need {' or '.join(spare)}." * bool(spare)

    def _nearly(self, step: Statement) -> str:
        """What is true instead of a false step."""
        real = self.setting.real()
        for relation in ("=", "<=", ">="):
            if true(step._replace(relation=relation), real):
                return f" With {relation} in place of {step.relation} it holds in every game tried."
        if true(Statement(("E", step.left), step.relation, ("E", step.right)), real):
            return " It holds in expectation, but not on every run."
        return ""

    def _condition(self, search: Search) -> str:
        if search.broken is None:
            return ""
        text, condition = search.broken
        return f" The fact needs {text}, which fails {counterexample(condition, self.setting)}."

    def _no_reason(self, reason: str) -> str:
        reasons = [*self.setting.facts, "algebra"]
        choices = f"The reasons are {', '.join(reasons)}."
        if not reason or "..." in reason:
            return f"True, but why? Give the reason after a #. {choices}"
        guess = "".join(f" Do you mean {name}?" for name in get_close_matches(reason, reasons, 1))
        return f"True, but that is not one of the reasons.{guess} {choices}"

    def _not_given(self, step: Statement, cited: list[str], search: Search) -> str:
        gives = "together do not give" if len(cited) > 1 else "alone does not give"
        text = f"True in every game tried, but {' + '.join(cited) or 'algebra'} {gives} it."
        if search.broken:
            return text + self._condition(search)
        others = [name for name in self.setting.facts if name not in cited]
        if other := self._one(others, step):
            return f"{text} It follows from {other}."
        if not cited and not true(step._replace(relation="="), self.setting.real()):
            return f"{text} Algebra gives only equalities: an inequality needs one of the facts."
        return (
            f"{text} A step must reach just what its fact gives, and give nothing more away. "
            "If yours is exact, put in a line between, in which the fact's shape can be seen."
        )

    def _one(self, facts: list[str], step: Statement) -> str:
        """One of these facts that gives the step by itself, if a short search finds any."""
        return next((x for x in facts if Search(self.setting, [x]).gives(step, most_lines=2)), "")

    def _same(self, one: Expression, other: Expression) -> bool:
        return true_where_defined(Statement(one, "=", other), self.setting.loose())

    def _is_claim(self, first: Expression, last: Expression) -> str:
        """The relation that the claim puts between these two, in any of its usual forms."""
        left, relation, right = self.claim
        ends = [(first, last), *(((f, first), (f, last)) for f in ("log", "sqrt"))]
        positive = [name for name, s in self.setting.symbols.items() if s.low > 0 and not s.per]
        scales: list[Expression] = [1.0, 2.0, *positive]
        for (one, other), scale in itertools.product(ends, scales):
            for a, sign, b in (left, relation, right), (right, OPPOSITE[relation], left):
                if self._same(("+", one, ("*", scale, b)), ("+", other, ("*", scale, a))):
                    return sign
        return ""

    def _conclude(self) -> tuple[bool | None, str]:
        wrong = [str(i) for i, step in enumerate(self.steps, 1) if step.sound is False]
        if wrong:
            return False, f"Look again at line{'s' * (len(wrong) > 1)} {', '.join(wrong)}."
        if not self.chain or any(
            step.blank or (step.remark and not step.sound) for step in self.steps
        ):
            return None, "Not finished yet. Replace each ... and run the cell again."
        first, last = self.chain[0].value, self.chain[-1].value
        assert first is not None and last is not None
        wanted = self._is_claim(first, last)
        if not wanted:
            sides = self.claim.left, self.claim.right
            if not any(self._same(first, side) for side in sides):
                return False, (
                    "Every step is sound, but the ends of the chain are not the claim's. "
                    "Begin at one side of the claim, and end at the other."
                )
            free = "".join(
                f" Choose {n}, with a line let {n} = …" for n in self.choose if n not in self.lets
            )
            return (
                False,
                f"Every step is sound, but the chain has not reached the claim's other side.{free}",
            )
        signs = {step.relation for step in self.chain} - {"", "="}
        if not signs <= ({wanted[0], wanted[0] + "="} if wanted != "=" else set()):
            return False, f"Every step is sound, but each must point the claim's way: {wanted}."
        if wanted in ("<", ">") and wanted not in signs:
            return (
                False,
                f"Every step is sound, but the claim is strict: one of them needs {wanted}.",
            )
        return True, "Proved. Every step holds in all the games tried, and follows from its reason."


def _mentions(reason: str, name: str) -> bool:
    """Whether a reason has this name in it. "By link 2" has link2, and "not (a)" has not_a."""
    spaced = r"[\W_]*".join(re.findall(r"[^\W_]", name))
    return bool(re.search(rf"(?<![^\W_]){spaced}(?![^\W_])", reason, re.IGNORECASE))
