"""One call that compares any learners on any environment."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import dist
from typing import Any

import numpy as np

from .. import bounds
from .._support.checks import show, whole
from ..environments import Environment, LossTable, Stochastic
from ..learners import EXP3, UCB, Hedge, Own, TsallisINF, as_learner
from ..simulation import Runs, simulate
from . import kit
from .kit.data_controls import MOST_ARMS

MOST_LEARNERS = 10


class Comparison(kit.Panel):
    """What `compare` returns: a panel that also holds its numbers."""

    def __init__(self, results: dict[str, Runs], standard_errors: bool) -> None:
        self.runs = results
        draw = partial(comparison, results, standard_errors=standard_errors)
        super().__init__("Which learner does best?", draw, {}, {})

    @property
    def table(self) -> Any:
        """A pandas DataFrame with a row per learner."""
        import pandas as pd

        rows = {name: _summary(runs) for name, runs in self.runs.items()}
        for name, runs in self.runs.items():
            pulls = zip(_problem(runs).names, runs.pulls.mean(axis=0), strict=True)
            rows[name] |= {f"pulls of {arm}": count for arm, count in pulls}
        return pd.DataFrame.from_dict(rows, orient="index")


def compare(
    learners: Sequence[Any] | Mapping[str, Any],
    environment: Any,
    T: int | None = None,
    runs: int = 100,
    seed: int = 0,
    standard_errors: bool = False,
) -> Comparison:
    """Play several learners on the same random numbers, and draw them side by side.

    Parameters
    ----------
    learners : list or dict
        One to ten learners, of any kind that `simulate` takes. A dict's keys are their names.
    environment : environment or table
        What `simulate` takes, or rounds × arms of losses as a list, an array or a DataFrame.
    T : int, optional
        The number of rounds. It defaults to the length of a table of losses or of means.
    runs : int
        Independent runs of each learner, at least 2.
    seed : int
        Fixes the random numbers.
    standard_errors : bool
        If True, each band is the mean ± its standard error, which shows how well the mean is known.
        Otherwise the band holds the middle 80% of the runs, which shows how much runs differ.

    Returns
    -------
    Comparison
        A panel. Its `runs` maps each name to what `simulate` returned, its `table` is a
        DataFrame with a row per learner, and its `figure` is a plotly figure.

    Examples
    --------
    >>> import bandit_teach as bt
    >>> result = compare({"leader": bt.FollowTheLeader()}, [[0, 1], [0, 1], [0, 1]])
    >>> float(result.runs["leader"].regret.mean())
    0.5
    """
    if isinstance(learners, Mapping):
        named = {str(name): as_learner(learner) for name, learner in learners.items()}
    elif isinstance(learners, list | tuple):
        named = _named([as_learner(learner) for learner in learners])
    else:
        raise ValueError(f"learners must be a list or a dict of learners, not {show(learners)}.")
    whole("The number of learners", len(named), 1, MOST_LEARNERS)
    runs = whole("runs", runs, 2)  # one run has no spread
    if not isinstance(environment, Environment) and not callable(environment):
        environment = LossTable(environment)
    results = {name: simulate(each, environment, T, runs, seed) for name, each in named.items()}
    return Comparison(results, standard_errors)


def _named(learners: Sequence[Any]) -> dict[str, Any]:
    """Short names, made longer only where two would be alike."""
    names = [learner.name for learner in learners]
    names = [
        name if names.count(name) == 1 or isinstance(learner, Own) else repr(learner)
        for name, learner in zip(names, learners, strict=True)
    ]
    return {
        name if names.count(name) == 1 else f"{name} ({i + 1})": learner
        for i, (name, learner) in enumerate(zip(names, learners, strict=True))
    }


def _problem(runs: Runs) -> Environment:
    """The environment; or, if each run had its own, one of their kind."""
    world = runs.environment
    return world if isinstance(world, Environment) else world(np.random.default_rng(0))


def _changes(world: Environment) -> bool:
    return isinstance(world, Stochastic) and world.means.ndim == 2


def _bound(runs: Runs) -> float:
    """The theorem for this learner in this world, or infinity. A subclass may play otherwise."""
    learner, world, T = runs.learner, runs.environment, runs.T
    if not isinstance(world, LossTable | Stochastic):  # it adapts, or differs from run to run
        return np.inf
    if _changes(world):  # the theorems compare with one fixed arm, and this regret does not
        return np.inf
    # A bound for every table also bounds the pseudo-regret on arms with rewards in [0, 1].
    if type(learner) is Hedge:
        return bounds.hedge(T, world.K, learner.eta)
    if type(learner) is EXP3:
        return bounds.exp3(T, world.K, learner.eta)
    if type(learner) is TsallisINF:
        return bounds.tsallis_inf(T, world.K)
    if type(learner) is UCB and isinstance(world, Stochastic):
        return bounds.ucb(T, world.means, learner.alpha, getattr(world, "sigma", 1.0))
    return np.inf


def _summary(runs: Runs) -> dict[str, float]:
    final = runs.curves[:, -1]
    low, median, high = np.quantile(final, [0.1, 0.5, 0.9])
    error = kit.standard_error(final)
    spread = {"10%": low, "median": median, "90%": high, "worst": final.max()}
    return {"mean": final.mean(), "standard error": error, **spread, "bound": _bound(runs)}


def _styles(results: Mapping[str, Runs]) -> list[kit.Style]:
    """A learner keeps its usual style, unless an earlier learner has that colour."""

    def distance(style: kit.Style) -> float:
        return min(dist(style.rgb, other.rgb) for other in chosen.values())

    chosen: dict[str, kit.Style] = {}
    for name, runs in results.items():
        usual = kit.learner_style(runs.learner.name)
        if not chosen or distance(usual) > 0:
            chosen[name] = usual
    for name in [name for name in results if name not in chosen]:
        chosen[name] = max(map(kit.arm_style, range(MOST_LEARNERS)), key=distance)
    return [chosen[name] for name in results]


def comparison(
    results: Mapping[str, Runs], with_table: bool = True, standard_errors: bool = False
) -> kit.Picture:
    first = next(iter(results.values()))
    world, styles = _problem(first), _styles(results)
    regret, score = ("pseudo-regret", "cost") if isinstance(world, Stochastic) else ["regret"] * 2
    summaries = {name: _summary(runs) for name, runs in results.items()}
    top = 1.15 * max(max(summary["90%"], summary["mean"]) for summary in summaries.values())

    figure = kit.Figure(340)
    curves = figure.plot("round t", regret, "The mean", width=1.5)
    finals = figure.plot("learner", f"a run's {score}", "Every run")
    for i, (style, (name, runs)) in enumerate(zip(styles, results.items(), strict=True)):
        if standard_errors:
            mean = runs.curves.mean(axis=0)
            error = runs.curves.std(axis=0, ddof=1) / np.sqrt(len(runs.curves))
            curves.band(runs.rounds, mean - error, mean + error, style)
            curves.line(runs.rounds, mean, f"{i + 1}: {name}", style)
        else:
            curves.spread(runs.rounds, runs.curves, f"{i + 1}: {name}", style)
        if summaries[name]["bound"] <= 1.5 * top:  # a higher one would flatten the curves
            curves.points(
                [runs.T],
                [summaries[name]["bound"]],
                f"bound for {i + 1}",
                style._replace(symbol="triangle-down-open"),
                12,
            )
        look: Any = {
            "line": {"color": style.colour, "width": 1.5},
            "marker": {"size": 3},
            "width": 0.6,
        }
        finals.add("box", x0=i, y=runs.curves[:2000, -1], **look)
    numbers = [str(i + 1) for i in range(len(results))]
    finals.name_ticks(numbers)

    pulls = figure.plot("learner", "arm", "Pulls, %")
    shares = np.array([runs.pulls.mean(axis=0) / runs.T for runs in results.values()])
    busiest = np.sort(np.argsort(-shares.sum(axis=0), kind="stable")[:MOST_ARMS])
    pulls.heatmap(shares[:, busiest], [world.names[k] for k in busiest], np.arange(len(results)))
    figure.traces[-1].update(
        text=(100 * shares[:, busiest].T).round(),
        texttemplate="%{text}",
        textfont={"color": figure.layout["font"]["color"]},
    )
    pulls.name_ticks(numbers)

    if with_table:
        figure.table(
            ["learner", *next(iter(summaries.values()))],
            [
                [
                    f"{i + 1}: {name}",
                    *(f"{x:z,.1f}" if np.isfinite(x) else "none" for x in summary.values()),
                ]
                for i, (name, summary) in enumerate(summaries.items())
            ],
        )
    order = sorted(summaries, key=lambda name: summaries[name]["mean"])
    means = [f"{name} {summaries[name]['mean']:z,.0f}" for name in order]
    band = kit.SPREAD
    if standard_errors:
        means = [f"{name} {kit.mean_and_error(results[name].curves[:, -1])}" for name in order]
        band = "± and the band show one standard error of the mean"
    against = ", against each round's best arm" if _changes(world) else ""
    cut = f" Only the {MOST_ARMS} most pulled arms are shown." if world.K > MOST_ARMS else ""
    return figure, (
        f"Mean {score} of {len(first.pulls):,} runs after {kit.counted(first.T, 'round')}"
        f"{against}: {', '.join(means)}; {band}.{cut}"
    )
