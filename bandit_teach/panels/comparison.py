"""One call that compares any learners on any environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import bounds
from .._support.checks import InputError, show, whole
from ..environments import Environment, LossTable, Stochastic
from ..learners import EXP3, UCB, FullInformation, Hedge, Learner, Own, TsallisINF, as_learner
from ..simulation import Runs, simulate
from . import kit
from .kit.data_controls import MOST_ARMS
from .kit.figure import label
from .kit.styles import side_by_side

MOST_LEARNERS = 10


class Experiment(kit.Panel):
    """What `compare` and `sweep` return: a panel that also holds its numbers."""

    runs: dict[str, Runs]  # from `compare`

    def __init__(self, question: str, picture: kit.Picture, rows: Any, index: Any = None) -> None:
        self._rows, self._index = rows, index
        super().__init__(question, lambda: picture, {}, {})

    @property
    def table(self) -> Any:
        """The numbers, as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._rows, self._index)


def compare(
    learners: Sequence[Any] | Mapping[str, Any],
    environment: Any,
    T: int | None = None,
    runs: int = 100,
    seed: int = 0,
    standard_errors: bool = False,
) -> Experiment:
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
    Experiment
        A panel. Its `runs` maps each name to what `simulate` returned, its `table` is a
        DataFrame with a row per learner, and its `plots` are plotly figures.

    Examples
    --------
    >>> result = compare({"leader": bt.FollowTheLeader()}, [[0, 1], [0, 1], [0, 1]])
    >>> float(result.runs["leader"].regret.mean())
    0.5
    """
    labels, players = labelled(learners)
    named = zip(distinct(labels), players, strict=True)
    runs = whole("runs", runs, 2)  # one run has no spread
    world = as_environment(environment)
    results = {name: simulate(each, world, T, runs, seed) for name, each in named}
    picture = comparison(results, standard_errors=standard_errors)
    columns = [f"pulls of {arm}" for arm in _problem(world).names]
    rows = [summary(r) | dict(zip(columns, r.pulls.mean(0), strict=True)) for r in results.values()]
    if any(sees := [isinstance(each, FullInformation) for each in players]):
        rows = [row | {"sees every arm": one} for row, one in zip(rows, sees, strict=True)]
    experiment = Experiment("Which learner does best?", picture, rows, list(results))
    experiment.runs = results
    return experiment


def as_environment(given: Any) -> Any:
    if isinstance(given, list | tuple | np.ndarray) and all(map(np.isscalar, given)):
        raise InputError(f"Give arms, such as bt.Bernoulli(means), or a table, not {show(given)}.")
    return given if isinstance(given, Environment) or callable(given) else LossTable(given)


def labelled(learners: Any) -> tuple[list[str], list[Learner]]:
    """Names and learners. Without a dict's keys, a name is short unless two would be alike."""
    if not isinstance(learners, Mapping | list | tuple):
        raise InputError(f"learners must be a list or a dict of learners, not {show(learners)}.")
    whole("The number of learners", len(learners), 1, MOST_LEARNERS)
    if isinstance(learners, Mapping):
        return [*map(str, learners)], [*map(as_learner, learners.values())]
    players = [*map(as_learner, learners)]
    names = [each.name for each in players]
    return [
        each.name if names.count(each.name) == 1 or isinstance(each, Own) else repr(each)
        for each in players
    ], players


def distinct(names: list[str]) -> list[str]:
    return [name if names.count(name) == 1 else f"{name} ({i + 1})" for i, name in enumerate(names)]


def marked(name: str, learner: Learner) -> str:
    """A name for a legend or a table, where full information must not pass for a bandit's skill."""
    return f"{name} (sees every arm)" if isinstance(learner, FullInformation) else name


def _problem(world: Any) -> Environment:
    """The environment; or, if each run had its own, one of their kind."""
    return world if isinstance(world, Environment) else world(np.random.default_rng(0))


def _bound(runs: Runs) -> float:
    """The theorem for this learner in this world, or infinity. A subclass may play otherwise."""
    learner, world, T = runs.learner, runs.environment, runs.T
    if not isinstance(world, LossTable | Stochastic):  # it adapts, or differs from run to run
        return np.inf
    if isinstance(world, Stochastic) and world.T:  # this regret is not against one fixed arm
        return np.inf
    # A bound for every table also bounds the pseudo-regret on arms with rewards in [0, 1].
    if type(learner) is Hedge:
        return bounds.hedge(T, world.K, learner.eta)
    if type(learner) is EXP3:
        return bounds.exp3(T, world.K, learner.eta)
    if type(learner) is TsallisINF:
        return bounds.tsallis_inf(T, world.K)
    if type(learner) is UCB and isinstance(world, Stochastic) and world.sub_gaussian < np.inf:
        return bounds.ucb(T, world, learner.alpha)
    return np.inf


def summary(runs: Runs) -> dict[str, float]:
    final = runs.curves[:, -1]
    low, median, high = np.quantile(final, [0.1, 0.5, 0.9])
    error = kit.standard_error(final)
    spread = {"10%": low, "median": median, "90%": high, "worst": final.max()}
    return {"mean": final.mean(), "standard error": error, **spread, "bound": _bound(runs)}


def comparison(
    results: Mapping[str, Runs], with_table: bool = True, standard_errors: bool = False
) -> kit.Picture:
    first = next(iter(results.values()))
    world = _problem(first.environment)
    styles = side_by_side([runs.learner.name for runs in results.values()])
    regret, score = ("pseudo-regret", "cost") if isinstance(world, Stochastic) else ["regret"] * 2
    summaries = {name: summary(runs) for name, runs in results.items()}
    top = 1.15 * max(max(each["90%"], each["mean"]) for each in summaries.values())
    names = [marked(name, runs.learner) for name, runs in results.items()]
    legend = [f"{i + 1}: {name}" for i, name in enumerate(names)]

    figure = kit.Figure(340)
    curves = figure.plot("round t", regret, "The mean", width=1.5)
    finals = figure.plot("learner", f"a run's {score}", "Every run")
    for i, (style, (name, runs)) in enumerate(zip(styles, results.items(), strict=True)):
        if standard_errors:
            mean, error = runs.curves.mean(axis=0), kit.standard_error(runs.curves)
            curves.band(runs.rounds, mean - error, mean + error, style)
            curves.alone("mean ± one standard error", legendrank=2000)
            curves.line(runs.rounds, mean, legend[i], style)
        else:
            curves.spread(runs.rounds, runs.curves, legend[i], style)
        curves.alone(names[i])
        if (bound := summaries[name]["bound"]) <= 1.5 * top:  # a higher one flattens the curves
            triangle = style._replace(symbol="triangle-down-open")
            curves.points([runs.T], [bound], f"bound for {i + 1}", triangle, 12)
            curves.alone(f"bound for {name}")
        line = {"color": style.colour, "width": 1.5}
        finals.add("box", x0=i, y=runs.curves[:2000, -1], line=line, marker={"size": 3}, width=0.6)
    numbers = [str(i + 1) for i in range(len(results))]
    finals.name_ticks(numbers)

    pulls = figure.plot("learner", "arm", "Pulls, %")
    shares = np.array([runs.pulls.mean(axis=0) / runs.T for runs in results.values()])
    busiest = np.sort(np.argsort(-shares.sum(axis=0), kind="stable")[:MOST_ARMS])
    arms = [world.names[k] for k in busiest]
    pulls.heatmap(shares[:, busiest], arms, np.arange(len(results)), shading="share of the pulls")
    figure.traces[-1].update(
        text=(100 * shares[:, busiest].T).round(),
        texttemplate="%{text}",
        textfont={"color": figure.layout["font"]["color"]},
    )
    pulls.name_ticks(numbers)
    finals.tick_names["x"] = pulls.tick_names["x"] = [*map(label, names)]

    if with_table:
        rows = [
            [name, *(f"{x:z,.1f}" if np.isfinite(x) else "none" for x in each.values())]
            for name, each in zip(legend, summaries.values(), strict=True)
        ]
        figure.table(["learner", *next(iter(summaries.values()))], rows)

    def ranked(full_information: bool) -> str:
        return ", ".join(
            f"{name} {kit.mean_and_error(results[name].curves[:, -1])}"
            if standard_errors
            else f"{name} {summaries[name]['mean']:z,.0f}"
            for name in sorted(summaries, key=lambda name: summaries[name]["mean"])
            if isinstance(results[name].learner, FullInformation) == full_information
        )

    bandits, others = ranked(False), ranked(True)
    band = "± and the band show one standard error of the mean" if standard_errors else kit.SPREAD
    apart = f" Not ranked with these: {others}." if bandits and others else ""
    if others:
        apart += " A learner that sees every arm in every round plays an easier game."
    against = ", against each round's best arm" if isinstance(world, Stochastic) and world.T else ""
    cut = f" Only the {MOST_ARMS} most pulled arms are shown." if world.K > MOST_ARMS else ""
    return figure, (
        f"Mean {score} of {len(first.pulls):,} runs after {kit.counted(first.T, 'round')}"
        f"{against}: {bandits or others}; {band}.{apart}{cut}"
    )
