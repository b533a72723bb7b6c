import sys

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


def test_one_string_is_not_a_list_of_texts():
    with pytest.raises(ValueError, match="list of strings"):
        minilm("a cat")
