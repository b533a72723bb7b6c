"""Running a hand-in in two processes. It needs the extra `homework`.

`examiner` runs the instructor's cells, and alone decides the marks. It starts `student` inside the
system's sandbox (`walls`), and asks it for the answers (`remote`), which come as data (`answers`).
"""

import os
import sys
from typing import IO

from .._support.shipped import PACKAGE

CELLS_OF_TIME, CELLS_OF_OUTPUT = 20, 5  # a notebook may use as much as this many cells may
# Linear algebra on one thread: a thread for each core would use up the limits on a large machine.
FEW_THREADS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def python(module: str) -> list[str]:
    """The command that runs one of these modules, from this very copy of the course."""
    code = f"""if True:
        import gc, sys
        gc.disable()  # importing makes no garbage, and is quicker so
        sys.path.insert(0, {str(PACKAGE.resolve().parent)!r})
        from {__name__}.{module} import main
        del sys.path[0]
        gc.freeze(), gc.enable(), main()"""
    return [sys.executable, "-P", "-c", code]


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take standard input and output away from the cells, which might read or write them."""
    pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return pipes
