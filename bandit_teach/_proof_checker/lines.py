"""Cut the text of a chain into its lines, each with its relation and its reason."""

import re
from dataclasses import dataclass

from .expressions import Expression, Statement
from .reading import is_empty, relation, relations

MOST_LINES = 40

# In an ordinary Python string, the first two characters of \frac become one control character.
_ESCAPED = (
    r"[\a\b\f\v]|\t(?=ext|ilde|imes|frac|heta|au\b)|\r(?=ight|ho\b|vert)|(?<=[^\w\s])\n(?=u_)"
)
_ESCAPES = dict(zip("\a\b\f\v\t\r\n", "abfvtrn", strict=True))


@dataclass(eq=False)
class ProofStep:
    """One line of a chain, and what the checker has found out about it."""

    relation: str  # "" where a chain begins, and "let" for a name of the reader's own
    text: str
    reason: str = ""
    name: str = ""  # of a let
    typed: Expression | None = None
    value: Expression | None = None  # with all notation written out
    sound: bool | None = None  # None: not judged
    remark: str = ""
    is_strict: bool = False  # it has < or >, and so has a fact that it needs
    doubt: Statement | None = None  # a condition for it to have a value, which is not evident

    @property
    def blank(self) -> bool:
        return "..." in self.text or "…" in self.text


def steps(text: str) -> list[ProofStep]:
    rows = _rows(text)
    found: list[ProofStep] = []
    for row in rows[: 5 * MOST_LINES]:
        row, _, reason = row[:5000].partition("#")
        if let := re.match(r"[$&\s]*(?:[Ll]et|\\text\{[Ll]et ?\})\s+(\S+?)\s*:?=(.*)", row):
            name, squared = re.subn(r"(?:\^|\*\*)\{?2\}?$|²$", "", let[1])  # let x^2 = …
            value = f"sqrt({let[2].strip()})" if squared else let[2].strip()
            found.append(ProofStep("let", value, name=name))
            continue
        signs = relations(row)
        cuts = [0, *(end for sign in signs for end in sign.span()), len(row)]
        opening, *texts = (row[a:b].strip() for a, b in zip(cuts[::2], cuts[1::2], strict=True))
        touched = [
            ProofStep(relation(sign[0]), text) for sign, text in zip(signs, texts, strict=True)
        ]
        opening = "" if is_empty(opening) else opening
        if opening and found and _goes_on(found[-1], opening, bool(reason and not signs)):
            found[-1].text = f"{found[-1].text} {opening}".strip()
            found += touched
            touched = touched or found[-1:]
        else:
            touched = touched or ([ProofStep("", opening)] if opening else [])
            found += [ProofStep("", opening)] * bool(opening and signs) + touched
        for step in touched:
            step.reason = f"{step.reason} {reason}".strip()
    if max(len(found), len(rows) / 5) > MOST_LINES:
        raise ValueError(f"This chain is too long: the limit is {MOST_LINES} lines.")
    return found


def _rows(text: str) -> list[str]:
    """The rows that say something. LaTeX may end a row with \\\\, and give a reason as \\text."""
    text = re.sub(_ESCAPED, lambda match: "\\" + _ESCAPES[match[0]], text)
    text = re.sub(r"\\(?:begin|end)\{\w+\*?\}|\\[\[\]]", "", text)
    text = re.sub(r"\\\\(?![^\S\n]*#)", "\n", text).replace("\\\\", "")
    rows = [row.strip() for row in text.splitlines()]
    reason = r"^([^#]*?\S[^#]*?)(?:&&|\\q?quad|\s)\s*\\(?:text|tag)\{([^{}]*)\}[\s\\$]*$"
    rows = [
        re.sub(reason, r"\1 # \2", row) if len(row) < 1000 and "\\t" in row else row for row in rows
    ]
    return [row for row in rows if not is_empty(row.partition("#")[0])]


def _goes_on(step: ProofStep, row: str, is_step: bool) -> bool:
    """Whether a row is the rest of a long line."""
    if step.relation == "let" or (is_step and not step.relation):
        return False
    unfinished = not step.text or step.text[-1] in "+-−*/(,"
    return unfinished or row[0] in "+-−*/)"
