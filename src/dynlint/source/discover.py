"""Finds the Python files and notebooks below a folder."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection

from dynlint.source import disk
from dynlint.source.ignores import Ignores

SUFFIXES = (".py", ".ipynb")
_SKIPPED_FOLDERS = frozenset(
    {"__pycache__", "__pypackages__", "dist-packages", "node_modules", "site-packages"}
)
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})


def walk(
    folder: str,
    skip: Callable[[str, bool], bool] | None = None,
    on_error: Callable[[OSError], None] | None = None,
    on_guess: Callable[[str], None] | None = None,
    on_folder: Callable[[str, Collection[str]], None] | None = None,
) -> list[str]:
    """Sorted paths of the files to lint. `folder` itself is walked even if git ignores it.

    `skip(path, is_folder)` leaves out more. Links to folders are not followed.
    `on_guess` is told of a checkout where git gave no answer and `.gitignore` left something out.
    """
    folder = os.path.abspath(folder)
    found = []
    pending = [(folder, Ignores.around(folder))]
    while pending:
        current, ignores = pending.pop()
        try:
            entries = disk.entries(current)
        except OSError as error:
            if on_error:
                on_error(error)
            continue
        if current != folder and not ENVIRONMENT_MARKS.isdisjoint(entries):
            continue
        if on_folder:
            on_folder(current, entries)
        if current != folder and ".git" in entries:
            ignores = Ignores.around(current)
        ignores = ignores.entering(current, entries.__contains__)
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            wanted = not _is_skipped_name(name) if is_folder else _is_source(entry)
            if not wanted:
                continue
            if ignores.holds(entry.path, is_folder):
                if on_guess and ignores.unanswered:
                    on_guess(ignores.unanswered)
                continue
            if skip and skip(entry.path, is_folder):
                continue
            if is_folder:
                pending.append((entry.path, ignores))
            else:
                found.append(entry.path)
    return sorted(found)


def holds_source(folder: str) -> bool:
    """Whether any Python file or notebook lies below a folder, even one that walks leave out."""
    pending = [folder]
    while pending:
        with contextlib.suppress(OSError):
            entries = disk.entries(pending.pop()).values()
            if any(map(_is_source, entries)):
                return True
            pending += (each.path for each in entries if each.is_dir(follow_symlinks=False))
    return False


def is_skipped_folder(path: str) -> bool:
    """Whether every walk leaves this folder out, whatever the settings."""
    marks = (os.path.join(path, mark) for mark in ENVIRONMENT_MARKS)
    return _is_skipped_name(os.path.basename(path)) or any(map(disk.exists, marks))


def _is_skipped_name(name: str) -> bool:
    return name.startswith(".") or name in _SKIPPED_FOLDERS


def _is_source(entry: os.DirEntry[str] | disk.OverlaidEntry) -> bool:
    # macOS leaves a binary "._name" beside each file that it copies to another file system.
    if not entry.name.lower().endswith(SUFFIXES) or entry.name.startswith("._"):
        return False
    try:
        return entry.is_file()
    except OSError:
        return False
