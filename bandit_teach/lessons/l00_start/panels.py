"""Lesson 0: start here."""

from ...learners import UCB
from ...panels import kit
from ..common.intervals import draw_counts


@kit.panel(
    "How soon does a learner find the better of two slot machines?",
    gap=kit.Slider("difference", 0.05, 0.8, 0.3, step=0.05),
    T=kit.Horizon(1000, high=10**4, label="pulls"),
    seed=kit.Seed(),
)
def first_look(gap: float, T: int, seed: int) -> kit.Picture:
    arms = kit.one_better(2, gap)
    run = kit.simulated(UCB(0.5), arms, T, 1, seed)
    figure = kit.Figure(300)
    cost = figure.plot("pulls so far", "pulls of the worse one", y_range=(0, 0.6 * T), width=2)
    cost.line(run.rounds, run.curves[0] / gap, "the learner", kit.learner_style("UCB"))
    cost.line([0, T], [0, T / 2], "choosing at random", kit.FAINT)
    names = [f"wins {kit.exact(100 * mean)}%" for mean in arms.means]
    draw_counts(figure.plot("machine", "pulls", y_range=(0, 1.12 * T)), names, run.pulls[0])
    return figure, (
        f"The learner was not told which machine is better. It chose the better one in "
        f"{run.pulls[0, 0]:,} of {T:,} pulls."
    )
