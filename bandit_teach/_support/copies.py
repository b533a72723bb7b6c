"""Keeping a file's content beside others, so that nothing is written over."""

from hashlib import sha256
from itertools import count
from pathlib import Path

from .files import write_whole


def add_copy(content: bytes, name: Path, again: bool = False) -> Path:
    """Save with the first free number for the * in `name`. Unless `again`, reuse an equal file."""
    name.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = name.with_name(name.name.replace("*", str(number)))
        if not path.exists():
            write_whole(path, content)
            break
        if not again and path.read_bytes() == content:
            break
    return path


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()
