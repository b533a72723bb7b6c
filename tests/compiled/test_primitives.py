"""numba's versions of the primitives, and of arithmetic, give NumPy's results."""

import numpy as np
import pytest

from bandit_teach.primitives import argmax, exp, sample

numba = pytest.importorskip("numba")
pytestmark = pytest.mark.slow


def compiled(function):
    from bandit_teach._compiled.arithmetic import Pipeline

    return numba.njit(function, pipeline_class=Pipeline, error_model="numpy")


def test_choices_agree_with_ties_zeros_and_infinities():
    def choices(x, u):
        return argmax(np.log(x), u)[:2], sample(x + (x.sum(axis=0) == 0), u)[:2], (exp(-x[0]),)

    fast, rng = compiled(choices), np.random.default_rng(0)
    for K in 1, 2, 3, 40:
        x, u = rng.integers(3, size=(K, 200)) / 3, rng.random(200)
        with np.errstate(divide="ignore"):
            for ours, theirs in zip(fast(x, u), choices(x, u), strict=True):
                assert np.array_equal(ours, theirs)
    for row in range(3):
        x = np.array([[1.0], [3.0], [2.0]])
        x[row] = np.nan
        with pytest.raises(ValueError, match="NaN"):
            fast(x, np.zeros(1))


def test_arithmetic_on_tables_still_broadcasts_and_checks_shapes():
    def formula(x, y):
        return (x - y) * y / (x + y)

    fast, x = compiled(formula), np.random.default_rng(0).random((3, 5))
    for y in x + 1, x[:1] + 1, x[:, :1] + 1:
        assert np.array_equal(fast(x, y), formula(x, y))
    with pytest.raises((ValueError, AssertionError)):
        fast(x, x[:2])
