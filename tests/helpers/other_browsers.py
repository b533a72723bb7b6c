"""Firefox and WebKit as Debian has them. Playwright drives only its own builds, so this speaks
WebDriver. Each function opens an address, and yields a `Browser`."""

import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

import lab
import psutil
from websocket import create_connection

ENTER = "\ue007"


class Browser(NamedTuple):
    evaluate: object  # takes a JavaScript expression, and gives its value
    perform: object  # takes WebDriver's actions

    def wait_for(self, expression):
        return until(lambda: self.evaluate(expression), expression)

    def type(self, text):
        keys = [{"type": move, "value": key} for key in text for move in ("keyDown", "keyUp")]
        self.perform([{"type": "key", "id": "keyboard", "actions": keys}])


def until(found, what):
    deadline = time.monotonic() + lab.PATIENCE / 1000
    while time.monotonic() < deadline:
        with suppress(OSError):
            if value := found():
                return value
        time.sleep(0.3)
    raise TimeoutError(f"Waited in vain for {what}")


@contextmanager
def running(command, log):
    with log.open("w") as sink:
        process = psutil.Popen(command, stdout=sink, stderr=subprocess.STDOUT)
    try:
        yield
    finally:
        family = [process, *process.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.terminate()
        psutil.wait_procs(family, timeout=10)


@contextmanager
def firefox(address, folder):
    program, log = shutil.which("firefox-esr") or "firefox", folder / "log"
    with running([program, "--headless", "--profile", folder, "--remote-debugging-port=0"], log):
        port = until(lambda: re.search(r"ws://127\.0\.0\.1:\d+", log.read_text()), "Firefox")[0]
        connection = create_connection(f"{port}/session", suppress_origin=True)

        def ask(method, **params):
            connection.send(json.dumps({"id": 1, "method": method, "params": params}))
            answer = json.loads(connection.recv())
            assert answer["type"] == "success", answer
            return answer["result"]

        def evaluate(expression):
            text = f"JSON.stringify(({expression}) ?? null)"
            answer = ask("script.evaluate", expression=text, target=tab, awaitPromise=False)
            assert answer["type"] == "success", answer
            return json.loads(answer["result"]["value"])

        ask("session.new", capabilities={})
        tab = {"context": ask("browsingContext.create", type="tab")["context"]}
        ask("browsingContext.navigate", url=address, wait="complete", **tab)
        yield Browser(evaluate, lambda actions: ask("input.performActions", actions=actions, **tab))
        connection.close()


@contextmanager
def webkit(address, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opener = build_opener(ProxyHandler({}))

    def ask(path, **body):
        request = Request(f"http://127.0.0.1:{port}/{path}", json.dumps(body).encode())
        with opener.open(request, timeout=lab.PATIENCE / 1000) as answer:
            return json.load(answer)["value"]

    with running(["xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"], folder / "log"):
        session = "session/" + until(lambda: ask("session", capabilities={}), "WebKit")["sessionId"]
        ask(f"{session}/url", url=address)
        yield Browser(
            lambda expression: ask(
                f"{session}/execute/sync", script=f"return {expression}", args=[]
            ),
            lambda actions: ask(f"{session}/actions", actions=actions),
        )
