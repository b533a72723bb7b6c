import numpy as np
import pytest

from bandit_teach.queries import (
    ContextualRecommender,
    GrowingRecommender,
    LinearThompson,
    LinUCB,
    Pool,
    sample_log,
)

POOL = Pool(sample_log())
BOTH = [ContextualRecommender, GrowingRecommender]


@pytest.mark.parametrize("learner", [LinUCB, LinearThompson])
@pytest.mark.parametrize("likes_long", [False, True])
def test_the_contextual_recommender_learns_a_taste(learner, likes_long):
    recommender, rewards = ContextualRecommender(POOL, learner(), k=20), []
    for query in POOL.queries[::2]:
        reward = (len(recommender.suggest(query).split()) > 5) == likes_long
        recommender.learn(reward)
        if {len(each.split()) > 5 for each in recommender.candidates} == {False, True}:
            rewards.append(reward)  # it had a choice
    assert np.mean(rewards[50:]) > 0.9


def test_it_shows_neither_the_query_nor_what_is_skipped():
    recommender = ContextualRecommender(Pool([["red fox", "red hen", "red owl"]]))
    assert recommender.recommend("Red Fox", skip=["red hen"]) == "red owl"
    assert recommender.candidates == ["red owl"]
    with pytest.raises(ValueError, match="none is left"):
        recommender.recommend("red fox", skip=["red hen", "red owl"])


@pytest.mark.parametrize("rule", ["repaired", "printed"])
def test_the_growing_recommender_keeps_its_candidates_and_finds_the_liked_one(rule):
    recommender = GrowingRecommender(POOL, rule=rule)
    recommender.recommend("sourdough")
    first = recommender.candidates
    shown = []
    for _ in range(300):
        shown.append(recommender.recommend("chess"))
        recommender.learn(shown[-1] == first[-1])
    assert recommender.candidates[: len(first)] == first
    assert any("chess" in query for query in recommender.candidates[len(first) :])
    assert shown[-50:].count(first[-1]) > 35


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize("log", [sample_log(), [["?", "!"]], [["東京", "<b>", ""]]])
@pytest.mark.parametrize("query", ["pizza", "?"])
def test_when_nothing_resembles_the_query_it_says_so_and_suggests_nothing(kind, log, query):
    recommender = kind(Pool(log))
    with pytest.warns(UserWarning, match="No other query in the pool resembles"):
        assert recommender.recommend(query) == ""
    recommender.learn(0.5)
    assert recommender.candidates == []


@pytest.mark.parametrize("kind", BOTH)
def test_a_match_rests_on_words_that_carry_meaning(kind):
    for query in ["how to make pizza", "what is the"]:
        assert kind(POOL).suggest(query) == ""
    for query, word in [("cheap hotels in Tokyo", "tokyo"), ("my dog keeps barking", "dog")]:
        recommender = kind(POOL)
        assert recommender.suggest(query) and all(word in c for c in recommender.candidates)


@pytest.mark.parametrize("kind", BOTH)
def test_any_one_keyword_of_the_pool_is_enough(kind):
    recommender = kind(POOL)
    assert recommender.recommend("trains in europe")
    assert any("train" in candidate for candidate in recommender.candidates)
    pool = Pool([["flu symptoms", "sore throat"], ["barn owl"]])
    assert kind(pool).suggest("when to get a flu shot in winter") == "flu symptoms"
    assert pool.keywords("when to get a flu shot in winter") == (["flu"], ["shot", "winter"])
    assert pool.keywords("Barn owl") == ([], ["barn", "owl"])
    with pytest.warns(UserWarning, match=r"\['flu'\], were skipped"):
        kind(pool).recommend("flu", skip=["flu symptoms"])


@pytest.mark.parametrize("kind", BOTH)
@pytest.mark.parametrize(("query", "word"), [("dogs", "dog"), ("volcano", "volcanoes")])
def test_the_candidates_are_the_queries_with_the_word_and_no_others(kind, query, word):
    recommender = kind(POOL)
    assert word in recommender.recommend(query, skip=None)
    assert set(recommender.candidates) == {each for each in POOL.queries if word in each.split()}


@pytest.mark.parametrize("rule", ["repaired", "printed"])
def test_the_growing_recommender_never_echoes_the_query(rule):
    recommender, query = GrowingRecommender(POOL, eta=0.9, rule=rule), "volcano"
    for _ in range(100):
        suggestion = recommender.recommend(query)
        assert suggestion != query and recommender.probabilities.sum() == pytest.approx(1)
        recommender.learn(1)
        query = suggestion


@pytest.mark.parametrize("kind", BOTH)
def test_small_numpy_numbers_act_as_plain_ones(kind):
    def shown(whole):
        settings = {"k": whole(100), "learner": LinearThompson(whole(100), whole(127))}
        if kind is GrowingRecommender:
            settings = {"eta": whole(100), "experts": whole(2), "seed": whole(127)}
        recommender = kind(POOL, **settings)
        return [
            (recommender.recommend("mercury"), recommender.learn(whole(t % 2))) for t in range(9)
        ]

    assert shown(np.int8) == shown(int)


@pytest.mark.parametrize("kind", BOTH)
def test_each_recommendation_is_judged_once(kind):
    recommender = kind(POOL)
    recommender.recommend("chess")
    with pytest.raises(ValueError, match="reward must"):
        recommender.learn(2)
    recommender.learn(1)
    with pytest.raises(ValueError, match="recommend first"):
        recommender.learn(1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ContextualRecommender([["a", "b"]]), r"queries.Pool\(log\)"),
        (lambda: ContextualRecommender(POOL, LinUCB), "learner must"),
        (lambda: ContextualRecommender(POOL, k=0), "k must"),
        (lambda: ContextualRecommender(POOL).recommend(""), "empty"),
        (lambda: ContextualRecommender(POOL).recommend("a", skip="b"), "list of queries"),
        (lambda: ContextualRecommender(POOL).recommend("a", skip=3), "list of queries"),
        (lambda: GrowingRecommender(POOL, rule="exp3"), "rule must"),
        (lambda: GrowingRecommender(POOL, experts=13), "experts must"),
        (lambda: GrowingRecommender(POOL, threshold=2), "threshold must"),
        (lambda: GrowingRecommender(Pool([[str(n) for n in range(20_001)]])), "20,000"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
