"""Finds the torch releases that a project targets, from its files or its environment."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from dynlint.core.errors import UsageError
from dynlint.core.targets import RELEASES, Release, Target
from dynlint.project.imports.installed import torch_version
from dynlint.project.pins import declarations, environments
from dynlint.project.pins.declarations import Declared
from dynlint.project.pins.specifiers import admitted, beyond_tables
from dynlint.project.root import is_shared, is_uv_workspace, path_from
from dynlint.source import disk
from dynlint.source.git import ancestors, is_checkout

INSTALLED = "the installed torch"

_Reader = Callable[[str], list[Declared]]

_Kinds = tuple[tuple[str, _Reader], ...]

_LOCKS: _Kinds = (
    ("uv.lock", declarations.in_lock),
    ("poetry.lock", declarations.in_lock),
    ("pdm.lock", declarations.in_lock),
    ("pylock.toml", declarations.in_lock),
    ("pylock.*.toml", declarations.in_lock),
    ("pipfile.lock", environments.in_pipfile_lock),
    ("pixi.lock", environments.in_archive_list),
    ("*conda*lock*", environments.in_archive_list),
)
_OVERRIDES: _Kinds = (
    ("uv.toml", declarations.in_overrides),
    ("pyproject.toml", declarations.in_overrides),
)
_MANIFESTS: _Kinds = (
    ("pyproject.toml", declarations.in_pyproject),
    ("requirements.txt", declarations.in_requirements),
    ("requirements?*.txt", declarations.in_requirements),
    ("requirements/*.txt", declarations.in_requirements),
    ("setup.cfg", declarations.in_setup_cfg),
    ("setup.py", declarations.in_setup_py),
)
# These describe the environment that a project is run in, and so narrow what it merely allows.
_ENVIRONMENTS: _Kinds = (
    ("uv.toml", declarations.in_uv_constraints),
    ("pyproject.toml", declarations.in_uv_constraints),
    ("pipfile", environments.in_pipfile),
    ("pixi.toml", environments.in_pixi),
    ("pyproject.toml", environments.in_pixi),
    ("environment.y*ml", environments.in_conda_environment),
    ("env*.y*ml", environments.in_conda_environment),
    ("conda*.y*ml", environments.in_conda_environment),
    ("*[-_]env*.y*ml", environments.in_conda_environment),
    ("requirements*.in", declarations.in_requirements),
    ("constraints*.txt", declarations.in_requirements),
)
_LEVELS_OUTSIDE_GIT = 3


def detect_target(root: str, installed: Sequence[str] = ()) -> Target:
    """Every release if nothing is declared, or `installed` in those folders of packages.

    A file that can't be understood is named, not fatal.
    """
    listings = {folder: _names(folder) for folder in _folders(root)}
    # uv takes overrides only from the top of a workspace.
    top = next(filter(is_uv_workspace, listings), root)
    remarks: list[str] = []
    sources: tuple[Callable[[], Target | None], ...] = (
        lambda: (
            _first(_LOCKS, listings, root, remarks)
            or _first(_OVERRIDES, {top: listings[top]}, root, remarks)
            or _first(_MANIFESTS, listings, root, remarks)
        ),
        lambda: _first(_ENVIRONMENTS, listings, root, remarks),
        lambda: _installed(installed, remarks),
    )
    target: Target | None = None
    for source in sources:
        before = len(remarks)
        if (found := source()) is None:
            continue
        allowed = target.releases if target else RELEASES
        narrowed = tuple(release for release in found.releases if release in allowed)
        if narrowed and (target is None or narrowed != allowed):
            origins = [target.origin] if target else []
            target = Target(narrowed, " and ".join([*origins, found.origin]))
        elif not narrowed:
            del remarks[before:]
        if target and len(target.releases) == 1:
            break
    if target is None:
        return Target(RELEASES, "; ".join(dict.fromkeys(remarks))) if remarks else Target()
    return Target(target.releases, "; ".join(dict.fromkeys([f"from {target.origin}", *remarks])))


def _first(
    kinds: _Kinds, listings: Mapping[str, list[str]], root: str, remarks: list[str]
) -> Target | None:
    for folder, names in listings.items():
        for pattern, reader in kinds:
            found: dict[str, frozenset[Release]] = {}
            for name in (name for name in names if fnmatchcase(name.lower(), pattern)):
                path = os.path.normpath(os.path.join(folder, name))
                shown = path_from(path, root)
                try:
                    if declared := reader(path):
                        found[shown] = _releases(declared, path)
                        remarks += filter(
                            None, (beyond_tables(each.specifier) for each in declared)
                        )
                except UsageError as error:
                    remarks.append(str(error).replace(path, shown))
            if found:
                return Target(tuple(sorted(frozenset().union(*found.values()))), ", ".join(found))
    return None


def _installed(folders: Sequence[str], remarks: list[str]) -> Target | None:
    release = re.match(r"\d{1,4}\.\d{1,4}", torch_version(folders) or "")
    if release is None:
        return None
    if not (releases := admitted(release[0])):
        remarks.append(f"the installed torch, {release[0]}, is older than torch.compile")
        return None
    remarks += filter(None, [beyond_tables(release[0])])
    return Target(tuple(releases), INSTALLED)


def _releases(declared: Sequence[Declared], path: str) -> frozenset[Release]:
    required: list[frozenset[Release]] = []
    alternatives: list[frozenset[Release]] = []
    for specifier, optional in declared:
        try:
            (alternatives if optional else required).append(admitted(specifier))
        except ValueError:
            raise UsageError(f"{path}: {specifier!r} is not a version specifier") from None
    if alternatives:
        required.append(frozenset().union(*alternatives))
    releases = frozenset.intersection(*required) or frozenset().union(*required)
    if not releases:
        raise UsageError(f"{path}: torch {declared[0].specifier} is older than torch.compile")
    return releases


def _folders(root: str) -> Iterator[str]:
    """`root`, then the folders above it that are still the same checkout."""
    lineage = list(ancestors(root))
    tops = (n for n, folder in enumerate(lineage) if is_checkout(folder))
    own_manifest = disk.exists(os.path.join(root, "pyproject.toml"))
    yield root
    for folder in lineage[1 : 1 + next(tops, 0 if own_manifest else _LEVELS_OUTSIDE_GIT)]:
        if is_shared(folder):
            return
        yield folder


def _names(folder: str) -> list[str]:
    names = disk.names(folder)
    if "requirements" in names:
        names += [
            f"requirements/{name}" for name in disk.names(os.path.join(folder, "requirements"))
        ]
    endings = (".lock", ".toml", ".txt", ".cfg", "setup.py", ".yml", ".yaml", ".in", "pipfile")
    return sorted(name for name in names if name.lower().endswith(endings))
