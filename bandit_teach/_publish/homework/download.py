"""The files in a zip or folder of hand-ins.

They are read into memory and never unpacked, so a name in a zip cannot decide where a file goes.
"""

import io
import os
import re
import time
import zipfile
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ...exercises.submission import read_notebook, typed_id

MAX_FILE, MAX_TOTAL = 50 * 10**6, 500 * 10**6  # bytes, unpacked
MAX_FILES = 20_000
MAX_DEPTH = 3  # of zips inside zips
SUFFIX = re.compile(r"(\.(ipynb|json|txt|zip))+$", re.IGNORECASE)
OUTSIDE = "its path leads out of the zip"
_LIMITS = f"a download may hold at most {MAX_TOTAL // 10**6} MB and {MAX_FILES:,} files"
_IN_DIGITS = r"20\d\d(?:[-_.]\d\d){2}[-_T ]\d\d(?:[-_:.]?\d\d){1,2}"
_IN_WORDS = r"([A-Z][a-z]{2} \d\d?, 20\d\d) (\d\d?)\D?(\d\d) ([AP]M)"
FROM_DATE = re.compile(rf"[ _-]+({_IN_DIGITS}|{_IN_WORDS}).*")
_HIDDEN = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini")
Opener = Callable[[], IO[bytes]]


@dataclass(eq=False)
class File:
    path: PurePosixPath  # within the download
    saved: float = 0  # the file's own date, in seconds
    archive: PurePosixPath | None = None  # the zip that holds it
    content: bytes = b""  # only of a notebook, or a file that is named as one
    typed_id: str = ""
    problem: str = ""  # why it is not marked
    date: str = ""  # when it was handed in, if the path says so
    given_id: str = ""  # this and the next are from nbgrader's setting `named_regexp`
    timestamp: str = ""

    def is_before(self, other: "File") -> bool:
        """Whether it is known to be the earlier. Unpacking or zipping gives files near dates."""
        if self.date and other.date and self.date != other.date:
            return self.date < other.date
        if not self.path.name:  # it is from an earlier download
            return bool(other.path.name)
        return self.archive == other.archive and self.saved + 60 < other.saved

    @property
    def hidden(self) -> bool:
        return any(part != ".." and _HIDDEN.fullmatch(part) for part in self.path.parts)


class Download:
    """Lists every file under `source` in `files`, but does not enter the folders in `avoid`."""

    def __init__(self, source: Path, avoid: Collection[Path] = ()) -> None:
        self.source, self.size = source, 0
        self.files: list[File] = []
        if not source.exists():
            raise ValueError(f"There is no zip or folder {source}.")
        if source.is_dir():
            self._add_folder(source, avoid)
        elif not zipfile.is_zipfile(source) and ".ipynb" in source.name.lower():
            self._add_file(source, source.parent)
        else:
            with source.open("rb") as stream:
                if problem := self._add_zip(PurePosixPath(), stream, 1):
                    raise ValueError(f"{source} was not collected: {problem}.")

    def _add_folder(self, top: Path, avoid: Collection[Path]) -> None:
        def unreadable(error: OSError) -> None:
            self._add_file(Path(error.filename), top)

        for parent, folders, names in os.walk(top, onerror=unreadable):
            folders[:] = sorted(name for name in folders if Path(parent, name) not in avoid)
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for name in sorted(names + links):
                self._add_file(Path(parent, name), top)

    def _add_file(self, path: Path, top: Path) -> None:
        file = File(PurePosixPath(path.relative_to(top).as_posix()))
        if path.is_file():
            file.saved = path.stat().st_mtime
        else:
            file.problem = "it is a link, or a folder that cannot be read"
        self._add(file, 0 if file.problem else path.stat().st_size, lambda: path.open("rb"), 0)

    def _add_zip(self, path: PurePosixPath, stream: IO[bytes], depth: int) -> str:
        """Return why the zip cannot be read, or ""."""
        try:
            archive = zipfile.ZipFile(stream)
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return "it is damaged, or is not a zip"
        entries = archive.infolist()
        size = sum(entry.file_size for entry in entries)
        if self.size + size > MAX_TOTAL or len(self.files) + len(entries) > MAX_FILES:
            return f"it unpacks to {size / 1e6:,.0f} MB in {len(entries):,} files, and {_LIMITS}"
        for entry in entries:
            name = entry.filename.replace("\\", "/")
            with suppress(UnicodeError):  # macOS writes names in UTF-8, and does not say so
                name = name.encode("cp437").decode("utf-8")
            file = File(path / name.lstrip("/"), time.mktime((*entry.date_time, 0, 0, 0)), path)
            if ".." in file.path.parts or re.match("/|[A-Za-z]:/", name):
                file.problem = OUTSIDE
            if not name.endswith("/"):
                self._add(file, entry.file_size, partial(archive.open, entry), depth)
        return ""

    def _add(self, file: File, size: int, opened: Opener, depth: int) -> None:
        count = len(self.files)
        if file.hidden:
            file.problem = "it is a hidden file, made by the system or by Jupyter"
        file.problem = file.problem or self._read(file, size, opened, depth)
        if len(self.files) == count:  # a zip is listed by its entries
            self.files.append(file)
        if self.size > MAX_TOTAL or len(self.files) > MAX_FILES:
            raise ValueError(f"{self.source} was not collected: {_LIMITS}.")

    def _read(self, file: File, size: int, opened: Opener, depth: int) -> str:
        """Return why the file cannot be a hand-in, or ""."""
        name = file.path.name.lower()
        is_zip = name.endswith(".zip")
        if not (SUFFIX.search(name) or ".ipynb" in name or "." not in name):
            return "it is not a notebook"
        if size > (limit := MAX_TOTAL if is_zip else MAX_FILE):
            return f"it has {size / 1e6:,.0f} MB, and the limit is {limit // 10**6} MB"
        if is_zip and depth == MAX_DEPTH:
            return f"it is a zip inside {MAX_DEPTH} others"
        try:
            with opened() as stream:
                content = stream.read(size)  # no more, even if a zip understates the size
        except Exception as error:  # each method of compression has errors of its own
            return f"it is damaged or locked ({type(error).__name__})"
        if is_zip:
            self.size += size * bool(depth)
            return self._add_zip(file.path, io.BytesIO(content), depth + 1) or "it is an empty zip"
        self.size += size
        with suppress(ValueError):
            file.typed_id, file.content = typed_id(read_notebook(content)), content
        if ".ipynb" in name:  # a damaged notebook is kept too, and its student gets a row
            file.content = content or b"\n"
        file.date = date_in(str(file.path))
        return "" if file.content else "it is not a notebook"


def date_in(text: str) -> str:
    """The first date and time that can be read in only one way, in ISO form, or ""."""
    with suppress(ValueError):
        if found := re.search(_IN_DIGITS, text):
            digits = re.sub(r"\D", "", found[0]).ljust(14, "0")
            return str(datetime.strptime(digits, "%Y%m%d%H%M%S"))
        if found := re.search(_IN_WORDS, text):
            return str(datetime.strptime(" ".join(found.groups()), "%b %d, %Y %I %M %p"))
    return ""
