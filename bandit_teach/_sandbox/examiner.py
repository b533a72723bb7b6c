"""The process that runs the instructor's cells. Its job and its result are JSON, on the pipes."""

import ast
import builtins
import json
import os
import re
import symtable
import time
import traceback
from contextlib import suppress
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from . import CELLS_OF_OUTPUT, CELLS_OF_TIME, own_pipes
from .remote import Remote
from .shell import MAX_OUTPUT, Output, Shell, limit
from .walls import MAX_FILES

# How each limit shows, and what the note says.
_LIMITS = {
    "CellTimeoutError": "timed out after {timeout:g} seconds, the time limit",
    r"\w*MemoryError|OSError: \[Errno 12\]": "reached the memory limit of {memory} MB",
    "process limit|BlockingIOError|RuntimeError: can't start new thread": (
        "reached the limit of {processes} processes and threads"
    ),
    r"OSError: \[Errno 28\]": f"reached the limit of {MAX_FILES // 10**6} MB of files",
    "output limit": "reached the output limit, and the rest of its output is left out",
}


def main() -> None:
    """`exercises.marking.Execute` describes the job."""
    reader, writer = own_pipes()
    job = json.load(reader)
    job["ours"] = [x["source"] for x in job["cells"] if x["role"] not in ("answer", "added")]
    job["is_seeded"] = any("random.seed" in source for source in job["ours"])
    remote = Remote(job)
    limit(2 * job["memory"])  # an answer can make a test ask for any amount
    try:
        result = {"cells": Examiner(job, remote).run()}
    except Exception:  # outputs can have any form
        result = {}
        traceback.print_exc()
        remote.end("the notebook sent something that is not an answer")
    text = json.dumps(result | {"failure": remote.ended}, ensure_ascii=False)
    writer.write(text.encode(errors="replace"))
    writer.flush()
    remote.end("finished")
    remote.process.wait()
    os._exit(0)  # at once, whatever a test has left running


class Answers(dict[str, Any]):
    """Takes the place of Python's built-in names, and so gets each name that the tests lack."""

    def __init__(self, remote: Remote, ours: set[str], theirs: set[str]) -> None:
        self.remote, self.ours, self.theirs = remote, ours, theirs

    def forget(self) -> None:
        self.clear()
        self.update({k: x for k, x in vars(builtins).items() if k not in self.theirs})

    def __missing__(self, name: str) -> Any:
        if name not in self.theirs and (name in self.ours or name.startswith("__")):
            raise KeyError(name)  # an error has left it undefined, and no student may supply it
        return self.setdefault(name, self.remote.ask("get", name))


class Examiner:
    def __init__(self, job: dict[str, Any], remote: Remote) -> None:
        self.job, self.remote, self.shell = job, remote, Shell.start()
        self.seconds, self.size = job["timeout"], 0
        self.end = time.monotonic() + CELLS_OF_TIME * self.seconds
        given, solutions = job["ours"], [cell.get("solution", "") for cell in job["cells"]]
        modules = {name for code in given + solutions for name in _names(_imports(code, ""))}
        ours = modules.union(*map(_names, given))
        theirs = set().union(*map(_names, solutions)) - modules
        self.answers = self.shell.user_ns["__builtins__"] = Answers(remote, ours, theirs)

    def run(self) -> list[dict[str, Any]]:
        """Each cell's outputs, the limits that it reached, and the errors that a test met."""
        results, renewal = [], [f"marked_id = {self.job['student']!r}"]
        self.remote.prepare()
        for cell in self.job["cells"]:
            self.remote.events.clear()
            if cell["role"] == "test":
                for source in renewal:
                    self._theirs(source)
                    self._ours(source)
                self.remote.events.clear()
                outputs = self._ours(cell["source"])
                self._theirs(_definitions(cell["visible"], self.answers.theirs))
            else:
                outputs = self._theirs(cell["visible"])
                if cell["role"] == "answer":
                    for name in _names(cell["solution"]) & self.answers.theirs:
                        self.shell.user_ns.pop(name, None)
                    self._ours(_imports(cell["solution"], cell["stub"]))
                elif cell["role"] != "added":
                    self._ours(cell["source"])
                    renewal += [cell["source"]] * (cell["role"] == "locked")
            results.append(self._result(outputs, cell["role"] == "test"))
        return results

    def _theirs(self, source: str) -> list[Output]:
        if time.monotonic() > self.end:
            seconds = CELLS_OF_TIME * self.seconds
            self.remote.end(f"it passed the time limit of {seconds:g} seconds for a notebook")
        return (
            self.remote.exchange(("run", self.seconds, source), self.seconds)[0] if source else []
        )

    def _ours(self, source: str) -> list[Output]:
        self.answers.forget()
        with self.shell.recording(self.seconds) as outputs:
            self.shell.run(source)
        return outputs

    def _result(self, outputs: list[Output], is_test: bool) -> dict[str, Any]:
        kept = [x for x in outputs if x["output_type"] != "cut"]
        size = len(json.dumps(kept)) * (not is_test)  # a test's outputs decide its mark
        if self.size + size > CELLS_OF_OUTPUT * MAX_OUTPUT:
            kept, size = [], 0
        self.size += size
        events = self.remote.events + ["output limit"] * (len(kept) < len(outputs))
        events += [f"{x['ename']}: {x['evalue']}" for x in outputs if x["output_type"] == "error"]
        reached = [sign for sign in _LIMITS if any(re.match(sign, event) for event in events)]
        limits = [_LIMITS[sign].format_map(self.job) for sign in reached]
        errors = [re.sub(r"\W", "", event.partition(":")[0])[:40] for event in events]
        return {"outputs": kept, "limits": limits, "errors": errors}


def _parsed(source: str) -> ast.Module:
    with suppress(SyntaxError):
        return ast.parse(TransformerManager().transform_cell(source))
    return ast.Module([], [])


def _names(source: str) -> set[str]:
    """The names that a cell sets, or changes as in `x[0] = 1` and `x.append(1)`."""
    tree = _parsed(source)
    symbols = symtable.symtable(ast.unparse(tree), "cell", "exec").get_symbols()
    names = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(ast.Name(name), ctx=ast.Store()):
                names.add(name)
            case ast.Attribute(ast.Name(name), "append" | "extend" | "add" | "update"):
                names.add(name)
    return names & {each.get_name() for each in symbols}


def _imports(solution: str, stub: str) -> str:
    """The tests take their modules from the instructor's copy: a module is never an answer."""
    found: list[ast.AST] = [node for node in _parsed(solution).body if isinstance(node, ast.Import)]
    found += [node for node in _parsed(stub).body if isinstance(node, ast.ImportFrom)]
    return "\n".join(map(ast.unparse, found))


def _definitions(visible: str, answers: set[str]) -> str:
    """What later answers may use from the part of a test that the students see."""
    return "\n".join(
        ast.unparse(statement)
        for statement in _parsed(visible).body
        if not isinstance(statement, ast.Assert | ast.Expr)
        and not answers & {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    )
