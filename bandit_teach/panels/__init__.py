"""The lessons' live panels. Each takes starting values for its controls as keyword arguments."""

from ._lesson01 import (
    hedge_on_data,
    hedge_rate,
    hedge_steps,
    leader_trap,
    play_adversary,
    play_learner,
)
