"""Paper has no controls, so a handout gives no instruction to use one.

An instruction is left out, unless the text goes on to say what then happens. In that case it
becomes a condition: "Raise **T**, and it falls" is printed as "If you raise **T**, it falls".
"""

import re

from ..cells import BLOCK

_LEAD = r"(?:(?:and|or|but|so|then|now|first|next|also|finally|you can),? )*"
_SET = (
    "drag|slide|tick|untick|raise|lower|increase|reduce|move|set|put|make|leave|choose|pick|select"
    "|switch|change|type|try|compare"
)
_PRESS = (
    r"(?:press|click) (?:\*\*|▶|(?:a|an|the|on|each|any|it|enter)\b)|step through|draw again"
    r"|play\b[^.]* with \*\*"
)
_SETS = re.compile(rf"(?i)(?P<before>^|.*?[,;:] ){_LEAD}(?P<verb>{_SET}) (?!\d)(?P<rest>.*)")
_ON_SCREEN = re.compile(
    rf"(?i)(?:^|[,;:] ){_LEAD}(?:{_PRESS})|\brun (?:the|this|that|each) (?:next )?cells?\b"
    r"|`exercises\.(?:hint|solution)\("
)
# Where an instruction ends: before its result, or before advice on where to look.
_END = re.compile(
    rf"(?P<look>,? (?:and )?(?:then )?(?:(?:see|notice|watch|look|find|check|keep|read)\b(?! that)"
    rf"|press|click|draw again|ending with))|: |,? and (?:see|notice|check) that "
    rf"|, and (?!{_LEAD}(?:{_SET})\b)"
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
        words = " ".join(sentence.split())
        command = _SETS.match(words)
        if command and (
            command["verb"].lower() in ("drag", "slide", "tick", "untick")
            or _names_control(command["rest"], labels)
            or (instructed and words.startswith("Then"))
        ):
            condition, result = _split(command)
            if result:
                kept += f"{pending}If you {condition}, {result} "
            pending = f"Suppose that you {condition}. " if condition and not result else ""
            instructed = True
        elif _ON_SCREEN.search(words):
            instructed = True
        else:
            kept, pending = kept + pending + sentence, ""
    return kept.rstrip()


def _names_control(words: str, labels: str) -> bool:
    bold = re.findall(r"\*\*(.+?)\*\*", words)
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", labels) for name in bold)


def _split(command: re.Match[str]) -> tuple[str, str]:
    """The instruction, or "" if it names no setting, and its result if the sentence gives one."""
    rest, verb = command["rest"], command["verb"].lower()
    end = _END.search(rest)
    setting = rest[: end.start()] if end else rest.rstrip(".")
    result = rest[end.end() :] if end and not end["look"] else ""
    slides = verb in ("drag", "slide")
    if command["before"] or (not result and slides and " to " not in setting):
        return "", ""
    return f"{'move' if slides else verb} {setting}", result
