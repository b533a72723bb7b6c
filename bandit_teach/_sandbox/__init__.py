"""Running a hand-in in two processes. It needs the extra `homework`.

`examiner` runs the instructor's cells, and alone decides the marks. It starts `student` inside the
system's sandbox (`walls`), and asks it for the answers (`channel`), which come as data (`answers`).
"""

import os
import sys

CELLS_OF_TIME, CELLS_OF_OUTPUT = 20, 5  # a notebook may use as much as this many cells may
# Linear algebra on one thread: a thread for each core would use up the limits on a large machine.
FEW_THREADS = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def python(module: str) -> list[str]:
    """The command that runs one of these modules, from this very copy of the course."""
    code = f"""if True:
        import gc, sys
        gc.disable()  # importing makes no garbage, and is quicker so
        sys.path.insert(0, {os.path.dirname(PACKAGE)!r})
        from {__name__}.{module} import main
        del sys.path[0]
        gc.freeze(), gc.enable(), main()"""
    return [sys.executable, "-P", "-c", code]
