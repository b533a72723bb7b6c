"""In IPython, a mistake that the course recognises shows its message first.

Under the message come the reader's own lines, and none of the package's. The exception itself does
not change. Importing this module turns the rule on, if IPython is running.
"""

import linecache
import sys
import traceback
from types import FrameType
from typing import Any

from .checks import CourseError

# SyntaxError is left out, because IPython would then report a cell that it cannot parse through us.
_KINDS = (
    *(ArithmeticError, AttributeError, ImportError, LookupError),
    *(NameError, OSError, TypeError, ValueError),
)


def _package(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def _is_recognised(error: BaseException) -> bool:
    """The course raised this error, or added a note to it as it passed."""
    packages = {_package(frame) for frame, _ in traceback.walk_tb(error.__traceback__)}
    has_note = hasattr(error, "__notes__") and "bandit_teach" in packages
    return has_note or isinstance(error, CourseError)


def _readers_lines(error: BaseException, shell: Any) -> list[str]:
    """The reader's lines that led to this error, and to the error that caused it."""
    lines = []
    for frame, number in traceback.walk_tb(error.__traceback__):
        file, function = frame.f_code.co_filename, frame.f_code.co_name
        is_library = _package(frame) in {"bandit_teach", "IPython", *sys.stdlib_module_names}
        if not is_library and "-packages" not in file:
            place = " ".join(shell.compile.format_code_name(file) or ("File", file))
            inside = "" if function == "<module>" else f", in {function}"
            source = linecache.getline(file, number).strip()
            lines.append(f"{place}, line {number}{inside}\n    {source}")
    return lines + (_readers_lines(error.__cause__, shell) if error.__cause__ else [])


def _show(shell: Any, kind: type, error: Any, trace: Any, tb_offset: int | None = None) -> None:
    if _is_recognised(error):
        message = "".join(traceback.format_exception_only(error))
        message = message.removeprefix(f"{CourseError.__module__}.")
        lines = dict.fromkeys(_readers_lines(error, shell))  # a recursion repeats its lines
        error._render_traceback_ = lambda: [message, *lines, "\nFor the whole traceback, run %tb"]
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
    if _is_recognised(error):
        del error._render_traceback_


_shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
if _shell and not _shell.custom_exceptions:  # IPython has room for only one handler
    _shell.set_custom_exc(_KINDS, _show)
