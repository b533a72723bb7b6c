"""Cut the text of a chain into its lines, each with its relation and its reason."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from .expressions import Expression, Statement
from .reading import FUNCTIONS, RELATION, SPACE, SPELLINGS, is_empty, relation, relations

MOST_LINES = 40

# In an ordinary Python string, the first two characters of \frac become one control character.
_ESCAPED = (
    r"[\a\b\f\v]|\t(?=ext|ilde|imes|frac|heta|a[gu]\b)|\r(?=ight|ho\b|vert|angle)"
    r"|(?<=[^\w\s])\n(?=u_)|\n(?=otag|onumber)"
)
_ESCAPES = dict(zip("\a\b\f\v\t\r\n", "abfvtrn", strict=True))

_NUMBERING = r"\\label\{[^{}]*\}|\\tag\{[\d.*]+\}|\\notag|\\nonumber"
_LAYOUT = rf"\\(?:begin|end)\{{\w+\*?\}}|{_NUMBERING}|(?<=\\\\)\[\w+\]|(?<!\\)\\[\[\]]"
_OPERATOR = r"[-+−*/]|\\cdot|\\times"
_CONNECTIVE = r"(?i)^(?:\\text\{)?(?:[a-z ]{4,}[,:]|(?:so|hence|then|thus|therefore|now)\b)[, ]*\}?"
_BRACED = r"\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_WORDS = rf"\\(?:text[a-z]*|mbox|tag\*?){_BRACED}"
_ABOVE_SIGN = rf"\\(?:overset|underset|stackrel){_BRACED}{_BRACED}"
_GAP = rf"(?:&|\\q?quad)(?!{SPACE}(?:{RELATION}|{_OPERATOR}))"
_REASON = rf"&&(?!{SPACE}(?:{RELATION}))|{_GAP}|\\because|(?:(?<![\w}}])[(\[])?{_WORDS}(?![_^])"
_UNFINISHED = rf"(?:^|[(,]|(?<![_^])(?:{_OPERATOR})|{RELATION}){SPACE}$"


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
    facts: Collection[str] = ()  # those that it was found to need
    doubt: Statement | None = None  # a condition for it to have a value, which is not evident

    @property
    def blank(self) -> bool:
        return "..." in self.text or "…" in self.text


def steps(text: str, symbols: Collection[str] = ()) -> list[ProofStep]:
    rows = _rows(text)
    found: list[ProofStep] = []
    for row in rows[: 5 * MOST_LINES]:
        row, reason = _split(row[:5000], symbols)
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
        if found and _goes_on(found[-1], opening, bool(signs), bool(reason)):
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
    """The rows that are more than a comment. LaTeX may end a row with \\\\."""
    text = re.sub(_LAYOUT, "", re.sub(_ESCAPED, lambda match: "\\" + _ESCAPES[match[0]], text))
    text = re.sub(r"\\\\(?![^\S\n]*[#%])", "\n", text).replace("\\\\", "")
    rows = [re.sub(_CONNECTIVE, "", row.strip()) for row in text.splitlines()]
    return [row for row in rows if not is_empty(re.split("[#%]", row)[0])]


def _split(row: str, symbols: Collection[str]) -> tuple[str, str]:
    """A row's formula and its reason. In LaTeX, words or a gap after the formula begin a reason."""
    row, *reasons = re.split(r"#|%(?! ?\d+ *(?:#|$))", row, maxsplit=1)
    reasons += [above for above, _ in re.findall(_ABOVE_SIGN, row)]
    row = re.sub(_ABOVE_SIGN, r" \2 ", row)
    for match in re.finditer(_REASON, row[:1000]):  # a longer formula is refused anyway
        before, words = row[: match.start()], match[1]
        is_name = words and words.strip() in {*symbols, *FUNCTIONS, *SPELLINGS, "let", "Let"}
        is_outside = sum(map(before.count, "([{")) <= sum(map(before.count, ")]}"))
        if before and is_outside and not (is_name if words else re.search(_UNFINISHED, before)):
            row, reasons = before, [row[match.start() :], *reasons]
            break
    reason = re.sub(r"[&$]|\\q?quad|\\[,; ]", " ", re.sub(_WORDS, r" \1 ", ", ".join(reasons)))
    return row, " ".join(reason.split())


def _goes_on(step: ProofStep, opening: str, has_sign: bool, has_reason: bool) -> bool:
    """Whether a row begins with the rest of a long line, or holds only that line's reason."""
    if not opening:
        return not has_sign
    if step.relation == "let" or (has_reason and not has_sign and not step.relation):
        return False
    is_new_chain = has_sign and re.match(r"[-−]\S", opening)  # as in -KL = …
    goes_on = re.match(rf"{SPACE}(?:{_OPERATOR}|\))", opening) and not is_new_chain
    return bool(goes_on or re.search(_UNFINISHED, step.text))
