"""Build notebooks from their jupytext sources: `python tools/build_notebooks.py [4 5 lecture …]`.

It prints every stored output that changes. Understand each change before you commit it.
A panel keeps its picture while what it shows is the same; --pictures draws the others, in Chromium.
"""

import argparse
import base64
import difflib
import hashlib
import io
import json
import os
import re
from pathlib import Path

import jupytext
import nbformat
from drawing import renderer
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

from bandit_teach.panels.kit.stills import Still, still_of

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
VIEW = "application/vnd.jupyter.widget-view+json"
STATE = "application/vnd.jupyter.widget-state+json"
WIDTH, SHARPEST, COLOURS = 860, 1.5, 48
MOST_SHARP = 10  # a notebook with more pictures gets coarser ones, to stay under 600 kB
HOW = (
    "A still picture. To move its controls, run the notebook: in JupyterLab, press ▶ Bring to life."
)


def outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def lines(notebook: NotebookNode) -> list[str]:
    texts = [o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs(notebook)]
    return "\n".join(texts).splitlines()


def description(still: Still) -> str:
    """All that the picture shows, in words, for a screen reader."""
    picture = still["picture"]
    rows = [f"{', '.join(filter(None, row))}." for row in picture["rows"]]
    parts = [picture["question"], picture["description"], *rows, picture["sentence"]]
    return " ".join(filter(None, parts))


def digest(still: Still) -> str:
    """Names what a still shows. The last digits of its numbers differ from machine to machine."""
    drawn = {key: part for key, part in still["picture"].items() if key != "description"}
    text = json.dumps(still | {"picture": drawn}, sort_keys=True)
    floats = r"-?\d+(\.\d+)?e[-+]\d+|-?\d+\.\d+"
    text = re.sub(floats, lambda n: f"{round(float(n[0]), 9):z.5g}", text)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def run(source: Path, old: NotebookNode) -> tuple[NotebookNode, list[tuple[NotebookNode, Still]]]:
    """The notebook with its outputs, and those outputs that still lack their pictures."""
    notebook = jupytext.read(source)
    quiet = ["--log-level=ERROR", "--InteractiveShell.xmode=Plain"]
    client = NotebookClient(notebook, coalesce_streams=True, extra_arguments=quiet)
    client.execute(cwd=str(NOTEBOOKS))  # as nbval and readers do
    state = notebook.metadata.get("widgets", {}).get(STATE, {}).get("state", {})
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {k: v for k, v in cell.metadata.items() if k in ("tags", "slideshow")}

    pictured = [
        o for o in outputs(old) if "digest" in o.get("metadata", {}).get("bandit_teach", {})
    ]
    known = {o.metadata.bandit_teach.digest: o.data.get("image/png") for o in pictured}
    lacking, count = [], sum(VIEW in output.get("data", {}) for output in outputs(notebook))
    for output in outputs(notebook):
        view = output.get("data", {}).pop(VIEW, None)  # the widget is gone with its kernel
        if still := view and still_of(state, view["model_id"]):
            still["html"] += f'<div class="bt-how">{HOW}</div>'
            still["scale"] = SHARPEST if count <= MOST_SHARP else 1
            output.metadata["bandit_teach"] = {"digest": digest(still)}
            output.metadata["image/png"] = {"width": WIDTH, "alt": description(still)}
            if png := known.get(digest(still)):
                output.data["image/png"] = png
            else:
                lacking.append((output, still))
    return notebook, lacking


def shrunk(png: bytes) -> str:
    """With few colours, and as Jupyter stores it."""
    picture, packed = Image.open(io.BytesIO(png)).convert("RGB"), io.BytesIO()
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(packed, "PNG", optimize=True)
    return base64.b64encode(packed.getvalue()).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="lessons by number, or others by name; all if none"
    )
    parser.add_argument("--pictures", action="store_true", help="draw those that have changed")
    parser.add_argument(
        "--redraw", action="store_true", help="draw all, as after a change of style"
    )
    options = parser.parse_args()
    sources = {path.stem.partition("_")[0]: path for path in sorted(NOTEBOOKS.glob("src/*.md"))}
    wanted = [name.zfill(2) for name in options.names] or list(sources)
    for name in {*wanted} - sources.keys():
        parser.error(f"there is no {name}; choose from {', '.join(sources)}")

    os.environ["TQDM_DISABLE"] = "1"  # a busy machine would store a progress bar
    built, lacking = {}, []
    for name in wanted:
        target = NOTEBOOKS / f"{sources[name].stem}.ipynb"
        empty = nbformat.v4.new_notebook()
        old = nbformat.read(target, 4) if target.exists() else empty
        built[target], undrawn = run(sources[name], empty if options.redraw else old)
        lacking += undrawn
        changes = [
            each for each in difflib.ndiff(lines(old), lines(built[target])) if each[0] in "+-"
        ]
        print(target.name, *changes, sep="\n", flush=True)
    if lacking and (options.pictures or options.redraw):
        for scale in {still["scale"] for _, still in lacking}:
            with renderer(WIDTH, scale=scale) as draw:
                for output, still in lacking:
                    if still["scale"] == scale:
                        output.data["image/png"] = shrunk(draw(still).screenshot())
    elif lacking:
        print(f"Pictures left out: {len(lacking)}. Draw them with --pictures.")
    for target, notebook in built.items():
        nbformat.write(nbformat.from_dict(notebook), target)


if __name__ == "__main__":
    main()
