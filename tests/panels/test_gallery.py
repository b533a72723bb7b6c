import base64
import json
from html.parser import HTMLParser

import pytest

from bandit_teach import panels
from bandit_teach._support import shipped
from bandit_teach.panels import catalogue
from bandit_teach.panels.catalogue import Gallery, gallery


def names(words):
    return [entry.name for entry in gallery(words)]


def test_every_panel_is_listed_once_with_its_question_and_picture():
    with_controls = set(dir(panels)) - {"compare", "gallery", "kit", "save", "sweep"}
    assert sorted(names("")) == sorted(with_controls)
    for entry in gallery():
        assert getattr(panels, entry.name).__doc__.startswith(entry.question)
        assert base64.b64decode(entry.picture).startswith(b"\x89PNG")


def test_every_call_needs_only_the_import():
    class Arguments:
        def __getattr__(self, name):
            return lambda **start: start.keys() <= getattr(panels, name).controls.keys()

    assert all(eval(entry.call, {"panels": Arguments()}) for entry in gallery())


@pytest.mark.parametrize(
    ("words", "found", "not_found"),
    [
        ("THOMPSON", "wrong_prior", "ucb_steps"),
        ("ucb_steps", "ucb_steps", "exp3_steps"),
        ("epsilon-greedy", "ten_armed_testbed", "ucb_steps"),
        ("lambda", "leader_two_losses", "ucb_steps"),
        ("lower bounds", "hardest_gap", "exp3_steps"),
        ("lesson 1", "hedge_steps", "filter_steps"),
        ("ellipse LinUCB", "lin_ucb_steps", "linucb_steps"),
    ],
)
def test_words_find_panels(words, found, not_found):
    assert found in names(words)
    assert not_found not in names(words)


def test_no_match_and_bad_words_say_what_to_do():
    assert "panels.gallery() lists them all" in gallery("zebra")._repr_html_()
    with pytest.raises(ValueError, match="must be text"):
        gallery(["UCB"])


def test_names_that_look_alike_point_to_each_other():
    notes = {entry.name: entry.note for entry in gallery() if entry.note}
    assert notes.keys() == {"linucb_steps", "lin_ucb_steps"}
    assert "lin_ucb_steps, which is in lesson 18" in notes["linucb_steps"]


def test_text_stays_text():
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    text = dict.fromkeys(set(catalogue.Entry._fields) - {"picture"}, '"><u>')
    parser.feed(Gallery([gallery("ucb_steps")[0]._replace(**text)])._repr_html_())
    assert "img" in tags
    assert "u" not in tags


def test_the_browser_edition_lists_the_same_panels_with_no_notebooks(tmp_path, monkeypatch):
    expected = [entry._replace(picture="") for entry in gallery()]
    (tmp_path / "gallery.json").write_text(json.dumps(expected))
    monkeypatch.setattr(catalogue, "LISTING", tmp_path / "gallery.json")
    monkeypatch.setattr(shipped, "lessons", list)
    assert catalogue.entries.__wrapped__() == expected
