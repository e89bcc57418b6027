"""What can be found out about every file of a project without parsing it.

The search for callers needs each file's imports, and the resolver needs the project's build files
and its edits of `sys.path`. These come from scans of the files' bytes, which are cached by stamp.
"""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Container
from itertools import chain
from typing import NamedTuple

from dynlint.project.imports.manifests import MEMBER_MARKS, member_at
from dynlint.project.root import Member, PathEdit, Project, project_files
from dynlint.semantic.search.computed import CONFIG_SUFFIXES, may_choose_code
from dynlint.semantic.search.imports import read_code, scan_imports
from dynlint.semantic.search.path_edits import may_edit_path, path_edits
from dynlint.source import disk
from dynlint.source.file import is_notebook
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.store import Store

_KEY = "files"
_PROGRAM, _CHOOSER = "p", "c"
_MOST_CONFIGS_IN_A_FOLDER = 500
_Row = tuple[str, str, str, str]
"""A file's stamp, its imports, its marks, and its edits of `sys.path` as JSON."""


class Survey(NamedTuple):
    imports: dict[str, str]
    """The `scan_imports` table of each file."""
    removed: list[str]
    """Files that the cache knew, and that are now gone."""
    programs: set[str]
    """The files that Python may be asked to run, as opposed to the modules of a package."""
    choosers: set[str]
    """The files that may import by a computed name, or compile something."""
    configs: list[str]
    """The YAML, JSON and TOML files, except in a folder with so many that they must be data."""
    size: int
    """The bytes of all the Python files and notebooks."""
    members: tuple[Member, ...]
    path_edits: tuple[PathEdit, ...]


def survey(scope: Project, store: Store, states: FileStates, version: str) -> Survey:
    space = f"imports {digest(scope.root)}/{version}"
    stored = _load(store, space)
    imports: dict[str, str] = {}
    programs: set[str] = set()
    choosers: set[str] = set()
    configs: list[str] = []
    size = 0
    rescanned: dict[str, _Row] = {}
    members: list[Member] = []
    edits: list[PathEdit] = []

    def note_folder(folder: str, names: Collection[str]) -> None:
        found = [name for name in names if name.endswith(CONFIG_SUFFIXES)]
        if len(found) <= _MOST_CONFIGS_IN_A_FOLDER:
            configs.extend(os.path.join(folder, name) for name in found)
        marks = [mark for mark in MEMBER_MARKS if mark in names]
        # In a package, `setup.py` is only a module.
        if marks and (marks != ["setup.py"] or "__init__.py" not in names or folder == scope.root):
            members.append(member_at(folder, marks))

    for path in project_files(scope, note_folder):
        stamp, row = states.stamp(path), stored.get(path)
        if row is None or row[0] != stamp.text or not stamp.text:
            row = (stamp.text, *_scan(path, scope.root))
            if states.is_settled(stamp):
                rescanned[path] = row
        imports[path] = row[1]
        size += stamp.size
        if _PROGRAM in row[2]:
            programs.add(path)
        if _CHOOSER in row[2]:
            choosers.add(path)
        if row[3]:
            edits.append(PathEdit(path, *map(tuple, json.loads(row[3]))))
    removed = sorted(stored.keys() - imports.keys())
    if store.enabled and (rescanned or removed):
        rows = [(path, *row) for path, row in (stored | rescanned).items() if path in imports]
        store.put(space, _KEY, "\0".join(chain(*rows)).encode(errors="surrogatepass"))
    programs.update(path for path in imports if _is_outside_packages(path, imports))
    return Survey(
        imports, removed, programs, choosers, configs, size, tuple(sorted(members)), tuple(edits)
    )


def _load(store: Store, space: str) -> dict[str, _Row]:
    """The stored rows. Every run needs them all, so they are one value in the store."""
    fields = (store.get(space, _KEY) or b"").decode(errors="surrogatepass").split("\0")
    rows = zip(fields[1::5], fields[2::5], fields[3::5], fields[4::5], strict=False)
    return dict(zip(fields[::5], rows, strict=False))


def _scan(path: str, root: str) -> tuple[str, str, str]:
    code = read_code(path)
    imports = scan_imports(code)
    is_program = b"__main__" in code or path.endswith("__main__.py") or is_notebook(path)
    marks = _PROGRAM * (is_program or _is_unreadable(path, code)) + _CHOOSER * may_choose_code(code)
    edits = path_edits(path, code, root) if may_edit_path(code, imports) else ()
    return imports, marks, json.dumps(edits) if any(edits) else ""


def _is_unreadable(path: str, code: bytes) -> bool:
    """Whether a file cannot be read. Its imports are then unknown, so it counts as a program."""
    return not code and disk.kind(path) == "file"


def _is_outside_packages(path: str, files: Container[str]) -> bool:
    return f"{path.rpartition(os.sep)[0]}{os.sep}__init__.py" not in files
