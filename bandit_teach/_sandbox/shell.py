"""IPython with no kernel around it: it runs a cell under a time limit, and keeps the outputs."""

import _thread
import io
import json
import math
import os
import signal
import sys
import threading
import time
import traceback
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAX_OUTPUT = 2 * 10**6  # characters, of one cell
Output = dict[str, Any]


class CellTimeoutError(BaseException):
    """Raised in a cell that has run too long. `except Exception` does not catch it."""


def limit(megabytes: int, processes: int = 0) -> None:
    if sys.platform == "linux":  # elsewhere the examiner's watch is the only limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 10**6,) * 2)
        if processes:
            resource.setrlimit(resource.RLIMIT_NPROC, (processes, processes))


class _Stream(io.StringIO):
    def __init__(self, shell: "Shell", name: str) -> None:
        super().__init__()
        self.shell, self.name = shell, name

    def write(self, text: str) -> int:
        if text:
            self.shell.keep({"output_type": "stream", "name": self.name, "text": text}, len(text))
        return len(text)


class _Displays(DisplayPublisher):
    shell: Any

    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        self.shell.show("display_data", data)


class _Results(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, data: Any, *_: Any) -> None:
        self.shell.show("execute_result", data)


class Shell(InteractiveShell):
    deadline = math.inf
    outputs: list[Output]

    @classmethod
    def start(cls) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=config, display_pub_class=_Displays, displayhook_class=_Results)
        sys.path.insert(0, os.getcwd())
        signal.signal(signal.SIGINT, shell._stop_if_late)
        threading.Thread(target=shell._watch_clock, daemon=True).start()
        return shell

    def run(self, source: str) -> None:
        self.run_cell(source, store_history=True).raise_error()

    @contextmanager
    def uninterrupted(self) -> Iterator[float]:
        """No time limit may stop a message half-way. Yield the seconds that are left."""
        deadline, self.deadline, tracer = self.deadline, math.inf, sys.gettrace()
        sys.settrace(None)  # by which an exercise times a call
        try:
            yield deadline - time.monotonic()
        finally:
            sys.settrace(tracer)
            self.deadline = deadline

    @contextmanager
    def recording(self, seconds: float) -> Iterator[list[Output]]:
        """Yield the outputs of the block. They end with its error, and "cut" if some are lost."""
        self.outputs, self._size, self.deadline = [], 0, time.monotonic() + seconds
        outputs, end = self.outputs, self.deadline
        with redirect_stdout(_Stream(self, "stdout")), redirect_stderr(_Stream(self, "stderr")):
            try:
                yield outputs
                self.deadline = math.inf
                if time.monotonic() > end:  # the cell has caught the error
                    raise CellTimeoutError("the time limit was reached")
            except BaseException as error:
                self.deadline = math.inf
                outputs.append(_error(error))
        outputs += [{"output_type": "cut"}] * (self._size > MAX_OUTPUT)

    def keep(self, output: Output, size: int) -> None:
        self._size += size
        last = self.outputs[-1] if self.outputs else {}
        # A test's result may be its partial credit, so no amount of printing pushes it out.
        if (size if output["output_type"] == "execute_result" else self._size) > MAX_OUTPUT:
            return
        if "name" in last and last["name"] == output.get("name") and len(last["text"]) < 10_000:
            last["text"] += output["text"]
        else:
            self.outputs.append(output)

    def show(self, kind: str, data: dict[str, Any]) -> None:
        text = json.dumps(data, default=lambda x: b64encode(x).decode() if type(x) is bytes else "")
        self.keep({"output_type": kind, "data": json.loads(text)}, len(text))

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """`recording` keeps the error."""

    showsyntaxerror = showindentationerror = showtraceback

    def enable_gui(self, gui: Any = None) -> None:
        """matplotlib's inline pictures call this."""

    def _watch_clock(self) -> None:
        while True:
            time.sleep(0.1)
            if time.monotonic() > self.deadline:
                if sys.platform == "win32":
                    _thread.interrupt_main()
                else:  # a true signal ends a sleep too
                    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    def _stop_if_late(self, *_: Any) -> None:
        if time.monotonic() > self.deadline:
            self.deadline = math.inf
            raise CellTimeoutError("the time limit was reached")


def _error(error: BaseException) -> Output:
    """Its traceback has only the notebook's own lines."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"{f.name}, line {f.lineno}: {f.line}" for f in frames if "<ipython" in f.filename]
    lines = [line[:1000] for line in [*lines[-20:], *traceback.format_exception_only(error)]]
    about = {"ename": type(error).__name__, "evalue": str(error)[:1000]}
    return {"output_type": "error", "traceback": lines} | about
