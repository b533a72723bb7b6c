"""Lesson 4: EXP3."""

from functools import lru_cache

import numpy as np

from ... import LossTable, bounds, learners, simulate, trace
from ..._support.arrays import Array
from ...adversaries import change_of_heart, one_good_arm
from ...learners import EXP3, AnytimeEXP3, Hedge, RewardEXP3
from ...panels import kit

ARMS = kit.Slider("arms K", 2, 10, 4)
RATE = kit.Rate(lambda v: learners.exp3_rate(v["T"], v["K"]), low=1e-4, high=10)
STYLE = kit.learner_style("EXP3")


@kit.panel(
    "What does EXP3 do in one round?",
    K=ARMS,
    T=kit.Horizon(50, high=2000),
    table=kit.Losses(),
    eta=kit.Rate(RATE.tuned, low=0.001, high=10, start=0.15),
    t=kit.Step(lambda v: v["T"], start=12),
    seed=kit.Seed(),
)
def exp3_steps(table: LossTable, eta: float, t: int, seed: int) -> kit.Picture:
    run = kit.traced(EXP3(eta), table, None, seed)
    arm, weights, estimates = run.arms[t - 1], run.weights[t - 1], run.estimates[t - 1]
    after = learners.exponential_weights(run.estimates[:t].sum(axis=0), eta)
    digits, top = ".2f" if table.K <= 5 else None, (0, 1.3)

    figure = kit.Figure(300)
    draw = figure.plot("arm", "weight", "1. Draw an arm", y_range=top)
    draw.bars(table.names, weights, digits=digits)
    draw.note(arm, weights[arm], "▼", yshift=30)
    ends = (0, 1.2 * max(5, estimates[arm]))
    estimated = figure.plot("arm", "estimated loss", "2. Estimate", y_range=ends)
    estimated.bars(table.names, estimates, digits=digits)
    history = figure.plot(
        "round", "weight", "3. Update", x_range=(1, table.T + 1), y_range=top, width=1.5
    )
    shown = kit.thin(t)
    for k, name in enumerate(table.names):
        path = np.append(run.weights[shown, k], after[k])
        history.line(np.append(shown + 1, t + 1), path, name, kit.arm_style(k), width=2)
    drawn = f"Round {t} draws {table.names[arm]}, which loses {run.observed[t - 1]:.3g}."
    if estimates[arm] == 0:
        return figure, f"{drawn} Every estimate is 0, so the weights do not change."
    return figure, (
        f"{drawn} Its estimate is {run.observed[t - 1]:.3g} / {weights[arm]:.3g} ≈ "
        f"{estimates[arm]:.3g}, so its weight is multiplied by "
        f"{np.exp(-eta * estimates[arm]):.3g}. After normalising it is {after[arm]:.3g}."
    )


@kit.panel(
    "How large is EXP3's regret, on average and in one run?",
    K=ARMS,
    T=kit.Horizon(1000),
    table=kit.Losses(),
    eta=RATE,
    seed=kit.Seed(),
)
def exp3_regret(table: LossTable, eta: float, seed: int) -> kit.Picture:
    runs = kit.simulated(EXP3(eta), table, None, kit.affordable_runs(table.T), seed)
    bound = bounds.exp3(table.T, table.K, eta)
    top = max(1.5 * bounds.exp3(table.T, table.K), kit.ceiling(np.quantile(runs.regret, 0.9)))
    least = np.quantile(runs.curves, 0.1, axis=0).min()
    bottom = -kit.ceiling(-least) if least < -0.05 * top else -0.05 * top

    figure = kit.Figure()
    plot = figure.plot("round t", "regret", y_range=(bottom, top), width=1.6)
    plot.regret(runs, "EXP3, mean")
    ends = [1, table.T]
    plot.bound(ends, [bounds.exp3(t, table.K, eta) for t in ends], "bound")
    span = (min(bottom, runs.regret.min()), max(top, runs.regret.max()))
    final = figure.plot("final regret", "share of runs", x_range=span)
    final.histogram(runs.regret, span, STYLE)
    if bound < span[1]:
        final.mark_x(bound, "bound", kit.BOUND)
    above, below = np.sum(runs.regret > bound), np.sum(runs.regret < -1e-6)  # beyond rounding
    return figure, (
        f"The expected regret is about {kit.mean_and_error(runs.regret)} (± one standard error), "
        f"and its bound is {bound:,.1f}. The regret ends above the bound in {above} of "
        f"{len(runs.regret)} runs, and below zero in {below}; {kit.SPREAD}."
    )


_RATES = np.geomspace(RATE.low, RATE.high, 16)


@lru_cache(maxsize=2)
def _regret_by_rate(table: LossTable) -> Array:
    runs = kit.affordable_runs(table.T, 50, pulls=5e4)
    regrets = kit.in_parallel(
        lambda eta: kit.final_regrets(EXP3(eta), table, table.T, runs, 0), _RATES
    )
    return np.transpose(regrets)


@kit.panel(
    "Which η makes the bound smallest?",
    K=ARMS,
    T=kit.Horizon(1000, high=10**5),
    table=kit.Losses(start="steady losses"),
    eta=RATE,
)
def exp3_rate(table: LossTable, eta: float) -> kit.Picture:
    T, K, measured = table.T, table.K, _regret_by_rate(table)
    rates = np.geomspace(RATE.low, RATE.high, 120)
    slow, noisy = np.transpose([bounds.exp3_terms(T, K, rate) for rate in rates])

    figure = kit.Figure()
    y_range = (min(0, measured.mean(axis=0).min()), kit.ceiling(2.5 * bounds.exp3(T, K)))
    x_range = (RATE.low, RATE.high)
    plot = figure.plot("rate η", "expected regret", x_range=x_range, y_range=y_range, log_x=True)
    plot.line(rates, slow, "ln K / η", kit.arm_style(0)._replace(dash="dot"), width=2)
    plot.line(rates, noisy, "TKη / 2", kit.arm_style(1)._replace(dash="dashdot"), width=2)
    plot.line(rates, slow + noisy, "their sum, the bound", kit.BOUND)
    plot.spread(_RATES, measured, "EXP3, measured", STYLE)
    plot.mark_x(learners.exp3_rate(T, K), "theorem's η")
    plot.mark_x(eta, style=kit.PLAIN)
    terms = bounds.exp3_terms(T, K, eta)
    here = kit.final_regrets(EXP3(eta), table, T, len(measured), 0)
    return figure, (
        f"At η = {kit.exact(eta)} the bound is {terms[0]:,.1f} + {terms[1]:,.1f} ≈ "
        f"{sum(terms):,.1f}, and EXP3's mean regret over {len(here)} runs is "
        f"{kit.mean_and_error(here)}; {kit.SPREAD}."
    )


_ARM_COUNTS = np.array([2, 4, 8, 16, 32])


@lru_cache(maxsize=8)
def _regret_by_arms(T: int) -> tuple[Array, Array]:
    tables, runs = [one_good_arm(T, K) for K in _ARM_COUNTS], kit.affordable_runs(T, 40, pulls=8e4)
    bandit = kit.in_parallel(lambda table: kit.final_regrets(EXP3(), table, T, runs, 0), tables)
    return np.transpose(bandit), np.array([trace(Hedge(), table).regret for table in tables])


@kit.panel("What does it cost to see only one loss?", T=kit.Horizon(2000, low=200, high=10**5))
def bandit_price(T: int) -> kit.Picture:
    bandit, full = _regret_by_arms(T)
    figure, K = kit.Figure(), np.arange(2, _ARM_COUNTS[-1] + 1)
    plot = figure.plot("arms K", "regret after T rounds", y_range=(0, 1.05 * bounds.exp3(T, K[-1])))
    plot.spread(_ARM_COUNTS, bandit, "EXP3", STYLE)
    plot.line(K, [bounds.exp3(T, k) for k in K], "√(2TK ln K)", STYLE._replace(dash="dash"), 1.5)
    hedge = kit.learner_style("Hedge")
    plot.line(_ARM_COUNTS, full, "Hedge", hedge)
    plot.line(K, [bounds.hedge(T, k) for k in K], "√(T/2 · ln K)", hedge._replace(dash="dot"), 1.5)
    ratios = bandit.mean(axis=0) / full
    return figure, (
        f"EXP3's mean regret is {ratios[0]:.1f} times Hedge's with 2 arms, and {ratios[-1]:.1f} "
        f"times with {K[-1]}. The bounds differ by the factor 2√K: {2 * np.sqrt(2):.1f} and "
        f"{2 * np.sqrt(K[-1]):.1f}. The table has one good arm; {kit.SPREAD}."
    )


@kit.panel(
    "Can you paint a table that fools EXP3?",
    losses=kit.Paint([[0, 1, 0.5]] * 3 + [[1, 0, 0.5]] * 5),
    T=kit.Horizon(500, low=50, high=10**4),
    eta=kit.Rate(lambda v: learners.exp3_rate(v["T"], 3), low=0.001, high=10),
    seed=kit.Seed(),
)
def paint_losses(losses: Array, T: int, eta: float, seed: int) -> kit.Picture:
    table = LossTable(losses[np.arange(T) * len(losses) // T])
    run = kit.traced(EXP3(eta), table, None, seed)
    runs = kit.simulated(EXP3(eta), table, None, kit.affordable_runs(T, 100), seed)
    bound, best = bounds.exp3(T, 3, eta), kit.lowest(table.names, table.totals[-1])

    figure = kit.Figure(270)
    weights = figure.plot("round", "weight in one run", y_range=(-0.03, 1.03))
    for k, name in enumerate(table.names):
        weights.by_round(run.weights[:, k], name, kit.arm_style(k), width=2)
    reach = max(1.3 * bounds.exp3(T, 3), kit.ceiling(np.abs(runs.curves.mean(axis=0)).max()))
    regret = figure.plot("round", "regret", y_range=(-reach, reach))
    regret.regret(runs, "EXP3, mean")
    regret.bound([1, T], [bounds.exp3(t, 3, eta) for t in (1, T)], "bound")
    return figure, (
        f"The smallest total loss is that of {kit.listed(best)}. EXP3's expected regret is about "
        f"{kit.mean_and_error(runs.regret)}, against a bound of {bound:,.1f}; {kit.SPREAD}."
    )


@kit.panel(
    "Why does EXP3 try a bad arm again?",
    good=kit.Slider("loss of arm 1", 0, 1, 0.5, step=0.05),
    bad=kit.Slider("loss of arm 2", 0, 1, 0.7, step=0.05),
    eta=kit.Ladder("rate η", [0.02, 0.05, 0.1, 0.2], 0.05),
    seed=kit.Seed(),
)
def exp3_comeback(good: float, bad: float, eta: float, seed: int) -> kit.Picture:
    T = 600
    run = trace(EXP3(eta), LossTable([[good, bad]] * T), seed=seed)
    rounds, pulled = np.arange(1, T + 1), run.arms == 1
    totals, weight = run.estimates.cumsum(axis=0), np.maximum(run.weights[:, 1], 1e-30)

    figure = kit.Figure()
    summed = figure.plot("round", "summed estimate", "Arm 2's total is flat between pulls")
    styles = [kit.arm_style(k)._replace(dash="solid") for k in range(2)]
    for k, style in enumerate(styles):
        summed.line(rounds, totals[:, k], f"arm {k + 1}", style, width=2)
    title = "So its weight rises" if good else "Its weight is flat too"
    weights = figure.plot("round", "weight of arm 2", title, y_range=(1e-7, 2), log_y=True)
    weights.line(rounds, weight, style=styles[1], width=2)
    weights.points(rounds[pulled], weight[pulled], "arm 2 is pulled", kit.INK, size=5)
    factor = kit.exact(np.exp(eta * good))
    change = f"the ratio of its weight to arm 1's grows by a factor of {factor} or more"
    if not good:
        change = "arm 1 loses nothing, so no weight changes"
    return figure, (
        f"Arm 2 is pulled {kit.counted(pulled.sum(), 'time')}: {pulled[: T // 2].sum()} in the "
        f"first half and {pulled[T // 2 :].sum()} in the second. In each round in which it is not "
        f"pulled, {change}."
    )


@kit.panel(
    "Does it matter whether we estimate losses or rewards?",
    T=kit.Horizon(2000, low=200, high=10**5),
    seed=kit.Seed(),
)
def rewards_or_losses(T: int, seed: int) -> kit.Picture:
    table, eta = change_of_heart(T), learners.exp3_rate(T, 2)
    variants = {
        "losses": (EXP3(), STYLE),
        "rewards": (RewardEXP3(eta), kit.INK._replace(dash="dashdot")),
        "rewards, mixed": (RewardEXP3(eta, min(1, 2 * eta)), kit.GOOD._replace(dash="dash")),
    }
    figure, means = kit.Figure(), []
    weights = figure.plot("round", "weight of arm 2", "One run", y_range=(-0.03, 1.03))
    regret = figure.plot("round", "regret", "The mean of many runs", y_range=(-0.25 * T, 0.55 * T))
    played = kit.in_parallel(
        lambda learner: simulate(learner, table, T, kit.affordable_runs(T, 30, pulls=6e4), seed),
        [learner for learner, _ in variants.values()],
    )
    for (name, (learner, style)), runs in zip(variants.items(), played, strict=True):
        weights.by_round(trace(learner, table, seed=seed).weights[:, 1], name, style, most=200)
        regret.spread(runs.rounds, runs.curves, name, style)
        means.append(kit.mean_and_error(runs.regret, 0))
    weights.mark_x(T / 4, "switch")
    return figure, (
        f"The mean regret is {means[0]} with losses, {means[1]} with rewards, and {means[2]} with "
        f"rewards and mixing. The bound for losses is {bounds.exp3(T, 2):,.0f}; {kit.SPREAD}."
    )


def doubling_regret(table: LossTable, rounds: Array, runs: int, seed: int) -> Array:
    """Runs × rounds of regret for EXP3 restarted for 1, 2, 4, … rounds, tuned for each period."""
    paid, so_far = np.empty((runs, len(rounds))), np.zeros((runs, 1))
    for doublings in range(table.T.bit_length()):
        length = 2**doublings
        start = length - 1
        period = LossTable(table.losses[start : start + length])
        inside = (rounds > start) & (rounds <= start + length)
        stops = np.union1d(rounds[inside] - start, period.T)
        fresh = EXP3(learners.exp3_rate(length, table.K))
        regret = simulate(fresh, period, None, runs, 64 * seed + doublings, rounds=stops).curves
        losses = so_far + regret + period.totals[stops - 1].min(axis=1)
        paid[:, inside], so_far = losses[:, : inside.sum()], losses[:, -1:]
    return paid - table.totals[rounds - 1].min(axis=1)


@lru_cache(maxsize=2)
def _without_horizon(table: LossTable, seed: int) -> tuple[Array, Array, Array]:
    runs = kit.affordable_runs(table.T, 20, pulls=2e5)
    decreasing = kit.simulated(AnytimeEXP3(), table, None, runs, seed)
    doubling = doubling_regret(table, decreasing.rounds, runs, seed)
    return decreasing.rounds, decreasing.curves, doubling


@kit.panel(
    "What if you do not know T?",
    guess=kit.Horizon(10, high=10**5, label="your guess"),
    K=ARMS,
    T=kit.Horizon(10**4, low=100, high=10**5, label="true T"),
    table=kit.Losses(start="steady losses"),
    seed=kit.Seed(),
)
def unknown_horizon(guess: int, table: LossTable, seed: int) -> kit.Picture:
    rounds, decreasing, doubling = _without_horizon(table, seed)
    tuned = EXP3(learners.exp3_rate(guess, table.K))
    guessed = kit.simulated(tuned, table, None, len(decreasing), seed).curves
    bound = bounds.exp3(table.T, table.K)

    figure = kit.Figure()
    bottom = min(0, *(curves.mean(axis=0).min() for curves in (guessed, decreasing, doubling)))
    top = max(1.5 * bound, kit.ceiling(guessed.mean(axis=0).max()), 1.1 * doubling[:, -1].mean())
    plot = figure.plot("round t", "mean regret", y_range=(bottom, top))
    plot.line(rounds, guessed.mean(axis=0), "tuned for your guess", STYLE)
    plot.line(rounds, doubling.mean(axis=0), "doubling trick", kit.PLAIN._replace(dash="dashdot"))
    plot.line(rounds, decreasing.mean(axis=0), "decreasing η", kit.GOOD._replace(dash="dash"))
    plot.line(rounds, [bounds.exp3(t, table.K) for t in rounds], "√(2tK ln K)", kit.FAINT)
    ends = [kit.mean_and_error(curves[:, -1], 0) for curves in (guessed, doubling, decreasing)]
    return figure, (
        f"After {table.T:,} rounds, the mean regret of {len(decreasing)} runs is {ends[0]} with "
        f"the rate tuned for {guess:,} rounds, {ends[1]} with the doubling trick, and {ends[2]} "
        f"with the decreasing rate. With the true T, the bound is {bound:,.0f}."
    )
