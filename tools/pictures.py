"""Look at panels without JupyterLab: `python tools/pictures.py FOLDER "ucb_regret(T=100)" …`.

Each call is Python, with the panels, `bt` and `np` in scope. Its picture goes to FOLDER, and all
of them to FOLDER/all.png. The controls are plain HTML; tools/lab.py drives the real ones.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from drawing import renderer
from ipywidgets.embed import dependency_state
from PIL import Image

import bandit_teach as bt
from bandit_teach import panels
from bandit_teach.panels.kit.stills import still_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("calls", nargs="+")
    parser.add_argument("--width", type=int, default=900)
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    names = {name: getattr(panels, name) for name in panels.__all__}
    opened = [eval(call, names | {"bt": bt, "np": np, "panels": panels}) for call in options.calls]
    stills = [still_of(dependency_state(p, drop_defaults=False), p.model_id) for p in opened]
    with renderer(options.width, options.dark) as draw:
        pictures = [Image.open(io.BytesIO(draw(still).screenshot())) for still in stills]

    sheet, top = Image.new("RGB", (options.width, sum(each.height for each in pictures))), 0
    for number, (call, picture) in enumerate(zip(options.calls, pictures, strict=True), 1):
        picture.save(options.folder / f"{number}.png")
        print(options.folder / f"{number}.png", call)
        sheet.paste(picture, (0, top))
        top += picture.height
    sheet.save(options.folder / "all.png")


if __name__ == "__main__":
    main()
