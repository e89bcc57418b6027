"""The best way from a root to each frame of interest."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator

from dynlint.infer.frame import Edge, Frame

Path = tuple[Edge, ...]
Test = Callable[[Frame], bool]


class Reach:
    def __init__(self) -> None:
        self._onward: dict[Frame, list[Edge]] = {}
        self._leads: dict[Frame, bool] = {}

    def paths_from(self, entry: Frame, is_wanted: Test) -> Iterator[tuple[Frame, Path]]:
        """Shortest first, but a path that is taken by default beats any that is not."""
        ordinary: deque[tuple[Frame, Path]] = deque([(entry, ())])
        gated: deque[tuple[Frame, Path]] = deque()
        visited: set[Frame] = set()
        while ordinary or gated:
            is_gated = not ordinary
            frame, path = (ordinary or gated).popleft()
            if frame in visited or not self._leads_on(frame, is_wanted):
                continue
            visited.add(frame)
            if is_wanted(frame):
                yield frame, path
            for edge in self._onward[frame]:
                (gated if is_gated or edge.gates else ordinary).append((edge.callee, (*path, edge)))

    def _leads_on(self, frame: Frame, is_wanted: Test) -> bool:
        if frame not in self._leads:
            self._leads[frame] = True  # a recursive call is kept rather than lost
            onward = self._onward[frame] = [
                e for e in frame.edges if self._leads_on(e.callee, is_wanted)
            ]
            self._leads[frame] = bool(onward) or is_wanted(frame)
        return self._leads[frame]
