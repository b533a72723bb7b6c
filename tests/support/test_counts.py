"""Counts as people keep them. A has 10 successes in 100 trials, and B has 30 in 200."""

import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bandit_teach as bt

pytestmark = pytest.mark.filterwarnings("error")

LOG = pd.DataFrame(
    {"variant": ["A"] * 100 + ["B"] * 200, "converted": [1] * 10 + [0] * 90 + [1] * 30 + [0] * 170}
)
GROUPS = LOG.groupby("variant").converted
SUMS = GROUPS.agg(["sum", "count"])
RIGHT = {"A": 0.1, "B": 0.15}


def csv(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def rates(successes, trials=None, names=None):
    arms = bt.Bernoulli.from_counts(successes, trials, names)
    return dict(zip(arms.names, arms.means, strict=True))


@pytest.mark.parametrize(
    "table",
    [
        SUMS,
        SUMS.T,
        SUMS.reset_index(),
        SUMS.convert_dtypes(),
        csv("views,variant,clicks\n100,A,10\n200,B,30\n"),
        csv("variant,sessions,conversions\nA,100,10\nB,200,30\n"),
        csv("x,visitors,bought\nA,100,10\nB,200,30\n", index_col=0),
        csv("x,A,B\nbought,10,30\nvisitors,100,200\n"),
        SUMS.to_dict(),
        SUMS.to_dict("index"),
        SUMS.reset_index().to_dict("records"),
        GROUPS.agg(["size", "sum"]),
        LOG.groupby("variant").agg({"converted": ["sum", "count"]}),
        csv("variant,n_clicks,No. of visitors\nA,10,100\nB,30,200\n"),
        {"successes": GROUPS.sum(), "trials": GROUPS.count()[::-1]},
    ],
)
def test_labels_settle_the_layout(table):
    assert rates(table) == RIGHT


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 50), st.integers(1, 50)), min_size=1, max_size=5), st.data()
)
def test_any_number_of_arms_either_way_round_and_in_any_order(pairs, data):
    rows = {7 * k + 3: (won, won + lost) for k, (won, lost) in enumerate(pairs)}
    table = pd.DataFrame(rows, index=["clicks", "views"]).T.rename_axis("id")
    shuffled = table.loc[data.draw(st.permutations(list(rows)))]
    right = {str(arm): won / tried for arm, (won, tried) in rows.items()}
    assert rates(shuffled) == rates(shuffled.T) == rates(table.clicks, shuffled.views) == right


def test_integer_ids_are_matched_by_label():
    assert rates(pd.Series({7: 10, 3: 30}), pd.Series({3: 200, 7: 100})) == {"7": 0.1, "3": 0.15}
    assert rates(pd.Series([10, 30]), pd.Series({1: 200, 0: 100})) == {"0": 0.1, "1": 0.15}
    assert rates({1: 10, 2: 30}, {2: 200, 1: 100}) == {"1": 0.1, "2": 0.15}
    assert rates([10, 30], GROUPS.count()) == rates(GROUPS.sum(), pd.Series([100, 200])) == RIGHT


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (csv("A,B\n10,30\n100,200\n"), "a column per arm"),
        (csv("x,A,B\nKlicks,10,30\nBesucher,100,200\n", index_col=0), "column per arm.*'Klicks'"),
        (csv("x,Klicks,Besucher\nA,10,100\nB,30,200\n"), "a row per arm.*'Klicks'"),
        (csv("x,visitors,errors\nA,10,100\nB,30,200\n"), "a row per arm.*'visitors', 'errors'"),
        (csv("x,Besucher,clicks\nA,100,10\nB,200,30\n"), "a row per arm.*'clicks', 'Besucher'"),
    ],
)
def test_a_table_that_could_be_read_either_way_says_how_it_was(table, said):
    with pytest.warns(UserWarning, match=f"{said}.*'A' has the rate 10/100"):
        assert rates(table) == RIGHT


def test_names_that_only_sound_like_outcomes_or_totals_are_arms():
    assert rates({"aspirin": [10, 100], "no aspirin": [3, 200]})["no aspirin"] == 0.015
    assert rates([1, 2, 4], [9, 9, 8], ["none", "some", "all"])["all"] == 0.5
    assert rates(csv("total knee,half knee,all\n1,2,4\n4,9,9\n"))["total knee"] == 0.25


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize(
    "words", [(0, 1), (False, True), ("no", "yes"), ("not clicked", "clicked")]
)
def test_a_crosstab_is_refused_with_the_call_to_make(words, flip):
    table = pd.crosstab(LOG.variant, LOG.converted.map(dict(enumerate(words))))
    table = table.T if flip else table
    for form in table, csv(table.to_csv(), index_col=0):
        with pytest.raises(ValueError, match="must hold all trials") as refusal:
            rates(form)
    call = str(refusal.value).split("call ")[1].split(", where")[0]
    assert eval(call, {"from_counts": rates, "table": table, "success": words[1]}) == RIGHT


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ((pd.crosstab(LOG.variant, LOG.converted.map({0: "left", 1: "paid"})),), "all trials"),
        ((pd.crosstab(LOG.variant, LOG.converted, margins=True),), "no totals"),
        (({"clicked": [90, 170], "not clicked": [10, 30]},), "not 'not clicked'"),
        ((csv("A,B,Total\n10,30,40\n100,200,300\n"),), "'Total' is a total"),
        ((csv("v,clicks,views\nA,10,100\nB,30,200\nAll,40,300\n"),), "'All' is a total"),
        ((csv("v,clicks,views\nGesamt,40,300\nA,10,100\nB,30,200\n"),), "'Gesamt' is a total"),
        ((csv("v,clicks,views\nA,10,100\nB,30,200\n,40,300\n"),), "no name is a total"),
        ((csv("v,clicks,views\nA,10,100\n,30,200\n"),), "Arm 2 has no name"),
        (([10, 30, 40], [100, 200, 300]), "'arm 3' is a total"),
        ((csv("id,clicks,views\n1,10,100\n2,30,200\n"),), "two arguments"),
        ((csv("A,10,100\nB,30,200\nC,5,50\n"),), "header=None"),
        ((csv("v;clicks;views\nA;10;100\nB;30;200\n"),), "sep=';'"),
        ((GROUPS.agg(["mean", "count"]),), "not rates"),
        ((LOG,), "groupby"),
        (([10, 30, 40], [100, 200, 300], ["A", "B", "Total"]), "'Total' is a total"),
        ((csv("Report,,\nv,clicks,views\nA,10,100\n"),), "skiprows"),
        (([GROUPS.sum(), pd.Series({"A": 100, "C": 200})],), "the same labels"),
        ((pd.Series({7: 10, 3: 30}), pd.Series({7: 100, 4: 200})), "different arms"),
        ((pd.Series({"A": 10}), GROUPS.count()), "needs a count of 0"),
        ((pd.Series([10, 30]), pd.Series([90, 170], name="failures")), "add the successes"),
    ],
)
def test_what_would_give_a_wrong_rate_is_refused(counts, message):
    with pytest.raises(ValueError, match=message):
        rates(*counts)
