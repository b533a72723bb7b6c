"""Keeping a student's HTML and scripts as text, in the feedback and in Formgrader."""

import re
from contextlib import suppress
from html import escape
from typing import Any

import bleach
from bleach.css_sanitizer import CSSSanitizer
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbgrader.utils import is_locked

from ..exercises.proof_mathml import STYLE

# What Markdown, a table and the checker's replies are made of. Any other tag is shown as text.
_TAGS = """a b blockquote br code dd del div dl dt em h1 h2 h3 h4 h5 h6 hr i img li ol p pre span
    strong sub sup table tbody td th thead tr ul math mfrac mi mn mo mover mpadded mphantom mroot
    mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"""
_STYLES = """background border border-left border-top color display font-size overflow-wrap
    overflow-x padding table-layout text-align vertical-align white-space word-break"""
_ONE_WORD = "accent border colspan displaystyle fence form mathvariant rowspan stretchy width"
_ATTRIBUTES = dict.fromkeys(_ONE_WORD.split(), r"[\w.]+") | {
    "style": r"[^(\\]*",  # so no url(…)
    "class": "bt-tex",
    "href": "https?://.*",
    "src": r"data:image/[\w+]+;base64,[\w+/=%\s]*|([\w-]+/)*[\w-]+\.\w+",  # none from the web
}
_HARMLESS = ("image/png", "image/jpeg", "image/svg+xml", "text/latex", "text/plain")


class Inert(Preprocessor):
    """nbconvert escapes code and plain text, and shows an SVG as an image, which runs nothing."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        if cell.cell_type != "code" and not is_locked(cell):
            cell.source, cell.cell_type = _markdown(cell), "markdown"
        for output in cell.get("outputs", ()):
            if "data" in output:
                output.data, output.metadata = _data(output.data), {}
        return cell, resources


def _data(data: dict[str, Any]) -> dict[str, str]:
    kept = {kind: data[kind] for kind in _HARMLESS if kind in data}
    if "text/html" in data:
        kept["text/html"] = _clean(data["text/html"])
    elif "text/markdown" in data:
        kept["text/html"] = _markdown(NotebookNode(source=data["text/markdown"]))
    elif "application/javascript" in data:
        kept["text/plain"] = data["application/javascript"]
    return kept or {"text/plain": "(An interactive output, which this page does not show.)"}


def _markdown(cell: NotebookNode) -> str:
    """One line of HTML, which Markdown will leave as it is."""
    renderer = IPythonRenderer(
        False, attachments=cell.get("attachments"), exclude_anchor_links=True
    )
    html = f"<pre>{escape(cell.source)}</pre>"
    if cell.get("cell_type") != "raw":
        with suppress(Exception):  # a picture may be missing
            html = MarkdownWithMath(renderer).render(cell.source)
    return "<div>" + re.sub(r"\r\n?|\n", "&#10;", _clean(html)) + "</div>"


def _clean(html: str) -> str:
    def is_allowed(tag: str, name: str, value: str) -> bool:
        return name in _ATTRIBUTES and bool(re.fullmatch(_ATTRIBUTES[name], value))

    # The replies and pandas bring a style sheet, which would be shown as text.
    html = re.sub(r"<style( scoped)?>[^<]*</style>", "", html)
    styles = CSSSanitizer(_STYLES.split(), [])
    protocols = ["http", "https", "data"]
    html = bleach.clean(html, _TAGS.split(), is_allowed, protocols, css_sanitizer=styles)
    return html + STYLE * ("bt-tex" in html)
