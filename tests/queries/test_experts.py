from collections import Counter

import numpy as np
import pytest

from bandit_teach.queries import Pool, sample_log
from bandit_teach.queries.experts import Expert, fit_copying, newcomers, train


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("before", [[], ["a"], ["a", "b"], ["c", "c", "b"]])
def test_the_next_words_chances_sum_to_one(order, before):
    expert = Expert(["a b c", "a b a", "b c", "d"], [[0, 1], [2]], order)
    chances = [expert._ngram([*before, word], Counter())[-1] for word in "abcd"]
    assert sum(chances) == pytest.approx(1)


def test_a_bigram_by_hand():
    expert = Expert(["a b", "a c", "b b"], [[0, 1]], order=2)
    b = (1 + 5 / 3) / (4 + 5)  # one word in four is b, and the vocabulary has three
    assert expert._ngram(["b", "b"], Counter()) == pytest.approx([5 * b / (2 + 5), b])
    assert expert._ngram(["a", "b"], Counter())[1] == pytest.approx((1 + 5 * b) / (2 + 5))


def test_only_a_trigram_looks_two_words_back():
    texts = ["a x b", "c x d"]
    for order in (1, 2, 3):
        expert = Expert(texts, [[0], [1]], order)
        seen, unseen = (expert._ngram([w, "x", "b"], Counter())[-1] for w in "ac")
        assert (seen > unseen) == (order == 3)


def test_reading_a_session_does_not_change_its_own_queries_chances():
    texts = ["a b", "b c", "a c", "c c a"]
    read, unread = Expert(texts, [[0, 1], [2, 3]], 2), Expert(texts, [[2, 3]], 2)
    assert read._ngram_probabilities[:4] == pytest.approx(unread._ngram_probabilities[:4])


def test_scores_by_hand():
    # With nothing read, λ = 1/2 and each of the four words has chance 1/4.
    expert = Expert(["a b", "a c c", "d", "a"], [], order=1)
    copied, other = (1 / 2 * 1 / 2 + 1 / 8) * 4, 1 / 2
    ratios = np.array([copied * other, copied * other**2, 0, 0])
    assert expert.scores("a z", np.arange(3)) == pytest.approx(ratios / ratios.sum())


def test_the_copying_rate_is_recovered():
    copied = 1.0 * (np.arange(5000) < 1500)
    assert fit_copying(copied, 1 - copied) == pytest.approx(0.3)


def test_it_learns_whether_users_repeat_their_words():
    texts = [f"{word}{n} {word}{n + 1}" for word in "abcdefgh" for n in range(4)]
    chains = np.arange(32).reshape(8, 4)  # along a row, each query repeats half of the last
    assert Expert(texts, chains.tolist(), 1).copying > 0.3
    assert Expert(texts, chains.T.tolist(), 1).copying < 0.05


def test_experts_differ_and_never_read_the_held_out_session():
    pool = Pool(sample_log())
    experts = [train(pool, number, held_out=6) for number in range(6)]
    assert "sourdough" in pool.queries[pool.sessions[6][0]]
    assert [expert.counts[(), "sourdough"] for expert in experts] == [0] * 6
    assert any(train(pool, number).counts[(), "sourdough"] for number in range(6))
    assert [expert._order for expert in experts] == [1, 2, 3, 1, 2, 3]
    assert experts[0].counts != experts[3].counts


def test_one_expert_is_enough_to_propose_and_the_set_is_never_empty():
    scores = np.array([[0.6, 0.3, 0.1, 0.0], [0.0, 0.3, 0.0, 0.7]])
    assert newcomers(scores, 0.3, []) == [0, 3]
    assert newcomers(scores, 0.2, [3]) == [0, 1]
    assert newcomers(scores, 0.9, []) == [3]
    assert newcomers(scores, 0.9, [1]) == []


def test_the_copying_rate_by_hand():
    # With one imagined word of each kind, 2 copied words of 8 give (2 + 1) / (8 + 2).
    copied = 1.0 * (np.arange(8) < 2)
    assert fit_copying(copied, 1 - copied) == pytest.approx(0.3)
    assert fit_copying(np.ones(1000), np.zeros(1000)) == pytest.approx(0.98)
    assert fit_copying(np.zeros(1000), np.ones(1000)) == pytest.approx(0.02)


def test_a_copied_word_has_its_share_of_the_query_before():
    # Each of the 4 words has chance 1/4 unprompted. So has "a" if copied: the data say nothing.
    assert Expert(["a b c d", "a"], [[0, 1]], 1).copying == pytest.approx(0.5)


def test_a_query_with_no_words_teaches_nothing_about_copying():
    assert Expert(["?", "a b"], [[0, 1]], 1).copying == pytest.approx(0.5)


def test_a_one_word_query_is_copied_whole():
    copied, other = (1 / 2 + 1 / 4) * 2, 1 / 2
    scores = Expert(["a a", "a b"], [], order=1).scores("a", np.arange(2))
    assert scores == pytest.approx(np.array([copied, other]) / (copied + other))


def test_a_very_long_query_does_not_overflow():
    expert = Expert(["a " * 900, "b c d e f g h i j"], [], order=1)
    assert expert.scores("a", np.arange(2)).tolist() == [1, 0]


@pytest.mark.parametrize(("sessions", "read"), [(1, 1), (6, 3), (7, 4)])
def test_an_expert_reads_half_of_the_sessions_rounded_up(sessions, read):
    pool = Pool([[f"a{n}", f"b{n}"] for n in range(sessions)])
    assert train(pool, 0).counts[(), "*"] == 2 * read
