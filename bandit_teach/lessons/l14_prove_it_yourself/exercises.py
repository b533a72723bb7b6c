"""Lesson 14: prove it yourself. The exercises are in the three modules of proofs."""

from ...exercises import Exercise
from . import commit_proofs as commit
from . import exp3_proofs as exp3
from . import ucb_proofs as ucb

EXERCISES: dict[str, Exercise] = {
    "prove_commit": commit.BOUND,
    "prove_commit_rate": commit.RATE,
    "order_parabola": exp3.PARABOLA,
    "prove_mix_loss": exp3.MIX_LOSS,
    "prove_telescope": exp3.TELESCOPE,
    "prove_overhead": exp3.OVERHEAD,
    "prove_estimates": exp3.ESTIMATES,
    "order_exp3": exp3.OUTLINE,
    "prove_exp3": exp3.THEOREM,
    "prove_best_rate": exp3.BEST_RATE,
    "prove_tuning": exp3.TUNING,
    "order_chernoff": ucb.CHERNOFF_OUTLINE,
    "prove_chernoff": ucb.CHERNOFF,
    "prove_three_cases": ucb.THREE_CASES,
    "prove_counting": ucb.COUNT,
    "prove_union": ucb.UNION,
    "order_counting": ucb.COUNTING,
    "prove_pulls": ucb.PULLS,
    "find_the_flaw": ucb.FLAW,
    "prove_hedge": exp3.HEDGE,
    "prove_hoeffding": ucb.HOEFFDING,
    "prove_bounded_pulls": ucb.BOUNDED_PULLS,
    "order_split": ucb.SPLIT,
    "prove_no_gaps": ucb.NO_GAPS,
}
