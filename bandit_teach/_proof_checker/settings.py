"""What a proof may take for granted, and the games on which its steps are tried."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from .._support.checks import show
from .expressions import Expression, Statement, parts, substitute
from .games import Games, Symbol
from .reading import read, read_statement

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
    note : str, optional
        Words to show beside it.
    shown : bool, optional
        If false, the reader sees the note alone.

    Examples
    --------
    >>> parabola = Fact("exp(X) <= 1 + X + X**2 / 2", when="X <= 0")
    >>> bounded = Fact("l <= 1", note="No loss is above 1.")
    """

    def __init__(
        self, *statements: str, when: str | Sequence[str] = (), note: str = "", shown: bool = True
    ) -> None:
        self.statements, self.note, self.shown = statements, note, shown
        self.when = [when] if isinstance(when, str) else list(when)
        if not statements or not all(isinstance(text, str) for text in [*statements, *self.when]):
            raise ValueError(f'A fact takes text, such as "l <= 1", not {show(statements)}.')


class Rule(NamedTuple):
    statement: Statement
    placeholders: list[str]
    conditions: dict[str, Statement]  # by their text


class Setting:
    """The symbols and facts of one exercise. `Chain` describes the arguments."""

    def __init__(
        self,
        symbols: Mapping[str, Symbol],
        facts: Mapping[str, Fact],
        notation: Mapping[str, str],
        given: Sequence[str],
        draws: str | None,
        index: str,
    ) -> None:
        self.symbols, self.facts, self.draws = symbols, facts, draws
        arms = any(symbol.varies("arm") for symbol in symbols.values())
        rounds = any(symbol.varies("round") for symbol in symbols.values())
        random = any(s.varies("run") or s.varies("past") for s in symbols.values())
        if (draws or random) and not (draws in symbols and symbols[str(draws)].weights):
            raise ValueError(f"draws must name a symbol with weights=True, not {show(draws)}.")
        self.indices = index + "t" * rounds
        Ks = ([2, 3] if rounds else [2, 3, 4]) if arms else [1]
        self.sizes = [(T, K) for T in ([1, 2, 3] if rounds else [1]) for K in Ks]
        built_in = ["K"] * arms + ["T"] * rounds + ["drawn"] * bool(draws)
        self.names = list(dict.fromkeys([*symbols, *notation, *built_in]))

        self.notation: dict[str, Expression] = {}
        for name, text in notation.items():
            self.notation[name] = expanded(read(text, self.names, self.indices), self.notation)
        self.given = [self.statement(text).substituted(self.notation) for text in given]
        self.ties: dict[str, list[Statement]] = {name: [] for name in facts}
        self.rules: dict[str, list[Rule]] = {name: [] for name in facts}
        for name, fact in facts.items():
            for text in fact.statements:
                self._add(name, self.statement(text).substituted(self.notation), fact.when)
        self._games: dict[tuple[Statement, ...], list[Games]] = {}

    def _add(self, name: str, statement: Statement, when: list[str]) -> None:
        free = [x for x in statement.names() if x not in self.names]
        if len(free) > 2 or (when and not free):
            raise ValueError(f"The rule {name} needs one or two of X, Y and Z, not {len(free)}.")
        if not free:
            self.ties[name].append(statement)
            return
        conditions = {text: self.statement(text).substituted(self.notation) for text in when}
        usable = {t: c for t, c in conditions.items() if {*c.names()} <= {*self.names, *free}}
        self.rules[name].append(Rule(statement, free, usable))

    def statement(self, text: str) -> Statement:
        return read_statement(text, list(dict.fromkeys([*self.names, *PLACEHOLDERS])), self.indices)

    def real(self) -> list[Games]:
        """Games in which all that is given holds, from the smallest up."""
        return self._tied([*self.given, *self._ties(self.facts)])

    def loose(self, facts: Collection[str] = ()) -> list[Games]:
        """Games in which these facts alone hold."""
        return self._tied(self._ties(facts))

    def tight(self, facts: Collection[str]) -> list[Games]:
        """Games in which they hold with equality."""
        return self._tied([tie._replace(relation="=") for tie in self._ties(facts)])

    def unlimited(self, facts: Collection[str]) -> list[Games]:
        """Games in which the definitions among them hold, but not the limits."""
        return self._tied([tie for tie in self._ties(facts) if tie.relation == "="])

    def _ties(self, facts: Collection[str]) -> list[Statement]:
        return [tie for name in self.facts if name in facts for tie in self.ties[name]]

    def _tied(self, ties: list[Statement]) -> list[Games]:
        if (key := tuple(ties)) not in self._games:
            if ties:
                with np.errstate(all="ignore"):  # a game with no value is dropped
                    self._games[key] = [g.tied(ties, self.symbols) for g in self._tied([])]
            else:
                self._games[key] = [Games.random(self.symbols, *s, self.draws) for s in self.sizes]
        return self._games[key]

    def forget(self) -> None:
        """Let go of the values of one reader's expressions."""
        for sizes in self._games.values():
            for games in sizes:
                games.known = dict(games.values.items())


def expanded(expression: Expression, notation: Mapping[str, Expression]) -> Expression:
    whole = substitute(expression, notation)
    if sum(1 for _ in parts(whole)) > LARGEST:
        raise ValueError(f"Written out in full, this has more than {LARGEST} parts. Shorten it.")
    return whole


def true(statement: Statement, sizes: list[Games]) -> bool:
    return all(games.satisfy(statement).all() for games in sizes)


def true_where_defined(statement: Statement, sizes: list[Games]) -> bool:
    """For loose games, in which a logarithm may meet a negative number through nobody's fault."""
    for games in sizes:
        defined = np.isfinite(games(statement.left) - games(statement.right))
        if defined.mean() < 0.2 or (defined & ~games.satisfy(statement)).any():
            return False
    return True
