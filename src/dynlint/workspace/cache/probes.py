"""*Probes* are the looks at the disk that read no file's contents, such as at an absent module.

One analysis can take tens of thousands, so they are kept as sets of paths, grouped by their answer.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dynlint.source.disk import Look, Question

Packed = list[tuple[Question, str, str]]
"""Each question and answer, with all the paths that gave that answer joined."""


class Probes:
    def __init__(self, packed: Packed | None = None) -> None:
        self._paths: dict[tuple[Question, str], set[str]] = {}
        self.update(packed or [])

    @classmethod
    def of(cls, looks: Iterable[Look]) -> Probes:
        probes = cls()
        for question, path, answer in looks:
            if "\0" not in path:  # No such path can ever exist.
                probes.add(question, path, answer)
        return probes

    def add(self, question: Question, path: str, answer: str) -> None:
        self._paths.setdefault((question, answer), set()).add(path)

    def update(self, packed: Packed) -> None:
        for question, answer, paths in packed:
            self._paths.setdefault((question, answer), set()).update(paths.split("\0"))

    def lacking(self, packed: Packed) -> Iterator[tuple[Question, str, str]]:
        """The question, path and answer of each probe in `packed` that is not among these."""
        for question, answer, paths in packed:
            for path in set(paths.split("\0")) - self._paths.get((question, answer), set()):
                yield question, path, answer

    def pack(self) -> Packed:
        return [(*key, "\0".join(paths)) for key, paths in self._paths.items()]
