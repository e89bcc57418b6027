"""Finds the Python files and notebooks below a folder."""

from __future__ import annotations

import os
from collections.abc import Callable

from dynlint.source.patterns import Patterns

_SUFFIXES = (".py", ".ipynb")
_SKIPPED_FOLDERS = frozenset(
    {"__pycache__", "__pypackages__", "dist-packages", "node_modules", "site-packages"}
)
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})

# Each ignore file, innermost first, with the length of its folder's path and a separator.
_Ignores = tuple[tuple[int, Patterns], ...]


def walk(
    folder: str,
    skip: Callable[[str, bool], bool] | None = None,
    on_error: Callable[[OSError], None] | None = None,
) -> list[str]:
    """Sorted paths of the files to lint. `folder` itself is walked even if git ignores it.

    `skip(path, is_folder)` leaves out more. Links to folders are not followed.
    """
    folder = os.path.abspath(folder)
    found = []
    pending = [(folder, _ignores_above(folder))]
    while pending:
        current, ignores = pending.pop()
        try:
            with os.scandir(current) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError as error:
            if on_error:
                on_error(error)
            continue
        if current != folder and not ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        if ".git" in entries:
            ignores = _read_ignores(current, os.path.join(".git", "info", "exclude"))
        if ".gitignore" in entries:
            ignores = _read_ignores(current, ".gitignore") + ignores
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            wanted = not _is_skipped_name(name) if is_folder else _is_source(entry)
            if not wanted or (ignores and _is_ignored(entry.path, is_folder, ignores)):
                continue
            if skip and skip(entry.path, is_folder):
                continue
            if is_folder:
                pending.append((entry.path, ignores))
            else:
                found.append(entry.path)
    return sorted(found)


def is_skipped_folder(path: str) -> bool:
    """Whether every walk leaves this folder out, whatever the settings."""
    marks = (os.path.join(path, mark) for mark in ENVIRONMENT_MARKS)
    return _is_skipped_name(os.path.basename(path)) or any(map(os.path.exists, marks))


def _is_skipped_name(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS


def _is_source(entry: os.DirEntry[str]) -> bool:
    # macOS leaves a binary "._name" beside each file that it copies to another file system.
    if not entry.name.lower().endswith(_SUFFIXES) or entry.name.startswith("._"):
        return False
    try:
        return entry.is_file()
    except OSError:
        return False


def _is_ignored(path: str, is_folder: bool, ignores: _Ignores) -> bool:
    for prefix, patterns in ignores:
        verdict = patterns.verdict(path[prefix:].replace(os.sep, "/"), is_folder)
        if verdict is not None:
            return verdict
    return False


def _ignores_above(folder: str) -> _Ignores:
    """The ignore files between the top of the git work tree and `folder`."""
    lineage = [folder]
    while not os.path.exists(os.path.join(lineage[-1], ".git")):
        parent = os.path.dirname(lineage[-1])
        if parent == lineage[-1]:
            return ()
        lineage.append(parent)
    ignores = _read_ignores(lineage[-1], os.path.join(".git", "info", "exclude"))
    for parent, child in zip(lineage[:0:-1], lineage[-2::-1], strict=True):
        ignores = _read_ignores(parent, ".gitignore") + ignores
        if _is_ignored(child, True, ignores):
            return ()  # Asked for although ignored, so the repository's patterns don't apply.
    return ignores


def _read_ignores(folder: str, name: str) -> _Ignores:
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return ()
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            patterns = Patterns(file.read().split("\n"))
    except OSError:
        return ()
    return ((len(os.path.join(folder, "")), patterns),) if patterns else ()
