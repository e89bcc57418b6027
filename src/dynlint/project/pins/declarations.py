"""Reads what each kind of project file says about the version of torch."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from dynlint.project.pins.specifiers import from_poetry
from dynlint.project.text import at, read_ini, read_text, read_toml, strings_in
from dynlint.source import disk
from dynlint.source.file import Unreadable, read_source

_REQUIREMENT = r"""(?ix) \s* (?:py)?torch (?![\w.-]) \s* (?:\[[^\]]*\])? ([^;]*) (;.*)?"""
_WHEEL = r"(?i)(?:^|[/\\@\s])torch-(\d+\.\d+)[^/\\]*\.whl"
_INCLUDE = r"(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(.+)"
_LOCKED_NAME = r"""(?im)^[ \t]*name\s*=\s*["']torch["']"""
_LOCKED_VERSION = r"""(?m)^[ \t]*version\s*=\s*["']([^"']+)"""


class Declared(NamedTuple):
    specifier: str
    optional: bool = False
    """Whether it is one of several alternatives, as for one platform or an extra."""


def in_lock(path: str) -> list[Declared]:
    # Lock files run to megabytes, and their layout is fixed, so they are not parsed.
    tables = re.split(r"\n[ \t]*\[", f"\n{read_text(path)}")
    own = (each for each in tables if each.startswith("[package") and re.search(_LOCKED_NAME, each))
    found = filter(None, (re.search(_LOCKED_VERSION, each) for each in own))
    return [Declared(version[1], optional=True) for version in found]


def in_pyproject(path: str) -> list[Declared]:
    if "torch" not in read_text(path).lower():
        return []
    document = read_toml(path)
    main = [
        *in_lines(strings_in(at(document, "project", "dependencies"))),
        *_in_poetry(at(document, "tool", "poetry", "dependencies")),
    ]
    extras = [
        *in_lines(strings_in(at(document, "project", "optional-dependencies"))),
        *in_lines(strings_in(at(document, "dependency-groups"))),
    ]
    groups = at(document, "tool", "poetry", "group")
    for group in groups.values() if isinstance(groups, dict) else ():
        extras += _in_poetry(at(group, "dependencies"))
    return main or [each._replace(optional=True) for each in extras]


def in_overrides(path: str) -> list[Declared]:
    """The overrides of uv and PDM, which replace whatever the dependencies ask for."""
    if "override" not in read_text(path):
        return []
    lines = list(strings_in(_uv_setting(path, "override-dependencies")))
    pdm = at(read_toml(path), "tool", "pdm", "resolution", "overrides", "torch")
    lines += (f"torch {'==' * each[:1].isdigit()}{each}" for each in strings_in(pdm))
    is_lifted = any(re.fullmatch(_REQUIREMENT, line.strip()) for line in lines)
    return list(in_lines(lines)) or ([Declared(">=2")] if is_lifted else [])


def in_uv_constraints(path: str) -> list[Declared]:
    if "constraint-dependencies" not in read_text(path):
        return []
    return list(in_lines(strings_in(_uv_setting(path, "constraint-dependencies"))))


def _uv_setting(path: str, key: str) -> Any:
    table = ("tool", "uv") if os.path.basename(path) == "pyproject.toml" else ()
    return at(read_toml(path), *table, key)


def in_requirements(path: str) -> list[Declared]:
    return list(in_lines(_requirement_lines(path, set())))


def in_setup_cfg(path: str) -> list[Declared]:
    if "torch" not in read_text(path).lower():
        return []
    sections = read_ini(path)
    required = sections.get("options", {}).get("install_requires", "")
    extras = "\n".join(sections.get("options.extras_require", {}).values())
    return list(in_lines(_cfg_lines(required))) or [
        each._replace(optional=True) for each in in_lines(_cfg_lines(extras))
    ]


def in_setup_py(path: str) -> list[Declared]:
    """Reads `install_requires` where it is spelt out. The file is parsed, never run."""
    try:
        tree = read_source(path).tree
    except Unreadable:
        return []  # As a source file it has a finding of its own.
    assignments = [node for node in ast.walk(tree) if isinstance(node, ast.Assign | ast.AnnAssign)]
    followed: set[str] = set()
    pending: list[ast.expr | None] = [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.keyword) and node.arg == "install_requires"
    ]
    lines: list[str] = []
    while pending:
        match pending.pop():
            case ast.Constant(value=str(text)):
                lines += text.splitlines()
            case ast.List(elts=items) | ast.Tuple(elts=items):
                pending += items
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                # Strings that are added up may be the halves of one requirement.
                pending += (side for side in (left, right) if not isinstance(side, ast.Constant))
            case ast.Starred(value=inner):
                pending.append(inner)
            case ast.Name(id=name) if name not in followed:
                followed.add(name)
                values = [each.value for each in assignments if _assigns(each, name)]
                # Of several values, only a run could say which one holds.
                pending += values if len(values) == 1 else ()
    return list(in_lines(lines))


def _assigns(node: ast.Assign | ast.AnnAssign, name: str) -> bool:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return any(isinstance(target, ast.Name) and target.id == name for target in targets)


def _cfg_lines(value: str) -> list[str]:
    """A list on one line is separated by semicolons."""
    return [line.partition("#")[0] for line in value.split("\n" if "\n" in value else ";")]


def _requirement_lines(path: str, seen: set[str]) -> Iterator[str]:
    seen.add(disk.real_path(path))
    for line in re.sub(r"(?m)(?:^|\s)#.*", "", read_text(path)).replace("\\\n", " ").split("\n"):
        include = re.match(_INCLUDE, line.strip())
        if include is None:
            yield re.split(r"\s--?[a-z]", line)[0]
            continue
        included = os.path.join(os.path.dirname(path), include[1].strip("\"' "))
        if disk.is_file(included) and disk.real_path(included) not in seen:
            yield from _requirement_lines(included, seen)


def in_lines(lines: Iterable[str]) -> Iterator[Declared]:
    for line in lines:
        if "torch" not in line.lower():
            continue
        if wheel := re.search(_WHEEL, line):
            yield Declared(wheel[1], optional=";" in line)
        elif found := re.fullmatch(_REQUIREMENT, line.strip()):
            specifier = found[1].strip().strip("()")
            # `conda list --export` adds the build: "pytorch=2.4.1=cpu_0".
            specifier = re.sub(r"^(=[^=]+)=.*", r"\1", specifier)
            if specifier and not specifier.startswith("@"):
                yield Declared(specifier, optional=bool(found[2]))


def _in_poetry(dependencies: Any) -> Iterator[Declared]:
    if not isinstance(dependencies, dict):
        return
    value: Any = next((dependencies[name] for name in dependencies if name.lower() == "torch"), [])
    for choice in value if isinstance(value, list) else [value]:
        match choice:
            case str(constraint) | {"version": str(constraint)}:
                specifiers = map(from_poetry, re.split(r"\|\|?", constraint))
                yield from (Declared(each, optional=True) for each in specifiers if each)
            case {"url": str(wheel)} | {"path": str(wheel)}:
                yield from (each._replace(optional=True) for each in in_lines([wheel]))
