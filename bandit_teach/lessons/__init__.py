"""Each lesson's panels and exercises, and the mathematics that only that lesson needs.

Readers reach them by name, through `bandit_teach.panels` and `bandit_teach.exercises`.
"""

from importlib.util import find_spec

# The panels in each lesson's panels.py, so that finding one imports no other lesson.
PANELS = {
    "l00_start": "first_look",
    "l01_hedge": "play_learner play_adversary leader_trap hedge_steps hedge_rate hedge_on_data",
    "l02_bandit_feedback": "play_bandit greedy_trap exploration_rate",
    "l03_importance_weighting": "estimate_outcomes estimate_average estimate_variance",
    "l04_exp3": "exp3_steps exp3_regret exp3_rate bandit_price paint_losses exp3_comeback "
    "rewards_or_losses unknown_horizon",
    "l05_exp3_proof": "link_parabola link_round link_telescope link_expectations link_overhead "
    "proof_chain proof_slack",
    "l06_ucb": "play_optimist regret_areas interval_misses ucb_steps ucb_regret ucb_worst_runs "
    "ucb_on_counts",
    "l07_ucb_proof": "lemma_cases lemma_picture lemma_threshold chernoff_bound union_bound "
    "ucb_theorem",
    "l08_exp3_against_ucb": "two_grounds outguess ucb_trap crossing regret_by_gap "
    "adversarial_floor stochastic_floor",
    "l09_beyond_the_lecture": "simple_recipes thompson_steps wrong_prior ten_armed_testbed "
    "kl_bonus both_worlds league",
    "l10_online_learning": "play_filter filter_steps drifting_stream best_in_hindsight "
    "leader_two_losses leader_on_data entropy_leader",
    "l11_pure_exploration": "spend_budget elimination_steps error_by_budget regret_against_error "
    "when_to_stop study_size",
    "l12_too_many_arms": "too_many_arms candidate_set greedy_or_best linucb_steps "
    "candidates_or_choice closed_loop",
    "l13_growing_arms": "moving_target expert_proposals growing_steps growing_regret your_session "
    "late_newcomer",
    "l14_prove_it_yourself": "exp3_debugger ucb_debugger",
    "l15_lower_bounds": "which_world information_in_pulls every_test two_regrets hardest_gap "
    "giving_up",
    "l16_logs": "replay_steps replay_games logged_averages effective_rows log_weights "
    "late_feedback",
    "l17_changing_worlds": "play_changing missed_change window_length shared_weights",
    "l18_context": "play_context exp4_steps many_rules lin_ucb_steps lin_ucb_proof many_features "
    "not_linear",
}


def modules(part: str) -> dict[int, str]:
    """For each lesson that has such a part, "panels" or "exercises", the name of that module."""
    names = {int(folder[1:3]): f"{__name__}.{folder}.{part}" for folder in PANELS}
    return {number: name for number, name in names.items() if find_spec(name)}
