"""Lessons 12 and 13: their panels on the reader's own log, and what their prose claims."""

import json
import re
from itertools import permutations

import numpy as np
import pytest

from bandit_teach import exercises, panels, queries
from bandit_teach.lessons.l12_too_many_arms.panels import _hit_probability
from bandit_teach.queries.growing import Printed

ON_A_LOG = [
    *(panels.too_many_arms, panels.candidate_set, panels.greedy_or_best, panels.linucb_steps),
    *(panels.candidates_or_choice, panels.closed_loop, panels.moving_target),
    *(panels.expert_proposals, panels.growing_steps, panels.growing_regret, panels.your_session),
]
MARKUP = "<img src=x> <b>fox</b>"
LOGS = {
    "awkward": [["fox alone"], [], [MARKUP, "", "red fox", "Red Fox", "東京の天気"], ["?", "東京"]],
    "smallest": [["fox o", "fox e"]],
    "wordless": [["?", "!", "…"]],
}


def vowels(texts):
    return [[text.count(vowel) for vowel in "aeiou"] for text in texts]


def numbers(text):
    return [float(x.replace(",", "")) for x in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


@pytest.mark.parametrize("opened", ON_A_LOG)
@pytest.mark.parametrize("embed", [None, vowels])
@pytest.mark.parametrize("log", LOGS)
def test_every_panel_takes_the_readers_log_and_embedding(opened, log, embed):
    picture = opened(log=LOGS[log], embed=embed)._view.picture
    if log == "wordless" and opened in (panels.growing_steps, panels.growing_regret):
        assert "nothing to propose" in picture["error"]
    else:
        assert not picture["error"]
    assert "<img" not in picture["figure"] and "<b>" not in picture["figure"]
    assert "mercury" not in str(picture) and "nan" not in picture["sentence"]


def test_the_embedding_is_used_and_markup_stays_text():
    plain, embedded = (panels.candidate_set(embed=embed).sentence for embed in (None, vowels))
    assert plain != embedded
    figure = json.loads(panels.candidate_set(log=LOGS["awkward"])._view.picture["figure"])
    assert "&lt;img src=x&gt; &lt;b&gt;fox&lt;/b&gt;" in figure["layout"]["yaxis"]["ticktext"]


def test_what_cannot_be_drawn_is_explained():
    assert "empty" in panels.candidate_set(query=" ").sentence
    for opened in (
        panels.candidate_set,
        panels.greedy_or_best,
        panels.closed_loop,
        panels.your_session,
    ):
        panel = opened(query="how to make pizza")
        assert "Nothing else in the pool resembles" in panel.sentence and not panel.figure.data
        sentence = opened(query="flu shot").sentence
        assert "rest on “flu”" in sentence and "never mentions “shot”" in sentence
    assert "a session with at least 2" in panels.growing_steps(log=[["a"], ["b"]]).sentence
    with pytest.raises(ValueError, match="5,000 queries"):
        panels.closed_loop(log=[["a"] * 5001])
    with pytest.raises(ValueError, match="embed must"):
        panels.closed_loop(embed=[1])


def test_the_wait_for_a_useful_arm_agrees_with_enumeration():
    waits = np.array([min(order.index(0), order.index(1)) + 1 for order in permutations(range(5))])
    shown = np.arange(1, 8)
    assert _hit_probability(np.array([2]), 5, shown) == pytest.approx(
        (waits[:, None] <= shown).mean(0)
    )
    sentence = panels.too_many_arms(log=[list("abc"), list("def")]).sentence
    assert numbers(sentence)[:2] == [waits.mean(), 5]


def offer(panel):
    found = re.search("suggests “(.*?)”", panel.sentence)
    return found and found[1]


def test_sentences_at_ties_zeros_and_counts_of_one():
    two = [["fox o", "fox e"]]
    assert "1 suggestion among this log's 1 other query." in panels.too_many_arms(log=two).sentence
    assert "With 1 candidate," in panels.candidate_set(log=two).sentence
    assert "from 1 similar query," in panels.greedy_or_best(log=two).sentence
    assert "No two of these 2" in panels.moving_target(log=[["a", "b"]]).sentence
    assert "nothing is proposed" in panels.expert_proposals(log=[["a", "b"]]).sentence
    assert "admits 1 newcomer at" in panels.growing_steps(log=two, t=1).sentence
    assert "shows nothing" in panels.linucb_steps(log=[["a", "b"]]).sentence
    # Every query that resembles "dogs" is above ε, so the split changes no score.
    assert "nothing is split" in panels.candidate_set(query="dogs", epsilon=0.05).sentence
    vectors = {"q": [1, 0], "high": [0.8, 0.6], "low": [0.4, 0.84**0.5], "lo": [0.4, 0.84**0.5]}
    even = panels.candidate_set(
        log=[list(vectors)], embed=lambda texts: [*map(vectors.get, texts)], epsilon=0.5
    )
    assert "1 query, has the share π = 0.50, so the split favours neither side" in even.sentence


def test_the_closed_loop_moves_on_an_acceptance_and_never_repeats():
    shown = [offer(panels.closed_loop(query="dogs", moves=[0] * n)) for n in range(3)]
    assert shown[2] is None and shown[0] != shown[1] and all("dog" in each for each in shown[:2])
    panel = panels.closed_loop(query="dogs", moves=[1, 1])
    assert "2 accepted" in panel.sentence and offer(panel) not in [None, *shown]


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_closed_loop_learns_the_taste_that_the_lesson_suggests(sign):
    panel, moves = panels.closed_loop(), []
    while offer(panel) and len(moves) < 14:
        moves.append(sign * (len(offer(panel).split()) - 4.5) > 0)
        panel.set(moves=moves)
    assert sign * panel.figure.data[-1].x[-1] > 0.3  # the coefficient of length


def test_the_readers_session_keeps_its_candidates_and_never_echoes_the_query():
    first = offer(panels.your_session(query="volcano"))
    panel = panels.your_session(query=first, moves=[("volcano", 1)])
    assert "After 1 answer," in panel.sentence and first not in panel.figure.layout.yaxis.ticktext
    panel.set(query="dogs")
    assert "adds 2 candidates, making 5" in panel.sentence


@pytest.mark.parametrize("seed", range(3))
def test_the_candidates_matter_more_than_the_choice(seed):
    _, chosen, drawn = panels.candidates_or_choice(seed=seed)._view.picture["rows"]
    assert numbers(chosen[-1])[0] > numbers(drawn[1])[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_printed_rule_wins_a_short_game_and_loses_a_long_one(seed):
    for T in (100, 2000):
        printed, _, repaired, _, bound = numbers(panels.late_newcomer(T=T, seed=seed).sentence)[2:7]
        assert repaired < bound
        assert printed < repaired if T == 100 else printed > bound


def test_one_update_for_a_lone_arm_equals_its_rounds_one_by_one():
    rewards, (stepped, at_once) = [1, 0, 1, 1], (Printed(0.1), Printed(0.1))
    for rule, updates in [(stepped, [(r, 1) for r in rewards]), (at_once, [(0.75, 4)])]:
        rule.admit(1)
        for reward, rounds in updates:
            rule.update(np.array([0]), np.array([reward]), np.ones(1), rounds)
        rule.admit(1)
    assert at_once.log_weights == pytest.approx(stepped.log_weights)


def test_a_large_split_drops_the_most_similar_query():
    for epsilon, note in [(0.3, "pick 1"), (0.55, "")]:
        assert panels.candidate_set(epsilon=epsilon).figure.data[1].text[0] == note


def test_the_baseline_wins_session_1():
    for rule in ("repaired", "printed"):
        learnt, similar = numbers(panels.growing_regret(session=1, rule=rule).sentence)[6:8]
        assert similar > learnt
    assert queries.sample_log()[2][0] in panels.expert_proposals(session=3).sentence


@pytest.mark.parametrize(
    ("name", "answer", "message"),
    [
        ("fool_greedy", np.eye(3), "do not overlap"),
        ("fool_greedy", [[1, 1, 0], [0, 1, 1], [0, 1, 0]], "belongs to a best pair"),
        ("fool_greedy", np.ones((4, 3)), "transpose"),
        ("fool_greedy", np.zeros((3, 2)), "covers anything"),
        ("fool_greedy", [[1], [1, 0]], "equally long"),
        ("bury_the_newcomer", [0.9, 0.5], "better arm"),
        ("bury_the_newcomer", [0.9, 1], "gap is too small"),
        ("bury_the_newcomer", [0.2, 1], "catches up too soon"),
        ("bury_the_newcomer", [0.1, 0.2, 0.3], "two means"),
    ],
)
def test_a_wrong_construction_is_told_why(name, answer, message):
    reply = exercises.check(name, answer)
    assert reply.passed is False and message in reply.text


def test_the_worked_numbers_agree_with_the_package():
    learner = queries.LinUCB(1)
    learner.learn([1, 0], 1)
    learner.learn([1, 1], 0)
    assert exercises.check("linucb_by_hand", sum(learner.intervals(np.array([[0.0, 1.0]]))))
    rule = Printed(0.1)
    rule.log_weights, rule._rho = np.log(np.full((4, 1), 0.5)), np.array([18.0])
    rule.admit(2)
    assert exercises.check("printed_newcomer", rule.probabilities()[4])
