"""The time to mark a class: `python benchmarks/homework.py [students]`. It needs the dev tools."""

import csv
import os
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from bandit_teach._cli import main

sys.path.append(str(Path(__file__).parent.parent / "tests" / "helpers"))
from model_student import submission


def cpu_time() -> float:
    """Of this process, and of the kernels that it has finished with."""
    return sum(os.times()[:4])


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 60
    with tempfile.TemporaryDirectory() as temporary:
        folder, downloads = Path(temporary, "class"), Path(temporary)
        main(["homework", "new", str(folder)])
        for student in (f"s{number:03}" for number in range(size)):
            notebook = submission(folder / "release/exp3_ucb/exp3_ucb.ipynb", student)
            nbformat.write(notebook, downloads / f"{student}.ipynb")

        wall, cpu = time.perf_counter(), cpu_time()
        main(["homework", "mark", str(folder), "--collect", str(downloads)])
        wall, cpu = time.perf_counter() - wall, cpu_time() - cpu
        with (folder / "exp3_ucb_marks.csv").open(encoding="utf-8-sig") as file:
            right = sum(row["total"] == "17.0" for row in csv.DictReader(file))
    print(f"{size} students, {right} with all 17 automatic marks: {wall:.0f} s, {cpu:.0f} s of CPU")
