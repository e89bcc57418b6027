"""The console scripts that a project's build files declare. No build file is ever run."""

from __future__ import annotations

import ast
import contextlib
import os
from collections.abc import Iterator

from dynlint.core.errors import UsageError
from dynlint.project.text import at, read_ini, read_toml, strings_in
from dynlint.source import disk
from dynlint.source.file import read_source
from dynlint.source.refusal import Unreadable


def console_scripts(folder: str) -> dict[str, str]:
    """The `module:function` of each name."""
    lines: list[str] = []
    readers = {"setup.py": _in_setup, "setup.cfg": _in_cfg, "pyproject.toml": _in_pyproject}
    for name, reader in readers.items():
        # A broken build file is its own tool's to complain of.
        with contextlib.suppress(UsageError, Unreadable):
            lines += reader(path) if disk.is_file(path := os.path.join(folder, name)) else ()
    pairs = (line.partition("=") for text in lines for line in text.splitlines())
    return {
        name.strip(): "".join(target.partition("[")[0].split())
        for name, _, target in pairs
        if ":" in target
    }


def _in_pyproject(path: str) -> Iterator[str]:
    document = read_toml(path)
    for table in (at(document, "tool", "poetry", "scripts"), at(document, "project", "scripts")):
        for name, value in table.items() if isinstance(table, dict) else ():
            yield f"{name}={at(value, 'reference') or at(value, 'callable') or value}"


def _in_cfg(path: str) -> Iterator[str]:
    yield from strings_in(at(read_ini(path), "options.entry_points", "console_scripts"))


def _in_setup(path: str) -> Iterator[str]:
    for node in ast.walk(read_source(path).tree):
        match node:
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and key.value == "console_scripts":
                        yield from _texts(value)
            case ast.keyword("console_scripts", value):
                yield from _texts(value)
            case ast.keyword("entry_points", ast.Constant(str(text))):
                yield text.partition("[console_scripts]")[2].partition("\n[")[0]


def _texts(node: ast.expr) -> Iterator[str]:
    for each in node.elts if isinstance(node, (ast.List, ast.Tuple)) else [node]:
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value
