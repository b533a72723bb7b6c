"""The docstrings' examples start as a lesson does."""

import os

import numpy as np
import pytest

import bandit_teach as bt


def pytest_collection_finish():
    """Turn off the kernels' progress bars, which on a busy machine would count as output."""
    os.environ["TQDM_DISABLE"] = "1"  # this process has read it already, and keeps its own


@pytest.fixture(autouse=True, scope="session")
def _lesson_imports(doctest_namespace):
    doctest_namespace.update(np=np, bt=bt)
