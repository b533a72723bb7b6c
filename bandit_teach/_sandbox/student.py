"""The process in which a student's code runs. That code can change anything here."""

import json
import math
import os
import pickle
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..exercises.functions import call, failure
from . import channel
from .answers import encode, state
from .shell import CellTimeoutError, Shell, limit

_pipes: list[Any] = []


def main() -> None:
    _pipes[:] = channel.own_pipes()
    user, memory, processes, files = _receive()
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
    _serve()


def ask(verb: str, *arguments: Any) -> Any:
    """Call a function that a test has lent."""
    with Shell.instance().uninterrupted():
        channel.send(_pipes[1], json.dumps(encode((verb, *arguments))).encode())
        error, value = _serve()
    if error:
        raise error
    return value


def _receive() -> Any:
    return pickle.loads(channel.receive(_pipes[0], math.inf))


def _serve() -> Any:
    """Answer each request, until a reply comes."""
    shell, process = Shell.instance(), os.getpid()
    verbs: dict[str, Any] = {"run": shell.run, "get": _get, "call": _call}
    while (request := _receive())[0] != "reply":
        (verb, seconds, *arguments), value, kinds, report = request, None, [], ""
        with shell.recording(seconds) as outputs:
            try:
                value = encode(verbs[verb](*arguments))
            except BaseException as error:
                kinds = [kind.__name__ for kind in type(error).__mro__]
                if verb == "call" and arguments[1] and not isinstance(error, CellTimeoutError):
                    report = failure(error)
                raise
        if os.getpid() != process:  # a cell has forked
            os._exit(0)
        reply = [*encode(("reply", outputs, kinds, report)), value]
        channel.send(_pipes[1], json.dumps(reply).encode())
    return request[1:]


def _get(name: str) -> Any:
    if name not in (names := Shell.instance().user_ns):
        raise NameError(f"name {name!r} is not defined")
    return names[name]


def _call(number: int, seconds: float | None, seed: Any, packed: bytes) -> Any:
    """Return the result, each argument that the function has changed, and NumPy's random state."""
    arguments, options = pickle.loads(packed)
    given, function = [*arguments, *options.values()], partial(channel.lent[number], **options)
    before = [repr(encode(state(each), id)) for each in given]
    if seed:
        np.random.set_state(seed)  # noqa: NPY002
    result = call(function, arguments, seconds) if seconds else function(*arguments)
    changed = {i: x for i, x in enumerate(map(state, given)) if repr(encode(x, id)) != before[i]}
    return result, changed, seed and np.random.get_state()  # noqa: NPY002
