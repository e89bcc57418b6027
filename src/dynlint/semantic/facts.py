"""Answers about a module that are kept between analyses, each with the queries behind it.

An analysis that uses a kept answer never asks the module's outline, so its fingerprint would miss
that part of the file. Using an answer therefore logs the queries that it was worked out from.
"""

from __future__ import annotations

import ast
from typing import Any

_Key = tuple[str, ast.AST]


class LoggedFacts(dict[_Key, object]):
    """A fact's queries are those logged between the look-up that missed it and its store."""

    __slots__ = ("_log", "_missed", "_queries")

    def __init__(self, log: list[str]) -> None:
        self._log = log
        self._missed: dict[object, int] = {}
        self._queries: dict[object, frozenset[str]] = {}

    def __contains__(self, key: object) -> bool:
        if dict.__contains__(self, key):
            self._log += self._queries.get(key, ())
            return True
        self._missed[key] = len(self._log)
        return False

    def get(self, key: _Key, default: Any = None) -> Any:
        return dict.__getitem__(self, key) if self.__contains__(key) else default

    def __missing__(self, key: _Key) -> object:
        raise TypeError("ask whether a fact is known with `in` or `get`, which log its queries")

    def __setitem__(self, key: _Key, value: object) -> None:
        if asked := self._log[self._missed.pop(key, 0) :]:
            self._queries[key] = frozenset(asked)
        dict.__setitem__(self, key, value)
