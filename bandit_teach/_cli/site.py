"""`bandit-teach site`: build the course as a static website."""

import argparse

from .._publish.site import build_site
from .options import folder


def main(arguments: list[str]) -> int:
    description = "Build the course as a static website. Needs npm."
    parser = argparse.ArgumentParser("bandit-teach site", description=description)
    parser.add_argument("output", nargs="?", type=folder, default="site", help="default: site")
    parser.add_argument("--dir", type=folder, help="publish your own lessons from this folder")
    options = parser.parse_args(arguments)
    build_site(options.output, options.dir)
    return 0
