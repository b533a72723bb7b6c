"""What an exercise says to the reader, and how it gets onto the screen."""

import sys
from dataclasses import dataclass
from html import escape

# A name that the reader must type is never split across lines. A reply that is too wide scrolls.
_WHOLE_WORDS = "word-break:normal;overflow-wrap:normal;hyphens:none"
_unseen: list["Reply"] = []  # the running cell's replies, until they are shown or tested


@dataclass(frozen=True, repr=False)
class Reply:
    """A verdict, a hint or a solution. It is true if the answer was right.

    Parameters
    ----------
    text : str
        What the reader is told, as plain text.
    passed : bool or None
        None if there is no verdict.
    html : str, optional
        What a notebook shows in place of `text`. Formulas between dollar signs are typeset.
        Escape whatever the reader typed.
    exercise : str, optional
        The name of the course's exercise that the reply is about.
    label : str, optional
        A heading that a notebook shows above the reply, such as "Hint" or "Solution".

    Examples
    --------
    >>> Reply("Correct.", True)
    ✓ Correct.
    >>> bool(Reply("A hint."))
    False
    """

    text: str
    passed: bool | None = None
    html: str = ""
    exercise: str = ""
    label: str = ""

    def __bool__(self) -> bool:
        self._seen()
        return bool(self.passed)

    def __repr__(self) -> str:
        self._seen()
        return {True: "✓ ", False: "✗ ", None: ""}[self.passed] + self.text

    def _repr_html_(self) -> str:
        colour = {True: "#009988", False: "#CC3311", None: "#909090"}[self.passed]
        style = f"border-left:4px solid {colour};padding:6px 10px;overflow-x:auto;{_WHOLE_WORDS}"
        # A web page learns from these attributes which exercises are done.
        about = f'data-exercise="{escape(self.exercise)}" data-passed="{str(self.passed).lower()}"'
        heading = f'<b style="display:block;margin-bottom:4px">{escape(self.label)}</b>'
        body = heading * bool(self.label) + (self.html or verbatim(repr(self)))
        return f'<div {about} style="{style}">{body}</div>'

    def _seen(self) -> None:
        _unseen[:] = [reply for reply in _unseen if reply is not self]


def verbatim(text: str) -> str:
    """HTML for text in which nothing is typeset."""
    return f'<pre style="margin:0;white-space:pre-wrap;{_WHOLE_WORDS}">{escape(text)}</pre>'


def prose(text: str) -> str:
    """HTML for an author's words, with the formulas between dollar signs typeset."""
    return f'<div style="white-space:pre-wrap">{escape(text)}</div>'


def delivered(reply: Reply, first: bool) -> Reply:
    """Make sure that the reply is shown, even if it is not the last value in its cell.

    With `first`, it goes above a verdict that is waiting to be shown.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell:
        _show_unseen(keep_verdict=first)
        _unseen.append(reply)
        shell.events.register("post_run_cell", _show_unseen)  # registering again adds nothing
    return reply


def _show_unseen(result: object = None, keep_verdict: bool = False) -> None:
    from IPython.display import display

    while _unseen and (_unseen[-1].label or not keep_verdict):
        display(_unseen.pop())
