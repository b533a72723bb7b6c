"""Python for the browser: Pyodide, and the packages that the pages and JupyterLite share."""

import json
import shutil
import sys
from hashlib import sha256
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ..._support.shipped import PACKAGE
from ...panels import catalogue
from .clients import PINS, WEB, run, uv

PLATFORM = ["--python-version=3.14", "--python-platform=wasm32-pyemscripten_2026_0"]

# A file goes to the first archive that has a pattern for it, and otherwise to "course".
ARCHIVES = {
    "unused": [
        *("bin", "etc", "share", ".lock", "widgetsnbextension/static", "*/labextension"),
        *(
            "anywidget/nbextension",
            "bandit_teach/_cli",
            "bandit_teach/_publish",
            "bandit_teach/_notebooks",
        ),
        *("jedi/third_party/django-stubs", "jedi/third_party/typeshed/stubs"),
        *("numpy/**/tests", "numpy/**/*.pyi", "numpy/**/*.a", "numpy/f2py", "numpy/_core/include"),
    ],
    # Every page loads this. The lessons use three of plotly's tables, and nothing else of it.
    "course": [
        *("plotly/__init__.py", "plotly/package_data/datasets/[ist]*"),
        *("_plotly_utils/__init__.py", "_plotly_utils/importers.py"),
        *(
            "pygments/lexers/__init__.py",
            "pygments/lexers/_mapping.py",
            "pygments/lexers/python.py",
        ),
    ],
    # Only JupyterLite loads this. Its kernel asks for micropip, so the rest comes under that name.
    "micropip": [
        *("micropip*", "jedi*", "parso*", "prompt_toolkit*", "wcwidth*", "pygments/lexers"),
        "plotly/package_data/plotly.min.js",
    ],
    # A page loads this if a cell draws a plotly figure of its own.
    "plotly": ["plotly", "_plotly_utils", "narwhals*", "nbformat.py"],
}
NEEDS = {"course": [], "plotly": ["course"], "micropip": ["course", "plotly"]}


def install_packages(packages: Path) -> None:
    options = [f"--python={sys.executable}", "--only-binary=:all:", "--link-mode=copy", *PLATFORM]
    options += ["--no-deps", "--no-compile", f"--target={packages}"]
    uv("pip", "install", *options, "-r", PINS / "browser.txt", folder=packages.parent)
    # plotly will show no figure without this, though it asks only for its version.
    (packages / "nbformat.py").write_text('__version__ = "5.0"\n')


def build_runtime(target: Path, packages: Path, node: Path) -> None:
    """Pyodide, with a lock file that lists our archives in place of its CDN's packages."""
    pyodide = node / "node_modules" / "pyodide"
    target.mkdir(parents=True, exist_ok=True)
    for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"):
        shutil.copy(pyodide / name, target)
    shutil.copytree(PACKAGE, packages / PACKAGE.name, ignore=shutil.ignore_patterns("__pycache__"))
    listing = [entry._replace(picture="") for entry in catalogue.entries()]
    (packages / catalogue.LISTING.relative_to(PACKAGE.parent)).write_text(json.dumps(listing))
    shutil.copy(WEB / "kernel.py", packages / "page_kernel.py")
    shutil.copy(WEB / "precompile.mjs", node)
    run(["node", "precompile.mjs", packages, target], node)

    lock = json.loads((pyodide / "pyodide-lock.json").read_text(encoding="utf-8"))
    lock["packages"] = {}
    for name, files in _sorted_into_archives(packages).items():
        archive = _zipped(files, packages)
        digest = sha256(archive).hexdigest()
        file = f"{name}-{digest[:12]}.zip"  # a new name, so that no browser uses an old one
        (target / file).write_bytes(archive)
        entry = {"name": name, "version": version("bandit-teach"), "file_name": file}
        entry |= {"sha256": digest, "package_type": "package", "install_dir": "site"}
        lock["packages"][name] = entry | {"imports": [], "depends": NEEDS[name]}
    (target / "pyodide-lock.json").write_text(json.dumps(lock))


def _sorted_into_archives(packages: Path) -> dict[str, list[Path]]:
    home: dict[Path, str] = {}
    for name, patterns in ARCHIVES.items():
        for found in (path for pattern in patterns for path in packages.glob(pattern)):
            for path in (found, *found.rglob("*")):
                home.setdefault(path, name)
    archives: dict[str, list[Path]] = {name: [] for name in NEEDS}
    for file in sorted(path for path in packages.rglob("*") if path.is_file()):
        source = file
        if file.suffix == ".pyc":  # bytecode goes with its module
            source = file.parent.parent / f"{file.name.partition('.')[0]}.py"
        archives.get(home.get(source, "course"), []).append(file)
    return archives


def _zipped(files: list[Path], root: Path) -> bytes:
    """With no dates, so that the same files give the same archive."""
    with ZipFile(packed := BytesIO(), "w") as archive:
        for file in files:
            entry = ZipInfo(file.relative_to(root).as_posix())
            archive.writestr(entry, file.read_bytes(), ZIP_DEFLATED)
    return packed.getvalue()
