"""Path patterns in the syntax of .gitignore."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

_PIECE = re.compile(r"\\.|\*+|\?|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|.", re.DOTALL)
_MEMBER = re.compile(r"(\[:\w+:\]|\\.|.)(?:-(\\.|.))?", re.DOTALL)
_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": r"\s",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9a-fA-F",
}


class _Pattern:
    def __init__(self, line: str) -> None:
        self.negated = line.startswith("!")
        line = line.removeprefix("!")
        self.folders_only = line.endswith("/")
        line = line.removesuffix("/")
        self.anchored = "/" in line
        self.glob = line.removeprefix("/")
        # Text that every match holds. Testing it first spares compiling most patterns.
        self.literal = max(re.split(r"\[.*\]|\\.|[*?/]", self.glob), key=len)

    @cached_property
    def regex(self) -> re.Pattern[str]:
        *folders, name = self.glob.split("/")
        source = "".join("(?:[^/]+/)*" if f == "**" else _translate(f) + "/" for f in folders)
        return re.compile(source + (".+" if name == "**" else _translate(name)), re.DOTALL)


class Patterns:
    """Paths are relative to the patterns' folder, with "/" between their parts."""

    def __init__(self, lines: Iterable[str]) -> None:
        trimmed = (re.sub(r"(?<!\\) +$", "", line) if line[-1:] == " " else line for line in lines)
        self._patterns = [_Pattern(line) for line in trimmed if line and line[0] != "#"][::-1]

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches this very path selects it; None if none does."""
        name = path.rpartition("/")[2]
        for pattern in self._patterns:
            if (
                pattern.literal in path
                and (is_folder or not pattern.folders_only)
                and pattern.regex.fullmatch(path if pattern.anchored else name)
            ):
                return not pattern.negated
        return None

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """Whether the path, or a folder above it, is selected."""
        parts = path.split("/")
        return any(
            self.verdict("/".join(parts[:count]), is_folder or count < len(parts))
            for count in range(1, len(parts) + 1)
        )


def _translate(glob: str) -> str:
    return "".join(map(_translate_piece, _PIECE.findall(glob)))


def _translate_piece(piece: str) -> str:
    if piece[0] == "*":
        return "[^/]*"
    if piece == "?":
        return "[^/]"
    if piece[0] != "[" or len(piece) < 3:
        return re.escape(piece[-1])
    negated = piece[1] in "!^"
    if len(piece) == 3 and negated:
        return "(?!)"
    members = ""
    for low, high in _MEMBER.findall(piece[1 + negated : -1]):
        members += _CLASSES.get(low) or re.escape(low[-1])
        if low not in _CLASSES and high[-1:] > low[-1]:
            members += "-" + re.escape(high[-1])
    return f"(?!/)[{'^' * negated}{members}]"
