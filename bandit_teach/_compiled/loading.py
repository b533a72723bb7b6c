"""Compile a learner's loop, or load it from disk."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np

from ..simulation.log_loop import Rows, play_log
from ..simulation.loop import Block, Record, Rules, Tally
from . import translate
from .arithmetic import Pipeline
from .source import Source


def load(source: Source, state: Any) -> Callable[..., None]:
    """A function that does what the source's loop does."""

    def values(state: Any) -> tuple[Any, ...]:
        return tuple(getattr(state, name) for name in source.attributes)

    def play(learner: Any, *rest: Any) -> None:
        new = dispatcher.get_overload(signature)(values(learner.state), rest)  # any strides
        vars(learner.state).update(zip(source.attributes, new, strict=True))

    rng = np.random.default_rng(0) if state.uses_rng else None
    signature = numba.typeof(values(state)), numba.typeof((*_examples(source.loop), rng))
    options: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    entry = translate.entry_point(source, signature[0])
    dispatcher = numba.njit(entry, cache=True, pipeline_class=Pipeline, **options)
    try:
        with ThreadPoolExecutor(1) as pool:  # away from Ctrl-C, which numba does not expect
            pool.submit(dispatcher.compile, signature).result()
    except Exception:
        for file in on_disk(source):  # it may be damaged, so let the next process start afresh
            with suppress(OSError):
                file.unlink()
        raise
    return play


def on_disk(source: Source) -> list[Path]:
    """The loop's files in numba's cache."""
    folder = Path(str(numba.njit(translate.entry_point, cache=True).stats.cache_path))
    pattern = f"*.{source.key}-*.nb?"
    if not any(folder.glob(pattern)) and not numba.config.CACHE_DIR:  # type: ignore[attr-defined]
        # numba passes over a cache that it cannot write, such as that of a hub's install.
        for file in Path(__file__).with_name("__pycache__").glob(pattern):
            shutil.copyfile(file, folder / file.name)
    return list(folder.glob(pattern))


def _examples(loop: Callable[..., None]) -> tuple[Any, ...]:
    """Values of the types that a loop takes between the learner and the generator."""
    row, table, rounds = np.zeros(2), np.zeros((2, 2)), np.zeros(2, np.int64)
    if loop is play_log:
        shown, rewards = (np.frombuffer(x.tobytes(), x.dtype) for x in (rounds, row))  # read-only
        return Rows(shown, rewards, False, False), table, rounds, rounds
    means = np.broadcast_to(row, (2, 2, 2))
    return (
        Block(1, means, means, table, table),
        Rules(False, False, 0, 1),
        Tally(table, table, row, table, table.astype(np.int64), table, table),
        Record(rounds, table, table.astype(np.int16), row, table, row.astype(bool)),
        0,
    )
