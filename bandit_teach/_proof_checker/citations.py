"""Which facts the words after a # name."""

import itertools
import re
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from .._support.arrays import Array
from .expressions import Expression, Statement, names, parts
from .games import typical
from .reading import read_statement, relations
from .settings import PLACEHOLDERS, Setting, expanded

_BETWEEN_CLAUSES = re.compile(r"[;:]|,(?![^({]*[)}])|\b(?:and|as|for|if|on|with|when|where|so)\b")
_ENDING = re.compile(r"(?<=\w{4})((?<!bound)ed(ness)?|ness|ities|ity|ence|ent|ing|ion|es|s|e)$")
_EMPTY_WORDS = "a the this that here and for with from when which are not has also above inequality"


def cited(
    reason: str,
    step: Statement,
    setting: Setting,
    lets: Mapping[str, Expression],
    gives: Callable[[list[str], Statement], bool],
) -> list[str]:
    """A fact is cited by a name, by a formula that it gives, or by words about it.

    `gives` says whether a statement follows from some facts.
    """
    words = _stems(reason.replace("¬", "not "))
    words = re.sub(r"weight (?:sum|add)\w* (?:up )?to (?:1|one)", "", words)  # which is algebra
    words += "".join(f", case {letter} " for letter in re.findall(r"\(([a-z])\)", reason))
    # "links 2 and 3" and "links 2 to 4" name each link.
    for match in re.finditer(r"([a-z]+) ((?:\d+ (?:and |to )?)+)", words):
        listed = re.sub(
            r"(\d) to (\d)", lambda m: " ".join(map(str, range(int(m[1]), int(m[2]) + 1))), match[2]
        )
        words += "".join(f", {match[1]} {number} " for number in re.findall(r"\d+", listed))
    formulas = formulas_in(reason, setting, lets)
    found = []
    for name, fact in setting.facts.items():
        spellings = [name, *fact.also]
        for tie in setting.ties[name][:1]:
            spellings += [f"{x} of {names(tie.left)[0]}" for x in ("definition", "def", "choice")]
            spellings += ["definition"] * (tie.relation == "=" and fact.shown)
        says = (_says(x, y, setting) for x in formulas for y in setting.statements(name))
        if any(_mentions(words, spelling) for spelling in spellings) or any(says):
            found.append(name)
    if any(_mentions(words, name) for name in found) or (found and gives(found, step)):
        return found
    # A formula may also be a fact's consequence, as l**2 <= 1 is, or one case of a rule.
    for formula in formulas:
        if {*formula.names()} <= {*setting.names} and not gives([], formula):
            found += [name for name in setting.facts if gives([name], formula)][:1]
    # Other words cite the one fact that gives the step, if they speak of what it is about.
    if all(formula.relation == "=" for formula in formulas):
        about = [name for name in setting.facts if {*words.split()} & _about(name, setting)]
        found = [name for name in about if gives([name], step)][:1] or found
    return list(dict.fromkeys(found))


def _about(name: str, setting: Setting) -> set[str]:
    """A fact's symbols and functions, and the words of their meanings, its note and its names."""
    symbols = {x for said in setting.statements(name) for x in said.names()} & {*setting.symbols}
    fact, meanings = setting.facts[name], [setting.symbols[x].meaning for x in symbols]
    words = re.findall(r"[A-Za-z]{3,}", " ".join([*meanings, fact.note, *fact.also]))
    words += re.findall(r"\b(?:max|min|log|exp)", fact.statements[0] * fact.shown)
    return {*_stems(" ".join([*symbols, *words])).split()} - {*_stems(_EMPTY_WORDS).split()}


def _stems(text: str) -> str:
    """Words without endings, so "independence" is "independent". A bound is not "bounded"."""
    text = re.sub(r"(?<=\d)\s*[-–]\s*(?=\d)", " to ", text.lower())
    return "".join(f"{_ENDING.sub('', word)} " for word in re.findall(r"[^\W\d_]+|\d+", text))


def _mentions(words: str, name: str) -> bool:
    """Spaces do not matter: "sub-Gaussian" has subgaussian, and "not (a)" has not_a."""
    spaced = " ?".join(_stems(name).replace(" ", ""))
    return bool(spaced and re.search(rf"(?<!\w){spaced} ", words))


def formulas_in(reason: str, setting: Setting, lets: Mapping[str, Expression]) -> list[Statement]:
    """The statements in a reason such as "since ln(1 + z) <= z". An unknown letter becomes X."""
    found, known = [], [*setting.names, *lets]
    reason = re.sub(r"^\(([^()]*(?:\([^()]*\)[^()]*)*)\)$", r"\1", reason[:200])  # in brackets
    for clause in filter(relations, _BETWEEN_CLAUSES.split(reason)):
        letters = {*re.findall(r"\b[a-df-zXYZ]\b", clause)} - {*setting.indices}
        for word in [*re.finditer(r"\S+", clause)][:6]:
            with suppress(ValueError):
                text = clause[word.start() :].rstrip(". ")
                left, relation, right = read_statement(text, [*known, *letters], setting.print)
                found.append(Statement(expanded(left, lets), relation, expanded(right, lets)))
                break
    return found


def _says(formula: Statement, fact: Statement, setting: Setting) -> bool:
    """Whether the two have the same gap between their sides, whatever their free letters are."""
    if any(fact.substituted({"X": part}) == formula for part in parts(formula.difference)):
        return True  # a rule, with something put in for its X
    games = typical(setting.loose()).few
    numbers = np.random.default_rng(0).random((len(PLACEHOLDERS), *games.shape))

    def gap(statement: Statement, sign: int = 1) -> Array:
        letters = [name for name in statement.names() if name not in setting.names]
        values = dict(zip(letters, itertools.cycle(sign * numbers), strict=False))
        gap = games.changed(values)(statement.difference)
        return {"<": gap, ">": -gap, "=": np.abs(gap)}[statement.relation[0]]

    is_alike = (formula.relation == "=") == (fact.relation == "=")
    return is_alike and any(np.allclose(gap(formula, sign), gap(fact)) for sign in (1, -1))
