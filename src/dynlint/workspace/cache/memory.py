"""What a workspace keeps from one run to the next."""

from __future__ import annotations

from dynlint.source.kept import KeptSources
from dynlint.workspace.cache.store import Store

_MOST_SPACES = 64


class MemoryStore(Store):
    """Stands in for the cache on disk, where there is none."""

    def __init__(self) -> None:
        super().__init__(None)
        self.enabled = True
        self._spaces: dict[str, dict[str, bytes]] = {}

    def get(self, space: str, key: str) -> bytes | None:
        return self._spaces.get(space, {}).get(key)

    def get_all(self, space: str) -> dict[str, bytes]:
        return dict(self._spaces.get(space, {}))

    def commit(self) -> None:
        changes, self._changes = self._changes, {}
        for space, entries in changes.items():
            merged = {**self._spaces.pop(space, {}), **entries}
            self._spaces[space] = {key: value for key, value in merged.items() if value}
        for space in list(self._spaces)[:-_MOST_SPACES]:
            del self._spaces[space]


class Memory:
    def __init__(self) -> None:
        self.sources = KeptSources()
        self.store = MemoryStore()
