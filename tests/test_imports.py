"""Imports point one way, and no module reads another's private names."""

import ast
import graphlib
import importlib.util
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "bandit_teach"
# Each part may import from its own row and from those below.
LAYERS = [
    {"_cli"},
    {"_publish"},
    {"lessons"},
    {"panels", "exercises", "_sandbox"},
    {"__init__"},
    {"_proof_checker"},
    {"bounds", "divergences", "logs", "exploration", "online", "queries", "data", "adversaries"},
    {"simulation", "_compiled"},
    {"learners", "environments", "distributions"},
    {"primitives"},
    {"_support"},
]
DRAWING = {"anywidget", "ipywidgets", "plotly", "IPython"}
TREES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts): ast.parse(file.read_bytes())
    for file in sorted(PACKAGE.rglob("*.py"))
}
each_module = pytest.mark.parametrize("module", TREES, ids=lambda name: name.partition(".")[2])


def imports(module):
    """(module or library, name) for all that it imports, type annotations aside."""
    for statement in TREES[module].body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from ((alias.name, "") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                source = importlib.util.resolve_name(relative, module.rpartition(".")[0])
                for alias in node.names:
                    whole = f"{source}.{alias.name}"
                    places = [whole, f"{whole}.__init__", f"{source}.__init__"]
                    found = next((place for place in places if place in TREES), source)
                    yield found, "" if found in places[:2] else alias.name


def depth(module):
    (row,) = (i for i, layer in enumerate(LAYERS) if module.split(".")[1] in layer)
    return row


@each_module
def test_imports_point_down(module):
    # The index of the lessons imports none of them, so the lookups by name may use it.
    sources = {source for source, _ in imports(module)} - {"bandit_teach.lessons.__init__"}
    assert {s for s in sources if s in TREES and depth(s) < depth(module)} == set()
    libraries = {source.partition(".")[0] for source in sources}
    assert depth(module) < 4 or not libraries & DRAWING
    assert "numba" not in libraries or "_compiled" in module


@each_module
def test_a_lesson_imports_from_no_other_lesson(module):
    lessons = [name for name, _ in imports(module) if name.startswith("bandit_teach.lessons.l")]
    assert all(name.split(".")[:3] == module.split(".")[:3] for name in lessons)


def test_there_is_no_circle():
    graph = {module: {source for source, _ in imports(module)} & TREES.keys() for module in TREES}
    assert {*graphlib.TopologicalSorter(graph).static_order()} == TREES.keys()


@each_module
def test_no_private_name_of_another_module_is_read(module):
    def private(name):
        return name.startswith("_") and not name.endswith("__")

    nodes = list(ast.walk(TREES[module]))
    own = {getattr(node, "name", None) or getattr(node, "id", None) for node in nodes}
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
    read = {node.attr for node in attributes if ast.unparse(node.value) not in ("self", "super()")}
    imported = {name for source, name in imports(module) if source in TREES}
    documented = {"_replace", "_asdict", "_fields", "_exit"}
    assert {*filter(private, imported | read - own - documented)} == set()
