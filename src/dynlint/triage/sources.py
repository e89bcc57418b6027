"""Finds a logged line in the files at hand, which may lie under another prefix."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from dynlint.project.root import holds_everything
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
        literal = os.path.normpath(os.path.join(self._folder, logged))
        # Opening a UNC path would contact the host that the log names.
        exists = not logged.startswith("//") and os.path.isfile(literal)
        installed = "-packages/" in logged
        is_here = exists and not installed and literal.startswith(os.path.join(self._folder, ""))
        if is_here:
            yield literal
        parts = os.path.normpath(logged).replace(os.sep, "/").split("/")
        shared = {path: _shared_parts(parts, path) for path in self._namesakes(parts)}
        for path in sorted(shared, key=lambda path: -shared[path])[:_NAMESAKES_TRIED]:
            if shared[path] > 1 or not (installed or exists):
                yield path
        if exists and not is_here:  # last, as the checkout of it is what the user edits
            yield literal

    def _namesakes(self, parts: Sequence[str]) -> list[str]:
        if holds_everything(self._folder):
            # Too big to walk, so only the endings of the logged path are tried.
            endings = (os.path.join(self._folder, *parts[n:]) for n in range(len(parts)))
            return list(filter(os.path.isfile, endings))
        return self._by_name.get(parts[-1], [])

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
    return "".join(code.strip()[:LONGEST_CODE].split()).rstrip(":")  # draft_export adds one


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
