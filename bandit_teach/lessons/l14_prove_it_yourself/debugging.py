"""The proofs, run on the reader's own variants of EXP3 and UCB, to see which step breaks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._proof_checker.expressions import Expression
from ..._proof_checker.games import Games
from ..._proof_checker.reading import Print, read
from ..._support.arrays import Array
from ..._support.checks import InputError
from ..common.exp3_proof import parabola, terms
from ..common.ucb_proof import chernoff

Formula = Callable[..., Array]
NEGLIGIBLE = 1e-12  # a rarer run is left out of "every run": its weights are beyond floating point


def formula(name: str, text: str, symbols: list[str]) -> Formula:
    """The reader's formula as a function of its symbols, which are arrays of rows × arms."""
    expression = _never_underflowing(read(text, symbols, Print("k")))

    def evaluate(**given: Array | float) -> Array:
        arrays = {symbol: np.atleast_2d(value)[:, None, None] for symbol, value in given.items()}
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        with np.errstate(all="ignore"):
            values = Games(arrays, 1, shape[-1], None)(expression)
        if not np.isfinite(values).all():
            raise InputError(f"The {name} {text} is not always a finite number.")
        return np.broadcast_to(values, shape)[:, 0, 0]

    return evaluate


def _never_underflowing(expression: Expression) -> Expression:
    """A weight of exactly 0 biases an estimate, which EXP3's own tiny weights do not."""
    if not isinstance(expression, tuple):
        return expression
    operation, *operands = expression[0], *map(_never_underflowing, expression[1:])
    return ("exp", ("max", *operands, -200.0)) if operation == "exp" else (operation, *operands)


class Variant:
    """EXP3 with another estimate or other weights, given as formulas, for a game of T rounds."""

    def __init__(self, estimate: str, weights: str, eta: float, T: int, K: int) -> None:
        self.eta, self.K, self.constants = eta, K, {"eta": eta, "T": T, "K": K}
        self._estimate = formula("estimate", estimate, ["l", "w", "drawn", "t", *self.constants])
        self._unscaled = formula("weight", weights, ["Lhat", "t", *self.constants])

    def weights(self, totals: Array, t: int) -> Array:
        weights = self._unscaled(Lhat=totals, t=t, **self.constants)
        if weights.min() < 0 or weights.sum(axis=1).min() == 0:
            raise InputError("The weights must be at least 0, and not all of them 0.")
        return weights / weights.sum(axis=1, keepdims=True)

    def estimates(self, weights: Array, arms: Array, seen: Array, t: int) -> Array:
        """Only the loss that was seen is passed on, so that no formula can use the others."""
        w = np.maximum(weights, 1e-100)  # an arm that cannot be drawn gets 0/w, and not 0/0
        return self._estimate(
            l=seen[:, None], w=w, drawn=np.eye(self.K)[arms], t=t, **self.constants
        )


def at_most(left: Array | float, right: Array | float) -> Array:
    return np.less_equal(left, right) | np.isclose(left, right, rtol=1e-9, atol=1e-9)


class Links(NamedTuple):
    """What the proof of EXP3 needs, summed over all sequences of draws."""

    paid: float  # the expected loss
    dot: float  # E Σₜ w·ℓ̂
    failures: Array  # the chances of a run on which links 1, 2 and 3 fail
    least_total: float  # E minₖ L̂ₖ
    totals: Array  # E L̂ₖ for each arm
    overhead: float  # the largest of the rounds' expected overheads


def links(variant: Variant, table: Array) -> Links:
    """`table` is rounds × arms. The arrays below have a row for each sequence of draws so far."""
    eta, K = variant.eta, variant.K
    chances, totals = np.ones(1), np.zeros((1, K))
    mixes, failed = np.zeros(1), np.zeros((1, 2), bool)
    paid, dot, overhead, mean_totals = 0.0, 0.0, 0.0, np.zeros(K)
    with np.errstate(all="ignore"):  # a negative estimate overflows, and that link then fails
        for t, losses in enumerate(table, 1):
            weights = variant.weights(totals, t)
            rows, arms = np.nonzero((weights > 0) & (chances[:, None] > 0))
            chances, weights = chances[rows] * weights[rows, arms], weights[rows]
            estimates = variant.estimates(weights, arms, losses[arms], t)
            now, x = terms(weights, estimates, eta), eta * estimates
            first = at_most(np.exp(-x), parabola(x)).all(axis=1)
            second = at_most(now.dot, now.mix + eta / 2 * now.overhead)
            failed = failed[rows] | ~np.column_stack([first, second])
            totals, mixes = totals[rows] + estimates, mixes[rows] + now.mix
            paid += float(chances @ losses[arms])
            dot += float(chances @ now.dot)
            overhead = max(overhead, float(chances @ now.overhead))
            mean_totals += chances @ estimates
        least = totals.min(axis=1)
        third = at_most(mixes, least + np.log(K) / eta)
    failures = (chances * (chances > NEGLIGIBLE)) @ np.column_stack([failed, ~third])
    return Links(paid, dot, failures, chances @ least, mean_totals, overhead)


def regrets(variant: Variant, tables: Array, seed: int = 0) -> Array:
    """One run on each of runs × rounds × arms tables. Gives the regret so far, runs × rounds."""
    runs, T, K = tables.shape
    uniforms = np.random.default_rng(seed).random((T, runs, 1))
    totals, paid = np.zeros((runs, K)), np.zeros((runs, T))
    for t in range(T):
        weights = variant.weights(totals, t + 1)
        arms = (weights.cumsum(axis=1)[:, :-1] <= uniforms[t]).sum(axis=1)
        paid[:, t] = tables[np.arange(runs), t, arms]
        totals = totals + variant.estimates(weights, arms, paid[:, t], t + 1)
    return paid.cumsum(axis=1) - tables.cumsum(axis=1).min(axis=2)


def half_widths(text: str, T: int, rounds: int | None = None) -> Array:
    """The reader's half-width in each round t and at each count N, both from 1 to `rounds` or T."""
    each = np.arange(1.0, (rounds or T) + 1)
    counts = np.minimum(each, each[:, None])  # no count is above the round
    widths = formula("half-width", text, ["N", "t", "T"])(N=counts, t=each[:, None], T=T)
    if widths.min() < 0:
        raise InputError(f"A half-width is at least 0, but {text} reaches {widths.min():.3g}.")
    return widths


def allowed_pulls(widths: Array, gap: float) -> tuple[Array, Array]:
    """By each round: the proof's bounds on the pulls under case (c), and under (a) or (b)."""
    counts = np.arange(1, len(widths) + 1)
    possible = counts < counts[:, None]
    too_wide = np.logical_or.accumulate(possible & (2 * widths > gap))
    chances = np.minimum(1, 2 * (possible * chernoff(counts, widths)).sum(axis=1))
    return 1 + too_wide.sum(axis=1), chances.cumsum()


def worse_pulls(widths: Array, gap: float, runs: int, seed: int = 0) -> Array:
    """The worse arm's count so far, runs × rounds, with two Gaussian arms of σ = 1."""
    T, rows = len(widths), np.arange(runs)
    noise = np.random.default_rng(seed).normal(size=(T, runs))
    counts, sums, pulled = np.zeros((runs, 2), int), np.zeros((runs, 2)), np.zeros((runs, T))
    for t in range(T):
        arms = (sums / counts + widths[t, counts - 1]).argmax(axis=1) if t > 1 else t
        counts[rows, arms] += 1
        sums[rows, arms] += noise[t] - gap * arms
        pulled[:, t] = arms
    return pulled.cumsum(axis=1)
