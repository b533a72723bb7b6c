"""How a judged proof is laid out: typeset for a notebook or a page, and as plain text."""

import re
from html import escape
from textwrap import indent
from typing import NamedTuple

from .._proof_checker.chains import Proof
from .._proof_checker.settings import Setting
from .._proof_checker.typesetting import SIGNS, letter, tex
from .reply import Reply

_MARKS = {True: "✓", False: "✗", None: " "}
_COLOURS = {True: "#009988", False: "#CC3311", None: "inherit"}


class Row(NamedTuple):
    label: str
    sound: bool | None
    text: str
    html: str
    remark: str
    remark_html: str


def laid_out(verdict: str, passed: bool | None, rows: list[Row]) -> Reply:
    text, cells = [verdict], []
    for row in rows:
        text.append(f"{row.label:>2} {_MARKS[row.sound]} {row.text}")
        text += [indent(row.remark, " " * 8)] * bool(row.remark)
        remark = f'<div style="margin-top:4px">{row.remark_html}</div>' * bool(row.remark)
        cells.append([f"<b>{row.label}</b>", _mark(row.sound), row.html + remark])
    heading = f'<div style="margin:4px 0">{_mark(passed)} <b>{_plain(verdict)}</b></div>'
    return Reply("\n".join(text), passed, heading + _table(cells))


def chain_rows(proof: Proof) -> list[Row]:
    rows, looks = [], proof.setting.looks
    for number, step in enumerate(proof.steps, 1):
        lead = f"let {step.name} =" if step.relation == "let" else step.relation
        reason = f"  # {step.reason}" * bool(step.reason)
        html = _code(f"{lead} {step.text}")
        if step.typed is not None:
            sign = SIGNS.get(step.relation, r"\phantom{=}")
            if step.relation == "let":
                sign = rf"\text{{let }} {looks.get(step.name) or letter(step.name)} ="
            html = _formula(rf"{sign}\; {tex(step.typed, looks, proof.setting.indices)}")
        html += f'<span style="margin-left:2em">{_code(step.reason)}</span>' * bool(step.reason)
        words, *pointer = step.remark.split("\n", 1)
        words, gives, line = words.partition(" gives: ")
        remark = (
            _plain(words + gives)
            + _code(line) * bool(line)
            + "".join(f'<pre style="margin:0">{escape(p)}</pre>' for p in pointer)
        )
        text = f"{lead:2} {step.text}{reason}"
        rows.append(Row(str(number), step.sound, text, html, step.remark, remark))
    return rows


def task(setting: Setting) -> tuple[str, str]:
    """The claim, the symbols and the facts: as text, and as HTML."""
    looks, claim, choose = setting.looks, setting.problem.claim, setting.problem.choose

    def typeset(text: str) -> str:
        left, relation, right = setting.statement(text)
        sides = (tex(side, looks, setting.indices) for side in (left, right))
        return _formula(f" {SIGNS[relation]} ".join(sides))

    text = [f"To prove: {claim}"]
    cells = [["<b>Claim</b>", f"{typeset(claim)}<br>{_code(claim)}"]]
    entries: dict[str, list[tuple[str, str, str]]] = {"Symbols": [], "Reasons": []}
    for name, symbol in setting.symbols.items():
        if meaning := symbol.meaning + f"; yours to choose, with let {name} = …" * (name in choose):
            html = f"{_formula(looks[name])}, {escape(meaning)}"
            entries["Symbols"].append((name, meaning, html))
    for name, short_for in setting.problem.notation.items():
        plain, html = f"short for {short_for}", typeset(f"{name} = {short_for}")
        if short_for in ("K", "T"):
            plain = html = f"the number of terms in sum_{setting.indices[short_for == 'T']}"
        elif looks.get(name, name) == looks.get(short_for):
            plain = html = f"another name for {short_for}"
        entries["Symbols"].append((name, plain, html))
    for name, fact in sorted(setting.facts.items()):  # not in the order of the proof
        says = html = ""
        if fact.shown:
            when = [*setting.rules[name][0].conditions] if setting.rules[name] else []
            says, html = (
                write(fact.statements[0])
                + " if " * bool(when)
                + " and ".join(_in_words(condition) or write(condition) for condition in when)
                + ". "
                for write in (str, typeset)
            )
        entries["Reasons"].append((name, (says + fact.note).strip(), html + escape(fact.note)))
    algebra = "Any rearranging that needs none of the facts. You may leave this reason out."
    if any(symbol.weights and symbol.meaning for symbol in setting.symbols.values()):
        algebra += " It knows that weights sum to 1."
    algebra += " It knows that E is linear." * bool(setting.draws)
    entries["Reasons"].append(("algebra", algebra, algebra))
    for heading, listed in entries.items():
        text += [f"{heading}:", *(f"  {name}: {plain}" for name, plain, _ in listed)]
        cells += [[f"<b>{heading}</b>", ""], *([_code(name), html] for name, _, html in listed)]
    rule = '<div style="border-top:1px solid #90909066;margin:8px 0"></div>'
    return "\n".join(text), rule + _table(cells)


def _in_words(condition: str) -> str:
    """A condition such as X = E(X) is easier to read in words."""
    match = re.fullmatch(r"(\w) = (E|max_\w)\(\1\)", condition)
    words = {"E": "is not random", "max_t": "is the same in every round"}
    return f"{match[1]} {words.get(match[2], 'is the same for every arm')}" if match else ""


def _table(cells: list[list[str]]) -> str:
    cell = '<td style="text-align:left;vertical-align:baseline;padding:3px 6px;border:0">'
    rows = (
        f'<tr style="background:none">{cell}{f"</td>{cell}".join(row)}</td></tr>' for row in cells
    )
    return f'<table style="margin:0;font-size:inherit;table-layout:auto">{"".join(rows)}</table>'


def _formula(text: str) -> str:
    return rf"$\displaystyle {escape(text)}$"


def _mark(sound: bool | None) -> str:
    return f'<b style="color:{_COLOURS[sound]}">{_MARKS[sound]}</b>'


def _code(text: str) -> str:
    """Nothing inside a code element is typeset, so the reader's text stays text."""
    style = "background:none;word-break:normal;overflow-wrap:normal"  # names stay whole
    return f'<code style="{style}">{escape(text)}</code>'


def _plain(text: str) -> str:
    """A remark may quote the reader's dollar sign, which must not open a formula."""
    return escape(text).replace("$", "<code>$</code>").replace("\\", "<code>\\</code>")
