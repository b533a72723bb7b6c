"""The pages' scripts and styles, bundled from web/ with the libraries that they use."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

from ..._support.shipped import PACKAGE
from ...panels.kit.view import SCRIPT
from .clients import PINS, WEB, npm, run

ENTRIES = ["lesson.js", "contents.js", "gallery.js", "worker.js", "lite.js", "page.css"]
MATHJAX = ["startup.js", "core.js", "input/tex.js", "output/chtml.js", "a11y/assistive-mml.js"]


def install_libraries(node: Path) -> None:
    node.mkdir()
    for name in ("package.json", "package-lock.json"):
        shutil.copy(PINS / name, node)
    npm("ci", "--no-audit", "--no-fund", "--ignore-scripts", folder=node)


def build_assets(static: Path, packages: Path, node: Path) -> str:
    """Return a version, which pages add to these files' addresses so that no old one is used."""
    source, kit = node / "source", PACKAGE / "panels" / "kit"
    shutil.copytree(WEB, source, dirs_exist_ok=True, ignore=shutil.ignore_patterns("pins"))
    shutil.copy(kit / "view.css", source)
    (source / "view.js").write_text(SCRIPT, encoding="utf-8")
    likenesses = (kit / "stills.css").read_text(encoding="utf-8")
    (source / "stills.css").write_text(f":where(.still-of) {{{likenesses}}}", encoding="utf-8")
    amd = (packages / "anywidget" / "nbextension" / "index.js").read_text(encoding="utf-8")
    module = f"let made; const define = (_, make) => (made = make);\n{amd}\nexport default made;"
    (source / "anywidget.js").write_text(module, encoding="utf-8")

    files = sorted([*source.iterdir(), *PINS.iterdir()], key=lambda file: file.name)
    version = sha256(b"".join(f.read_bytes() for f in files if f.is_file())).hexdigest()[:12]
    options = {"entryPoints": ENTRIES, "outdir": str(static), "bundle": True, "minify": True}
    options |= {"splitting": True, "format": "esm", "define": {"VERSION": f'"{version}"'}}
    run(["node", "--eval", f"require('esbuild').buildSync({json.dumps(options)})"], source)

    shutil.copy(packages / "plotly" / "package_data" / "plotly.min.js", static)
    mathjax, font = node / "node_modules/mathjax", node / "node_modules/@mathjax/mathjax-tex-font"
    for library, parts, target in (
        (mathjax, [*MATHJAX, "input/tex/extensions/*", "LICENSE"], static / "mathjax"),
        (font, ["chtml.js", "chtml/woff2/*"], static / "mathjax/fonts/mathjax-tex-font"),
    ):
        for file in (file for part in parts for file in library.glob(part)):
            copy = target / file.relative_to(library)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    return version
