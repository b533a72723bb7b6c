"""What decides a compiled loop: the package's source, the machine, and the learner's attributes."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._support.shipped import PACKAGE


class Source(NamedTuple):
    key: str  # it changes if anything that is compiled changes
    loop: Callable[..., None]
    kind: Any  # the learner's class
    attributes: tuple[str, ...]  # those that `choose` and `learn` use


def source_of(loop: Callable[..., None], state: Any) -> Source:
    kind = type(state)
    used = {*kind.choose.__code__.co_names, *kind.learn.__code__.co_names}
    forms = {name: _form(value) for name, value in vars(state).items() if name in used}
    digest = hashlib.sha256(repr((package_stamp(), forms)).encode()).hexdigest()[:16]
    return Source(f"{loop.__name__}_{kind.__name__}_{digest}", loop, kind, tuple(forms))


@cache
def package_stamp() -> str:
    from llvmlite import binding

    folders = ("learners", "simulation", "_compiled")
    files = [PACKAGE / "primitives.py", *(f for x in folders for f in (PACKAGE / x).glob("*.py"))]
    # numba compiles again for another processor, and when the date of translate.py changes.
    processor = [binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()]
    processor += [os.environ.get(f"NUMBA_{x}") for x in ("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX")]
    date = Path(__file__).with_name("translate.py").stat().st_mtime
    stamps = version("numba"), sys.version, processor, date, [*map(Path.read_bytes, sorted(files))]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()


def _form(value: Any) -> Any:
    """What decides a value's type in numba."""
    if isinstance(value, np.ndarray):
        layout = "C" if value.flags.c_contiguous else value.flags.f_contiguous
        return value.dtype.str, value.ndim, layout, value.flags.writeable
    return type(value).__name__
