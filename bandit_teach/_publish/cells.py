"""What slides and read-only pages need to know about a lesson's cells."""

import re

from nbformat import NotebookNode

# Lessons that readers saved from earlier versions may have either wording.
_RUN_ALL = r"(?m)^\*(Choose Run ▸ Run All|Press \*\*▶ Bring to life).*\*$"
_CODE = r"^```[\s\S]*?^```|^~~~[\s\S]*?^~~~"
# Fenced code is matched too, so that a comment in it is not taken for a heading.
_HEADING = re.compile(rf"{_CODE}|^## +(?P<title>.*)", re.MULTILINE)
_FOLDED = r"<details[\s\S]*?</details>"
_ANSWER = r"(?i)<details[^>]*>\s*<summary>[^<]*(answer|solution)[\s\S]*?</details>"
# Markdown between blank lines. A blank line in code, a folded answer or a formula is no break.
_BLOCK = re.compile(rf"(?m)(?=.*\S)(?:{_CODE}|{_FOLDED}|\$\$[\s\S]*?\$\$|.|\n(?![ \t]*$))+")
_NOT_PROSE = re.compile(r"^(?:[#>|<!\s]|```|~~~|[-*+] |\d+\. )|\$\$")
CAPTION_LENGTH = 500  # characters; more would crowd out the picture


def without_run_all(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Leave out the line that tells the reader to use JupyterLab's menu."""
    return _without(_RUN_ALL, cells)


def without_exercises(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Leave out everything from `## Exercises` to the next `##` heading, even within a cell."""
    kept, skipping = [], False
    for cell in cells:
        text, start = "", 0
        for heading in _HEADING.finditer(cell.source if cell.cell_type == "markdown" else ""):
            if heading["title"] is not None:
                text += "" if skipping else cell.source[start : heading.start()]
                start, skipping = heading.start(), heading["title"].strip() == "Exercises"
        text += "" if skipping else cell.source[start:]
        if text.strip():
            kept.append(_with_source(cell, text))
    return kept


def without_answers(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Leave out the folded answers. Folded asides, which have other titles, stay."""
    return _without(_ANSWER, cells)


def _without(pattern: str, cells: list[NotebookNode]) -> list[NotebookNode]:
    kept = (
        _with_source(x, re.sub(pattern, "", x.source)) if x.cell_type == "markdown" else x
        for x in cells
    )
    return [cell for cell in kept if cell.source.strip()]


def cut_into_slides(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Cut the prose before each heading, after each folded answer, and before a panel's caption.

    A caption is the last few paragraphs before a panel, which say what to do with it.
    Code is `worth_reading` unless it only imports, or only opens a panel.
    """
    slides = []
    for cell, following in zip(cells, [*cells[1:], None], strict=False):
        if cell.cell_type == "code":
            cell.metadata["worth_reading"] = not (opens_panel(cell) or _only_imports(cell))
        if cell.cell_type != "markdown":
            slides.append(cell)
            continue
        parts: list[list[str]] = [[]]
        for block in _BLOCK.findall(cell.source):
            if re.match("##? ", block):
                parts.append([])
            parts[-1].append(block)
            if block.endswith("</details>"):
                parts.append([])
        parts.append(_take_caption(parts[-1]) if following and _shows_panel(following) else [])
        for blocks in filter(None, parts):
            slides.append(_with_source(cell, "\n\n".join(blocks)))
            slides[-1].metadata = NotebookNode(cell.metadata, caption=blocks is parts[-1])
    return slides


def _take_caption(blocks: list[str]) -> list[str]:
    caption: list[str] = []
    while blocks and not _NOT_PROSE.search(blocks[-1]):
        if caption and sum(map(len, [blocks[-1], *caption])) > CAPTION_LENGTH:
            break
        caption.insert(0, blocks.pop())
    if len(blocks) == 1 and re.match("#+ ", blocks[0]):  # a heading does not need its own slide
        caption.insert(0, blocks.pop())
    return caption


def _shows_panel(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(re.search(r"\bpanels\.\w+\(", cell.source))


def opens_panel(cell: NotebookNode) -> bool:
    """Whether a code cell does nothing but call a panel."""
    return bool(re.fullmatch(r"panels\.\w+\([\s\S]*\)", cell.source.strip()))


def _only_imports(cell: NotebookNode) -> bool:
    return all(re.match(r"import |from |$", line) for line in cell.source.splitlines())


def _with_source(cell: NotebookNode, source: str) -> NotebookNode:
    return NotebookNode(cell, source=source.strip("\n"))
