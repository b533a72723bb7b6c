"""Lesson 11: pure exploration."""

from collections.abc import Sequence
from functools import lru_cache, partial
from statistics import NormalDist
from typing import Any

import numpy as np

import bandit_teach as bt

from ..._support.arrays import Array
from ...environments import Stochastic
from ...exploration import Method, learner_answers, wilson_interval
from ...panels import kit
from ..common.controls import STUDIES
from ..common.drafts import rough_first

PHASED = {m.name: m for m in (bt.RoundRobin(), bt.SuccessiveRejects(), bt.SequentialHalving())}
FEWER = 25  # a rough picture has this many times fewer runs
DELTAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)


def _errors(result: bt.Exploration) -> int:
    return int(np.count_nonzero(result.simple_regret))


def _rate(errors: int, runs: int) -> str:
    low, high = wilson_interval(errors, runs)
    return f"{errors / runs:.2%} ({low:.2%} to {high:.2%})"


def _name(method: Any) -> str:
    return f"UCB (α = {method.alpha:g})" if isinstance(method, bt.UCB) else method.name


def _best_methods(names: Sequence[str], scores: Array) -> str:
    """Every method that has the lowest score."""
    tied = kit.lowest(names, scores)
    return tied[0] if len(tied) == 1 else f"a tie between {kit.listed(tied)}"


def _fewest(names: Sequence[str], errors: Array, runs: int) -> str:
    if not np.ptp(errors):
        return f"All {len(names)} methods tie, with an error rate of {_rate(errors[0], runs)}"
    return f"Fewest errors: {_best_methods(names, errors)}, at {_rate(errors.min(), runs)}"


def _in_percent(axis: dict[str, Any]) -> None:
    axis.update(tickformat=".3~%", dtick=1)


def _draw_rate(
    plot: kit.Plot, place: float, errors: int, runs: int, style: kit.Style, along: str
) -> None:
    """An error rate with its 95% interval, along the axis "x" or "y".

    A logarithmic axis has no 0, so a rate of 0 is a hollow mark at its end.
    """
    floor = 1.25 * 10 ** getattr(plot, along)["range"][0]
    rates = np.maximum([*wilson_interval(errors, runs), errors / runs], floor)
    x, y = (rates, [place] * 3) if along == "x" else ([place] * 3, rates)
    plot.line(x[:2], y[:2], style=style._replace(dash="solid"), width=2)
    mark = style if errors else style._replace(symbol=f"{style.symbol}-open")
    plot.points(x[2:], y[2:], style=mark, size=11)


# ---- By hand

HAND_MEANS, BATCH, BATCHES = (0.6, 0.5, 0.4, 0.2), 5, 20
_PULLS = [f"pull {k + 1}" for k in range(len(HAND_MEANS))]
_NAMES = [f"name {k + 1}" for k in range(len(HAND_MEANS))]


def _budget_moves(v: kit.Values) -> dict[str, list[str]]:
    t = len(v["moves"])
    pulling = {move.capitalize(): [move] * (t < BATCHES) for move in _PULLS}
    return pulling | {move.capitalize(): [move] * (t == BATCHES) for move in _NAMES}


@kit.panel(
    "Can you find the best arm before the budget runs out?",
    seed=kit.Seed("New arms"),
    moves=kit.Moves(_budget_moves, restart_on=["seed"]),
)
def spend_budget(seed: int, moves: tuple[Any, ...]) -> kit.Picture:
    rng, budget = np.random.default_rng(seed), BATCH * BATCHES
    arms = bt.Bernoulli(rng.permutation(HAND_MEANS))
    kit.check_moves(moves, _budget_moves)
    pulls = BATCH * np.array([moves.count(move) for move in _PULLS])
    named = _NAMES.index(moves[-1]) if len(moves) > BATCHES else None
    rewards = rng.random((budget, arms.K)) < arms.means
    wins = (rewards * (np.arange(budget)[:, None] < pulls)).sum(axis=0)

    figure = kit.Figure(300)
    seen = figure.plot("arm", "share of successes", "What you have seen", y_range=(0, 1.15))
    seen.bars(arms.names, wins / np.maximum(pulls, 1), digits=None)
    for k in range(arms.K):
        seen.note(k, 1.08, f"{wins[k]} of {pulls[k]}")
    spent = figure.plot("arm", "pulls", "What you have spent", y_range=(0, 1.15 * budget))
    spent.bars(arms.names, pulls, digits="d")
    if named is None:
        left = budget - pulls.sum()
        task = f"Each press pulls an arm {BATCH} times." if left else "Now name the best arm."
        return figure, f"You have {left} of your {budget} pulls left. {task}"
    seen.on_bars(arms.means, "true mean", "diamond", 13)
    verdict = "which is right"
    if arms.gaps[named]:
        best = arms.names[arms.means.argmax()]
        verdict = f"but the best is {best}: your arm's mean is {arms.gaps[named]:.1f} lower"
    return figure, (
        f"You named {arms.names[named]}, {verdict}. The pseudo-regret of your pulls is "
        f"{pulls @ arms.gaps:.1f}, but this game does not count it."
    )


# ---- A fixed budget


def _phase_count(v: kit.Values) -> int:
    return len(PHASED[v["method"]].schedule(v["T"], v["means"].K))


@kit.panel(
    "Where do the pulls go, phase by phase?",
    method=kit.Choice("method", list(PHASED), "sequential halving"),
    T=kit.Horizon(500, low=50, high=10**4, label="budget T"),
    means=kit.Means(start=(0.6, 0.55, 0.5, 0.45, 0.4, 0.3, 0.2, 0.1)),
    seed=kit.Seed(start=1),
    phase=kit.Step(_phase_count, label="phase"),
)
def elimination_steps(method: str, T: int, means: Stochastic, seed: int, phase: int) -> kit.Picture:
    phases = PHASED[method].phases(means, T, 1, seed)
    states = [[array[0].copy() for array in state] for state in phases]
    sums, pulls, kept = states[phase - 1]
    entered = states[phase - 2][2] if phase > 1 else np.arange(means.K)
    styles = [kit.arm_style(k) if k in entered else kit.FAINT for k in range(means.K)]
    dropped = np.setdiff1d(entered, kept)

    figure = kit.Figure(290)
    seen = figure.plot("arm", "sample mean", y_range=(0, 1.15))
    seen.bars(means.names, sums / pulls, styles, digits=None)
    seen.on_bars(means.means, "true mean", "diamond", 9)
    seen.points(kept, [1.07] * len(kept), "kept", kit.GOOD, 12)
    seen.points(dropped, [1.07] * len(dropped), "dropped now", kit.BAD, 12)
    spent = figure.plot("arm", "pulls so far", y_range=(0, 0.58 * T))
    spent.bars(means.names, pulls, styles, digits="d")
    sentence = (
        f"Phase {phase} of {len(states)} brings {len(entered)} arms to "
        f"{kit.counted(pulls.max(), 'pull')} each and keeps {len(kept)}. So far {pulls.sum():,} of "
        f"the {T:,} pulls are spent."
    )
    if len(kept) == 1:
        verdict = "wrong" if means.gaps[kept[0]] else "right"
        sentence += f" It names {means.names[kept[0]]}, which is {verdict}."
    return figure, sentence


BUDGETS = tuple(range(50, 501, 50))
_BY_BUDGET = [*PHASED.values(), bt.UCB(), bt.Thompson(), bt.UCB(0.05)]
_NARROW_UCB = kit.BAD._replace(symbol="cross")


@lru_cache(maxsize=16)
def _errors_by_budget(arms: Stochastic, budgets: tuple[int, ...], runs: int, seed: int) -> Array:
    """Methods × budgets. A learner needs no budget in advance, so one run serves them all."""

    def errors(method: Any) -> list[int]:
        if isinstance(method, Method):
            return [_errors(bt.explore(method, arms, T, runs, seed)) for T in budgets]
        return [*map(_errors, learner_answers(method, arms, budgets, runs, seed))]

    return np.array(kit.in_parallel(errors, _BY_BUDGET[::-1]))[::-1]


@kit.panel(
    "Which method names the wrong arm least often?",
    T=kit.Slider("budget T", BUDGETS[0], BUDGETS[-1], 200, step=50),
    K=kit.Slider("arms K", 2, 10, 4),
    gap=kit.Slider("gap Δ", 0.05, 0.4, 0.2, step=0.05),
    seed=kit.Seed(),
)
def error_by_budget(T: int, K: int, gap: float, seed: int) -> kit.Pictures:
    runs, budgets = 6000 // K, tuple(sorted({*BUDGETS, T}))
    play = partial(_errors_by_budget, kit.one_better(K, gap), budgets, seed=seed)
    return rough_first(play, [runs], partial(_budget_picture, T, budgets), small=runs // FEWER)


def _budget_picture(T: int, budgets: tuple[int, ...], played: dict[int, Array]) -> kit.Picture:
    [(runs, errors)] = played.items()
    now, names, ends = errors[:, budgets.index(T)], [*map(_name, _BY_BUDGET)], (1e-4, 1)

    figure = kit.Figure()
    ranking = figure.plot("error rate", "method", f"At T = {T}", x_range=ends, log_x=True)
    ranking.name_ticks(names, "y")
    curves = figure.plot(
        "budget T", "error rate", "At every budget", x_range=(30, 520), y_range=ends, log_y=True
    )
    curves.mark_x(T, style=kit.PLAIN)
    _in_percent(ranking.x)
    _in_percent(curves.y)
    for i, method in enumerate(_BY_BUDGET):
        style = _NARROW_UCB if method is _BY_BUDGET[-1] else kit.learner_style(method.name)
        _draw_rate(ranking, i, now[i], runs, style, "x")
        x, y = np.array(budgets)[errors[i] > 0], errors[i][errors[i] > 0] / runs
        curves.line(x, y, style=style, width=2)
        curves.points(x, y, style=style, size=7)
        curves.alone(names[i])
    most = f"Most errors: {_best_methods(names, -now)}, at {_rate(now.max(), runs)}. "
    return figure, (
        f"{most * bool(np.ptp(now))}{_fewest(names, now, runs)}. The ranges and bars are 95% "
        f"intervals from {runs:,} runs; a hollow mark means no errors."
    )


_UCB_SYMBOLS = {0.1: "x", 0.25: "cross", 1: "circle", 2.5: "hexagram"}  # by α
_BY_REGRET = [*PHASED.values(), bt.Thompson(), *map(bt.UCB, _UCB_SYMBOLS)]


@lru_cache(maxsize=16)
def _scores(arms: Stochastic, T: int, runs: int, seed: int, count: int) -> tuple[Array, Array]:
    """The mean pseudo-regret and the number of errors of the first `count` methods."""
    results = kit.in_parallel(
        lambda method: bt.explore(method, arms, T, runs, seed), _BY_REGRET[:count]
    )
    return np.array([r.pseudo_regret.mean() for r in results]), np.array([*map(_errors, results)])


@kit.panel(
    "Does low regret mean a reliable final answer?",
    T=kit.Horizon(200, low=50, high=2000, label="budget T"),
    means=kit.Means(start=(0.7, 0.4, 0.4)),
    seed=kit.Seed(),
)
def regret_against_error(T: int, means: Stochastic, seed: int) -> kit.Pictures:
    runs = min(5000, 6_000_000 // (T * means.K))

    def play(n: int) -> tuple[Array, Array]:
        # Even with few runs, a learner takes time in proportion to T.
        return _scores(means, T, n, seed, len(_BY_REGRET) if n == runs else len(PHASED) + 1000 // T)

    return rough_first(play, [runs], partial(_both_scores, means, 0.4 / runs), small=runs // FEWER)


def _both_scores(
    means: Stochastic, floor: float, played: dict[int, tuple[Array, Array]]
) -> kit.Picture:
    [(runs, (regrets, errors))] = played.items()
    places = np.maximum(regrets, 1e-3)  # the axis is logarithmic

    figure = kit.Figure()
    plot = figure.plot(
        "mean pseudo-regret (lower is better)",
        "error rate (lower is better)",
        x_range=(places.min() / 1.5, 1.5 * places.max()),
        log_x=True,
        y_range=(floor, min(1, max(0.02, 3 * errors.max() / runs))),
        log_y=True,
    )
    _in_percent(plot.y)
    names = [*map(_name, _BY_REGRET)][: len(regrets)]
    for method, name, place, wrong in zip(_BY_REGRET, names, places, errors, strict=False):
        style = kit.learner_style(method.name)
        if isinstance(method, bt.UCB):
            style = style._replace(symbol=_UCB_SYMBOLS[method.alpha])
        plot.points([None], [None], name, style, 12)  # its entry in the legend
        _draw_rate(plot, place, wrong, runs, style, "y")
    if not means.gaps.any():
        return figure, "The arms are equal, so no method has any regret, and every answer is right."
    earning = f"Least regret: {_best_methods(names, regrets)}, with {regrets.min():,.1f}"
    if len(kit.lowest(names, regrets)) == 1:
        earning += f"; its error rate is {_rate(errors[regrets.argmin()], runs)}"
    naming = _fewest(names, errors, runs)
    if len(kit.lowest(names, errors)) == 1:
        naming += f"; its regret is {regrets[errors.argmin()]:,.1f}"
    return figure, (
        f"{earning}. {naming}. Intervals are 95%, from {runs:,} runs; a hollow mark means no "
        "errors."
    )


# ---- A fixed confidence

STOPPING_RUNS, PATHS, MOST_PULLS = 500, 8, 10**8


class _Peeking(bt.SuccessiveElimination):
    """The margin of an ordinary one-sided test, which is good for a single look."""

    def margin(self, n: Array, K: int) -> Array:
        return NormalDist().inv_cdf(1 - self.delta) * np.sqrt(0.5 / n)


@kit.panel(
    "When have you seen enough to stop?",
    delta=kit.Ladder("risk δ", DELTAS, 0.05),
    gap=kit.Slider("gap Δ", 0.1, 0.5, 0.2, step=0.05),
    peek=kit.Toggle("use the margin for a single look"),
    seed=kit.Seed(),
)
def when_to_stop(delta: float, gap: float, peek: bool, seed: int) -> kit.Picture:
    method = _Peeking(delta) if peek else bt.SuccessiveElimination(delta)
    arms, ends = kit.one_better(2, gap), (1, 10_000)
    result = bt.explore(method, arms, MOST_PULLS, STOPPING_RUNS, seed)
    stops, errors = result.pulls.sum(axis=1), _errors(result)

    figure = kit.Figure()
    paths = figure.plot(
        "pulls of each arm, n", "μ̂₁ − μ̂₂", x_range=ends, y_range=(-1.1, 1.1), log_x=True, width=1.4
    )
    n = np.arange(1, ends[1] + 1)
    margin, shown = method.margin(n, 2), np.unique(np.geomspace(*ends, 150).astype(int)) - 1
    coins = np.random.default_rng(seed).random((2, PATHS, len(n))) < arms.means[:, None, None]
    for lead in np.subtract(*coins, dtype=int).cumsum(axis=1) / n:
        stop = np.append(abs(lead[:-1]) > margin[:-1], True).argmax()
        path = np.append(shown[shown < stop], stop)
        paths.line(n[path], lead[path], f"{PATHS} sample runs", kit.PLAIN, width=1)
        mark = ("stops, right", kit.GOOD) if lead[stop] > 0 else ("stops, wrong", kit.BAD)
        paths.points([n[stop]], [lead[stop]], *mark, size=9)
    for sign in (1, -1):
        paths.line(n[shown], sign * margin[shown], "± margin", kit.BOUND, width=2)
    done = figure.plot(
        "pulls in all", "share of runs stopped", x_range=(1, 30_000), y_range=(0, 1.05), log_x=True
    )
    totals, counts = np.unique(stops, return_counts=True)
    stopped = np.append(0, counts.cumsum() / STOPPING_RUNS)
    style = kit.learner_style(method.name)._replace(dash="solid")
    done.line(np.append(totals[0], totals), stopped, style=style)
    low, middle, high = np.quantile(stops, [0.1, 0.5, 0.9], method="nearest")
    return figure, (
        f"The median run stops after {middle:,} pulls; the middle 80% take {low:,} to {high:,}. "
        f"δ allows an error rate of {kit.exact(100 * delta)}%. Measured on "
        f"{STOPPING_RUNS:,} runs, with a 95% interval, it is {_rate(errors, STOPPING_RUNS)}."
    )


# ---- Published counts

_OWN, SIZING_RUNS, ELIMINATION_RUNS = "your own", 4000, 25


def _two_figures(value: float) -> float:
    return float(f"{value:.2g}")


def _needs(people: float, cost: float) -> list[str]:
    return [f"about {_two_figures(value):,.10g}" for value in (people, cost)]


_SIZES = np.unique([int(_two_figures(size)) for size in np.geomspace(4, 10**6, 120)])


class StudyMeans(kit.Means):
    """Means that follow the menu `study`, until the reader gives others."""

    _study = None  # whose rates the box holds

    def read(self, context: kit.Context) -> Stochastic:
        menu, is_given = context.controls["study"], self.name in context.changed
        study = STUDIES.get(menu.widget.value)
        if study and not is_given and menu.widget.value != self._study:
            self.set(study)
        arms = super().read(context)
        if study and self.setting(arms) != self.setting(study):
            menu.set(_OWN)
        self._study = menu.widget.value
        return arms


@lru_cache(maxsize=8)
def _sizing(arms: Stochastic, name: str) -> tuple[Array, Array, Array]:
    """Budgets, error rates and mean costs, as far as the first budget with no errors."""
    rows = []
    for T in _SIZES[PHASED[name].least_budget(arms.K) <= _SIZES]:
        result = bt.explore(PHASED[name], arms, T, SIZING_RUNS)
        rows.append((T, _errors(result) / SIZING_RUNS, result.pseudo_regret.mean()))
        if not _errors(result):
            break
    budgets, rates, costs = np.array(rows).T
    return budgets, rates, costs


@lru_cache(maxsize=32)
def _eliminated(arms: Stochastic, delta: float) -> bt.Exploration:
    return bt.explore(bt.SuccessiveElimination(delta), arms, MOST_PULLS, ELIMINATION_RUNS)


@kit.panel(
    "How many people does an answer take, and what does it cost them?",
    study=kit.Choice("study", [*STUDIES, _OWN]),
    delta=kit.Ladder("risk δ", DELTAS[3:], 0.05),
    means=StudyMeans("success rates", (0.5, 0.4)),
)
def study_size(delta: float, means: Stochastic) -> kit.Picture:
    figure = kit.Figure(230)
    plot = figure.plot("people in the study", "error rate", x_range=(4, 10**7), log_x=True)
    plot.y["tickformat"] = ".0%"
    plot.mark_y(delta, "δ", kit.BOUND)
    rows, top = [], 0.25
    # On two arms the methods for a fixed budget are all round robin, to within a pull.
    for name in ["round robin", "successive rejects"][: 1 + (means.K > 2)]:
        budgets, rates, costs = _sizing(means, name)
        plot.line(budgets, rates, name, kit.learner_style(name), width=3)
        top, enough = max(top, rates.max()), (rates <= delta).argmax()
        needs = _needs(budgets[enough], costs[enough])
        rows.append([name, *(needs if rates[enough] <= delta else [f"over {_SIZES[-1]:,}", "–"])])
    plot.y["range"] = [-0.04, min(1, kit.ceiling(top))]

    result = _eliminated(means, delta)
    name, people = bt.SuccessiveElimination.name, result.pulls.sum(axis=1).mean()
    if result.undecided.any():
        rows.append([name, f"undecided at {MOST_PULLS:,}", "–"])
        stops = "Elimination cannot separate the best arms, and runs until its limit."
    else:
        stops = f"Elimination stops by itself (mean of {ELIMINATION_RUNS} runs)."
        rate = _errors(result) / ELIMINATION_RUNS
        plot.points([people], [rate], f"{name} stops", kit.learner_style(name), 14)
        rows.append([name, *_needs(people, result.pseudo_regret.mean())])
    figure.table(["method", "people", "successes given up"], rows)
    first, second = np.argsort(-means.means, kind="stable")[:2]
    points = f"{100 * means.gaps[second]:.3g}"
    lead = (
        f"The best, {means.names[first]}, leads {means.names[second]} by {points} percentage "
        f"point{'s' * (points != '1')}."
    )
    if not means.gaps[second]:
        tied = [name for name, gap in zip(means.names, means.gaps, strict=True) if not gap]
        lead = f"The best rate is shared by {kit.listed(tied)}, so any of them is a right answer."
    return figure, (
        f"{lead} To choose a fixed budget you must know the rates. The table gives the smallest "
        f"budget with an error rate of at most δ ({SIZING_RUNS:,} runs at each size). {stops}"
    )
