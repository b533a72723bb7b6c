"""Lesson 12: too many arms."""

import copy
import math
from functools import lru_cache, partial

import numpy as np

from ..._support.arrays import Array
from ...panels import kit
from ...queries import ContextualRecommender, LinUCB, Pool, max_utility, preferences
from ...queries import simulated_users as users
from ...queries.candidates import coverage, exhaustive, greedy, log_utility, split
from ...queries.linear import LinearLearner
from ...queries.pool import FEATURES
from ...queries.simulated_users import CANDIDATE_SETS, CHOOSERS, Offers
from ..common.query_controls import (
    MOST_ROWS,
    OWN_LOG,
    Query,
    matched_words,
    nothing_like,
    query_figure,
    quoted,
)

EPSILON = kit.Slider("split at ε", 0, 1, 0, step=0.01)
ALPHA = kit.Slider("radius r", 0, 2, 0.3, step=0.05)
GUARANTEE = 1 - 1 / math.e
ROUNDS, RUNS, MOST_CANDIDATES = 200, 10, 50
SHORTLIST, SHOWN_CANDIDATES, MOST_ANSWERS = 12, 8, 30


@lru_cache(maxsize=2)
def _first_hits(pool: Pool) -> tuple[Array, Array]:
    """For a few hundred turns: how many queries are useful, and the best one's similarity rank."""
    every, useful, ranks = users.turns(pool), [], []
    for session, current in every[kit.thin(len(every))]:
        own = pool.sessions[session]
        useful.append(len(own) - 1)
        hits = np.isin(users.nearest(pool, current, len(pool.queries)), own)
        ranks.append(1 + hits.argmax() if hits.any() else np.inf)
    return np.array(useful), np.array(ranks)


def _hit_probability(useful: Array, K: int, shown: Array) -> Array:
    """The chance that the first `shown` of K arms, in random order, hold a useful one."""
    i = np.arange(useful.max())[:, None]
    misses = np.clip(1 - shown / (K - i), 0, 1).cumprod(axis=0)
    return 1 - misses[useful - 1].mean(axis=0)


@kit.panel(
    "How many suggestions does it take to show one that is useful?",
    **OWN_LOG,
    K=kit.Ladder("a larger pool", [10**power for power in range(4, 9)], 10**6),
)
def too_many_arms(pool: Pool, K: int) -> kit.Picture:
    (useful, ranks), own = _first_hits(pool), len(pool.queries) - 1
    shown = np.unique(np.geomspace(1, 1e8, 400).round())
    figure = kit.Figure()
    plot = figure.plot(
        "suggestions shown",
        "chance of a useful one so far",
        x_range=(1, 1e8),
        y_range=(0, 1.03),
        log_x=True,
    )
    ucb = kit.learner_style("UCB")
    similar_first = (ranks[:, None] <= shown).mean(0)
    plot.line(shown, similar_first, "most similar first", kit.learner_style("most similar"))
    plot.line(shown, _hit_probability(useful, own, shown), "UCB on this log", ucb)
    solid = ucb._replace(dash="solid")
    plot.line(shown, _hit_probability(useful, K, shown), f"UCB on {K:,} arms", solid)
    waits = [np.mean((arms + 1) / (useful + 1)) for arms in (own, K)]
    return figure, (
        f"On average UCB needs {kit.counted(round(waits[0]), 'suggestion')} among this log's "
        f"{kit.counted(own, 'other query', 'other queries')}. In a pool of {K:,} with the same "
        f"number of useful queries it needs {waits[1]:,.0f}. The most similar query is useful "
        f"{np.mean(ranks == 1):.0%} of the time."
    )


@kit.panel(
    "Which queries become candidates?",
    **OWN_LOG,
    query=Query(example="how to train a dog"),
    epsilon=EPSILON,
    k=kit.Slider("candidates k", 1, 8, 5),
)
def candidate_set(pool: Pool, embed: object, query: str, epsilon: float, k: int) -> kit.Picture:
    others = pool.others(query)
    s = pool.similarities(query)[others]
    if not s.any():
        return nothing_like(pool, query)
    scores, chosen = preferences(s, epsilon), max_utility(s, k, epsilon).tolist()
    shares, high = split(s, epsilon)
    ranked = np.argsort(-s, kind="stable")
    rank, ranked = np.argsort(ranked), ranked[: np.count_nonzero(s)].tolist()
    rows = sorted(list(dict.fromkeys(chosen + ranked))[:MOST_ROWS], key=rank.__getitem__)

    figure = query_figure(330)
    left = figure.plot("similarity s", "query", x_range=(0, 1.1))
    left.row_bars([pool.queries[others[j]] for j in rows], s[rows])
    if epsilon:
        left.mark_x(epsilon, "ε", kit.INK, low=True)
    top = kit.ceiling(1.6 * shares.max())  # the split raises a score by a factor of at most 1.21
    right = figure.plot("preference p", "rank", x_range=(0, top))
    styles = [kit.GOOD if j in chosen else kit.PLAIN for j in rows]
    notes = [f"pick {chosen.index(j) + 1}" if j in chosen else "" for j in rows]
    right.row_bars([str(rank[j] + 1) for j in rows], scores[rows], styles, notes)

    pi, utility = shares[high].sum(), log_utility(scores, chosen)
    if not shares[high].any() or not shares[~high].any():
        verdict = "All the similar queries are on one side of ε, so nothing is split. "
    else:
        side = "neither" if math.isclose(pi, 0.5) else "the low" if pi < 0.5 else "the high"
        verdict = (
            f"The high side, {kit.counted(high.sum(), 'query', 'queries')}, has the share π = "
            f"{pi:.2f}, so the split favours {side} side. "
        )
    fewer = " No other query has any similarity." * (len(chosen) < k)
    return figure, (
        f"{verdict * bool(epsilon)}With {kit.counted(len(chosen), 'candidate')}, the mean "
        f"similarity is {s[chosen].mean():.2f}, the total preference {scores[chosen].sum():.3f} "
        f"and the utility {utility:z.2f}.{fewer}{matched_words(pool, query) * (embed is None)}"
    )


@kit.panel(
    "How close does greedy come to the best set?",
    **OWN_LOG,
    query=Query(example="apple"),
    objective=kit.Choice("objective", ["ln Σ p", "coverage"]),
    k=kit.Slider("candidates k", 1, 4, 3),
)
def greedy_or_best(pool: Pool, embed: object, query: str, objective: str, k: int) -> kit.Picture:
    others = pool.others(query)
    s = pool.similarities(query)[others]
    scores, shortlist = preferences(s), max_utility(s, SHORTLIST)
    if not len(shortlist):
        return nothing_like(pool, query)
    names = [pool.queries[j] for j in others[shortlist]]
    value = partial(log_utility, scores[shortlist])
    if objective == "coverage":
        overlap = np.array([pool.similarities(name)[others] for name in names])
        value = partial(coverage, scores, overlap)
    n, k = len(names), min(k, len(names))
    sets = {
        "top k": list(range(k)),
        "greedy": greedy(value, n, k),
        "brute force": exhaustive(value, n, k),
    }
    top, found, best = values = [value(chosen) for chosen in sets.values()]

    figure, is_log = kit.Figure(180), objective != "coverage"
    axis = "Σ p, whose logarithm is the utility" if is_log else "coverage"
    lengths, largest = np.array(values), value(greedy(value, n, 4))
    if is_log:
        lengths, largest = np.exp(values), np.exp(largest)
    plot = figure.plot(axis, "method", x_range=(0, kit.ceiling(1.1 * largest)))
    notes = [f"{length:.3f}" for length in lengths]
    plot.row_bars(list(sets), lengths, [kit.PLAIN, kit.GOOD, kit.PLAIN], notes)
    if not is_log:
        plot.mark_x(GUARANTEE * best, style=kit.BOUND)
    columns = [[kit.short(names[item], 36) for item in chosen] for chosen in sets.values()]
    figure.table(list(sets), list(zip(*columns, strict=True)))
    sentence = (
        f"Choosing {k} from {kit.counted(n, 'similar query', 'similar queries')}, top k "
        f"reaches {top:z.3f}, greedy {found:z.3f} and the best set {best:z.3f}."
    )
    if is_log:
        sentence += " These are the logarithms of the bars' lengths."
    elif best > 0:
        sentence += f" Greedy gets {found / best:.1%} of the best; the line marks {GUARANTEE:.1%}."
    return figure, sentence + matched_words(pool, query) * (embed is None)


def _estimates_figure(
    names: list[str], learner: LinearLearner, features: Array, height: int
) -> kit.Figure:
    """Each candidate's interval, with the choice marked, and the coefficients of θ̂."""
    features = features[: len(names)] if names else np.zeros((1, len(FEATURES)))
    chosen, rows = int(learner.choose(features)), np.arange(len(names))
    estimates, half_widths = (each[rows] for each in learner.intervals(features))
    reach = max(1.0, kit.ceiling((np.abs(estimates - 0.5) + half_widths).max(initial=0)))
    figure = query_figure(height)
    ends = (0.5 - reach, 0.5 + reach)
    left = figure.plot("estimated reward", "candidate", x_range=ends, width=1.3)
    left.name_rows(names)
    choice = kit.learner_style("LinUCB")._replace(symbol="star")
    for name, style, part in [
        ("", kit.PLAIN, rows != chosen),
        ("LinUCB's choice", choice, rows == chosen),
    ]:
        left.points(estimates[part], rows[part], name, style, size=15 if name else 8)
        whiskers = {"array": half_widths[part], "color": style.colour, "thickness": 2}
        figure.traces[-1]["error_x"] = whiskers
    theta = np.asarray(learner.theta)
    most = max(1.5, kit.ceiling(np.abs(theta).max()))
    right = figure.plot("coefficient in θ̂", "feature", x_range=(-most, most))
    right.row_bars([f"{x:+z.2f} {name}" for x, name in zip(theta, FEATURES, strict=True)], theta)
    return figure


@lru_cache(maxsize=8)
def _offers(pool: Pool, kind: str, runs: int, seed: int, epsilon: float) -> Offers:
    return users.offers(pool, kind, MOST_CANDIDATES, ROUNDS, runs, seed, epsilon)


@lru_cache(maxsize=2)
def _learners_by_round(pool: Pool, alpha: float, seed: int) -> tuple[Offers, list[LinUCB]]:
    offered = _offers(pool, CANDIDATE_SETS[0], 1, seed, 0).first(SHOWN_CANDIDATES)
    learner, before = LinUCB(alpha), []
    for features, rewards in zip(offered.features[:, 0], offered.rewards[:, 0], strict=True):
        arm = learner.choose(features)
        before.append(copy.deepcopy(learner))
        learner.learn(features[arm], rewards[arm])
    return offered, before


@kit.panel(
    "What does LinUCB estimate for queries that it has never shown?",
    **OWN_LOG,
    alpha=ALPHA,
    seed=kit.Seed(),
    t=kit.Step(lambda _: ROUNDS),
)
def linucb_steps(pool: Pool, alpha: float, seed: int, t: int) -> kit.Picture:
    offered, learners = _learners_by_round(pool, alpha, seed)
    current, candidates, rewards, features = (array[t - 1, 0] for array in offered)
    learner = learners[t - 1]
    pairs = zip(candidates, rewards, strict=True)
    names = ["✓ " * int(reward) + pool.queries[j] for j, reward in pairs if j >= 0]
    figure, at = _estimates_figure(names, learner, features, 300), quoted(pool.queries[current])
    if not names:
        return figure, f"The user's query is {at}. Nothing resembles it, so LinUCB shows nothing."
    arm = learner.choose(features)
    estimates, half_widths = learner.intervals(features)
    return figure, (
        f"The user's query is {at}. LinUCB shows "
        f"{quoted(pool.queries[candidates[arm]])}, with the estimate {estimates[arm]:z.2f} ± "
        f"{half_widths[arm]:.2f}, and earns {rewards[arm]:.0f}. A ✓ marks a query of the user's "
        "session. LinUCB cannot see the ✓."
    )


@kit.panel(
    "What matters more: the candidates, or the choice among them?",
    **OWN_LOG,
    k=kit.Ladder("candidates k", [1, 2, 5, 10, 20, MOST_CANDIDATES], 10),
    alpha=ALPHA,
    epsilon=kit.Slider(EPSILON.label, 0, 1, 0, step=0.05),
    seed=kit.Seed(),
)
def candidates_or_choice(
    pool: Pool, k: int, alpha: float, epsilon: float, seed: int
) -> kit.Picture:
    sets = [_offers(pool, CANDIDATE_SETS[0], RUNS, seed, epsilon).first(k)]
    sets.append(_offers(pool, CANDIDATE_SETS[1], RUNS, seed, 0).first(k))
    # As runs of one game, the two sets cost little more than one.
    both = Offers(*(np.concatenate(pair, axis=1) for pair in zip(*sets, strict=True)))
    earned = {name: np.hsplit(users.earn(name, both, alpha, seed), 2) for name in CHOOSERS}

    figure, shown, table = kit.Figure(250), kit.thin(ROUNDS, 100), []
    for i, kind in enumerate(CANDIDATE_SETS):
        plot = figure.plot("round", "regret", f"{kind} candidates", y_range=(0, ROUNDS))
        for name in CHOOSERS:
            regret = (1 - earned[name][i]).cumsum(axis=0)[shown].T
            plot.spread(shown + 1, regret, name, kit.learner_style(name))
        table.append([kind, *(kit.mean_and_error(earned[n][i].mean(axis=0), 3) for n in CHOOSERS)])
    figure.table(["mean reward", *CHOOSERS], table)
    possible = [offered.rewards.max(axis=-1).mean() for offered in sets]
    return figure, (
        f"A useful query is among the max-utility candidates in {possible[0]:.0%} of rounds, and "
        f"among the random ones in {possible[1]:.0%}. The table gives the mean of {RUNS} runs ± "
        f"one standard error, and {kit.SPREAD}."
    )


@lru_cache(maxsize=2)
def _session(
    pool: Pool, query: str, alpha: float, verdicts: tuple[int, ...]
) -> tuple[ContextualRecommender, str, str, list[int]]:
    """The recommender, the reader's query, the offer ("" if none is left) and the verdicts used."""
    recommender = ContextualRecommender(pool, LinUCB(alpha), SHOWN_CANDIDATES)
    seen, given = [query], list[int]()
    offer = recommender.suggest(query)
    for verdict in verdicts[:MOST_ANSWERS]:
        if offer:
            recommender.learn(verdict)
            given.append(verdict)
            seen.append(offer)
            query = offer if verdict else query
            offer = recommender.suggest(query, seen) if len(pool.others(*seen)) else ""
    return recommender, query, offer, given


def _question(v: kit.Values) -> str:
    _, query, offer, given = _session(v["pool"], v["query"], v["alpha"], v["moves"])
    going = offer and len(given) < MOST_ANSWERS
    return f"Your query is {quoted(query)}. How about {quoted(offer)}?" if going else ""


def _answer_buttons(v: kit.Values) -> dict[str, list[int]]:
    going = bool(_question(v))
    return {"Accept": [1] * going, "Reject": [0] * going}


@kit.panel(
    "Can it learn what you like?",
    **OWN_LOG,
    query=Query(),
    alpha=ALPHA,
    moves=kit.Moves(
        _answer_buttons, restart_on=["query", "alpha", "log", "embed"], prompt=_question
    ),
)
def closed_loop(
    pool: Pool, embed: object, query: str, alpha: float, moves: tuple[int, ...]
) -> kit.Picture:
    recommender, at, offer, given = _session(pool, query, alpha, moves)
    if not offer and not given:
        return nothing_like(pool, query)
    names = recommender.candidates if offer else []
    figure = _estimates_figure(names, recommender.learner, recommender.features, 290)
    sentence = f"So far: {sum(given):g} accepted and {len(given) - sum(given):g} rejected."
    if len(given) == MOST_ANSWERS:
        return figure, f"{sentence} That is the end of this session."
    if not offer:
        return figure, f"{sentence} No query like {quoted(at)} is left. Start again."
    return figure, (
        f"{sentence} It now suggests {quoted(offer)}. An accepted suggestion becomes your query. "
        f"No query is shown twice.{matched_words(pool, at) * (embed is None)}"
    )
