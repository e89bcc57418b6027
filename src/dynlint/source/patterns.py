"""Path patterns in the syntax of .gitignore."""

from __future__ import annotations

import contextlib
import re
import string
from collections.abc import Iterable

# pathspec reads the named classes of a bracket as plain letters.
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "punct": "(-.:-@^-`{-~!-'",
    "space": string.whitespace,
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class _Pattern:
    """Matches a path itself. To pathspec a pattern also matches all that lies below a match, so
    that `!a` would take back `b` for `a/b`, which git does not."""

    def __init__(self, line: str) -> None:
        from pathspec import GitIgnoreSpec

        self.negated = line.startswith("!")
        glob = re.sub(r"\[:(\w+):\]", lambda m: _CLASSES.get(m[1], ""), line.removeprefix("!"))
        self._folders_only = glob.endswith("/")
        glob = glob.removesuffix("/")
        self._depth = glob.removeprefix("/").count("/")
        self._any_depth = "/" not in glob or "**" in glob.split("/")
        self._name = GitIgnoreSpec.from_lines([f"/{glob.rpartition('/')[2]}"])
        self._path = GitIgnoreSpec.from_lines([glob]) if "/" in glob else None

    def matches(self, path: str, is_folder: bool) -> bool:
        return (
            (is_folder or not self._folders_only)
            and (self._any_depth or path.count("/") == self._depth)
            and self._name.match_file(path.rpartition("/")[2])
            and (self._path is None or self._path.match_file(path))
        )


class Patterns:
    """Paths are relative to the patterns' folder, with "/" between their parts."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns: list[_Pattern] = []
        for line in (re.sub(r"(?<!\\) +$", "", line) for line in lines):
            with contextlib.suppress(ValueError, re.error):  # To git, these match nothing.
                self._patterns[:0] = [_Pattern(line)] if line and line[0] != "#" else []

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the last pattern that matches this very path selects it; None if none does."""
        return next((not p.negated for p in self._patterns if p.matches(path, is_folder)), None)

    def covers(self, path: str, is_folder: bool = False) -> bool:
        """Whether the path, or a folder above it, is selected."""
        parts = path.split("/")
        return any(
            self.verdict("/".join(parts[:count]), is_folder or count < len(parts))
            for count in range(1, len(parts) + 1)
        )
