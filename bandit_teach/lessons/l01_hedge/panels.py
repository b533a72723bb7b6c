"""Lesson 1: the dot loss game."""

from functools import lru_cache

import numpy as np

from ... import LossTable, Run, bounds, learners, trace
from ..._support.arrays import Array
from ...learners import FollowTheLeader, Hedge, exponential_weights
from ...panels import kit

EXPERTS = ["expert 1", "expert 2", "expert 3"]
LEARNER_ROUNDS, ADVERSARY_ROUNDS = 10, 20
HEDGE_RATE = kit.Rate(lambda v: learners.hedge_rate(v["T"], v["K"]), low=1e-3, high=10)


def _experts(table: LossTable) -> list[str]:
    """Until lesson 2, an unnamed column is an expert and not yet an arm."""
    return [f"expert {k + 1}" if n == f"arm {k + 1}" else n for k, n in enumerate(table.names)]


def _weights(trust: list[int]) -> Array:
    """Shares of the total trust; all 0 if there is none."""
    return np.array(trust) / max(sum(trust), 1)


def _learner_moves(v: kit.Values) -> dict[str, list[Array]]:
    weights = _weights([v["trust1"], v["trust2"], v["trust3"]])
    can_play = weights.any() and len(v["moves"]) < LEARNER_ROUNDS
    return {"Play these weights": [weights] if can_play else []}


@kit.panel(
    "Can you do as well as the best expert?",
    trust1=kit.Slider("trust in 1", 0, 10, 5),
    trust2=kit.Slider("trust in 2", 0, 10, 5),
    trust3=kit.Slider("trust in 3", 0, 10, 5),
    seed=kit.Seed("New experts"),
    moves=kit.Moves(_learner_moves, restart_on=["seed"]),
)
def play_learner(trust1: int, trust2: int, trust3: int, seed: int, moves: Array) -> kit.Picture:
    rng = np.random.default_rng(seed)
    skill = rng.permutation([0.35, 0.5, 0.6])
    losses = (skill + rng.uniform(-0.45, 0.45, (LEARNER_ROUNDS, 3))).clip(0, 1).round(1)
    played = np.reshape(moves, (-1, 3))[:LEARNER_ROUNDS]
    t = len(played)
    paid = (played * losses[:t]).sum(axis=1)

    figure = kit.Figure(300)
    now = figure.plot("expert", "weight", "Your next weights", y_range=(0, 1.15), width=0.6)
    now.bars(["1", "2", "3"], _weights([trust1, trust2, trust3]))
    table = figure.plot("round", "expert", "Losses", width=1.5)
    table.cells(losses, ["1", "2", "3"], seen=np.arange(LEARNER_ROUNDS)[:, None] < t)
    totals = np.vstack([np.zeros(4), np.column_stack([losses[:t], paid]).cumsum(axis=0)])
    y_range = (0, max(8, totals.max()))
    curves = figure.plot("round", "total loss", x_range=(0, LEARNER_ROUNDS), y_range=y_range)
    styles = [kit.arm_style(0), kit.arm_style(1), kit.arm_style(2), kit.learner_style("you")]
    for name, style, total in zip([*EXPERTS, "you"], styles, totals.T, strict=True):
        curves.line(np.arange(t + 1), total, name, style)

    if t < LEARNER_ROUNDS and trust1 == trust2 == trust3 == 0:
        return figure, (
            f"To play round {t + 1}, trust at least one expert: your weights are shares of the "
            "total trust."
        )
    if t == 0:
        return figure, f"Round 1 of {LEARNER_ROUNDS}. Set your trust in each expert, then play."
    terms = " + ".join(f"{w:.2f} × {x:g}" for w, x in zip(played[-1], losses[t - 1], strict=True))
    best = totals[-1, :3].min()
    sentence = (
        f"In round {t} you paid {terms} ≈ {paid[-1]:.2f}. You have paid {paid.sum():.2f} in all "
        f"and the best expert {best:.2f}, so your regret is {paid.sum() - best:z.2f}."
    )
    if t == LEARNER_ROUNDS:
        hedge = trace(Hedge(), LossTable(losses)).regret
        sentence += f" The game is over. Hedge, this lesson's algorithm, has regret {hedge:z.2f}."
    return figure, sentence


def _opponents_run(opponent: str, moves: Array) -> Run:
    """The opponent's run on the reader's losses. An extra last round shows its next weights."""
    tuned = Hedge(learners.hedge_rate(ADVERSARY_ROUNDS, 3))
    table = LossTable([*moves[:ADVERSARY_ROUNDS], (0, 0, 0)])
    return trace(tuned if opponent == "Hedge" else FollowTheLeader(), table)


def _adversary_moves(v: kit.Values) -> dict[str, list[tuple[float, ...]]]:
    favourite = _opponents_run(v["opponent"], v["moves"]).weights[-1].argmax()
    going = len(v["moves"]) < ADVERSARY_ROUNDS
    return {
        "Play these losses": [(v["loss1"], v["loss2"], v["loss3"])] * going,
        "Give loss 1 to its favourite": [tuple(np.eye(3)[favourite])] * going,
    }


@kit.panel(
    "You see the learner's weights first. Can you push its regret above Hedge's bound?",
    loss1=kit.Slider("loss of 1", 0, 1, 1, step=0.1),
    loss2=kit.Slider("loss of 2", 0, 1, 1, step=0.1),
    loss3=kit.Slider("loss of 3", 0, 1, 0, step=0.1),
    opponent=kit.Choice("opponent", ["Hedge", "follow the leader"]),
    moves=kit.Moves(_adversary_moves, restart_on=["opponent"]),
)
def play_adversary(opponent: str, moves: Array) -> kit.Picture:
    run = _opponents_run(opponent, moves)
    t, bound = run.T - 1, bounds.hedge(ADVERSARY_ROUNDS, 3)
    regret = np.append(0, run.curve[:t])

    figure = kit.Figure(300)
    now = figure.plot("expert", "weight", "Its next weights", y_range=(0, 1.15), width=0.6)
    now.bars(["1", "2", "3"], run.weights[-1])
    top = max(1.3 * bound, 1.1 * regret.max())
    y_range = (min(0, regret.min()) - 0.2, top)
    curves = figure.plot("round", "regret", x_range=(0, ADVERSARY_ROUNDS), y_range=y_range, width=2)
    curves.mark_y(bound, "Hedge's bound", kit.BOUND)
    curves.line(np.arange(t + 1), regret, opponent, kit.learner_style(opponent))

    state = f"With {ADVERSARY_ROUNDS - t} of your rounds left, its regret is {regret[-1]:z.2f}."
    if regret.max() > bound:
        return figure, f"{state} You have passed Hedge's bound, {bound:.2f}."
    if t == ADVERSARY_ROUNDS:
        return figure, f"{state} You reached {regret.max() / bound:.0%} of the bound, {bound:.2f}."
    return figure, f"{state} Hedge's bound is {bound:.2f}."


@kit.panel(
    "What defeats follow the leader?",
    K=kit.Slider("experts K", 2, 10, 2),
    T=kit.Horizon(100, high=10**4),
    table=kit.Losses(start="against the leader"),
)
def leader_trap(table: LossTable) -> kit.Picture:
    figure = kit.Figure()
    title = f"The first {min(table.T, 20)} rounds"
    early = figure.plot("round", f"weight on {_experts(table)[0]}", title, y_range=(-0.05, 1.05))
    late = figure.plot("round", "regret", "The whole game")
    runs = [kit.traced(FollowTheLeader(), table), kit.traced(Hedge(), table)]
    for run in runs:
        name = run.learner.name
        early.by_round(run.weights[:20, 0], name, kit.learner_style(name))
        late.by_round(run.curve, name, kit.learner_style(name))
    return figure, (
        f"After {table.T:,} rounds, following the leader has regret {runs[0].regret:z,.1f} and "
        f"Hedge {runs[1].regret:z,.1f}. Hedge's bound is {bounds.hedge(table.T, table.K):,.1f}."
    )


@kit.panel(
    "What does Hedge do in one round?",
    K=kit.Slider("experts K", 2, 10, 4),
    T=kit.Horizon(50, high=500),
    table=kit.Losses(start="waves"),
    eta=kit.Rate(HEDGE_RATE.tuned, low=0.01, high=10, start=1.0),
    t=kit.Step(lambda v: v["T"], start=2),
)
def hedge_steps(table: LossTable, eta: float, t: int) -> kit.Picture:
    weights, losses = kit.traced(Hedge(eta), table).weights[t - 1], table.losses[t - 1]
    shrunk = weights * np.exp(-eta * losses)
    after, names = shrunk / shrunk.sum(), table.names
    digits = ".2f" if table.K <= 6 else None

    figure = kit.Figure(300)
    for title, y, values in [
        ("1. Play the weights", "weight", weights),
        ("2. See the losses", "loss", losses),
        ("3. Shrink and normalise", "next weight", after),
    ]:
        figure.plot("expert", y, title, y_range=(0, 1.15)).bars(names, values, digits=digits)
    cost = f"Round {t} costs Hedge {weights @ losses:.2f}."
    worst = kit.lowest(_experts(table), -losses)
    if len(worst) == table.K:
        return figure, f"{cost} Every expert has that same loss, so the weights do not change."
    return figure, (
        f"{cost} The largest loss, {losses.max():.2f}, belongs to {kit.listed(worst)}. It "
        f"multiplies a weight by {np.exp(-eta * losses.max()):.3g}. The weights then sum to "
        f"{shrunk.sum():.3g}, so each is divided by that sum."
    )


_RATES = np.geomspace(HEDGE_RATE.low, HEDGE_RATE.high, 33)


@lru_cache(maxsize=8)
def _regret_by_rate(name: str, T: int, K: int) -> list[float]:
    # The totals do not depend on η, so each rate needs only its weights, for all rounds at once.
    table = kit.named_table(name, T, K)
    before, best = (table.totals - table.losses).T.copy(), table.totals[-1].min()
    return [np.sum(exponential_weights(before, eta) * table.losses.T) - best for eta in _RATES]


@kit.panel(
    "Which learning rate is safe?",
    K=kit.Slider("experts K", 2, 10, 2),
    T=kit.Horizon(500, high=2000),
    eta=HEDGE_RATE,
)
def hedge_rate(K: int, T: int, eta: float) -> kit.Picture:
    figure = kit.Figure()
    top = kit.ceiling(3 * bounds.hedge(T, K))
    ends = (_RATES[0], _RATES[-1])
    plot = figure.plot(
        "rate η", "regret after T rounds", x_range=ends, y_range=(0, top), log_x=True
    )
    plot.line(_RATES, [bounds.hedge(T, K, rate) for rate in _RATES], "bound", kit.BOUND)
    regrets = []
    for name, style in [("one good arm", kit.GOOD), ("against the leader", kit.BAD)]:
        regrets.append(kit.traced(Hedge(eta), kit.named_table(name, T, K)).regret)
        plot.line(_RATES, _regret_by_rate(name, T, K), name, style)
        plot.points([eta], regrets[-1:], style=style, size=13)
    plot.mark_x(learners.hedge_rate(T, K), "theorem's η")
    plot.mark_x(eta, style=kit.PLAIN)
    return figure, (
        f"At η = {kit.exact(eta)} the regret is {regrets[0]:z,.1f} on the table “one good arm”, "
        f"and {regrets[1]:z,.1f} on “against the leader”. "
        f"The bound is {bounds.hedge(T, K, eta):,.1f}; "
        f"at the theorem's η it is {bounds.hedge(T, K):,.1f}."
    )


@kit.panel(
    "How does Hedge do on real data?",
    table=kit.Losses(options=[kit.SHARES]),
    eta=kit.Rate(HEDGE_RATE.tuned, low=0.01, high=100),
)
def hedge_on_data(table: LossTable, eta: float) -> kit.Picture:
    run = kit.traced(Hedge(eta), table)
    average = table.totals.mean(axis=1)
    figure = kit.Figure()
    curves = figure.plot("round", "total loss − average", "Lower is better")
    trust = figure.plot("round", "weight", "Hedge's weights", y_range=(0, 1))
    names = _experts(table)
    for k, name in enumerate(names):
        curves.by_round(table.totals[:, k] - average, name, kit.arm_style(k), width=1.5)
        trust.by_round(run.weights[:, k], name, kit.arm_style(k), width=2)
    curves.by_round(run.observed.cumsum() - average, "Hedge", kit.learner_style("Hedge"), width=4)
    best = kit.listed(kit.lowest(names, table.totals[-1]))
    return figure, (
        f"The smallest total loss is that of {best}. With η = {kit.exact(eta)} Hedge's "
        f"regret is {run.regret:z.2f}, against a bound of {bounds.hedge(table.T, table.K, eta):.2f}"
        f". Keeping equal weights gives regret {average[-1] - table.totals[-1].min():z.2f}."
    )
