"""Check a built site before it is published: `python tools/check_site.py SITE`.

It opens the first lesson in Chrome, and fails unless Python starts and a slider moves the picture.
"""

import sys
from pathlib import Path

import lab
from hosting import hosted

LIVE = ".bt-panel:not(.still):not([inert]):has(.bt-view[data-drawn])"


def main(folder: str) -> None:
    site = Path(folder).resolve()
    # GitHub Pages serves a site below a path, so this does too.
    with hosted(site.parent) as (address, _), lab.browser() as page:
        page.goto(f"{address}{site.name}/")
        page.get_by_role("link", name="Start the course").click()
        page.locator(".bt-panel").first.scroll_into_view_if_needed()
        panel = page.locator(LIVE).filter(has=page.locator(".noUi-handle")).first
        before = lab.drawn_data(panel)
        with lab.redrawing(panel):
            panel.locator(".noUi-handle").first.press("ArrowRight")
        if lab.drawn_data(panel) == before:
            sys.exit("The slider moved, but the picture did not change.")
    print("The first lesson works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
