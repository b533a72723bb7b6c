"""Where the package is, and the notebooks that come with it."""

from pathlib import Path

from .checks import InputError

PACKAGE = Path(__file__).parent.parent


def notebooks() -> list[Path]:
    """The numbered lessons, and the lecture."""
    in_wheel, in_checkout = PACKAGE / "_notebooks", PACKAGE.parent / "notebooks"
    return sorted((in_wheel if in_wheel.is_dir() else in_checkout).glob("*.ipynb"))


def lessons(folder: Path | None = None) -> list[Path]:
    """The numbered lessons, or their copies in `folder`."""
    originals = [path for path in notebooks() if path.name[:2].isdigit()]
    if folder is None:
        return originals
    copies = [folder / path.name for path in originals if (folder / path.name).is_file()]
    if not copies:
        raise InputError(f"{folder} has no lessons. It needs files such as {originals[0].name}.")
    return copies


def lesson(wanted: str) -> Path:
    """The notebook that is called 5, or 05, or lecture, or by its file's name."""
    for path in notebooks():
        number = path.stem.split("_")[0]
        if wanted in (number, number.removeprefix("0"), path.stem, path.name):
            return path
    last = int(lessons()[-1].name[:2])
    raise InputError(f"There is no lesson {wanted!r}. There are 0 to {last}, and lecture.")
