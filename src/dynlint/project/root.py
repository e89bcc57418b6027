"""Which files are known when a file is checked."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import NamedTuple

from dynlint.source.discover import ENVIRONMENT_MARKS, walk
from dynlint.source.ignores import ancestors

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
    source_roots: tuple[str, ...] = ()
    """More folders where the user's own code is imported from, such as a workspace's members."""
    search_paths: tuple[str, ...] = ()
    """Folders of installed packages, whose source is read but never reported in."""

    def library_of(self, path: str) -> str | None:
        """The search path that holds `path`, unless the user's own code lies nearer to it."""
        library = _innermost(path, self.search_paths)
        own = library and _innermost(path, (self.root, *self.source_roots))
        return None if library and own and len(own) >= len(library) else library


def find_project(path: str) -> Project:
    """The nearest marked folder that owns `path`, else its top package, else its own folder."""
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    root = _marked_root(folder)
    return _unmarked_project(folder) if root is None else Project(root)


def project_files(project: Project) -> list[str]:
    """The user's own files."""

    def skip(path: str, is_folder: bool) -> bool:
        return is_folder and (not project.recursive or project.library_of(path) is not None)

    return walk(project.root, skip)


def split_by_scope(files: Collection[str], project: Project) -> dict[Project, list[str]]:
    """Groups files by the tree that is searched for their callers and for Dynamo's flags.

    That is the project, except in a folder that it ignores: there it is the file's own package.
    """
    folders = {os.path.dirname(path) for path in files}
    reached = _reached_by_walk(folders, project)
    scopes = {
        folder: project if folder in reached else _unmarked_project(folder) for folder in folders
    }
    groups: dict[Project, list[str]] = {}
    for path in sorted(files):
        groups.setdefault(scopes[os.path.dirname(path)], []).append(path)
    return groups


def lies_in(path: str, folder: str) -> bool:
    """Whether `path` is `folder`, or is below it."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def path_from(path: str, folder: str) -> str:
    """With "/" separators. No relative path leads to another Windows drive, so that stays whole."""
    try:
        path = os.path.relpath(path, folder)
    except ValueError:
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")


def _innermost(path: str, folders: Collection[str]) -> str | None:
    return max((folder for folder in folders if lies_in(path, folder)), key=len, default=None)


def _reached_by_walk(folders: set[str], project: Project) -> set[str]:
    if not project.marked or folders == {project.root}:
        return folders
    on_the_way = {above for folder in folders for above in ancestors(folder)}
    reached = {project.root}

    def skip(path: str, is_folder: bool) -> bool:
        if path not in on_the_way:
            return True
        reached.add(path)
        return path not in parents

    parents = {os.path.dirname(folder) for folder in on_the_way}
    walk(project.root, skip)
    return reached


def _unmarked_project(folder: str) -> Project:
    package = _top_package(folder)
    return Project(package or folder, marked=False, recursive=package is not None)


def _marked_root(folder: str) -> str | None:
    for above in ancestors(folder):
        if holds_everything(above):
            return None
        if any(os.path.exists(os.path.join(above, marker)) for marker in _MARKERS):
            return above
        if _is_foreign(above):
            return None
    return None


def _top_package(folder: str) -> str | None:
    top, gap = None, 0
    for above in ancestors(folder):
        if holds_everything(above) or _is_foreign(above):
            break
        if os.path.isfile(os.path.join(above, "__init__.py")):
            top, gap = above, 0
        else:
            gap += 1
        if gap > _MAX_PACKAGE_GAP or not os.path.basename(above).isidentifier():
            break
    return top


def holds_everything(folder: str) -> bool:
    """A repository of dotfiles does not make a project of the whole home folder."""
    return folder in (os.path.dirname(folder), os.path.expanduser("~"))


def _is_foreign(folder: str) -> bool:
    """Whether what lies in `folder` is no part of the project around it."""
    name = os.path.basename(folder)
    return (
        name.startswith(".")
        or name in _INSTALL_FOLDERS
        or any(os.path.exists(os.path.join(folder, mark)) for mark in ENVIRONMENT_MARKS)
    )
