"""The table of marks, as a CSV file for a spreadsheet."""

import csv
import io
import re
from pathlib import Path
from typing import Any

from ..._support.copies import add_copy, digest
from ..._support.files import write_whole

# A spreadsheet leaves alone a whole number of ordinary size, and text that begins with a letter
# and is no date or truth value.
_SAFE = re.compile(
    r"(?is)|[1-9]\d{0,10}"
    r"|(?!(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d+$)[^\W\d].*"
)


def write_table(path: Path, rows: list[dict[str, Any]]) -> None:
    """If the table that is there was edited since it was written, it is kept under a new name."""
    columns = list(dict.fromkeys(key for row in sorted(rows, key=len)[::-1] for key in row))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    content = text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads accents

    written = path.with_name(f".{path.stem}.sha256")
    old = path.read_bytes() if path.is_file() else content
    if old != content and not (written.is_file() and written.read_text() == digest(old)):
        kept = add_copy(old, path.with_stem(f"{path.stem}_old*"))
        print(f"The old table may hold marks that you typed, so it is kept as {kept}")
    try:
        write_whole(path, content)
    except PermissionError:
        raise ValueError(
            f"{path} cannot be replaced. Close it in your spreadsheet, and run "
            "`bandit-teach homework report`. The marks are safe in the gradebook."
        ) from None
    write_whole(written, digest(content).encode())


def _as_text(value: Any) -> Any:
    """After a tab, a spreadsheet does not take 00123 for a number, or =1+1 for a formula."""
    return f"\t{value}" if isinstance(value, str) and not _SAFE.fullmatch(value) else value
