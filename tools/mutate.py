"""Test the tests: break each formula in turn, in a copy of the project, and see a test fail.

`python tools/mutate.py learners/ucb queries/linear` mutates those modules, and lists survivors.
`python tools/mutate.py --nbval` makes three famous slips, which the notebooks alone must catch.
"""

import ast
import copy
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from hypothesis import Phase, settings

ROOT = Path(__file__).parent.parent
LIBRARIES = ["hypothesis.extra.numpy", "nbval.plugin", "pandas", "playwright.sync_api", "pytest"]
LIBRARIES += ["river.bandit", "river.datasets", "river.linear_model", "scipy.stats", "anywidget"]
SLIPS = [
    ("ucb", "np.sqrt(2 * alpha", "np.sqrt(3 * alpha", "06"),
    ("importance_weighting", "losses[arm] / weights[arm]", "losses[arm]", "03"),
    ("hedge", "weights = exp(-eta * (", "weights = exp(eta * (", "01"),
]
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.USub: ast.UAdd,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
}
FUNCTIONS = {"min": "max", "max": "min", "log": "log2", "sqrt": "cbrt", "argmax": "argmin"}


def formulas(node: ast.AST) -> Iterator[ast.AST]:
    """Every node outside messages and annotations."""
    if not isinstance(node, ast.Raise | ast.JoinedStr | ast.arg | ast.Assert):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from formulas(child)


def break_node(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.AugAssign) and type(node.op) in SWAPS:
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        node.ops[0] = SWAPS[type(node.ops[0])]()
    elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
        node.value += 1
    elif isinstance(node, ast.Attribute) and node.attr in FUNCTIONS:
        node.attr = FUNCTIONS[node.attr]
    else:
        return False
    return True


def mutants(source: str) -> Iterator[tuple[str, str]]:
    original = ast.parse(source)
    for position, before in enumerate(formulas(original)):
        if break_node(copy.deepcopy(before)):
            tree = ast.parse(source)
            node = list(formulas(tree))[position]
            break_node(node)
            change = f"{before.lineno}: {ast.unparse(before)} → {ast.unparse(node)}"
            yield change, ast.unparse(tree)


def tests_of(project: Path, name: str) -> list[Path]:
    """The tests of the module's part of the package, with the most similar name first.

    tests/ has the package's layout. A module of _support is also tested through its users, and
    a part with no tests of its own through the tests that use it.
    """
    package, parts = project / "bandit_teach", {name.split("/")[0]}
    if "_support" in parts:
        imported = f"{name.replace('/', '.')} import"
        users = [path for path in package.rglob("*.py") if imported in path.read_text("utf-8")]
        parts |= {path.relative_to(package).parts[0].removesuffix(".py") for path in users}
    tests, words = [], {*re.split("[/_]", name)}
    for part in (part.strip("_") for part in parts):
        tests += [*project.glob(f"tests/{part}/test_*.py"), *project.glob(f"tests/test_{part}.py")]
    if not tests:
        every = project.glob("tests/**/test_*.py")
        tests = [test for test in every if f"{Path(name).name}." in test.read_text("utf-8")]
    return sorted(tests, key=lambda test: (-len(words & {*test.stem.split("_")}), test))


def run_tests(project: Path, tests: list[Path]) -> None:
    os.chdir(project)
    os.environ["PYTHONPATH"] = str(project)  # for a notebook's kernel
    if tests[0].suffix == ".py":
        os.environ["BANDIT_TEACH_PATH"] = "numpy"  # compiling each mutant would take too long
    sys.path.insert(0, str(project))
    sys.dont_write_bytecode = True
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    settings.register_profile("unshrunk", phases=[Phase.explicit, Phase.generate])
    options = [
        "-x",
        "-n0",
        "--failed-first",
        "--tb=no",
        "--assert=plain",
        "--hypothesis-profile=unshrunk",
    ]
    sys.exit(pytest.main([*options, *map(str, tests)]))


def passes(project: Path, tests: list[Path], seconds: float | None = None) -> bool:
    # Most mutants fail sooner than Python can import the libraries, so import those only once.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    run = context.Process(target=run_tests, args=(project, tests))
    run.start()
    run.join(seconds)
    run.kill()
    return run.exitcode == 0


def survivors(project: Path, path: Path, tests: list[Path], broken: list[tuple[str, str]]) -> int:
    source, alive, started = path.read_text("utf-8"), 0, time.monotonic()
    assert passes(project, tests), f"the tests of {path.name} fail with nothing broken"
    patience = 2 * (time.monotonic() - started) + 5  # a mutant may loop for ever
    for change, mutant in broken:
        path.write_text(mutant, "utf-8")
        if passes(project, tests, patience):
            print(f"survived: {path.name}:{change}", flush=True)
            alive += 1
    path.write_text(source, "utf-8")
    print(f"{path.name}: {len(broken) - alive} of {len(broken)} caught", flush=True)
    return alive


def main(names: list[str]) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        project, alive = Path(scratch), 0
        for folder in ("bandit_teach", "docs", "notebooks", "tests", "tools"):
            shutil.copytree(ROOT / folder, project / folder)
        for file in ("pyproject.toml", "conftest.py"):
            shutil.copy(ROOT / file, project)
        if names == ["--nbval"]:
            for name, right, wrong, lesson in SLIPS:
                path = project / "bandit_teach" / "learners" / f"{name}.py"
                assert right in path.read_text("utf-8")
                broken = [(wrong, path.read_text("utf-8").replace(right, wrong))]
                alive += survivors(project, path, [*project.glob(f"notebooks/{lesson}*")], broken)
            return alive
        for name in names:
            path = project / "bandit_teach" / f"{name}.py"
            tests = tests_of(project, name)
            alive += survivors(project, path, tests, list(mutants(path.read_text("utf-8"))))
        return alive


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) > 0)
