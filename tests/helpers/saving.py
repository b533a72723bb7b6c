"""What a student does to the notebooks in their folder."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.ipynb")}


def write_in(path, words):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_markdown_cell(words))
    nbformat.write(notebook, path)
    return path.read_bytes()


def run_and_save(path):
    """What Jupyter changes when the reader presses Shift-Enter to the end."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info.version = "3.12.1"
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.execution_count += 20
            cell.outputs = [new_output("stream", text="what I saw")]
            cell.metadata.scrolled = True
    notebook.cells.append(new_code_cell(""))
    nbformat.write(notebook, path)
    return path.read_bytes()
