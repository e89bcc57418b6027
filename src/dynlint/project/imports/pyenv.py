"""Finds the interpreter that a pyenv shim would start, without running the shim."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from dynlint.project.text import text_or_empty
from dynlint.source import disk
from dynlint.source.git import ancestors


def is_shims_folder(folder: str) -> bool:
    root, name = os.path.split(os.path.normpath(folder))
    return name == "shims" and disk.is_folder(os.path.join(root, "versions"))


def behind_shim(shim: str, cwd: str) -> str:
    """The program that `shim` runs from the folder `cwd`. Raises ValueError."""
    shims, name = os.path.split(shim)
    root = os.path.dirname(shims)
    selected = _selected_versions(root, cwd)
    for version in selected:
        if found := next(filter(disk.is_file, _candidates(root, version, name)), None):
            return found
    raise ValueError(f"pyenv has no {name} for the selected version, {', '.join(selected)}")


def _selected_versions(root: str, cwd: str) -> list[str]:
    """In pyenv's order: its variable, the nearest `.python-version`, then the global choice."""
    if named := disk.variable("PYENV_VERSION"):
        return named.split(":")
    local = (os.path.join(folder, ".python-version") for folder in ancestors(cwd))
    path = next(filter(disk.is_file, local), os.path.join(root, "version"))
    return re.findall(r"(?m)^[ \t]*([^#\s]\S*)", text_or_empty(path)) or ["system"]


def _candidates(root: str, version: str, name: str) -> Iterator[str]:
    if version == "system":
        folders = filter(None, disk.variable("PATH").split(os.pathsep))
        yield from (os.path.join(each, name) for each in folders if not is_shims_folder(each))
        return
    versions, version = os.path.join(root, "versions"), version.removeprefix("python-")
    # "3.11" stands for the newest 3.11.x that is installed.
    longer = [
        each
        for each in disk.names(versions)
        if re.fullmatch(rf"{re.escape(version)}(\.\d+)+", each)
    ]
    longer.sort(key=lambda each: [int(part) for part in re.findall(r"\d+", each)], reverse=True)
    yield from (os.path.join(versions, each, "bin", name) for each in (version, *longer))
