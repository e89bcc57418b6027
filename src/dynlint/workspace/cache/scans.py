"""Caches the scans of a file's bytes until the file changes, and the persistent memo."""

from __future__ import annotations

from collections.abc import Mapping

from dynlint.semantic.search.callers import Scan
from dynlint.semantic.search.imports import read_code
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.store import Store


class Scans:
    def __init__(
        self,
        store: Store,
        states: FileStates,
        root: str,
        version: str,
    ) -> None:
        self._store = store
        self._states = states
        self._space = f"words {digest(root)}/{version}"
        self._learnt = f"learnt/{version}"
        self._found: dict[tuple[Scan, str], frozenset[str]] = {}

    def scan(self, scan: Scan, path: str) -> frozenset[str]:
        if (scan, path) not in self._found:
            self._found[scan, path] = self._scan(scan, path)
        return self._found[scan, path]

    def recall(self, key: str) -> str | None:
        stored = self._store.get(self._learnt, digest(key))
        return None if stored is None else stored[1:].decode(errors="surrogatepass")

    def remember(self, learnt: Mapping[str, str]) -> None:
        """Stores nothing while any text is unsaved, since an answer may quote that text."""
        for key, answer in () if self._states.unsaved else learnt.items():
            self._store.put(self._learnt, digest(key), f"={answer}".encode(errors="surrogatepass"))

    def _scan(self, scan: Scan, path: str) -> frozenset[str]:
        key, stamp = f"{scan.__name__} {path}", self._states.stamp(path)
        row = (self._store.get(self._space, key) or b"").decode().split()
        if stamp.text and row[:1] == [stamp.text]:
            return frozenset(row[1:])
        words = scan(read_code(path))
        if self._states.is_settled(stamp):
            self._store.put(self._space, key, " ".join([stamp.text, *words]).encode())
        return words
