import io
import re
import subprocess
import sys

import pandas as pd
import pytest

from bandit_teach.queries import Pool


def test_blanks_go_and_repeats_merge():
    pool = Pool([["Red  fox", "", "red fox", "den"], [], [" ", "DEN"], ["owl"]])
    assert pool.queries == ["Red fox", "den", "owl"]
    assert pool.sessions == [[0, 1], [], [1], [2]]
    assert pool.replayable == [0]
    assert pool.others("RED FOX", "unknown").tolist() == [1, 2]


def test_a_log_may_come_from_pandas():
    frame = pd.DataFrame({"session": [1, 1, 2], "query": ["a", "b", "c"]})
    assert Pool(frame.groupby("session")["query"].agg(list)).sessions == [[0, 1], [2]]


FILE = "session,query\ns1,red fox\n,null\n,\ns2,owl\n,barn owl\n"
ALL_ROWS = (["red fox", "null", "owl", "barn owl"], [[0, 1], [2, 3]])


def advice(message, start):
    return re.search(rf"({re.escape(start)}.*)\.$", str(message))[1]


def test_following_each_message_keeps_every_row_of_a_file():
    names = {"pd": pd, "file": io.StringIO(FILE)}
    with pytest.raises(ValueError, match="not a table") as table:
        Pool(frame := pd.read_csv(io.StringIO(FILE)))
    with pytest.warns(UserWarning, match="Session 's1' has one query") as dropped:
        Pool(frame.groupby("session")["query"].agg(list))
    group = advice(table.value, "frame.groupby")
    assert group == advice(dropped[0].message, "frame.groupby")
    with pytest.raises(ValueError, match="session 's1' must be text") as missing:
        Pool(eval(group, {"frame": frame}))
    pool = Pool(eval(group, {"frame": eval(advice(missing.value, "pd.read_csv"), names)}))
    assert (pool.queries, pool.sessions) == ALL_ROWS


def test_a_list_of_frames_is_not_read_as_its_column_names():
    frames = [pd.DataFrame({"query": q, "time": 0}) for q in (ALL_ROWS[0][:2], ALL_ROWS[0][2:])]
    with pytest.raises(ValueError, match="session 1 is a table") as caught:
        Pool(frames)
    pool = Pool(eval(advice(caught.value, "[frame["), {"frames": frames}))
    assert (pool.queries, pool.sessions) == ALL_ROWS


def test_similarities_are_never_negative():
    pool = Pool([["up", "down"]], lambda texts: [[1 if t == "up" else -1] for t in texts])
    assert pool.similarities("up").tolist() == [1, 0]


def test_other_scripts_find_their_neighbours():
    pool = Pool([["東京の天気", "погода в Москве", "طقس القاهرة"]])
    for j, query in enumerate(["東京", "ПОГОДА", "طقس"]):
        assert (pool.similarities(query) > 0).tolist() == [i == j for i in range(3)]


def test_features():
    pool = Pool([["volcanic", "why lava", "so lava will go there now", "big dog"]])
    constant, similarity, spelling, start, length = pool.features("Why lava").T
    assert constant.tolist() == [1, 1, 1, 1]
    assert (similarity > 0).tolist() == [False, True, True, False]
    assert (spelling > 0).tolist() == [False, True, True, False]
    assert pool.features("volcano")[0, 2] > 0
    assert start.tolist() == [0, 1, 0, 0]
    assert length.tolist() == [-0.5, 0, 1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Pool("a b"), "list of sessions"),
        (lambda: Pool(None), "list of sessions"),
        (lambda: Pool(["a", "b"]), "session 1 is 'a'"),
        (lambda: Pool([["a"], ["b", None]]), "session 2 must be text, not None"),
        (lambda: Pool([["a", "A", ""]]), "at least 2 different queries, not 1"),
        (lambda: Pool([["a", "b" * 2001]]), "over 2,000 characters"),
        (lambda: Pool([["a"] * 200_001]), "200,000 queries"),
        (lambda: Pool([["a" * 2000]] * 5001), "10,000,000 characters"),
        (lambda: Pool([["a", "b"]], embed="minilm"), "function"),
        (lambda: Pool([["a", "b"]]).similarities("  "), "empty"),
        (lambda: Pool([["a", "b"]]).similarities(3), "must be text"),
        (lambda: Pool([["a"], ["b"]]).replayable, "a session with at least 2"),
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
