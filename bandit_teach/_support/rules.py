"""Call a rule that the reader wrote, and explain its mistakes."""

import inspect
import logging
import pickle
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array
from .checks import InputError, show
from .draws import SharedDraws, few_of

# Rounds in which we make sure that a rule treats each run on its own.
_TRIED_ALONE, _AUDIT_EVERY = (5, 20, 100), 50
# A random rule gives one answer this often, and another just as often, with a chance below 4⁻¹⁹.
_REPEATS = 20
# What NumPy says when code for single numbers meets arrays, and what the reader should do.
_ADVICE = {
    "can be converted to Python scalars|must be real number": (
        "use NumPy's functions, such as np.sqrt and np.log, in place of math's, float and int"
    ),
    "truth value of an array": (
        "use np.where(condition, a, b) in place of `if`, and np.maximum in place of max"
    ),
    "too many indices|could not be broadcast|could not broadcast|out of bounds for axis 1": (
        "give each array the shape (K, runs), reduce with axis=0, and use arm.number for the "
        "arms as numbers"
    ),
}


def explain(error: Exception, name: str, t: int) -> None:
    """Say where the reader's code failed. For a usual mistake, raise an error that names it."""
    for words, advice in _ADVICE.items():
        if re.search(words, str(error)):
            message = f"In round {t}, {name} failed: {str(error).strip().rstrip('.')}."
            raise InputError(f"{message} It works on many runs at once, so {advice}.") from error
    error.add_note(f"This happened in {name}, in round {t}.")


class CheckedRule:
    def __init__(
        self,
        function: Callable[..., Any],
        name: str,
        rng: np.random.Generator,
        gives_weights: bool = False,
    ) -> None:
        self.function, self.name, self.rng = function, name, rng
        self.gives_weights = gives_weights
        self.takes_rng = "rng" in inspect.signature(function).parameters
        self.told_of_rng = False

    def __call__(self, arrays: list[Array], t: int) -> Array:
        values = self._answer(arrays, t, self.rng)
        if t in _TRIED_ALONE:  # a game of one run must work too; this call draws from the seed
            self._answer([array[:, :1] for array in arrays], t, self.rng)
        if t in _TRIED_ALONE or t % _AUDIT_EVERY == 0:
            self._audit(arrays, t)
        return values

    def _audit(self, arrays: list[Array], t: int) -> None:
        """A few of the runs must get the same answer without the others."""
        (K, runs), before = arrays[0].shape, _global_state()
        few = few_of(runs, K)
        some, draws = [x[:, few] for x in arrays], SharedDraws(np.random.default_rng(t), runs, few)
        among, alone = self._answer(arrays, t, draws.leader), self._answer(some, t, draws.follower)
        if _global_state() != before and not self.told_of_rng:
            self.told_of_rng = True
            logging.getLogger("bandit_teach").warning(
                f"{self.name} draws from np.random, so the seed will not repeat its runs. Give it "
                "a last parameter named rng, and draw from that, as in rng.random(shape)."
            )
        if runs == 1 or not draws.are_in_step() or np.allclose(alone, among[:, few]):
            return
        # That is a mistake, unless the rule has random numbers from elsewhere. Then its answers
        # would differ between calls, or between runs that are alike.
        twins = [array[:, :1].repeat(runs, axis=1) for array in arrays]
        for _ in range(_REPEATS):
            draws = SharedDraws(np.random.default_rng(t), runs, few)
            steady = [(self._answer(arrays, t, draws.leader), among)]
            steady += [(self._answer(some, t, draws.follower), alone)]
            if not self.takes_rng:
                same = self._answer(twins, t, None)
                steady += [(same, same[:, :1])]
            if not all(np.allclose(*pair) for pair in steady):
                return
        raise self._fault(t, "mixed different runs", "each run's own answer: reduce with axis=0")

    def _answer(self, arrays: list[Array], t: int, rng: Any) -> Array:
        extra = {"rng": rng} if self.takes_rng else {}
        try:
            # Copies, so that a rule which works in place cannot corrupt the run.
            with np.errstate(all="ignore"):
                result = self.function(*(array.copy() for array in arrays), t, **extra)
        except Exception as error:
            explain(error, self.name, t)
            raise
        values, shape = np.asarray(result), arrays[0].shape
        if values.shape != shape or values.dtype.kind not in "biuf":
            got = f"shape {values.shape}" if values.ndim else show(result)
            raise self._fault(t, f"returned {got}", f"numbers of shape {shape}: arms × runs")
        if np.isnan(values).any():
            arm = np.argwhere(np.isnan(values))[0, 0] + 1
            raise self._fault(t, f"returned NaN for arm {arm}", "numbers: look for 0/0")
        values = values.astype(float)
        return self._weights(values, t) if self.gives_weights else values

    def _weights(self, values: Array, t: int) -> Array:
        totals = values.sum(axis=0)
        if values.min() < 0:
            raise self._fault(t, f"returned the weight {values.min():g}", "weights of at least 0")
        if not (np.isfinite(totals) & (totals > 0)).all():
            raise self._fault(
                t,
                "returned weights that sum to 0 or to infinity",
                "a positive, finite sum: subtract losses.min(axis=0) before exponentiating",
            )
        return values / totals

    def _fault(self, t: int, found: str, wanted: str) -> InputError:
        return InputError(f"In round {t}, {self.name} {found}. It must return {wanted}.")


def _global_state() -> bytes:
    return pickle.dumps(np.random.get_state())  # noqa: NPY002
