"""The static site: a page to read for each lesson, and JupyterLite under live/ to run it."""

import shutil
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from .live import build_live
from .pages import build_pages

# Shows that a folder is a site of ours, which the next build may replace.
MARK = "bandit-teach-site.txt"


def build_site(lessons: list[Path], output: Path) -> None:
    if output.exists() and any(output.iterdir()) and not (output / MARK).exists():
        raise ValueError(f"{output} holds other files. Choose a folder that is new or empty.")
    if not shutil.which("npm"):
        raise ValueError("Building the site needs npm, which comes with Node.js.")
    if not find_spec("uv"):
        raise ValueError("Building the site needs the `site` extra: see docs/hosting.md.")

    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:  # a build that fails leaves the last site as it was
        site = Path(scratch, "site")
        print("Building JupyterLite…", flush=True)
        build_live(lessons, site / "live", Path(scratch))
        print("Running the lessons for their pictures…", flush=True)
        build_pages(lessons, site, Path(scratch))
        (site / MARK).write_text("Built by `bandit-teach site`, which replaces these files.\n")
        (site / ".nojekyll").touch()  # GitHub Pages would drop files that start with _
        for name in ("live", "static"):
            shutil.rmtree(output / name, ignore_errors=True)
        for page in output.glob("[0-9][0-9]_*.html"):
            page.unlink()
        shutil.copytree(site, output, dirs_exist_ok=True)
