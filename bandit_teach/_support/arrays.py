"""Names for arrays, and a seed's random streams."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Reals = Array | float


def floats(given: Any) -> Array:
    """As an array of floats. It is empty if they are not numbers, so a check of its shape fails."""
    try:
        return np.asarray(given, float)
    except (TypeError, ValueError):
        return np.empty(0)


def generators(seed: int) -> list[np.random.Generator]:
    """Separate streams: for rewards, for drawing arms, for a learner's `rng`, and for problems."""
    streams = np.random.SeedSequence(seed).spawn(4)
    return [np.random.Generator(np.random.SFC64(stream)) for stream in streams]
