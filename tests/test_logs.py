"""Reading a log, estimating a policy from it, and replaying a learner on it."""

import hashlib
import io
import itertools
import os
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bandit_teach as bt

OBD = os.environ.get("BANDIT_TEACH_OBD")
FRAME = pd.DataFrame({"variant": list("BABB"), "converted": [1, 0, 0, 1]}, index=[9, 4, 4, 0])


def csv(text, **options):
    frame = pd.read_csv(io.StringIO(text), **options)
    return [frame[name] for name in frame]


# ---- Reading


@pytest.mark.parametrize("kind", ["object", "string", "category"])
@pytest.mark.parametrize(
    "reward", ["int8", "bool", "boolean", "Int64", "float32", "str", "category"]
)
def test_columns_of_every_type_with_any_index(kind, reward):
    log = bt.Log(FRAME.variant.astype(kind), FRAME.converted.astype(reward))
    assert (log.names, log.arms.tolist(), log.rewards.tolist()) == (
        ("A", "B"),
        [1, 0, 1, 1],
        [1, 0, 0, 1],
    )
    assert log.probabilities.tolist() == [0.75, 0.25, 0.75, 0.75]
    assert (log.counts.tolist(), log.means.tolist()) == ([1, 3], [0, 2 / 3])


@pytest.mark.parametrize(
    ("arms", "names", "codes"),
    [
        ([10, 9, 10], ("9", "10"), [1, 0, 1]),
        (np.array([10.0, 9.0, 10.0]), ("9", "10"), [1, 0, 1]),
        ([10, "9", "10"], ("9", "10"), [1, 0, 1]),
        (np.array([2**60 + 1, 2**60, 2**60]), (str(2**60), str(2**60 + 1)), [1, 0, 0]),
        (["1.0", "1", "01"], ("01", "1", "1.0"), [2, 1, 0]),
        (["b ", "a", "b"], ("a", "b"), [1, 0, 1]),
        (["caf\u00e9", "tea", "cafe\u0301"], ("café", "tea"), [0, 1, 0]),
        (["x2", "x²", "ｘ２"], ("x2", "x²"), [0, 1, 0]),
        (["a b", "c", "\ufeffa\u00a0b"], ("a b", "c"), [0, 1, 0]),
        (["None", "nan", "<b>"], ("<b>", "None", "nan"), [1, 2, 0]),
        (pd.Series([True, False, True]), ("False", "True"), [1, 0, 1]),
        (pd.Categorical(["new", "old", "new"], ["old", "gone", "new"]), ("old", "new"), [1, 0, 1]),
    ],
)
def test_the_arms_names(arms, names, codes):
    log = bt.Log(arms, [0, 0, 1])
    assert (log.names, log.arms.tolist()) == (names, codes)
    assert bt.evaluate({list(arms)[2]: 1}, log).self_normalised == 1 / codes.count(codes[2])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (csv("v,r\nA,1\n,0\n"), r"arms must all be given, but row 2 \(index 1\) is missing"),
        (csv("v,r\nA,1\nNone,0\n"), "keep_default_na=False"),
        (csv("v,r\n1,1\n,0\n"), "arms must all be given, but row 2"),
        (csv("v,r\nA,1\n,0\n", dtype={"v": "category"}), "arms must all be given, but row 2"),
        ((["A", float("nan")], [1, 0]), "arms must all be given, but row 2 is"),
        ((["A", " "], [1, 0]), "arms must all be given, but row 2 is"),
        (csv("v,r\nA,1\nB,\n"), "rewards must be finite numbers, but row 2 .* is missing"),
        (csv("v,r\nA,True\nB,\n", dtype={"r": "boolean"}), "row 2 .* is missing"),
        ((["A", "B"], np.ma.masked_equal([1, 9], 9)), "row 2 is missing"),
        (csv("v,r\nA,yes\nB,no\n"), "row 1 .* is 'yes'.*column.map"),
        (csv("v,r\nA,2024-01-01\n", parse_dates=["r"]), "rewards must be finite numbers"),
        (csv("v,r\nA,1\nA,0\nB,0\nTotal,1\n"), "Row 4, with the arm 'Total'.*totals"),
        (csv("v,r\nSumme,3\nA,1\nA,1\nB,0\nB,1\n"), "Row 1, with the arm 'Summe'.*totals"),
        (csv("v,r\nA,1\nA,1\nA Total,2\nB,0\n"), "Row 3, with the arm 'A Total'"),
        (csv("v;r\nA;0\nB;1.200\n", sep=";", decimal=","), "row 2 .* is '1.200'.*thousands='.'"),
        ((["A"], [np.inf]), "row 1 is inf"),
        (csv("v,r,p\nA,1,0.5\nB,0,50\n"), "at most 1, but row 2 .* is 50.0.*percentage"),
        (csv("v,r,p\nA,1,50%\n"), "row 1 .* is '50%'.*fraction"),
        (csv("v,r,p\nA,1,1\nB,0,0\n"), "above 0, but row 2"),
        (csv("v,r,p\nA,1,1\nB,0,\n"), "probabilities must be finite numbers, but row 2"),
        ((["A", "B", "A"], [1, 0]), "have 3 and 2 rows, so row 3"),
        ((["A"], [1], [0.5, 0.5]), "have 1 and 2 rows, so row 2"),
        ((FRAME.variant, FRAME.converted[::-1]), "label row 1 differently, as 9 and 0"),
        ((FRAME, FRAME.converted), r"one column.*\(4, 2\)"),
        (("variant", "converted"), "one column"),
        (([["A"], ["B"]], [1, 0]), "one column"),
        ((["A"], [1], 0.5), "one column"),
        (([], []), "from 1 to"),
        ((np.broadcast_to(0, 10**9),) * 2, "10,000,000 rows"),
        ((np.arange(10_001), np.zeros(10_001)), "10,000 arms, not 10,001"),
    ],
)
def test_a_fault_is_reported_with_its_row(columns, message):
    with pytest.raises(ValueError, match=message):
        bt.Log(*columns)


@pytest.mark.parametrize("twin", ["CAFÉ", "café."])
def test_names_that_look_alike_are_two_arms_with_a_warning(twin):
    with pytest.warns(UserWarning, match="count as two arms") as caught:
        assert bt.Log(["café", twin], [0, 1]).K == 2
    mended = eval(
        str(caught[0].message).split("use ")[1][:-1], {"column": pd.Series(["café", twin])}
    )
    assert bt.Log(mended, [0, 1]).K == 1


def test_the_callers_arrays_are_neither_kept_nor_frozen():
    rewards = np.array([1.0, 0.0])
    log = bt.Log(["A", "B"], rewards)
    rewards[0] = 5
    assert log.rewards[0] == 1 and not log.rewards.flags.writeable


# ---- Evaluating


def test_by_hand():
    log = bt.Log(list("ABBA"), [1, 0, 1, 0], [0.8, 0.2, 0.5, 0.5])
    result = bt.evaluate(pd.Series({"B": 0.6, "A": 0.4, "never shown": 0}), log)
    assert result.weights == pytest.approx([0.5, 3, 1.2, 0.8])
    assert result.estimate == pytest.approx(1.7 / 4)
    assert result.standard_error == pytest.approx(stats.sem([0.5, 0, 1.2, 0]))
    assert result.self_normalised == pytest.approx(1.7 / 5.5)
    assert result.effective_rows == pytest.approx(5.5**2 / 11.33)
    assert bt.evaluate({"A": 1}, bt.Log(["A"], [1])).standard_error == np.inf
    assert bt.evaluate({"A": 1}, bt.Log(["A", "A"], [1, 0])).standard_error == pytest.approx(0.5)


def test_the_estimate_is_unbiased_on_every_log_that_a_learner_could_make():
    rewards = np.array([[0.9, 0.7], [0.1, 0.6], [0.3, 0.2], [0.5, 0.8]])
    mean = 0.0
    for arms in itertools.product([0, 1], repeat=3):
        paid = rewards[[0, 1, 2], arms]
        # It keeps its arm with a probability that depends on the last reward.
        stays = zip(paid, arms, arms[1:], strict=False)
        p = [0.5] + [reward if old == new else 1 - reward for reward, old, new in stays]
        # Two more rows, which earn nothing, make sure that both arms are shown.
        log = bt.Log([*arms, 0, 1], [*paid, 0, 0], [*p, 1, 1])
        mean += np.prod(p) * bt.evaluate({0: 0.3, 1: 0.7}, log).estimate * 5
    assert mean == pytest.approx((rewards[:3] @ [0.3, 0.7]).sum())


def test_a_fixed_split_gives_the_plain_average():
    result = bt.evaluate({"B": 1}, bt.Log(FRAME.variant, FRAME.converted))
    assert (result.estimate, result.effective_rows) == pytest.approx((2 / 3, 3))


def test_a_fixed_split_has_the_analysts_standard_error():
    a, b = [1] * 140 + [0] * 62, [1] * 30 + [0] * 1770
    log = bt.Log(["A"] * len(a) + ["B"] * len(b), a + b)
    assert bt.evaluate({"A": 1}, log).standard_error == pytest.approx(stats.sem(a))
    mixed = np.hypot(0.3 * stats.sem(a), 0.7 * stats.sem(b))
    assert bt.evaluate({"A": 0.3, "B": 0.7}, log).standard_error == pytest.approx(mixed)


@pytest.mark.parametrize("probabilities", [None, [0.5] * 400])
@pytest.mark.parametrize("others", [0, 1])
def test_no_click_gets_the_error_of_one_click(probabilities, others):
    log = bt.Log(["A", "B"] * 200, [0, others] * 200, probabilities)
    assert bt.evaluate({"A": 1}, log).standard_error == pytest.approx(stats.sem([1] + [0] * 199))


TREATED = np.arange(2000) % 10 == 0


@pytest.mark.parametrize(("p", "policy"), [(0.1, {False: 1}), (0.5, {False: 0.5, True: 0.5})])
def test_probabilities_that_are_too_small_are_refused(p, policy):
    with pytest.raises(ValueError, match=r"contradict the log. 'False' is in 1,800 of"):
        bt.evaluate(policy, bt.Log(TREATED, np.ones(2000), np.full(2000, p)))


@pytest.mark.parametrize(("p", "mean"), [(0.9, "0.111"), (0.2, "0.5")])
def test_probabilities_that_are_too_large_are_refused(p, mean):
    with pytest.raises(ValueError, match=f"weights have mean {mean},"):
        bt.evaluate({True: 1}, bt.Log(TREATED, np.ones(2000), np.full(2000, p)))


@pytest.mark.parametrize("n", [4, 2000])
def test_probabilities_that_are_all_one_are_refused(n):
    with pytest.raises(ValueError, match="Every probability is 1"):
        bt.evaluate({True: 1}, bt.Log(TREATED[:n], np.ones(n), np.ones(n)))


def test_one_row_where_ten_are_expected_proves_nothing_but_is_doubted():
    arms = np.arange(1000) == 400
    with pytest.warns(UserWarning, match="Too few rows"):
        result = bt.evaluate({True: 1}, bt.Log(arms, np.ones(1000), np.where(arms, 0.01, 0.99)))
    assert result.estimate == pytest.approx(0.1)


def test_rounded_probabilities_pass_while_the_rounding_does_not_matter():
    log = bt.Log(np.arange(3000) % 3, np.ones(3000), np.full(3000, 0.33))
    assert bt.evaluate(dict.fromkeys(range(3), 1 / 3), log).self_normalised == pytest.approx(1)


ROW = np.arange(8000)


@pytest.mark.parametrize("probabilities", [None, np.full(8000, 0.5)])
@pytest.mark.parametrize(
    "share",
    [
        np.where(ROW < 4000, 0.45, 0.55),
        0.4 + 0.2 * ROW / 8000,
        np.where(abs(ROW - 4000) < 2000, 0.6, 0.4),
        np.where(ROW // 100 % 2, 0.3, 0.7),
        np.where(ROW < 100, 0, 0.5),
    ],
    ids=["step", "ramp", "there and back", "day and night", "late start"],
)
def test_a_split_that_changed_is_refused(share, probabilities):
    log = bt.Log(np.random.default_rng(0).random(8000) < share, ROW % 2, probabilities)
    with pytest.raises(ValueError, match="contradict a fixed split"):
        bt.evaluate({True: 1}, log)


@pytest.mark.parametrize("K", [2, 5, 300])
@pytest.mark.parametrize("n", [3, 40, 3000])
def test_honest_splits_pass_and_so_do_sorted_ones(K, n):
    rng = np.random.default_rng(K + n)
    for _ in range(10):
        arms, paid = rng.choice(K, n, p=rng.dirichlet(np.ones(K))), rng.random(n)
        for order in np.arange(n), np.argsort(arms):
            result = bt.evaluate({arms[0]: 1}, bt.Log(arms[order], paid[order]))
            assert result.estimate == pytest.approx(paid[arms == arms[0]].mean())


def test_the_split_is_refused_where_pearsons_test_would():
    def outcomes(shift):  # 38 rows are cut into 2 parts, and no finer cut has enough of an arm
        halves = [[10 + shift, 9 - shift], [9 - shift, 10 + shift]]
        arms = np.repeat([0, 1, 0, 1], np.ravel(halves))
        try:
            _ = bt.Log(arms, arms).probabilities
        except ValueError:
            return stats.chi2_contingency(halves, correction=False).pvalue, True
        return stats.chi2_contingency(halves, correction=False).pvalue, False

    assert all(is_refused == (p < 2e-6) for p, is_refused in map(outcomes, range(9)))


def test_right_probabilities_pass_despite_rare_large_weights():
    rng = np.random.default_rng(0)
    for _ in range(200):
        p = rng.beta(0.7, 3, 1000)
        shown = rng.random(1000) < p
        log = bt.Log(shown, np.ones(1000), np.where(shown, p, 1 - p))
        assert not bt.evaluate({True: 0.1, False: 0.9}, log).warning


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"C": 1}, "uses 'C', which the log never shows"),
        ({"A": 0.5}, "sum to 1, not 0.5"),
        ({"A": 50, "B": 50}, "of 'A' must be .* from 0 to 1, not 50"),
        ([0.5, 0.5], "as in {'A': 1}"),
        (bt.UCB(), "use replay"),
    ],
)
def test_bad_policies(policy, message):
    with pytest.raises(ValueError, match=message):
        bt.evaluate(policy, bt.Log(FRAME.variant, FRAME.converted))


# ---- Replaying


class Alternate:
    def __init__(self, K, rng):
        self.K = K

    def choose(self, t):
        return t % self.K

    def learn(self, arm, reward):
        pass


def test_a_choice_is_kept_while_rows_are_skipped():
    log = bt.Log(list("AABBBABAA"), np.arange(9) * 10)
    game = bt.replay(Alternate, log)
    assert game.rows.tolist() == [2, 5, 6, 7]
    assert (game.arms.tolist(), game.rewards.tolist()) == ([1, 0, 1, 0], [20, 50, 60, 70])
    assert bt.replay(Alternate, log, T=2, start=3).rows.tolist() == [3, 5]
    assert len(bt.replay(Alternate, log, start=7).rewards) == 0


@pytest.mark.parametrize(
    "learner",
    [bt.Thompson(), bt.EXP3(), bt.IndexRule(lambda mean, count, t: mean + 1 / count)],
)
def test_replay_has_the_law_of_simulate_on_an_uneven_split(learner):
    rng, means, T, runs = np.random.default_rng(0), np.array([0.3, 0.7]), 12, 300
    pulls = []
    for seed in range(runs):
        shown = (rng.random(400) < 0.15).astype(int)
        game = bt.replay(learner, bt.Log(shown, rng.random(400) < means[shown]), seed, T=T)
        assert len(game.arms) == T
        pulls.append(game.arms.sum())
    played = bt.simulate(learner, bt.Bernoulli(means), T, 5000).pulls[:, 1]
    assert stats.ttest_ind(pulls, played).pvalue > 0.005
    assert np.std(pulls) == pytest.approx(played.std(), rel=0.15)


def test_an_even_split_lasts_n_over_k_rounds_and_a_seed_repeats():
    rng = np.random.default_rng(1)
    log = bt.Log(rng.integers(4, size=4000), rng.random(4000))
    first, again, other = (bt.replay(bt.EXP3(), log, seed).rows for seed in (1, 1, 2))
    assert len(first) == pytest.approx(1000, rel=0.1)
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_exp3_is_tuned_for_the_rounds_that_the_rest_of_the_log_should_give():
    rng = np.random.default_rng(0)
    log = bt.Log(rng.integers(2, size=1000), rng.integers(2, size=1000))
    tuned = bt.EXP3(eta=(2 * np.log(2) / (200 * 2)) ** 0.5)
    assert np.array_equal(*(bt.replay(x, log, start=600).rows for x in (bt.EXP3(), tuned)))


@pytest.mark.parametrize("learner", [bt.UCB(), bt.Thompson(), bt.EXP3()])
@pytest.mark.parametrize("row", [3, 2000, 3900])
def test_a_mistyped_arm_is_named(learner, row):
    rng = np.random.default_rng(row)
    arms = rng.choice(["old", "new"], 4000)
    arms[row] = "nwe"
    with pytest.warns(UserWarning, match=f"'nwe' is only in row {row + 1:,}"):
        bt.replay(learner, bt.Log(arms, rng.random(4000) < 0.3))


@pytest.mark.parametrize("K", [2, 3, 5])
def test_a_log_sorted_by_arm_gives_a_warning(K):
    with pytest.warns(UserWarning, match="ran out.*sorted by arm"):
        bt.replay(bt.UCB(), bt.Log(np.arange(K).repeat(500), np.ones(K * 500)))


@pytest.mark.parametrize("split", [(0.5, 0.5), (0.95, 0.05), (0.8, 0.1, 0.1)])
def test_an_uneven_split_gives_no_warning(split):
    shown = np.random.default_rng(0).choice(len(split), 4000, p=split)
    assert not bt.replay(bt.UCB(), bt.Log(shown, shown == 1)).warning


def test_what_replay_refuses():
    with pytest.raises(ValueError, match=r"row 1 has 1\.5"):
        bt.replay(bt.EXP3(), bt.Log(list("AB"), [1.5, 0]))
    log = bt.Log(list("ABAB"), [0, 25.5, -3, 1])
    assert len(bt.replay(bt.UCB(), log).rewards) >= 2
    with pytest.raises(ValueError, match=r"in \[0, 1\], but row 2 has 25.5"):
        bt.replay(bt.Thompson(), log)
    with pytest.raises(ValueError, match="every arm's loss"):
        bt.replay(bt.Hedge(), log)
    with pytest.raises(ValueError, match=r"not a DataFrame.*bt\.Log"):
        bt.replay(bt.UCB(), FRAME)


# ---- The Open Bandit logs


@pytest.mark.skipif(not OBD, reason="set BANDIT_TEACH_OBD to the Open Bandit logs' folder")
@pytest.mark.parametrize(
    ("campaign", "K", "values"),
    [
        ("men", 34, [0.00300863, 0.00077394, 0.00318942, 178.253, 655.71]),
        ("women", 46, [0.00743758, 0.00411836, 0.00237305, 21739.1, 2.0778]),
    ],
)
def test_the_real_logs(campaign, K, values):
    log = bt.data.open_bandit(campaign, folder=OBD)
    r = bt.evaluate(dict.fromkeys(range(K), 1 / K), log)
    assert not r.warning
    found = r.estimate, r.standard_error, r.self_normalised, r.weights.max(), r.effective_rows
    assert found == pytest.approx(values, rel=2e-5)
    uniform = bt.data.open_bandit(campaign, "uniform", OBD)
    assert (len(uniform), uniform.K, uniform.rewards.sum()) == (10_000, K, 46)
    assert abs(r.estimate - 0.0046) < 2.1 * r.standard_error


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A small file, which a loopback server offers in place of the real one."""
    text = b",item_id,click,propensity_score\n0,10,1,0.25\n1,9,0,0.5\n"
    (file := tmp_path / "served/bts/men/men.csv").parent.mkdir(parents=True)
    file.write_bytes(text)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(bt.data, "OPEN_BANDIT_URL", f"http://127.0.0.1:{server.server_port}/")
        hashed = hashlib.sha256(text).hexdigest()
        monkeypatch.setitem(bt.data.OPEN_BANDIT_FILES, "bts/men/men.csv", hashed)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield file
        server.shutdown()


def test_it_downloads_once(served, tmp_path):
    assert bt.data.open_bandit(folder=tmp_path / "cache").names == ("9", "10")
    served.unlink()
    assert bt.data.open_bandit(folder=tmp_path / "cache").probabilities.tolist() == [0.25, 0.5]


def test_a_changed_file_is_not_kept_and_the_advice_works(served, tmp_path):
    text, target = served.read_bytes(), tmp_path / "cache/bts/men/men.csv"
    served.write_bytes(text + b"2,9,1,0.5\n")
    with pytest.raises(OSError, match="Could not get") as refusal:
        bt.data.open_bandit(folder=tmp_path / "cache")
    assert str(target) in str(refusal.value) and not target.exists()
    target.write_bytes(text)
    assert len(bt.data.open_bandit(folder=tmp_path / "cache")) == 2


def test_what_the_loader_refuses(monkeypatch):
    monkeypatch.setitem(sys.modules, "pooch", None)
    with pytest.raises(ImportError, match=r"browser edition.*simulated shop"):
        bt.data.open_bandit()
    with pytest.raises(ValueError, match=r"\['men', 'women'\], not 'all'"):
        bt.data.open_bandit("all")
