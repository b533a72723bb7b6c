"""Lesson 10: online learning."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ... import online
from ..._support.arrays import Array
from ..._support.checks import InputError, show
from ...learners import exponential_weights
from ...online import OnlineRun
from ...online.streams import MESSAGES, VOCABULARY, WORDS_OF, Stream, inbox, irises, tips
from ...panels import kit

LEADER, REGULARISED, DESCENT = "follow the leader", "regularised leader", "gradient descent"
RADIUS = 10

# ---- Spam

VERDICTS = ("keep", "spam")
WATCHED = ("garden", "prize", "free", "urgent", "parcel")


@lru_cache(maxsize=4)
def _filter(rate: float) -> OnlineRun:
    """The filter's run. A blank message is added at the end, to give the last weights."""
    mail = inbox()
    features = np.vstack([mail.features, np.zeros(len(VOCABULARY))])
    return online.gradient_descent(features, [*mail.labels, 0], mail.loss, radius=1e3, rate=rate)


def _filter_moves(v: kit.Values) -> dict[str, list[str]]:
    going = len(v["moves"]) < len(MESSAGES)
    return {verdict.capitalize(): [verdict] * going for verdict in VERDICTS}


@kit.panel("Can you learn what this stranger calls spam?", moves=kit.Moves(_filter_moves))
def play_filter(moves: tuple[Any, ...]) -> kit.Picture:
    kit.check_moves(moves[: len(MESSAGES)], _filter_moves)
    texts, truth, T = list(MESSAGES), inbox().labels, len(MESSAGES)
    t = min(len(moves), T)
    wrong = {
        "you": np.array([VERDICTS.index(move) for move in moves[:t]]) != truth[:t],
        "a learner": (_filter(1).predictions[:t] > 0.5) != truth[:t],
    }

    figure, top = kit.Figure(230), max(T / 2, wrong["you"].sum()) + 0.5
    plot = figure.plot("message", "mistakes", x_range=(0, T), y_range=(-0.3, 1.4 * top))
    if t < T:
        plot.caption(f"“{texts[t]}”", x=0.5, y=1, font={"size": 24})
    styles = [kit.learner_style("you"), kit.learner_style(DESCENT)._replace(dash="dash")]
    for (name, misses), style in zip(wrong.items(), styles, strict=True):
        plot.line(np.arange(t + 1), np.append(0, misses.cumsum()), name, style)
    rows = [
        [s + 1, texts[s], moves[s], f"{VERDICTS[truth[s]]} {'✗' if wrong['you'][s] else '✓'}"]
        for s in range(t)
    ]
    if rows:
        figure.table(["", "subject line", "you said", "the owner said"], rows[::-1][:3])

    if t == 0:
        return figure, f"Message 1 of {T}: “{texts[0]}”. Keep it, or is it spam?"
    score = f"Mistakes: you {wrong['you'].sum()}, the learner {wrong['a learner'].sum()}."
    if t < T:
        return figure, f"{score} Message {t + 1} of {T}: “{texts[t]}”. Keep it, or is it spam?"
    return figure, (
        f"{score} The owner runs a flower show, so mail about prizes is wanted, and garden offers "
        "are spam. The learner started with no knowledge of any word."
    )


@kit.panel(
    "What does the filter learn from one message?",
    rate=kit.Ladder("rate η", kit.log_rungs(0.1, 4), 1.0),
    t=kit.Step(lambda v: len(MESSAGES), start=4, label="message t"),
)
def filter_steps(rate: float, t: int) -> kit.Picture:
    run, words = _filter(rate), WORDS_OF[t - 1]
    before, after = run.weights[t - 1 : t + 1, [VOCABULARY.index(word) for word in words]]
    top = 1.35 * abs(run.weights).max()

    figure = kit.Figure(320)
    now = figure.plot("word", "weight (up is spam)", "This message", y_range=(-top, top))
    now.bars(words, before, kit.PLAIN, "before", digits=None, hollow=True)
    now.bars(words, after, kit.PLAIN, "after", digits="z.2f")
    ends = (0, len(MESSAGES))
    past = figure.plot("message", "weight", "Some words so far", x_range=ends, y_range=(-top, top))
    for k, word in enumerate(WATCHED):
        history = run.weights[: t + 1, VOCABULARY.index(word)]
        if history.any():  # a word that has not come yet has no weight to draw
            since = np.arange((history != 0).argmax() - 1, t + 1)
            past.line(since, history[since], word, kit.arm_style(k))
    verdict = VERDICTS[int(run.labels[t - 1])]
    known = len({word for seen in WORDS_OF[:t] for word in seen})
    return figure, (
        f"“{list(MESSAGES)[t - 1]}” scores {before.sum():z.2f}, so the filter gives spam a "
        f"probability of {run.predictions[t - 1]:.0%}. The owner says {verdict}, and each word's "
        f"weight moves by {after[0] - before[0]:+z.2f}. The filter now knows {known} words."
    )


# ---- Drift

DRIFT_ROUNDS, TRAINING, MISLABELLED = 600, 100, 0.05
_ROUNDS = np.arange(1, DRIFT_ROUNDS + 1)
_ANGLES = {
    "sudden": np.where(_ROUNDS > 300, np.pi / 2, 0),
    "gradual": np.pi / 2 * np.maximum(0, _ROUNDS - TRAINING) / (DRIFT_ROUNDS - TRAINING),
    "none": np.zeros(DRIFT_ROUNDS),
}


@lru_cache(maxsize=8)
def _drift(drift: str, seed: int) -> tuple[Array, Array, Array, Array]:
    """The true weights, features and labels, and the weights of the model trained once."""
    rng, angle = np.random.default_rng(seed), _ANGLES[drift] + np.pi / 4
    truth = np.column_stack([np.cos(angle), np.sin(angle)])
    x = rng.standard_normal((DRIFT_ROUNDS, 2))
    y = (np.vecdot(truth, x) > 0) ^ (rng.random(DRIFT_ROUNDS) < MISLABELLED)
    trained = online.follow_leader(x[:TRAINING], y[:TRAINING], "logistic", radius=RADIUS)
    return truth, x, y, np.tile(trained.best_weights, (DRIFT_ROUNDS, 1))


@lru_cache(maxsize=4)
def _online_weights(drift: str, seed: int, rate: float) -> Array:
    _, x, y, _ = _drift(drift, seed)
    return online.gradient_descent(x, y, "logistic", radius=RADIUS, rate=rate).weights


def _chance_of_error(weights: Array, truth: Array) -> Array:
    """Features point every way equally often, so two rules disagree with probability angle/π."""
    length = np.maximum(np.linalg.norm(weights, axis=1), 1e-12)
    disagree = np.arccos(np.clip(np.vecdot(weights, truth) / length, -1, 1)) / np.pi
    return MISLABELLED + (1 - 2 * MISLABELLED) * disagree


@kit.panel(
    "What happens to a trained model when the data change?",
    drift=kit.Choice("drift", list(_ANGLES)),
    rate=kit.Ladder("rate η", kit.log_rungs(0.01, 4), 0.3),
    seed=kit.Seed(),
    t=kit.Step(lambda v: DRIFT_ROUNDS, start=450),
)
def drifting_stream(drift: str, rate: float, seed: int, t: int) -> kit.Picture:
    truth, x, y, trained = _drift(drift, seed)
    figure = kit.Figure(320)
    box = (-3, 3)
    plane = figure.plot("feature 1", "feature 2", "The last 60 messages", x_range=box, y_range=box)
    recent = slice(max(0, t - 60), t)
    for label, name, style in [(True, "spam", kit.BAD), (False, "keep", kit.GOOD)]:
        spots = x[recent][y[recent] == label]
        plane.points(spots[:, 0], spots[:, 1], name, style, size=7)
    ends = (0, DRIFT_ROUNDS)
    race = figure.plot("round t", "chance of a mistake", x_range=ends, y_range=(0, 0.7), width=1.6)
    race.mark_x(TRAINING, "training ends")
    race.mark_x(t, style=kit.PLAIN)

    errors = {}
    for name, weights, style, first in [
        ("trained once", trained, kit.BOUND, TRAINING),
        ("online", _online_weights(drift, seed, rate), kit.learner_style(DESCENT), 0),
    ]:
        errors[name] = _chance_of_error(weights, truth)
        race.line(_ROUNDS[first:], errors[name][first:], name, style)
        if t > first:
            along = 5 * np.exp(1j * (np.arctan2(*weights[t - 1, ::-1]) + np.pi / 2))
            plane.line([-along.real, along.real], [-along.imag, along.imag], name, style)
    once, tracking = (errors[name][TRAINING:].mean() for name in ("trained once", "online"))
    return figure, (
        f"After round {TRAINING}, the model trained once is wrong {once:.0%} of the time and the "
        f"online learner {tracking:.0%}. In round {t} the online learner's chance of a mistake is "
        f"{errors['online'][t - 1]:.0%}. No rule can get below {MISLABELLED:.0%}, because that "
        "share of the labels is wrong."
    )


# ---- Regret


@lru_cache(maxsize=1)
def _tip_leader() -> OnlineRun:
    return online.follow_leader(10 * tips().features[:, 1], tips().labels, "squared", radius=1)


@kit.panel(
    "What is the best fixed rule for the tip, in hindsight?",
    percent=kit.Slider("tip, % of bill", 11, 18, 12, step=0.1),
)
def best_in_hindsight(percent: float) -> kit.Picture:
    run = _tip_leader()
    bill, tip = run.features[:, 0], run.labels
    percents = np.append(np.linspace(11, 18, 57), percent)
    totals = ((percents[:, None] / 100 * bill - tip) ** 2).sum(axis=1)
    paid = run.losses.sum()

    figure = kit.Figure()
    meals = figure.plot("bill ($)", "tip ($)", x_range=(0, 55), y_range=(0, 11))
    meals.points(bill, tip, "a meal", kit.DOTS, size=5)
    meals.line([0, 55], [0, 0.55 * percent], "your fixed rule", kit.INK)
    curve = figure.plot(
        "tip, % of bill", "total squared loss", x_range=(11, 18), y_range=(270, 440)
    )
    curve.line(percents[:-1], totals[:-1], "every fixed rule", kit.PLAIN)
    curve.line([11, 18], [paid, paid], "the online learner", kit.learner_style(LEADER))
    curve.points([percent], totals[-1:], style=kit.learner_style("you"), size=15)
    return figure, (
        f"Always predicting {kit.exact(percent)}% loses {totals[-1]:.1f} over the {len(tip)} "
        f"meals. The best fixed rule, {run.best_weights[0]:.1%}, loses {paid - run.regret:.1f}. "
        f"The online learner lost {paid:.1f}, so its regret is {run.regret:.1f}."
    )


# ---- Leaders


def _labels(kind: str, T: int) -> Array:
    if kind == "alternating":
        return np.append(0.5, (-1.0) ** np.arange(1, T))
    return np.where(np.random.default_rng(0).random(T) < 0.7, 1.0, -1.0)


@lru_cache(maxsize=8)
def _regret_curve(labels: str, T: int, loss: str, penalty: float) -> Array:
    y = _labels(labels, T)
    return online.follow_leader(np.ones(T), y, loss, radius=1, regularisation=penalty).curve


@kit.panel(
    "When is it safe to follow the leader?",
    labels=kit.Choice("labels", ["alternating", "a biased coin"]),
    T=kit.Horizon(200, high=10**4),
    strength=kit.Ladder("penalty λ", [0.0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200], 0.0),
)
def leader_two_losses(labels: str, T: int, strength: float) -> kit.Picture:
    figure, regrets = kit.Figure(), []
    logarithmic = 4 * (1 + np.log(np.arange(1, T + 1)))
    for loss, top in [("squared", 1.15 * logarithmic[-1]), ("linear", 1.05 * T)]:
        plot = figure.plot("round t", "regret", f"{loss.capitalize()} loss", y_range=(0, top))
        for name, penalty in [(LEADER, 0.0), (REGULARISED, strength)][: 1 + (strength > 0)]:
            curve = _regret_curve(labels, T, loss, penalty)
            plot.by_round(curve, name, kit.learner_style(name))
            regrets.append(curve[-1])
    figure.plots[0].by_round(logarithmic, "the leader's bound, 4(1 + ln t)", kit.BOUND, width=2)
    if not strength:
        return figure, (
            f"After {T:,} rounds the leader's regret is {regrets[0]:z,.1f} under squared loss and "
            f"{regrets[1]:z,.1f} under linear loss. The two plots have different scales."
        )
    return figure, (
        f"λ = {kit.exact(strength)} takes the regret from {regrets[0]:z,.1f} to "
        f"{regrets[1]:z,.1f} under squared loss, and from {regrets[2]:z,.1f} to {regrets[3]:z,.1f} "
        f"under linear loss, where its bound is λ + T/(2λ) = {strength + T / (2 * strength):,.1f}. "
        f"The bound is least at about λ = {math.sqrt(T / 2):.3g}."
    )


_STREAMS = {"tips": tips, "irises": irises}
_PENALTIES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
_MOST_ROWS, _MOST_FEATURES = 1500, 20


class Examples(kit.Choice):
    """A menu of the lesson's streams. Code may set (features, labels, loss) of its own."""

    def checked(self, value: Any) -> Stream:
        if not isinstance(value, tuple | list) or len(value) != 3:
            raise InputError(f"{self.name} must be (features, labels, loss), not {show(value)}.")
        x, y, _ = online.checked_examples(value[0], value[1], value[2], RADIUS)
        if len(x) > _MOST_ROWS or x.shape[1] > _MOST_FEATURES:
            raise InputError(
                f"This panel takes up to {_MOST_ROWS:,} rows of {_MOST_FEATURES} features, not "
                f"{len(x):,} of {x.shape[1]:,}. online.follow_leader takes more."
            )
        return Stream(x, y, value[2])

    def read(self, context: kit.Context) -> Stream:
        return self.own if self.widget.value == self.OWN else _STREAMS[self.widget.value]()


@lru_cache(maxsize=64)
def _leader_run(data: Stream, radius: float, strength: float) -> OnlineRun:
    x, y = data.features, data.labels
    return online.follow_leader(x, y, data.loss, radius=radius, regularisation=strength)


@kit.panel(
    "How much regularisation is best on real data?",
    data=Examples("data", list(_STREAMS)),
    strength=kit.Ladder("penalty λ", _PENALTIES, 1),
    radius=kit.Ladder("radius B", [1.0, 3, 10, 30, 100], RADIUS),
)
def leader_on_data(data: Stream, strength: float, radius: float) -> kit.Picture:
    leader = _leader_run(data, radius, 0)
    # All share the leader's comparator, which is costly to find.
    best = leader.losses.cumsum() - leader.curve
    curves = {
        s: _leader_run(data, radius, s).losses.cumsum() - best for s in (*_PENALTIES, strength)
    }
    finals = [curves[s][-1] for s in _PENALTIES]
    y_range = (min(0, *finals), 1.1 * max(1e-3, leader.curve.max(), *finals))

    figure, style = kit.Figure(), kit.learner_style(REGULARISED)
    race = figure.plot("round t", f"regret, {data.loss} loss", y_range=y_range)
    race.by_round(leader.curve, LEADER, kit.learner_style(LEADER))
    race.by_round(curves[strength], REGULARISED, style)
    ends = (_PENALTIES[0] / 1.5, _PENALTIES[-1] * 1.5)
    sweep = figure.plot("penalty λ", "final regret", x_range=ends, y_range=y_range, log_x=True)
    sweep.line(ends, [leader.regret] * 2, LEADER, kit.learner_style(LEADER))
    sweep.line(_PENALTIES, finals, REGULARISED, style)
    sweep.points([strength], curves[strength][-1:], style=style, size=13)
    at_edge = np.linalg.norm(leader.best_weights) > 0.999 * radius
    winners = kit.lowest([f"{penalty:g}" for penalty in _PENALTIES], np.round(finals, 6))
    verdict = f"The best λ on the slider is {winners[0]}."
    if len(winners) > 1:
        verdict = f"The penalties {kit.listed(winners)} tie for the least regret."
    return figure, (
        f"Over {kit.counted(len(best), 'row')} the best fixed predictor loses {best[-1]:z,.1f}"
        f"{' (the radius limits it)' * bool(at_edge)}. The leader's regret is "
        f"{leader.regret:z,.1f}; with λ = {kit.exact(strength)} it is "
        f"{curves[strength][-1]:z,.1f}. {verdict}"
    )


@kit.panel(
    "Where does the leader go when entropy is the regulariser?",
    loss1=kit.Slider("total loss of 1", 0, 3, 1.0, step=0.1),
    loss2=kit.Slider("total loss of 2", 0, 3, 2.0, step=0.1),
    eta=kit.Ladder("rate η", kit.log_rungs(0.5, 20), 1.0),
)
def entropy_leader(loss1: float, loss2: float, eta: float) -> kit.Picture:
    first = np.linspace(1e-9, 1 - 1e-9, 10_001)
    weights, totals = np.column_stack([first, 1 - first]), np.array([loss1, loss2])
    paid = weights @ (totals - totals.min())
    objective = paid + (weights * np.log(weights)).sum(axis=1) / eta
    bottom, hedge = objective.argmin(), exponential_weights(totals, eta)[0]

    figure, shown = kit.Figure(), kit.thin(len(first))
    plot = figure.plot(
        "weight on expert 1", "value, minus the leader's loss", x_range=(0, 1), y_range=(-1.5, 1.5)
    )
    plot.line(first[shown], paid[shown], "past loss", kit.learner_style(LEADER))
    plot.line(first[shown], (objective - paid)[shown], "regulariser", kit.FAINT)
    plot.line(first[shown], objective[shown], "their sum", kit.learner_style("Hedge"))
    plot.points(
        [first[bottom]], [objective[bottom]], "its lowest point", kit.learner_style("Hedge"), 13
    )
    plot.mark_x(hedge, "Hedge's formula", kit.BOUND)
    return figure, (
        f"A search of {len(first):,} weights finds the lowest point at {first[bottom]:.3f}. "
        f"Hedge's formula gives expert 1 the weight {hedge:.3f}."
    )
