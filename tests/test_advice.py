"""Do what a message says, to the letter, and it then works."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import bandit_teach as bt
from bandit_teach import online, queries


def csv(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def advice(pattern, function, *arguments, **options):
    """The part of the refusal that the pattern's group matches."""
    with pytest.raises(ValueError, match=pattern) as refusal:
        function(*arguments, **options)
    return re.search(pattern, str(refusal.value))[1]


@pytest.mark.parametrize(
    "read",
    [bt.LossTable, lambda frame: online.follow_leader(frame, [1, 2], "squared", radius=1)],
)
def test_numbers_can_name_the_columns(read):
    frame = csv("0.5,20\n0,1\n1,1")
    read(eval(advice(r"as (frame.*) does", read, frame), {"frame": frame}))


def test_a_row_of_totals_under_two_labels_is_dropped():
    frame = csv("week,day,a,b\n1,Mon,0.1,0.2\n1,Tue,0.1,0.2\n1,Total,0.2,0.4", index_col=[0, 1])
    assert bt.LossTable(eval("frame" + advice(r"use (.*)\.", bt.LossTable, frame))).T == 2


@pytest.mark.parametrize("row", ["0.1 0.2", "1.0e-01 2.0e-01", "0 1"])
def test_spaces_between_columns_with_names_are_pointed_out(row):
    assert advice("(sep=)", bt.LossTable, csv(f"bus bike\n{row}"))
    assert bt.LossTable(csv(f"bus bike\n{row}", sep=" ")).names == ("bus", "bike")


@pytest.mark.parametrize("keep_default_na", [True, False])
@pytest.mark.parametrize("row", [",1,", " ,1,"])
def test_only_the_rows_with_a_missing_value_are_dropped(row, keep_default_na):
    frame = csv(f"arm,paid,note\nA,1,\n{row}\nB,0,late", keep_default_na=keep_default_na)
    frame = eval(advice(r"with (frame.*)\. If", bt.Log, frame["arm"], frame["paid"]))
    assert bt.Log(frame["arm"], frame["paid"]).rewards.tolist() == [1, 0]


@pytest.mark.parametrize("keep_default_na", [True, False])
@pytest.mark.parametrize(("paid", "blank"), [("1", ""), ("1", " "), ("True", "")])
def test_blank_rewards_are_filled_and_not_dropped(paid, blank, keep_default_na):
    frame = csv(f"arm,paid\nA,{paid}\nA,{blank}\nB,{blank}", keep_default_na=keep_default_na)
    filled = eval(advice(r"use (frame.*)\. Dropping", bt.Log, frame["arm"], frame["paid"]))
    assert bt.Log(frame["arm"], filled).means.tolist() == [0.5, 0]


@pytest.mark.parametrize("dtype", [object, "category"])
def test_each_days_shares_mend_a_split_that_changed(dtype):
    rng, day = np.random.default_rng(0), np.arange(20_000) // 10_000
    page = np.where(rng.random(20_000) < 0.1 + 0.8 * day, "new", "old")
    frame = pd.DataFrame({"day": day, "page": pd.Series(page, dtype=dtype)})
    paid = rng.random(20_000) < 0.3 - 0.2 * day
    shares = eval(advice(r"\n(frame.*)", bt.evaluate, {"new": 1}, bt.Log(frame["page"], paid)))
    daily = [paid[(page == "new") & (day == d)].mean() for d in (0, 1)]
    result = bt.evaluate({"new": 1}, bt.Log(frame["page"], paid, shares))
    assert result.estimate == pytest.approx(np.mean(daily)) == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize(
    "words", [["No", "Yes", "yes "], ["nein", "ja", "JA"], ["not paid", "paid", "1"]]
)
def test_words_become_the_right_rewards(words, dtype):
    column = pd.Series(words, dtype=dtype)
    call = advice(r"in (column.*)\.", bt.Log, list("ABA"), column)
    mended = eval(call.replace("...", "0", 1).replace("...", "1"))
    assert bt.Log(list("ABA"), mended).rewards.tolist() == [0, 1, 1]


@pytest.mark.parametrize("dtype", [object, "category"])
def test_names_that_look_alike_are_joined_despite_spaces(dtype):
    column = pd.Series([" Buy", " buy", "buy "], dtype=dtype)
    with pytest.warns(UserWarning, match="two arms") as caught:
        bt.Log(column, [0, 1, 1])
    assert bt.Log(eval(str(caught[0].message).split("use ")[1][:-1]), [0, 1, 1]).K == 1


@pytest.mark.parametrize(
    "play",
    [lambda learner: learner.start(2), lambda learner: bt.replay(learner, bt.Log([1, 2], [0, 1]))],
)
def test_the_learner_offered_in_place_of_hedge_plays(play):
    play(eval("bt." + advice(r"such as (.*)\.", play, bt.Hedge())))


class Mine(queries.LinUCB):
    pass


@pytest.mark.parametrize("learner", [queries.LinUCB, queries.LinUCB(), Mine()])
def test_a_contextual_learner_is_sent_to_help_that_exists(learner):
    topic = advice(r"help\((.*?)\)", bt.simulate, learner, bt.Bernoulli([0, 1]), 10)
    assert eval(topic) is queries.LinUCB


def test_identify_takes_all_that_is_offered_for_unbounded_rewards():
    arms = bt.Gaussian(np.arange(2))
    offered = re.findall(r"[A-Z]\w+", advice("Use (.*)", bt.identify, bt.EXP3(), arms, 10))
    assert offered == ["Bernoulli", "UCB", "GaussianThompson"]
    bt.identify(bt.EXP3(), bt.Bernoulli([0, 1]), 10)
    for name in offered[1:]:
        bt.identify(getattr(bt, name)(), arms, 10)
