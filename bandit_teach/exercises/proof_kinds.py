"""Two kinds of exercise that ask for an argument: a chain to write, and lines to put in order."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from textwrap import dedent
from typing import Any

from .._proof_checker.chains import Proof
from .._proof_checker.games import Symbol
from .._proof_checker.lines import steps
from .._proof_checker.settings import Fact, Problem, Setting
from .._support.checks import InputError, show
from .kinds import Exercise
from .proof_replies import Row, chain_rows, laid_out, task
from .reply import Reply, prose, verbatim

__all__ = ["Chain", "Fact", "Line", "Order", "Symbol"]


class _Argument(Exercise):
    """What the two kinds share: they show their task when unanswered, and are full of formulas."""

    _long_replies = True

    def check(self, answer: Any) -> Reply:
        """Judge an answer, given as text. With `...` for an answer, show the task."""
        return super().check("" if answer is ... or answer is None else answer)


@dataclass(kw_only=True, repr=False)
class Chain(Problem, _Argument):
    """Prove a claim by a chain of equalities and inequalities, with a reason for each.

    Every step must be true in many small games, and be what its reason gives. Algebra needs no
    reason. `check(...)` shows the claim, the symbols and the facts.

    Parameters
    ----------
    claim : str
        Two expressions with =, <=, >=, < or > between them.
    symbols : dict of Symbol
        By name. K and T, the numbers of arms and rounds, and the round t are there already if
        anything varies with the arm or the round.
    solution : str
        One chain that passes.
    facts : dict of Fact, optional
        By the name that a step gives as its reason.
    notation : dict of str, optional
        Short names for expressions. Writing one out needs no reason but algebra.
    tex : dict of str, optional
        How those names are typeset, and how "E" is, if it has an index.
    given : list of str, optional
        Statements that hold in the games, so that examples are realistic. They cannot be cited.
    draws : str, optional
        The weights from which an arm is drawn in each round. `E` and `P` sum over these draws,
        and the symbol `drawn` is 1 for the arm drawn and 0 for the rest.
    choose : list of str, optional
        Symbols to which the reader may give a positive value, with `let eta = …`. No fact but a
        rule's X or Y should stand for them.
    index : str, optional
        The letter for arms in `sum_k`, `min_k`, `max_k` and `prod_k`.
    hints, why : optional
        As for `Exercise`.

    Examples
    --------
    >>> exercise = Chain(
    ...     claim="sum_k(w * l**2) <= 1",
    ...     symbols={"w": Symbol("weights", weights=True), "l": Symbol("losses", 0, 2, per="arm")},
    ...     facts={"bounded": Fact("l <= 1")},
    ...     solution="sum_k(w * l**2) <= sum_k(w)  # bounded \\n = 1  # algebra",
    ... )
    >>> exercise.check("sum_k(w * l^2) ≤ 1  # algebra")
    ✗ Look again at line 2.
     1      sum_k(w * l^2)
     2 ✗ <= 1  # algebra
            True in every game tried, but algebra alone does not give it. It follows from bounded.
    """

    @cached_property
    def _setting(self) -> Setting:
        return Setting(self)

    def judge(self, answer: Any) -> Reply:
        if not isinstance(answer, str):
            return Reply(f"Write the chain as text, in triple quotes, not {show(answer)}.", False)
        self._setting.real()  # a mistake in the exercise is raised, and not blamed on the reader
        at_once = sum(step.relation not in ("", "let") for step in steps(self.solution or "")) == 1
        proof = Proof(answer, self._setting, at_once)
        reply = laid_out(proof.verdict, proof.passed, chain_rows(proof))
        if proof.passed:
            return reply
        text, html = task(self._setting)
        text = f"{reply.text}\n\n{text}" if proof.passed is None else reply.text
        return Reply(text, proof.passed, reply.html + html)

    def explain(self) -> Reply:
        chain = dedent(self.solution).strip("\n")
        html = self.judge(chain).html + "<br>" + verbatim(f"{chain}\n\n") + prose(self.why)
        return Reply(f"{chain}\n\n{self.why}".strip(), html=html)


@dataclass(frozen=True)
class Line:
    """One line of an argument, for an `Order`.

    Parameters
    ----------
    text : str
        What it says. Formulas between dollar signs are typeset.
    needs : str, optional
        The letters of the lines that must come before it.
    flaw : str, optional
        Why it is false, if it is.

    Examples
    --------
    >>> line = Line("So $x^2 + 1 > 0$.", needs="B")
    """

    text: str
    needs: str = ""
    flaw: str = ""


@dataclass(kw_only=True, repr=False)
class Order(_Argument):
    """Put the lines of an argument in order, and leave out the false ones.

    Any order passes in which each line comes after those that it needs. `check(...)` shows the
    lines.

    Parameters
    ----------
    lines : dict of Line
        By their capital letters, shuffled.
    solution : str
        The letters in one right order. The last is the conclusion.
    hints, why : optional
        As for `Exercise`.

    Examples
    --------
    >>> exercise = Order(
    ...     lines={
    ...         "A": Line("So x² + 1 > 0.", needs="C"),
    ...         "B": Line("A square is positive.", flaw="Take x = 0."),
    ...         "C": Line("A square is never negative."),
    ...     },
    ...     solution="C A",
    ... )
    >>> bool(exercise.check("C A")), bool(exercise.check("A C")), bool(exercise.check("B C A"))
    (True, False, False)
    """

    lines: Mapping[str, Line]

    def __post_init__(self) -> None:
        for letter, line in self.lines.items():
            if not (re.fullmatch("[A-Z]", str(letter)) and isinstance(line, Line)):
                raise InputError(f"lines must map capital letters to Lines, not {show(letter)}.")
        if not _letters(self.solution) or not (reply := self.judge(self.solution)).passed:
            reason = reply.text if _letters(self.solution) else "It has no letters."
            raise InputError(f"The solution {show(self.solution)} does not pass. {reason}")

    def judge(self, answer: Any) -> Reply:
        letters = _letters(answer)
        if letters is None or not {*letters} <= {*self.lines}:
            return self._offer(f"Give letters from {' '.join(self.lines)}, not {show(answer)}.", [])
        if not letters:
            ask = 'Not attempted yet. Give the letters of the true lines in order, as "C A …".'
            return self._offer(ask, [], None)
        rows = []
        for i, letter in enumerate(letters):
            fault = self._fault(letter, letters[:i])
            rows.append(self._row(letter, not fault, fault))
            if fault:  # what follows would only inherit the fault
                return self._offer(f"Look again at line {letter}.", rows)
        if (_letters(self.solution) or [])[-1] not in letters:
            return self._offer("Sound so far, but the conclusion has not been reached.", rows)
        return laid_out("Proved. Each line is true, and follows all that it needs.", True, rows)

    def explain(self) -> Reply:
        rows = [self._row(letter, True) for letter in _letters(self.solution) or []]
        rows += [self._row(x, False, line.flaw) for x, line in self.lines.items() if line.flaw]
        return laid_out(f'"{self.solution}" is one right order. {self.why}'.strip(), None, rows)

    def _fault(self, letter: str, before: list[str]) -> str:
        line = self.lines[letter]
        missing = len({*(_letters(line.needs) or [])} - {*before})
        if line.flaw:
            return f"This line is false. {line.flaw}"
        if letter in before:
            return "You have used this line already."
        lines = "a line" if missing == 1 else f"{missing} lines"
        return (
            f"True, but too soon: it needs {lines} that you have not yet given." if missing else ""
        )

    def _row(self, letter: str, sound: bool | None = None, remark: str = "") -> Row:
        text = self.lines[letter].text
        return Row(letter, sound, text, escape(text), remark, escape(remark))

    def _offer(self, verdict: str, rows: list[Row], passed: bool | None = False) -> Reply:
        """The verdict, and under it all the lines."""
        reply = laid_out(verdict, passed, rows)
        lines = laid_out(
            "The lines, of which some may be false:", None, [*map(self._row, self.lines)]
        )
        text = f"{reply.text}\n{lines.text}" if passed is None else reply.text
        return Reply(text, passed, reply.html + lines.html)


def _letters(answer: Any) -> list[str] | None:
    """The letters of "C A D", "c, a, d", "CAD" or a list. None if it is no such thing."""
    if isinstance(answer, list | tuple) and all(isinstance(item, str) for item in answer):
        answer = " ".join(answer)
    return re.findall(r"[^\W_]", answer.upper()) if isinstance(answer, str) else None
