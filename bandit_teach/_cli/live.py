"""JupyterLite, with Python and every package that the lessons need served from the site itself."""

import json
import shutil
import sys
from hashlib import sha256
from importlib.metadata import requires, version
from pathlib import Path

import nbformat

from .clients import npm_package, run, uv
from .course import PACKAGE

# These go together: the kernel is made for one Pyodide, and that for one Python and one platform.
JUPYTERLITE = ["jupyterlite-core[contents]==0.8.8", "jupyterlite-pyodide-kernel==0.8.8"]
PYODIDE = "314.0.8"
PLATFORM = ["--python-version=3.14", "--python-platform=wasm32-pyemscripten_2026_0"]
# The first NumPy that is published for that platform.
NUMPY = "numpy>=2.6.0rc1,<2.7"

# These have a half in Python and a half in JavaScript, which must be of one version.
TWO_HALVES = ["anywidget", "ipywidgets", "jupyterlab-widgets", "plotly"]
# Every visitor would download these, and no lesson would open them.
UNUSED = [
    "bin",
    "etc",
    "share",
    "bandit_teach/_cli",
    "bandit_teach/_notebooks",
    "jedi/third_party/django-stubs",
    "jedi/third_party/typeshed/stubs",
    "numpy/**/tests",
    "plotly/labextension",
    "widgetsnbextension/static",
]


def build_live(lessons: list[Path], output: Path, scratch: Path) -> None:
    halves = [f"{name}=={version(name)}" for name in TWO_HALVES]
    lite = scratch / "lite"
    _add_python(lite / "static" / "pyodide", halves, scratch)

    (lite / "files").mkdir()
    for lesson in lessons:
        notebook = nbformat.read(lesson, 4)
        kernel = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
        notebook.metadata.kernelspec = kernel
        nbformat.write(notebook, lite / "files" / lesson.name)

    settings = {"appName": "bandit-teach", "exposeAppInBrowser": True}  # tests drive the app
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}
    (lite / "jupyter-lite.json").write_text(json.dumps(config))

    # JupyterLite takes in every extension that it finds, so it gets an environment of its own.
    tool = ["tool", "run", "--isolated", f"--python={sys.executable}", f"--from={JUPYTERLITE[0]}"]
    tool += [f"--with={requirement}" for requirement in JUPYTERLITE[1:] + halves]
    options = ["--apps=lab", "--no-sourcemaps", f"--output-dir={output}"]
    uv(*tool, "jupyter-lite", "build", *options, folder=lite)


def _add_python(target: Path, halves: list[str], scratch: Path) -> None:
    """Pyodide from npm, with a lock file that lists one archive of ours in place of its CDN's."""
    pyodide = npm_package("pyodide", PYODIDE, scratch)
    target.mkdir(parents=True)
    for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"):
        shutil.copy(pyodide / name, target)
    lock = json.loads((pyodide / "pyodide-lock.json").read_text(encoding="utf-8"))

    packages = scratch / "packages"
    tried = [f"{name}=={lock['packages'][name]['version']}" for name in ("micropip", "ipython")]
    wanted = [*(requires("bandit-teach") or []), *halves, *tried, NUMPY]
    options = [f"--python={sys.executable}", "--only-binary=:all:", "--link-mode=copy", *PLATFORM]
    uv("pip", "install", f"--target={packages}", *options, *wanted, folder=scratch)
    shutil.copytree(PACKAGE, packages / PACKAGE.name)
    for pattern in ["**/__pycache__", *UNUSED]:
        for folder in list(packages.glob(pattern)):
            shutil.rmtree(folder, ignore_errors=True)
    shutil.copy(Path(__file__).parent / "web" / "precompile.mjs", pyodide)
    run(["node", "precompile.mjs", packages, target], pyodide)

    archive = Path(shutil.make_archive(str(scratch / "course"), "zip", packages))
    digest = sha256(archive.read_bytes()).hexdigest()
    name = f"course-{digest[:12]}.zip"  # a new name, so that no browser uses an old one
    shutil.copy(archive, target / name)
    entry = {"version": version("bandit-teach"), "file_name": name, "sha256": digest}
    entry |= {"package_type": "package", "install_dir": "site"}
    # The kernel loads micropip first, so all else comes in under that name.
    lock["packages"] = {"micropip": entry | {"name": "micropip", "imports": [], "depends": []}}
    (target / "pyodide-lock.json").write_text(json.dumps(lock))
