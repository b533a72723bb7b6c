"""Cut the text of a chain into its lines, each with its relation and its reason."""

import re
from dataclasses import dataclass

from .expressions import Expression
from .reading import relation, relations

MOST_LINES = 40


@dataclass
class Step:
    """One line of a chain, and what the checker has found out about it."""

    relation: str  # "" where a chain begins, and "let" for a name of the reader's own
    text: str
    reason: str = ""
    name: str = ""  # of a let
    typed: Expression | None = None
    value: Expression | None = None  # with all notation written out
    sound: bool | None = None  # None: not judged
    remark: str = ""

    @property
    def blank(self) -> bool:
        return "..." in self.text or "…" in self.text


def steps(text: str) -> list[Step]:
    rows = [row.strip() for row in text.splitlines() if row.strip()[:1] not in ("", "#")]
    found: list[Step] = []
    for row in rows[: 5 * MOST_LINES]:
        row, _, reason = row[:5000].partition("#")
        if let := re.match(r"let\s+(\S+?)\s*=(.*)", row):
            found.append(Step("let", let[2].strip(), name=let[1]))
            continue
        signs = relations(row)
        cuts = [0, *(end for sign in signs for end in sign.span()), len(row)]
        opening, *texts = (row[a:b].strip() for a, b in zip(cuts[::2], cuts[1::2], strict=True))
        touched = [Step(relation(sign), text) for sign, text in zip(signs, texts, strict=True)]
        if opening and found and _goes_on(found[-1], opening, bool(reason and not signs)):
            found[-1].text = f"{found[-1].text} {opening}".strip()
            found += touched
            touched = touched or found[-1:]
        else:
            touched = touched or ([Step("", opening)] if opening else [])
            found += [Step("", opening)] * bool(opening and signs) + touched
        for step in touched:
            step.reason = f"{step.reason} {reason}".strip()
    if max(len(found), len(rows) / 5) > MOST_LINES:
        raise ValueError(f"This chain is too long: the limit is {MOST_LINES} lines.")
    return found


def _goes_on(step: Step, row: str, is_step: bool) -> bool:
    """Whether a row is the rest of a long line."""
    if step.relation == "let" or (is_step and not step.relation):
        return False
    unfinished = not step.text or step.text[-1] in "+-−*/(,"
    return unfinished or row[0] in "+-−*/)"
