"""Lesson 5: EXP3's proof."""

from decimal import Decimal
from functools import lru_cache

import numpy as np

from ... import LossTable, Run, bounds
from ..._support.arrays import Array
from ...learners import EXP3, exp3_rate
from ...panels import kit
from ..common.exp3_proof import Terms, expectations, parabola, slack, soft_minimum, terms
from ..common.verdicts import compared, judged

STYLE = kit.learner_style("EXP3")
RATE = kit.Rate(lambda v: exp3_rate(v["T"], v["K"]), low=0.001, high=10)
# Every panel on "your run" opens on the same one.
RUN = {
    "K": kit.Slider("arms K", 2, 10, 4),
    "T": kit.Horizon(50, high=2000),
    "table": kit.Losses(start="steady losses"),
    "eta": RATE,
    "seed": kit.Seed(),
}
SMALL_GAME = {
    "K": kit.Slider("arms K", 2, 4, 4),
    "T": kit.Slider("rounds T", 1, 7, 5),
    "table": kit.Losses(start="steady losses", most_rows=16),
    "eta": kit.Rate(RATE.tuned, low=0.01, high=10, start=1.0),
}
_exact = lru_cache(maxsize=2)(expectations)


@lru_cache(maxsize=2)
def _on_run(table: LossTable, eta: float, seed: int) -> tuple[Run, Terms]:
    run = kit.traced(EXP3(eta), table, None, seed)
    return run, terms(run.weights, run.estimates, eta)


@kit.panel(
    "Where does the parabola lie above the exponential?", x=kit.Slider("x", -2, 3, 1, step=0.05)
)
def link_parabola(x: float) -> kit.Picture:
    figure, xs = kit.Figure(), np.linspace(-2, 3, 101)
    plot = figure.plot("x", "value", x_range=(-2.05, 3.05), y_range=(0, 7.7))
    below = xs[xs <= 0]
    plot.band(below, parabola(below), np.exp(-below), kit.BAD, "link 1 fails here")
    plot.line(xs, np.exp(-xs), "e⁻ˣ", STYLE)
    plot.line(xs, parabola(xs), "1 − x + x²/2", kit.BOUND)
    plot.points([x, x], [np.exp(-x), parabola(x)], style=kit.GOOD if x >= 0 else kit.BAD, size=12)
    verdict = "holds" if x >= 0 else "is broken"
    sides = f"e⁻ˣ and the parabola give {compared(np.exp(-x), parabola(x))}"
    if 0 < abs(x) < 0.01:  # the two sides differ by too little to print, so use Taylor's theorem
        side, distance = "below" if x > 0 else "above", abs(Decimal(x)) ** 3 / 6
        sides = f"e⁻ˣ is {side} the parabola, by about |x|³/6 ≈ {distance:.1e}"
    return figure, f"At x = {kit.exact(x)}, {sides}. Link 1 {verdict}."


@kit.panel("Does link 2 hold in every round?", **RUN, t=kit.Step(lambda v: v["T"], start=20))
def link_round(table: LossTable, eta: float, seed: int, t: int) -> kit.Picture:
    run, (dot, mix, overhead) = _on_run(table, eta, seed)
    right, shown = mix + eta / 2 * overhead, kit.thin(table.T)

    figure = kit.Figure(300)
    now = figure.plot("term", "loss", f"Round {t}", y_range=(0, max(1.5, 1.2 * right[t - 1])))
    heights = [mix[t - 1], dot[t - 1], right[t - 1]]
    now.bars(
        ["mix", "dot", "mix +\nη/2 · overhead"], heights, [kit.PLAIN, STYLE, kit.GOOD], digits=".3f"
    )
    title = "Every round: never below 0"
    margin = figure.plot("round", "right side − left side", title, width=1.5)
    margin.y["rangemode"] = "tozero"
    margin.points(shown + 1, (right - dot)[shown], style=kit.GOOD, size=6)
    margin.mark_x(t)
    return figure, (
        f"Round {t} draws {table.names[run.arms[t - 1]]}: {dot[t - 1]:.4f} ≤ {mix[t - 1]:z.4f} + "
        f"{eta / 2 * overhead[t - 1]:.4f} ≈ {right[t - 1]:z.4f}. The link holds in "
        f"{np.sum(dot <= right + 1e-9):,} of the {table.T:,} rounds."
    )


@kit.panel("Where do the summed mix losses lie?", **RUN)
def link_telescope(table: LossTable, eta: float, seed: int) -> kit.Picture:
    run, on_run = _on_run(table, eta, seed)
    totals = run.estimates.cumsum(axis=0)
    mix, least = on_run.mix.cumsum(), totals.min(axis=1)
    learning_term, _ = bounds.exp3_terms(table.T, table.K, eta)

    figure = kit.Figure()
    whole = figure.plot("round", "total so far", y_range=(0, 1.1 * (least[-1] + learning_term)))
    for k, name in enumerate(table.names):
        whole.by_round(totals[:, k], name, kit.arm_style(k), width=1.2)
    whole.by_round(mix, "summed mix loss", STYLE, width=3.5)
    gap = figure.plot("round", "mix loss − smallest total", y_range=(0, 1.15 * learning_term))
    gap.by_round(mix - least, "summed mix loss", STYLE)
    gap.mark_y(learning_term, "ln K / η", kit.BOUND)
    return figure, (
        f"Added up round by round, the mix losses give {mix[-1]:,.4f}. The telescoped formula "
        f"gives {soft_minimum(totals[-1], eta):,.4f}. Link 3's right side is {least[-1]:,.2f} + "
        f"{learning_term:,.2f} ≈ {least[-1] + learning_term:,.2f}."
    )


@kit.panel("Do links 4 to 6 hold, over all possible runs?", **SMALL_GAME)
def link_expectations(table: LossTable, eta: float) -> kit.Picture:
    exact, true = _exact(table, eta), table.losses.sum(axis=0)
    squares, most = np.sum(table.losses**2), table.T * table.K

    figure = kit.Figure(300)
    top = (0, 1.2 * table.T)
    jensen = figure.plot("order", "total loss", "Link 4", y_range=top, width=0.8)
    jensen.bars(["E min", "min E"], [exact.least_total, exact.totals.min()], [STYLE, kit.PLAIN])
    unbiased = figure.plot("arm", "total loss", "Link 5", y_range=top, width=1.3)
    unbiased.bars(table.names, exact.totals)
    unbiased.on_bars(true, "true total L", "line-ew", 40)
    noise = figure.plot("term", "summed overhead", "Link 6", y_range=(0, 1.2 * most))
    noise.bars(
        ["mean", "Σ ℓ²", "TK"], [exact.overhead, squares, most], [STYLE, kit.PLAIN, kit.PLAIN]
    )
    return figure, (
        f"Summed over all {table.K**table.T:,} sequences of draws. Link 4: "
        f"{compared(exact.least_total, exact.totals.min())}. Link 5, for {table.names[0]}: "
        f"{compared(exact.totals[0], true[0])}. "
        f"Link 6: {compared(exact.overhead, squares)} ≤ {most}."
    )


@kit.panel("Can one run break link 6?", **RUN)
def link_overhead(table: LossTable, eta: float, seed: int) -> kit.Picture:
    _, on_run = _on_run(table, eta, seed)
    overhead, rounds = on_run.overhead, np.arange(1, table.T + 1)
    over, exact = overhead > table.K + 1e-9, np.sum(table.losses**2) / table.T
    spikes = np.argsort(overhead)[-500:]  # thinning must spare these
    shown = np.union1d(kit.thin(table.T, 150), spikes[over[spikes]])

    # A logarithmic axis, so that one huge value does not hide the others.
    figure, floor = kit.Figure(), 0.1
    y_range = (0.8 * floor, kit.ceiling(max(2 * table.K, 1.3 * overhead.max())))
    title = f"Values below {floor} are drawn at {floor}" if overhead.min() < floor else ""
    plot = figure.plot("round", "overhead", title, y_range=y_range, log_y=True)
    for which, name, style, size in [
        (~over, "at most K", kit.PLAIN, 4),
        (over, "above K", kit.BAD, 8),
    ]:
        rows = shown[which[shown]]
        plot.points(rows + 1, np.maximum(overhead[rows], floor), name, style, size)
    running = np.maximum(overhead.cumsum() / rounds, floor)
    plot.line(rounds[shown], running[shown], "running mean", STYLE)
    plot.line([1, table.T], [max(exact, floor)] * 2, "exact mean", kit.GOOD._replace(dash="dot"))
    plot.mark_y(table.K, "K", kit.BOUND)
    return figure, (
        f"The overhead exceeds K = {table.K} in {over.sum():,} of {table.T:,} rounds, and reaches "
        f"{overhead.max():,.1f}. Its mean on this run, {overhead.mean():.2f} ± "
        f"{kit.standard_error(overhead):.2f}, is an estimate of the exact {exact:.2f}."
    )


@kit.panel("Which links hold on your run?", **RUN)
def proof_chain(table: LossTable, eta: float, seed: int) -> kit.Picture:
    run, (dot, mix, overhead) = _on_run(table, eta, seed)
    totals, true = run.estimates.sum(axis=0), table.losses.sum(axis=0)
    best, x = true.argmin(), eta * run.estimates.max()
    learning_term, _ = bounds.exp3_terms(table.T, table.K, eta)
    links: list[tuple[str, Array | float, Array | float]] = [
        ("e⁻ˣ ≤ 1 − x + x²/2, at the largest x", np.exp(-x), parabola(x)),
        ("Σ dot ≤ Σ mix + η/2 · Σ overhead", dot.sum(), np.sum(mix + eta / 2 * overhead)),
        ("Σ mix ≤ least estimate + ln K / η", mix.sum(), totals.min() + learning_term),
        ("least estimate ≤ least true total", totals.min(), true[best]),
        ("best arm's estimate = its true total", totals[best], true[best]),
        ("Σ overhead ≤ TK", overhead.sum(), table.T * table.K),
    ]
    figure = kit.Figure()
    figure.table(
        ["link", "it says", "it holds", "on this run", ""],
        [
            [i, says, "always" if i <= 3 else "on average", *judged(left, right, i == 5)]
            for i, (says, left, right) in enumerate(links, start=1)
        ],
    )
    return figure, (
        f"This run's regret is {run.regret:z,.2f}. The bound on its expectation is "
        f"{bounds.exp3(table.T, table.K, eta):,.2f}."
    )


@kit.panel("Which link has the most slack?", **SMALL_GAME)
def proof_slack(table: LossTable, eta: float) -> kit.Picture:
    regret, gaps = slack(table, eta, _exact(table, eta))
    bound = bounds.exp3(table.T, table.K, eta)
    heights = [regret, *gaps.values(), bound]
    names = ["expected\nregret", *(f"link {link}" for link in gaps), "bound"]

    figure = kit.Figure()
    plot = figure.plot("step of the proof", "regret", y_range=(min(0, 1.5 * regret), 1.15 * bound))
    plot.bars(
        names,
        heights,
        [STYLE, *[kit.PLAIN] * len(gaps), kit.INK],
        digits="z.3f",
        base=[0, *np.cumsum(heights[:-2]), 0],
    )
    loosest = kit.listed(kit.lowest(names[1:-1], -np.array([*gaps.values()])))
    return figure, (
        f"The expected regret is {regret:z.6f}. Adding the links' slack, "
        f"{sum(gaps.values()):.6f}, gives the bound, {bound:.6f}. The most slack is in {loosest}."
    )
