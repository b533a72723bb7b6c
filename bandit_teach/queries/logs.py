"""Two logs to start from: a model-written sample, and real sessions from TREC CAsT."""

import json
from importlib.resources import files
from pathlib import Path

from .._support.sources import download

CAST_URL = (
    "https://raw.githubusercontent.com/daltonj/treccastweb/"
    "33846610b736da392efeab00e4c6f4519e0dacf1/"
)
CAST_FILES = {
    "2019/data/evaluation/evaluation_topics_annotated_resolved_v1.0.tsv": (
        "d137a656a4644b38b573ae613f69420b5512d71cf0efc00a6d66fd773a4d4589"
    ),
    "2020/2020_manual_evaluation_topics_v1.0.json": (
        "d75c85bc316c4f8ffa9faff7ee8920450e4c22b5d5a969db42d647e6fd8ef29c"
    ),
    "2021/2021_manual_evaluation_topics_v1.0.json": (
        "928af52d98fa1708c3b1eca5c459bd96b031f41cedf5505c328ecbeba24947a8"
    ),
}


def sample_log() -> list[list[str]]:
    """A few hundred model-written queries, in sessions. No person typed them. It needs no network.

    Examples
    --------
    >>> sample_log()[0][:2]
    ['how hot is the planet mercury', 'how long is a day on mercury']
    """
    text = (files(__package__) / "sample_log.txt").read_text(encoding="utf-8")
    _notice, sessions = text.split("\n", 1)
    return [session.splitlines() for session in sessions.split("\n\n")]


def cast_log(folder: str | Path | None = None) -> list[list[str]]:
    """The 101 sessions of the TREC Conversational Assistance Track, 2019 to 2021 (MIT licence).

    Parameters
    ----------
    folder : str or Path, optional
        Files that it lacks are downloaded into it and checked. It defaults to the user's cache.

    Examples
    --------
    >>> cast_log()[0][0]  # doctest: +SKIP
    'What is throat cancer?'
    """
    log: list[list[str]] = []
    for path in download(CAST_URL, CAST_FILES, folder, "cast", "queries.sample_log()"):
        read = _read_tsv if path.suffix == ".tsv" else _read_json
        log += read(path.read_text(encoding="utf-8"))
    return log


def _read_tsv(text: str) -> list[list[str]]:
    sessions: dict[str, list[str]] = {}
    for line in text.splitlines():
        turn, query = line.split("\t")
        sessions.setdefault(turn.split("_")[0], []).append(query)
    return list(sessions.values())


def _read_json(text: str) -> list[list[str]]:
    topics = json.loads(text)
    return [[turn["manual_rewritten_utterance"] for turn in topic["turn"]] for topic in topics]
