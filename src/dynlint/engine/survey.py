"""What can be learnt about every file of a project without parsing it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from dynlint.engine.cache_files import FileStates, digest
from dynlint.engine.cache_store import Store
from dynlint.index.imports import read_code, scan_imports
from dynlint.index.project import Project, find_project, project_files


class Survey(NamedTuple):
    imports: dict[str, str]
    """The `scan_imports` table of each file."""
    dynamo_flags: frozenset[str]
    removed: list[str]
    """Files that the cache knew, and that are now gone."""


def survey(
    scope: Project, store: Store, states: FileStates, version: str, overrides: Mapping[str, bytes]
) -> Survey:
    space = f"imports {digest(scope.root)}/{version}"
    stored = store.get_all(space)
    unsaved = [path for path in overrides if _is_unsaved(path, scope, states)]
    imports: dict[str, str] = {}
    flags: set[str] = set()
    for path in [*project_files(scope), *unsaved]:
        stamp = states.stamp(path)
        row = stored.pop(path, b"").decode().split("\0")
        if len(row) != 3 or row[0] != stamp.text or path in overrides:
            row = [stamp.text, *_scan(path, overrides.get(path))]
            if path not in overrides and states.is_settled(stamp):
                store.put(space, path, "\0".join(row).encode())
        imports[path] = row[2]
        if row[1] and _speaks_for(path, scope):
            flags.update(row[1].split())
    for path in stored:
        store.put(space, path, None)
    return Survey(imports, frozenset(flags), list(stored))


def _scan(path: str, data: bytes | None) -> tuple[str, str]:
    from dynlint.index import dynamo_config

    code = read_code(path, data)
    imports = scan_imports(code)
    may_set_flags = "torch" in imports and dynamo_config.may_set_flags(code)
    return " ".join(dynamo_config.flags_set_by(path, data) if may_set_flags else ()), imports


def _speaks_for(path: str, scope: Project) -> bool:
    """Flags set by a test, or by another project nested in this one, are their own affair."""
    from dynlint.index.dynamo_config import is_test_path

    owner = find_project(path)
    is_nested = owner.marked and len(owner.root) > len(scope.root)
    return not is_nested and not is_test_path(path, scope.root)


def _is_unsaved(path: str, scope: Project, states: FileStates) -> bool:
    return states.stamp(path).kind != "file" and find_project(path) == scope
