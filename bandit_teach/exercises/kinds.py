"""The kinds of exercise, and how each judges an answer."""

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Any, ClassVar

import numpy as np

from .._support.checks import InputError, show, whole
from .functions import Overdue, call, failure, source
from .proof_mathml import with_mathml
from .reply import Reply, delivered, prose
from .values import agree, floats, plain, rounds_to, written

Case = tuple[Any, ...]

UNATTEMPTED = Reply("Not attempted yet. Replace the ... with your answer and run the cell again.")


@dataclass(kw_only=True, repr=False)
class Exercise:
    """What every kind of exercise has. A new kind is a subclass with its own `judge`.

    Parameters
    ----------
    solution
        A right answer. It may be left out where the judging does not need it.
    hints : list of str, optional
        The first one gives away the least. Formulas between dollar signs are typeset.
    why : str, optional
        The explanation that is shown with the solution.

    Examples
    --------
    >>> class Word(Exercise):
    ...     def judge(self, answer):
    ...         return Reply(f"You said {answer}.", answer == self.solution)
    >>> exercise = Word(solution="optimism", hints=["UCB has it."])
    >>> exercise.check("greed")
    ✗ You said greed.
    """

    solution: Any = None
    hints: Sequence[str] = ()
    why: str = ""
    name: str = field(default="", init=False)  # only the course's own exercises have one
    _long_replies: ClassVar[bool] = False  # then a hint below a reply would be off the screen

    def check(self, answer: Any) -> Reply:
        """Judge an answer, and say what is wrong with it. The reply is true if it is right."""
        return self._say(UNATTEMPTED if answer is ... or answer is None else self.judge(answer))

    def mark(self, answer: Any) -> None:
        """For a test in homework: show the verdict. Unless it is right, show `why` and fail."""
        reply = UNATTEMPTED if answer is ... or answer is None else self.judge(answer)
        if not self._say(Reply("Not answered.") if reply is UNATTEMPTED else reply).passed:
            if self.why:
                self._say(Reply(self.why, html=prose(self.why)))
            raise AssertionError("This answer earns no marks.")

    def hint(self, number: int = 1) -> Reply:
        """The hints up to this one. In a notebook, a click unfolds the next."""
        hints = [self.hints] if isinstance(self.hints, str) else self.hints
        number = min(whole("number", number, 1), len(hints))
        lines = [f"Hint {i} of {len(hints)}. {hint}" for i, hint in enumerate(hints, 1)]
        ask = f'exercises.solution("{self.name}")' if self.name else "The method .worked()"
        end = f"There are no more hints. {ask} shows the answer."
        html = prose(end)
        for line in reversed(lines[number:]):
            html = f"<details><summary>Next hint</summary>{prose(line)}{html}</details>"
        if number < len(hints):
            ask = f'exercises.hint("{self.name}", ' if self.name else "The method .hint("
            end = f"{ask}{number + 1}) gives the next hint."
        text = "\n".join([*lines[:number], end])
        return self._say(Reply(text, html=prose("\n".join(lines[:number])) + html, label="Hint"))

    def worked(self) -> Reply:
        """The worked solution."""
        reply = Reply("No solution is given.") if self.solution is None else self.explain()
        return self._say(replace(reply, label="Solution"))

    def judge(self, answer: Any) -> Reply:
        """The verdict on an attempted answer, for `check` to give. Each kind has its own."""
        raise NotImplementedError

    def explain(self) -> Reply:
        """The worked solution, for `worked` to give. If it is code, all of it can be pasted."""
        if callable(self.solution):
            comments = "".join(f"\n# {line}" for line in self.why.splitlines())
            return Reply(source(self.solution) + comments)
        text = f"{written(self.solution)}\n\n{self.why}".strip()
        return Reply(text, html=prose(text))

    def _say(self, reply: Reply) -> Reply:
        reply = replace(reply, exercise=self.name, html=with_mathml(reply.html))
        return delivered(reply, first=self._long_replies and bool(reply.label))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} exercise: use .check(answer), .hint() or .worked()>"


@dataclass(kw_only=True, repr=False)
class Function(Exercise):
    """Write a function, which must agree with the solution on every case.

    Parameters
    ----------
    solution : function
        A right one.
    cases : list of tuples
        The arguments of each call, from the smallest up: the reader sees the first that fails.
    mistakes : dict, optional
        {message: wrong function}. An answer that agrees with a wrong function gets its message.
    seconds : float, optional
        A call that uses more processor time than this is stopped.
    hints, why : optional
        As for `Exercise`.

    Examples
    --------
    >>> def gaps(means):
    ...     return means.max() - means
    >>> exercise = Function(
    ...     solution=gaps,
    ...     cases=[(np.array([0.5, 0.2]),)],
    ...     mistakes={"The sign is reversed.": lambda means: -gaps(means)},
    ... )
    >>> exercise.check(lambda means: means - means.max())
    ✗ The sign is reversed.
    <BLANKLINE>
    gaps(means=[0.5, 0.2]) should give
        [0, 0.3]
    but yours gives
        [0, -0.3]
    """

    cases: Sequence[Case]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    seconds: float = 5

    def __post_init__(self) -> None:
        if not callable(self.solution):
            raise InputError(f"solution must be a function, not {show(self.solution)}.")
        if not (len(self.cases) and all(isinstance(case, tuple) for case in self.cases)):
            raise InputError(
                "cases must be a list with a tuple of arguments for each call, such as "
                f"[(1, 2), (3, 4)] or, for one argument, [(1,), (3,)], not {show(self.cases)}."
            )

    def judge(self, answer: Any) -> Reply:
        if not callable(answer):
            advice = "Pass the name of your function, with no brackets after it"
            return Reply(f"{advice}. You passed {show(answer)}.", False)
        results = []
        for case in self.cases:
            arguments = copy.deepcopy(case)
            try:
                results.append(call(answer, arguments, self.seconds))
            except (Exception, Overdue, SystemExit) as error:
                return Reply(f"{self._written(case)} {failure(error)}", False)
            if not all(map(_unchanged, arguments, case)):
                advice = "Work on a copy: -=, *= and x[k] = … change the array that was passed in."
                return Reply(f"{self._written(case)} changed its input in place. {advice}", False)
        if all(result is ... for result in results):
            return UNATTEMPTED
        if all(result is None for result in results):
            return Reply("Your function returns nothing. Is a return missing?", False)

        wanted = self._results(self.solution)
        wrong = [i for i, result in enumerate(results) if not agree(result, wanted[i])]
        if not wrong:
            inputs = f"all {len(wanted)} inputs" if len(wanted) > 1 else "the one input"
            return Reply(f"Correct, on {inputs}.", True)
        i = wrong[0]
        example = f"{self._written(self.cases[i])} should give\n    {written(wanted[i])}\n"
        example += f"but yours gives\n    {written(results[i])}"
        for message, mistake in self.mistakes.items():
            if all(map(agree, results, self._results(mistake))):
                return Reply(f"{message}\n\n{example}", False)
        return Reply(example, False)

    def _results(self, function: Callable[..., Any]) -> list[Any]:
        with np.errstate(all="ignore"):  # some mistakes overflow
            return [function(*copy.deepcopy(case)) for case in self.cases]

    def _written(self, case: Case) -> str:
        named = zip(inspect.signature(self.solution).parameters, case, strict=False)
        arguments = ", ".join(f"{name}={written(value)}" for name, value in named)
        return f"{self.solution.__name__.replace('<lambda>', 'f')}({arguments})"


@dataclass(kw_only=True, repr=False)
class Number(Exercise):
    """Work out a number, or a list of them. Every figure that the reader gives must be right.

    Parameters
    ----------
    solution : number, or list of numbers
        An int is a count, which may not be rounded.
    mistakes : dict, optional
        {message: wrong answer}. A reader who gives that answer gets its message.
    figures : int, optional
        The fewest significant figures to which the answer may be rounded.
    tolerance : float, optional
        A relative error that passes whatever the figures, as for the result of a simulation.
    hints, why : optional
        As for `Exercise`.

    Examples
    --------
    >>> exercise = Number(solution=1 / 6, mistakes={"That is the chance of no six.": 5 / 6})
    >>> [bool(exercise.check(answer)) for answer in (0.17, "1/6", "16.7%", 0.16, 0.2)]
    [True, True, True, False, False]
    >>> exercise.check(0.83)
    ✗ That is the chance of no six.
    """

    mistakes: Mapping[str, Any] = field(default_factory=dict)
    figures: int = 2
    tolerance: float = 0.0

    def __post_init__(self) -> None:
        for value in (self.solution, *self.mistakes.values()):
            if floats(value) is None:
                raise InputError(
                    "The solution, and each value in mistakes={message: wrong answer}, must be a "
                    f"number or a list of numbers, not {show(value)}."
                )

    def judge(self, answer: Any) -> Reply:
        given, size = floats(plain(answer)), np.size(self.solution)
        is_count = np.asarray(self.solution).dtype.kind == "i"
        figures = 12 if is_count else self.figures
        if self._matches(given, self.solution, figures):
            return Reply("Correct.", True)
        for message, mistake in self.mistakes.items():
            if self._matches(given, mistake, self.figures):
                return Reply(message, False)
        if given is None or given.size != size:
            wanted = "one number" if size == 1 else f"a list of {size} numbers"
            return Reply(f"The answer is {wanted}, not {show(answer)}.", False)
        # Rounding to two figures changes a number by at most 5%. Beyond that, it is simply wrong.
        is_close = np.allclose(given.ravel(), np.ravel(self.solution), 0.05, 0)
        if not is_count and is_close and self._matches(given, self.solution, 1):
            advice = f"Give at least {figures} significant figures."
            return Reply(f"That is rounded too much. {advice}", False)
        advice = "Ask for a hint if you are stuck." if self.hints else ""
        if not is_count and np.allclose(given.ravel(), np.ravel(self.solution), 0.01, 0):
            advice = "It is near: check the arithmetic, and round only at the end."
        pairs = zip(given.ravel(), np.ravel(self.solution), strict=True)
        wrong = [number for number, exact in pairs if not self._matches(number, exact, figures)]
        what = f"In your list, {written(wrong[0])}" if len(wrong) == 1 < size else written(given)
        return Reply(f"{what} is not right. {advice}".strip(), False)

    def _matches(self, given: Any, wanted: Any, figures: int) -> bool:
        if given is None or given.size != np.size(wanted):
            return False
        return all(
            rounds_to(exact, number, figures) or abs(number - exact) <= self.tolerance * abs(exact)
            for number, exact in zip(given.flat, floats(wanted).flat, strict=True)
        )


@dataclass(kw_only=True, repr=False)
class Construction(Exercise):
    """Build something that has a property. Any answer that has it is right.

    Parameters
    ----------
    test : function
        `test(answer)` returns (whether it passed, what happened), or raises ValueError to say
        that the answer has the wrong form. Fractions, and text such as "1/4", reach it as floats.
    solution
        An answer that passes, or a function of no arguments that builds one.
    seconds : float, optional
        If the answer is itself a function, the most processor time that one call may use.
    hints, why : optional
        As for `Exercise`.

    Examples
    --------
    >>> def is_noisy(p):
    ...     return p * (1 - p) > 0.24, f"The variance is {p * (1 - p):.2f}."
    >>> Construction(test=is_noisy, solution=0.5).check("1/10")
    ✗ The variance is 0.09.
    """

    test: Callable[[Any], tuple[Any, str]]
    seconds: float = 5

    def judge(self, answer: Any) -> Reply:
        try:
            passed, text = self.test(
                self._watched(answer) if inspect.isfunction(answer) else plain(answer)
            )
        except ValueError as error:
            return Reply(str(error), False)
        return Reply(text, bool(passed))

    def explain(self) -> Reply:
        reply = super().explain()
        if callable(self.solution):
            return Reply(f"{reply.text}\n# Give {self.solution.__name__}() as your answer.")
        return reply

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def watched(*arguments: Any, **options: Any) -> Any:
            try:
                return call(partial(function, **options), arguments, self.seconds)
            except (Exception, Overdue) as error:
                inputs = ", ".join(map(written, (*arguments, *options.values())))
                raise InputError(f"{function.__name__}({inputs}) {failure(error)}") from error

        return watched


def _unchanged(after: Any, before: Any) -> bool:
    """Only containers are compared: using a learner or a generator is meant to change it."""
    return not isinstance(before, np.ndarray | list | dict) or agree(after, before)
