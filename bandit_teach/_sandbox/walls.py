"""The system's own sandbox: bubblewrap on Linux, and sandbox-exec on macOS."""

import errno
import json
import os
import platform
import shutil
import socket
import struct
import sys
from functools import cache
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from .._support.shipped import PACKAGE
from . import FEW_THREADS

MAX_FILES = 250 * 10**6  # bytes, in the student's own folder
# The files of the package that hold solutions. A test checks that no other does.
SOLUTIONS = ["_publish", "_notebooks", "lessons/*/__pycache__"]
SOLUTIONS += ["lessons/*/exercises.py", "lessons/*/*proofs.py"]
_SYSTEM = ["/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
_SYSTEM += ["/etc/ld.so.cache", "/etc/alternatives", "/usr/share/zoneinfo", "/System/Library"]
_LIBRARIES = [folder for folder in sys.path if folder.endswith("-packages")]
# These system calls would hold memory that no limit counts, or read the user's keys:
# memfd_create, shmget, msgget, semget, mount and keyctl. The first number is the processor's.
_CALLS = {
    "x86_64": (0xC000003E, 319, 29, 68, 64, 165, 250),
    "aarch64": (0xC00000B7, 279, 194, 186, 190, 40, 219),
}
_TRIAL = """
import contextlib, os, socket, sys
file, port, user = sys.argv[1:]
with contextlib.suppress(OSError), open(file):
    sys.exit("a private file can be read")
with contextlib.suppress(OSError), open(os.open(file, os.O_WRONLY)):
    sys.exit("a private file can be changed")
with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 5):
    sys.exit("the network can be reached")
if int(user):
    os.setuid(int(user))
print("held")
"""


def user() -> int:
    """Under root, the student's code becomes a user whose number the system does not give out."""
    return 65_000 + os.getpid() % 500 if sys.platform == "linux" and os.getuid() == 0 else 0


@cache
def fault() -> str:
    """Try the sandbox on a file and a port that are made for the purpose. "" if it holds."""
    if sys.platform not in ("linux", "darwin"):
        return "this system has none"
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        (secret := Path(folder, "private.txt")).touch()
        (scratch := Path(folder, "scratch")).mkdir()
        about = map(str, [secret, listener.getsockname()[1], user()])
        try:
            process = start([sys.executable, "-c", _TRIAL, *about], scratch, secret, True, STDOUT)
        except OSError as error:
            return f"it cannot be started ({error})"
        said = process.communicate()[0].decode(errors="replace").strip().rpartition("\n")[2]
    return "" if said == "held" else f"it fails ({said})"


def start(command: list[str], scratch: Path, private: Path, sandbox: bool, errors: Any) -> Any:
    """Start a process that cannot see `private`, even if that is inside Python's own folders."""
    home = "/tmp" if sandbox and sys.platform == "linux" else str(scratch)
    variables = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], home) | FEW_THREADS
    variables |= {"PYTHONUTF8": "1", "PYTHONPATH": os.pathsep.join(_LIBRARIES), "PATH": os.defpath}
    variables |= {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    variables |= {"PLOTLY_RENDERER": "plotly_mimetype"}  # or each figure brings all of plotly.js
    passed = ["BANDIT_TEACH_PATH", "NBGRADER_EXECUTION", "SYSTEMROOT", "LD_LIBRARY_PATH"]
    variables |= {name: os.environ[name] for name in passed if name in os.environ}
    options: Any = {"stdin": PIPE, "stdout": PIPE, "stderr": errors, "start_new_session": True}
    with TemporaryFile() as rules:
        if sandbox and sys.platform == "darwin":
            command = ["/usr/bin/sandbox-exec", "-p", _profile(scratch, private), *command]
        elif sandbox:
            os.pwrite(rules.fileno(), _system_call_filter(), 0)
            command = [*_bubblewrap(private), "--seccomp", str(rules.fileno()), *command]
            options["pass_fds"] = [rules.fileno()]
        return Popen(command, cwd=scratch, env=variables, **options)


def _folders(private: Path) -> tuple[list[Path], list[Path]]:
    """What the student's code sees, and what is hidden inside that, under each of its names."""
    program = Path(sys.executable)
    prefixes = [Path(sys.prefix), Path(sys.base_prefix), program.resolve().parent.parent]
    if program.is_symlink():
        prefixes.append((program.parent / program.readlink()).parent.parent)
    package = PACKAGE.resolve()
    parts = ["bin", "lib", sys.platlibdir, "pyvenv.cfg", "Python", "Resources"]
    wanted: list[Any] = [
        *_SYSTEM,
        *_LIBRARIES,
        package,
        *(top / x for top in prefixes for x in parts),
    ]
    found = {Path(os.path.abspath(path)) for path in wanted if os.path.exists(path)}
    visible = sorted(path for path in found if not found & {*path.parents})

    copies = [package, *(Path(folder, "bandit_teach") for folder in _LIBRARIES)]
    secrets = [private, *(x for copy in copies for name in SOLUTIONS for x in copy.glob(name))]
    hidden = {
        path / secret.relative_to(path.resolve())
        for secret in map(Path.resolve, secrets)
        for path in visible
        if secret.is_relative_to(path.resolve())
    }
    return visible, sorted(path for path in hidden if not hidden & {*path.parents})


def _bubblewrap(private: Path) -> list[str]:
    if not (program := shutil.which("bwrap")):
        raise OSError("bubblewrap is not installed")
    command = [program, "--die-with-parent", "--new-session"]
    command += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"]
    command += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"] if user() else []
    for folder, size in ("/tmp", MAX_FILES), ("/dev/shm", MAX_FILES // 10):
        command += ["--perms", "1777", "--size", str(size), "--tmpfs", folder]
    visible, hidden = _folders(private)
    for above in sorted({parent for path in visible for parent in path.parents}):
        command += ["--dir", str(above)]  # or only root could enter it
    for path in visible:
        command += ["--ro-bind", str(path), str(path)]
    for path in hidden:
        if path.is_dir():
            command += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:
            command += ["--ro-bind", os.devnull, str(path)]
    return [*command, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]


def _system_call_filter() -> bytes:
    """A seccomp program. Calls from number 425 on, such as io_uring, seem not to exist yet."""
    if platform.machine() not in _CALLS:
        raise OSError(f"there are no rules for the processor {platform.machine()}")
    processor, *refused = _CALLS[platform.machine()]
    load, if_equal, if_at_least, answer = 0x20, 0x15, 0x35, 0x06
    allow, refuse = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50000 | errno.ENOSYS)
    # A step is (operation, steps to skip if true, steps to skip if false, value).
    steps = [(load, 0, 0, 4), (if_equal, 1, 0, processor), refuse]
    steps += [(load, 0, 0, 0), (if_at_least, 0, 1, 425), refuse]
    for number in refused:
        steps += [(if_equal, 0, 1, number), refuse]
    return b"".join(struct.pack("HBBI", *step) for step in [*steps, allow])


def _profile(scratch: Path, private: Path) -> str:
    def paths(places: list[Path]) -> str:
        names = (json.dumps(str(path.resolve()), ensure_ascii=False) for path in places)
        return " ".join(f"(subpath {name})" for name in names)

    visible, hidden = _folders(private)
    return f"""(version 1) (deny default) (import "system.sb")
        (allow process-exec sysctl-read file-read-metadata) (allow signal (target self))
        (allow file-read* file-map-executable {paths(visible)})
        (deny file-read* {paths(hidden)}) (deny network*)
        (allow file-read* file-write* {paths([scratch])})"""
