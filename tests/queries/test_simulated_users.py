import numpy as np
import pytest

from bandit_teach.queries import ContextualRecommender, Pool, sample_log
from bandit_teach.queries.experts import train
from bandit_teach.queries.pool import FEATURES
from bandit_teach.queries.simulated_users import (
    CHOOSERS,
    earn,
    nearest,
    offers,
    session_game,
    session_scores,
)

LOG = sample_log()
POOL = Pool(LOG)
SESSION_OF = np.repeat(np.arange(len(LOG)), [len(session) for session in LOG])


@pytest.mark.parametrize("kind", ["max-utility", "random"])
def test_only_another_query_of_the_session_earns(kind):
    offered = offers(POOL, kind, k=20, T=100, runs=3, seed=0)
    current = offered.current[..., None]
    assert (offered.candidates != current).all()
    is_useful = (SESSION_OF[offered.candidates] == SESSION_OF[current]) & (offered.candidates >= 0)
    assert (offered.rewards == is_useful).all()


def test_a_random_candidate_is_useful_as_often_as_counting_says():
    chance = np.mean([len(LOG[session]) - 1 for session in SESSION_OF]) / (len(SESSION_OF) - 1)
    offered = offers(POOL, "random", k=50, T=200, runs=5, seed=0)
    assert earn("random pick", offered, 0, 0).mean() == pytest.approx(chance, rel=0.1)
    assert len(np.unique(offered.candidates)) == len(SESSION_OF)


def test_the_replay_plays_what_the_recommender_would():
    offered = offers(POOL, "max-utility", 10, 60, 1, 0, 0.1)
    recommender, rewards = ContextualRecommender(POOL, k=10, epsilon=0.1), []
    for current in offered.current[:, 0]:
        shown = recommender.suggest(POOL.queries[current])
        rewards.append(shown in LOG[SESSION_OF[current]])
        recommender.learn(rewards[-1])
    assert earn("LinUCB", offered, 0.3, 0)[:, 0].tolist() == rewards


def test_the_most_similar_baseline_is_the_nearest_neighbour():
    offered, wanted = offers(POOL, "max-utility", 5, 50, 1, 0), []
    for current in offered.current[:, 0]:
        similarities = POOL.similarities(POOL.queries[current])
        similarities[current] = -1
        best = [similarities.argmax()] if similarities.max() > 0 else []
        assert nearest(POOL, current).tolist() == best
        wanted.append(SESSION_OF[current] in SESSION_OF[best])
    assert earn("most similar", offered, 0, 0)[:, 0].tolist() == wanted


def test_a_one_query_session_is_an_arm_but_never_a_user():
    offered = offers(Pool([["x alone"], ["x a", "x b"]]), "max-utility", 5, 50, 1, 0)
    assert set(offered.current.flat) == {1, 2}
    assert set(offered.candidates.flat) == {0, 1, 2}


def test_places_without_a_similar_query_are_never_played():
    pool = Pool([["red fox", "red hen", "owl"], ["cat", "eel"]])
    offered = offers(pool, "max-utility", 3, 40, 2, 0)
    partner = np.array([1, 0, -1, -1, -1])[offered.current]
    assert (offered.candidates[..., 0] == partner).all()
    assert (offered.candidates[..., 1:] == -1).all()
    for chooser in CHOOSERS:
        assert (earn(chooser, offered, 2, 0) == (partner >= 0)).all()


def test_a_replay_starts_at_the_first_proposal():
    pool = Pool([["owl", "red fox", "red hen"]])
    replay = session_game(pool, 0, [session_scores(pool, 0, train(pool, 0))], 0.05, T=4)
    assert (replay.turns.tolist(), replay.candidates) == ([1, 2, 0, 1], [2, 1])


def test_a_session_game_by_hand():
    pool = Pool([["a", "b"], ["c", "d"]])
    scores = [np.array([[0, 0.4, 0.6, 0], [0.9, 0, 0.05, 0.05]])]
    candidates, game, _ = session_game(pool, 0, scores, threshold=0.1, T=3)
    assert (candidates, game.arrivals.tolist()) == ([1, 2, 0], [0, 0, 1])
    assert game.means.tolist() == [[1, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert session_game(pool, 0, scores, threshold=0.1, T=1)[0] == [1, 2]


def test_an_expert_never_proposes_the_current_query():
    scores = session_scores(POOL, 0, train(POOL, 0))
    assert not scores.diagonal().any()
    assert scores.sum(axis=1) == pytest.approx(np.ones(len(LOG[0])), abs=1e-6)


def test_limits():
    with pytest.raises(ValueError, match="limit"):
        offers(POOL, "random", 50, 10**6, 100, 0)
    pool = Pool([[str(n) for n in range(201)]])
    with pytest.raises(ValueError, match="to 200, not 201"):
        session_scores(pool, 0, train(pool, 0))


def test_the_limit_counts_every_feature_and_every_candidate():
    with pytest.raises(ValueError, match="needs 50,000,250 numbers"):
        offers(POOL, "random", 50, 200_001, 1, 0)
    with pytest.raises(ValueError, match="needs 50,000,002 numbers"):
        session_game(POOL, 0, [np.array([[0, 0.5, 0.5]] * 8)], 0.1, T=25_000_001)


def test_a_random_pick_earns_the_mean_of_its_rounds_candidates():
    offered = offers(POOL, "random", 4, T=50, runs=3, seed=0)
    means = [[sum(rewards) / 4 for rewards in each] for each in offered.rewards]
    assert earn("random pick", offered, 0, 0).tolist() == means


def test_a_session_of_two_queries_can_be_replayed():
    pool = Pool([["x a", "x b"]])
    assert session_scores(pool, 0, train(pool, 0)).tolist() == [[0, 1], [1, 0]]


def test_a_baseline_follows_its_feature_among_the_first_k_in_every_run():
    every = offers(POOL, "max-utility", 9, T=20, runs=3, seed=0)
    earned = earn("closest spelling", every.first(6), 0, 0)
    for t, run in np.ndindex(20, 3):
        spelling = every.features[t, run, :6, FEATURES.index("spelling")]
        assert earned[t, run] == every.rewards[t, run, spelling.argmax()]


def test_with_no_noise_thompson_is_the_greedy_linucb():
    offered = offers(POOL, "max-utility", 5, T=40, runs=3, seed=0)
    assert (earn("linear Thompson", offered, 0, 0) == earn("LinUCB", offered, 0, 0)).all()
