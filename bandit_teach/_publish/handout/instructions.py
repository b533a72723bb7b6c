"""Paper has no controls, so a handout gives no instruction to use one.

An instruction is left out, unless the text goes on to say what then happens. In that case it
becomes a condition: "Raise **T**, and it falls" is printed as "If you raise **T**, it falls".
"""

import re

from ..cells import BLOCK

_LEAD = r"(?:(?:and|or|but|so|then|now|first|next|last|also|finally|you can),? )*"
_SET = (
    "drag|slide|tick|untick|raise|lower|increase|reduce|move|set|put|make|leave|choose|pick|select"
    "|switch|change|type|try|compare"
)
_PRESS = (
    r"(?:press|click) (?:\*\*|▶|(?:a|an|the|on|each|any|it|enter)\b)|step through|draw again"
    r"|play\b[^.]* with \*\*"
)
_COMMAND = re.compile(rf"(?i)(?:|(?P<before>.*?)[,;:] ){_LEAD}(?P<verb>{_SET}) (?!\d)(?P<rest>.*)")
_ON_SCREEN = re.compile(
    rf"(?i)(?:^|[,;:] | and ){_LEAD}(?:{_PRESS})|\*\*Draw again\*\*|^Replace each `"
    r"|^Run (?:the|this) (?:next )?cells?\b|`exercises\.(?:hint|solution)\("
)
_AND_RUN = re.compile(r",?\s+and\s+run\s+(?:the|this)\s+cell[\w\s]*(?=[.:])")
# What follows an instruction is either its result, or more to do on the screen.
_RESULT = re.compile(
    r",? (?:and|to) (?:see|notice|check) that "
    r"|(?:, and (?=[A-Z$]|(?:an?|all|almost|no|each|every|both|you) )"
    r"|,? and (?=(?:the|they|its?) (?!\*)))"
)
_MORE = re.compile(
    rf"(?:,| and| to|, and)(?: then)? (?:(?:see|notice|watch|look|find|check|keep|read)\b|{_PRESS})"
)
# Formulas and code are matched whole, so that a full stop in them ends no sentence.
_SENTENCE = re.compile(r"(?:\$[^$]*\$|`[^`]*`|.)+?(?:[.?!][*)\"”]*\s+(?![a-z\d])|\Z)", re.DOTALL)


def without_instructions(markdown: str, labels: str) -> str:
    """`labels` has the labels of the notebook's controls, which its text prints in bold."""
    return BLOCK.sub(lambda block: _paragraph(block[0], labels), markdown)


def _paragraph(text: str, labels: str) -> str:
    if folded := re.fullmatch(r"(?s)(<details.*?</summary>)(.*)(</details>)", text):
        return folded[1] + without_instructions(folded[2], labels) + folded[3]
    if re.match(r"[#>|<\s]|```|[-*+] |\d+\. ", text):  # not a plain paragraph
        return text
    kept, pending, instructed = "", "", False
    for sentence in _SENTENCE.findall(text):
        sentence = _AND_RUN.sub("", sentence)
        words = " ".join(sentence.split())
        command = _COMMAND.match(words)
        if command and (
            command["verb"].lower() in ("drag", "slide", "tick", "untick")
            or _names_control(command["rest"], labels)
            or (instructed and words.startswith("Then"))
        ):
            instructed, before = True, command["before"]
            if before and re.match(r"(?:To|If|For|When) ", before):
                continue  # no sentence would be left without the instruction
            if before and len(before.split()) > 3 and not _ON_SCREEN.search(before):
                kept, pending = f"{kept}{pending}{before}. ", ""
            condition, is_whole = _as_condition(command["verb"].lower(), command["rest"])
            pending += condition  # it is printed only if something follows from it
            if is_whole:
                kept, pending = kept + pending, ""
        elif _ON_SCREEN.search(words):
            instructed = True
        else:
            kept, pending = kept + pending + sentence, ""
    return kept.rstrip()


def _names_control(words: str, labels: str) -> bool:
    bold = re.findall(r"\*\*(.+?)\*\*", words)
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", labels) for name in bold)


def _as_condition(verb: str, rest: str) -> tuple[str, bool]:
    """The instruction as a condition, or "", and whether it includes its own result."""
    instruction, colon, explanation = rest.partition(": ")
    result = _RESULT.search(instruction)
    end = min(filter(None, [result, _MORE.search(instruction)]), key=re.Match.start, default=None)
    setting = f"{verb} {instruction[: end.start()] if end else instruction.rstrip('.')}"
    setting = re.sub(r"\b(?:drag|slide)\b", "move", setting)
    if result and result is end:
        return f"If you {setting}, {rest[result.end() :]} ", True
    if colon:
        return f"Suppose that you {setting}: {explanation} ", True
    has_value = re.search(r" to |`", setting) or not re.match("move|type", setting)
    if has_value and verb not in ("try", "compare"):
        return f"Suppose that you {setting}. ", False
    return "", False
