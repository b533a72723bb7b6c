import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from bandit_teach.queries import Pool, minilm
from bandit_teach.queries import embeddings as _minilm


@pytest.fixture
def extra():
    for module in ("huggingface_hub", "onnxruntime", "tokenizers"):
        pytest.importorskip(module, reason="needs the extra `embeddings`")


def test_the_real_model_finds_meaning_without_shared_words(extra):
    log = [["how to train for a marathon", "teaching puppies obedience", "cheap flights"]]
    assert Pool(log).similarities("how to train a dog").argmax() == 0
    assert Pool(log, minilm).similarities("how to train a dog").argmax() == 1


def test_a_vector_has_length_one_and_does_not_depend_on_its_company(extra):
    vectors = minilm(["a cat", "", "東京", "word " * 1000])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(4))
    assert vectors[0] == pytest.approx(minilm(["a cat"])[0])


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    _minilm._load.cache_clear()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ImportError, match=r"extra `embeddings`.*embeddings"):
        minilm(["a cat"])


def test_offline_it_says_what_to_fetch_and_finds_the_files_there(extra, monkeypatch, tmp_path):
    from huggingface_hub import constants, hf_hub_download

    expected = minilm(["a cat"])
    files = [hf_hub_download(_minilm.MODEL, f, revision=_minilm.REVISION) for f in _minilm.FILES]
    _minilm._load.cache_clear()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match="Fetch these files some other way") as refusal:
        minilm(["a cat"])
    for file, target in zip(files, re.findall("    as (.*)", str(refusal.value)), strict=True):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
    assert minilm(["a cat"]) == pytest.approx(expected)


def test_one_string_is_not_a_list_of_texts():
    with pytest.raises(ValueError, match="list of strings"):
        minilm("a cat")
