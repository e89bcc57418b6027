"""Finds the project that a file belongs to, and the checkout around that project.

The project decides where imports are looked for, and which files may be callers. It is the nearest
folder with a marker such as `pyproject.toml` or `.git`. Code with no marker, such as an unpacked
archive or a loose script, gets its top package or its own folder.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from itertools import takewhile
from typing import NamedTuple

from dynlint.project.text import text_or_empty
from dynlint.source import disk
from dynlint.source.discover import ENVIRONMENT_MARKS, SUFFIXES, walk
from dynlint.source.git import ancestors, is_checkout

MARKERS = ("pyproject.toml", ".git", "dynlint.toml", ".dynlint.toml")
_SIGNS_OF_A_PROJECT = ("setup.py", "setup.cfg", "requirements.txt", "environment.yml")
_INSTALL_FOLDERS = frozenset({"site-packages", "dist-packages", "node_modules"})
# A package may hold folders with no `__init__.py`, but one far above is somebody else's.
_MAX_PACKAGE_GAP = 2


class Package(NamedTuple):
    """Where a name is imported from. With no name, `path` is as a folder on `sys.path`."""

    name: str
    path: str
    """A package's folder, or a module's file without its suffix."""
    is_library: bool = False


class Member(NamedTuple):
    """A folder of a checkout that has build files or settings of its own."""

    folder: str
    marked: bool
    """Whether it is the root of a project, as `find_project` sees it."""
    packages: tuple[Package, ...]
    """What its build files declare, and the folders of its dependencies on a path."""


class PathEdit(NamedTuple):
    """The folders that a file puts at each end of `sys.path`."""

    file: str
    first: tuple[str, ...]
    last: tuple[str, ...]


class Project(NamedTuple):
    root: str
    marked: bool = True
    """False if `root` is only a top package, or the folder of a loose script."""
    recursive: bool = True
    """False for a loose script, whose subfolders may hold anything."""
    source_roots: tuple[str, ...] = ()
    """More folders where the user's own code is imported from, as by an editable install."""
    search_paths: tuple[str, ...] = ()
    """Folders of installed packages, whose source is read but never reported in."""
    packages: tuple[Package, ...] = ()
    """What editable installs map by name."""
    members: tuple[Member, ...] = ()
    """Every project in the checkout. These and `path_edits` are filled in by the survey."""
    path_edits: tuple[PathEdit, ...] = ()

    def library_of(self, path: str) -> str | None:
        """The search path that holds `path`, unless the user's own code lies nearer to it."""
        mapped = [each.path for each in self.packages if each.is_library]
        library = _innermost(path.removesuffix(".py"), (*self.search_paths, *mapped))
        own = library and _innermost(path, (self.root, *self.source_roots))
        return None if library and own and len(own) >= len(library) else library


def find_project(path: str) -> Project:
    """The nearest marked folder that owns `path`, else its top package, else its own folder."""
    folder = path if disk.is_folder(path) else os.path.dirname(path)
    root = _marked_root(folder)
    return _unmarked_project(folder) if root is None else Project(root)


def checkout_around(project: Project, cwd: str) -> str:
    """The top of the tree whose projects may import one another: a git checkout with its
    submodules, a uv workspace or an unpacked archive, else the project alone."""
    if not project.marked:
        inside = takewhile(lambda f: not (is_shared(f) or is_foreign(f)), ancestors(project.root))
        return next((each for each in inside if is_unpacked_top(each, cwd)), project.root)
    top = project.root
    for above in ancestors(project.root):
        if holds_everything(above):
            break
        if is_checkout(top):
            is_outer = above != top and is_checkout(above)
            if is_outer and not disk.is_file(os.path.join(above, ".gitmodules")):
                break
        else:
            is_outer = is_checkout(above) or is_uv_workspace(above)
        top = above if is_outer else top
        if is_foreign(above):
            break
    return top


def is_unpacked_top(folder: str, cwd: str) -> bool:
    """Whether an unmarked folder has build files, or is the working folder and holds code."""
    if is_shared(folder):
        return False
    if folder == cwd and any(name.endswith(SUFFIXES) for name in disk.names(folder)):
        return True
    return any(disk.is_file(os.path.join(folder, name)) for name in _SIGNS_OF_A_PROJECT)


def project_files(
    project: Project, on_folder: Callable[[str, Collection[str]], None] | None = None
) -> list[str]:
    """The user's own files. `on_folder` is told the names in each folder on the way."""

    def skip(path: str, is_folder: bool) -> bool:
        return is_folder and (not project.recursive or project.library_of(path) is not None)

    return walk(project.root, skip, on_folder=on_folder)


def split_by_scope(files: Collection[str], project: Project) -> dict[Project, list[str]]:
    """Groups files by the tree that is searched for their callers and for Dynamo's flags.

    That is the project, except in a folder that it ignores: there it is the project that lies in
    that folder, or else the file's own package.
    """
    scopes: dict[str, Project] = {}
    pending = {project: {os.path.dirname(path) for path in files}}
    while pending:
        scope, folders = pending.popitem()
        reached = _reached_by_walk(folders, scope)
        scopes.update(dict.fromkeys(folders & reached, scope))
        for folder in folders - reached:
            inner = find_project(os.path.join(folder, "_"))
            if inner.marked and len(inner.root) > len(scope.root):
                pending.setdefault(project._replace(root=inner.root), set()).add(folder)
            else:
                scopes[folder] = _unmarked_project(folder)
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
    if not project.recursive or folders == {project.root}:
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


def is_uv_workspace(folder: str) -> bool:
    return "tool.uv.workspace" in text_or_empty(os.path.join(folder, "pyproject.toml"))


def _unmarked_project(folder: str) -> Project:
    package = _top_package(folder)
    return Project(package or folder, marked=False, recursive=package is not None)


def _marked_root(folder: str) -> str | None:
    for above in ancestors(folder):
        if holds_everything(above):
            return None
        if any(disk.exists(os.path.join(above, marker)) for marker in MARKERS):
            return above
        if is_foreign(above):
            return None
    return None


def _top_package(folder: str) -> str | None:
    top, gap = None, 0
    for above in ancestors(folder):
        if holds_everything(above) or is_foreign(above):
            break
        if disk.is_file(os.path.join(above, "__init__.py")):
            top, gap = above, 0
        else:
            gap += 1
        if gap > _MAX_PACKAGE_GAP or not os.path.basename(above).isidentifier():
            break
    return top


def holds_everything(folder: str) -> bool:
    """Whether a folder is the root of the file system or the home folder, which is no project."""
    return folder in (os.path.dirname(folder), os.path.expanduser("~"))


def is_shared(folder: str) -> bool:
    """Whether the folder holds unrelated things, as the home and temporary folders do."""
    is_install_folder = os.path.basename(folder) in _INSTALL_FOLDERS
    return holds_everything(folder) or is_install_folder or disk.is_sticky(folder)


def is_foreign(folder: str) -> bool:
    """Whether what lies in `folder` is no part of the project around it."""
    name = os.path.basename(folder)
    return (
        name.startswith(".")
        or name in _INSTALL_FOLDERS
        or any(disk.exists(os.path.join(folder, mark)) for mark in ENVIRONMENT_MARKS)
    )
