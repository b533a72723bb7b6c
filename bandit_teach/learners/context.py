"""Check the advice and the features that the learners with context are given."""

from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, fits_in_memory, show, whole

MAX_FEATURES = 1000


def read_advice(given: Any) -> Array:
    advice = _read(given, "advice", "rounds × experts × arms", (3,))
    ones = np.ones(advice.shape[2])  # a product sums short rows much faster than `sum` does
    is_wrong = (np.minimum(advice, 0) @ ones < 0) | (abs(advice @ ones - 1) > 1e-6)
    if is_wrong.any():
        t, n = np.argwhere(is_wrong)[0]
        raise InputError(
            "advice must be rounds × experts × arms, and sum to 1 over the arms. "
            f"But in round {t + 1:,}, expert {n + 1:,} gives {show(advice[t, n].tolist())}."
        )
    return advice


def read_features(given: Any, ridge: float) -> Array:
    features = _read(given, "features", "arms × d, or rounds × arms × d", (2, 3))
    whole("The number of features d", features.shape[-1], 1, MAX_FEATURES)
    if (largest := abs(features).max()) > (limit := 1e6 * ridge**0.5):
        raise InputError(
            f"With ridge={ridge:g}, a feature may be as large as {limit:g}, not {largest:g}. "
            "Divide each feature by its usual size."
        )
    return features


def check_arms(what: str, arms: int, K: int) -> None:
    if arms != K:
        form = "rounds × experts × arms" if what == "advice" else "(rounds ×) arms × d"
        raise InputError(f"The game has {K:,} arms, but `{what}`, read as {form}, has {arms:,}.")


def _read(given: Any, what: str, form: str, axes: tuple[int, ...]) -> Array:
    """A copy that cannot be changed."""
    fits_in_memory(f"`{what}`", int(np.prod(getattr(given, "shape", 1))))
    is_fixed = isinstance(given, np.ndarray) and given.base is None and not given.flags.writeable
    try:
        array = np.array(given, float, order="C", copy=None if is_fixed else True)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers, as {form}, not {show(given)}.") from None
    fits_in_memory(f"`{what}`", array.size)
    if array.ndim not in axes or not array.size:
        raise InputError(f"{what} must be {form}, not an array of shape {array.shape}.")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0]
        raise InputError(f"{what} must be finite, but {what}{place.tolist()} is {array[*place]}.")
    array.setflags(write=False)
    return array
