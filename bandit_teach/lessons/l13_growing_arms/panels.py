"""Lesson 13: a growing set of arms."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from ... import bounds
from ..._support.arrays import Array
from ..._support.checks import InputError, show
from ...panels import kit
from ...queries import GrowingRecommender, Pool
from ...queries.experts import train
from ...queries.growing import RULES, Repaired, late_arrival
from ...queries.simulated_users import SimulatedSession, nearest, session_game, session_scores
from ..common.query_controls import (
    MOST_ROWS,
    OWN_LOG,
    Query,
    Session,
    matched_words,
    nothing_like,
    query_figure,
    quoted,
    session_length,
)

RUNS, STEPS = 12, 200
FIRST_ROUNDS = 200  # a long game shows this many rounds at once, and then plays the rest
OLD_MEAN = 0.7
LIVE_RATE, MOST_ANSWERS = 0.3, 40  # a reader's session is short, so it must learn fast
THRESHOLDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
PROPOSERS = {
    **OWN_LOG,
    "session": Session(),
    "N": kit.Slider("experts N", 1, 6, 3),
    "threshold": kit.Ladder("threshold", THRESHOLDS, 0.05),
}
RULE = kit.Choice("rule", list(RULES))


@kit.panel("Is one query the best suggestion all session long?", **OWN_LOG, session=Session())
def moving_target(pool: Pool, session: int) -> kit.Picture:
    own = pool.sessions[session][:MOST_ROWS]
    fit = np.array([pool.similarities(pool.queries[j])[own] for j in own])
    np.fill_diagonal(fit, 0)  # users gain nothing from being shown what they have just typed
    itself, turns = np.eye(len(own), dtype=bool), np.arange(1, len(own) + 1)
    alike, fixed = fit.any(axis=1), int(fit.mean(axis=0).argmax())
    best = fit.argmax(axis=1)[alike]  # a query that resembles no other has no best suggestion

    figure = query_figure(330)
    plot = figure.plot("the user's query", "suggestion")
    names = [f"{turn}. {pool.queries[j]}" for turn, j in zip(turns, own, strict=True)]
    plot.heatmap(np.where(itself, np.array(None), fit), names, shading="similarity")
    plot.name_rows(names)
    plot.x.update(dtick=1, range=[0.5, len(own) + 0.5])
    if not alike.any():
        return figure, f"No two of these {len(own)} queries resemble each other."
    plot.line(turns, np.full(len(own), fixed), "best fixed suggestion", kit.BOUND, width=1.5)
    plot.points(
        turns[alike], best, "best suggestion now", kit.GOOD._replace(symbol="star"), size=17
    )
    return figure, (
        f"A stronger colour means more similar. Over {len(own)} turns, the stars mark "
        f"{kit.counted(len(set(best)), 'query', 'different queries')}. Showing these gives a mean "
        f"similarity of {fit.max(axis=1).mean():.2f} to the user's query; the best fixed "
        f"suggestion gives {fit[:, fixed].mean():.2f}."
    )


@lru_cache(maxsize=24)
def _expert_scores(pool: Pool, session: int, number: int) -> Array:
    return session_scores(pool, session, train(pool, number, held_out=session))


def _scores(pool: Pool, session: int, N: int) -> Array:
    """Experts × the session's queries × the pool."""
    return np.array([_expert_scores(pool, session, number) for number in range(N)])


@lru_cache(maxsize=4)
def _game(pool: Pool, session: int, N: int, threshold: float, T: int) -> SimulatedSession:
    return session_game(pool, session, _scores(pool, session, N), threshold, T)


def _rate(v: kit.Values) -> float:
    T = v.get("T", STEPS)
    candidates = _game(v["pool"], v["session"], v["N"], v["threshold"], T).candidates
    return RULES[v["rule"]].rate(T, len(candidates))


def _names(pool: Pool, session: int, queries: list[int]) -> list[str]:
    return ["✓ " * (j in pool.sessions[session]) + pool.queries[j] for j in queries]


@kit.panel("What do the experts propose?", **PROPOSERS, turn=kit.Step(session_length, label="turn"))
def expert_proposals(pool: Pool, session: int, N: int, threshold: float, turn: int) -> kit.Picture:
    own, scores = pool.sessions[session], _scores(pool, session, N)[:, turn - 1]
    best = scores.max(axis=0)
    rows = [j for j in np.argsort(-best, kind="stable")[:MOST_ROWS] if best[j] > 0]

    figure, lowest = query_figure(330), 1e-3
    plot = figure.plot("score", "query", x_range=(0.8 * lowest, 1.2), log_x=True)
    plot.name_rows(_names(pool, session, rows))
    plot.y["showgrid"] = True
    for e in range(N):
        shown = np.maximum(scores[e, rows], lowest)
        plot.points(shown, np.arange(len(rows)), f"expert {e + 1}", kit.arm_style(e), size=11)
    plot.mark_x(threshold, "threshold", kit.INK, low=True)
    proposed = np.flatnonzero(best > threshold)
    at = f"The user's query is {quoted(pool.queries[own[turn - 1]])}."
    if not rows:
        return figure, f"{at} No other query shares a keyword with it, so nothing is proposed."
    verdict = "No score is above the threshold."
    if len(proposed):
        verdict = (
            f"Above the threshold: {kit.counted(len(proposed), 'query', 'queries')}, "
            f"{np.isin(proposed, own).sum()} from the user's session (✓)."
        )
    return figure, f"{at} {verdict} Scores below {lowest} are drawn at {lowest}."


@lru_cache(maxsize=2)
def _history(
    pool: Pool, session: int, N: int, threshold: float, rule: str, eta: float, seed: int
) -> list[tuple[Array, int, float, Array]]:
    """Each round's probabilities, draw and reward, and the probabilities after the update."""
    learner, game = RULES[rule](eta), _game(pool, session, N, threshold, STEPS).game
    return [
        (p[:, 0], int(arm[0]), float(reward[0]), learner.probabilities()[:, 0])
        for p, arm, reward in game.rounds(learner, seed)
    ]


@kit.panel(
    "What happens in one round?",
    **PROPOSERS,
    rule=RULE,
    eta=kit.Rate(_rate, low=0.001, high=0.8, start=0.1),
    seed=kit.Seed(),
    t=kit.Step(lambda _: STEPS, start=2),
)
def growing_steps(
    pool: Pool, session: int, N: int, threshold: float, rule: str, eta: float, seed: int, t: int
) -> kit.Picture:
    own = pool.sessions[session]
    candidates, game, turns = _game(pool, session, N, threshold, STEPS)
    before, arm, reward, after = _history(pool, session, N, threshold, rule, eta, seed)[t - 1]
    turn, new = turns[t - 1], np.flatnonzero(game.arrivals == t - 1).tolist()
    likeliest = np.argsort(-before.round(10), kind="stable").tolist()
    rows = sorted(list(dict.fromkeys([arm, *new, *likeliest]))[:MOST_ROWS])
    proposes = _scores(pool, session, N)[:, turn] > threshold

    def origin(k: int) -> str:
        experts = ", ".join(str(e + 1) for e in np.flatnonzero(proposes[:, candidates[k]]))
        return "" if k not in new else f"new: expert {experts}" if experts else "new"

    figure = query_figure(320)
    ends = (0, 1.0 if max(before.max(), after.max()) < 0.7 else 1.4)
    left = figure.plot("probability", "candidate", "1. Admit and draw", x_range=ends)
    names = _names(pool, session, [candidates[k] for k in rows])
    styles = [kit.GOOD if k in new else kit.PLAIN for k in rows]
    left.row_bars(names, before[rows], styles, [*map(origin, rows)])
    right = figure.plot("probability", "arm", "2. Update", x_range=ends)
    styles = [kit.INK if k == arm else kit.PLAIN for k in rows]
    notes = [f"earns {reward:.0f}" * (k == arm) for k in rows]
    right.row_bars([str(k + 1) for k in rows], after[rows], styles, notes)

    joined = "No new arm arrives"
    if new:
        joined = (
            f"The rule admits {kit.counted(len(new), 'newcomer')} at probability {before[-1]:.3f}"
        )
    typed = " (it is the user's own query, so it is not shown)" * (candidates[arm] == own[turn])
    hidden = f" ({len(rows)} are shown)" * (len(rows) < len(before))
    return figure, (
        f"The user's query is {quoted(pool.queries[own[turn]])}. {joined}. Now |C| = {len(before)}"
        f"{hidden}. Arm {arm + 1} is drawn{typed} and earns {reward:.0f}. "
        f"Its probability was {before[arm]:.3f} and is now {after[arm]:.3f}."
    )


@lru_cache(maxsize=4)
def _exp3_with_all_arms(
    pool: Pool, session: int, N: int, threshold: float, T: int, played: int, seed: int
) -> tuple[Array, Array]:
    """EXP3's regret and rewards."""
    candidates, game, _ = _game(pool, session, N, threshold, T)
    game = game.without_arrivals().first(played)
    arms = game.play(Repaired(Repaired.rate(T, len(candidates)), RUNS), seed)
    return game.regret(arms), game.earned(arms)


@kit.panel(
    "What does it cost not to know the arms in advance?",
    **PROPOSERS,
    T=kit.Horizon(500, low=20, high=10**4),
    rule=RULE,
    eta=kit.Rate(_rate, low=0.001, high=0.8),
    seed=kit.Seed(),
)
def growing_regret(
    pool: Pool, session: int, N: int, threshold: float, T: int, rule: str, eta: float, seed: int
) -> kit.Pictures:
    for played in _stages(T):
        yield _regret_picture((pool, session, N, threshold, T), played, rule, eta, seed)


def _stages(rounds: int) -> list[int]:
    return [FIRST_ROUNDS, rounds] if rounds > 2.5 * FIRST_ROUNDS else [rounds]


def _regret_picture(
    setting: tuple[Pool, int, int, float, int], played: int, rule: str, eta: float, seed: int
) -> kit.Picture:
    pool, session, *_, T = setting
    own, (candidates, game, _) = pool.sessions[session], _game(*setting)
    game = game.first(played)
    arms, K = game.play(RULES[rule](eta, RUNS), seed), len(candidates)
    results = [
        (f"{rule} rule", f"{rule} rule", game.regret(arms), game.earned(arms)),
        ("EXP3 with all arms", "EXP3", *_exp3_with_all_arms(*setting, played, seed)),
    ]
    similar = np.mean([np.isin(nearest(pool, current), own).any() for current in own])

    figure, rounds, scale = kit.Figure(300), kit.thin(played, 100) + 1, math.sqrt(K / T)
    ends = (-0.1, max(1.0, 1.15 * scale))
    left = figure.plot("round t", "regret so far ÷ t", x_range=(0, T), y_range=ends)
    right = figure.plot("round t", "recent reward", x_range=(0, T), y_range=(0, 1.1))
    for name, style, regret, earned in reversed(results):  # the dashed line goes on top
        left.spread(rounds, regret[:, rounds - 1] / rounds, name, kit.learner_style(style))
        tenths = np.array([part.mean(axis=0) for part in np.array_split(earned, 10)]).T
        right.spread((np.arange(10) + 0.5) * played / 10, tenths, name, kit.learner_style(style))
    left.line([1, T], [scale, scale], "√(|C|/T)", kit.BOUND, width=2)
    for name, level in [("most similar", similar), ("random pick", game.uniform_rewards().mean())]:
        right.line([1, T], [level, level], name, kit.learner_style(name), width=2)
    if played < T:
        return figure, f"These are the first {played} of {T:,} rounds. The rest are being played."
    ours, told = (kit.mean_and_error(regret[:, -1] / T, 3) for _, _, regret, _ in results)
    return figure, (
        f"With |C| = {K}, regret per round is {ours}, against {told} for EXP3 and √(|C|/T) = "
        f"{scale:.3f}. Mean reward is {results[0][3].mean():.2f}; the most similar query earns "
        f"{similar:.2f}. There are {RUNS} runs, and {kit.SPREAD}."
    )


def _after_feedback(v: kit.Values) -> tuple[GrowingRecommender, int, str]:
    """The recommender after the reader's answers, its candidates by then, and its next offer."""
    recommender = GrowingRecommender(v["pool"], LIVE_RATE, v["N"], v["threshold"])
    for move in v["moves"]:
        if not isinstance(move, tuple) or len(move) != 2:
            raise InputError(f'A move is a query and a reward, like ("tea", 1), not {show(move)}.')
        recommender.suggest(move[0])
        recommender.learn(move[1])
    return recommender, len(recommender.candidates), recommender.suggest(v["query"])


def _question(v: kit.Values) -> str:
    offer = _after_feedback(v)[2]
    return f"How about {quoted(offer)}?" if offer and len(v["moves"]) < MOST_ANSWERS else ""


def _answer_buttons(v: kit.Values) -> dict[str, list[tuple[str, int]]]:
    going = bool(_question(v))
    return {"Useful": [(v["query"], 1)] * going, "Not useful": [(v["query"], 0)] * going}


@kit.panel(
    "What does it suggest as your own search changes topic?",
    **OWN_LOG,
    query=Query(example="sourdough"),
    N=PROPOSERS["N"],
    threshold=kit.Ladder("threshold", THRESHOLDS, 0.005),
    moves=kit.Moves(
        _answer_buttons, restart_on=["N", "threshold", "log", "embed"], prompt=_question
    ),
)
def your_session(pool: Pool, query: str, N: int, threshold: float, moves: Any) -> kit.Picture:
    values = {"pool": pool, "query": query, "N": N, "threshold": threshold, "moves": moves}
    recommender, old, offer = _after_feedback(values)
    if not offer:
        return nothing_like(pool, query)
    chances, drawn = recommender.probabilities, recommender.candidates.index(offer)
    likeliest = np.argsort(-chances.round(10), kind="stable")[: np.count_nonzero(chances)].tolist()
    rows = sorted(list(dict.fromkeys([drawn, *range(old, len(chances)), *likeliest]))[:MOST_ROWS])

    figure = query_figure(320)
    plot = figure.plot(
        "probability", "candidate", x_range=(0, 0.6 if chances.max() < 0.45 else 1.3)
    )
    styles = [kit.INK if k == drawn else kit.GOOD if k >= old else kit.PLAIN for k in rows]
    notes = [", ".join(["new"] * (k >= old) + ["drawn"] * (k == drawn)) for k in rows]
    plot.row_bars([recommender.candidates[k] for k in rows], chances[rows], styles, notes)
    hidden = f" ({len(rows)} are shown)" * (len(rows) < len(chances))
    return figure, (
        f"After {kit.counted(len(moves), 'answer')}, this query adds "
        f"{kit.counted(len(chances) - old, 'candidate')}, making {len(chances)}{hidden}. It "
        f"suggests {quoted(offer)}, drawn with probability "
        f"{chances[drawn]:.2f}.{matched_words(pool, query)}"
        + " That is the end of this session."
        * (len(moves) >= MOST_ANSWERS)
    )


@kit.panel(
    "What if the best arm arrives late?",
    T=kit.Horizon(1000, low=100, high=10**4),
    arrival=kit.Slider("arrival ÷ T", 0.1, 0.9, 0.5, step=0.1),
    mean=kit.Slider("new arm's mean", 0.75, 1, 0.9, step=0.05),
    seed=kit.Seed(),
)
def late_newcomer(T: int, arrival: float, mean: float, seed: int) -> kit.Pictures:
    start = round(arrival * T)
    for played in _stages(T - start):
        yield _newcomer_picture(T, start, played, mean, seed)


def _newcomer_picture(T: int, start: int, played: int, mean: float, seed: int) -> kit.Picture:
    game, shown = late_arrival([OLD_MEAN], mean, 0, played), kit.thin(played, 100)
    figure, finals, bound, rounds = kit.Figure(), [], bounds.exp3(T, 2), start + shown + 1
    left = figure.plot("round t", "the newcomer's probability", x_range=(0, T), y_range=(0, 1.05))
    left.mark_x(start, "arrival")
    top = kit.ceiling(max(bound, (mean - OLD_MEAN) * (T - start)))  # as if it were never drawn
    right = figure.plot("round t", "regret since it arrived", x_range=(0, T), y_range=(0, top))
    earned_alone = np.random.default_rng([seed, 1]).binomial(start, OLD_MEAN, RUNS) / start
    for name, rule in RULES.items():
        learner, style = rule(rule.rate(T, 2), RUNS), kit.learner_style(f"{name} rule")
        learner.admit(1)  # a lone arm leaves nothing to choose, so one update covers its rounds
        learner.update(np.zeros(RUNS, int), earned_alone, np.ones(RUNS), rounds=start)
        probabilities, arms, _ = map(np.array, zip(*game.rounds(learner, seed), strict=True))
        regret = (mean - game.earned(arms)).cumsum(axis=0)
        left.spread(rounds, probabilities[shown, 1].T, f"{name} rule", style)
        right.spread(rounds, regret[shown].T, f"{name} rule", style)
        finals.append(regret[-1])
    right.line([0, T], [bound, bound], "bound √(2TK ln K)", kit.BOUND, width=2)
    if start + played < T:
        return figure, f"This is as far as round {start + played:,}. The rest is being played."
    return figure, (
        f"The old arm has mean {OLD_MEAN}. From round {start + 1:,} on, the printed rule has "
        f"regret {kit.mean_and_error(finals[1], 0)} and the repaired one "
        f"{kit.mean_and_error(finals[0], 0)}, against a bound of {bound:,.0f}. There are "
        f"{RUNS} runs, and {kit.SPREAD}."
    )
