"""What git ignores. Only git knows: it depends on what is tracked, and on the user's settings."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from dynlint.source import disk, git
from dynlint.source.decode import unify_line_ends
from dynlint.source.patterns import Patterns
from dynlint.source.refusal import Unreadable

_MAX_BYTES = 10 * 2**20
_LIST_IGNORED = ("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")


class Ignores(NamedTuple):
    """What is ignored in one folder, and below it."""

    listed: frozenset[str] | None = None
    """Git's answer. Without one, as in an unpacked archive, the ignore files are read."""
    files: tuple[tuple[str, Patterns], ...] = ()
    """Innermost first, each with its folder."""
    unanswered: str = ""
    """The checkout in which git gave no answer, if there is one."""

    @classmethod
    def around(cls, folder: str) -> Ignores:
        """What is ignored where a walk starts. If that folder is itself ignored, nothing is."""
        top = git.checkout_of(folder)
        if top is None:
            return cls()
        listed = _ask_git(folder, top)
        # Git fails when it is run below an ignored folder.
        if listed is None and folder != top and _ask_git(top, top) is not None:
            listed = frozenset()
        if listed is not None:
            return cls(frozenset() if folder in listed else listed)
        ignores = cls(unanswered=top)._with_file(top, os.path.join(".git", "info", "exclude"))
        lineage = [above for above in git.ancestors(folder) if len(above) >= len(top)]
        for parent, child in zip(lineage[:0:-1], lineage[-2::-1], strict=True):
            ignores = ignores._with_file(parent, ".gitignore")
            if ignores.holds(child, True):
                return cls()
        return ignores

    def entering(self, folder: str, has: Callable[[str], bool]) -> Ignores:
        is_read = self.listed is None and has(".gitignore")
        return self._with_file(folder, ".gitignore") if is_read else self

    def holds(self, path: str, is_folder: bool) -> bool:
        for folder, patterns in self.files:
            below = path[len(os.path.join(folder, "")) :].replace(os.sep, "/")
            if (verdict := patterns.verdict(below, is_folder)) is not None:
                return verdict
        return path in (self.listed or ())

    def _with_file(self, folder: str, name: str) -> Ignores:
        path = os.path.join(folder, name)
        try:
            text = disk.read(path, _MAX_BYTES).decode("utf-8-sig", "surrogateescape")
        except Unreadable:
            return self
        patterns = Patterns(unify_line_ends(text).split("\n"))
        return self._replace(files=((folder, patterns), *self.files))


def _ask_git(folder: str, top: str) -> frozenset[str] | None:
    """None if git is not installed, or will not read this repository."""
    try:
        listed = git.run(folder, top, *_LIST_IGNORED)
    except git.GitError:
        return None
    names = map(os.fsdecode, filter(None, listed.split(b"\0")))
    return frozenset(os.path.normpath(os.path.join(folder, name)) for name in names)
