"""The pipe between the two processes. Each lends the other its functions, by number."""

import os
from collections.abc import Callable
from typing import IO, Any

MAX_ANSWER = 50 * 10**6  # bytes
lent: list[Any] = []


def lend(function: Any) -> tuple[int, str]:
    if not callable(function):
        raise TypeError(f"A {type(function).__name__} is not an answer that can be marked.")
    lent.append(function)
    return len(lent) - 1, getattr(function, "__name__", "function")


def borrow(ask: Callable[..., Any], number: int, name: str) -> Callable[..., Any]:
    def function(*arguments: Any, **options: Any) -> Any:
        return ask("call", number, arguments, options)

    function.__name__ = name
    return function


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def receive(pipe: IO[bytes], limit: float = MAX_ANSWER) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if size > limit:
        raise OverflowError
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take standard input and output away from the cells, which might read or write them."""
    pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return pipes
