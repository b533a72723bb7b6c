"""Lesson 14: the proof as a debugger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets
import numpy as np

from ... import bounds
from ..._support.arrays import Array
from ..._support.checks import InputError, show
from ...learners import exp3_rate
from ...panels import kit
from ..common.verdicts import compared, judged
from .debugging import Links, Variant, allowed_pulls, half_widths, links, regrets, worse_pulls

ESTIMATES = {
    "EXP3's own": "drawn * l / w",
    "no division": "drawn * l",
    "from rewards": "1 - drawn * (1 - l) / w",
    "clipped": "min(drawn * l / w, 2)",
}
WEIGHTS = {
    "EXP3's own": "exp(-eta * (Lhat - min_k(Lhat)))",
    "the leader only": "Lhat <= min_k(Lhat)",
    "too gentle": "1 / (1 + eta * (Lhat - min_k(Lhat)))**0.5",
}
HALF_WIDTHS = {
    "UCB's own, α = 2.5": "sqrt(5 * log(t) / N)",
    "UCB1, α = 1": "sqrt(2 * log(t) / N)",
    "no ln t": "sqrt(2 / N)",
    "t for ln t": "sqrt(t / N)",
    "none (greedy)": "0",
}

# Small enough to list every run, and with both a steady stretch and a change of leader.
SMALL_TABLE, SMALL_RATE = np.array([[0.4, 0.8]] * 4 + [[1.0, 0.0]] * 4), 0.5
RUNS, UCB_ROUNDS = 50, 1500


@dataclass
class Formula(kit.Control):
    """A formula in quotes, or the name of one in the menu."""

    label: str
    presets: Mapping[str, str]
    start: str | None = None  # the first preset
    OWN = "your own"

    def build(self, changed: Callable[..., None]) -> None:
        self.menu = widgets.Dropdown(description=self.label, options=[*self.presets, self.OWN])
        self.box = widgets.Text(continuous_update=False, layout={"flex": "1 1 22em"})
        self.menu.observe(lambda c: self.set(self.presets.get(c.new, self.box.value)), "value")
        self.box.observe(changed, "value")
        whole_row = {"flex": "1 1 100%", "max_width": "none", "flex_flow": "wrap"}
        self.widget = widgets.HBox([self.menu, self.box], layout=whole_row)

    def set(self, value: Any) -> None:
        value = next(iter(self.presets)) if value is None else value
        if not isinstance(value, str):
            example = next(iter(self.presets.values()))
            raise InputError(
                f'{self.name} must be a formula in quotes, such as "{example}", '
                f"or one of {list(self.presets)}, not {show(value)}."
            )
        self.box.value = self.presets.get(value, value)

    def read(self, context: Any) -> str:
        names = {text: name for name, text in self.presets.items()}
        self.menu.value = names.get(self.box.value, self.OWN)
        return str(self.box.value).strip()


def _link_rows(exact: Links) -> list[list[str]]:
    """For each link: its name, what it says, what the small game gives, and a verdict."""
    true, K = SMALL_TABLE.sum(axis=0), SMALL_TABLE.shape[1]

    def at_most(left: float, right: float) -> list[str]:
        text, verdict = judged(left, right)
        return [text, verdict[0]]

    def on_every_run(chance: float) -> list[str]:
        return [f"fails with probability {chance:.2g}", "✗"] if chance else ["on every run", "✓"]

    totals = [*map(compared, exact.totals, true)]
    fifth = ", ".join(totals), "✓" if all("=" in text for text in totals) else "✗"
    return [
        ["the bridge", "E Σ paid ≤ E Σ dot", *at_most(exact.paid, exact.dot)],
        ["link 1", "e⁻ˣ ≤ 1 − x + x²/2 at x = η · estimate", *on_every_run(exact.failures[0])],
        ["link 2", "dot ≤ mix + η/2 · overhead", *on_every_run(exact.failures[1])],
        ["link 3", "Σ mix ≤ least estimate + ln K / η", *on_every_run(exact.failures[2])],
        ["link 4", "E min ≤ min E", *at_most(exact.least_total, exact.totals.min())],
        ["link 5", "E estimates = true totals", *fifth],
        ["link 6", "E overhead ≤ K, in the worst round", *at_most(exact.overhead, K)],
    ]


def _long_tables(T: int) -> dict[str, Array]:
    early = np.arange(T)[:, None] < T // 4
    return {
        "Steady losses": np.tile([0.4, 0.8], (T, 1)),
        "The best arm changes": np.where(early, [0.0, 1.0], [1.0, 0.0]),
    }


@kit.panel(
    "Which link of EXP3's proof does your change break?",
    estimate=Formula("estimate", ESTIMATES),
    weights=Formula("weights ∝", WEIGHTS),
    T=kit.Ladder("rounds T", [200, 500, 1000, 2000, 4000], 2000),
)
def exp3_debugger(estimate: str, weights: str, T: int) -> kit.Pictures:
    small_T, K = SMALL_TABLE.shape
    rows = _link_rows(links(Variant(estimate, weights, SMALL_RATE, small_T, K), SMALL_TABLE))
    broken = [row[0] for row in rows if row[-1] == "✗"]
    tables, bound = _long_tables(T), bounds.exp3(T, K)
    variant = Variant(estimate, weights, exp3_rate(T, K), T, K)
    games = np.repeat([*tables.values()], RUNS, axis=0)

    for played in (10, T):  # the verdicts need not wait for the long games
        curves = regrets(variant, games[:, :played]).reshape(-1, RUNS, played)
        figure, shown = kit.Figure(250), kit.thin(played, 200)
        for title, runs in zip(tables, curves, strict=True):
            low, high = np.quantile(runs, [0.1, 0.9], axis=0)
            ends = min(0, 1.1 * low.min()), kit.ceiling(max(1.2 * bound, high.max()))
            plot = figure.plot("round", "regret", title, x_range=(0, T), y_range=ends)
            plot.spread(shown + 1, runs[:, shown], "", kit.learner_style("EXP3"))
            plot.alone("mean")
            plot.mark_y(bound, "EXP3's bound", kit.BOUND)
        figure.table(["step", "it says", f"in a game of {small_T} rounds", ""], rows)
        finals = kit.listed([kit.mean_and_error(runs[:, -1]) for runs in curves])
        words = (
            "Summed over every run of the small game, "
            f"{kit.listed(broken) if broken else 'nothing'} "
            f"{'break' if len(broken) > 1 else 'breaks'}. In {RUNS} runs of {played:,} rounds the "
            f"mean regrets are {finals}, where EXP3's bound is {bound:.0f}; {kit.SPREAD}."
        )
        yield figure, words


@kit.panel(
    "Which step of UCB's proof does your half-width break?",
    half_width=Formula("half-width", HALF_WIDTHS),
    gap=kit.Ladder("gap Δ", [0.5, 1.0, 1.5, 2.0], 1.0),
)
def ucb_debugger(half_width: str, gap: float) -> kit.Pictures:
    yield _ucb_picture(half_width, gap, played=60, runs=100)  # a rough picture
    yield _ucb_picture(half_width, gap, played=UCB_ROUNDS, runs=1000)


def _ucb_picture(half_width: str, gap: float, played: int, runs: int) -> kit.Picture:
    T = UCB_ROUNDS
    widths = half_widths(half_width, T, played)
    (case_c, cases_ab), pulls = allowed_pulls(widths, gap), worse_pulls(widths, gap, runs)
    shown = np.unique(np.geomspace(2, played, 120).round().astype(int)) - 1

    figure, ends = kit.Figure(290), np.array([2, T])
    axes: Any = {"x_range": (2, T), "y_range": (0.5, 1.5 * T), "log_x": True, "log_y": True}
    proof = figure.plot("round", "pulls of the worse arm", "What the proof allows", **axes)
    proof.line(ends, ends, "every round", kit.FAINT, width=1.5)
    proof.line(shown + 1, case_c[shown], "case (c)", kit.PLAIN)
    proof.line(shown + 1, np.maximum(cases_ab[shown], 1e-3), "cases (a) and (b)", kit.BAD)
    truth = figure.plot("round", "pulls of the worse arm", "What happens", **axes)
    truth.line(ends, ends, "every round", kit.FAINT, width=1.5)
    truth.line(shown + 1, pulls[:, shown].mean(axis=0), "mean", kit.learner_style("UCB"))
    truth.line(shown + 1, pulls[:, shown].max(axis=0), "worst run", kit.BOUND, width=1.5)

    # Doubling the rounds adds little to a logarithm, and less each time to a convergent sum.
    half, judged_at, rows = played // 2, played // np.array([4, 2, 1]), []
    earlier, later = np.diff(cases_ab[judged_at - 1])
    slow = case_c[-1] <= 1.25 * case_c[half - 1] + 1
    converges = later <= 0.99 * earlier or cases_ab[-1] < 2
    for says, total, holds in [
        ("the pulls under (c) grow slowly", case_c, slow),
        ("those under (a) and (b) stay under 2, or grow ever less", cases_ab, converges),
    ]:
        verdict = "…" if played < T else "✓" if holds else "✗"
        rows.append([says, *(f"{total[t - 1]:,.2f}" for t in judged_at), verdict])
    figure.table(["the proof needs that", *(f"by round {t:,}" for t in judged_at), ""], rows)
    stuck = np.sum(pulls[:, -1] > half)
    return figure, (
        f"The proof allows {min(played, case_c[-1] + cases_ab[-1]):,.0f} pulls of the worse arm in "
        f"{played:,} rounds. In {runs:,} runs that arm gets {kit.mean_and_error(pulls[:, -1])} "
        f"pulls on average, and in {stuck:,} of the runs it gets more than the best arm."
    )
