"""The lessons' live panels. Each takes starting values for its controls as keyword arguments."""

from ._compare import compare
from ._lesson00 import first_look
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
from ._lesson06 import (
    interval_misses,
    play_optimist,
    regret_areas,
    ucb_on_counts,
    ucb_regret,
    ucb_steps,
    ucb_worst_runs,
)
from ._lesson07 import (
    chernoff_bound,
    lemma_cases,
    lemma_picture,
    lemma_threshold,
    ucb_theorem,
    union_bound,
)
from ._lesson08 import (
    adversarial_floor,
    crossing,
    regret_by_gap,
    stochastic_floor,
    two_grounds,
    ucb_trap,
)
from ._lesson09 import both_worlds, kl_bonus, league, simple_recipes, thompson_steps
from ._lesson10 import (
    best_in_hindsight,
    drifting_stream,
    entropy_leader,
    filter_steps,
    leader_on_data,
    leader_two_losses,
    play_filter,
)
from ._lesson11 import (
    elimination_steps,
    error_by_budget,
    regret_against_error,
    spend_budget,
    study_size,
    when_to_stop,
)
from ._lesson12 import (
    candidate_set,
    candidates_or_choice,
    closed_loop,
    greedy_or_best,
    linucb_steps,
    too_many_arms,
)
from ._lesson13 import expert_proposals, growing_regret, growing_steps, late_newcomer, moving_target
