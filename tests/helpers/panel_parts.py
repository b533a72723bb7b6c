"""What the tests need to know of a panel's widgets and controls."""

import numpy as np

from bandit_teach.panels import kit
from bandit_teach.panels.kit.sliders import Sliding

LONGEST = 10**4  # longer horizons run the same code, and have a test of their own


def descendants(widget):
    for child in getattr(widget, "children", ()):
        yield child
        yield from descendants(child)


def extremes(control):
    """Each end of a control's range, or every option."""
    match control:
        case kit.Horizon(rungs=rungs):
            return rungs[0], min(rungs[-1], max(LONGEST, rungs[1]))
        case kit.Step():
            return 1, 10**9
        case kit.Rate():
            return *control.ends(), None
        case Sliding():
            return control.ends()
        case kit.Control(options=options) | kit.Control(presets=options):
            return list(options)
        case kit.Toggle():
            return False, True
        case kit.Means(start=start, most=most):
            return (0, 1), (0.5, 0.5), (1, 1, 0), np.linspace(0, 0.9, most), start
        case kit.Seed():
            return 1, 2
        case kit.Moves():
            return [()]
        case kit.Paint(start=start):
            return np.zeros_like(start), np.ones_like(start)
    return [control.start]


def short(opened):
    """Starting values for a short game, so that a test is quick."""
    horizons = {k: c for k, c in opened.controls.items() if isinstance(c, kit.Horizon)}
    return {key: min(each.start, max(200, each.rungs[0])) for key, each in horizons.items()}
