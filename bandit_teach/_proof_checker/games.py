"""Many small games at once, and the value of an expression on each of them.

Every value has four axes: game, run, round and arm. A run is one sequence of draws, and all of
them are listed, so that an expectation is an exact sum. An axis has length 1 where nothing varies.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, partial

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, number, show
from .expressions import Expression, Statement, calls, names, substitute

GAME, RUN, ROUND, ARM = range(4)
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Symbol:
    """A quantity in a `Chain`, and the values that the small games give it.

    Parameters
    ----------
    meaning : str
        What the reader is told of it, its sign included. With "", only facts can use it.
    low, high : float, optional
        Its range in the games, ends included. A side condition may rest on it. Keep
        exponentials of it from overflowing.
    per : str, optional
        What it varies with, as words: "arm", "round", and either "run" (all the draws) or
        "past" (the draws of earlier rounds).
    weights : bool, optional
        It is positive, and sums to 1 over the arms.
    whole : bool, optional
        It is a whole number.
    tex : str, optional
        How it is typeset. By default `eta` is η, `lhat` has a hat, and indices are added.

    Examples
    --------
    >>> loss = Symbol("the losses, from 0 to 1", 0, 1, per="round arm")
    >>> w = Symbol("the weights", weights=True)
    """

    meaning: str
    low: float = 0
    high: float = 1
    _: KW_ONLY
    per: str = ""
    weights: bool = False
    whole: bool = False
    tex: str = ""

    def __post_init__(self) -> None:
        number("high", self.high, number("low", self.low, -1e12, 1e12), 1e12)
        if not {*self.per.split()} <= {"arm", "round", "run", "past"}:
            raise InputError(f"per takes the words arm, round, run and past, not {show(self.per)}.")

    def varies(self, word: str) -> bool:
        return word in self.per.split() or (word == "arm" and self.weights)

    def draw(self, rng: np.random.Generator, games: int, T: int, K: int) -> Array:
        """Plain numbers in the first games, for the sake of the examples, and extremes in all."""
        runs = K**T if self.varies("run") or self.varies("past") else 1
        shape = games, runs, T if self.varies("round") else 1, K if self.varies("arm") else 1
        low, high = (0.01, 1) if self.weights else (self.low, self.high)
        share = rng.random(shape) ** rng.choice([1, 1, 3, 8], (games, 1, 1, 1))  # often near low
        share = np.choose(rng.choice(3, shape, p=[0.8, 0.12, 0.08]), [share, 0, 1])
        values = low + (high - low) * share
        scale = 10 ** (2 - np.floor(np.log10(np.abs(values) + 1e-12)))
        values = np.round(values * scale) / scale  # three figures, so that all can be printed
        plain = [x for x in (0, 0.1, 0.5, 1, 2, 3, 10) if low <= x <= high][:5] or [low, high]
        values[: games // 5] = rng.choice(plain, values[: games // 5].shape)
        values = np.clip(np.round(values) if self.whole else values, low, high)
        if self.weights:
            values = np.maximum(0.01, np.floor(100 * values / values.sum(ARM, keepdims=True)) / 100)
            largest = np.arange(K) == values.argmax(ARM, keepdims=True)
            values += largest * (1 - values.sum(ARM, keepdims=True))
        if self.varies("past"):  # runs that begin alike share a value
            later = K ** (T - np.arange(shape[ROUND]))
            first = np.arange(runs)[:, None] // later * later
            values = np.take_along_axis(values, first[None, :, :, None], RUN)
        return values


def compare(left: Array, relation: str, right: Array) -> Array:
    """Where the relation holds, but for rounding. It fails where a side has no value."""
    excess, room = left - right, TOLERANCE * (1 + np.abs(left) + np.abs(right))
    excess = {"<": np.positive, ">": np.negative, "=": np.abs}[relation[0]](excess)
    return (excess <= room if "=" in relation else excess < -room) & np.isfinite(excess)


_PLAIN: dict[str, Callable[..., Array]] = {
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "**": np.power},
    **{"negative": np.negative, "exp": np.exp, "log": np.log, "sqrt": np.sqrt, "abs": np.abs},
    **{"min": np.minimum, "max": np.maximum},
}


class Games:
    """Games of one size. `draws` names the weights from which each round's arm is drawn."""

    def __init__(self, values: Mapping[str, Array], T: int, K: int, draws: str | None) -> None:
        self.values, self.T, self.K, self.draws = values, T, K, draws
        self.shape = max(map(len, values.values())), K**T if draws else 1, T, K
        self.known: dict[Expression, Array] = dict(values.items())
        self.prints: dict[Expression, float] = {}
        self.profiles: dict[Expression, tuple[bytes, float]] = {}
        self.ties: Sequence[Statement] = ()  # what they were made to satisfy

    @classmethod
    def random(cls, symbols: Mapping[str, Symbol], T: int, K: int, draws: str | None) -> "Games":
        """Games in which no symbol has anything to do with another."""
        rng, runs = np.random.default_rng([T, K]), K**T if draws else 1
        count = int(np.clip(12_000 // (runs * T * K), 100, 1000))
        values = {"K": np.full((1, 1, 1, 1), float(K)), "T": np.full((1, 1, 1, 1), float(T))}
        values["t"] = np.arange(1.0, T + 1).reshape(1, 1, T, 1)
        if draws:
            arms = np.indices([K] * T).reshape(T, runs).T
            values["drawn"] = np.eye(K)[arms][None]
        values |= {name: symbol.draw(rng, count, T, K) for name, symbol in symbols.items()}
        return cls(values, T, K, draws)

    def __call__(self, expression: Expression) -> Array:
        value = self.known.get(expression)
        if value is None:
            value = self.known[expression] = self._evaluate(expression)
        return value

    def _evaluate(self, expression: Expression) -> Array:
        if not isinstance(expression, tuple):
            return np.full((1, 1, 1, 1), expression)
        operation, values = expression[0], [self(operand) for operand in expression[1:]]
        if operation in _PLAIN:
            return _PLAIN[operation](*values)
        if len(values) == 2:  # an event, as 0 or 1
            return compare(values[0], operation, values[1]) + 0 * (values[0] - values[1])
        if operation in ("E", "P", "E_t") and values[0].shape[RUN] == 1:
            return values[0]
        if operation in ("E", "P"):
            return (self.chance * values[0]).sum(RUN, keepdims=True)
        if operation == "E_t":  # the mean over the runs that have the same draws before round t
            past = np.arange(self.shape[RUN])[:, None] // self.K ** np.arange(self.T, 0, -1)
            total = partial(np.einsum, "rst,gstk->grtk", past[:, None] == past)
            return total(self.chance * values[0]) / total(self.chance)
        axis = ARM if operation.endswith("_k") else ROUND
        value = values[0].repeat(self.shape[axis] // values[0].shape[axis], axis)
        if operation == "earlier":
            return value.cumsum(ROUND) - value
        return getattr(value, operation[:-2])(axis, keepdims=True)

    @cached_property
    def chance(self) -> Array:
        """The probability of each run."""
        return self(("prod_t", ("sum_k", ("*", "drawn", self.draws))))

    def satisfy(self, statement: Statement) -> Array:
        holds = compare(self(statement.left), statement.relation, self(statement.right))
        if holds.all():
            return holds
        # A few games in which an exponential is beyond floating point are no evidence either way.
        beyond = np.zeros((1, 1, 1, 1), bool)
        for _, exponent in calls(statement.difference, "exp"):
            beyond = beyond | (np.abs(self(exponent)) > 300).any((RUN, ROUND, ARM), keepdims=True)
        return holds | beyond if beyond.mean() < 0.3 else holds

    def fingerprint(self, expression: Expression) -> float:
        """One number that equal expressions share, and others hardly ever."""
        if expression not in self.prints:
            values = np.arcsinh(self(expression)) * self._mixture
            self.prints[expression] = round(float(values[np.isfinite(values)].sum()), 5)
        return self.prints[expression]

    def profile(self, expression: Expression) -> tuple[bytes, float]:
        """A key that multiples of one expression share (empty for a constant), and its scale."""
        if expression not in self.profiles:
            values = np.where(np.isfinite(self(expression)), self(expression), np.zeros(self.shape))
            scale = float(values.flat[np.abs(values).argmax()])
            is_constant = np.ptp(values) <= 1e-12 * (1 + abs(scale))
            key = b"" if is_constant else (np.round(values / scale, 6) + 0.0).tobytes()
            self.profiles[expression] = key, scale
        return self.profiles[expression]

    @cached_property
    def _mixture(self) -> Array:
        return np.random.default_rng(0).random(self.shape)

    @cached_property
    def few(self) -> "Games":
        """Enough of the games to recognise an expression by its values."""
        return self.only(slice(-12, None))

    def only(self, chosen: Array | slice) -> "Games":
        values = {name: v[chosen] if len(v) > 1 else v for name, v in self.values.items()}
        games = Games(values, self.T, self.K, self.draws)
        games.ties = self.ties
        return games

    def changed(self, values: Mapping[str, Array]) -> "Games":
        return Games({**self.values, **values}, self.T, self.K, self.draws)

    def tied(self, ties: Sequence[Statement], symbols: Mapping[str, Symbol]) -> "Games":
        """The same games, changed so that the ties hold. Those that leave a range are dropped."""
        games = self
        for _ in range(self.T + 3):  # a round's weights may need the earlier rounds' estimates
            for tie in ties:
                games = games.changed(games._solved(tie))
        good = [games.satisfy(tie) for tie in ties]
        for name, symbol in symbols.items():
            good += [compare(games(name), ">=", games(float(symbol.low)))]
            good += [compare(games(name), "<=", games(float(symbol.high)))]
        keep = np.ones(self.shape[GAME], bool)
        for holds in good:
            keep &= holds.all((RUN, ROUND, ARM))
        if keep.sum() < 5:
            raise InputError(
                f"Too few games have {', '.join(names(tie.left)[0] for tie in ties)} as the facts "
                "require. Widen the symbols' ranges, and begin each fact with the symbol it sets."
            )
        games.ties = ties
        return games.only(keep)

    def _solved(self, tie: Statement) -> dict[str, Array]:
        """Set the tie's first symbol; or scale it, if it stands in a sum or an expectation."""
        name = names(tie.left)[0]
        target = self(tie.right) + {"<": -0.01, ">": 0.01}.get(tie.relation, 0)
        if tie.left == name:  # exactly: the room for rounding would matter to a tiny probability
            clip = {"<": np.minimum, ">": np.maximum}.get(tie.relation[0])
            return {name: clip(self(name), target) if clip else target}
        rest = np.nan_to_num(self(substitute(tie.left, {name: 0.0})), posinf=0, neginf=0)
        solved = self(name) * (target - rest) / (self(tie.left) - rest)
        return {name: np.where(self.satisfy(tie), self(name), solved)}


def true(statement: Statement, sizes: list[Games]) -> bool:
    return all(games.satisfy(statement).all() for games in sizes)


def true_where_defined(statement: Statement, sizes: list[Games]) -> bool:
    """For loose games, in which a logarithm may meet a negative number through nobody's fault."""
    for games in sizes:
        defined = np.isfinite(games(statement.left) - games(statement.right))
        if defined.mean() < 0.2 or (defined & ~games.satisfy(statement)).any():
            return False
    return True


def typical(sizes: list[Games]) -> Games:
    """The games of one size that is quick to compute, and has more than one round if any has."""
    return max((games for games in sizes if games.T <= 2), key=lambda games: (games.T, games.K))
