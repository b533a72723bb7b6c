"""Exercises that check themselves: `check` an answer, ask for a `hint`, or see the `solution`.

To set one of your own, make a `Function`, a `Number`, a `Construction`, a `Chain` or an `Order`.
"""

from difflib import get_close_matches
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import lessons
from .._support.checks import InputError, show, whole
from .kinds import Construction, Exercise, Function, Number
from .passes import Progress, read_progress
from .proof_kinds import Chain, Fact, Line, Order, Symbol
from .reply import Reply

__all__ = [
    "Chain",
    "Construction",
    "Exercise",
    "Fact",
    "Function",
    "Line",
    "Number",
    "Order",
    "Reply",
    "Symbol",
    "check",
    "hint",
    "names",
    "progress",
    "solution",
]


def check(name: str, answer: Any) -> Reply:
    """Judge an answer to one of the course's exercises, and say what is wrong with it.

    The `Reply` is true if the answer is right.

    Parameters
    ----------
    name : str
        The exercise, one of `names()`.
    answer
        What it asks for. A number may be a Fraction, or text such as "3/20" or "15%", and may be
        rounded to two significant figures or more.

    Examples
    --------
    >>> check("greedy_lock_in", 0.8)
    ✗ Both things must happen, so multiply the chances.
    """
    return _find(name).check(answer)


def hint(name: str, number: int = 1) -> Reply:
    """The first `number` hints for one of `names()`. In a notebook, a click unfolds the next.

    Examples
    --------
    >>> hint("rounds_needed").text.splitlines()[0]
    'Hint 1 of 2. Divide the bound by T.'
    """
    return _find(name).hint(number)


def solution(name: str) -> Reply:
    """The worked solution of one of `names()`. If it is code, all of it can be pasted into a cell.

    Examples
    --------
    >>> solution("estimate_variance")
    12.16
    <BLANKLINE>
    0.05 × 16² − 0.8² = 12.8 − 0.64.
    """
    return _find(name).worked()


def names(lesson: int | None = None) -> list[str]:
    """The names of the course's exercises, or of one lesson's, in order.

    Examples
    --------
    >>> names(4)
    ['exp3_update', 'exp3_tuning', 'negative_regret']
    """
    if lesson is None:
        return [name for number in _lessons() for name in _exercises(number)]
    return list(_exercises(whole("lesson", lesson, 1, max(_lessons()))))


def progress(folder: str | Path = ".") -> Progress:
    """Which exercises the saved lessons have passed, with a link to the next one.

    An exercise counts while a saved lesson shows its ✓. So save a lesson after you pass one.

    Parameters
    ----------
    folder : str or Path, optional
        Where the lessons are. If left out, the folder of the notebook that is running.

    Returns
    -------
    Progress
        A notebook shows it as a table. Its `done` lists the names of the passed exercises.

    Examples
    --------
    >>> "exp3_update" in progress().done
    False
    """
    return read_progress(Path(folder), {lesson: names(lesson) for lesson in _lessons()})


@cache
def _lessons() -> dict[int, str]:
    return lessons.modules("exercises")


@cache
def _exercises(lesson: int) -> dict[str, Exercise]:
    """The EXERCISES of a lesson's module, each told its name."""
    if lesson not in _lessons():
        return {}
    table = import_module(_lessons()[lesson]).EXERCISES
    for name, exercise in table.items():
        exercise.name = name
    return table


def _find(name: str) -> Exercise:
    for lesson in _lessons():  # in order, so that an early lesson does not load the later ones
        if isinstance(name, str) and name in _exercises(lesson):
            return _exercises(lesson)[name]
    near = ", ".join(get_close_matches(str(name), names(), cutoff=0))
    raise InputError(f"There is no exercise {show(name)}. The nearest names are {near}.")
