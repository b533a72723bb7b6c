"""The panel kit: a panel is a function from its controls' values to a figure and a sentence.

See `panel` for an example. The names outside `__all__` serve the lessons, and may change.
"""

# ruff: noqa: F401
from .controls import Choice, Context, Control, Numbers, Seed, Text, Toggle, Values
from .data_controls import SHARES, Losses, named_table, one_better
from .figure import SPREAD, Figure, Picture, Pictures, Plot, ceiling, short, thin
from .game_controls import Moves, Paint, Pulls, check_moves
from .means import Means
from .panel import Panel, panel
from .runs import (
    affordable_runs,
    final_regrets,
    in_parallel,
    lowest,
    mean_and_error,
    remembered,
    simulated,
    standard_error,
    traced,
)
from .sliders import Horizon, Ladder, Rate, Slider, Step, log_rungs
from .styles import BAD, BOUND, DOTS, FAINT, GOOD, INK, PLAIN, Style, arm_style, learner_style
from .words import counted, exact, listed

__all__ = [
    "Choice",
    "Figure",
    "Ladder",
    "Means",
    "Moves",
    "Numbers",
    "Panel",
    "Plot",
    "Seed",
    "Slider",
    "Step",
    "Text",
    "Toggle",
    "arm_style",
    "learner_style",
    "panel",
]
