"""The widget that draws. It sends plotly.js (5 MB) once for a page, not once for each figure."""

import re
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from ... import _compiled


def _read(name: str) -> str:
    return (files(__package__) / name).read_text(encoding="utf-8")


# anywidget takes one module, so the files are joined and their imports left out.
_FILES = ["arrange.js", "controls.js", "redraw.js", "save.js", "view.js"]
SCRIPT = re.sub(r"(?m)^import .*$", "", "\n".join(map(_read, _FILES)))


class _Canvas(anywidget.AnyWidget):
    _esm = SCRIPT
    _css = _read("view.css")

    source = traitlets.Unicode().tag(sync=True)  # the id of its View


class View(widgets.Box):
    """What a panel shows, in a plain widget that view.js reads.

    An anywidget whose script takes over two seconds to load, as on a busy page, drops every later
    message from the kernel. So the anywidget that draws gets its data from this widget.
    """

    # question, figure (as JSON), description, rows and sentence; or error, and a bug's traceback
    picture = traitlets.Dict().tag(sync=True)
    notice = traitlets.Unicode().tag(sync=True)  # why a typed value was not taken
    busy = traitlets.Bool(False).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(_dom_classes=["bt-frame"])
        self.children = [_Canvas(source=self.model_id, layout=self.layout)]
        self.on_msg(self._answer)

    def _answer(self, _: object, message: Any, buffers: object) -> None:
        if message == "send plotly":
            script = files("plotly") / "package_data" / "plotly.min.js"
            self.send("plotly", buffers=[script.read_bytes()])
        elif message == "drawn":
            # The first picture is drawn, so there is time to load numba before a slider moves.
            _compiled.warm_up()
