import hashlib
import json
import os
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import requests

from bandit_teach import panels, queries
from bandit_teach.queries import logs as _logs
from bandit_teach.queries import simulated_users

CAST = os.environ.get("BANDIT_TEACH_CAST")


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_, **__):
        raise requests.ConnectionError

    monkeypatch.setattr(requests, "get", refuse)


@pytest.fixture
def cast(offline):
    if not CAST:
        pytest.skip("set BANDIT_TEACH_CAST to the CAsT files' folder")
    return queries.cast_log(CAST)


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder of two small files, which a loopback server offers in place of the real ones."""
    folder = tmp_path / "served"
    (folder / "2019").mkdir(parents=True)
    texts = {
        "2019/a.tsv": "1_1\tcafé\r\n1_2\ttea\r\n12_1\tmilk\r\n",
        "b.json": json.dumps([{"turn": [{"manual_rewritten_utterance": "jam"}]}]),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    hashes = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in texts.items()}
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        monkeypatch.setattr(_logs, "CAST_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(_logs, "CAST_FILES", hashes)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def test_the_sample_is_a_few_hundred_distinct_queries():
    log = queries.sample_log()
    assert 200 <= sum(map(len, log)) == len(queries.Pool(log).queries)
    assert min(map(len, log)) > 1
    assert "model-written" not in str(log)  # the file's notice is no query


def test_downloads_once_and_then_reads_the_cache(served, tmp_path):
    wanted = [["café", "tea"], ["milk"], ["jam"]]
    assert queries.cast_log(tmp_path / "cache") == wanted
    (served / "b.json").unlink()
    assert queries.cast_log(str(tmp_path / "cache")) == wanted


def test_a_changed_file_is_not_kept(served, tmp_path):
    (served / "b.json").write_text("[]")
    with pytest.raises(OSError, match="Could not get"):
        queries.cast_log(tmp_path / "cache")
    assert not (tmp_path / "cache/b.json").exists()


def test_without_a_network_it_says_what_to_fetch_and_where_to_put_it(offline, tmp_path):
    with pytest.raises(OSError) as caught:
        queries.cast_log(tmp_path)
    for name in _logs.CAST_FILES:
        assert f"/33846610b736da392efeab00e4c6f4519e0dacf1/{name}" in str(caught.value)
        assert str(tmp_path / name) in str(caught.value)


def test_without_pooch_it_points_to_the_sample(monkeypatch):
    monkeypatch.setitem(sys.modules, "pooch", None)
    with pytest.raises(ImportError, match=r"browser edition.*sample_log"):
        queries.cast_log()


def test_the_real_sessions(cast):
    years = cast[:50], cast[50:75], cast[75:]
    assert [len(year) for year in years] == [50, 25, 26]
    assert [sum(map(len, year)) for year in years] == [479, 216, 239]
    assert cast[0][0] == "What is throat cancer?"
    assert "garage door" in cast[50][1]  # rewritten to stand alone


def test_what_lesson_12_says_of_the_real_sessions(cast):
    offered = simulated_users.offers(queries.Pool(cast), "max-utility", 10, 500, 10, seed=0)
    mean = {
        name: simulated_users.earn(name, offered, 0.3, 0).mean()
        for name in simulated_users.CHOOSERS
    }
    assert min(mean["LinUCB"], mean["linear Thompson"]) > mean["most similar"]
    assert mean["closest spelling"] == pytest.approx(mean["LinUCB"], abs=0.02)


def test_with_the_real_model_the_baseline_is_not_beaten(cast):
    pytest.importorskip("onnxruntime", reason="needs the extra `embeddings`")
    offered = simulated_users.offers(
        queries.Pool(cast, queries.minilm), "max-utility", 10, 300, 10, seed=0
    )
    learnt, similar = (simulated_users.earn(c, offered, 0.3, 0) for c in ("LinUCB", "most similar"))
    assert np.mean(similar) > max(0.9, np.mean(learnt))


def test_a_panel_takes_the_real_sessions(cast):
    assert "throat cancer" in panels.growing_steps(log=cast).sentence
