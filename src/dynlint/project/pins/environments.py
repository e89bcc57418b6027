"""Reads what the files of conda, pixi and Pipenv say about the version of torch."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from dynlint.core.errors import UsageError
from dynlint.project.pins.declarations import Declared, in_lines, in_requirements
from dynlint.project.text import at, read_text, read_toml
from dynlint.source import disk

_NAME = r"(?:py)?torch(?:-[cg]pu)?"
_MATCH_SPEC = re.compile(rf"(?i)(?:\S+::)?{_NAME}(?![\w.-])\s*(.*)")
_ARCHIVE = re.compile(rf"(?i)/{_NAME}-(\d+\.\d+)[^/\s]*\.(?:conda|tar\.bz2|whl)")
_FLOW_ITEM = re.compile(r""" "[^"]*" | '[^']*' | [^,\[\]{}\s][^,\[\]{}]* """, re.VERBOSE)


def in_conda_environment(path: str) -> list[Declared]:
    """Reads a conda environment file. It is a list of strings, so it needs no YAML parser."""
    text = re.sub(r"(?m)(?:^|\s)#.*", "", read_text(path))
    items = re.findall(r"(?m)^[ \t]*-[ \t]+(.*)", text)
    for listed in re.findall(r"\b(?:dependencies|pip):\s*(\[[^\]]*\])", text):
        items += _FLOW_ITEM.findall(listed)
    found: list[Declared] = []
    for item in (each.strip().strip("\"'") for each in items):
        if include := re.fullmatch(r"-r\s*(?:file:)?(.+)", item):
            included = os.path.join(os.path.dirname(path), include[1])
            found += in_requirements(included) if disk.is_file(included) else ()
        elif (spec := _MATCH_SPEC.fullmatch(item)) and not re.search(r"[;@]|^\[\w+\]", spec[1]):
            found += _from_conda(spec[1])
        else:
            found += in_lines([item])
    return found


def in_archive_list(path: str) -> list[Declared]:
    """The lock files of pixi and conda give the address of each archive."""
    return [Declared(version, optional=True) for version in set(_ARCHIVE.findall(read_text(path)))]


def in_pixi(path: str) -> list[Declared]:
    if "torch" not in read_text(path).lower():
        return []
    document = read_toml(path)
    top = at(document, "tool", "pixi") if os.path.basename(path) == "pyproject.toml" else document
    features = _values(at(top, "feature"))
    platforms = [each for table in (top, *features) for each in _values(at(table, "target"))]
    return list(_in_pixi_table(top)) or [
        each._replace(optional=True)
        for table in (*features, *platforms)
        for each in _in_pixi_table(table)
    ]


def in_pipfile(path: str) -> list[Declared]:
    return _in_pipenv(read_toml(path), "packages") if "torch" in read_text(path).lower() else []


def in_pipfile_lock(path: str) -> list[Declared]:
    try:
        return _in_pipenv(json.loads(read_text(path)), "default")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: it is not valid JSON: {error}") from None


def _in_pipenv(document: Any, main: str) -> list[Declared]:
    return list(_in_table(at(document, main))) or [
        each._replace(optional=True) for table in _values(document) for each in _in_table(table)
    ]


def _in_pixi_table(table: Any) -> Iterator[Declared]:
    for key in ("dependencies", "pypi-dependencies"):
        yield from _in_table(at(table, key))


def _in_table(packages: Any) -> Iterator[Declared]:
    for name, value in packages.items() if isinstance(packages, dict) else ():
        match value if re.fullmatch(_NAME, name.lower()) else None:
            case str(constraint) | {"version": str(constraint)}:
                yield from _from_conda(constraint)
            case {"file": str(wheel)} | {"url": str(wheel)} | {"path": str(wheel)}:
                yield from in_lines([wheel])


def _from_conda(constraint: str) -> list[Declared]:
    """`=2.6.0=cpu_0`, `2.6.* cuda*`, `2.5|2.6` and `[version='>=2.4']`, as standard specifiers."""
    if keyed := re.search(r"""version\s*=\s*["']?([^"'\]]+)""", constraint):
        constraint = keyed[1]
    constraint = re.sub(r"(?<=[<>=,|])\s+|\s+(?=[,|])", "", constraint.strip())
    constraint = re.sub(r"(?<=[\w*])[=\s].*|\[.*", "", constraint)
    choices = [re.sub(r"^=*(\d[\d.]*?)\.?\*$|^=+(\d+)$", r"\1\2", c) for c in constraint.split("|")]
    return [Declared(each, len(choices) > 1) for each in choices if each.strip("=*")]


def _values(table: Any) -> list[Any]:
    return list(table.values()) if isinstance(table, dict) else []
