"""Turns the paths that a user gives into the files to check."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.project.settings import SettingsFinder
from dynlint.source.discover import walk


class Inputs(NamedTuple):
    files: list[str]
    folders: list[str]
    """The folders that were walked."""
    unlisted: dict[str, str]
    """Folders that could not be read, with the cause."""


def expand(paths: Iterable[str], finder: SettingsFinder, stand_ins: Collection[str] = ()) -> Inputs:
    """`stand_ins` need not exist. Raises UsageError for another path that does not."""
    files: set[str] = set()
    folders: list[str] = []
    unlisted: dict[str, str] = {}

    def note(error: OSError) -> None:
        unlisted[error.filename] = error.strerror or str(error)

    for given in paths:
        path = absolute(given, finder.cwd)
        if path not in stand_ins and not (given and os.path.lexists(path)):
            raise UsageError(f"{given}: no such file or folder")
        is_folder = os.path.isdir(path)
        if _forces_excludes(path, finder) and finder.is_excluded(path, is_folder):
            continue
        if is_folder:
            folders.append(path)
            files.update(walk(path, finder.skips, note))
        else:
            files.add(path)
    own = [path for path in sorted(files) if not finder.for_file(path).project.library_of(path)]
    return Inputs(own, folders, unlisted)


def _forces_excludes(path: str, finder: SettingsFinder) -> bool:
    if "force-exclude" in finder.flags.values:
        return bool(finder.flags.values["force-exclude"])
    return bool(finder.for_file(path).get("force-exclude"))


def absolute(path: str, cwd: str) -> str:
    """A shell's $PWD may reach the working folder through a link, which `cwd` never does."""
    path = os.path.abspath(path)
    logical = os.environ.get("PWD", cwd).rstrip(os.sep)
    if logical != cwd and (path + os.sep).startswith(logical + os.sep):
        return cwd + path[len(logical) :] if os.path.realpath(logical) == cwd else path
    return path
