"""Writing a file so that an interruption cannot damage it."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """After a kill or on a full disk, `path` is either as it was or complete."""
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
