"""Imitate another system's C library, by changing the last bits of NumPy's exp and log.

IPython runs this file as a kernel starts, if PYTHONSTARTUP names it. The stored outputs must stay
the same: `PYTHONSTARTUP=$PWD/tools/nudge.py BANDIT_TEACH_PATH=numpy pytest notebooks`.
"""

import numpy as np

UNITS = 16  # in the last place. Real libraries differ by one, so this leaves a margin.


def nudged(function):
    def inexact(x, *arguments, **options):
        result = function(x, *arguments, **options)
        real = np.array(np.real(result))
        if real.dtype != np.float64:
            return result
        # Equal inputs still give equal results, and exp(0) is still 1, as in every library.
        direction = (real.view(np.int64) % 3 - 1) * (real != 1)
        return result * (1 + UNITS * np.finfo(float).eps * direction)

    return inexact


np.exp, np.log = nudged(np.exp), nudged(np.log)
