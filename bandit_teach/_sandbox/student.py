"""The process in which a student's code runs. That code can change anything here."""

import json
import os
import pickle
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..exercises.functions import call, failure
from . import own_pipes
from .answers import encode, lent, state
from .shell import CellTimeoutError, Shell, limit

_pipes: list[Any] = []


def main() -> None:
    _pipes[:] = own_pipes()
    user, memory, processes, files = pickle.load(_pipes[0])
    limit(memory, processes)
    if user:  # no limit on processes binds root
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)
    Shell.start()
    os.dup2(1, 2)  # until here, the examiner shows what goes wrong
    _send(encode(("reply",)))
    _serve()


def call_back(*request: Any) -> Any:
    """Call a function that a test has lent."""
    with Shell.instance().uninterrupted():
        _send(encode(("call", *request)))
        error, value = _serve()
    if error:
        raise error
    return value


def _send(message: Any) -> None:
    _pipes[1].write(json.dumps(message).encode() + b"\n")
    _pipes[1].flush()


def _serve() -> Any:
    """Answer each request, until a reply comes."""
    shell, process = Shell.instance(), os.getpid()
    verbs: dict[str, Any] = {"run": shell.run, "get": _get, "call": _call}
    while (request := pickle.load(_pipes[0]))[0] != "reply":
        (verb, seconds, *arguments), value, kind, report = request, None, "", ""
        with shell.recording(seconds) as outputs:
            try:
                value = encode(verbs[verb](*arguments))
            except BaseException as error:
                kind = built_in(error).__name__
                if verb == "call" and arguments[1] and not isinstance(error, CellTimeoutError):
                    report = failure(error)
                raise
        if os.getpid() != process:  # a cell has forked
            os._exit(0)
        _send([*encode(("reply", outputs, kind, report)), value])
    return request[1:]


def built_in(error: BaseException) -> type:
    """The nearest class of an error that the other process has too."""
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def _get(name: str) -> Any:
    if name not in (names := Shell.instance().user_ns):
        raise NameError(f"name {name!r} is not defined")
    return names[name]


def _call(number: int, seconds: float | None, seed: Any, packed: bytes) -> Any:
    """Return the result, each argument that the function has changed, and NumPy's random state."""
    arguments, options = pickle.loads(packed)
    given, function = [*arguments, *options.values()], partial(lent[number], **options)
    before = [repr(encode(state(each), id)) for each in given]
    if seed:
        np.random.set_state(seed)  # noqa: NPY002
    result = call(function, arguments, seconds) if seconds else function(*arguments)
    changed = {i: x for i, x in enumerate(map(state, given)) if repr(encode(x, id)) != before[i]}
    return result, changed, seed and np.random.get_state()  # noqa: NPY002
