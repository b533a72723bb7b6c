"""The server of slides and handouts asks for the token everywhere, or does not start."""

from concurrent.futures import ThreadPoolExecutor

import lab
import pytest
from tornado.httpclient import AsyncHTTPClient
from tornado.ioloop import IOLoop
from tornado.web import RequestHandler
from voila.app import Voila

from bandit_teach._publish.server import Server, serve


class Unchecked(RequestHandler):
    """A handler that a later Voilà might add."""

    def get(self):
        self.write("private")


@pytest.fixture
def visit(tmp_path, monkeypatch):
    """A function that starts the server, asks it for some paths, and returns the status codes."""
    lab.write_notebook(tmp_path / "talk.ipynb", "1")
    (tmp_path / "figure.svg").write_text("<svg/>")
    monkeypatch.setattr("signal.signal", lambda *_: None)  # Voilà would take over Ctrl-C

    def run(paths, options):
        codes = []

        async def ask(address):
            origin, token = address.split("voila/")[0], address.split("=")[-1]
            try:
                for path in paths:
                    url, client = origin + path.replace("TOKEN", token), AsyncHTTPClient()
                    reply = await client.fetch(url, follow_redirects=False, raise_error=False)
                    codes.append(reply.code)
            finally:
                IOLoop.current().stop()

        loop = IOLoop.current()
        try:
            serve(tmp_path / "talk.ipynb", "", print, ["--no-browser", *options], ask)
        finally:
            Server.clear_instance()
            loop.close(all_fds=True)
        return codes

    with ThreadPoolExecutor(1) as thread:  # which has an event loop of its own
        yield lambda *paths, options=(): thread.submit(run, paths, options).result()


def test_a_handler_of_any_name_asks_for_the_token(visit, monkeypatch):
    handlers = Voila.init_handlers
    monkeypatch.setattr(Voila, "init_handlers", lambda app: [("/new", Unchecked), *handlers(app)])
    paths = ["new", "voila/files/figure.svg", "voila/static/voila.js"]
    assert visit(*paths, *(f"{path}?token=TOKEN" for path in paths), "login") == [
        *[302] * len(paths),  # to the login page
        *[200] * (len(paths) + 1),
    ]


def test_it_does_not_start_if_voila_finds_its_handlers_in_another_way(visit, monkeypatch):
    monkeypatch.delattr(Server, "init_handlers")
    with pytest.raises(ValueError, match="would not ask for the token"):
        visit("voila/files/figure.svg")


def test_it_does_not_start_without_a_token(visit):
    with pytest.raises(ValueError, match="without a token"):
        visit("voila/files/figure.svg", options=["--token="])
