"""`simulate` for many runs, and `trace` for one run with every round kept."""

from collections.abc import Iterator
from operator import length_hint
from typing import Any

import numpy as np

from .._support.arrays import Array, generators
from .._support.checks import MAX_CELLS, MAX_ROUNDS, InputError, fits_in_memory, show, whole
from ..environments import Adversary, Environment, Stochastic, check_bounded
from ..learners import UCB, FullInformation, Learner, as_learner
from ..learners.state import OFFERED
from .game import Game, progress, show_progress
from .results import Run, Runs

__all__ = ["Game", "Run", "Runs", "progress", "show_progress", "simulate", "trace"]


def simulate(
    learner: Any,
    environment: Any,
    T: int | None = None,
    runs: int = 1,
    seed: int = 0,
    delay: int = 0,
    batch: int = 1,
    rounds: Any = None,
) -> Runs:
    """Play many independent runs of a game. The result is a `Runs`.

    Parameters
    ----------
    learner
        One such as `UCB()`; your own `Learner`, `IndexRule` or `WeightRule`; or a class or other
        callable of `(K, rng)` that gives a player with `choose(t)` and `learn(arm, reward)`.
    environment
        A `LossTable`, `Bernoulli`, `Gaussian`, `Distributions` or `Adversary`. Or a function that
        makes one from a NumPy generator, which gives each run a new problem of the same kind and K.
    T : int, optional
        The number of rounds. It defaults to the rows of a table of losses or of means, and
        otherwise to the largest of `rounds`.
    runs : int
    seed : int
        Under one seed, and with as many runs, all bandit learners meet the same problems, and
        get the same reward when they pull the same arm in the same round.
    delay : int
        Round t's feedback is due after round t + delay.
    batch : int
        The feedback that is due arrives only after every `batch`-th round.
    rounds : list or range, optional
        The rounds, from 1 to T, at which the curves are kept. They change no pull. The default
        rounds are unevenly spaced, so the mean of a curve over them is not its average over time.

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
    first = _problems(environment, 1, _problem_stream(seed))[0]
    asked = None if rounds is None else _checked_rounds(rounds)
    if T is None and asked is not None:
        T = getattr(first, "T", None) or as_learner(learner).last_round or int(asked.max())
    learner, T, seed = checked_game(learner, first, T, seed)
    runs, asked = whole("runs", runs), checkpoints(T) if asked is None else asked
    whole("Each of `rounds`", asked.max(), 1, T)
    late = _checked_lateness(learner, T, runs, delay, batch)
    fits_in_memory(f"Simulating {runs:,} runs", runs * (len(asked) + 6 * first.K))
    fits_in_memory(f"Keeping {len(asked):,} rounds", len(asked) * first.K)

    kept, places = np.unique(np.append(asked, T), return_inverse=True)
    groups = _groups(environment, first, T, runs, seed)
    played = (_play(learner, kept, late, *group) for group in groups)
    pulls, curves, best, rewards = zip(*played, strict=True)
    all_curves, places, stochastic = np.vstack(curves), places[:-1], isinstance(first, Stochastic)
    share, reward = (None if x[0] is None else np.sum(x, 0)[places] / runs for x in (best, rewards))
    at_end = np.vstack(pulls), all_curves[:, -1].copy(), stochastic
    return Runs(learner, environment, T, *at_end, asked, all_curves[:, places], share, reward)


def _groups(
    environment: Any, first: Any, T: int, runs: int, seed: int
) -> Iterator[tuple[list[Any], int, int]]:
    """Problems, runs and a seed. If each run has a table, they come as many at a time as fit."""
    size, rng = runs, _problem_stream(seed)
    if first is not environment and getattr(first, "T", None):
        size = max(1, MAX_CELLS // (len(checkpoints(T)) + (6 + first.T) * first.K))
    for group, done in enumerate(range(0, runs, size)):
        count = min(size, runs - done)
        yield _problems(environment, count, rng, first), count, seed + (group << 128)


def _play(
    learner: Learner,
    rounds: Array,
    late: tuple[int, int],
    problems: list[Any],
    runs: int,
    seed: int,
) -> tuple[Array, Array, Any, Any]:
    """Pulls and curves. And, summed over the runs: whether the arm pulled is best, and its mean."""
    T, stochastic = int(rounds[-1]), isinstance(problems[0], Stochastic)
    for problem in problems:
        checked_game(learner, problem, T, seed)
    pulls_arms = not isinstance(learner, FullInformation)
    distinct = runs if pulls_arms or stochastic else len(problems)  # or nothing is random
    game = Game(learner, problems, T, distinct, seed, *late)
    record, world, copies = game.play(rounds), game.world, runs // distinct
    curves = (record.cost - world.least_cost(rounds)).T.repeat(copies, axis=0)
    judged = world.judge(rounds, record.arms) if pulls_arms else (None, None)
    best, reward = (None if each is None else each.sum(axis=1) for each in judged)
    return game.pulls().repeat(copies, axis=0), curves, best, reward


def trace(
    learner: Any,
    environment: Any,
    T: int | None = None,
    seed: int = 0,
    delay: int = 0,
    batch: int = 1,
) -> Run:
    """Play one run and keep every round. It is the run that `simulate` plays with `runs=1`.

    The parameters are those of `simulate`, and the result is a `Run`.

    Examples
    --------
    >>> run = bt.trace(bt.EXP3(), bt.LossTable([[0, 1]] * 50))
    >>> run.arms.shape, run.weights[0]
    ((50,), array([0.5, 0.5]))
    """
    (problem,) = _problems(environment, 1, _problem_stream(seed))
    learner, T, seed = checked_game(learner, problem, T, seed)
    fits_in_memory(f"Tracing {T:,} rounds", T * problem.K)
    late = _checked_lateness(learner, T, 1, delay, batch)
    game, rounds = Game(learner, [problem], T, 1, seed, *late), np.arange(1, T + 1)
    record = game.play(rounds)
    curve = (record.cost - game.world.least_cost(rounds))[:, 0]
    arms = None if isinstance(learner, FullInformation) else record.arms[:, 0].astype(int)
    is_ucb = all(getattr(type(learner), name) is getattr(UCB, name) for name in OFFERED)
    alpha = game.parts[0].learner.state.alpha if is_ucb else None
    seen = arms, record.observed, record.scores, bool(record.are_weights[0])
    regret, stochastic = float(curve[-1]), isinstance(problem, Stochastic)
    return Run(learner, problem, T, game.pulls()[0], regret, stochastic, curve, *seen, late, alpha)


def checked_game(
    learner: Any, environment: Environment, T: int | None, seed: int
) -> tuple[Learner, int, int]:
    """The learner, T and seed of a game that makes sense."""
    learner = as_learner(learner)
    if not isinstance(environment, Environment):
        raise InputError(
            "The environment must be an Adversary, LossTable, Bernoulli, Gaussian or "
            f"Distributions, not {show(environment)}."
        )
    if learner.needs_bounded:
        check_bounded(environment, learner.name, "UCB or GaussianThompson")
    if isinstance(learner, FullInformation) and isinstance(environment, Adversary):
        raise InputError(
            f"{learner.name} pulls no arms for an Adversary to watch. Use a LossTable, or a "
            "bandit learner such as EXP3."
        )
    if rows := getattr(environment, "T", None):
        T = whole("On this table, T", rows if T is None else T, 1, rows)
    elif T is None and learner.last_round is None:
        raise InputError("These arms never run out: give the number of rounds, as in T=1000.")
    T = whole("T", learner.last_round or 0 if T is None else T, 1, MAX_ROUNDS)
    if (learner.last_round or T) < T:
        raise InputError(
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
        raise InputError(
            f"delay and batch are for bandit learners such as EXP3, not {learner.name}."
        )
    if delay + batch > 1:
        fits_in_memory("The feedback that is waiting", 3 * (runs + 16) * min(T, delay + batch))
    return delay, batch


def _checked_rounds(rounds: Any) -> Array:
    fits_in_memory("`rounds`", length_hint(rounds))
    given = np.asarray(rounds)
    if given.ndim != 1 or not given.size or given.dtype.kind not in "iuf":
        raise InputError(f"rounds must be a list such as [10, 100] or a range, not {show(rounds)}.")
    if not (is_round := (given >= 1) & (given <= MAX_ROUNDS) & (given == given.round())).all():
        whole("Each of `rounds`", given[~is_round][0], 1, MAX_ROUNDS)
    return given.astype(np.int64)


def _problem_stream(seed: int) -> np.random.Generator:
    return generators(whole("seed", seed, 0))[3]


def _problems(environment: Any, runs: int, rng: Any, like: Any = None) -> list[Any]:
    """The one environment; or, from a function, a new one for each run, of the form of `like`."""
    if not callable(environment) or isinstance(environment, type):
        return [environment]
    try:
        problems = [environment(rng) for _ in range(runs)]
    except TypeError as error:
        error.add_note(
            "A function in place of the environment is called with a random generator, and makes "
            "a problem. For one that watches the pulls, pass Adversary(function, K)."
        )
        raise
    for problem in problems if like else ():
        if _form(problem) != _form(like):
            raise InputError(
                "Every run's problem must be of the same kind, with as many arms, but the function "
                f"made {show(like)} and then {show(problem)}."
            )
    return problems


def _form(problem: Any) -> tuple[Any, ...]:
    return type(problem), getattr(problem, "K", None), getattr(problem, "T", None) is None
