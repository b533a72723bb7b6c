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
        csv("x,visitors,converted\nA,100,10\nB,200,30\n", index_col=0),
        csv("x,A,B\nconverted,10,30\nvisitors,100,200\n"),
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
    "table",
    [
        [[10, 30], [100, 200]],
        csv("A,B\n10,30\n100,200\n"),
        csv("x,Klicks,Besucher\nA,10,100\nB,30,200\n"),
        csv("x,bought,left\nA,10,90\nB,30,170\n"),
        csv("x,clicks,other\nA,10,90\nB,30,170\n"),
        csv("x,visitors,bounced\nA,100,90\nB,200,170\n"),
        csv("x,not clicked,views\nA,90,100\nB,170,200\n"),
        csv("x,A,B\nsuccesses,10,30\nfailures,90,170\n"),
        csv("id,clicks,views\n1,10,100\n2,30,200\n"),
        pd.crosstab(LOG.variant, LOG.converted),
        pd.crosstab(LOG.converted, LOG.variant, margins=True),
        GROUPS.agg(["mean", "count"]),
        LOG,
        [10, 30],
    ],
)
def test_a_table_whose_labels_do_not_settle_it_is_sent_to_two_arguments(table):
    with pytest.raises(ValueError, match=r"two arguments: from_counts\(table"):
        rates(table)


def test_names_that_only_sound_like_totals_are_arms():
    assert rates([1, 2, 4], [9, 9, 8], ["total knee", "some", "all"])["all"] == 0.5


def test_two_unicode_forms_are_one_label():
    assert rates({"caf\u00e9": 1, "tea": 3}, {"tea": 4, "cafe\u0301": 2}) == {
        "café": 0.5,
        "tea": 0.75,
    }


def test_a_dot_between_thousands_is_not_read_as_a_decimal_point():
    text = "v;clicks;views\nA;10;50.000\nB;30;20.000\n"
    with pytest.raises(ValueError, match=r"'50\.000'.*thousands='\.'"):
        rates(csv(text, sep=";", decimal=","))
    assert rates(csv(text, sep=";", decimal=",", thousands=".")) == {"A": 0.0002, "B": 0.0015}


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ((csv("x,A,B,Total\nclicks,10,30,40\nviews,100,200,300\n"),), "'Total' is a total"),
        ((csv("v,clicks,views\nA,10,100\nB,30,200\nAll,40,300\n"),), "'All' is a total"),
        ((csv("v,clicks,views\nGesamt,40,300\nA,10,100\nB,30,200\n"),), "'Gesamt' is a total"),
        ((csv("v,clicks,views\nA,10,100\nB,30,200\n,40,300\n"),), "Arm 3 has no name"),
        ((csv("v,clicks,views\nA,10,100\n,30,200\n"),), "Arm 2 has no name"),
        (([10, 30, 40], [100, 200, 300]), "'arm 3' is a total"),
        ((csv("v;clicks;views\nA;10;100\nB;30;200\n"),), "sep=';'"),
        ((csv("v\tclicks\tviews\nA\t10\t100\n"),), "wrong separator"),
        ((GROUPS.mean(), GROUPS.count()), "not rates"),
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
