"""Where real data comes from: plotly's bundled tables, and files downloaded on request."""

import gzip
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import numpy as np

from .arrays import Array
from .checks import MissingFile, MissingLibrary


def plotly_table(name: str) -> tuple[Array, Array]:
    """The header and rows, as text. plotly's own loader needs pandas, which a browser may lack."""
    packed = (files("plotly") / "package_data" / "datasets" / f"{name}.csv.gz").read_bytes()
    lines = gzip.decompress(packed).decode().splitlines()
    cells = np.loadtxt(lines, dtype=str, delimiter=",", quotechar='"')
    return cells[0], cells[1:]


def download(
    url: str, hashes: Mapping[str, str], folder: str | Path | None, name: str, instead: str
) -> list[Path]:
    """The files under `url`, checked by their SHA-256. Those that `folder` lacks are fetched.

    The default folder is `name` in the user's cache. `instead` is the call that needs no network.
    """
    try:
        import pooch
    except ImportError as error:
        raise MissingLibrary(
            "The real data is downloaded with pooch, which the browser edition lacks. "
            f"Use {instead} here, or install the course on your own computer."
        ) from error

    folder = pooch.os_cache("bandit-teach") / name if folder is None else folder
    store = pooch.create(folder, url, registry=dict(hashes))
    try:
        return [Path(store.fetch(file)) for file in hashes]
    except (OSError, ValueError) as error:  # pooch's ValueError is a wrong checksum
        raise not_downloaded(error, url, [*hashes], store.abspath) from error


def not_downloaded(error: Exception, url: str, files: list[str], folder: Path) -> OSError:
    steps = "".join(f"\n  {url}{file}\n    as {folder / file}" for file in files)
    return MissingFile(
        f"Could not get the data ({type(error).__name__}). "
        f"Fetch these files some other way, save them unchanged, and call this again:{steps}"
    )
