"""Both servers send a kernel's messages at once, so that no slider waits for TCP."""

import lab
import pytest

pytestmark = pytest.mark.browser

# It runs in the server, and notes the socket's own setting whenever a message is sent.
SPY = """
import socket
from tornado.websocket import WebSocketHandler

def write_message(self, *given, send=WebSocketHandler.write_message, **named):
    if "/channels" in self.request.path:
        is_set = self.ws_connection.stream.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
        with open({log!r}, "a") as log:
            print(bool(is_set), file=log)
    return send(self, *given, **named)

WebSocketHandler.write_message = write_message
"""


@pytest.mark.parametrize("as_slides", [False, True])
def test_a_panels_messages_are_not_held_back(tmp_path, monkeypatch, as_slides):
    log, folder = tmp_path / "sent.txt", tmp_path / "course"
    (tmp_path / "sitecustomize.py").write_text(SPY.format(log=str(log)))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    folder.mkdir()
    lab.write_notebook(
        folder / "one.ipynb", "from bandit_teach import panels", "panels.link_parabola()"
    )
    slides = [lab.COMMAND, "present", str(folder / "one.ipynb"), "--no-browser"]
    with lab.serving(slides) if as_slides else lab.course(folder) as address, lab.browser() as page:
        if as_slides:
            page.goto(address)
        else:
            lab.open_notebook(page, address, "one.ipynb")
            lab.run_all(page)
        page.locator(".bt-view[data-drawn]").wait_for()
    assert {*log.read_text().split()} == {"True"}
