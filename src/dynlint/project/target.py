"""Finds the torch releases that a project targets, from its own files alone."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from dynlint.core.errors import UsageError
from dynlint.core.targets import RELEASES, Release, Target
from dynlint.project import declarations
from dynlint.project.declarations import Declared
from dynlint.project.root import holds_everything, path_from
from dynlint.project.specifiers import admitted
from dynlint.source.ignores import ancestors, is_checkout

_Reader = Callable[[str], list[Declared]]

_LOCKS: tuple[tuple[str, _Reader], ...] = (
    ("uv.lock", declarations.in_lock),
    ("poetry.lock", declarations.in_lock),
)
_MANIFESTS: tuple[tuple[str, _Reader], ...] = (
    ("pyproject.toml", declarations.in_pyproject),
    ("requirements.txt", declarations.in_requirements),
    ("requirements?*.txt", declarations.in_requirements),
    ("requirements/*.txt", declarations.in_requirements),
    ("setup.cfg", declarations.in_setup_cfg),
    ("setup.py", declarations.in_setup_py),
)
_LEVELS_OUTSIDE_GIT = 3
_INSTALL_FOLDERS = ("site-packages", "dist-packages")


def detect_target(root: str) -> Target:
    """Every release if nothing is declared. A file that can't be understood is named, not fatal."""
    listings = {folder: _names(folder) for folder in _folders(root)}
    problems: list[str] = []
    for kinds in (_LOCKS, _MANIFESTS):
        for folder, names in listings.items():
            for pattern, reader in kinds:
                found: dict[str, frozenset[Release]] = {}
                for name in (name for name in names if fnmatchcase(name.lower(), pattern)):
                    path = os.path.normpath(os.path.join(folder, name))
                    shown = path_from(path, root)
                    try:
                        if declared := reader(path):
                            found[shown] = _releases(declared, path)
                    except UsageError as error:
                        problems.append(str(error).replace(path, shown))
                if found:
                    releases = tuple(sorted(frozenset().union(*found.values())))
                    return Target(releases, "; ".join([f"from {', '.join(found)}", *problems]))
    return Target(RELEASES, "; ".join(problems)) if problems else Target()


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
    own_manifest = os.path.exists(os.path.join(root, "pyproject.toml"))
    yield root
    for folder in lineage[1 : 1 + next(tops, 0 if own_manifest else _LEVELS_OUTSIDE_GIT)]:
        if _is_shared(folder):
            return
        yield folder


def _is_shared(folder: str) -> bool:
    """Whether the folder holds unrelated things, as the home and temporary folders do."""
    if holds_everything(folder):
        return True
    try:
        is_sticky = bool(os.stat(folder).st_mode & stat.S_ISVTX)
    except OSError:
        return True
    return is_sticky or os.path.basename(folder) in _INSTALL_FOLDERS


def _names(folder: str) -> list[str]:
    names = _list(folder)
    if "requirements" in names:
        names += [f"requirements/{name}" for name in _list(os.path.join(folder, "requirements"))]
    endings = (".lock", ".toml", ".txt", ".cfg", "setup.py")
    return sorted(name for name in names if name.lower().endswith(endings))


def _list(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
