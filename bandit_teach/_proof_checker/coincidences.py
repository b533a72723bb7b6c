"""Lines that have the same value, though one does not come from the other."""

from .expressions import Expression, Statement, calls, names
from .games import RUN, Games, true_where_defined, typical
from .settings import Setting


def coincidence(one: Expression, other: Expression, setting: Setting, games: Games) -> str:
    """Why the equality of two lines in these games is no proof of it, if it is none."""
    # A line may show fewer of the sums than the other, having put 1 for the rest.
    fewer, more = sorted((summed(one, setting), summed(other, setting)), key=len)
    weights = fewer if fewer <= more else fewer | more
    if weights and not agree_unnormalised(one, other, weights, games):
        return "The sums agree only because weights add up to 1. Check their signs and terms."
    for a, b in (one, other), (other, one):
        inverted = [x[1] for x in calls(a, "**") if (games(x[2]) < 0).all()]
        divisors = [x[2] for x in calls(a, "/")] + inverted
        new = {mean for x in divisors for mean in _means(x, games)} - _means(b, games)
        if new and _means(b, games) - _means(a, games):
            is_algebra = true_where_defined(Statement(a, "=", b), setting.loose())
            return "" if is_algebra else "The mean of a ratio is not the ratio of the means."
    return ""


def skips_sums(given: Expression, written: Expression, setting: Setting, games: Games) -> bool:
    """Whether a fact gives a line with sums of weights, and the written line shows none of them."""
    weights = set() if summed(written, setting) else summed(given, setting)
    return bool(weights) and not agree_unnormalised(given, written, weights, games)


def summed(line: Expression, setting: Setting) -> set[str]:
    """The weights that stand in a sum with a constant value, as p and q do in sum_k(p - q)."""
    games = typical(setting.loose()).few
    found = {name for x in calls(line, "sum_k") if not games.profile(x)[0] for name in names(x)}
    return {name for name, symbol in setting.symbols.items() if symbol.weights and name in found}


def agree_unnormalised(one: Expression, other: Expression, weights: set[str], games: Games) -> bool:
    scaled = {name: games(name) * 0.9**i for i, name in enumerate(sorted(weights), 1)}
    return true_where_defined(Statement(one, "=", other), [games.changed(scaled)])


def _means(line: Expression, games: Games) -> set[float]:
    return {games.fingerprint(x) for x in calls(line, "E", "P") if games(x[1]).shape[RUN] > 1}
