"""JupyterLite, in which a visitor can open a lesson as a notebook."""

import json
import shutil
import sys
from pathlib import Path

from .clients import PINS, uv
from .edition import Lesson

EXTENSION = Path(__file__).parents[2] / "_cli" / "labextensions" / "bandit-teach"
SETTINGS = {
    "appName": "bandit-teach",
    "exposeAppInBrowser": True,  # for web/lite.js, which also does the saving
    "settingsOverrides": {"@jupyterlab/docmanager-extension:plugin": {"autosave": False}},
}


def write_files(lessons: list[Lesson], target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for lesson in lessons:
        # nbformat would write each text as a list of lines, which JupyterLite joins with commas.
        (target / lesson.path.name).write_text(json.dumps(lesson.notebook))
        for name in lesson.files + lesson.linked:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(lesson.path.parent / name, target / name)


def build_live(lite: Path, output: Path, version: str) -> None:
    """Build from a folder that holds the lessons in files/, and Python in static/pyodide/."""
    config = {"jupyter-lite-schema-version": 0, "jupyter-config-data": SETTINGS}
    (lite / "jupyter-lite.json").write_text(json.dumps(config))
    # JupyterLite takes in every extension that it finds, so it gets an environment of its own.
    tool = ["tool", "run", "--isolated", f"--python={sys.executable}", "--from=jupyterlite-core"]
    tool += ["--with-requirements", str(PINS / "lite.txt")]
    options = ["--apps=lab", "--no-sourcemaps", f"--output-dir={output}"]
    options.append(f"--LiteBuildConfig.federated_extensions={EXTENSION}")
    uv(*tool, "jupyter-lite", "build", *options, folder=lite)

    page = output / "lab" / "index.html"
    script = f'<script type="module" src="../../static/lite.js?{version}"></script></head>'
    page.write_text(page.read_text(encoding="utf-8").replace("</head>", script), encoding="utf-8")
