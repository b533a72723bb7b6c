"""Lesson 3: importance weighting."""

from typing import Any

import numpy as np

from ..._support.arrays import Array
from ..._support.checks import InputError
from ...learners import importance_weighted
from ...panels import kit

WEIGHTS = kit.Numbers("weights w", (0.1, 0.2, 0.3, 0.4), most=4)
LOSSES = kit.Numbers("losses ℓ", (0.6, 0.7, 0.8, 0.9), most=4)


def _possible_estimates(weights: Array, losses: Array, arm: int) -> Array:
    """Row i is the estimate after arm i is drawn; zeros if it never is."""
    if arm > len(weights):
        raise InputError(f"There is no arm {arm}: you gave {len(weights)} weights.")
    likeliest = importance_weighted(weights, losses, int(np.argmax(weights)))  # checks both lists
    rows = [
        importance_weighted(weights, losses, i) if w else 0 * likeliest
        for i, w in enumerate(weights)
    ]
    return np.array(rows)


def _running_mean(draws: Array) -> tuple[Array, Array]:
    """Counts that suit a log axis, and the mean of the first so many draws."""
    n = np.unique(np.geomspace(1, draws.shape[-1], 150).round().astype(int))
    return n, draws.cumsum(axis=-1)[..., n - 1] / n


@kit.panel(
    "What is the estimate after we see one loss?",
    weights=WEIGHTS,
    losses=LOSSES,
    arm=kit.Slider("arm drawn", 1, 4, 3),
)
def estimate_outcomes(weights: Array, losses: Array, arm: int) -> kit.Picture:
    estimates = _possible_estimates(weights, losses, arm)
    drawn = importance_weighted(weights, losses, arm - 1)
    names = [f"arm {k + 1}" for k in range(len(weights))]

    figure = kit.Figure(220)
    top = (0, 1.25 * estimates.max() or 1)
    for title, values in [
        ("The true losses ℓ", losses),
        ("This estimate", drawn),
        ("The mean estimate", weights @ estimates),
    ]:
        figure.plot("arm", "loss", title, y_range=top).bars(names, values)
    figure.table(
        ["if we draw", "probability", *(f"estimate for {name}" for name in names)],
        [
            [name + " ◀" * (k == arm - 1), *map(kit.exact, [weights[k], *estimates[k]])]
            for k, name in enumerate(names)
        ],
    )
    w, loss, ratio = (kit.exact(each[arm - 1]) for each in (weights, losses, drawn))
    return figure, (
        f"We see {loss}. The estimate is {loss} / {w} = {ratio} for arm {arm}, and 0 for the "
        "others. The mean estimate weighs each row of the table by its probability."
    )


@kit.panel(
    "Where does the average of many estimates settle?",
    weights=WEIGHTS,
    losses=LOSSES,
    arm=kit.Slider("watch arm", 1, 4, 2),
    draws=kit.Horizon(2000, high=10**5, label="draws"),
    seed=kit.Seed(),
)
def estimate_average(weights: Array, losses: Array, arm: int, draws: int, seed: int) -> kit.Picture:
    estimates = _possible_estimates(weights, losses, arm)
    k, w, loss = arm - 1, weights[arm - 1], losses[arm - 1]
    uniforms = np.random.default_rng(seed).random(draws)
    drawn = np.searchsorted(np.cumsum(weights)[:-1], uniforms, side="right")
    n, weighted = _running_mean(estimates[drawn, k])
    _, naive = _running_mean(loss * (drawn == k))

    figure = kit.Figure()
    plot = figure.plot(
        "draws", f"running mean for arm {arm}", x_range=(1, draws), y_range=(-0.05, 2), log_x=True
    )
    plot.line(n, weighted, "importance-weighted: ℓ/w when drawn, else 0", kit.GOOD)
    plot.line(n, naive, "naive: ℓ when drawn, else 0", kit.BAD)
    plot.mark_y(loss, "true loss ℓ", kit.BOUND)
    if w == 0:
        return figure, f"Arm {arm} has weight 0 and is never drawn, so both means stay at 0."
    return figure, (
        f"The true loss is {kit.exact(loss)}. After {draws:,} draws the importance-weighted mean "
        f"is {weighted[-1]:.3f}. The naive mean is {naive[-1]:.3f}, and its limit is "
        f"w × ℓ = {kit.exact(w * loss)}."
    )


@kit.panel(
    "What does a small weight do to the estimate?",
    weight=kit.Ladder("weight w", kit.log_rungs(0.001, 1), 0.1),
    loss=kit.Slider("loss ℓ", 0.1, 1, 0.6, step=0.1),
    seed=kit.Seed(),
)
def estimate_variance(weight: float, loss: float, seed: int) -> kit.Picture:
    def variance(w: Any) -> Any:
        return loss**2 * (1 / w - 1)

    is_drawn = np.random.default_rng(seed).random((10, 1000)) < weight
    n, means = _running_mean(is_drawn * (loss / weight))

    figure = kit.Figure()
    title = "Ten experiments"
    paths = figure.plot(
        "draws", "running mean", title, x_range=(1, 1000), y_range=(-0.1, 3), log_x=True
    )
    paths.strands(n, means, kit.arm_style(0))
    paths.line([1, 1000], [loss, loss], "true loss ℓ", kit.BOUND)
    title, weights = "One estimate", np.geomspace(0.001, 1, 100)
    ends: Any = {"x_range": (0.001, 1), "y_range": (-1, 33)}
    noise = figure.plot("weight w", "standard deviation", title, log_x=True, **ends)
    noise.line(weights, np.sqrt(variance(weights)), style=kit.PLAIN)
    noise.points([weight], [np.sqrt(variance(weight))], style=kit.arm_style(0), size=13)
    if weight == 1:
        return figure, (
            f"The arm is always drawn, so the estimate is {kit.exact(loss)}, with variance 0."
        )
    return figure, (
        f"The estimate is {kit.exact(loss / weight)} with probability "
        f"{kit.exact(weight)}, and otherwise 0. Its mean is {kit.exact(loss)} and its variance "
        f"{kit.exact(variance(weight))}. After 1,000 draws the "
        f"ten averages range from {means[:, -1].min():.2f} to {means[:, -1].max():.2f}."
    )
