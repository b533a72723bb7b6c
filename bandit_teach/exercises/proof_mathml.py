"""Formulas for front ends that do not typeset $…$ in HTML, such as VS Code."""

import re
from functools import cache
from html import escape, unescape

from latex2mathml.converter import convert

# Each formula is given twice. Its TeX is shown once MathJax has typeset it, and its MathML until
# then. Where this style is removed, as in an untrusted notebook, the TeX alone is shown.
_TYPESET = ":has(mjx-container,.MathJax,.katex)"
# A browser draws a root sign only with a font made for mathematics.
_FONTS = "Cambria Math,STIX Two Math,Latin Modern Math,DejaVu Math TeX Gyre,Noto Sans Math,math"
STYLE = (
    f"<style>.bt-tex:not({_TYPESET}){{position:fixed;visibility:hidden}}"
    f".bt-tex:not({_TYPESET})+span{{display:inline!important}}"
    f".bt-tex+span math{{font-family:{_FONTS}}}</style>"
)


def with_mathml(html: str) -> str:
    """The same HTML, with MathML beside each formula. The reader's own text is left alone."""
    pattern = r"<(code|pre)\b.*?</\1>|\$\$([^$<]+)\$\$|\$([^$<]+)\$"
    new = re.sub(pattern, lambda m: m[0] if m[1] else _twice(m[0]), html, flags=re.DOTALL)
    return new + STYLE * (new != html)


@cache
def _twice(formula: str) -> str:
    try:
        mathml = convert(unescape(formula.strip("$")).replace("<", r"\lt "))
    except Exception:  # its errors have no common class; an author's slip stays visible, as text
        return formula
    mathml = re.sub(r"&#x(\w+);", lambda match: escape(chr(int(match[1], 16))), mathml)
    return f'<span class="bt-tex">{formula}</span><span style="display:none">{mathml}</span>'
