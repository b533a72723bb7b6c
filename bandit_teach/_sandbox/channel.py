"""The pipe between the two processes. Each lends the other its functions and objects, by number."""

import os
from typing import IO, Any


class Channel:
    """Whole messages, in both directions."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader, self.writer = reader, writer
        self.lent: list[Any] = []

    def send(self, message: bytes) -> None:
        self.writer.write(len(message).to_bytes(8) + message)
        self.writer.flush()

    def receive(self, limit: float = float("inf")) -> bytes:
        size = int.from_bytes(self.reader.read(8))
        if size > limit:
            raise OverflowError
        if not size or len(message := self.reader.read(size)) < size:
            raise EOFError
        return message

    def ask(self, verb: str, *arguments: Any) -> Any:
        raise NotImplementedError

    def lend(self, value: Any) -> list[Any]:
        """What to send in place of a value that stays here."""
        if is_borrowed(value):
            return ["lent", value.__lent__]
        self.lent.append(value)
        name = getattr(value, "__name__", type(value).__name__)
        return ["lent", len(self.lent) - 1, str(name), callable(value)]

    def borrow(self, number: int, name: str | None = None, is_callable: bool = False) -> Any:
        """A stand-in for what the other side has lent. It has no == and no arithmetic."""
        if name is None:  # it is one of ours, given back
            return self.lent[number]

        def function(*arguments: Any, **options: Any) -> Any:
            return self.ask("call", number, arguments, options)

        stand_in: Any = function if is_callable else _Borrowed()
        stand_in.__name__ = stand_in.__qualname__ = str(name)
        stand_in.__lent__, stand_in._channel = number, self
        return stand_in


class _Borrowed:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # NumPy and IPython trust what such attributes say
            raise AttributeError(name)
        return self._channel.ask("attribute", self.__lent__, name)

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        return self._channel.ask("next", self.__lent__)

    def __repr__(self) -> str:
        return f"<{self.__name__}>"


def is_borrowed(value: Any) -> bool:
    return "__lent__" in getattr(value, "__dict__", ())


def own_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take standard input and output away from the cells, which might read or write them."""
    pipes = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(nothing, stream)
    return pipes
