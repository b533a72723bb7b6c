"""The lessons' live panels. Each takes starting values for its controls as keyword arguments.

A lesson's module is imported when one of its panels is first asked for. `kit` makes new panels.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .. import lessons as _lessons
from . import kit as kit

_LESSONS = _lessons.modules("panels").values()


def _panels(lesson: str) -> dict[str, Any]:
    names = vars(import_module(lesson))
    return {n: each for n, each in names.items() if callable(each) and hasattr(each, "controls")}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return ["compare", "kit", *sorted({each for n in _LESSONS for each in _panels(n)})]
    if name == "compare":
        return import_module(".comparison", __name__).compare
    for lesson in _LESSONS:
        spec: Any = find_spec(lesson)
        if f"\ndef {name}(" in spec.loader.get_source(lesson) and name in _panels(lesson):
            return _panels(lesson)[name]
    raise AttributeError(f"There is no panel called {name!r}; dir(panels) lists them.", name=name)


def __dir__() -> list[str]:
    return __getattr__("__all__")
