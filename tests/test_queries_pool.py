import subprocess
import sys

import pandas as pd
import pytest

from bandit_teach.queries import Pool


def test_blanks_go_and_repeats_merge():
    pool = Pool([["Red  fox", "", "red fox", "den"], [], [" ", "DEN"], ["owl"]])
    assert pool.queries == ["Red fox", "den", "owl"]
    assert pool._sessions == [[0, 1], [], [1], [2]]
    assert pool._replayable == [0]
    assert pool._others("RED FOX", "unknown").tolist() == [1, 2]


def test_a_log_may_come_from_pandas():
    frame = pd.DataFrame({"session": [1, 1, 2], "query": ["a", "b", "c"]})
    assert Pool(frame.groupby("session")["query"].agg(list))._sessions == [[0, 1], [2]]


def test_similarities_are_never_negative():
    pool = Pool([["up", "down"]], lambda texts: [[1 if t == "up" else -1] for t in texts])
    assert pool.similarities("up").tolist() == [1, 0]


def test_other_scripts_find_their_neighbours():
    pool = Pool([["東京の天気", "погода в Москве", "طقس القاهرة"]])
    for j, query in enumerate(["東京", "ПОГОДА", "طقس"]):
        assert (pool.similarities(query) > 0).tolist() == [i == j for i in range(3)]


def test_features():
    pool = Pool([["volcanoes", "why so", "so why not go there now", "big dog"]])
    constant, similarity, spelling, start, length = pool._features("Why volcano").T
    assert constant.tolist() == [1, 1, 1, 1]
    assert (similarity > 0).tolist() == [False, True, True, False]
    assert (spelling > 0).tolist() == [True, True, True, False]
    assert start.tolist() == [0, 1, 0, 0]
    assert length.tolist() == [-0.5, 0, 1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Pool("a b"), "list of sessions"),
        (lambda: Pool(None), "list of sessions"),
        (lambda: Pool(["a", "b"]), "session 1 is 'a'"),
        (lambda: Pool([["a"], ["b", None]]), "session 2 must be text.*None"),
        (lambda: Pool([["a", "A", ""]]), "at least 2 different queries, not 1"),
        (lambda: Pool([["a", "b" * 2001]]), "2,000 characters"),
        (lambda: Pool([["a"] * 200_001]), "200,000 queries"),
        (lambda: Pool([["a" * 2000]] * 5001), "10,000,000 characters"),
        (lambda: Pool([["a", "b"]], embed="minilm"), "function"),
        (lambda: Pool([["a", "b"]]).similarities("  "), "empty"),
        (lambda: Pool([["a", "b"]]).similarities(3), "must be text"),
        (lambda: Pool([["a"], ["b"]])._replayable, "a session with at least 2"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_both_recommenders_run_on_numpy_alone():
    program = """
import sys
absent = "pooch onnxruntime tokenizers huggingface_hub scipy pandas numba plotly ipywidgets"
sys.modules.update(dict.fromkeys(absent.split()))
from bandit_teach import queries
for recommender in queries.ContextualRecommender, queries.GrowingRecommender:
    print(recommender(queries.Pool(queries.sample_log())).recommend("sourdough"))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).count(b"sourdough") == 2


def test_length_is_measured_from_the_median_even_when_that_is_one_word():
    assert Pool([["a", "b", "c d"]])._lengths.tolist() == [0, 0, 1]


def test_too_large_an_embedding_is_refused_after_one_query():
    asked = []

    def embed(texts):
        asked.extend(texts)
        return [[1.0] * 50_001] * len(texts)

    with pytest.raises(ValueError, match="needs 50,001,000 numbers"):
        Pool([[str(n) for n in range(1000)]], embed).similarities("0")
    assert asked == ["0"]
