import math
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest

from bandit_teach.queries import max_utility, preferences
from bandit_teach.queries.candidates import coverage, exhaustive, greedy, log_utility

SEEDS = range(25)


def joint_law_marginal(s, epsilon):
    """Enumerate every pair, keep those on one side of ε, and add up over the partner."""
    s, kept = np.maximum(s, 0), np.zeros((len(s), len(s)))
    for j, other in product(range(len(s)), repeat=2):
        kept[j, other] = s[j] * s[other] * ((s[j] >= epsilon) == (s[other] >= epsilon))
    return kept.sum(axis=1) / kept.sum()


def test_a_worked_example():
    assert preferences([0.4, 0.55, 0.6], 0.5) == pytest.approx([0.1079, 0.4266, 0.4654], abs=5e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_scores_are_the_marginal_of_the_joint_law(seed):
    rng = np.random.default_rng(seed)
    s = np.append(rng.uniform(-0.3, 1, rng.integers(1, 9)), 0.5)
    for epsilon in (0, rng.random(), 0.5, 2):  # at 0.5 one query sits exactly on the threshold
        assert preferences(s, epsilon) == pytest.approx(joint_law_marginal(s, epsilon))


def test_without_a_split_scores_are_shares():
    assert preferences([1, -5, 3]) == pytest.approx([0.25, 0, 0.75])
    assert preferences([1e308, 1e308]) == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("epsilon", [None, 0, 0.5])
def test_when_nothing_is_similar_all_are_equal_and_none_is_a_candidate(epsilon):
    assert preferences([0, -1, 0, 0], epsilon) == pytest.approx([0.25] * 4)
    assert max_utility([0, -1, 0, 0], 2, epsilon).tolist() == []
    assert max_utility([0, -1, 0.3, 0], 2, epsilon).tolist() == [2]


def test_a_light_high_side_loses_its_place():
    s = [0.6, 0.4, 0.4, 0.4]
    assert max_utility(s, 1).tolist() == [0]
    assert max_utility(s, 1, epsilon=0.5).tolist() == [1]


@pytest.mark.parametrize("seed", SEEDS)
def test_max_utility_is_greedy_and_optimal(seed):
    rng = np.random.default_rng(seed)
    s, k, epsilon = rng.integers(1, 6, 8) / 5, int(rng.integers(1, 10)), rng.random()
    p, chosen = joint_law_marginal(s, epsilon), max_utility(s, k, epsilon).tolist()
    best = max(math.log(p[list(each)].sum()) for each in combinations(range(8), min(k, 8)))
    assert log_utility(p, chosen) == pytest.approx(best)
    assert p[chosen] == pytest.approx(p[greedy(partial(log_utility, p), 8, k)])


def test_ties_go_to_the_earlier_query():
    assert max_utility([0.2, 0.5, 0.2, 0.5, 0.9, 0.2], 4).tolist() == [4, 1, 3, 0]


def test_coverage_counts_each_query_by_its_nearest_candidate():
    overlap = np.array([[1, 0.5, 0], [0.2, 0.6, 0.4], [1, 1, 1]])
    assert coverage(np.array([0.5, 0.3, 0.2]), overlap, [0, 1]) == pytest.approx(0.5 + 0.18 + 0.08)


@pytest.mark.parametrize("seed", SEEDS)
def test_greedy_keeps_its_guarantee_on_coverage(seed):
    rng = np.random.default_rng(seed)
    value = partial(coverage, rng.dirichlet(np.ones(12)), rng.random((8, 12)) ** 4)
    best = max(value(list(each)) for each in product(range(8), repeat=3))
    assert value(exhaustive(value, 8, 3)) == pytest.approx(best)
    assert (1 - 1 / math.e) * best <= value(greedy(value, 8, 3)) <= best + 1e-12


def test_greedy_can_miss_the_best_set():
    value = partial(coverage, np.ones(4), np.array([[0, 1, 1, 0], [1, 1, 0, 0], [0, 0, 1, 1]]))
    assert (greedy(value, 3, 2), exhaustive(value, 3, 2)) == ([0, 1], [1, 2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: preferences([]), "one or more finite"),
        (lambda: preferences([0.1, math.nan]), "finite"),
        (lambda: preferences([[0.1, 0.2]]), "list of one or more"),
        (lambda: preferences(["a"]), r"\['a'\]"),
        (lambda: preferences([1], -0.1), "epsilon"),
        (lambda: max_utility([1], 0), "k must"),
        (lambda: max_utility([1], 1.5), "k must"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
