"""The process in which a student's code runs. That code can change anything here."""

import io
import json
import math
import os
import pickle
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..exercises.functions import call, failure
from .answers import encode, state
from .channel import Channel, own_pipes
from .shell import CellTimeoutError, Shell, limit_memory


def main() -> None:
    student = Student(*own_pipes())
    user, memory, processes, files = pickle.loads(student.receive())
    limit_memory(memory)
    if processes:
        import resource

        resource.setrlimit(resource.RLIMIT_NPROC, (processes, processes))
    if user:  # no limit on processes binds root
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    sys.path.insert(0, os.getcwd())
    student.shell = Shell.start()
    os.dup2(1, 2)  # until here, the examiner shows what goes wrong
    student.wait()


class Student(Channel):
    shell: Shell
    process = os.getpid()

    def ask(self, verb: str, *arguments: Any) -> Any:
        """Use a function or an object that a test has lent."""
        deadline, self.shell.deadline = self.shell.deadline, math.inf
        self.send(json.dumps(encode((verb, *arguments), self.lend)).encode())
        error, value = self.wait()
        self.shell.deadline = deadline
        if error:
            raise error
        return value

    def wait(self) -> Any:
        """Answer each request, until a reply comes."""
        while True:
            verb, *arguments = self._load(self.receive())
            if verb == "reply":
                return arguments
            reply = self._run(*arguments) if verb == "run" else self._answer(verb, *arguments)
            if os.getpid() != self.process:  # a cell has forked
                os._exit(0)
            self.send(json.dumps(reply).encode())

    def _run(self, seconds: float, source: str) -> Any:
        return encode(("reply", self.shell.run(source, seconds)), self.lend)

    def _answer(self, verb: str, seconds: float, *arguments: Any) -> Any:
        value, kinds, report = None, [], ""
        with self.shell.recording(seconds) as outputs:
            try:
                value = encode(getattr(self, f"_{verb}")(*arguments), self.lend)
            except BaseException as error:
                kinds = [kind.__name__ for kind in type(error).__mro__]
                if verb == "call" and arguments[1] and not isinstance(error, CellTimeoutError):
                    report = failure(error)
                raise
        return [*encode(("reply", outputs, kinds, report), self.lend), value]

    def _get(self, name: str) -> Any:
        if name not in self.shell.user_ns:
            raise NameError(f"name {name!r} is not defined")
        return self.shell.user_ns[name]

    def _attribute(self, number: int, name: str) -> Any:
        return getattr(self.lent[number], name)

    def _next(self, number: int) -> Any:
        return next(self.lent[number])

    def _call(self, number: int, allowed: float | None, seed: Any, packed: bytes) -> Any:
        """Return the result, and the arguments too if the function has changed them."""
        arguments, options = self._load(packed)
        given = (*arguments, *options.values())
        before, function = encode(state(given), id), partial(self.lent[number], **options)
        if seed:
            np.random.set_state(seed)  # noqa: NPY002
        result = call(function, arguments, allowed) if allowed else function(*arguments)
        changed = state(given) if repr(encode(state(given), id)) != repr(before) else None
        return result, changed, seed and np.random.get_state()  # noqa: NPY002

    def _load(self, message: bytes) -> Any:
        reader = _Reader(io.BytesIO(message))
        reader.student = self
        return reader.load()


class _Reader(pickle.Unpickler):
    student: Student

    def persistent_load(self, lent: list[Any]) -> Any:
        return self.student.borrow(*lent[1:])
