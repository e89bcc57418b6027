"""What a workspace keeps from one run to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from dynlint.project.root import Project
from dynlint.source.kept import KeptSources
from dynlint.workspace.cache.store import Store

if TYPE_CHECKING:
    from dynlint.workspace.cache.ledger import Gist
    from dynlint.workspace.survey import Survey
    from dynlint.workspace.tasks import Task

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


class Acquaintances(NamedTuple):
    """What the last run learnt of a file that has unsaved text."""

    project: Project
    witnesses: tuple[str, ...] = ()
    """Other files whose analyses, between them, gave all that was found in it."""
    readers: tuple[str, ...] = ()
    """A few whose analyses ran its code."""
    is_complete: bool = False


class Memory:
    def __init__(self) -> None:
        self.sources = KeptSources()
        self.store = MemoryStore()
        """Also holds what depends on unsaved text, which is never written to disk."""
        self.plugins: dict[tuple[str, ...], object] = {}
        self.version = ""
        """Of the code that this process has loaded, which an upgrade does not change."""
        self.surveys: dict[Project, Survey] = {}
        self.acquaintances: dict[str, Acquaintances] = {}
        self.entries: dict[Task, Gist] = {}
        """Those of tables that drafts have met since the last whole check."""

    def is_acquainted(self, path: str) -> bool:
        return path in self.acquaintances and self.acquaintances[path].is_complete
