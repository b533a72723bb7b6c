"""`simulate` for many runs, and `trace` for one run with every round kept."""

from typing import Any

import numpy as np

from .._support.arrays import Array, generators
from .._support.checks import MAX_ROUNDS, fits_in_memory, show, whole
from ..environments import Adversary, Environment, Gaussian, Stochastic
from ..learners import FullInformation, Learner, as_learner
from .game import Game, progress, show_progress
from .rehearsal import rehearse
from .results import Run, Runs

__all__ = ["Game", "Run", "Runs", "progress", "rehearse", "show_progress", "simulate", "trace"]


def simulate(
    learner: Any,
    environment: Any,
    T: int | None = None,
    runs: int = 1,
    seed: int = 0,
    delay: int = 0,
    batch: int = 1,
) -> Runs:
    """Play many independent runs of a game.

    Parameters
    ----------
    learner
        One such as `UCB()`; your own `Learner`, `IndexRule` or `WeightRule`; or a class or other
        callable of `(K, rng)` that gives a player with `choose(t)` and `learn(arm, reward)`.
    environment
        A `LossTable`, `Bernoulli`, `Gaussian` or `Adversary`. Or a function that makes one from a
        NumPy generator, which gives each run a new problem of the same kind and K.
    T : int, optional
        The number of rounds. It defaults to the rows of a table of losses or of means.
    runs : int
    seed : int
        Under one seed, and with as many runs, all bandit learners meet the same problems, and
        get the same reward when they pull the same arm in the same round.
    delay : int
        Round t's feedback is due after round t + delay.
    batch : int
        The feedback that is due arrives only after every `batch`-th round.

    Returns
    -------
    Runs

    Examples
    --------
    >>> runs = bt.simulate(bt.UCB(), bt.Bernoulli([0.5, 0.4, 0.3]), T=100, runs=20)
    >>> runs.pseudo_regret.shape, runs.pulls.shape
    ((20,), (20, 3))
    >>> def ten_arms(rng):
    ...     return bt.Gaussian(rng.normal(size=10))
    >>> runs = bt.simulate(bt.EpsilonGreedy(0.1, initial=0), ten_arms, T=500, runs=200)
    >>> print(runs.best_arm_share[-1] > 0.6)
    True
    """
    learner, T, seed = checked_game(learner, _problems(environment, 1, seed)[0], T, seed)
    runs = whole("runs", runs)
    return simulate_at(checkpoints(T), learner, environment, runs, seed, delay, batch)


def simulate_at(
    rounds: Array,
    learner: Learner,
    environment: Any,
    runs: int,
    seed: int,
    delay: int = 0,
    batch: int = 1,
) -> Runs:
    """`simulate` for a checked game, keeping the curves at these rounds. The last is T."""
    T, first = int(rounds[-1]), _problems(environment, 1, seed)[0]
    delay, batch = _checked_lateness(learner, T, runs, delay, batch)
    own_table = (getattr(first, "T", None) or 0) * first.K * (first is not environment)
    fits_in_memory(f"Simulating {runs:,} runs", runs * (len(rounds) + 6 * first.K + own_table))
    problems = _problems(environment, runs, seed)
    for problem in problems[1:]:
        checked_game(learner, problem, T, seed)
    pulls_arms, stochastic = not isinstance(learner, FullInformation), isinstance(first, Stochastic)
    distinct = runs if pulls_arms or stochastic else len(problems)  # or nothing is random

    rehearse(learner, first.K, T)
    game = Game(learner, problems, T, distinct, seed, delay, batch)
    record, world, copies = game.play(rounds), game.world, runs // distinct
    curves = (record.cost - world.least_cost(rounds)).T.repeat(copies, axis=0)
    share = reward = None
    if pulls_arms:
        pulled = np.arange(len(rounds))[:, None], record.arms, np.arange(runs) % len(problems)
        share = world.best_arms(rounds)[pulled].mean(axis=1)
        reward = world.means_in(rounds)[pulled].mean(axis=1) if stochastic else None
    pulls = game.pulls().repeat(copies, axis=0)
    return Runs(learner, environment, T, pulls, rounds, curves, share, reward, stochastic)


def trace(
    learner: Any,
    environment: Any,
    T: int | None = None,
    seed: int = 0,
    delay: int = 0,
    batch: int = 1,
) -> Run:
    """Play one run and keep every round. It is the run that `simulate` plays with `runs=1`.

    Parameters
    ----------
    learner, environment, T, seed, delay, batch
        As for `simulate`.

    Returns
    -------
    Run

    Examples
    --------
    >>> run = bt.trace(bt.EXP3(), bt.LossTable([[0, 1]] * 50))
    >>> run.arms.shape, run.weights[0]
    ((50,), array([0.5, 0.5]))
    """
    (problem,) = _problems(environment, 1, seed)
    learner, T, seed = checked_game(learner, problem, T, seed)
    fits_in_memory(f"Tracing {T:,} rounds", T * problem.K)
    late = _checked_lateness(learner, T, 1, delay, batch)
    rehearse(learner, problem.K, T)
    game, rounds = Game(learner, [problem], T, 1, seed, *late), np.arange(1, T + 1)
    record = game.play(rounds)
    curve = (record.cost - game.world.least_cost(rounds))[:, 0]
    arms = None if isinstance(learner, FullInformation) else record.arms[:, 0].astype(int)
    scores = record.scores, bool(record.are_weights[0])
    return Run(learner, problem, T, game.pulls()[0], curve, arms, record.observed, *scores, late)


def checked_game(
    learner: Any, environment: Environment, T: int | None, seed: int
) -> tuple[Learner, int, int]:
    """The learner, T and seed of a game that makes sense."""
    learner = as_learner(learner)
    if not isinstance(environment, Environment):
        raise ValueError(
            "The environment must be an Adversary, LossTable, Bernoulli or Gaussian, "
            f"not {show(environment)}."
        )
    if learner.needs_bounded and isinstance(environment, Gaussian):
        raise ValueError(
            f"{learner.name} needs rewards or losses in [0, 1], and Gaussian rewards are "
            "unbounded. Use Bernoulli arms, or UCB or GaussianThompson."
        )
    if isinstance(learner, FullInformation) and isinstance(environment, Adversary):
        raise ValueError(
            f"{learner.name} pulls no arms for an Adversary to watch. Use a LossTable, or a "
            "bandit learner such as EXP3."
        )
    if rows := getattr(environment, "T", None):
        T = whole("On this table, T", rows if T is None else T, 1, rows)
    elif T is None and learner.last_round is None:
        raise ValueError("These arms never run out: give the number of rounds, as in T=1000.")
    T = whole("T", learner.last_round or 0 if T is None else T, 1, MAX_ROUNDS)
    if (learner.last_round or T) < T:
        raise ValueError(
            f"The game has {T:,} rounds, but {learner.name} was given only {learner.last_round:,}."
        )
    return learner, T, whole("seed", seed, 0)


def checkpoints(T: int) -> Array:
    """Rounds that draw a smooth curve on a linear axis and on a logarithmic one."""
    both = np.concatenate([np.linspace(0, T, 201)[1:], np.geomspace(1, T, 60)])
    return np.unique(np.maximum(1, both.round().astype(np.int64)))


def _checked_lateness(
    learner: Learner, T: int, runs: int, delay: int, batch: int
) -> tuple[int, int]:
    # Feedback that is later than the end of the game never comes, however late it is.
    delay, batch = min(whole("delay", delay, 0), T), min(whole("batch", batch), T + 1)
    if isinstance(learner, FullInformation) and (delay, batch) != (0, 1):
        raise ValueError(
            f"delay and batch are for bandit learners such as EXP3, not {learner.name}."
        )
    if delay + batch > 1:
        fits_in_memory("The feedback that is waiting", 3 * (runs + 16) * min(T, delay + batch))
    return delay, batch


def _problems(environment: Any, runs: int, seed: int) -> list[Any]:
    """The one environment; or, from a function, a new one for each run."""
    if not callable(environment) or isinstance(environment, type):
        return [environment]
    rng = generators(whole("seed", seed, 0))[3]
    try:
        problems = [environment(rng) for _ in range(runs)]
    except TypeError as error:
        error.add_note(
            "A function in place of the environment is called with a random generator, and makes "
            "a problem. For one that watches the pulls, pass Adversary(function, K)."
        )
        raise
    for problem in problems[1:]:
        if _form(problem) != _form(problems[0]):
            raise ValueError(
                "Every run's problem must be of the same kind, with as many arms, but the function "
                f"made {show(problems[0])} and then {show(problem)}."
            )
    return problems


def _form(problem: Any) -> tuple[Any, ...]:
    return type(problem), problem.K, getattr(problem, "T", None) is None
