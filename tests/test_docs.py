"""Every sample in the manual runs as printed, and every link leads somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from bandit_teach._cli import main

ROOT = Path(__file__).parent.parent
PAGES = {page: page.read_text("utf-8") for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
SAMPLES = {page: re.findall(r"^```python\n(.*?)^```", PAGES[page], re.M | re.S) for page in PAGES}


@pytest.mark.parametrize("page", sorted(filter(SAMPLES.get, PAGES)), ids=lambda page: page.name)
def test_a_pages_samples_run_in_order(page, tmp_path):
    script = tmp_path / "samples.py"
    script.write_text("\n".join(SAMPLES[page]), "utf-8")
    # A console takes Greek letters on Windows too, but a pipe there does so only in UTF-8 mode.
    command = [sys.executable, "-X", "utf8", script]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.S)
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / file).resolve() if file else page.resolve()
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_commands_in_a_sentence_name_what_exists(page, capsys):
    """They may hold words such as FOLDER. cli/test_manual_commands.py runs those in sh blocks."""
    prose = re.sub(r"```.*?```", "", PAGES[page], flags=re.S)
    programs = r"bandit-teach|\.uv/bin/uv|uv|python|pytest|python3|pip|jupyter|voila|nbgrader"
    for command in re.findall(rf"`((?:{programs})\s[^`]*)`", prose):
        program, *words = command.split()
        # The README's install has no such commands. The page on installing also covers pip.
        missing = program in ("pip", "jupyter", "voila", "nbgrader")
        assert not missing or page.name == "installing.md", f"write `uv run {command}`"
        for path in re.findall(r"\b(?:tests|tools|benchmarks)/[\w/.]+", command):
            assert (ROOT / path).exists(), command
        if program == "bandit-teach":
            with pytest.raises(SystemExit, match="0"):
                main([*(word for word in words[:2] if re.fullmatch("[a-z]+", word)), "--help"])
            usage = capsys.readouterr().out
            assert all(option in usage for option in re.findall(r"--[\w-]+", command)), command


def test_the_readme_lists_every_page():
    assert [
        p.name for p in ROOT.glob("docs/*.md") if f"docs/{p.name}" not in PAGES[ROOT / "README.md"]
    ] == []
