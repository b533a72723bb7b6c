"""Checks on the reader's log and queries. Every query is kept, or its session is named."""

import warnings
from typing import Any

from .._support.checks import InputError, show

MAX_QUERIES, MAX_CHARACTERS, LONGEST_QUERY = 200_000, 10_000_000, 2000
Sessions = tuple[tuple[str, ...], ...]

_RULE = 'A log is a list of sessions, each a list of strings, like [["a", "b"], ["c"]]'
_GROUP = 'frame.groupby(frame["session"].ffill(), sort=False, dropna=False)["query"].agg(list)'
_READ = 'pd.read_csv(file, dtype=str, keep_default_na=False, na_values={"session": ""})'


def checked_log(log: Any, most: int = MAX_QUERIES) -> Sessions:
    """The sessions of a list, or of a dict or pandas Series whose keys are their ids."""
    if hasattr(log, "columns"):
        raise InputError(f"{_RULE}, not a table. Group its rows with {_GROUP}.")
    if not (_is_list(log) or isinstance(log, dict)):
        raise InputError(f"{_RULE}, not {show(log)}.")
    sessions, count, characters = [], 0, 0
    for key, session in log.items() if hasattr(log, "items") else enumerate(log, 1):
        name = f"session {show(key)}"
        if hasattr(session, "columns"):
            raise InputError(
                f'{_RULE}, but {name} is a table. Pass [frame["query"] for frame in frames].'
            )
        if not _is_list(session):
            raise InputError(f"{_RULE}, but {name} is {show(session)}.")
        if (count := count + len(session)) > most:
            raise InputError(f"This log is too long: the limit here is {most:,} queries.")
        sessions.append(tuple(_text(f"A query of {name}", query) for query in session))
        if (characters := characters + sum(map(len, sessions[-1]))) > MAX_CHARACTERS:
            raise InputError(f"This log is too long: the limit is {MAX_CHARACTERS:,} characters.")
    if hasattr(log, "groupby") and {*map(len, sessions)} == {1}:
        warnings.warn(
            f"Session {show(log.index[0])} has one query, and so has every other. If an id is "
            f"only on its session's first row, pandas has dropped the rest: use {_GROUP}.",
            stacklevel=3,
        )
    return tuple(sessions)


def checked_query(query: str) -> str:
    if not _text("The query", query).strip():
        raise InputError("The query is empty. Type a word or two.")
    return query


def _is_list(value: Any) -> bool:
    return not isinstance(value, str | bytes | dict | set) and hasattr(value, "__len__")


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(
            f"{name} must be text, not {show(value)}. If it comes from a file, pandas may have "
            f'taken a blank or a word such as "null" for a missing value: read it with {_READ}.'
        )
    if len(value) > LONGEST_QUERY:
        raise InputError(f"{name} is over {LONGEST_QUERY:,} characters long: {show(value)}.")
    return str(value)
