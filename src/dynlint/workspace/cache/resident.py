"""What a long-lived workspace, such as an editor's, keeps in memory from one run to the next."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from dynlint.project.root import Project
from dynlint.source.parse_cache import ParseCache
from dynlint.workspace.cache.store import Store

if TYPE_CHECKING:
    from dynlint.workspace.cache.index import IndexEntry
    from dynlint.workspace.callers.survey import Survey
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


class KnownCallers(NamedTuple):
    """What the last run found out about the callers of a file that is open in an editor."""

    project: Project
    covering: tuple[str, ...] = ()
    """Other files whose analyses, between them, gave all that was found in it."""
    readers: tuple[str, ...] = ()
    """A few of the files whose analyses ran its code."""
    is_complete: bool = False
    """Whether that run took in every caller."""


class ResidentState:
    def __init__(self) -> None:
        self.parse_cache = ParseCache()
        self.store = MemoryStore()
        """Also holds what depends on unsaved text, which is never written to disk."""
        self.plugins: dict[tuple[str, ...], object] = {}
        """The state of each set of plugins when this process loaded it."""
        self.version = ""
        """The version of the code that this process loaded, which an upgrade does not change."""
        self.surveys: dict[Project, Survey] = {}
        self.callers: dict[str, KnownCallers] = {}
        self.callees: dict[Task, IndexEntry] = {}
        """The functions in tables that drafts have met since the last whole check."""

    def knows_all_callers(self, path: str) -> bool:
        return path in self.callers and self.callers[path].is_complete
