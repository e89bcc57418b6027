"""The best way from a root to each call of interest."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

from dynlint.infer.domain.conditions import switched_off
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.summary import Edge, Summary

Path = tuple[Edge, ...]
Called = Summary[Event]
Test = Callable[[Called], bool]


class Reach:
    def __init__(self, is_wanted: Test, is_foreign: Test) -> None:
        self._is_wanted = is_wanted
        self._is_foreign = is_foreign
        self._onward: dict[Called, list[Edge]] = {}
        self._leads: dict[Called, bool] = {}

    def paths_from(self, entry: Called) -> Iterator[tuple[Called, Path]]:
        """Shortest first, but a path that is taken by default beats any that is not.

        A library's function comes once for each of the user's lines that leads into it.
        """
        ordinary: deque[tuple[Called, Path, object]] = deque([(entry, (), None)])
        gated: deque[tuple[Called, Path, object]] = deque()
        visited: set[tuple[Called, object]] = set()
        while ordinary or gated:
            is_gated = not ordinary
            called, path, entry_call = (ordinary or gated).popleft()
            if (called, entry_call) in visited or not self._leads_on(called):
                continue
            visited.add((called, entry_call))
            if self._is_wanted(called):
                yield called, path
            for edge in self._onward[called]:
                user_call = (entry_call or edge.node) if self._is_foreign(edge.callee) else None
                queue = gated if is_gated or switched_off(edge.conditions) else ordinary
                queue.append((edge.callee, (*path, edge), user_call))

    def _leads_on(self, called: Called) -> bool:
        if called not in self._leads:
            onward = self._onward[called] = [e for e in called.edges if self._leads_on(e.callee)]
            self._leads[called] = bool(onward) or self._is_wanted(called)
        return self._leads[called]
