"""Where a project's build files say that its packages lie. No build file is ever run."""

from __future__ import annotations

import ast
import contextlib
import os
import re
from collections.abc import Collection, Iterator
from typing import Any

from dynlint.core.errors import UsageError
from dynlint.project.root import MARKERS, Member, Package
from dynlint.project.text import at, read_ini, read_text, read_toml, strings_in
from dynlint.source import disk
from dynlint.source.file import Unreadable, read_source

_BUILD_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
MEMBER_MARKS = frozenset({*MARKERS, *_BUILD_FILES})

# Keys of `[tool]` whose values are folders that imports start from.
_ROOT_KEYS = (
    "setuptools.packages.find.where",
    "hatch.build.sources",
    "hatch.build.targets.wheel.sources",
    "pdm.build.package-dir",
    "uv.build-backend.module-root",
    "maturin.python-source",
    "pytest.pythonpath",
    "pytest.ini_options.pythonpath",
)
# Those whose values are the folders of packages.
_PACKAGE_KEYS = (
    "hatch.build.packages",
    "hatch.build.targets.wheel.packages",
    "scikit-build.wheel.packages",
)

_Named = tuple[str, str]
"""A package's name, or nothing for all of them, and its folder."""


def member_at(folder: str, marks: Collection[str]) -> Member:
    """`marks` are those of `MEMBER_MARKS` that the folder holds."""
    packages = list(_declared(folder, marks))
    for dependency in _path_dependencies(folder, marks):
        held = [name for name in _BUILD_FILES if disk.is_file(os.path.join(dependency, name))]
        packages += _declared(dependency, held)
        packages += [Package("", os.path.join(dependency, "src")), Package("", dependency)]
    is_marked = any(mark in marks for mark in MARKERS)
    return Member(folder, is_marked, tuple(dict.fromkeys(packages)))


def _declared(folder: str, marks: Collection[str]) -> Iterator[Package]:
    for name, reader in zip(_BUILD_FILES, (_in_pyproject, _in_cfg, _in_setup), strict=True):
        # A broken build file is its own tool's to complain of.
        with contextlib.suppress(UsageError, Unreadable):
            for package, path in reader(os.path.join(folder, name)) if name in marks else ():
                yield Package(package, os.path.normpath(os.path.join(folder, path)))


def _path_dependencies(folder: str, marks: Collection[str]) -> list[str]:
    paths: list[Any] = []
    with contextlib.suppress(UsageError):
        tools = _tools(os.path.join(folder, "pyproject.toml")) if "pyproject.toml" in marks else {}
        for keys in (("uv", "sources"), ("poetry", "dependencies"), ("pixi", "pypi-dependencies")):
            table = at(tools, *keys)
            paths += (
                [at(each, "path") for each in table.values()] if isinstance(table, dict) else ()
            )
    with contextlib.suppress(UsageError):
        text = read_text(os.path.join(folder, "requirements.txt"))
        paths += re.findall(r"(?m)^(?:-e\s+|--editable[\s=]+|(?=\.))(?:file:)?([^\s\[#]+)", text)
    found = (os.path.normpath(os.path.join(folder, path)) for path in strings_in(paths))
    return [path for path in found if path != folder and disk.is_folder(path)]


def _tools(path: str) -> Any:
    return at(read_toml(path), "tool") if "tool" in read_text(path) else None


def _in_pyproject(path: str) -> Iterator[_Named]:
    tools = _tools(path)
    mapped = at(tools, "setuptools", "package-dir")
    if isinstance(mapped, dict):
        yield from ((name, each) for name, each in mapped.items() if isinstance(each, str))
    for key in _ROOT_KEYS:
        value = at(tools, *key.split("."))
        yield from (
            ("", each) for each in strings_in(list(value) if type(value) is dict else value)
        )
    for key in _PACKAGE_KEYS:
        for each in strings_in(at(tools, *key.split("."))):
            yield os.path.basename(each.rstrip("/")), each
    listed = at(tools, "poetry", "packages")
    for package in listed if isinstance(listed, list) else ():
        yield from (("", each) for each in strings_in(at(package, "from")))


def _in_cfg(path: str) -> Iterator[_Named]:
    sections = read_ini(path)
    for line in re.split(r"[\n,]", sections.get("options", {}).get("package_dir", "")):
        name, equals, folder = line.partition("=")
        if equals:
            yield name.strip(), folder.strip()
    if where := sections.get("options.packages.find", {}).get("where"):
        yield "", where.strip()


def _in_setup(path: str) -> Iterator[_Named]:
    nodes = list(ast.walk(read_source(path).tree))
    assigned = {
        target.id: node.value
        for node in nodes
        if isinstance(node, ast.Assign)
        for target in node.targets
        if isinstance(target, ast.Name)
    }

    def value_of(node: ast.expr | None) -> ast.expr | None:
        return assigned.get(node.id) if isinstance(node, ast.Name) else node

    pairs: list[tuple[ast.expr | None, ast.expr]] = []
    for node in nodes:
        match node:
            case ast.keyword("package_dir", value) if isinstance(
                table := value_of(value), ast.Dict
            ):
                pairs += zip(table.keys, table.values, strict=True)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), arguments, keywords) if (
                name in ("find_packages", "find_namespace_packages")
            ):
                given = [*arguments[:1], *(each.value for each in keywords if each.arg == "where")]
                pairs += ((ast.Constant(""), each) for each in given)
    for key, folder in pairs:
        match value_of(key), value_of(folder):
            case ast.Constant(str(package)), ast.Constant(str(text)):
                yield package, text
