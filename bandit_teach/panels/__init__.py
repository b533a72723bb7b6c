"""The lessons' live panels. Each takes starting values for its controls as keyword arguments."""

from ._lesson01 import (
    hedge_on_data,
    hedge_rate,
    hedge_steps,
    leader_trap,
    play_adversary,
    play_learner,
)
from ._lesson02 import exploration_rate, greedy_trap, play_bandit
from ._lesson03 import estimate_average, estimate_outcomes, estimate_variance
from ._lesson04 import (
    bandit_price,
    exp3_comeback,
    exp3_rate,
    exp3_regret,
    exp3_steps,
    paint_losses,
    rewards_or_losses,
    unknown_horizon,
)
from ._lesson05 import (
    link_expectations,
    link_overhead,
    link_parabola,
    link_round,
    link_telescope,
    proof_chain,
    proof_slack,
)
