"""The cosine between one text and many: by TF-IDF, or by any embedding."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, fits_in_memory, show

Embed = Callable[[list[str]], Array]
_WRITTEN_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


def checked_embed(embed: Embed | None) -> Embed | None:
    if embed is not None and not callable(embed):
        raise InputError(f"embed must be a function from texts to vectors, not {show(embed)}.")
    return embed


def plain(text: str) -> str:
    """Texts that differ only in case, spacing or Unicode form become equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words(text: str) -> list[str]:
    """In a script without spaces, each character counts as a word."""
    return "".join(map(_spaced, plain(text))).split()


@cache
def _spaced(character: str) -> str:
    if unicodedata.category(character)[0] not in "LMN":  # letters, their marks, and numbers
        return " "
    alone = unicodedata.name(character, "").startswith(_WRITTEN_WITHOUT_SPACES)
    return f" {character} " if alone else character


def stems(text: str) -> list[str]:
    """The words, cut so that a regular English plural equals its singular."""
    return [*map(_stem, words(text))]


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    # dogs → dog; volcanoes → volcano; horses, horse → hors; puppies → puppy; "is" and "bass" stay
    word = re.sub(r"(?<=..[^s])s$", "", word)
    return re.sub(r"(?<=..)ie$", "y", re.sub(r"(?<=.(?:.[osxz]|ch|sh))e$", "", word))


def letter_triples(text: str) -> list[str]:
    """Unlike whole words, these let "train" resemble "training"."""
    return [f" {word} "[i : i + 3] for word in words(text) for i in range(len(word))]


class TfIdf:
    """A term weighs its count × (1 + ln((1 + texts) / (1 + texts that have it))).

    Each term lists the texts that have it, so memory and a look-up are linear in the texts.
    """

    def __init__(self, texts: Sequence[str], terms: Callable[[str], list[str]] = stems) -> None:
        self._terms, self._size = terms, len(texts)
        self._column: dict[str, int] = {}
        lengths, columns = [], []
        counts: list[int] = []
        for text in texts:
            bag = Counter(terms(text))
            lengths.append(len(bag))
            columns += [self._column.setdefault(term, len(self._column)) for term in bag]
            counts += bag.values()
        rows, terms_used = np.repeat(np.arange(len(texts)), lengths), np.array(columns, dtype=int)
        # One column more, in no text, stands for every unknown term.
        document_frequency = np.bincount(terms_used, minlength=len(self._column) + 1)
        self._idf = 1 + np.log((1 + len(texts)) / (1 + document_frequency))
        values = np.array(counts) * self._idf[terms_used]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        by_term = np.argsort(terms_used, kind="stable")
        self._rows, self._values = rows[by_term], values[by_term]
        self._edges = np.append(0, document_frequency.cumsum()).tolist()

    def having(self, term: str) -> Array:
        """The places of the texts that have the term."""
        column = self._column.get(term, len(self._column))
        return self._rows[slice(*self._edges[column : column + 2])]

    def cosines(self, text: str) -> Array:
        bag, cosines = Counter(self._terms(text)), np.zeros(self._size)
        columns = [self._column.get(term, len(self._column)) for term in bag]
        vector = _unit(np.array(list(bag.values())) * self._idf[columns])
        for column, weight in zip(columns, vector, strict=True):
            entries = slice(*self._edges[column : column + 2])
            cosines[self._rows[entries]] += weight * self._values[entries]
        return cosines


class Embedded:
    """The same, on the vectors that `embed` gives."""

    def __init__(self, texts: Sequence[str], embed: Embed) -> None:
        self._embed, self._row = embed, {text: row for row, text in enumerate(texts)}
        fits_in_memory("Embedding this log", len(texts) * self._encode(texts[:1]).size)
        self._vectors = self._encode(texts)

    def cosines(self, text: str) -> Array:
        vector = self._vectors[self._row[text]] if text in self._row else self._encode([text])[0]
        if len(vector) != self._vectors.shape[1]:
            raise InputError(
                f"embed gave {len(vector)} numbers for {show(text)} but {self._vectors.shape[1]} "
                "for each query of the log. Every vector must have the same length."
            )
        return self._vectors @ vector

    def _encode(self, texts: Sequence[str]) -> Array:
        given = self._embed(list(texts))
        rule = f"embed must give one vector of finite numbers for each text ({len(texts):,} here)"
        try:
            vectors = np.asarray(given, dtype=float)
        except (TypeError, ValueError):
            raise InputError(f"{rule}, not {show(given)}.") from None
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise InputError(f"{rule}, not an array of shape {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise InputError(f"{rule}, but it gave NaN or infinity.")
        return _unit(vectors)


def _unit(vectors: Array) -> Array:
    """Zero stays zero, and so resembles nothing."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
