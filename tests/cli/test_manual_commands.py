"""The shell commands of the README and the manual work in a student's install, on Debian."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.request import HTTPCookieProcessor, build_opener

import lab
import pytest
from checkouts import CHECKOUT, clone, run
from saving import contents

pytestmark = [
    pytest.mark.wheel,
    pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="needs Debian's Python"),
]
PAGES = {
    page.name: page.read_text("utf-8")
    for page in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
}
# What the manual's first words stand for, as installing.md says.
SHORT_FOR = {
    "bandit-teach": ".uv/bin/uv run bandit-teach",
    "uv": ".uv/bin/uv",
    "python": ".uv/bin/uv run --group dev python",
    "pytest": ".uv/bin/uv run --group dev pytest",
}


def commands(page):
    blocks = "".join(re.findall(r"^ *```sh\n(.*?)^ *```", PAGES[page], re.M | re.S))
    lines = [line.strip() for line in blocks.replace("\\\n", "").splitlines()]
    return [line for line in lines if line and not line.startswith(("#", "docker "))]


START = commands("README.md")[0]


def execute(command):
    """Run to the end. Stop a server once it answers, and a benchmark once it prints."""
    command = re.sub(r"^\S+", lambda word: SHORT_FOR.get(word[0], word[0]), command)
    command = command.replace("uv run ", "uv --quiet run ")
    with NamedTemporaryFile("r", encoding="utf-8", errors="replace") as log:
        with open(log.name, "a") as sink:
            streams = {"stdin": subprocess.DEVNULL, "stdout": sink, "stderr": sink}
            process = subprocess.Popen(command, shell=True, start_new_session=True, **streams)
        printed, deadline = "", time.monotonic() + 2 * lab.PATIENCE / 1000
        try:
            while process.poll() is None:
                assert time.monotonic() < deadline, f"{command} does not end:\n{printed}"
                time.sleep(0.1)
                printed += log.read()
                if address := lab.live_address(printed):
                    with build_opener(HTTPCookieProcessor).open(address) as response:
                        assert "login" not in response.url
                    return
                if "benchmarks/" in command and printed and "Traceback" not in printed:
                    return
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()
        printed += log.read()
    advice = re.search(r"needs the extra `\w+`.* run `(.*?)`", printed)
    if advice and process.returncode and advice[1] not in command:
        return execute(f"{advice[1]} && {command}")
    assert process.returncode == 0, f"{command}\n{printed}"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A student's home folder after the README's first line. The working folder is the clone."""
    home = tmp_path_factory.mktemp("home")
    settings = {"ServerApp": {"allow_root": True}, "LabApp": {"extension_manager": "readonly"}}
    (home / ".jupyter").mkdir()
    (home / ".jupyter" / "jupyter_config.json").write_text(json.dumps(settings))
    environment = {
        "HOME": str(home),
        "PATH": "/usr/bin:/bin",
        "BROWSER": "true",
        "PYTHONUNBUFFERED": "1",
        "PYTEST_ADDOPTS": "--collect-only -qq -n0",  # these tests are being run already
        "UV_CACHE_DIR": run("uv", "cache", "dir").strip(),
        "BANDIT_TEACH_PATH": "numpy",  # or each launch would start to compile every learner
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(clone(home / "clone"))
        project = Path("pyproject.toml")  # compiling all the bytecode takes longer than the rest
        project.write_bytes(project.read_bytes().replace(b"compile-bytecode = true", b""))
        for name in ("VIRTUAL_ENV", "PYTHONPATH", "CHROMIUM"):
            patch.delenv(name, raising=False)
        for name, value in environment.items():
            patch.setenv(name, value)
        execute(START)
        yield home


@pytest.mark.browser  # like the tests below, so that it stays before them
def test_the_readmes_line_installs_the_course_and_no_more(home):
    assert contents(home / "bandit-course") == contents(Path("notebooks"))
    installed = {path.name for path in Path(".venv/lib").glob("*/site-packages/*")}
    assert "numba" in installed
    assert not installed & {"playwright", "mypy", "river", "nbgrader"}


@pytest.mark.browser
def test_a_library_that_is_added_with_pip_survives_the_next_launch(home):
    execute('.uv/bin/uv run ipython -c "%pip install cycler"')  # a small part of matplotlib
    execute("bandit-teach --copy-only")
    execute('.uv/bin/uv run python -c "import cycler"')


# The website's own tests run its commands.
@pytest.mark.browser
@pytest.mark.parametrize("page", [p for p in PAGES if commands(p) and p != "website.md"])
def test_a_pages_commands_work_in_order(page, home):
    run(".uv/bin/uv", "sync", "--quiet")  # removes what earlier pages added
    for command in commands(page):
        if "--collect downloads" in command:
            Path("downloads").mkdir(exist_ok=True)
            shutil.copy(next(home.glob("bandit-homework/release/*/*.ipynb")), "downloads/ann.ipynb")
        if command != START:
            execute(command)
