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
from . import python, walls
from .answers import decode, restore
from .channel import Channel, is_borrowed
from .shell import Shell

MAX_ANSWER = 50 * 10**6  # bytes
GRACE = 5  # seconds after a time limit, in which the student's code must stop


class Remote(Channel):
    """Starts the process, asks it for answers, and holds it to its limits."""

    def __init__(self, job: dict[str, Any], scratch: Path, files: dict[str, bytes]) -> None:
        self.job, self.errors = job, tempfile.TemporaryFile()  # noqa: SIM115
        private = Path(job["private"])
        self.process = walls.start(python("student"), scratch, private, job["sandbox"], self.errors)
        super().__init__(self.process.stdout, self.process.stdin)
        self.deadline = math.inf  # of the request that is not yet answered
        self.ended = ""  # why the process is no more
        self.reached: set[str] = set()  # the limits
        self.failures: list[str] = []  # the kinds of error that the student's functions raised
        # Only bubblewrap counts the student's processes apart from the instructor's others.
        is_apart = job["sandbox"] and sys.platform == "linux"
        start = walls.user() * is_apart, job["memory"], job["processes"] * is_apart, files
        with suppress(OSError):  # the first request will say why
            self.send(pickle.dumps(start))
        self.shell = Shell.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def run(self, source: str, seconds: float) -> Any:
        """The outputs of a cell."""
        return self._exchange("run", seconds, source)[0]

    def ask(self, verb: str, *arguments: Any) -> Any:
        """Get a value, or use a function or object, for the cell that the examiner is running."""
        if verb == "attribute" and arguments[1] not in self.job["attributes"]:
            raise AttributeError(f"This answer is not data, and has no {arguments[1]!r}.")
        # A time limit must not stop this process in the middle of a message.
        deadline, self.shell.deadline, tracer = self.shell.deadline, math.inf, sys.gettrace()
        sys.settrace(None)
        try:
            if verb == "call":
                number, given, options = arguments
                seed = self.job["is_seeded"] and np.random.get_state()  # noqa: NPY002
                arguments = number, allowed.get(), seed, self._dumps((given, options))
            seconds = min(deadline - time.monotonic(), self.job["timeout"])
            outputs, kinds, report, value = self._exchange(verb, seconds, *arguments)
        finally:
            sys.settrace(tracer)
            self.shell.deadline = deadline
        for output in outputs:
            if output["output_type"] == "cut":
                self.reached.add("output")
            elif output["output_type"] == "error":
                raise self._error(kinds or [output["ename"]], output["evalue"], report)
            elif output.get("name") == "stdout":
                print(output["text"], end="")
        if verb != "call":
            return value
        result, changed, new_seed = value
        if seed:
            np.random.set_state(new_seed)  # noqa: NPY002
        if changed is not None:
            restore((*given, *options.values()), changed)
        return result

    def end(self, reason: str) -> None:
        self.ended = self.ended or reason
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(OSError):  # with no sandbox, a process may have lost its parent
                os.killpg(self.process.pid, signal.SIGKILL)

    def _exchange(self, verb: str, seconds: float, *arguments: Any) -> Any:
        message, outer = self._dumps((verb, seconds, *arguments)), self.deadline
        self.deadline = min(outer, time.monotonic() + seconds)
        try:
            while True:
                self.send(message)
                verb, *parts = decode(json.loads(self.receive(MAX_ANSWER)), self.borrow)
                if verb == "reply":
                    return parts
                message = self._serve(verb, *parts)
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

    def _serve(self, verb: str, number: int, *arguments: Any) -> bytes:
        """The student's code may call what a test gave it, and read the public attributes."""
        value = self.lent[number]
        try:
            if verb == "call":
                return self._dumps(("reply", None, value(*arguments[0], **arguments[1])))
            if verb == "next":
                return self._dumps(("reply", None, next(value)))
            if arguments[0].startswith("_") or type(value).__module__ != "__main__":
                raise AttributeError(arguments[0])
            return self._dumps(("reply", None, getattr(value, arguments[0])))
        except Exception as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return self._dumps(("reply", kind(str(error)), None))

    def _dumps(self, message: Any) -> bytes:
        writer = _Writer(stream := io.BytesIO())
        writer.remote = self
        writer.dump(message)
        return stream.getvalue()

    def _error(self, kinds: list[str], message: str, report: str) -> Exception:
        """An error that a test can catch by its built-in class. It can never end the examiner."""
        name = re.sub(r"\W", "", kinds[0])[:40]
        known = (getattr(builtins, kind, None) for kind in kinds)
        base = next(
            (k for k in known if isinstance(k, type) and issubclass(k, Exception)), Exception
        )
        error: Exception = base.__new__(type(name, (base,), {"__str__": lambda _: str(message)}))
        vars(error)["failure"] = str(report or f"raised {name}: {message}")
        if allowed.get():  # an exercise will catch the error, and turn it into a reply
            self.failures.append(f"{name}: {message}")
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
            with suppress(psutil.Error):
                processes = self._processes()
                count = sum(process.num_threads() for process in processes)
                if count >= most:
                    self.reached.add("processes")
                if count > most + 2:  # two are bubblewrap's own
                    self.end(f"it passed the limit of {most} processes and threads")
                if sum(process.memory_info().rss for process in processes) > memory * 10**6:
                    sizes = [process.memory_full_info() for process in processes]
                    if sum(getattr(size, "pss", size.rss) for size in sizes) > memory * 10**6:
                        self.end(f"it passed the memory limit of {memory} MB")
            if time.monotonic() > self.deadline + GRACE:
                self.end(f"it did not stop at the time limit of {self.job['timeout']:g} seconds")


class _Writer(pickle.Pickler):
    """The tests' own functions and objects stay here, so that their code stays hidden."""

    remote: Remote

    def persistent_id(self, value: Any) -> Any:
        is_ours = getattr(value, "__module__", "") == "__main__" and not isinstance(value, tuple)
        is_local = "<" in getattr(value, "__qualname__", "") or inspect.isgenerator(value)
        return self.remote.lend(value) if is_ours or is_local or is_borrowed(value) else None
