"""Finds a logged line in the files at hand, which may lie under another prefix."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from dynlint.source.discover import walk
from dynlint.source.file import read_lines
from dynlint.triage.frames import LONGEST_CODE, Frame

_NAMESAKES_TRIED = 20
_DISTINCTIVE = 12
"""A shorter line, such as `else:`, says nothing about which file it is from."""


class Sources:
    def __init__(self, folder: str) -> None:
        self._folder = os.path.abspath(folder)
        self._lines = lru_cache(maxsize=16)(read_lines)

    def find(self, frame: Frame) -> Frame | None:
        """The same line in a local file. None unless the file bears the log out."""
        for path in self._candidates(frame.path):
            lines = self._lines(path)
            if row := _row_in(lines, frame):
                return Frame(path, row, frame.function, lines[row - 1].strip()[:LONGEST_CODE])
        return None

    def _candidates(self, logged: str) -> Iterator[str]:
        if not logged.endswith(".py"):
            return
        parts = os.path.normpath(logged).replace(os.sep, "/").split("/")
        # The checkout wins over the logged path, which may be an installed copy of it.
        ranked = sorted(
            ((_shared_parts(parts, path), path) for path in self._by_name.get(parts[-1], ())),
            key=lambda pair: -pair[0],
        )
        literal = os.path.normpath(os.path.join(self._folder, logged))
        # Opening a UNC path would contact the host that the log names.
        exists = not logged.startswith("//") and os.path.isfile(literal)
        if exists and "-packages/" not in logged:
            yield literal
        for shared, path in ranked[:_NAMESAKES_TRIED]:
            if shared > 1 or "-packages/" not in logged:
                yield path
        if exists:
            yield literal

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in walk(self._folder):
            found.setdefault(os.path.basename(path), []).append(path)
        return found


def _shared_parts(parts: Sequence[str], path: str) -> int:
    pairs = zip(reversed(parts), reversed(path.split(os.sep)), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(parts))


def _row_in(lines: Sequence[str], frame: Frame) -> int:
    """Where the frame's line is now, or 0."""
    if not frame.code:
        return frame.row if _is_in_function(lines, frame) else 0
    wanted = _squeezed(frame.code)
    if frame.row <= len(lines) and _squeezed(lines[frame.row - 1]) == wanted:
        return frame.row
    if len(wanted) < _DISTINCTIVE:
        return 0
    rows = [row for row, line in enumerate(lines, 1) if _squeezed(line) == wanted]
    return rows[0] if len(rows) == 1 else 0


def _squeezed(code: str) -> str:
    return "".join(code.strip()[:LONGEST_CODE].split())


def _is_in_function(lines: Sequence[str], frame: Frame) -> bool:
    if frame.row > len(lines) or not lines[frame.row - 1].strip():
        return False
    if not frame.function.isidentifier():  # a lambda, a comprehension, or not logged
        return True
    row = frame.row
    while row < len(lines) and lines[row - 1].lstrip().startswith("@"):
        row += 1
    depth = float("inf")
    for line in reversed(lines[:row]):
        code = line.lstrip()
        if code and not code.startswith(("#", ")")) and len(line) - len(code) < depth:
            if re.match(rf"(?:async )?def {frame.function}\b", code):
                return True
            depth = len(line) - len(code)
    return False
