"""The student's process, as the examiner sees it. Nothing that comes from it is trusted."""

import builtins
import inspect
import io
import json
import math
import os
import pickle
import re
import signal
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from ..exercises.functions import allowed
from . import python, student, walls
from .answers import borrow, decode, lend, lent, restore
from .shell import Shell

GRACE = 3  # seconds after a time limit, in which the student's code must stop
MAX_ANSWER = 50 * 10**6  # bytes


class Remote:
    """Starts the process, asks it for answers, and holds it to its limits."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.errors = job, tempfile.TemporaryFile()  # noqa: SIM115
        folders = Path(job["scratch"]), Path(job["private"])
        self.process = walls.start(python("student"), *folders, job["sandbox"], self.errors)
        self.deadline = math.inf  # of the request that is not yet answered
        self.ended = ""  # why the process is no more
        self.events: list[str] = []  # limits that were reached, and errors that an exercise caught
        threading.Thread(target=self._watch, daemon=True).start()

    def prepare(self) -> None:
        """Send the limits and the files. Waiting here takes none of the first cell's time."""
        job = self.job
        # Only bubblewrap counts the student's processes apart from the instructor's others.
        is_apart = job["sandbox"] and sys.platform == "linux"
        files = {name: Path(path).read_bytes() for name, path in job["files"].items()}
        start = walls.user() * is_apart, job["memory"], job["processes"] * is_apart, files
        self.exchange(start, 60 + job["timeout"])

    def ask(self, verb: str, *arguments: Any) -> Any:
        """Get a value, or call a function, for the cell that the examiner is running."""
        with Shell.instance().uninterrupted() as left:
            seconds = min(left, self.job["timeout"])
            outputs, kind, report, value = self.exchange((verb, seconds, *arguments), seconds)
        for output in outputs:
            if output["output_type"] == "error":
                raise self._error(output["ename"], kind, output["evalue"], report)
            if output.get("name") == "stdout":
                print(output["text"], end="")
            self.events += ["output limit"] * (output["output_type"] == "cut")
        return value

    def call(self, number: int, arguments: Any, options: Any) -> Any:
        """Call a student's function, and repeat here what it has changed there."""
        seed = self.job["is_seeded"] and np.random.get_state()  # noqa: NPY002
        packed = _dumps((arguments, options))
        result, changed, new_seed = self.ask("call", number, allowed.get(), seed, packed)
        for place, new in changed.items():
            restore([*arguments, *options.values()][place], new)
        if seed:
            np.random.set_state(new_seed)  # noqa: NPY002
        return result

    def end(self, reason: str) -> None:
        self.ended = self.ended or reason
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(OSError):  # with no sandbox, a process may have lost its parent
                os.killpg(self.process.pid, signal.SIGKILL)

    def exchange(self, request: Any, seconds: float) -> Any:
        """Send a request, and return the reply. Until then the student may call what was lent."""
        message, outer = pickle.dumps(request), self.deadline
        self.deadline = min(outer, time.monotonic() + seconds)
        try:
            while True:
                self.process.stdin.write(message)
                self.process.stdin.flush()
                if not (line := self.process.stdout.readline(MAX_ANSWER)).endswith(b"\n"):
                    raise OverflowError if len(line) == MAX_ANSWER else EOFError
                verb, *parts = decode(json.loads(line), self.call)
                if verb == "reply":
                    return parts
                message = _call_lent(*parts)
        except OverflowError:
            self.end(f"an answer is over the size limit of {MAX_ANSWER // 10**6} MB")
        except (EOFError, OSError):
            self.errors.seek(0)
            said = self.errors.read(10_000).decode(errors="replace").strip().rpartition("\n")[2]
            self.end(said or "Python crashed or was ended while it ran the notebook")
        except Exception:
            self.end("the notebook sent something that is not an answer")
        finally:
            self.deadline = outer
        raise RuntimeError(self.ended)

    def _error(self, name: str, kind: str, message: str, report: str) -> Exception:
        """An error that a test can catch by its built-in class.

        It is never one that ends the examiner, or that quietly ends a test's loop over `map`.
        """
        name, base = re.sub(r"\W", "", name)[:40], getattr(builtins, kind, None)
        if not (isinstance(base, type) and issubclass(base, Exception)) or base is StopIteration:
            base = Exception
        error: Exception = base.__new__(type(name, (base,), {"__str__": lambda _: str(message)}))
        vars(error)["failure"] = str(report or f"raised {name}: {message}")
        if allowed.get():  # an exercise will catch the error, and turn it into a reply
            self.events.append(f"{name}: {message}")
        return error

    def _processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            first = psutil.Process(self.process.pid)
            return [first, *first.children(recursive=True)]
        return []

    def _watch(self) -> None:
        """The system's limits are on each process, and this adds them up."""
        memory, most = self.job["memory"], self.job["processes"]
        while not self.ended:
            time.sleep(0.2)
            threads = size = 0
            for process in (processes := self._processes()):
                with suppress(psutil.Error):
                    threads, own = threads + process.num_threads(), process.memory_info().rss
                    size += own
                    if len(processes) > 3:  # forks share their memory, which is slower to count
                        size += getattr(process.memory_full_info(), "pss", own) - own
            self.events += ["process limit"] * (threads >= most)
            if threads > most + 2:  # two are bubblewrap's own
                self.end(f"it passed the limit of {most} processes and threads")
            if size > memory * 10**6:
                self.end(f"it passed the memory limit of {memory} MB")
            if time.monotonic() > self.deadline + GRACE:
                self.end(f"it did not stop at the time limit of {self.job['timeout']:g} seconds")


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """The tests' own functions stay here, so that their code stays hidden."""
        is_function = inspect.isfunction(value) or inspect.ismethod(value)
        if is_function and (value.__module__ == "__main__" or "<" in value.__qualname__):
            return borrow, (student.call_back, *lend(value))
        return NotImplemented


def _dumps(value: Any) -> bytes:
    _Pickler(stream := io.BytesIO()).dump(value)
    return stream.getvalue()


def _call_lent(number: int, arguments: Any, options: Any) -> bytes:
    try:
        return _dumps(("reply", None, lent[number](*arguments, **options)))
    except Exception as error:
        return _dumps(("reply", student.built_in(error)(str(error)), None))
