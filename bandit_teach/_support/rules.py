"""Call a rule that the reader wrote, and explain its mistakes."""

import inspect
import logging
import pickle
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array
from .checks import show

# Rounds in which we make sure that a rule treats each run on its own.
_AUDITED_ROUNDS = (5, 20, 100)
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
            raise ValueError(f"{message} It works on many runs at once, so {advice}.") from error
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
        values = self._answer(arrays, t)
        if t in _AUDITED_ROUNDS:
            self._audit(arrays, t, values)
        return values

    def _audit(self, arrays: list[Array], t: int, values: Array) -> None:
        first, before = [array[:, :1] for array in arrays], _global_state()
        alone = self._answer(first, t)
        if _global_state() != before and not self.told_of_rng:
            self.told_of_rng = True
            logging.getLogger("bandit_teach").warning(
                f"{self.name} draws from np.random, so the seed will not repeat its runs. Give it "
                "a last parameter named rng, and draw from that, as in rng.random(shape)."
            )
        if self.takes_rng or np.allclose(alone, values[:, :1]):
            return
        # The first run got another answer alone. That is a mistake, unless the rule is random.
        twins = [array.repeat(values.shape[1], axis=1) for array in first]
        for _ in range(_REPEATS):
            same = self._answer(twins, t)
            steady = [(self._answer(first, t), alone), (self._answer(arrays, t), values)]
            if not all(np.allclose(*pair) for pair in [*steady, (same, same[:, :1])]):
                return
        raise self._fault(t, "mixed different runs", "each run's own answer: reduce with axis=0")

    def _answer(self, arrays: list[Array], t: int) -> Array:
        extra = {"rng": self.rng} if self.takes_rng else {}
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

    def _fault(self, t: int, found: str, wanted: str) -> ValueError:
        return ValueError(f"In round {t}, {self.name} {found}. It must return {wanted}.")


def _global_state() -> bytes:
    return pickle.dumps(np.random.get_state())  # noqa: NPY002
