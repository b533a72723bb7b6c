"""Running the reader's function, and printing ours."""

import ast
import dis
import inspect
import re
import sys
import textwrap
import time
import traceback
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from contextvars import ContextVar
from types import FrameType
from typing import Any

import numpy as np

# The processor time of this thread, which does not pass while other programs run. A browser has
# no such clock, so there we use the ordinary one, and `call` ignores most of any long pause.
_clock = getattr(time, "thread_time", time.monotonic)

# The limit of the call that is running. Marking passes it on to the student's own process.
allowed: ContextVar[float | None] = ContextVar("allowed", default=None)

# `while True: pass` is one instruction that jumps to itself. Python 3.11 reports no line for it.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Overdue(BaseException):
    """Raised inside a function that has run too long. `except Exception` does not catch it."""


def call(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """Call a function, and raise Overdue inside it once it has computed for `seconds`.

    A browser's Python has neither signals nor threads, so we follow each line, as a debugger does.
    """
    debugger, used, last_reading, next_look = sys.gettrace(), 0.0, _clock(), 0.0

    def watch(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal used, last_reading, next_look
        if event == "call":
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        elif event in ("line", "opcode"):
            if time.monotonic() >= next_look:  # `_clock` is too slow to read at every line
                reading, next_look = _clock(), time.monotonic() + 0.01
                used, last_reading = used + min(reading - last_reading, seconds / 5), reading
            if used > seconds:
                raise alarm(frame)
        return watch

    def alarm(frame: FrameType) -> Overdue:
        # Raising turns the tracing off. If a bare `except:` drops the exception, turn it on again.
        error = Overdue(f"was stopped after {seconds:g} seconds. Does a loop never end?")
        cleanup.callback(weakref.finalize(error, resume, frame).detach)
        return error

    def resume(frame: FrameType) -> None:
        frame.f_trace = watch
        sys.settrace(watch)

    # An overflow shows in the result, and gets its own message.
    with np.errstate(all="ignore"), ExitStack() as cleanup:
        cleanup.callback(allowed.reset, allowed.set(seconds))
        sys.settrace(watch)
        try:
            return function(*arguments)
        finally:
            sys.settrace(debugger)


def failure(error: BaseException) -> str:
    """What went wrong in `call`, at the last line that is the reader's own."""
    if hasattr(error, "failure"):  # it happened in a student's own process, which has the lines
        return error.failure
    stack = traceback.extract_tb(error.__traceback__)
    inside = [frame.filename for frame in stack].index(__file__)
    frames = [frame for frame in stack[inside:] if frame.filename != __file__]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f"\nat line {own[-1].lineno}, in {own[-1].name}:\n    {own[-1].line}" if own else ""
    what = error if isinstance(error, Overdue) else f"raised {type(error).__name__}: {error}"
    return f"{what}{place}"


def source(function: Callable[..., Any]) -> str:
    """A function's code, ready to paste: with its imports, and without type annotations."""
    code = textwrap.dedent(inspect.getsource(function))
    if function.__name__ != "<lambda>":  # whose source is a piece of some other statement
        code = _without_annotations(code)
    imports = [
        f"import {module.__name__}" + f" as {name}" * (name != module.__name__) + "\n"
        for name, module in function.__globals__.items()
        if inspect.ismodule(module) and re.search(rf"(?<![\w.]){name}\.\w", code)
    ]
    return "".join(imports) + "\n" * bool(imports) + code


def _without_annotations(code: str) -> str:
    """The annotations are cut out of the text, since `ast.unparse` would lose the comments."""
    cuts = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.arg) and node.annotation:
            cuts.append((ast.get_source_segment(code, node), node.arg))
        if isinstance(node, ast.FunctionDef) and node.returns:
            cuts.append((f" -> {ast.get_source_segment(code, node.returns)}:", ":"))
    for annotated, bare in sorted(cuts, key=lambda cut: -len(str(cut[0]))):
        code = code.replace(str(annotated), bare)
    return code
