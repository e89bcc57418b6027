"""Which files are known when a file is checked."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

_MARKERS = ("pyproject.toml", ".git", "dynlint.toml", ".dynlint.toml")
_INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages", "node_modules"})
# A package may hold folders with no `__init__.py`, but one far above is somebody else's.
_MAX_PACKAGE_GAP = 2


class Project(NamedTuple):
    root: str
    marked: bool = True
    """False if `root` is only a top package, or the folder of a loose script."""
    recursive: bool = True
    """False for a loose script, whose subfolders may hold anything."""


def find_project(path: str) -> Project:
    """The nearest marked folder that owns `path`, else its top package, else its own folder."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    root = _marked_root(folder)
    if root is not None:
        return Project(root)
    package = _top_package(folder)
    return Project(package or folder, marked=False, recursive=package is not None)


def ancestors(folder: str) -> Iterator[str]:
    """`folder`, then each folder above it."""
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return
        folder = parent


def _marked_root(folder: str) -> str | None:
    for above in ancestors(folder):
        if _holds_everything(above):
            return None
        if any(os.path.exists(os.path.join(above, marker)) for marker in _MARKERS):
            return above
        if _is_foreign(above):
            return None
    return None


def _top_package(folder: str) -> str | None:
    top, gap = None, 0
    for above in ancestors(folder):
        if _holds_everything(above) or _is_foreign(above):
            break
        if os.path.isfile(os.path.join(above, "__init__.py")):
            top, gap = above, 0
        else:
            gap += 1
        if gap > _MAX_PACKAGE_GAP or not os.path.basename(above).isidentifier():
            break
    return top


def _holds_everything(folder: str) -> bool:
    """A repository of dotfiles does not make a project of the whole home folder."""
    return folder in (os.path.dirname(folder), os.path.expanduser("~"))


def _is_foreign(folder: str) -> bool:
    """Whether what lies in `folder` is no part of the project around it."""
    name = os.path.basename(folder)
    return (
        name.startswith(".")
        or name in _INSTALL_FOLDERS
        or os.path.exists(os.path.join(folder, "pyvenv.cfg"))
    )
