"""One call that plays any learners over the values of one parameter."""

import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._support.checks import InputError, show, whole
from ..learners import Learner
from ..simulation import progress, show_progress, simulate
from . import kit
from .comparison import Experiment, as_environment, distinct, labelled, marked, summary
from .kit.figure import short
from .kit.styles import side_by_side

MOST_VALUES = 1000


class _Point(NamedTuple):
    """What one learner did at one value."""

    label: str
    learner: Learner
    regret: str  # which kind
    numbers: dict[str, float]


def sweep(
    game: Callable[[Any], tuple[Any, ...]],
    values: Iterable[Any],
    runs: int = 100,
    seed: int = 0,
    log_x: bool = False,
    log_y: bool = False,
) -> Experiment:
    """Play a game at each value of one parameter, and plot each learner's mean regret against it.

    Parameters
    ----------
    game : function
        For one value, it returns what `compare` takes: the learners, the environment and T. The
        axis is named after its parameter. Return the learners in the same order at every value.
    values : list or array
        Up to 1,000 numbers, or other values such as names, which are then spaced evenly.
    runs, seed : int
        As for `compare`. Every game has this same seed.
    log_x, log_y : bool
        Whether the axis of the values, or of the regret, is logarithmic.

    Returns
    -------
    Experiment
        A panel. Its `table` is a DataFrame with a row for each value and learner, and `plots[0]`
        is a plotly figure.

    Examples
    --------
    >>> def game(m):
    ...     return [bt.ExploreThenCommit(m)], bt.Bernoulli([1, 0]), 100
    >>> sweep(game, [5, 20]).table[["m", "learner", "mean"]]
        m              learner  mean
    0   5  explore-then-commit   5.0
    1  20  explore-then-commit  20.0
    """
    if not callable(game) or not inspect.signature(game).parameters:
        raise InputError(f"game must be a function of one value, not {show(game)}.")
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"values must be a list, such as [0.1, 0.2, 0.4], not {show(values)}.")
    axis = next(iter(inspect.signature(game).parameters))
    values = list(islice(values, MOST_VALUES + 1))
    if not 1 <= len(values) <= MOST_VALUES:
        raise InputError(f"A sweep needs from 1 to {MOST_VALUES:,} values.")
    if log_x and (unfit := [x for x in values if not (_is_number(x) and x > 0)]):
        raise InputError(f"With log_x, every value must be a number above 0, not {show(unfit[0])}.")
    runs = whole("runs", runs, 2)  # one run has no standard error

    played: list[list[_Point]] = []
    with progress(len(values)) as bar:
        quiet = show_progress.set(False)  # one bar for all the games
        try:
            for value in values:  # each game is played before the next is made, as in a plain loop
                players, world, T = _checked(game(value), played[0] if played else [])
                bar.total, bar.unit, bar.unit_scale = len(values) * len(players), " games", False
                played.append([])
                for label, learner in players:
                    result = simulate(learner, world, T, runs, seed, rounds=T and [T])
                    regret = "pseudo-regret" if hasattr(result, "pseudo_regret") else "regret"
                    played[-1].append(_Point(label, learner, regret, summary(result)))
                    bar.update()
        except Exception as error:
            error.add_note(f"This happened at {axis} = {show(value)}.")
            raise
        finally:
            show_progress.reset(quiet)

    lines = list(zip(*played, strict=True))
    names = distinct([_common([point.label for point in line]) for line in lines])
    column = f"{axis} (value)" if axis in ("learner", *played[0][0].numbers) else axis
    rows = [
        {column: value, "learner": name, **point.numbers}
        for value, points in zip(values, played, strict=True)
        for name, point in zip(names, points, strict=True)
    ]
    regret = " or ".join(sorted({point.regret for point in lines[0]}))
    figure = kit.Figure(380)
    plot = figure.plot(axis, f"mean {regret}", log_x=log_x, log_y=log_y)
    words = _draw(plot, axis, values, dict(zip(names, lines, strict=True)))
    words = f"Each point is the mean of {runs:,} runs ± one standard error. {words}"
    if log_y and min(row["mean"] for row in rows) <= 0:
        words += " A mean of 0 or less has no place on the logarithmic axis: see the table."
    return Experiment(f"How does the {regret} depend on {axis}?", (figure, words), rows)


def _checked(made: Any, first: list[_Point]) -> tuple[list[tuple[str, Learner]], Any, Any]:
    """A game's labelled learners, in the order that they had at the first value; its world; T."""
    if not isinstance(made, tuple | list) or len(made) not in (2, 3):
        raise InputError(f"game must return learners, environment, T, not {show(made)}.")
    learners, environment, T = (*made, None)[:3]
    players, order = list(zip(*labelled(learners), strict=True)), [point.label for point in first]
    if first and len(players) != len(first):
        raise InputError(f"game must always return {kit.counted(len(first), 'learner')}.")
    if isinstance(learners, Mapping) and {*dict(players)} == {*order}:
        players.sort(key=lambda player: order.index(player[0]))
    return players, as_environment(environment), None if T is None else whole("T", T)


def _common(labels: list[str]) -> str:
    """One name for a learner whose label changes: "m = 5" and "m = 20" give "m = …"."""
    parts = [re.split(r"(-?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?)", label) for label in labels]
    if any(each[::2] != parts[0][::2] for each in parts):  # they differ in more than numbers
        return short(" / ".join(dict.fromkeys(labels)), 60)
    return "".join(same[0] if len({*same}) == 1 else "…" for same in zip(*parts, strict=True))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _draw(plot: kit.Plot, axis: str, values: list[Any], lines: dict[str, Any]) -> str:
    """Draw a line for each learner, and say where each is lowest and highest."""
    if all(map(_is_number, values)):
        x, shown = np.array(values, float), [kit.exact(float(value)) for value in values]
    else:
        x, shown = np.arange(len(values)), [str(getattr(v, "__name__", v)) for v in values]
        plot.name_ticks(shown)
    for each in (plot.x, plot.y):  # no fixed ticks or range, so that a reader can add to the plot
        each.update(dtick=None, nticks=4 if each["type"] == "log" else 0)
    plot.y["rangemode"] = "tozero"
    order, words = np.argsort(x, kind="stable"), []
    styles = side_by_side([line[0].learner.name for line in lines.values()])
    for (name, line), style in zip(lines.items(), styles, strict=True):
        name = marked(name, line[0].learner)
        mean, error = np.array([(p.numbers["mean"], p.numbers["standard error"]) for p in line]).T
        plot.points(x[order], mean[order], name, style, 7, error[order])
        look = {"color": style.colour, "dash": style.dash, "width": 2}
        plot.figure.traces[-1].update(mode="lines+markers", line=look)
        low, high = (f"{mean[i]:z,.1f} ± {error[i]:,.1f}" for i in (mean.argmin(), mean.argmax()))
        at_low, at_high = (f"at {axis} = {shown[i]}" for i in (mean.argmin(), mean.argmax()))
        ends = f"lowest {at_low} ({low}) and highest {at_high} ({high})"
        words.append(f"For {name}, it is {ends if np.ptp(mean) else f'{low} at every value'}.")
    return " ".join(words)
