import math

import numpy as np
import pytest

from bandit_teach.queries.similarity import Embedded, TfIdf, letter_triples, stems, words


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("What's  <b>NEW</b> in 2021?", ["what", "s", "b", "new", "b", "in", "2021"]),
        ("Straße, cafe\u0301", ["strasse", "café"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("東京のhotel", ["東", "京", "の", "hotel"]),
        ("?! 🙂", []),
    ],
)
def test_words(text, wanted):
    assert words(text) == wanted


def test_a_plural_has_its_singulars_stem():
    one = "dog volcano puppy box horse glass church movie shoe key day bee"
    many = "dogs volcanoes puppies boxes horses glasses churches movies shoes keys days bees"
    assert stems(one) == stems(many)
    apart = "is i as a bass base plane plan rate rat"
    assert len(set(stems(apart))) == len(apart.split())


def test_letter_triples():
    assert letter_triples("a cat") == [" a ", " ca", "cat", "at "]


@pytest.mark.parametrize("seed", range(10))
def test_tfidf_agrees_with_dense_vectors(seed):
    rng = np.random.default_rng(seed)
    texts = [rng.choice(list("abcdef"), rng.integers(1, 6)).tolist() for _ in range(8)]
    query = [*rng.choice(list("abcdef"), 3).tolist(), "y", "z"]  # two words are unknown

    def vector(text):
        having = {word: sum(word in other for other in texts) for word in "abcdefyz"}
        v = [text.count(word) * (1 + math.log(9 / (1 + n))) for word, n in having.items()]
        return np.array(v) / math.hypot(*v)

    cosines = TfIdf([" ".join(text) for text in texts]).cosines(" ".join(query))
    assert cosines == pytest.approx([vector(text) @ vector(query) for text in texts])


def test_a_text_without_words_resembles_nothing():
    assert TfIdf(["a", "?"]).cosines("a").tolist() == [1, 0]
    assert TfIdf(["a", "?"]).cosines("?").tolist() == [0, 0]
    assert TfIdf(["!", "?"]).cosines("a").tolist() == [0, 0]


def test_any_embedding_gives_cosines():
    vectors = {"a": [3, 4], "b": [-2, 0], "zero": [0, 0], "new": [0, 5]}
    index = Embedded(["a", "b", "zero"], lambda texts: [vectors[text] for text in texts])
    assert index.cosines("a") == pytest.approx([1, -0.6, 0])
    assert index.cosines("new") == pytest.approx([0.8, 0, 0])


@pytest.mark.parametrize(
    ("embed", "message"),
    [
        (lambda texts: [1.0] * len(texts), "shape"),
        (lambda texts: [[1.0]], "shape"),
        (lambda texts: [[math.nan]] * len(texts), "NaN"),
        (lambda texts: texts, "one vector of finite numbers"),
        (lambda texts: np.eye(len(texts)), "same length"),
    ],
)
def test_a_bad_embedding(embed, message):
    with pytest.raises(ValueError, match=message):
        Embedded(["a", "b"], embed).cosines("c")
