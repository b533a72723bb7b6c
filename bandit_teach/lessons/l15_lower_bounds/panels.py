"""Lesson 15: why nobody can do better."""

import math
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import Any

import numpy as np

import bandit_teach as bt

from ..._support.arrays import Array
from ...learners import as_learner, bernoulli_kl
from ...panels import kit
from ...simulation import Game
from . import lower_bounds
from .lower_bounds import Histories, divergence, evidence, histories

KNOWN = 0.6  # arm 1's mean, in both worlds
MU, NU = (KNOWN, 0.5), (KNOWN, 0.7)
IN_P = kit.Style("#0077BB", "solid", "triangle-down")
IN_Q = kit.Style("#EE7733", "solid", "triangle-up")
LONGEST_EXACT = 8
GAP = kit.Slider("gap Δ", 0.05, 0.35, 0.1, step=0.05)


def _worlds(gap: float) -> tuple[tuple[float, float], tuple[float, float]]:
    return (KNOWN, KNOWN - gap), (KNOWN, KNOWN + gap)


# ---- By hand

ROUNDS, BATCH = 200, 10
_PULLS, _SETTLE = ["pull 1", "pull 2"], ["settle on 1", "settle on 2"]


def _is_over(moves: Sequence[Any]) -> bool:
    return BATCH * len(moves) >= ROUNDS or any(move in _SETTLE for move in moves)


def _game_moves(v: kit.Values) -> dict[str, list[str]]:
    return {move.capitalize(): [move] * (not _is_over(v["moves"])) for move in _PULLS + _SETTLE}


@kit.panel(
    "Which world are you in?",
    seed=kit.Seed("New world", start=1),
    moves=kit.Moves(_game_moves, restart_on=["seed"]),
)
def which_world(seed: int, moves: tuple[Any, ...]) -> kit.Picture:
    kit.check_moves(moves, _game_moves)
    rng = np.random.default_rng(seed)
    world = int(rng.integers(2))  # which is also its best arm
    arms = np.repeat([_PULLS.index(move) for move in moves if move in _PULLS], BATCH).astype(int)
    rewards = rng.random(ROUNDS)[: len(arms)] < np.array([MU, NU][world])[arms]
    pulls, wins = np.bincount(arms, minlength=2), np.bincount(arms, rewards, minlength=2)
    for_p = np.append(0, (arms * evidence(1, 1 * rewards, MU[1], NU[1])).cumsum())
    chance_of_q = 1 / (1 + np.exp(for_p))

    figure = kit.Figure(310)
    seen = figure.plot("arm", "share of successes", "What you have seen", y_range=(0, 1.15))
    seen.bars(["arm 1", "arm 2"], wins / np.maximum(pulls, 1), kit.PLAIN, digits=None, hollow=True)
    seen.points(np.arange(2) - 0.08, MU, "mean in world P", IN_P, 14)
    seen.points(np.arange(2) + 0.08, NU, "mean in world Q", IN_Q, 14)
    for k in range(2):
        seen.note(k, 1.08, f"{wins[k]:.0f} of {pulls[k]}")
    odds = figure.plot(
        "round t",
        "probability of world Q",
        "What it tells you",
        x_range=(0, ROUNDS),
        y_range=(-0.03, 1.03),
    )
    odds.y["tickformat"] = ".0%"
    odds.line(np.arange(len(for_p)), chance_of_q, style=kit.INK)
    if not _is_over(moves):
        return figure, (
            f"You have {ROUNDS - len(arms)} of your {ROUNDS} rounds left. Each Pull spends {BATCH} "
            "of them, and Settle spends all the rest on one arm."
        )
    if moves[-1] in _SETTLE:
        pulls[_SETTLE.index(moves[-1])] += ROUNDS - len(arms)
    here, there = "PQ"[world], "QP"[world]
    costs, ratio = (NU[1] - KNOWN) * pulls, math.exp(for_p[-1] * (1 if world else -1))
    likely = "just as likely" if not for_p[-1] else f"{float(f'{ratio:.2g}'):,g} times as likely"
    return figure, (
        f"This was world {here}, where arm {world + 1} is best, and your play lost "
        f"{costs[1 - world]:.0f} in expected reward. In world {there}, all that you saw would have "
        f"been {likely}, and the same play would have lost {costs[world]:.0f}."
    )


# ---- Sums over all histories

LEARNERS: dict[str, bt.Learner] = {
    "UCB": bt.UCB(1),
    "EXP3": bt.EXP3(),
    "greedy": bt.IndexRule(lambda mean, count, t: mean),
    "round robin": bt.IndexRule(lambda mean, count, t: -count),
    "always arm 1": bt.WeightRule(lambda losses, t: np.indices(losses.shape)[0] == 0),
}


class LearnerMenu(kit.Choice):
    """A menu that gives (name, learner). Code may set a learner of its own."""

    OWN = "your learner"

    def checked(self, value: Any) -> bt.Learner:
        # It is a key of the caches, and the reader may change theirs.
        return copy(as_learner(value))

    def read(self, context: kit.Context) -> tuple[str, bt.Learner]:
        return self.widget.value, LEARNERS.get(self.widget.value) or self.own


LEARNER = LearnerMenu("learner", list(LEARNERS))


@lru_cache(maxsize=48)
def _histories(learner: bt.Learner, T: int) -> Histories:
    return histories(learner, 2, T)


def _summed_over(every: Histories) -> str:
    fixed = "" if every.exact else ", with the learner's own random numbers held fixed"
    return f"Summed over all {len(every.arms):,} histories{fixed}"


@kit.panel(
    "How much does a whole game tell you?",
    learner=LEARNER,
    T=kit.Slider("rounds T", 1, LONGEST_EXACT, 6),
    nu1=kit.Slider("ν₁ (μ₁ = 0.6)", 0.1, 0.9, NU[0], step=0.05),
    nu2=kit.Slider("ν₂ (μ₂ = 0.5)", 0.1, 0.9, NU[1], step=0.05),
)
def information_in_pulls(
    learner: tuple[str, bt.Learner], T: int, nu1: float, nu2: float
) -> kit.Picture:
    nu, games = np.array([nu1, nu2]), [_histories(learner[1], t) for t in range(1, T + 1)]
    laws = [(every.law(MU), every.law(nu)) for every in games]
    sums, each = np.array([divergence(*pair) for pair in laws]), bernoulli_kl(np.array(MU), nu)
    pulls = np.array([p @ every.pulls for (p, _), every in zip(laws, games, strict=True)])

    figure, ends = kit.Figure(), (1e-8, 1)
    cloud = figure.plot(
        "P(h)", "Q(h)", "Every history h", x_range=ends, y_range=ends, log_x=True, log_y=True
    )
    cloud.line(ends, ends, style=kit.FAINT, width=1.5)
    cloud.alone("Q(h) = P(h)")
    spots = np.unique((np.log10(laws[-1][0]) + 1j * np.log10(laws[-1][1])).round(1))
    spots = spots[kit.thin(len(spots))]  # histories that would overlap share a dot
    cloud.points(10**spots.real, 10**spots.imag, style=kit.DOTS, size=6)
    cloud.alone("a history h")
    top = max(1.0, kit.ceiling(LONGEST_EXACT * each.max()))
    bars = figure.plot("rounds T", "divergence", "The two sides", y_range=(0, top))
    parts, lengths = pulls * each, [str(t) for t in range(1, T + 1)]
    for k in range(2):
        name, base = f"arm {k + 1}: pulls × KL", parts[:, :k].sum(axis=1)
        bars.bars(
            lengths, parts[:, k], kit.arm_style(k), name, None, base=base, width=0.7, offset=-0.35
        )
    bars.on_bars(sums, "sum over histories", "diamond", 12)
    bars.name_ticks([str(t + 1) for t in range(LONGEST_EXACT)])
    terms = " + ".join(f"{n:.4f} × {kl:z.6f}" for n, kl in zip(pulls[-1], each, strict=True))
    return figure, (
        f"{_summed_over(games[-1])}, KL(P, Q) = {sums[-1]:.6f}. Pulls times divergence: "
        f"{terms} = {parts[-1].sum():z.6f}."
    )


@kit.panel(
    "How well can any test tell the two worlds apart?",
    learner=LEARNER,
    T=kit.Slider("rounds T", 1, LONGEST_EXACT, 6),
    gap=GAP,
)
def every_test(learner: tuple[str, bt.Learner], T: int, gap: float) -> kit.Picture:
    every = _histories(learner[1], T)
    p, q = (every.law(means) for means in _worlds(gap))
    bound, (in_p, in_q) = math.exp(-divergence(p, q)) / 2, lower_bounds.best_tests(p, q)
    says_q = every.pulls[:, 0] <= T / 2
    by_pulls, best = (p @ says_q, q @ ~says_q), (in_p + in_q).argmin()

    figure, square = kit.Figure(360), (-0.02, 1.02)
    plot = figure.plot(
        "P(A): says Q in world P", "Q(not A): says P in world Q", x_range=square, y_range=square
    )
    shown = np.unique([*kit.thin(len(in_p)), best])
    x, y = in_p[shown], in_q[shown]
    plot.band(x, y, 1 - np.interp(1 - x, in_p, in_q), kit.GOOD, "where the tests lie")
    plot.line(x, y, style=kit.GOOD)
    plot.band([0, bound], [0, 0], [bound, 0], kit.BAD, "ruled out by the bound")
    plot.line([0, bound], [bound, 0], style=kit.BOUND, width=2)
    plot.points(in_p[[best]], in_q[[best]], "the best test", kit.GOOD, 13)
    name = "A = {N₁ ≤ T/2}"
    plot.points([by_pulls[0]], [by_pulls[1]], name, kit.INK._replace(symbol="diamond"), 12)
    return figure, (
        f"{_summed_over(every)}, the best test's two errors add up to {in_p[best] + in_q[best]:.3f}"
        f", and those of {name} to {sum(by_pulls):.3f}. The bound is {bound:.3f}."
    )


# ---- Regret in both worlds

RUNS = 400
_PRICES = np.geomspace(1e-3, 1e3, 49)  # of a wrong pull in Q, against one in P; the middle is 1


@lru_cache(maxsize=64)
def _regrets(learner: bt.Learner, T: int, gap: float) -> Array:
    """The pseudo-regret in P and in Q."""
    worlds = [bt.Bernoulli(means) for means in _worlds(gap)]
    if T > LONGEST_EXACT:
        return np.array([kit.final_regrets(learner, arms, T, RUNS, 0).mean() for arms in worlds])
    every = _histories(learner, T)
    return np.array([every.law(arms.means) @ every.pulls @ arms.gaps for arms in worlds])


@lru_cache(maxsize=16)
def _frontier(T: int, gap: float) -> Array:
    return gap * np.array(lower_bounds.best_learners(KNOWN - gap, KNOWN + gap, T, _PRICES))


@kit.panel(
    "Can a learner do well in both worlds?",
    learner=LEARNER,
    T=kit.Ladder("rounds T", [2, 4, 6, LONGEST_EXACT, 20, 50, 100, 200, 500], LONGEST_EXACT),
    gap=GAP,
)
def two_regrets(learner: tuple[str, bt.Learner], T: int, gap: float) -> kit.Picture:
    worst, (in_p, in_q) = T * gap, _frontier(T, gap)
    figure, square = kit.Figure(380), (-0.03 * worst, 1.05 * worst)
    plot = figure.plot("pseudo-regret in P", "pseudo-regret in Q", x_range=square, y_range=square)
    x, y = np.array([0, *in_p, worst]), np.array([worst, *in_q, 0])
    plot.band(x, 0 * y, y, kit.FAINT, "no learner gets here")
    plot.line(x, y, style=kit.PLAIN, width=2)
    x = worst * np.linspace(0, 0.5, 100) ** 2
    y = worst / 4 * np.exp(-x / gap * bernoulli_kl(KNOWN - gap, KNOWN + gap)) - x
    x, y = x[y > 0], y[y > 0]
    plot.band(x, 0 * y, y, kit.BAD, "ruled out by the proof")
    plot.line(x, y, style=kit.BOUND, width=2)
    for name, each in {**LEARNERS, learner[0]: learner[1]}.items():
        style = kit.arm_style(0) if name == "always arm 1" else kit.learner_style(name)
        size = 18 if name == learner[0] else 10
        regrets = _regrets(each, T, gap)
        plot.points(regrets[:1], regrets[1:], name, style, size)

    ours, least = _regrets(learner[1], T, gap), math.floor(100 * (in_p + in_q).min()) / 100
    how = f"Averaged over {RUNS} runs in each world"
    if T <= LONGEST_EXACT:
        how = _summed_over(_histories(learner[1], T))
    return figure, (
        f"{how}, {learner[0]} has pseudo-regret {ours[0]:.2f} in P and {ours[1]:.2f} in Q. The sum "
        f"of the two is at least {least:.2f} for every learner, "
        "even one that is told what the two worlds are."
    )


# ---- The minimax bound

_GAPS = np.geomspace(0.002, 0.24, 7)


@lru_cache(maxsize=16)
def _worse_world(learner: bt.Learner, K: int, T: int, gaps: tuple[float, ...]) -> list[Array]:
    """For each gap, the runs' pseudo-regrets in the world where their mean is larger."""
    worlds, runs = [], kit.affordable_runs(T * K, most=100, pulls=4e4)
    for gap in gaps:
        mu = [0.5 + gap] + [0.5] * (K - 1)
        nu = [*mu[:-1], 0.5 + 2 * gap]  # these learners favour no arm, so any is the most neglected
        worlds += [bt.Bernoulli(mu)] * runs + [bt.Bernoulli(nu)] * runs
    # As the runs of one game, all the worlds cost little more than one.
    regrets = Game(learner, worlds, T, len(worlds), 0).play(np.array([T])).cost
    return [max(pair, key=np.mean) for pair in regrets.reshape(len(gaps), 2, runs)]


@kit.panel(
    "Which gap is the hardest?",
    learner=kit.Choice("learner", ["UCB", "Thompson", "EXP3"]),
    K=kit.Slider("arms K", 2, 10, 2),
    T=kit.Horizon(500, low=50, high=5000),
)
def hardest_gap(learner: str, K: int, T: int) -> kit.Pictures:
    chosen = math.sqrt((K - 1) / (32 * T))
    gaps = np.unique([*_GAPS[abs(np.log(_GAPS / chosen)) > 0.3], chosen])
    player = {"UCB": bt.UCB(0.25), "Thompson": bt.Thompson(), "EXP3": bt.EXP3()}[learner]
    name = "UCB (α = 0.25)" if learner == "UCB" else learner

    def bound(gap: Any) -> Array:
        return T * gap / 8 * np.exp(-16 * T * gap**2 / (K - 1))

    def drawn(played: Array, means: Array) -> kit.Figure:
        figure, ends = kit.Figure(), (0.001, 0.3)
        plot = figure.plot(
            "gap Δ",
            "the larger pseudo-regret",
            x_range=ends,
            y_range=(0.02, 1500),
            log_x=True,
            log_y=True,
        )
        plot.line(ends, T * np.array(ends), "TΔ", kit.FAINT, width=1.5)
        x = np.geomspace(ends[0], math.sqrt(1 / 32), 120)  # as far as KL ≤ 16Δ² is proved
        plot.line(x, np.maximum(bound(x), 1e-3), "the proof's bound", kit.BOUND)
        plot.line(played, means, name, kit.learner_style(learner))
        plot.points(played, means, style=kit.learner_style(learner), size=8)
        plot.mark_x(chosen, "the proof's Δ", kit.PLAIN)
        return figure

    peak = f"The bound peaks at Δ = {chosen:.2g}, where it is {bound(chosen):.2f}."
    yield drawn(gaps[:0], gaps[:0]), f"{peak} {name} is still playing."
    samples = _worse_world(player, K, T, tuple(gaps))
    at_chosen = samples[gaps.tolist().index(chosen)]
    words = (
        f"{peak} At that gap, {name} has pseudo-regret {kit.mean_and_error(at_chosen)} in its "
        f"worse world ({kit.counted(len(at_chosen), 'run')}, ± one standard error)."
    )
    yield drawn(gaps, np.mean(samples, axis=1)), words


# ---- Lai and Robbins

_HORIZONS = np.geomspace(100, 10**6, 9).round()
_DEPTH = 700  # hardly any run that is going to give up on arm 2 needs more pulls than this


@lru_cache(maxsize=16)
def _pulls_if_giving_up(c: float) -> tuple[Array, Array]:
    needed = c * np.log(_HORIZONS)[:, None]

    def gives_up(n: int, *_: Array) -> Array:
        return evidence(n, np.arange(n + 1), MU[1], NU[1]) >= needed

    return lower_bounds.wrong_pulls(gives_up, MU[1], NU[1], _HORIZONS[:, None], _DEPTH)


@kit.panel(
    "What if you give up on an arm sooner?",
    c=kit.Slider("caution c", 0.1, 1.5, 1.0, step=0.1),
)
def giving_up(c: float) -> kit.Picture:
    (in_p, in_q), ends = _pulls_if_giving_up(c), (_HORIZONS[0], _HORIZONS[-1])
    needed, regret = np.log(_HORIZONS) / bernoulli_kl(MU[1], NU[1]), (NU[1] - KNOWN) * in_q

    figure = kit.Figure()
    left = figure.plot(
        "rounds T", "pulls of arm 2", "In world P", x_range=ends, y_range=(0, 260), log_x=True
    )
    left.line(_HORIZONS, in_p, "giving up, in P", IN_P, width=3)
    left.line(_HORIZONS, needed, "ln T / KL(0.5, 0.7)", kit.BOUND, width=2)
    right = figure.plot(
        "rounds T",
        "pseudo-regret",
        "In world Q",
        x_range=ends,
        y_range=(1e-5, 1e5),
        log_x=True,
        log_y=True,
    )
    right.line(_HORIZONS, regret, "giving up, in Q", IN_Q, width=3)
    power = math.log(regret[-1] / regret[4]) / math.log(_HORIZONS[-1] / _HORIZONS[4])
    return figure, (
        f"At T = {ends[1]:,.0f} it expects {in_p[-1]:,.0f} pulls of arm 2 in P, against ln T/KL = "
        f"{needed[-1]:,.0f}. In Q its pseudo-regret is {float(f'{regret[-1]:.2g}'):,g}, and "
        f"behaves like T to the power {power:z.1f}."
    )
