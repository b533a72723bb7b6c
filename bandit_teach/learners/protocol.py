"""What every learner is: parameters, and the three methods `reset`, `choose` and `learn`."""

from typing import Any, ClassVar

from .._support.checks import InputError
from .player import Player
from .state import arguments


class Learner:
    """The base of every learner, and of fast ones of your own.

    Write the three methods below as if for one run. In fact they play many runs at once: `u`,
    `reward`, `loss` and `probability` have an entry for each run, and `array[arm]` picks each
    run's entry from an array of arms × runs. A method takes, by name, only what it needs.

    `reset(self, K, T, runs, rng)`
        Set up what the learner remembers. Every game calls this on a copy of the learner.
    `choose(self, t, u, rng)`
        Return `argmax(index, u)` or `sample(weights, u)`, from `bandit_teach.primitives`.
    `learn(self, t, arm, reward, loss, probability)`
        Take in the feedback on round t. The arm was chosen with this probability.

    A learner is an ordinary object, so you can call these yourself, and look at it in between.
    Yours plays in NumPy. A second copy of it plays two of the runs again, to check that no run
    depends on the others.

    Attributes
    ----------
    name : str
        For legends and messages. By default it is the name of the class.

    Examples
    --------
    >>> from bandit_teach.primitives import argmax, untried_first
    >>> class MyUCB(bt.Learner):
    ...     def __init__(self, alpha):
    ...         self.alpha = alpha
    ...     def reset(self, K, runs):
    ...         self.total, self.count = np.zeros((K, runs)), np.zeros((K, runs))
    ...     def choose(self, t, u):
    ...         index = self.total / self.count + np.sqrt(2 * self.alpha * np.log(t) / self.count)
    ...         return argmax(untried_first(index, self.count), u)
    ...     def learn(self, arm, reward):
    ...         self.total[arm] += reward
    ...         self.count[arm] += 1
    >>> bt.trace(MyUCB(alpha=1), bt.Bernoulli([1, 0]), T=100).pulls
    array([94,  6])
    """

    name: ClassVar[str]
    splits_runs: ClassVar[bool] = True  # among threads

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls) and isinstance(getattr(cls, "name", ""), str):
            cls.name = cls.__name__

    @property
    def learns_from(self) -> str:
        return "losses" if "loss" in arguments(type(self), "learn") else "rewards"

    @property
    def needs_bounded(self) -> bool:
        """Whether its feedback must lie in [0, 1]."""
        return self.learns_from == "losses"

    @property
    def uses_rng(self) -> bool:
        return "rng" in arguments(type(self), "choose")

    @property
    def uses_round(self) -> bool:
        """Whether `learn` must know which round its feedback belongs to."""
        return "t" in arguments(type(self), "learn")

    @property
    def last_round(self) -> int | None:
        """The round with which its advice or its features end, if they do."""
        return None

    def start(self, K: int, T: int | None = None, seed: int = 0) -> Player:
        """Make a player, for decisions taken one at a time.

        Parameters
        ----------
        K : int
            The number of arms.
        T : int, optional
            The number of rounds. It is needed only to tune η, and the player may go on past it.
        seed : int
            With prompt feedback, the player pulls the arms that `trace` pulls with this seed.

        Examples
        --------
        >>> player = bt.UCB().start(K=2)
        >>> for _ in range(100):
        ...     arm = player.choose()
        ...     player.learn(arm, reward=[0.1, 0.9][arm])
        >>> player.choose()
        1
        """
        return Player(self, K, T, seed)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in vars(self).items())})"


class FullInformation(Learner):
    """It sees every arm's loss. It chooses weights, not an arm, and pays the dot loss."""

    def start(self, K: int, T: int | None = None, seed: int = 0) -> Player:
        raise InputError(
            f"{self.name} sees every arm's loss and pulls none, so it has no player. "
            "For one arm at a time, use a bandit learner such as EXP3(eta=0.05)."
        )


def keep(learner: Learner, name: str, checked: Any) -> None:
    """Store a checked parameter in place of a NumPy number, which might overflow, or a list."""
    if type(getattr(learner, name)) not in (int, float):
        setattr(learner, name, checked)
