"""The docstrings' examples start as a lesson does."""

import os

import numpy as np
import pytest

import bandit_teach as bt

# For the notebooks' kernels: on a busy machine a progress bar would count as an output.
# This process has imported tqdm already, so its own bars stay on.
os.environ["TQDM_DISABLE"] = "1"


@pytest.fixture(autouse=True, scope="session")
def _lesson_imports(doctest_namespace):
    doctest_namespace.update(np=np, bt=bt)
