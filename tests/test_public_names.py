"""Programs rely on the public names, arguments and defaults, so each release must keep them."""

import inspect
import json
from pathlib import Path

import pytest

import bandit_teach as bt
from bandit_teach import exercises, online, panels, queries

PROMISED = json.loads(Path(__file__).with_name("public_names.json").read_text(encoding="utf-8"))
MODULES = [bt, bt.bounds, bt.data, exercises, online, panels, queries]


def public():
    """Each public callable's arguments. A panel's starting values are its lesson's to choose."""
    return {
        f"{module.__name__}.{name}": [
            p.name if module is panels or p.default is p.empty else f"{p.name}={p.default!r}"
            for p in inspect.signature(value).parameters.values()
        ]
        for module in MODULES
        for name in getattr(module, "__all__", [n for n in dir(module) if not n.startswith("_")])
        if callable(value := getattr(module, name))
    }


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_the_public_names_are_those_promised(module):
    """To add a name or an argument, add it to the list. Never take one out."""

    def own(names):
        return {name: a for name, a in names.items() if name.rpartition(".")[0] == module.__name__}

    assert own(public()) == own(PROMISED) != {}
