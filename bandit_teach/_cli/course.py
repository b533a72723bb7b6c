"""A reader's folder of lessons: making it, and bringing it up to date."""

import json
import stat
from contextlib import suppress
from pathlib import Path

from .._support.copies import add_copy, digest
from .._support.files import write_whole
from .._support.shipped import lesson, lessons, notebooks

# In the reader's folder:
RECORD = ".bandit-teach"  # for each version copied here, the hashes of its bytes and its cells
NEWS = "UPDATES.md"
EARLIER = "earlier"  # the copies that were replaced, if the reader had saved them
# Version 0.1.0 recorded only the hashes of its lessons' bytes. This file has those of the cells.
FIRST_RELEASE = Path(__file__).with_name("first_release.txt")


def find(wanted: str, folder: Path) -> Path:
    """A notebook of the reader's own, by its path, or their copy of one of the course's."""
    path = Path(wanted).expanduser()
    for place in (path, folder / path):
        if place.suffix == ".ipynb" and place.is_file():
            return place.resolve()
    if (path.suffix or path.name != wanted) and wanted not in (each.name for each in notebooks()):
        raise ValueError(f"There is no file of a notebook, ending in .ipynb, at {path.resolve()}.")
    name = lesson(wanted).name
    prepare(folder)
    return folder / name


def opening(folder: Path) -> str:
    """The file to show first. News of an update is easy to miss in the terminal, so it is shown."""
    return NEWS if (folder / NEWS).is_file() else lessons()[0].name


def prepare(folder: Path) -> None:
    print(*update(folder), f"Your copy of the course is in {folder}", sep="\n", flush=True)


def update(folder: Path) -> list[str]:
    """Bring `folder` up to date, and lose nothing in it. Return the messages for the reader.

    If one notebook cannot be written, the others still are. The next launch tries it again.
    """
    folder.mkdir(parents=True, exist_ok=True)
    recorded: set[str] = set()
    with suppress(OSError):
        recorded = set((folder / RECORD).read_text("ascii", "replace").split())
    offered, news, failures = set(recorded), [], []
    for original in notebooks():
        try:
            news += _update_copy(original, folder / original.name, recorded)
            latest = original.read_bytes()
            offered |= {digest(latest), _cells_hash(latest)}
        except OSError as error:
            failures.append(f"{original.name} could not be brought up to date: {error.strerror}.")
    if failures and not any(folder.glob("*.ipynb")):
        raise OSError(f"Nothing could be copied to {folder}. {failures[0].removesuffix('.')}")
    try:
        if news:
            _add_news(folder / NEWS, news)
        if offered != recorded:
            write_whole(folder / RECORD, "".join(f"{line}\n" for line in sorted(offered)).encode())
    except OSError as error:
        failures.append(f"The update could not be recorded in {folder}: {error.strerror}.")
    return news + failures


def _update_copy(original: Path, copy: Path, recorded: set[str]) -> list[str]:
    latest = original.read_bytes()
    if not copy.exists():
        write_whole(copy, latest)
        return []
    theirs = copy.read_bytes()
    known = recorded | set(FIRST_RELEASE.read_text().split())
    writable = copy.stat().st_mode & stat.S_IWUSR
    if writable and theirs != latest and digest(theirs) in recorded:  # the reader never saved it
        write_whole(copy, latest)
        return []
    if _cells_hash(theirs) == _cells_hash(latest):
        return []
    if writable and (_cells_hash(theirs) in known or _cut_short(theirs)):
        kept = add_copy(theirs, copy.parent / EARLIER / f"{copy.stem}_*.ipynb")
        write_whole(copy, latest)
        why = "was cut short, and has been restored" if _cut_short(theirs) else "has been corrected"
        return [f"{copy.name} {why}. The copy that you had is {EARLIER}/{kept.name}."]
    if recorded and _cells_hash(latest) not in known:
        fresh = add_copy(latest, copy.parent / f"{copy.stem}_fresh*.ipynb")
        return [f"{copy.name} has a new version, {fresh.name}. Your copy was not changed."]
    return []


def _add_news(note: Path, news: list[str]) -> None:
    heading = "# The course has been updated\n\nDelete this note when you have read it.\n"
    before = note.read_bytes() if note.exists() else heading.encode()
    write_whole(note, before + "".join(["\n", *(f"- {line}\n" for line in news)]).encode())


def _cells_hash(content: bytes) -> str:
    """The hash of the cells' text. Running a lesson changes the rest, and may add an empty cell."""
    try:
        cells = [
            (c["cell_type"], "".join(c["source"]).strip()) for c in json.loads(content)["cells"]
        ]
    except (ValueError, LookupError, TypeError):  # not a notebook
        return digest(content)
    return digest(json.dumps([cell for cell in cells if cell[1]]).encode())


def _cut_short(content: bytes) -> bool:
    """Whether this is a notebook that has lost its end. Other damaged files are left alone."""
    with suppress(ValueError):
        json.loads(content)
        return False
    return content[:1] in (b"", b"{", b"\0") and not content.rstrip().endswith(b"\n}")
