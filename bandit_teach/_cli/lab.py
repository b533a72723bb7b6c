"""The course in JupyterLab."""

import signal
import subprocess
import sys
from pathlib import Path

import zmq

from .._compiled import warm_up
from .course import opening

EXTENSIONS = Path(__file__).parent / "labextensions"


def open_lab(folder: Path, for_jupyter: list[str]) -> int:
    options = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{opening(folder)}",
        f"--LabApp.extra_labextensions_path={EXTENSIONS}",
        "--ServerApp.kernel_websocket_connection_class=bandit_teach._publish.connection.WithoutDelay",
    ]
    if zmq.has("curve"):  # without this, every kernel warns that it could be overheard
        options.append("--KernelManager.transport_encryption=auto")
    lab = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options, *for_jupyter])
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # JupyterLab gets Ctrl-C, and asks to confirm
    signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
    # Fill numba's cache while the student reads lesson 0.
    warm_up()
    return lab.wait()
