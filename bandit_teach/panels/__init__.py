"""The lessons' live panels. Each takes starting values for its controls as keyword arguments.

A lesson's module is imported when one of its panels is first asked for. `kit` makes new panels.
"""

from importlib import import_module
from typing import Any

from .. import lessons as _lessons
from .._support.checks import MissingName
from . import kit as kit

# No module here may have the name of a function, since importing the module would hide it.
_MODULES = {
    "compare": ".comparison",
    "gallery": ".catalogue",
    "save": ".kit.files",
    "sweep": ".sweeps",
} | {
    name: f"..lessons.{lesson}.panels"
    for lesson, names in _lessons.PANELS.items()
    for name in names.split()
}
__all__ = ["kit", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise MissingName(f"There is no panel {name!r}; panels.gallery() lists them.", name=name)
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
