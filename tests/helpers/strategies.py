"""Inputs for the property tests, which are seeded and quick."""

from hypothesis import settings, strategies
from hypothesis.extra.numpy import array_shapes, arrays

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

rates = strategies.floats(0.01, 5)
seeds = strategies.integers(0, 10**6)


def tables(largest=8):
    shapes = array_shapes(min_dims=2, max_dims=2, max_side=largest)
    return arrays(float, shapes, elements=strategies.floats(0, 1))
