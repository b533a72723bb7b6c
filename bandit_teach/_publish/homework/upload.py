"""A copy of the platform's own table of marks, with one column filled in."""

import re
from pathlib import Path, PurePosixPath

from ..._support.files import write_whole
from .class_list import Names, Table
from .senders import Records


def write_upload(
    exported: Path, heading: str, totals: dict[str, float], records: Records, target: Path
) -> list[str]:
    """Every other byte stays as it is. Return the students who have no row."""
    table = Table(exported)
    headings = table.rows[table.header]
    columns = [i for i, each in enumerate(headings) if each.lower() == heading.strip().lower()]
    if len(columns) != 1:
        raise ValueError(
            f"{exported} has {len(columns) or 'no'} columns called {heading!r}. Give --column one "
            f"of these: {', '.join(map(repr, headings))}."
        )
    if target == exported:
        raise ValueError(f"{exported} would be replaced by its copy. Give it another name.")
    cells = "\n".join(cell for row in table.rows for cell in row)
    has_commas = re.search(r"(?m)^\d+,\d\d?$", cells) and not re.search(r"(?m)^\d+\.\d+$", cells)
    for cell_row in table.rows:  # an old mark is nobody's id
        cell_row[columns[0] : columns[0] + 1] = [""]
    rows = table.students(records)
    names = Names({str(number): spellings for number, spellings in rows.items()})
    by_id = Names({str(number): spellings[:1] for number, spellings in rows.items()})

    texts, missing = list(table.texts), []
    owners: dict[str, str] = {}
    for student, total in totals.items():
        record = records[student]
        parts = [*PurePosixPath(record.get("file", "")).parts, *record.get("ids", ())]
        found = by_id.typed(student)
        if not (row := min(found) if len(found) == 1 else names.whose([*parts, student])):
            missing.append(student)
        elif owners.setdefault(row, student) != student:
            raise ValueError(
                f"Both {owners[row]} and {student} fit this row of {exported}, so no copy was "
                f"written: {table.texts[int(row)].strip()}"
            )
        else:
            mark = f"{total:g}".replace(".", "," if has_commas else ".")
            texts[int(row)] = _filled(texts[int(row)], table.separator, columns[0], mark)
    content, old = exported.read_bytes(), "".join(table.texts).encode(table.encoding)
    byte_order_mark = content[: len(content) - len(old)]
    write_whole(target, byte_order_mark + "".join(texts).encode(table.encoding))
    return missing


def _filled(row: str, separator: str, column: int, mark: str) -> str:
    """The csv module would write the quotation marks of the other cells in its own way."""
    text = row.rstrip("\r\n")
    cell = rf'(?: *"(?:[^"]|"")*")?[^{separator}]*'
    cells = re.findall(rf"({cell})[{separator}]", text + separator)
    cells += [""] * (column + 1 - len(cells))
    cells[column] = f'"{mark}"' if separator in mark or '"' in cells[column] else mark
    return separator.join(cells) + row[len(text) :]
