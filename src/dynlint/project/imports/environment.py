"""Finds a project's Python environment and what is installed in it, never starting its Python."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dynlint.project.imports import pyenv
from dynlint.project.imports.installed import has_torch
from dynlint.project.root import Package, Project, is_foreign, lies_in
from dynlint.project.text import text_or_empty
from dynlint.source import disk
from dynlint.source.discover import ENVIRONMENT_MARKS
from dynlint.source.file import Unreadable, read_source
from dynlint.source.git import ancestors

NO_ENVIRONMENT = "none"

_LOCAL_NAMES = (".venv", "venv", "env", ".conda", os.path.join(".pixi", "envs", "default"))
_PACKAGE_FOLDERS = (
    "local/lib/python{version}/dist-packages",
    "lib/python{version}/site-packages",
    "lib64/python{version}/site-packages",
    "lib/pypy{version}/site-packages",
    "lib/python3/dist-packages",
    "Lib/site-packages",
)
_USER_FOLDERS = (
    ("~/.local", "lib/python{version}/site-packages"),
    ("~/Library/Python", "{version}/lib/python/site-packages"),
    ("~/AppData/Roaming/Python", "Python{digits}/site-packages"),
)


class Environment(NamedTuple):
    name: str
    """Its folder or its interpreter."""
    folders: tuple[str, ...]
    """Its `site-packages`, the user's and those that it inherits, in Python's order."""


def environment_at(path: str, cwd: str = "") -> Environment:
    """From an environment's folder, its interpreter or its `site-packages`. Raises ValueError.

    A pyenv shim chooses its interpreter by the folder `cwd`.
    """
    if not disk.exists(path):
        raise ValueError(f"{path} does not exist")
    if pyenv.is_shims_folder(os.path.dirname(path)):
        path = pyenv.behind_shim(path, cwd or os.getcwd())
    if os.path.basename(path) in ("site-packages", "dist-packages"):
        return Environment(path, (path,))
    # An environment's interpreter is a link to another one's, so the link itself is tried first.
    for place in (path, disk.real_path(path)):
        named = re.search(r"python(3\.\d+t?)$", disk.real_path(path))
        prefixes = [place] if disk.is_folder(place) else list(ancestors(place))[1:3]
        for prefix in prefixes:
            if folders := _package_folders(prefix, named[1] if named else "*"):
                return Environment(prefix, _in_import_order(prefix, folders))
    raise ValueError(f"{path} is not a Python environment or interpreter: it has no site-packages")


def find_environment(root: str, top: str) -> Environment | None:
    """The active environment, else one from `root` up to `top`, else another that has torch."""
    active, conda = disk.variable("VIRTUAL_ENV"), disk.variable("CONDA_PREFIX")
    # pre-commit and uvx activate an environment for the tool, and conda's base is just left on.
    is_tool = disk.variable("PRE_COMMIT") or disk.real_path(active) == disk.real_path(sys.prefix)
    is_base = disk.is_folder(os.path.join(conda, "condabin"))
    chosen = [active * (not is_tool), conda * (not is_base)]
    if found := next(filter(None, map(_readable, chosen)), None) or local_environment(root, top):
        return found
    others = filter(None, map(_readable, (active, conda)))
    found = next((each for each in others if has_torch(each.folders)), None)
    return found or _on_the_path(root)


def local_environment(root: str, top: str) -> Environment | None:
    """The first environment that lies in a folder from `root` up to `top`."""
    names = (disk.variable("UV_PROJECT_ENVIRONMENT") or _LOCAL_NAMES[0], *_LOCAL_NAMES)
    folders = (folder for folder in ancestors(root) if lies_in(folder, top))
    prefixes = (os.path.join(folder, name) for folder in folders for name in names)
    return next(filter(None, map(_readable, filter(_is_environment, prefixes))), None)


def with_environment(project: Project, top: str, environment: Environment) -> Project:
    """Adds an environment's packages. Editable installs from inside `top` are the user's code."""

    def is_own(path: str) -> bool:
        if path == os.path.dirname(top) and not project.marked:
            return True
        between = (above for above in ancestors(path) if len(above) > len(top))
        return lies_in(path, top) and not any(map(is_foreign, between))

    linked = dict.fromkeys(each for folder in environment.folders for each in _linked(folder))
    folders = [each.path for each in linked if not each.name]
    libraries = (
        *project.search_paths,
        *environment.folders,
        *(f for f in folders if not is_own(f)),
    )
    packages = [each for each in linked if each.name]
    return project._replace(
        search_paths=tuple(dict.fromkeys(libraries)),
        source_roots=tuple(filter(is_own, folders)),
        packages=tuple(each._replace(is_library=not is_own(each.path)) for each in packages),
    )


def _on_the_path(root: str) -> Environment | None:
    """The Python that pyenv selects for `root`, or one with torch in the user's site-packages."""
    folders = [each for each in disk.variable("PATH").split(os.pathsep) if os.path.isabs(each)]
    for shims in filter(pyenv.is_shims_folder, folders):
        found = _readable(os.path.join(shims, "python3"), root)
        return found if found and has_torch(found.folders) else None
    if not has_torch(_user_folders("*")):
        return None
    plain = (each for each in folders if not _is_virtual(os.path.dirname(each)))
    programs = (os.path.join(each, name) for each in plain for name in ("python3", "python.exe"))
    found = _readable(next(filter(disk.is_file, programs), ""))
    return found if found and has_torch(found.folders) else None


def _is_virtual(prefix: str) -> bool:
    return disk.is_file(os.path.join(prefix, "pyvenv.cfg"))


def _is_environment(prefix: str) -> bool:
    return any(disk.exists(os.path.join(prefix, mark)) for mark in ENVIRONMENT_MARKS) or (
        os.path.basename(prefix) == _LOCAL_NAMES[0]
    )


def _readable(prefix: str, cwd: str = "") -> Environment | None:
    """The environment at `prefix`; None if it has been deleted or is half made."""
    try:
        return environment_at(os.path.abspath(prefix), cwd) if prefix else None
    except ValueError:
        return None


def _package_folders(prefix: str, version: str) -> list[str]:
    # An environment that was made again over an old one holds both.
    stated = _stated_version(prefix) if version == "*" else "*"
    if stated != "*" and (folders := _package_folders(prefix, stated)):
        return folders
    found: dict[str, str] = {}
    for pattern in _PACKAGE_FOLDERS:
        folders = disk.glob(prefix, pattern.format(version=version))
        if folders:  # conda links python3.1 to python3.11.
            newest = os.path.normpath(max(folders, key=lambda path: (len(path), path)))
            found.setdefault(disk.real_path(newest), newest)
    return list(found.values())


def _in_import_order(prefix: str, own: Sequence[str]) -> tuple[str, ...]:
    named = re.findall(r"(?i)python(3\.?\d+t?)\b", " ".join([prefix, *own]))
    version = named[-1] if named else _stated_version(prefix)
    user = _user_folders(version) if version != "*" else []
    if not _is_virtual(prefix):
        return (*user, *own)
    inherited = _inherited(prefix)
    return (*own, *user, *inherited) if inherited else tuple(own)


def _user_folders(version: str) -> list[str]:
    """Where `pip install --user` puts packages for this Python version, or for any with "*"."""
    if disk.variable("PYTHONNOUSERSITE"):
        return []
    if base := disk.variable("PYTHONUSERBASE"):
        places = [(base, pattern) for _, pattern in _USER_FOLDERS]
    else:
        places = [(os.path.expanduser(home), pattern) for home, pattern in _USER_FOLDERS]
    spellings = {"version": version, "digits": version.replace(".", "")}
    return [
        each for home, pattern in places for each in disk.glob(home, pattern.format(**spellings))
    ]


def _inherited(prefix: str) -> Sequence[str]:
    home = _venv_setting(prefix, "home")
    if not home or _venv_setting(prefix, "include-system-site-packages").lower() != "true":
        return ()
    version = _stated_version(prefix)
    return _package_folders(os.path.dirname(home), version) or _package_folders(home, version)


def _stated_version(prefix: str) -> str:
    stated = re.match(r"3\.\d+", _venv_setting(prefix, "version"))
    return stated[0] if stated else "*"


def _venv_setting(prefix: str, key: str) -> str:
    found = re.search(
        rf"(?m)^{key}(?:_info)?\s*=(.*)", text_or_empty(os.path.join(prefix, "pyvenv.cfg"))
    )
    return found[1].strip() if found else ""


def _linked(folder: str) -> Iterator[Package]:
    """What the `.pth` files add: folders, and the packages that a finder module maps."""
    for name in disk.names(folder):
        is_read = name.endswith(".pth") and not name.startswith(".")
        for line in text_or_empty(os.path.join(folder, name)).split("\n") if is_read else ():
            if imported := re.match(r"import[ \t]+(\w+)", line):
                if "editable" in imported[1]:
                    yield from _mapped(os.path.join(folder, f"{imported[1]}.py"))
                paths = re.findall(r"""addsitedir\(r?["']([^"']+)["']\)""", line)
            else:
                paths = [line.rstrip()] if line.strip() and line[0] != "#" else []
            for path in filter(disk.is_folder, (os.path.join(folder, path) for path in paths)):
                yield Package("", disk.real_path(path))


def _mapped(finder: str) -> Iterator[Package]:
    """Reads the `MAPPING` of setuptools, and the `map_module` calls of the editables library."""
    try:
        body = read_source(finder).tree.body
    except Unreadable:
        return
    for statement in body:
        match statement:
            case ast.Assign([ast.Name("MAPPING")], ast.Dict(keys, values)) | ast.AnnAssign(
                ast.Name("MAPPING"), _, ast.Dict(keys, values)
            ):
                pairs = list(zip(keys, values, strict=True))
            case ast.Expr(ast.Call(ast.Attribute(attr="map_module"), [key, value])):
                pairs = [(key, value)]
            case _:
                continue
        for pair in pairs:
            match pair:
                case ast.Constant(str(name)), ast.Constant(str(path)) if "\0" not in path:
                    stem = re.sub(r"([/\\]__init__)?\.py$", "", path)
                    yield Package(name, disk.real_path(stem))
