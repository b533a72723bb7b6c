"""Lesson 16: what would have happened?"""

from functools import lru_cache
from typing import Any

import numpy as np

from ... import EXP3, UCB, EpsilonGreedy, Log, Thompson, simulate
from ..._support.arrays import Array
from ..._support.checks import InputError
from ...environments import Bernoulli, Stochastic
from ...logs.evaluation import check_weights, estimate
from ...logs.replays import replay_quietly
from ...panels import kit
from ..common.drafts import DRAFT
from . import arm_rates
from .arm_rates import number
from .example_logs import DAYS, NAMES, RATES, SHOP, SPLITS, Logs, daily_rates, drawn_log, exp3_log

LEARNERS = {"greedy": EpsilonGreedy(0), "UCB1": UCB(1), "EXP3": EXP3(), "Thompson": Thompson()}
ETA = kit.Ladder("rate η", [0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.02, 0.05, 0.1, 0.2], 0.01)
KEENNESS = 0.6
_ROWS_SHOWN, _FIRST_ROUNDS, _LOGS = 40, 100, 40
_LIVE_T, _LIVE_RUNS, _WINDOW = 2000, 100, 25


def _style(name: str) -> kit.Style:
    return kit.learner_style("UCB" if name == "UCB1" else name)


@kit.panel(
    "Which rows of the log can a learner use?",
    learner=kit.Choice("learner", list(LEARNERS), "Thompson"),
    log=kit.Choice("log", list(SPLITS)),
    row=kit.Step(lambda _: _ROWS_SHOWN, start=12, label="row"),
    seed=kit.Seed(),
)
def replay_steps(learner: str, log: str, row: int, seed: int) -> kit.Picture:
    whole = drawn_log(log, seed)
    game = replay_quietly(LEARNERS[learner], whole, seed, _ROWS_SHOWN, 0)
    rows = np.arange(row)
    is_used = np.isin(rows, game.rows)
    wanted = game.arms[np.searchsorted(game.rows, rows)]  # the choice that waits at each row

    figure = kit.Figure(250)
    plot = figure.plot("row of the log", "subject line", x_range=(0.3, _ROWS_SHOWN + 0.7))
    waiting = np.column_stack([rows + 0.5, rows + 1.5, np.full(row, None)]).ravel().tolist()
    line = {"color": kit.PLAIN.tint(0.3), "width": 26}
    plot.add(
        "scatter", "the learner's choice", x=waiting, y=wanted.repeat(3), mode="lines", line=line
    )
    is_opened = whole.rewards[rows] == 1
    for name, chosen, style, size in [
        ("skipped", ~is_used, kit.FAINT, 7),
        ("used: not opened", is_used & ~is_opened, kit.INK._replace(symbol="circle-open"), 13),
        ("used: opened", is_used & is_opened, kit.GOOD, 15),
    ]:
        plot.points(rows[chosen] + 1, whole.arms[rows[chosen]], name, style, size)
    plot.name_ticks(NAMES, "y")

    chosen_name, shown_name = NAMES[wanted[-1]], NAMES[whole.arms[row - 1]]
    outcome = "the row is skipped, and the learner keeps waiting"
    if is_used[-1]:
        outcome = f"the row is used: the email was {'' if is_opened[-1] else 'not '}opened"
    return figure, (
        f"The learner has chosen {chosen_name}. Row {row} shows {shown_name}, "
        f"so {outcome}. The learner has played {kit.counted(int(is_used.sum()), 'round')} "
        f"in {kit.counted(row, 'row')}."
    )


@lru_cache(maxsize=32)
def _games(learner: str, log: Log, T: int, most: int, seed: int) -> tuple[Array, int]:
    """The mean reward of games played one after another down the log, and their length."""
    means: list[float] = []
    start = 0
    while len(means) < most:
        game = replay_quietly(LEARNERS[learner], log, 100 * seed + len(means), T, start)
        if game.warning:
            raise InputError(game.warning)
        if len(game.rows) < T:  # an unfinished game counts only if there is no other
            return (np.array(means), T) if means else (game.rewards.mean()[None], len(game.rows))
        means.append(game.rewards.mean())
        start = game.rows[-1] + 1
    return np.array(means), T


@kit.panel(
    "What would each learner have earned?",
    log=Logs("log", list(SPLITS)),
    T=kit.Ladder("rounds T", [50, 100, 200, 400, 1000, 2000, 4000, 10_000], 400),
    seed=kit.Seed(),
)
def replay_games(log: str | Log, T: int, seed: int) -> kit.Pictures:
    most = min(40, 20_000 // T)  # games, so that a long log still draws soon
    draft, _ = _earnings(log, min(T, _FIRST_ROUNDS), 1, seed)
    yield draft, "This is one short game for each learner. The full games are being played."
    yield _earnings(log, T, most, seed)


def _earnings(log: str | Log, T: int, most: int, seed: int) -> kit.Picture:
    rows = drawn_log(log, seed)
    if rows.rewards.min() < 0 or rows.rewards.max() > 1:
        raise InputError("These learners need rewards in [0, 1]: rescale the log's rewards.")
    games = {name: _games(name, rows, T, most, seed) for name in LEARNERS}

    figure, table = kit.Figure(290), []
    every = np.concatenate([means for means, _ in games.values()])
    ends = (0.0, kit.ceiling(1.05 * every.max()))
    if isinstance(log, str):
        ends = min(0.15, every.min() - 0.02), max(0.42, every.max() + 0.02)
    plot = figure.plot("learner", "reward per round", y_range=ends)
    plot.line([-1, 4], [rows.rewards.mean()] * 2, "the log itself", kit.FAINT)
    if isinstance(log, str):
        plot.line([-1, 4], [RATES.max()] * 2, "C's true rate", kit.BOUND, width=1.5)
    for place, (name, (means, length)) in enumerate(games.items()):
        x = place + np.linspace(-0.25, 0.05, len(means))
        plot.points(x, means, "one game", kit.DOTS, size=7)
        earned = f"{means[0]:.3f}"
        if len(means) > 1:
            error = [2 * kit.standard_error(means)]
            plot.points([place + 0.2], [means.mean()], "", _style(name), 13, error)
            earned = kit.mean_and_error(means, 3)
        table.append(
            [name, f"{kit.counted(len(means), 'game')} of {kit.counted(length, 'round')}", earned]
        )
    plot.name_ticks(list(games))
    arms, assumed = ([], "") if isinstance(log, str) else arm_rates.table(log)
    table += [[policy, count, weighted] for policy, count, _, weighted in arms]
    figure.table(["learner", "based on", "reward per round ± one standard error"], table)

    alone = [name for name, (means, _) in games.items() if len(means) == 1]
    words = (
        f"The log has {kit.counted(len(rows), 'row')}, with mean reward {rows.rewards.mean():.3f}."
    )
    if len(alone) < len(games):
        words += " An error bar shows the mean of the games ± two standard errors."
    if any(1 < len(means) < 5 for means, _ in games.values()):
        words += " With fewer than five games, the standard error is itself very uncertain."
    if any(len(means) == most for means, _ in games.values()):
        words += f" A learner stops after {most} games, even if rows are left."
    if alone:
        words += f" The log holds only one game for {kit.listed(alone)}, so there is no error bar."
    if any(length < T for _, length in games.values()):
        words += f" A game of fewer than {T:,} rounds ran out of rows for the arm that it wanted."
    return figure, words + assumed


@kit.panel(
    "Can we trust the averages in a learner's log?",
    eta=ETA,
    keenness=kit.Slider("early interest", 0, KEENNESS, KEENNESS, step=0.1),
    seed=kit.Seed(),
)
def logged_averages(eta: float, keenness: float, seed: int) -> kit.Picture:
    log, weights = exp3_log(eta, keenness, np.random.default_rng(seed))
    rates, days, x = daily_rates(keenness), np.arange(1, DAYS + 1), np.arange(3)
    results = [estimate(log, always) for always in np.eye(3)]
    weighted = np.array([result.estimate for result in results])
    errors = np.array([result.standard_error for result in results])

    figure = kit.Figure(300)
    world = figure.plot("day", "open rate", "True rates", y_range=(0, 1))
    sent = figure.plot("day", "probability", "What EXP3 sent", y_range=(0, 1.03))
    for k, name in enumerate(NAMES):
        world.line(days, rates[:, k], name, kit.arm_style(k))
        sent.line(days, weights[:, k], name, kit.arm_style(k))
    found = figure.plot(
        "subject line", "open rate", "Estimates from the log", y_range=(0, 0.7), width=1.3
    )
    found.bars(NAMES, rates.mean(axis=0), digits=None, hollow=True)
    found.points(x - 0.17, log.means, "plain average", kit.BAD, 12)
    found.points(x + 0.17, weighted, "weighted ± 2 s.e.", kit.INK, 10, 2 * errors)

    def ranked(values: Array) -> str:
        return kit.listed([f"{values[k]:.3f} ({NAMES[k]})" for k in np.argsort(-values)])

    return figure, (
        f"The bars are the true rates over all {DAYS} days: {ranked(rates.mean(axis=0))}. The "
        f"plain averages are {ranked(log.means)}. The weighted ones are {ranked(weighted)}."
    )


@kit.panel(
    "How many of the rows really count?",
    eta=kit.Ladder(ETA.label, ETA.rungs, 0.002),
    seed=kit.Seed(),
)
def effective_rows(eta: float, seed: int) -> kit.Pictures:
    rng = np.random.default_rng(seed)
    made = [exp3_log(eta, KEENNESS, rng) for _ in range(8)]
    yield _many_logs(made)[0], DRAFT
    yield _many_logs(made + [exp3_log(eta, KEENNESS, rng) for _ in range(_LOGS - len(made))])


def _many_logs(made: list[tuple[Log, Array]]) -> kit.Picture:
    logs, weights = zip(*made, strict=True)
    # `evaluate` would refuse the worst of these logs, which are what the picture is about.
    results = [estimate(log, np.eye(3)[0]) for log in logs]
    estimates, errors, normalised, effective = np.array(
        [(r.estimate, r.standard_error, r.self_normalised, r.effective_rows) for r in results]
    ).T
    truth = daily_rates(KEENNESS)[:, 0].mean()
    covers = abs(estimates - truth) <= 2 * errors
    counts = [np.median([log.counts[0] for log in logs]), np.median(effective)]

    figure = kit.Figure(300)
    chance = figure.plot("day", "probability of A", y_range=(1e-5, 1), log_y=True)
    of_a = np.maximum(np.array(weights)[:3, :, 0], 1e-6)  # below the axis, but not at log 0
    chance.strands(np.arange(1, DAYS + 1), of_a, kit.arm_style(0), "three of the logs")
    worth = figure.plot("rows (median log)", "count", y_range=(0, 1450), width=0.8)
    worth.bars(["show A", "effective"], counts, [kit.PLAIN, kit.arm_style(0)], digits=",.0f")
    ends: Any = {"x_range": (0, _LOGS + 1), "y_range": (0, 0.8)}
    each = figure.plot("log", "estimate for A ± 2 s.e.", width=1.6, **ends)
    for name, chosen, style in [
        ("contains the true rate", covers, kit.GOOD),
        ("misses it", ~covers, kit.BAD),
    ]:
        each.points(
            np.flatnonzero(chosen) + 1, estimates[chosen], name, style, 6, 2 * errors[chosen]
        )
    each.mark_y(truth, style=kit.BOUND)

    above = (estimates > 0.8).sum()

    def miss(values: Array) -> float:
        return np.sqrt(np.mean((values - truth) ** 2))

    return figure, (
        f"In the median log, {counts[0]:,.0f} of {len(logs[0]):,} rows show A, and the number of "
        f"effective rows is {counts[1]:,.0f}. The interval contains the true rate, {truth:.3f}, in "
        f"{covers.sum()} of {len(logs)} logs. The root-mean-square error is {miss(estimates):.3f}, "
        f"or {miss(normalised):.3f} for the self-normalised estimate."
        + f" Above the plot's range: {kit.counted(int(above), 'estimate')}."
        * bool(above)
    )


_POLICIES = ["every arm equally", "the arm shown most", "the arm with the best average"]


@kit.panel(
    "Which rows does this estimate depend on?",
    log=Logs("log", [SHOP]),
    policy=kit.Choice("policy", _POLICIES),
)
def log_weights(log: str | Log, policy: str) -> kit.Picture:
    rows = drawn_log(log, 0)
    is_stray = arm_rates.strays(rows)
    used = np.flatnonzero(~is_stray)
    if policy != _POLICIES[0]:
        used = used[[np.argmax((rows.counts if policy == _POLICIES[1] else rows.means)[used])]]
    pi = np.bincount(used, minlength=rows.K) / len(used)
    check_weights(rows, pi)
    result = estimate(rows, pi)
    w, n = result.weights, len(rows)
    terms = w * rows.rewards

    figure, shown = kit.Figure(300), kit.thin(n)
    running = terms.cumsum()[shown] / (shown + 1)
    reach = 2 * result.standard_error if n > 1 else 0
    marks = np.array([result.estimate - reach, result.estimate + reach, rows.rewards.mean()])
    marks = np.concatenate([marks, running[len(shown) // 5 :], [0]])
    ends = (1.1 * marks.min(), 1.1 * marks.max() or (1 if marks.min() == 0 else 0))
    so_far = figure.plot("rows read", "reward per round", y_range=ends)
    so_far.line(shown + 1, running, "estimate so far", kit.INK)
    so_far.points([n], [result.estimate], "± 2 s.e.", kit.INK, error=[reach])
    so_far.line([1, n], [rows.rewards.mean()] * 2, "the log itself", kit.FAINT)
    ends = (w[w > 0].min() / 2, 2 * w.max())
    each = figure.plot("row", "weight w", y_range=ends, log_y=True)
    for name, is_paid, style, size in [
        ("no reward", False, kit.PLAIN, 4),
        ("rewarded", True, kit.BAD, 9),
    ]:
        chosen = np.flatnonzero((w > 0) & ((rows.rewards != 0) == is_paid))
        heaviest = chosen[np.argsort(w[chosen])[-50:]]  # a sample must not miss these
        chosen = np.union1d(chosen[kit.thin(len(chosen), 600)], heaviest)
        each.points(chosen + 1, w[chosen], name, style, size)

    who = "Showing every arm equally"
    if len(used) == 1:
        who = f"Always showing “{rows.names[used[0]]}”"
    error = f" ± {number(result.standard_error, 2)} (one standard error)" if n > 1 else ""
    words = (
        f"{who} would earn {number(result.estimate)}{error}, "
        f"or {number(result.self_normalised)} self-normalised; the log itself earned "
        f"{number(rows.rewards.mean())}. Effective rows: {result.effective_rows:,.0f} of {n:,}. "
        f"The heaviest row has {w.max() / w.sum():.1%} of all the weight."
    )
    words = f"{result.warning or 'Simulated log.' * isinstance(log, str)} {words}".lstrip()
    if is_stray.any():
        words += arm_rates.left_out(rows, is_stray)
    if isinstance(log, Log):
        arms, assumed = arm_rates.table(log)
        figure.table(["policy", "based on", "plain average", "weighted ± one standard error"], arms)
        words += assumed
    if policy == _POLICIES[2] and rows.K > 1:
        words += " The same rows chose this arm and estimate it, so the estimate is biased upwards."
    if rows.K >= 10 and (paid := np.count_nonzero(rows.rewards)) < 3 * rows.K:
        words += (
            f" The log has {kit.counted(int(paid), 'reward')}: too few to rank {rows.K:,} arms."
        )
    return figure, words


@lru_cache(maxsize=12)
def _regrets(name: str, means: Stochastic, seed: int, delay: int, batch: int) -> Array:
    return simulate(LEARNERS[name], means, _LIVE_T, _LIVE_RUNS, seed, delay, batch).pseudo_regret


@kit.panel(
    "What does it cost when the rewards come late?",
    delay=kit.Ladder("delay d", [0, 10, 20, 50, 100, 200, 500], 0),
    batch=kit.Ladder("batch b", [1, 10, 20, 50, 100, 200, 500], 200),
    means=kit.Means(start=Bernoulli(RATES, NAMES)),
    seed=kit.Seed(),
)
def late_feedback(delay: int, batch: int, means: Stochastic, seed: int) -> kit.Pictures:
    figure, names = kit.Figure(300), ["UCB1", "EXP3", "Thompson"]
    cost = figure.plot("learner", "mean pseudo-regret")
    cost.name_ticks(names)
    runs = {name: figure.plot("round t", "arm", f"One run of {name}") for name in names[::2]}
    for name, plot in runs.items():
        arms = kit.traced(LEARNERS[name], means, _LIVE_T, seed, delay, batch).arms
        shares = (arms.reshape(-1, _WINDOW, 1) == np.arange(means.K)).mean(axis=1)
        rounds = _WINDOW * (np.arange(len(shares)) + 0.5)
        plot.heatmap(shares, means.names, rounds, shading="share of the pulls")
        if name == names[0]:
            yield figure, "This is one run of UCB1. The other runs are being played."

    prompt = np.array([_regrets(name, means, seed, 0, 1) for name in names])
    late = np.array([_regrets(name, means, seed, delay, batch) for name in names])
    top = max(1.1 * late.mean(axis=1).max(), 0.7 * _LIVE_T * means.gaps.mean(), 1)
    cost.y["range"] = [0, kit.ceiling(top)]
    styles = [_style(name) for name in names]
    for title, regrets, offset in [("at once", prompt, -0.4), ("late", late, 0)]:
        place: Any = {"hollow": regrets is prompt, "offset": offset, "width": 0.4}
        cost.bars(names, regrets.mean(axis=1), styles, title, ".0f", **place)
    extra = [
        f"{kit.mean_and_error(more)} for {name}"
        for name, more in zip(names, late - prompt, strict=True)
    ]
    verdict = f"the extra regret is {kit.listed(extra)} ({_LIVE_RUNS} runs, ± one standard error)"
    if (delay, batch) == (0, 1):
        verdict = "every reward arrives at once, so the two bars agree"
    shading = "In the two runs, a stronger colour means a larger share of the pulls."
    yield figure, f"Over {_LIVE_T:,} rounds, {verdict}. {shading}"
