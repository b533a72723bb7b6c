"""The Python behind a lesson's page: IPython, with Jupyter's outputs and widget messages.

It runs in Pyodide. worker.js supplies the module `page`, and calls `handle`.
"""

import io
import json
import os
import sys
from base64 import b64encode
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from typing import Any

import comm
import page
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

# An endless loop that prints must not swamp the page, which has the Stop button.
MOST_OUTPUTS, LONGEST_TEXT = 4000, 20_000
request: dict[str, Any] = {"id": "", "outputs": 0}


def send(kind: str, buffers: Any = None, **content: Any) -> None:
    message = {"kind": kind, "parent": request["id"], **content}
    page.post(json.dumps(message, default=_for_json), [bytes(b) for b in buffers or ()])


def _for_json(value: Any) -> Any:
    return b64encode(value).decode() if isinstance(value, bytes) else value.tolist()


def output(output_type: str, **content: Any) -> None:
    request["outputs"] += 1
    if request["outputs"] == MOST_OUTPUTS:
        output_type, content = "stream", {"name": "stderr", "text": "\nThe rest is not shown."}
    if request["outputs"] <= MOST_OUTPUTS:
        send("output", output={"output_type": output_type, **content})


class Stream(io.TextIOBase):
    def __init__(self, name: str) -> None:
        self.name = name

    def write(self, text: str) -> int:
        shown = text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
        if text:
            output("stream", name=self.name, text=shown)
        return len(text)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *_: Any, **__: Any) -> None:
        output("display_data", data=data, metadata=metadata or {})

    def clear_output(self, wait: bool = False) -> None:
        output("clear")


class LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        output("display_data", data=format_dict, metadata=md_dict or {})


class Shell(InteractiveShell):
    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        output("error", ename=etype.__name__, evalue=str(evalue), traceback=stb)

    def get_parent(self) -> dict[str, Any]:
        """How an Output widget learns whose outputs it is to catch."""
        return {"header": {"msg_id": request["id"]}}


class Comm(comm.base_comm.BaseComm):
    def publish_msg(
        self, msg_type: str, data: Any = None, metadata: Any = None, buffers: Any = None, **_: Any
    ) -> None:
        send(msg_type, buffers, comm_id=self.comm_id, data=data, metadata=metadata)


class RestOfPlotly:
    """Fetches the bulk of plotly when an import misses it. The course's panels never do."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name.partition(".")[0] not in ("plotly", "_plotly_utils"):
            return None
        sys.meta_path.remove(self)
        page.install("plotly")
        invalidate_caches()
        return PathFinder.find_spec(name, path)


def handle(text: str, buffers: Any) -> None:
    """Run a cell's code, or pass on a message from a widget."""
    message = json.loads(text)
    request.update(id=message["id"], outputs=0)
    if "code" in message:
        shell.run_cell(message["code"], store_history=True)
    elif target := comm.get_comm_manager().get_comm(message["comm_id"]):
        target.handle_msg({"content": message, "buffers": buffers.to_py()})
    send("done")


os.environ["PLOTLY_RENDERER"] = "plotly_mimetype"
sys.meta_path.append(RestOfPlotly())
comm.create_comm = Comm
shell = Shell.instance(
    config=Config(HistoryManager={"enabled": False}),
    display_pub_class=Publisher,
    displayhook_class=LastValue,
    display_page=True,
    separate_in="",
    colors="nocolor",
    xmode="Plain",
)
shell.kernel = shell  # type: ignore[attr-defined]  # widgets look for one
sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")
