"""The static site: a live page for each lesson, and JupyterLite under live/."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from ..._support import shipped
from ..._support.extras import missing_extra
from .assets import build_assets, install_libraries
from .edition import Lesson, gather
from .live import build_live, write_files
from .pages import run_lesson, write_pages
from .runtime import build_runtime, install_packages

# Shows that a folder is a site of ours, and lists the files that the next build may replace.
MARK = "bandit-teach-site.txt"
HEADING = "Built by `bandit-teach site`, which replaces these files."


def build_site(output: Path, own_lessons: Path | None = None) -> None:
    """Publish the course's lessons in `output`, or else those in the folder `own_lessons`."""
    lessons, left_out = gather(own_lessons or shipped.lessons()[0].parent, output)
    if output.exists() and any(output.iterdir()) and not (output / MARK).exists():
        raise ValueError(f"{output} holds other files. Choose a folder that is new or empty.")
    if not shutil.which("npm"):
        raise ValueError("Building the site needs npm, which comes with Node.js.")
    if not find_spec("uv"):
        raise ValueError(missing_extra("site", "Building the site"))
    if own_lessons:
        _report(lessons, left_out)

    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:  # a build that fails leaves the last site as it was
        publish(build(lessons, Path(scratch)), output)
    print(f"The site is in {output}. To see it at http://127.0.0.1:8000, go there and run:")
    print(f"{sys.executable} -m http.server --bind 127.0.0.1")


def build(lessons: list[Lesson], scratch: Path) -> Path:
    site = scratch / "site"
    print("Running the lessons, packing Python and building JupyterLite…", flush=True)
    with ThreadPoolExecutor(2) as pool:
        version = pool.submit(_build_all_but_pages, lessons, site, scratch)
        ran = list(pool.map(lambda each: run_lesson(each, preview=each is lessons[0]), lessons))
    write_pages(lessons, ran, site, version.result())
    (site / ".nojekyll").touch()  # GitHub Pages would drop files that start with _
    return site


def _build_all_but_pages(lessons: list[Lesson], site: Path, scratch: Path) -> str:
    """Return the version of the scripts."""
    lite, node, packages = (scratch / name for name in ("lite", "node", "packages"))
    install_libraries(node)
    install_packages(packages)
    build_runtime(lite / "static" / "pyodide", packages, node)
    version = build_assets(site / "static", packages, node)
    write_files(lessons, lite / "files")
    build_live(lite, site / "live", version)
    return version


def publish(site: Path, output: Path) -> None:
    """Put a new site in place of the last, and touch no file that a build did not write."""
    new = sorted(file.relative_to(site).as_posix() for file in site.rglob("*") if file.is_file())
    mark = output / MARK
    old = set(mark.read_text(encoding="utf-8").splitlines()[1:]) if mark.exists() else set()
    if old:  # a site of version 0.1.0 has no list, so its files are overwritten and none is deleted
        for name in set(new) - old:
            if (output / name).exists():
                raise ValueError(f"{output / name} is yours, and the site needs its name. Move it.")
    # The list is written first, so that it is complete even if the copying is interrupted.
    mark.write_text("\n".join([HEADING, *sorted({*old, *new}), ""]), encoding="utf-8")
    shutil.copytree(site, output, copy_function=shutil.copy, dirs_exist_ok=True)
    outdated = old - set(new)
    for file in list(output.rglob("*")):
        if file.relative_to(output).as_posix() in outdated:
            file.unlink()
    mark.write_text("\n".join([HEADING, *new, ""]), encoding="utf-8")


def _report(lessons: list[Lesson], left_out: list[str]) -> None:
    def some(names: list[str]) -> str:
        return ", ".join(names[:30]) + f" and {len(names) - 30:,} more" * (len(names) > 30)

    files = sorted({name for lesson in lessons for name in lesson.files + lesson.linked})
    print(f"Publishing: {some([lesson.path.name for lesson in lessons])}")
    if files:
        print(f"With the files that they use: {some(files)}")
    if left_out:
        print(f"Left out: {some(left_out)}. To publish one, link to it from a lesson.")
