"""Turns the paths that a user gives into the files to check."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.project.root import lies_in
from dynlint.project.settings import SettingsFinder
from dynlint.source import disk
from dynlint.source.discover import holds_source, walk


class Inputs(NamedTuple):
    files: list[str]
    folders: list[str]
    """The folders that were walked."""
    unlisted: dict[str, str]
    """Folders that could not be read, with the cause."""
    notices: Sequence[str] = ()


def expand(paths: Iterable[str], finder: SettingsFinder) -> Inputs:
    """Raises UsageError for a path that does not exist."""
    files: set[str] = set()
    folders: list[str] = []
    unlisted: dict[str, str] = {}
    notices: list[str] = []
    guessed: set[str] = set()

    def note(error: OSError) -> None:
        unlisted[error.filename] = error.strerror or str(error)

    for given in paths:
        path = absolute(given, finder.cwd)
        if not given or disk.kind(path) == "absent":
            raise UsageError(f"{given}: no such file or folder")
        is_folder = disk.is_folder(path)
        if _forces_excludes(path, finder) and finder.is_excluded(path, is_folder):
            # A hook names excluded files all the time, but nobody names a folder for nothing.
            notices += [f"{given} is excluded, so nothing in it was checked"] * is_folder
        elif finder.for_path(path).project.library_of(path):
            notices.append(f"{given} lies in a search path, so it was not checked")
        elif is_folder:
            folders.append(path)
            files.update(found := walk(path, finder.skips, note, on_guess=guessed.add))
            if not found and path not in unlisted:
                notices.append(_why_empty(given, path))
        else:
            files.add(path)
    notices += (
        f"git gave no answer in {top}, so files that match .gitignore were skipped even if tracked"
        for top in sorted(guessed)
    )
    return Inputs(sorted(files), folders, unlisted, notices)


def _why_empty(given: str, folder: str) -> str:
    if holds_source(folder):
        return f"no files were checked in {given}: all are excluded, ignored by git, or hidden"
    return f"no Python files or notebooks in {given}, so nothing was checked there"


def _forces_excludes(path: str, finder: SettingsFinder) -> bool:
    if "force-exclude" in finder.flags.values:
        return bool(finder.flags.values["force-exclude"])
    own = finder.for_file(path)
    # A nested checkout with no settings of its own is excluded by the one that the run is in.
    is_nested = not own.layers[0].path and lies_in(path, finder.cwd)
    return bool((finder.for_folder(finder.cwd) if is_nested else own).get("force-exclude"))


def absolute(path: str, cwd: str) -> str:
    """An absolute path. One that reaches `cwd` through a link in $PWD is spelt from `cwd`."""
    path = os.path.abspath(path)
    logical = (disk.variable("PWD") or cwd).rstrip(os.sep)
    if logical != cwd and (path + os.sep).startswith(logical + os.sep):
        return cwd + path[len(logical) :] if disk.real_path(logical) == cwd else path
    return path
