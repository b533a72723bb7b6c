"""The time to mark a class: `python benchmarks/homework.py [students]`. It needs the dev tools."""

import csv
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil

from bandit_teach._cli import main

sys.path.append(str(Path(__file__).parent.parent / "tests" / "helpers"))
from model_student import submission


def cpu_time(*arguments: str) -> float:
    """Of a command and all its processes. A parent's own count leaves out those in a sandbox."""
    code = "from bandit_teach._cli import main; main()"
    command, used = psutil.Popen([sys.executable, "-c", code, *arguments]), {}
    while command.poll() is None:
        with suppress(psutil.Error):
            for process in [command, *command.children(recursive=True)]:
                used[process] = sum(process.cpu_times()[:2])
        time.sleep(0.03)
    return sum(used.values())


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 60
    with tempfile.TemporaryDirectory() as temporary:
        folder, downloads = Path(temporary, "class"), Path(temporary)
        main(["homework", "new", str(folder)])
        for student in (f"s{number:03}" for number in range(size)):
            notebook = submission(folder / "release/exp3_ucb/exp3_ucb.ipynb", student)
            nbformat.write(notebook, downloads / f"{student}.ipynb")

        wall = time.perf_counter()
        cpu = cpu_time("homework", "mark", str(folder), "--collect", str(downloads))
        wall = time.perf_counter() - wall
        with (folder / "exp3_ucb_marks.csv").open(encoding="utf-8-sig") as file:
            right = sum(row["total"] == "17.0" for row in csv.DictReader(file))
    print(f"{size} students, {right} with all 17 automatic marks: {wall:.0f} s, {cpu:.1f} s of CPU")
