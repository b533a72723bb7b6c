"""Importance weighting: an unbiased estimate of every arm's loss, from the loss of one."""

from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, whole
from .._support.tables import check_fractions, read_row


def importance_weighted(weights: Any, losses: Any, arm: int) -> Array:
    """Estimate all K losses from one: loss / weight for the arm drawn, and 0 for the rest.

    Parameters
    ----------
    weights, losses : K numbers in [0, 1]
        The weights sum to 1. Of the losses, only the drawn arm's is used.
    arm : int
        The arm that was drawn, from 0.

    Examples
    --------
    >>> bt.importance_weighted([0.25, 0.75], [0.5, 0.9], arm=0)
    array([2., 0.])
    """
    weights, names = read_row(weights, None, "Weights")
    check_fractions(weights, names, "Weights")
    if abs(weights.sum() - 1) > 1e-6:
        raise InputError(f"Weights must sum to 1, not {weights.sum():g}.")
    losses, names = read_row(losses, None, "Losses in [0, 1]")
    check_fractions(losses, names, "Losses")
    if len(losses) != len(weights):
        raise InputError(f"There are {len(weights)} weights but {len(losses)} losses.")
    arm = whole("arm", arm, 0, len(weights) - 1)
    if weights[arm] == 0:
        raise InputError(f"{names[arm]} has weight 0, so it cannot have been drawn.")
    estimates = np.zeros(len(weights))
    estimates[arm] = losses[arm] / weights[arm]
    return estimates
