"""Voilà, which runs a notebook and serves it as a page, set up for one person on one machine."""

import logging
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbformat
import zmq
from jupyter_server import DEFAULT_STATIC_FILES_PATH
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager
from nbformat import NotebookNode
from tornado.ioloop import IOLoop
from tornado.web import HTTPError
from traitlets import Set
from traitlets.config import Config
from voila.app import Voila

from .connection import WithoutDelay

TEMPLATES = [str(Path(__file__).parent / folder) for folder in ("", "slides", "handout")]


def serve(
    path: Path,
    template: str,
    rewrite: Callable[[NotebookNode, Path], None],
    options: list[str],
    ready: Callable[[str], object],
) -> None:
    """Serve the notebook's folder, so that links to other lessons work.

    `ready` is called with the notebook's address once the server listens.
    Each notebook is passed to `rewrite`, with its path, before it is run.
    """
    try:
        nbformat.read(path, 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} cannot be read as a notebook: {error}") from None

    def before_running(request: Any, notebook: NotebookNode, cwd: str) -> None:
        # Reading this sets its cookie. Without that, a closing page may not end its kernel.
        request.xsrf_token  # noqa: B018
        rewrite(notebook, path.parent / request.path_args[0])
        for number, cell in enumerate(notebook.cells):
            cell.id = f"cell-{number}"
        notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # the first with ids

    config = Config()
    config.Voila.root_dir = str(path.parent)
    config.Voila.ip = "127.0.0.1"
    config.Voila.auto_token = True
    config.Voila.kernel_websocket_connection_class = WithoutDelay
    # Only errors are logged. After a restart, an old page is refused once a second, and each
    # refusal would push the new address further off the screen.
    config.Voila.log_level = "ERROR"
    logging.getLogger("tornado").setLevel(logging.ERROR)
    # Without this, Jupyter's error pages fail, and each one prints a traceback.
    config.Voila.tornado_settings = {"static_path": DEFAULT_STATIC_FILES_PATH}
    if zmq.has("curve"):
        config.KernelManager.transport_encryption = "auto"
    config.VoilaConfiguration.prelaunch_hook = before_running
    config.VoilaConfiguration.multi_kernel_manager_class = Kernels
    config.VoilaExporter.template_file = template
    # A cell that fails shows why, and the lecture goes on.
    config.VoilaConfiguration.show_tracebacks = True
    config.VoilaExecutor.allow_errors = True
    config.MappingKernelManager.cull_idle_timeout = 60
    config.MappingKernelManager.cull_interval = 5
    # A restarted kernel would not have the page's panels, so the page reloads instead.
    config.KernelRestarter.restart_limit = 0
    server = Server.instance(config=config)
    server.opening = path.name
    server.initialize(options)
    IOLoop.current().add_callback(lambda: ready(server.display_url))  # the port is known by then
    server.start()


class Kernels(AsyncMappingKernelManager):
    """Ends an idle kernel only if its page was left before it had loaded.

    Any other page ends its own kernel when it closes. Until then, the laptop may just be asleep.
    """

    claimed = Set()

    def kernel_model(self, kernel_id: str) -> Any:
        self.claimed.add(kernel_id)  # a page asks for this as soon as it has loaded
        return super().kernel_model(kernel_id)

    async def cull_kernel_if_idle(self, kernel_id: str) -> None:
        if kernel_id not in self.claimed:
            await super().cull_kernel_if_idle(kernel_id)


class Server(Voila):
    opening: str

    @property
    def display_url(self) -> str:
        page = f"{self.connection_url}voila/render/{quote(self.opening)}"
        return f"{page}?token={quote(self.identity_provider.token)}"

    def launch_browser(self) -> None:
        """Voilà's own leaves out the token, and so opens a login page."""
        threading.Thread(target=webbrowser.open, args=(self.display_url,), daemon=True).start()

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths[:0] = TEMPLATES

    def init_handlers(self) -> list[Any]:
        login = self.identity_provider.login_handler_class
        return [
            (route, each if each is login else type(each.__name__, (TokenCheck, each), {}), *rest)
            for route, each, *rest in super().init_handlers()
        ]

    def listen(self) -> None:
        if not self.identity_provider.token:
            raise ValueError("The server does not start without a token: it runs code as you.")
        hosts = self.app.default_router.rules
        for handler in (rule.target for host in hosts for rule in host.target.rules):
            if not issubclass(handler, TokenCheck | self.identity_provider.login_handler_class):
                raise ValueError(
                    f"The server does not start, since Voilà's {handler.__name__} would not ask "
                    "for the token. Install the course again, to get a version of Voilà that fits."
                )
        super().listen()


class TokenCheck(JupyterHandler):
    """Comes before every handler. Voilà alone would serve the folder's images to anyone."""

    async def prepare(self) -> None:  # type: ignore[override]
        await super().prepare()
        if not self.current_user:
            raise HTTPError(403)
