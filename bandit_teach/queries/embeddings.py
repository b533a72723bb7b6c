"""Real sentence embeddings, from the extra `embeddings`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, MissingLibrary, show
from .._support.extras import missing_extra
from .._support.sources import not_downloaded

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ["tokenizer.json", "onnx/model_quantized.onnx"]
DIMENSIONS, MOST_TOKENS = 384, 256


def minilm(texts: Sequence[str]) -> Array:
    """A unit vector of 384 numbers for each text in a list, from all-MiniLM-L6-v2.

    It needs the extra `embeddings`, and reads the first 256 tokens of a text. The first call
    downloads 23 MB.

    Examples
    --------
    >>> from bandit_teach import queries
    >>> pool = queries.Pool(queries.sample_log(), embed=queries.minilm)
    >>> pool.similarities("my puppy is noisy").shape  # doctest: +SKIP
    (316,)
    """
    if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"texts must be a list of strings, not {show(texts)}.")
    tokenizer, network = _load()
    vectors = np.empty((len(texts), DIMENSIONS))
    # One at a time: in a batch, a quantised network's vectors would depend on the other texts.
    for row, text in enumerate(texts):
        ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        vectors[row] = network.run(None, inputs)[0][0].mean(axis=0)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def _load() -> tuple[Any, Any]:
    try:
        from huggingface_hub import constants, hf_hub_download
        from onnxruntime import InferenceSession
        from tokenizers import Tokenizer
    except ImportError as error:
        advice = missing_extra("embeddings", "queries.minilm")
        raise MissingLibrary(f"{advice} Until then, embed=None compares the words.") from error

    try:
        vocabulary, weights = (hf_hub_download(MODEL, file, revision=REVISION) for file in FILES)
    except Exception as error:  # its network errors have no base class in common
        url = f"{constants.ENDPOINT}/{MODEL}/resolve/{REVISION}/"
        folder = Path(constants.HF_HUB_CACHE, f"models--{MODEL.replace('/', '--')}", "snapshots")
        raise not_downloaded(error, url, FILES, folder / REVISION) from error
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    return tokenizer, InferenceSession(weights, providers=["CPUExecutionProvider"])
