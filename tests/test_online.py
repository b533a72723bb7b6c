"""The online learners, against closed forms, SciPy's optimiser and river."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from bandit_teach import online
from bandit_teach.online import streams as _streams
from bandit_teach.online.leaders import leaders

LOSSES = {
    "squared": lambda score, y: (score - y) ** 2,
    "linear": lambda score, y: -y * score,
    "logistic": lambda score, y: np.log1p(np.exp(score)) - y * score,
}


def examples(seed, loss, T=30, d=3):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(T, d)) * rng.uniform(0.3, 3, d)
    y = x @ rng.normal(size=d) + rng.normal(size=T)
    return x, 1.0 * (y > 0) if loss == "logistic" else y


def scipy_minimum(x, y, loss, strength, radius):
    return minimize(
        lambda w: (LOSSES[loss](x @ w, y).sum() + strength * w @ w) / len(y),
        np.zeros(x.shape[1]),
        constraints={"type": "ineq", "fun": lambda w: radius**2 - w @ w},
        tol=1e-13,
    ).x


@pytest.fixture(scope="module")
def phishing():
    datasets = pytest.importorskip("river.datasets")  # river has no wheel for Windows on Arm
    rows, labels = zip(*datasets.Phishing(), strict=True)
    return pd.DataFrame(rows).assign(constant=1.0), np.array(labels)


@pytest.mark.parametrize("strength", [0.01, 1, 50])
def test_regression_on_the_tips_is_ridge_on_the_rows_before(strength):
    x, y = _streams.tips().features, _streams.tips().labels
    run = online.follow_leader(x, y, "squared", radius=1000, regularisation=strength)
    ridge = [
        np.linalg.solve(x[:t].T @ x[:t] + strength * np.eye(5), x[:t].T @ y[:t])
        for t in range(len(y))
    ]
    assert np.allclose(run.weights, ridge)
    assert np.allclose(run.predictions, (x * ridge).sum(axis=1))
    best, (least,), *_ = np.linalg.lstsq(x, y)
    assert np.allclose(run.best_weights, best)
    assert run.regret == pytest.approx(((run.predictions - y) ** 2).sum() - least)


@pytest.mark.parametrize("seed", range(10))
def test_among_equally_good_leaders_it_plays_the_shortest(seed):
    x, y = examples(seed, "squared", T=12, d=6)
    x = np.column_stack([x, x[:, 0], np.zeros(12)])
    run = online.follow_leader(x, y, "squared", radius=1e6)
    shortest = [np.linalg.pinv(x[:t]) @ y[:t] for t in range(12)]
    assert np.allclose(run.weights, shortest, atol=1e-6)


def test_a_column_of_years_beside_a_constant_is_fitted():
    years = np.arange(2015.0, 2025)
    x = np.column_stack([np.ones(10), years])
    run = online.follow_leader(x, 2 * (years - 2020), "squared", radius=1e5)
    assert run.best_weights == pytest.approx([-4040, 2], rel=1e-3)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("strength", "radius"), [(0, 0.5), (0, 3), (0.7, 0.5), (2, 20)])
@pytest.mark.parametrize("seed", range(3))
def test_leader_and_comparator_are_scipys_minima_in_the_ball(loss, strength, radius, seed):
    x, y = examples(seed, loss, T=140)
    run = online.follow_leader(x, y, loss, radius=radius, regularisation=strength)
    assert np.linalg.norm(run.weights, axis=1).max() <= radius * (1 + 1e-12)
    paid = LOSSES[loss]((x * run.weights).sum(axis=1), y)
    for t in (5, 128, 129, 139):
        leader = scipy_minimum(x[:t], y[:t], loss, strength, radius)
        assert np.allclose(run.weights[t], leader, atol=2e-3)
        best = LOSSES[loss](x[:t] @ scipy_minimum(x[:t], y[:t], loss, 0, radius), y[:t]).sum()
        assert run.curve[t - 1] == pytest.approx(paid[:t].sum() - best, abs=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_logistic_leaders_are_optimal_on_features_with_outliers(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.standard_cauchy((12, 3)), 1.0 * (rng.random(12) < 0.5)
    run = online.follow_leader(x, y, "logistic", radius=1e4, regularisation=1e-3)
    for t, w in enumerate(run.weights):
        gradient = ((1 + np.tanh(x[:t] @ w / 2)) / 2 - y[:t]) @ x[:t] + 2e-3 * w
        assert abs(gradient).max() < 1e-3


@pytest.mark.parametrize("loss", LOSSES)
def test_no_learner_sees_a_label_before_it_predicts(loss):
    x, y = examples(0, loss)
    other = np.append(y[:20], 1 - y[20:])
    for learn, setting in [(online.follow_leader, {}), (online.gradient_descent, {"rate": 0.1})]:
        first, second = (learn(x, z, loss, radius=2, **setting).weights for z in (y, other))
        assert np.allclose(first[:21], second[:21])
        assert not np.allclose(first[21], second[21])


@pytest.mark.parametrize("seed", range(10))
def test_the_lessons_two_guarantees(seed):
    rng, T = np.random.default_rng(seed), 200
    y, t = rng.uniform(-1, 1, T).round(seed % 2) * (-1.0) ** np.arange(T), np.arange(1, T + 1)
    mean = online.follow_leader(np.ones(T), y, "squared", radius=1)
    before = np.append(0, y.cumsum() / t)[:-1]
    assert np.allclose(mean.curve, ((y - before) ** 2 / t).cumsum())
    assert (mean.curve <= 4 * (1 + np.log(t))).all()
    for strength in (0.3, 10, 100):
        bets = online.follow_leader(np.ones(T), y, "linear", radius=1, regularisation=strength)
        assert np.allclose(bets.predictions, ((y.cumsum() - y) / (2 * strength)).clip(-1, 1))
        assert bets.regret <= strength + T / (2 * strength)


@pytest.mark.parametrize("T", [10, 1000])
def test_alternating_labels_defeat_the_leader_until_it_is_regularised(T):
    x, y, tuned = np.ones(T), np.append(0.5, (-1.0) ** np.arange(1, T)), math.sqrt(T / 2)
    assert online.follow_leader(x, y, "linear", radius=1).regret == pytest.approx(T - 0.5)
    assert online.follow_leader(x, y, "linear", radius=1, regularisation=tuned).regret <= 2 * tuned


def test_on_separable_data_the_leader_goes_to_the_edge():
    run = online.follow_leader([1, -2, 1], [1, 0, 0], "logistic", radius=20)
    assert run.weights[:, 0] == pytest.approx([0, 20, 20])
    assert run.losses[2] == pytest.approx(20)


def test_huge_scores_do_not_overflow():
    run = online.gradient_descent([1e4, 1e4, 1e4], [1, 0, 1], "logistic", radius=1, rate=1)
    assert run.predictions.tolist() == [0.5, 1, 0]
    assert run.regret == pytest.approx(2e4 + math.log(2) - math.log(27 / 4))


def test_gradient_descent_by_hand():
    run = online.gradient_descent(
        [[1, 0], [3, 4], [0, 1]], [1, 9, 0], "squared", radius=2, rate=0.25
    )
    # The second step goes to (0.5, 0) + 3.75 · (3, 4), and is then shrunk to length 2.
    assert np.allclose(run.weights, [[0, 0], [0.5, 0], np.array([11.75, 15]) * 2 / 19.05420])


def test_gradient_descent_is_rivers_logistic_regression(phishing):
    from river import linear_model, optim

    x, y = phishing
    peer, theirs = linear_model.LogisticRegression(optim.SGD(0.1), intercept_lr=0), []
    for row, label in zip(x.to_dict("records"), y, strict=True):
        theirs.append(peer.predict_proba_one(row)[True])
        peer.learn_one(row, label)
    ours = online.gradient_descent(x, y, "logistic", radius=1000, rate=0.1)
    assert np.allclose(ours.predictions, theirs)

    leader = online.follow_leader(x, y, "logistic", radius=30, regularisation=0.1)
    assert leader.losses.sum() < ours.losses.sum()
    assert np.mean((leader.predictions > 0.5) == y) > np.mean((np.array(theirs) > 0.5) == y)


def test_lists_arrays_and_frames_agree():
    table = pd.DataFrame({"a": [1, 2, 3], "b": [True, False, True], "y": [2.0, 1, 0]})
    forms = [(table[["a", "b"]], table["y"]), ([[1, 1], [2, 0], [3, 1]], table[["y"]])]
    forms += [({"a": [1, 2, 3], "b": [1, 0, 1]}, [2, 1, 0])]
    for x, y in forms:
        run = online.follow_leader(x, y, "squared", radius=10)
        assert np.allclose(run.weights, [[0, 0], [1, 1], [0.5, 1.5]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"loss": "hinge"}, "one of .*'hinge'"),
        ({"loss": "logistic", "labels": [1, -1]}, "0 or 1, but row 2 has -1"),
        ({"labels": [1, 2, 3]}, "2 rows of features"),
        ({"labels": [[1, 2], [3, 4]]}, "one column"),
        ({"labels": ["spam", "ham"]}, "Labels must be finite numbers.*'spam'"),
        ({"features": [[1, 2], [3, np.nan]]}, "row 2 of column 'feature 2'"),
        ({"features": pd.DataFrame({"day": ["Sun", "Sat"]})}, "column 'day'"),
        ({"features": [[1, 2], [3]]}, "Features must"),
        ({"features": []}, "a row per round"),
        ({"features": None}, "a row per round"),
        ({"features": [1e13, 1]}, "as large as 1e\\+12"),
        ({"features": [[1, 2e6], [1, 0]]}, "Feature 2 is over a million times .* feature 1"),
        ({"features": np.ones((2, 101))}, "limit is 100 features"),
        ({"features": np.ones((2000, 100)), "labels": np.ones(2000)}, "memory"),
        ({"features": np.ones(5001), "labels": np.ones(5001), "loss": "logistic"}, "5,000 rows"),
        ({"features": np.ones((501, 100)), "labels": np.ones(501), "loss": "logistic"}, "50,000"),
        ({"radius": 0}, "radius"),
        ({"radius": np.inf}, "radius"),
        ({"regularisation": -1}, "regularisation"),
    ],
)
def test_bad_input_is_explained(change, message):
    good = {"features": [1, 2], "labels": [1, 0], "loss": "squared", "radius": 1}
    with pytest.raises(ValueError, match=message):
        online.follow_leader(**good | change)


def test_a_negative_rate_is_refused():
    with pytest.raises(ValueError, match="rate"):
        online.gradient_descent([1], [1], "squared", radius=1, rate=-1)


@pytest.mark.parametrize("name", LOSSES)
def test_the_optimisers_minima_include_the_penalty(name):
    x, y = np.array([[1.0, 0.5], [-0.3, 2.0], [0.8, -1.0]]), np.array([1.0, 0.0, 0.0])
    weights, minima = leaders(x, y, online._LOSSES[name], strength=0.7, radius=10)
    w = weights[-1]
    assert minima[-1] == pytest.approx(LOSSES[name](x @ w, y).sum() + 0.7 * w @ w)
