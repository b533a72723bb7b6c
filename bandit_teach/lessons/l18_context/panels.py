"""Lesson 18: bandits with context."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from ... import Gaussian, Run, Runs, simulate, trace
from ..._support.arrays import Array
from ...learners import EXP3, UCB, LinUCB, exponential_weights
from ...learners.exp4 import exp4_rate
from ...panels import kit
from ..common.drafts import rough_first
from ..common.intervals import draw_intervals
from ..common.verdicts import judged
from .experts import MEANS, OFFERS, RULES, VISITORS, large_shop, small_shop
from .linear import Terms, fresh_arms, on_circle, potential_bound, terms, theory_radius

EXP4_STYLE, LIN_STYLE = map(kit.learner_style, ["EXP4", "LinUCB"])
GROUPS, GROUP, RUNS = 21, 5, 16

# ---- Experts


def _groups(seed: int) -> Array:
    return np.random.default_rng(seed).permutation(GROUPS) % len(VISITORS)


def _who_is_next(v: kit.Values) -> str:
    if len(v["moves"]) >= GROUPS:
        return "The shop has closed."
    return f"Five {VISITORS[_groups(v['seed'])[len(v['moves'])]]}s come in."


@kit.panel(
    "Which offer should each visitor see?",
    seed=kit.Seed("New visitors"),
    moves=kit.Pulls([f"Show offer {name}" for name in OFFERS], GROUPS, prompt=_who_is_next),
)
def play_context(seed: int, moves: Array) -> kit.Picture:
    rng = np.random.default_rng(seed + 1)
    means, kinds = rng.permutation(MEANS)[:, rng.permutation(2)], _groups(seed)
    cells, is_over = (kinds[: len(moves)], moves), len(moves) == GROUPS
    shown, sold = np.zeros((2, *means.shape), int)
    np.add.at(shown, cells, GROUP)
    np.add.at(sold, cells, rng.binomial(GROUP, means[kinds])[np.arange(len(moves)), moves])

    figure = kit.Figure()
    for c, visitor in enumerate(VISITORS):
        plot = figure.plot("offer", "share who bought", f"{visitor.title()}s", y_range=(0, 1.15))
        labels = [f"{name}: {sold[c, k]} of {shown[c, k]}" for k, name in enumerate(OFFERS)]
        plot.bars(labels, sold[c] / np.maximum(shown[c], 1), digits=None)
        if is_over:
            plot.on_bars(means[c], "true mean", "line-ew", 40)
    if not is_over:
        left = kit.counted(GROUPS - len(moves), "group")
        return figure, (
            f"You have sold to {sold.sum()} of {shown.sum()} visitors, with {left} to come."
        )
    table = GROUP * means[kinds]
    return figure, (
        f"Your choices are worth {(shown * means).sum():.1f} sales in expectation. The best single "
        f"offer is worth {table.sum(axis=0).max():.1f}, and the best rule "
        f"{table.max(axis=1).sum():.1f}."
    )


STEPS = 300


@kit.panel(
    "Which rules does EXP4 come to trust?",
    eta=kit.Rate(lambda v: exp4_rate(STEPS, 2, len(RULES)), low=0.01, high=1.0),
    t=kit.Step(lambda v: STEPS),
    seed=kit.Seed(),
)
def exp4_steps(eta: float, t: int, seed: int) -> kit.Picture:
    contexts, learner, arms = small_shop(STEPS, eta, seed)
    run, context = kit.traced(learner, arms, STEPS, seed), contexts[t - 1]
    charged = np.matvec(learner.advice[: t - 1], run.estimates[: t - 1]).sum(axis=0)
    q, advised, arm = exponential_weights(charged, eta), RULES[:, context], run.arms[t - 1]

    figure, names = kit.Figure(), ["".join(OFFERS[k] for k in rule) for rule in RULES]
    axis, title = "rule: its offers to a student, a parent, a tourist", "Weights q of the rules"
    plot = figure.plot(axis, "weight", title, y_range=(0, 1.1), width=2.6)
    plot.bars(names, q, [kit.arm_style(k) for k in advised])
    for n, k in enumerate(advised):  # so that the advice is not shown by colour alone
        plot.note(n, 1.03, f"→{OFFERS[k]}")
    mixed = figure.plot("offer", "probability p", f"For this {VISITORS[context]}", y_range=(0, 1.1))
    mixed.bars(OFFERS, run.weights[t - 1])
    outcome = "The visitor buys, so the loss is 0 and no weight changes."
    if not run.observed[t - 1]:
        outcome = (
            f"The visitor does not buy, so each rule that advised {OFFERS[arm]} is charged "
            f"1/p ≈ {run.estimates[t - 1, arm]:.2f}."
        )
    return figure, (
        f"Round {t}: a {VISITORS[context]} comes in. EXP4 draws offer {OFFERS[arm]}, with "
        f"probability {run.weights[t - 1, arm]:.2f}. {outcome}"
    )


RULE_COUNTS, SHOP_ROUNDS = [2, 4, 8, 16, 32, 64, 128, 256], 500


@lru_cache(maxsize=32)
def _exp4_runs(N: int, has_best: bool, seed: int) -> tuple[Runs, Array]:
    learner, arms, of_best_rule = large_shop(SHOP_ROUNDS, N, has_best)
    return simulate(learner, arms, runs=RUNS, seed=seed), of_best_rule


@kit.panel(
    "What does it cost to have more rules?",
    N=kit.Ladder("rules N", RULE_COUNTS, 16),
    has_best=kit.Toggle("a perfect rule is among them", True),
    seed=kit.Seed(),
)
def many_rules(N: int, has_best: bool, seed: int) -> kit.Pictures:
    draw, counts = partial(_rules_picture, N, seed), sorted({*RULE_COUNTS, N})
    return rough_first(lambda n: _exp4_runs(n, has_best, seed), counts, draw, small=N)


def _rules_picture(N: int, seed: int, played: dict[int, tuple[Runs, Array]]) -> kit.Picture:
    T, (runs, of_best_rule), figure = SHOP_ROUNDS, played[N], kit.Figure()
    blind = kit.simulated(EXP3(), large_shop(T, 2, True)[1], T, RUNS, seed)
    plot = figure.plot("round t", "dynamic regret", x_range=(0, T), y_range=(0, 180), width=1.2)
    plot.regret(blind)
    plot.regret(runs)
    plot.line(runs.rounds, of_best_rule[runs.rounds - 1], "best of the rules", kit.FAINT)
    ends: Any = {"x_range": (1.8, 280), "y_range": (0, 180), "log_x": True}
    price = figure.plot("rules N", "regret against the best rule", **ends)
    price.line(RULE_COUNTS, np.sqrt(4 * T * np.log(RULE_COUNTS)), "bound", kit.BOUND)
    price.mark_x(N)
    regrets = [each.pseudo_regret.mean() - best[-1] for each, best in played.values()]
    price.line([*played], regrets, "EXP4", EXP4_STYLE)
    return figure, (
        f"With {N} rules, EXP4's regret against the best of them is "
        f"{kit.mean_and_error(runs.pseudo_regret - of_best_rule[-1], 0)}, and its bound is "
        f"{np.sqrt(4 * T * np.log(N)):.0f}. That rule's own dynamic regret is "
        f"{of_best_rule[-1]:.0f}, and EXP3's is {blind.pseudo_regret.mean():.0f}. Each has {RUNS} "
        f"runs; {kit.SPREAD}."
    )


# ---- Features

PLANE = on_circle(np.radians([0, 55, 110, 200]))
THETA, NOISE, PLANE_ROUNDS = np.array([0.45, 0.75]), 0.3, 200
TRUTH = kit.INK._replace(symbol="x")


@lru_cache(maxsize=4)
def _in_the_plane(radius: float, seed: int) -> tuple[Run, Terms]:
    run = trace(LinUCB(PLANE, radius), Gaussian(PLANE @ THETA, NOISE), PLANE_ROUNDS, seed)
    return run, terms(run, PLANE, THETA)


@kit.panel(
    "How does LinUCB's confidence ellipse shrink, with two features?",
    radius=kit.Slider("radius r", 0, 2, 1.5, step=0.25),
    t=kit.Step(lambda v: PLANE_ROUNDS),
    seed=kit.Seed(),
)
def lin_ucb_steps(radius: float, t: int, seed: int) -> kit.Picture:
    run, known = _in_the_plane(radius, seed)
    arm, inverse, centre = run.arms[t - 1], np.linalg.inv(known.V[t - 1]), known.estimates[t - 1]
    estimates, widths = PLANE @ centre, np.sqrt(np.vecdot(PLANE @ inverse, PLANE))
    optimistic = centre + radius * inverse @ PLANE[arm] / widths[arm]
    edge = (
        centre + radius * on_circle(np.linspace(0, 2 * np.pi, 80)) @ np.linalg.cholesky(inverse).T
    )

    figure, square = kit.Figure(420), (-2.1, 2.1)
    plot = figure.plot("first feature", "second feature", x_range=square, y_range=square, width=1.3)
    plot.x["constrain"] = "domain"
    plot.y.update(scaleanchor="x", constrain="domain")  # so that a circle is round
    paint = {
        "fill": "toself",
        "fillcolor": LIN_STYLE.tint(0.2),
        "line": {"color": LIN_STYLE.colour},
    }
    plot.add("scatter", "plausible θ", x=edge[:, 0], y=edge[:, 1], mode="lines", **paint)
    for k, (x, y) in enumerate(PLANE):
        style = kit.arm_style(k)._replace(dash="solid")
        plot.line([0, x], [0, y], style=style, width=5 if k == arm else 2)
        plot.note(1.1 * x - 0.17 * y, 1.1 * y + 0.17 * x, str(k + 1))  # beside the tip
    plot.points(centre[:1], centre[1:], "estimate", kit.INK, size=9)
    plot.points(THETA[:1], THETA[1:], "truth", TRUTH, size=11)
    plot.points(
        optimistic[:1], optimistic[1:], "optimistic θ", kit.BAD._replace(symbol="star"), size=15
    )

    bars = figure.plot("arm", "reward", y_range=(-2.3, 2.3))
    draw_intervals(bars, run.environment.names, estimates, radius * widths, estimate="estimate")
    bars.on_bars(PLANE @ THETA, "truth", TRUTH.symbol, 11)
    bars.note(arm, min(run.index[t - 1, arm], 2), "▼ pulled", yanchor="bottom")
    inside = "contains" if known.errors[t - 1] <= radius else "does not contain"
    return figure, (
        f"Round {t} pulls arm {arm + 1}, whose index is {estimates[arm]:z.2f} + "
        f"{kit.exact(radius)} × {widths[arm]:.2f} ≈ {run.index[t - 1, arm]:z.2f}. The ellipse "
        f"{inside} the true θ. Pulls so far: "
        f"{', '.join(f'{count:.0f}' for count in run.counts[t - 1])}."
    )


@kit.panel(
    "Does each step of LinUCB's proof hold on your run?",
    part=kit.Ladder("r ÷ theory's r", [0.05, 0.1, 0.2, 0.5, 1.0], 1.0),
    d=kit.Slider("features d", 2, 10, 3),
    T=kit.Horizon(1000, low=100, high=5000),
    seed=kit.Seed(),
)
def lin_ucb_proof(part: float, d: int, T: int, seed: int) -> kit.Picture:
    r = part * theory_radius(T, d)
    (run, known), figure = fresh_arms(T, d, r, seed), kit.Figure(280)
    regrets, allowed = np.diff(run.curve, prepend=0), 2 * r * known.widths
    squares, most = np.cumsum(known.widths**2), potential_bound(np.arange(1, T + 1), d)
    for title, y, left, right, top in [
        ("Step 1", "distance from θ̂ to θ", known.errors, np.full(T, r), 1.15 * theory_radius(T, d)),
        ("Step 2", "the round's regret", regrets, allowed, 2.5),
        ("Step 3", "summed width²", squares, most, 1.1 * most[-1]),
    ]:
        plot = figure.plot("round t", y, title, x_range=(0, T), y_range=(0, top))
        plot.by_round(left, "left side", LIN_STYLE, width=2, most=150)
        plot.by_round(right, "right side", kit.BOUND, width=2, most=150)
    bound, cauchy = 2 * r * np.sqrt(T * most[-1]), 2 * r * np.sqrt(T * squares[-1])
    # Steps 1 and 2 are claims about every round, so each is judged on its worst one.
    far, costly = known.errors.argmax(), (regrets / allowed).argmax()
    rows = [
        ("1. distance ≤ r", f"worst round, {far + 1:,}", *judged(known.errors[far], r)),
        (
            "2. regret ≤ 2r × width",
            f"worst round, {costly + 1:,}",
            *judged(regrets[costly], allowed[costly]),
        ),
        ("3. Σ width² ≤ 2d ln(1 + T/d)", "whole run", *judged(squares[-1], most[-1])),
        ("4. 2r Σ width ≤ 2r √(T Σ width²)", "whole run", *judged(allowed.sum(), cauchy)),
    ]
    figure.table(["step", "measured on", "the two sides", ""], rows)
    promise = (
        f"the theorem's bound is {bound:,.0f}" if part == 1 else "the theorem does not cover this r"
    )
    return figure, (
        f"With r ≈ {r:.2f}, this run's regret is {run.curve[-1]:,.0f}, and {promise}. "
        f"Step 2's right sides add up to {allowed.sum():,.0f}."
    )


CIRCLE_ROUNDS, BEST_ANGLE = 1000, 1.0


@lru_cache(maxsize=16)
def _on_the_circle(K: int, bump: float, seed: int) -> tuple[Array, Gaussian, list[Runs]]:
    """K arms evenly spaced. A bump makes the means not linear, and lies opposite to θ."""
    angles = 2 * np.pi * np.arange(K) / K
    features, opposite = on_circle(angles), np.cos(angles - BEST_ANGLE) < -0.9
    arms = Gaussian(features @ on_circle(np.array([BEST_ANGLE]))[0] + bump * opposite)
    learners = [LinUCB(features, theory_radius(CIRCLE_ROUNDS, 2)), UCB()]
    played = kit.in_parallel(lambda each: simulate(each, arms, CIRCLE_ROUNDS, RUNS, seed), learners)
    return np.degrees(angles), arms, played


def _circle_picture(K: int, bump: float, top: float, seed: int) -> kit.Picture:
    (angles, arms, played), figure = _on_the_circle(K, bump, seed), kit.Figure()
    ends: Any = {"x_range": (-10, 360), "y_range": (-1.2, 2.2 if top > 1000 else 1.2)}
    means = figure.plot("angle of the arm's features, in degrees", "mean reward", **ends)
    most = [played[0].pulls.sum(axis=0).argmax()]
    means.points(angles, arms.means, "an arm", kit.DOTS, size=5)
    means.points(angles[most], arms.means[most], "most pulled by LinUCB", LIN_STYLE, size=16)
    plot = figure.plot("round t", "pseudo-regret", x_range=(0, CIRCLE_ROUNDS), y_range=(0, top))
    for runs in played:
        plot.regret(runs)
    linear, plain = (kit.mean_and_error(runs.pseudo_regret, 0) for runs in played)
    return figure, (
        f"With {K} arms, the pseudo-regret is {linear} for LinUCB and {plain} for UCB. These are "
        f"means of {RUNS} runs ± one standard error; {kit.SPREAD}."
    )


@kit.panel(
    "What does it cost to have more arms?",
    K=kit.Ladder("arms K", [4, 8, 16, 32, 64, 128], 8),
    seed=kit.Seed(),
)
def many_features(K: int, seed: int) -> kit.Picture:
    return _circle_picture(K, 0, 800, seed)


@kit.panel(
    "What if the means are not linear in the features?",
    bump=kit.Slider("height of the bump", 0, 3, 0, step=0.25),
    seed=kit.Seed(),
)
def not_linear(bump: float, seed: int) -> kit.Picture:
    return _circle_picture(12, bump, 1200, seed)
