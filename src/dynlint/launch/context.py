"""Where a program runs: its folder, its environment, and the files that may be read for it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dynlint.launch import data
from dynlint.launch.outcomes import NotUnderstood, Refused, Unknown
from dynlint.project.root import lies_in, path_from
from dynlint.source import disk
from dynlint.source.refusal import Unreadable


@dataclass(frozen=True)
class Context:
    root: str
    """The project's folder."""
    folder: str
    """The working folder, where relative paths start."""
    variables: Mapping[str, object] = field(default_factory=dict)
    """The environment variables that are set."""
    argv: Sequence[str] | None = None
    """The command's `sys.argv`, or None if the user gave no command."""
    also_readable: Sequence[str] = ()
    """Folders outside the project whose data files may be read, such as installed packages."""

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, path))

    def read(self, path: str) -> bytes:
        """The bytes of a data file that lies in the project, or that the command names."""
        path = self.absolute(path)
        shown = path_from(path, self.root)
        if not disk.is_file(path):
            raise NotUnderstood(f"{shown} isn't there; put a copy of {shown} in place")
        if not self._may_read(path):
            raise NotUnderstood(f"{shown} lies outside the project; name it in the command")
        try:
            return disk.read(path, data.MAX_BYTES)
        except Unreadable as error:
            raise NotUnderstood(f"{shown} can't be read: {error}") from None

    def text(self, path: str) -> str:
        return data.decode(self.read(path), path_from(self.absolute(path), self.root))

    def load(self, path: str, form: data.Format) -> object:
        return data.load(self.read(path), form, path_from(self.absolute(path), self.root))

    def missing(self, name: str) -> Unknown:
        """The value of a required option that isn't given. Only a whole command can be refused."""
        if self.argv is not None:
            raise Refused(f"{name} is required")
        return Unknown(f"{name} is required; give the program's line with --command")

    def _may_read(self, path: str) -> bool:
        real = disk.real_path(path)
        if any(lies_in(real, disk.real_path(top)) for top in (self.root, *self.also_readable)):
            return True
        words = [*(self.argv or ())[1:], *self.variables.values()]
        named = (word.rpartition("=")[2].lstrip("@") for word in words if isinstance(word, str))
        folders = {self.absolute(name) for name in named if name}
        # A word such as "." or "/" names a folder around the project, and no data in particular.
        return any(lies_in(path, top) and not lies_in(self.root, top) for top in folders)
