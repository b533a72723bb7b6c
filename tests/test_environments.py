"""The environments, and tables as people really save them."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bandit_teach as bt

CLEAN = [[0.25, 1.0], [0.5, 0.0], [0.75, 0.5]]


def csv(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def test_rewards_have_the_right_law():
    coin = bt.trace(bt.UCB(), bt.Bernoulli([0.3]), 20_000).observed
    assert set(coin) == {0, 1} and stats.binomtest(int(coin.sum()), 20_000, 0.3).pvalue > 0.01
    normal = bt.trace(bt.UCB(), bt.Gaussian([-3], sigma=2), 20_000).observed
    assert stats.kstest(normal, stats.norm(-3, 2).cdf).pvalue > 0.01
    assert bt.Gaussian([0]).sigma == 1


@pytest.mark.parametrize(
    "table",
    [
        csv("bus,bike\n0.25,1\n0.5,0\n.75,0.5\n"),
        csv("\ufeffbus, bike \r\n0.25, 1\r\n\r\n0.5, 0\r\n0.75, 5e-1\r\n"),
        csv("bus;bike\n0,25;1\n0,5;0\n0,75;0,5\n", sep=";", decimal=","),
        csv("day,bus,bike\n2024-01-01,0.25,1\n2024-01-02,0.5,0\n2024-01-03,.75,.5\n", index_col=0),
        pd.DataFrame(CLEAN, columns=["bus", "bike"]).astype(str),
        pd.DataFrame(CLEAN, columns=["bus", "bike"]).convert_dtypes(),
        {"bus": [0.25, 0.5, 0.75], "bike": [1, 0, 0.5]},
    ],
)
def test_a_table_however_it_was_saved(table):
    read = bt.LossTable(table)
    assert read.losses.tolist() == CLEAN and read.names == ("bus", "bike")


@pytest.mark.parametrize("table", [CLEAN, np.array(CLEAN), pd.DataFrame(CLEAN)])
def test_unnamed_arms_count_from_one(table):
    assert bt.LossTable(table).names == ("arm 1", "arm 2")


def test_truth_values_are_losses():
    table = pd.DataFrame({"1": [True, False], "2": [0.5, 0.5]})
    assert bt.LossTable(table).losses.tolist() == [[1, 0.5], [0, 0.5]]


def test_the_callers_array_is_neither_kept_nor_frozen():
    losses = np.zeros((2, 2))
    table = bt.LossTable(losses)
    losses[0, 0] = 1
    assert table.losses[0, 0] == 0 and not table.losses.flags.writeable


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[0, 0], [0, 2000]], r"\[0, 1\], but row 2 of column 'arm 2' is 2000\.$"),
        ([[0, 0], [-1, 0]], r"\[0, 1\], but row 2 of column 'arm 1' is -1\.$"),
        ([[0, 0], [1.0000001, 0]], "is 1.0000001"),
        ([[0, np.nan], [0, 0]], r"\[0, 1\].* row 1 of column 'arm 2' is empty \(NaN\)"),
        ([[0, None], [0, 0]], "row 1 of column 'arm 2' is empty"),
        ([[0, np.inf], [0, 0]], "is inf"),
        (np.ma.masked_equal([[0, 1], [0, 0]], 1), "row 1 of column 'arm 2' is empty"),
        ([[0, 1], [0]], "ragged"),
        ([0.1, 0.2], r"shape \(2,\)"),
        ([], "at least one row"),
        ("losses.csv", "a table with a column per arm"),
        (csv("a,b\n"), "at least one row"),
        (csv("a,b\n0.1,\n0.2,0.3\n"), "row 1 of column 'b' is empty"),
        (csv("a,b\n0.1,\n0.2,0.3\n").convert_dtypes(), "row 1 of column 'b' is empty"),
        (csv("who,a\nbus,0.1\ncar,0.2\n"), "column 'who' is 'bus'.*index_col"),
        (csv("day,a\n2024-01-01,0.1\n2024-01-02,0.2\n"), "column 'day'.*Dates"),
        (csv("day,a\n2024-01-01,0\n2024-01-02,1\n", parse_dates=["day"]), "column 'day'.*Dates"),
        (csv("a;b\n0.1;0.2\n0.3;0.4\n"), "'a;b'.*sep=';'"),
        (csv("a;b\n0,1;0\n0,3;1\n"), "'a;b'.*sep=';'"),
        (csv("t;a;b\n1;0.1;0.2\n", index_col=0), "sep=';'"),
        (csv("a\tb\n0.1\t0.2\n"), r"sep='\\t'"),
        (csv("a;b\n0,1;0,2\n0,3;0,4\n", sep=";"), "column 'a' is '0,1'.*decimal=','"),
        (csv("a,b\n10%,20%\n30%,40%\n"), "column 'a' is '10%'.*fractions"),
        (csv("a,b\n0.5,20\n1,40\n"), "column 'b' is 20.*percentages"),
        (csv(",a\n0,0.1\n1,0.2\n"), "'Unnamed: 0'.*index_col=0"),
        (csv("t,a\n1,0.1\n2,0.2\n3,0.1\n"), "column 't'.*counts the rows"),
        (csv("a,b\n0.9,0\n0.8,0\n1.7,0\n"), "last row holds the totals"),
        (csv("a,b\n.1,.2\n.2,.1\n.3,.3\n"), "last row holds the totals"),
        (csv("t,a,b\nx,.1,.2\n,.1,.2\n", index_col=0), "last row has no label"),
        ([[0.1, 0], [0.2, 0], [0.3, 0.5], [0.6, 0.5]], "last row holds the totals"),
        ({"caf\u00e9": [0], "cafe\u0301": [1]}, "Two arms are named"),
        (csv("0.1,0.2\n0.3,0.4\n"), "header=None"),
        (csv("0,1\n1,0\n"), "header=None"),
        (csv("1,0,1\n0,0,1\n"), "header=None"),
        (csv("True,False\nTrue,True\n"), "header=None"),
        (csv("1\n0\n"), "header=None"),
        (csv("bus\n0.25,1\n0.5,0\n"), r"\[0.25, 0.5\].*every column in the file's header"),
        (csv("bus\n1,1\n0,0\n1,0\n"), "every column in the file's header"),
        (csv("bus\n0.1,0.2,1\n0.3,0.4,0\n"), "every column in the file's header"),
        (csv("bus,bike\n0.25,1,\n0.5,0,\n"), "index_col=False"),
        (csv("t,a,b\n1,.1,.2\n2,.2,.1\nTotal,.3,.3\n", index_col=0), r"drop\(index='Total'\)"),
        (csv("t,a,b\n mean,.2,.2\nx,.2,.2\n", index_col=0), r"drop\(index=' mean'\)"),
        (csv("a,b,Total\n.1,.2,.3\n.2,.4,.6\n"), "'Total' is the total of the other arms"),
        (csv("timestamp,variant,converted\n" + "2024-01-01 10:00,A,1\n" * 3), r"bt\.Log"),
        (csv("timestamp,variant,converted\n" + "1700000000,0,1\n" * 3), r"bt\.Log"),
        (csv("t,variant,converted\n1,A,1\n2,B,0\n", index_col=0), r"bt\.Log"),
        (np.zeros((1, 10_001)), "from 1 to 10,000 arms"),
        (np.broadcast_to(0.0, (10**9, 2)), "the limit is 50,000,000"),
    ],
)
def test_a_bad_table_names_the_place_and_the_cause(table, message):
    with pytest.raises(ValueError, match=message):
        bt.LossTable(table)


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
@pytest.mark.parametrize("losses", [CLEAN, [[0, 0], [1, 0.5]], [[1e-5, 1], [0, 0]]])
def test_savetxt_loses_no_row_and_its_advice_works(losses, delimiter):
    file = io.StringIO()
    np.savetxt(file, losses, delimiter=delimiter)
    with pytest.raises(ValueError, match="header=None" if delimiter == "," else "sep="):
        bt.LossTable(csv(file.getvalue()))
    with pytest.raises(ValueError, match="header=None"):
        bt.LossTable(csv(file.getvalue(), sep=delimiter))
    read = bt.LossTable(csv(file.getvalue(), sep=delimiter, header=None))
    assert read.losses == pytest.approx(np.array(losses))


@pytest.mark.parametrize(
    "index", [[2, 0, 1], [5, 5, 9], [0.5, 1.5, 2.5], list("xyz"), pd.Index([0, 0.5, 1], name="t")]
)
def test_row_labels_that_are_no_data_pass(index):
    assert bt.LossTable(pd.DataFrame(CLEAN, index)).losses.tolist() == CLEAN


def test_rows_all_labelled_zero_may_be_a_lost_arm():
    frame = pd.concat(pd.DataFrame([row]) for row in CLEAN)
    with pytest.raises(ValueError, match=r"looks like a column of data.*reset_index"):
        bt.LossTable(frame)
    assert bt.LossTable(frame.reset_index(drop=True)).losses.tolist() == CLEAN


@pytest.mark.parametrize(
    "rounds", [range(6), range(2001, 2007), range(60, 0, -10), [1, 2, 5, 6, 9, 10]]
)
@pytest.mark.parametrize("form", [pd.DataFrame, dict, lambda d: np.column_stack([*d.values()])])
def test_a_column_that_counts_the_rows_is_no_arm_unless_it_is_named_as_one(rounds, form):
    table = form({"a": [0.1] * 6, "when": [*rounds], "b": [0.2] * 6})
    with pytest.raises(ValueError, match="counts the rows"):
        bt.Gaussian(table)
    assert bt.Gaussian(table, names=[*"abc"]).K == 3


def test_totals_among_gaussian_means_are_refused_though_rounded():
    means = np.random.default_rng(0).normal([0, 1, 2], 1, (50, 3))
    for names in None, [*"abc"]:
        with pytest.raises(ValueError, match="last row holds the totals"):
            bt.Gaussian(np.vstack([means, means.sum(axis=0)]).round(1), names=names)
    with pytest.raises(ValueError, match="'Total' is the total"):
        bt.Gaussian({"a": 1, "b": 2, "Total": 3})


@pytest.mark.parametrize(
    "means",
    [
        [[0.5, 0], [0.5, 0], [0, 0.5], [0, 0.5], [1, 1]],
        [[0, 2], [1, 1], [2, 0]],
        np.zeros((9, 2)),
        np.repeat([[0, 1], [1, 0], [2, 0]], 5, axis=0),
        np.sin(np.linspace(0, 2 * np.pi, 9))[:, None] * [1, -1],
    ],
)
def test_means_that_only_resemble_totals_or_round_numbers_pass(means):
    assert len(means) == bt.Gaussian(means).T


def test_an_expert_may_be_called_average():
    assert bt.LossTable({"a": [0.2], "b": [0.4], "average": [0.3]}).K == 3


def test_series_are_matched_by_label():
    bus, bike = pd.Series([0.25, 0.5, 0.75]), pd.Series([1, 0, 0.5])
    assert bt.LossTable({"bus": bus, "bike": bike[::-1]}).losses.tolist() == CLEAN
    rows = [pd.Series({"bus": 0.25, "bike": 1}), pd.Series({"bike": 0, "bus": 0.5})]
    assert bt.LossTable(rows).losses.tolist() == CLEAN[:2]


def test_names_settle_a_header_of_numbers():
    doses = csv("0.1,0.2\n0.3,0.4\n")
    assert bt.LossTable(doses, names=doses.columns).names == ("0.1", "0.2")


@pytest.mark.parametrize(
    ("names", "message"),
    [("ab", "one name per arm"), (["a"], "2 arms but 1 names"), (["a", "a "], "named 'a'")],
)
def test_bad_names(names, message):
    with pytest.raises(ValueError, match=message):
        bt.Bernoulli([0.5, 0.5], names)


@pytest.mark.parametrize(
    "means", [{"a": 0.5, "b": 0.25}, pd.Series({"a": 0.5, "b": 0.25}), csv("a,b\n0.5,0.25\n")]
)
def test_labelled_means(means):
    arms = bt.Bernoulli(means)
    assert (arms.means.tolist(), arms.names, arms.gaps.tolist()) == (
        [0.5, 0.25],
        ("a", "b"),
        [0, 0.25],
    )


@pytest.mark.parametrize(
    ("means", "message"),
    [
        ([45, 30], "'arm 1' is 45.*percentages"),
        ([], "from 1 to"),
        (0.5, "one number per arm"),
        (csv("a\n0\n1\n"), "not 2 rows"),
    ],
)
def test_bad_means(means, message):
    with pytest.raises(ValueError, match=message):
        bt.Bernoulli(means)


@pytest.mark.parametrize(
    "counts",
    [
        ([3, 0], [4, 1], ["a", "b"]),
        ({"wins": [3, 0], "trials": [4, 1]}, None, ["a", "b"]),
        (csv("count,a,b\ntrials,4,1\nsuccesses,3,0\n", index_col=0).iloc[::-1],),
        (pd.Series({"a": 3, "b": 0}), pd.Series({"b": 1, "a": 4})),
        (pd.Series({"x": 3, "y": 0}), pd.Series({"y": 1, "x": 4}), ["a", "b"]),
    ],
)
def test_counts(counts):
    arms = bt.Bernoulli.from_counts(*counts)
    assert arms.means.tolist() == [0.75, 0] and arms.names == ("a", "b")


def test_every_trial_may_succeed():
    assert bt.Bernoulli.from_counts([2], [2]).means == [1]


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        (([5, 1], [4, 2]), "'arm 1' has 5 successes in 4 trials"),
        (([0, 1], [0, 2]), "0 successes in 0 trials"),
        (([-1, 1], [2, 2]), "-1 successes"),
        (([0.45, 1], [100, 2]), "not rates"),
        (([1, 1], [2.5, 2]), "2.5 trials"),
        (([1, 1], [2]), "2 counts of successes but 1"),
        (({"a": 1, "b": 1}, {"a": 2, "c": 2}), "name different arms"),
        ((csv('clicks,views\n49,"3,060"\n20,"2,982"\n'),), "thousands="),
    ],
)
def test_bad_counts(counts, message):
    with pytest.raises(ValueError, match=message):
        bt.Bernoulli.from_counts(*counts)


def test_the_published_counts():
    assert bt.data.streptomycin().means.tolist() == [38 / 55, 17 / 52]
    assert bt.data.aspirin().means.tolist() == [3639 / 9639, 3521 / 9646]
    assert bt.data.headlines().means.tolist() == [49 / 3060, 20 / 2982, 31 / 3112, 9 / 3083]


def test_share_prices_against_plotlys_own_loader():
    from plotly.data import stocks

    returns = stocks().set_index("date").pct_change().dropna()
    assert bt.data.shares().losses == pytest.approx(0.5 - 2 * returns.to_numpy())
    assert bt.data.shares().names == tuple(returns.columns)
