"""Compile a learner's loop, or load it from disk."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.event import install_recorder

from ..simulation.loop import Block, Record, Rules, Tally
from . import translate
from .arithmetic import Pipeline
from .source import Source


def load(source: Source, state: Any) -> Callable[..., None]:
    """A function that does what `loop.play` does."""

    def values(state: Any) -> tuple[Any, ...]:
        return tuple(getattr(state, name) for name in source.attributes)

    def play(state: Any, *rest: Any) -> None:
        new = dispatcher.get_overload(signature)(values(state), rest)  # it takes any strides
        vars(state).update(zip(source.attributes, new, strict=True))

    signature = numba.typeof(values(state)), numba.types.Tuple(_argument_types(state.uses_rng))
    entry = translate.entry_point(source, signature[0])
    options: Any = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    options["pipeline_class"] = Pipeline
    ours = source.is_built_in
    dispatcher = numba.njit(entry, cache=ours, boundscheck=not ours, **options)
    try:
        # On another thread, away from Ctrl-C, which numba does not expect.
        with install_recorder("numba:compile") as recorder, ThreadPoolExecutor(1) as pool:
            pool.submit(dispatcher.compile, signature).result()
        for _, event in recorder.buffer if not ours else ():
            translate.refuse_rounding(event.data["dispatcher"])
    except Exception:
        for file in on_disk(source):  # it may be damaged, so let the next process start afresh
            with suppress(OSError):
                file.unlink()
        raise
    return play


def on_disk(source: Source) -> list[Path]:
    folder = numba.njit(translate.entry_point, cache=True).stats.cache_path
    return list(Path(str(folder)).glob(f"*.{source.key}-*.nb?"))


def _argument_types(uses_rng: bool) -> list[Any]:
    row, table, rounds = np.zeros(2), np.zeros((2, 2)), np.zeros(2, np.int64)
    means = np.broadcast_to(row, (2, 2, 2))
    return [
        numba.typeof(example)
        for example in (
            Block(1, means, means, table, table),
            Rules(False, False, 0, 1),
            Tally(table, table, row, table, table.astype(np.int64), table, table),
            Record(rounds, table, table.astype(np.int16), row, table, row.astype(bool)),
            0,
            np.random.default_rng(0) if uses_rng else None,
        )
    ]
