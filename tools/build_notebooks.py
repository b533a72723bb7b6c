"""Build notebooks from their jupytext sources: `python tools/build_notebooks.py [4 5 …]`.

It prints every stored output that changes. Understand each change before you commit it.
"""

import difflib
import sys
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def outputs(notebook: nbformat.NotebookNode) -> list[str]:
    texts = [
        output.get("text") or output.get("data", {}).get("text/plain", "")
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    ]
    return "\n".join(texts).splitlines()


def build(source: Path) -> None:
    notebook = jupytext.read(source)
    quiet = ["--log-level=ERROR", "--InteractiveShell.xmode=Plain"]
    NotebookClient(
        notebook, store_widget_state=False, coalesce_streams=True, extra_arguments=quiet
    ).execute()
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {key: cell.metadata[key] for key in cell.metadata.keys() & {"tags"}}
        for output in cell.get("outputs", []):
            # The widget is gone with its kernel. Without this, Jupyter shows the panel's text.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)

    target = NOTEBOOKS / f"{source.stem}.ipynb"
    before = outputs(nbformat.read(target, 4)) if target.exists() else []
    print(target.name)
    for line in difflib.ndiff(before, outputs(notebook)):
        if line[0] in "+-":
            print(line)
    nbformat.write(nbformat.from_dict(notebook), target)


if __name__ == "__main__":
    wanted = {int(number) for number in sys.argv[1:]}
    for source in sorted((NOTEBOOKS / "src").glob("*.md")):
        if not wanted or int(source.name[:2]) in wanted:
            build(source)
