"""The optional accelerator. It runs the same lines as NumPy, and the course works without it.

A job is compiled if it is long enough to repay getting its loop ready: any job once the loop is
loaded, 1,000 rounds if it is on disk, and 100,000 if it has yet to be compiled. A panel loads a
loop that is on disk as it opens, so that no move of a slider has to wait for that.
"""

import importlib.util
import logging
import os
import re
import threading
from collections.abc import Callable
from functools import cache

from .._support.checks import InputError
from ..learners import is_built_in
from ..learners.state import InPlay
from .source import source_of

_WORTH_LOADING, _WORTH_COMPILING = 1_000, 100_000
_CELLS_PER_ROUND = 4_000  # so many arms × runs cost NumPy about as much as one more round

_loaded: dict[str, Callable[..., None]] = {}
_lock = threading.Lock()
_works = importlib.util.find_spec("numba") is not None


def available() -> bool:
    return _works and _forced_path() != "numpy"


def compiled(
    loop: Callable[..., None], learner: InPlay, T: int, in_panel: bool
) -> Callable[..., None] | None:
    """A compiled version of a loop for this learner, or None to play in NumPy."""
    global _works
    K, runs = learner.shape
    rounds = T * (1 + K * runs / _CELLS_PER_ROUND)
    # numba gives some right code another meaning, so it gets only what our tests compare.
    if not available() or not is_built_in(type(learner.state)):
        return None
    must = rounds >= _WORTH_COMPILING or _forced_path() == "compiled"
    may = must or in_panel or rounds >= _WORTH_LOADING
    if not (may or _loaded):
        return None
    try:
        source = source_of(loop, learner.state)
        if may and source.key not in _loaded:
            with _lock:
                from .loading import load, on_disk

                if _works and source.key not in _loaded and (on_disk(source) or must):
                    _loaded[source.key] = load(source, learner.state)
        return _loaded.get(source.key)
    except Exception as error:  # whatever it is, NumPy gives the same results
        if _works:
            _works = False
            logging.getLogger("bandit_teach").warning(
                f"numba failed ({_cause(error)}). The course carries on in NumPy, with the same "
                "results; long games will be slower."
            )
        return None


def _cause(error: Exception) -> str:
    """One line of numba's long report: its innermost complaint."""
    text = re.sub(r"\x1b\[\d+m", "", str(error)).rpartition("Failed in nopython mode pipeline")[2]
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("(step")] or [""]
    lines = lines[: 2 if lines[0].endswith(":") else 1]
    return f"{type(error).__name__}: {' '.join(lines)}"


@cache
def warm_up() -> None:
    """Have every learner compiled to disk, by another process: here it would hold up the reader."""
    if available():
        from .background import supervise

        threading.Thread(target=supervise, daemon=True).start()


def _forced_path() -> str:
    path = os.environ.get("BANDIT_TEACH_PATH", "")
    if path not in ("", "numpy", "compiled"):
        raise InputError(f"BANDIT_TEACH_PATH must be 'numpy' or 'compiled', not {path!r}.")
    return path
