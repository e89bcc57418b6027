"""Stores *probes* compactly: the looks at the disk that read no file's contents."""

from __future__ import annotations

from collections.abc import Iterable

from dynlint.source.disk import Look, Question

Packed = list[tuple[Question, str, str]]
"""Each question and answer, with all the paths that gave that answer joined."""


def pack(probes: Iterable[Look]) -> Packed:
    groups: dict[tuple[Question, str], list[str]] = {}
    for question, path, answer in probes:
        if "\0" not in path:  # No such path can ever exist.
            groups.setdefault((question, answer), []).append(path)
    return [(*key, "\0".join(sorted(paths))) for key, paths in sorted(groups.items())]


def unpack(packed: Packed) -> set[Look]:
    return {
        Look(question, path, answer)
        for question, answer, paths in packed
        for path in paths.split("\0")
    }
