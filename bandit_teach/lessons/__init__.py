"""Each lesson's panels and exercises, and the mathematics that only that lesson needs.

Readers reach them by name, through `bandit_teach.panels` and `bandit_teach.exercises`.
"""

from importlib.resources import files
from pkgutil import iter_modules


def modules(part: str) -> dict[int, str]:
    """For each lesson that has such a part, "panels" or "exercises", the name of that module."""
    folders = [found.name for found in iter_modules(__path__) if found.name[1:3].isdigit()]
    return {
        int(folder[1:3]): f"{__name__}.{folder}.{part}"
        for folder in folders
        if (files(__name__) / folder / f"{part}.py").is_file()
    }
