"""The panel kit: a panel is a function from its controls' values to a figure and a sentence."""

from .controls import (
    Choice,
    Control,
    Horizon,
    Ladder,
    Numbers,
    Rate,
    Seed,
    Slider,
    Text,
    Toggle,
    Values,
    log_rungs,
)
from .data_controls import SHARES, Losses, Means, named_table
from .figure import SPREAD, Figure, Picture, Plot, ceiling, thin
from .game_controls import Moves, Paint, Step
from .panel import Panel, panel
from .runs import affordable_runs, draft_if_new, final_regrets, mean_and_error, simulated, traced
from .styles import BAD, BOUND, FAINT, GOOD, INK, PLAIN, Style, arm_style, learner_style

__all__ = [
    "BAD",
    "BOUND",
    "FAINT",
    "GOOD",
    "INK",
    "PLAIN",
    "SHARES",
    "SPREAD",
    "Choice",
    "Control",
    "Figure",
    "Horizon",
    "Ladder",
    "Losses",
    "Means",
    "Moves",
    "Numbers",
    "Paint",
    "Panel",
    "Picture",
    "Plot",
    "Rate",
    "Seed",
    "Slider",
    "Step",
    "Style",
    "Text",
    "Toggle",
    "Values",
    "affordable_runs",
    "arm_style",
    "ceiling",
    "draft_if_new",
    "final_regrets",
    "learner_style",
    "log_rungs",
    "mean_and_error",
    "named_table",
    "panel",
    "simulated",
    "thin",
    "traced",
]
