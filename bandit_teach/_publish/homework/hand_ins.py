"""Filing a download's notebooks where nbgrader looks for them, without losing any.

NAME_hand_ins.json has a record for each student. Every key is optional:

    file, late             the path of the marked file in its download; whether Canvas calls it late
    account, ids, id_note  the sender, as in senders.py; any doubt about who that is
    typed_id, accepted_id  the id in the notebook; the same, if they are marked on its numbers
    unused                 their other files that are not notebooks
    hand_marks             the marks that were given by hand to an earlier notebook
    failure                why the notebook could not be marked
"""

from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from nbformat import NotebookNode

from ..._support.files import write_whole
from ...exercises.submission import read_notebook, shares_cells
from .download import File
from .ids import Match
from .senders import is_late


def file_away(
    matches: list[Match],
    record: dict[str, Any],
    target: Path,
    earlier: Path,
    released: NotebookNode,
) -> bool:
    """Put one student's best notebook at `target`, and keep their others in the folder `earlier`.

    Each file that is not used gets a `problem`. Return whether this replaced a notebook.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    files = [file for match in matches for file in match.sender.files]
    if len(matches) > 1:  # their names cannot be compared
        files.sort(key=lambda file: file.saved)
    record["account"] = max(record.get("account", ""), *(m.sender.account for m in matches))
    record["ids"] = sorted({*record.get("ids", ()), *(id for m in matches for id in m.ids)})
    record["id_note"] = min(match.note for match in matches)
    unused = (f"{file.path.name} ({file.problem})" for file in files if not file.content)
    record["unused"] = sorted({*record.get("unused", ()), *unused})

    kept = {path.read_bytes(): path for path in earlier.glob("*.ipynb")}
    current = File(PurePosixPath(), content=target.read_bytes() if target.is_file() else b"")
    with suppress(ValueError):
        current.notebook = read_notebook(current.content)
    kept.pop(current.content, None)
    notebooks = [file for file in [current, *files] if file.content]
    if not notebooks:
        return False
    new = [file for file in notebooks if file.content not in kept]
    best = max(reversed(new), key=lambda file: _worth(file.notebook, released))

    for file in notebooks:
        if file.content != best.content:
            if file.content not in kept:
                kept[file.content] = keep(file.content, earlier, "", ".ipynb")
            file.problem = f"another of their notebooks is marked; this is {kept[file.content]}"
        elif file is not best:
            file.problem = f"it is the same as {best.path}"
    if best is not current:
        write_whole(target, best.content)
        record |= {"file": str(best.path), "late": is_late(best), "typed_id": best.typed_id}
    return current.content not in (b"", best.content)


def keep(content: bytes, folder: Path, stem: str, suffix: str) -> Path:
    """Save under the first free number."""
    folder.mkdir(parents=True, exist_ok=True)
    path = next(p for number in count(1) if not (p := folder / f"{stem}{number}{suffix}").exists())
    write_whole(path, content)
    return path


def _worth(notebook: NotebookNode | None, released: NotebookNode) -> int:
    """A later notebook wins, unless it is damaged, is another notebook, or has no answers."""
    if notebook is None or not shares_cells(notebook, released):
        return 0
    blank = {"", *(cell.source.strip() for cell in released.cells)}
    return 1 if all(cell.source.strip() in blank for cell in notebook.cells) else 2
