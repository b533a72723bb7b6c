"""What a proof may take for granted, and the games on which its steps are tried."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .._support.checks import InputError, show
from .expressions import Expression, Statement, parts, substitute
from .games import Games, Symbol
from .reading import Print, read, read_statement
from .typesetting import letter

PLACEHOLDERS = ("X", "Y", "Z")
LARGEST = 300  # parts of one expression, with all notation written out


class Fact:
    """Something that a step of a `Chain` may give as its reason.

    A fact about X, Y or Z is a rule: they stand for any expressions (unless they are symbols of
    the chain), and at most two may appear. Any other fact is about the chain's own symbols, and
    must begin with the one that it limits or defines, alone or inside a sum or an expectation.

    Parameters
    ----------
    *statements : str
        What it says. All the statements may be used, but only the first is shown.
    when : str or list of str, optional
        A rule's side conditions. Each applies to the statements that have its X, Y or Z.
        "X = E(X)" says that X is not random, and "X = max_k(X)" that it is the same for all arms.
    note : str, optional
        Words to show beside it.
    shown : bool, optional
        If false, the reader sees the note alone.
    also : str or list of str, optional
        Other words by which a step may cite it, such as "link 1" or "convex".

    Examples
    --------
    >>> parabola = Fact("exp(X) <= 1 + X + X**2 / 2", when="X <= 0")
    >>> bounded = Fact("l <= 1", note="No loss is above 1.")
    """

    def __init__(
        self,
        *statements: str,
        when: str | Sequence[str] = (),
        note: str = "",
        shown: bool = True,
        also: str | Sequence[str] = (),
    ) -> None:
        self.statements, self.note, self.shown = statements, note, shown
        self.when = [when] if isinstance(when, str) else list(when)
        self.also = [also] if isinstance(also, str) else list(also)
        if not statements or not all(isinstance(text, str) for text in [*statements, *self.when]):
            raise InputError(f'A fact takes text, such as "l <= 1", not {show(statements)}.')


@dataclass(kw_only=True, repr=False)
class Problem:
    """What is to be proved, and from what, as its author wrote it. `Chain` describes each field."""

    claim: str
    symbols: Mapping[str, Symbol]
    facts: Mapping[str, Fact] = field(default_factory=dict)
    notation: Mapping[str, str] = field(default_factory=dict)
    tex: Mapping[str, str] = field(default_factory=dict)
    given: Sequence[str] = ()
    draws: str | None = None
    choose: Sequence[str] = ()
    index: str = "k"

    def __post_init__(self) -> None:
        for name, kind in ("symbols", Symbol), ("facts", Fact):
            table = getattr(self, name)
            if not (
                isinstance(table, Mapping) and all(isinstance(x, kind) for x in table.values())
            ):
                raise InputError(f"{name} must map names to {kind.__name__}s, not {show(table)}.")


class Rule(NamedTuple):
    statement: Statement
    placeholders: list[str]
    conditions: dict[str, Statement]  # by their text


class Setting:
    """A problem with its formulas read, and its games."""

    def __init__(self, problem: Problem) -> None:
        symbols, facts, draws, index = problem.symbols, problem.facts, problem.draws, problem.index
        self.problem, self.symbols, self.facts, self.draws = problem, symbols, facts, draws
        arms = any(symbol.varies("arm") for symbol in symbols.values())
        rounds = any(symbol.varies("round") for symbol in symbols.values())
        random = any(s.varies("run") or s.varies("past") for s in symbols.values())
        if (draws or random) and not (draws in symbols and symbols[str(draws)].weights):
            raise InputError(f"draws must name a symbol with weights=True, not {show(draws)}.")
        self.hidden = {name for name, symbol in symbols.items() if not symbol.meaning}
        self.indices = index + "t" * rounds
        Ks = ([2, 3] if rounds else [2, 3, 4]) if arms else [1]
        self.sizes = [(T, K) for T in ([1, 2, 3] if rounds else [1]) for K in Ks]
        self.larger = [(1, 7)] * arms + [(5, Ks[0])] * rounds
        built_in = ["K"] * arms + ["T", "t"] * rounds + ["drawn"] * bool(draws)
        self.names = list(dict.fromkeys([*symbols, *problem.notation, *built_in]))
        self.looks = {"drawn": rf"\mathbf{{1}}\{{I{'_t' * rounds} = k\}}"} if draws else {}
        for name, symbol in symbols.items():
            arm, t = index * symbol.varies("arm"), "t" * symbol.varies("round")
            marks = f"_t^{arm}" if arm and t else f"_{arm or t}" * bool(arm or t)
            self.looks[name] = symbol.tex or letter(name) + marks
        self.looks |= problem.tex
        bits = [x for x, s in symbols.items() if s.whole and (s.low, s.high) == (0, 1)]
        self.print = Print(self.indices, self.looks, [*bits, "drawn"])

        self.notation: dict[str, Expression] = {}
        for name, text in problem.notation.items():
            value = read(text, self.names, Print(self.indices))
            self.notation[name] = expanded(value, self.notation)
        self.given = [self.statement(text).substituted(self.notation) for text in problem.given]
        self.ties: dict[str, list[Statement]] = {name: [] for name in facts}
        self.rules: dict[str, list[Rule]] = {name: [] for name in facts}
        for name, fact in facts.items():
            for text in fact.statements:
                self._add(name, self.statement(text).substituted(self.notation), fact.when)
        self._games: dict[tuple[Statement, ...], list[Games]] = {}

    def _add(self, name: str, statement: Statement, when: list[str]) -> None:
        free = [x for x in statement.names() if x not in self.names]
        if len(free) > 2 or (when and not free):
            raise InputError(f"The rule {name} needs one or two of X, Y and Z, not {len(free)}.")
        if not free:
            self.ties[name].append(statement)
            return
        conditions = {text: self.statement(text).substituted(self.notation) for text in when}
        usable = {t: c for t, c in conditions.items() if {*c.names()} <= {*self.names, *free}}
        self.rules[name].append(Rule(statement, free, usable))

    def statement(self, text: str) -> Statement:
        names = list(dict.fromkeys([*self.names, *PLACEHOLDERS]))
        return read_statement(text, names, Print(self.indices))

    def statements(self, name: str) -> list[Statement]:
        return [*self.ties_of([name]), *(rule.statement for rule in self.rules[name])]

    def real(self) -> list[Games]:
        """Games in which all that is given holds, from the smallest up."""
        return self._tied([*self.given, *self.ties_of(self.facts)])

    def loose(self, facts: Collection[str] = ()) -> list[Games]:
        """Games in which these facts alone hold."""
        return self._tied(self.ties_of(facts))

    def tight(self, facts: Collection[str]) -> list[Games]:
        """Games in which they hold with equality."""
        return self._tied([tie._replace(relation="=") for tie in self.ties_of(facts)])

    def unlimited(self, facts: Collection[str]) -> list[Games]:
        """Games in which the definitions among them hold, but not the limits."""
        return self._tied([tie for tie in self.ties_of(facts) if tie.relation == "="])

    def ties_of(self, facts: Collection[str]) -> list[Statement]:
        return [tie for name in self.facts if name in facts for tie in self.ties[name]]

    def _tied(self, ties: list[Statement]) -> list[Games]:
        if (key := tuple(ties)) not in self._games:
            if ties:
                loose, count = self._tied([]), len(self.sizes)
                with np.errstate(all="ignore"):  # a game with no value is dropped
                    self._games[key] = [games.tied(ties, self.symbols) for games in loose[:count]]
                    for games in loose[count:]:
                        with suppress(ValueError):  # the ranges need not allow for larger games
                            self._games[key].append(games.tied(ties, self.symbols))
            else:
                sizes = self.sizes + self.larger
                self._games[key] = [Games.random(self.symbols, *s, self.draws) for s in sizes]
        return self._games[key]

    def forget(self) -> None:
        """Let go of the values of one reader's expressions."""
        for sizes in self._games.values():
            for games in sizes:
                games.known = dict(games.values.items())
                vars(games).pop("few", None)


def expanded(expression: Expression, notation: Mapping[str, Expression]) -> Expression:
    whole = substitute(expression, notation)
    if sum(1 for _ in parts(whole)) > LARGEST:
        raise InputError(f"Written out in full, this has more than {LARGEST} parts. Shorten it.")
    return whole
