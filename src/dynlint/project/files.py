"""Finds and loads settings files."""

from __future__ import annotations

import os
import re
from typing import Any

from dynlint.core.errors import UsageError
from dynlint.project.keys import Layer, check_layer
from dynlint.project.text import read_text, read_toml
from dynlint.source import disk

_OWN_FILES = (".dynlint.toml", "dynlint.toml")
SETTINGS_FILES = (*_OWN_FILES, "pyproject.toml")


def load_given(path: str, cwd: str) -> Layer:
    """Loads a --config file. If it lies aside, as in `ci/`, its paths start from `cwd`."""
    path = os.path.abspath(path)
    folder, name = os.path.split(path)
    is_above = os.path.join(cwd, "").startswith(os.path.join(folder, ""))
    return _load_file(path, folder if is_above or name == "pyproject.toml" else cwd)


def load_folder(folder: str) -> Layer | None:
    """The settings that lie in this very folder. dynlint's own file wins over pyproject.toml."""
    for name in _OWN_FILES:
        if disk.is_file(path := os.path.join(folder, name)):
            return _load_file(path, folder)
    path = os.path.join(folder, "pyproject.toml")
    # Another tool's broken file, or a template of one, is none of our business.
    if not disk.is_file(path) or not re.search(r"(?im)^[^#\n]*dynlint", read_text(path)):
        return None
    table = _tool_table(read_toml(path), path)
    return None if table is None else check_layer(table, folder, path)


def _load_file(path: str, folder: str) -> Layer:
    document = read_toml(path)
    table = _tool_table(document, path)
    if table is None:
        table = {} if os.path.basename(path) == "pyproject.toml" else document
    return check_layer(table, folder, path)


def _tool_table(document: dict[str, Any], path: str) -> dict[str, Any] | None:
    tools = document.get("tool")
    if isinstance(tools, dict) and "dynlint" in tools:
        table = tools["dynlint"]
        if not isinstance(table, dict):
            raise UsageError(f"{path}: tool.dynlint must be a table, not {table!r}")
        return table
    for outer, value in document.items():
        names = [outer]
        if outer.lower() in ("tool", "tools") and isinstance(value, dict):
            names = [f"{outer}.{inner}" for inner in value]
        for name in names:
            if name.lower().rpartition(".")[2] == "dynlint":
                raise UsageError(f"{path}: unknown table [{name}]; did you mean [tool.dynlint]?")
    return None
