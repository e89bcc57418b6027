"""What a folder of installed packages holds, read without importing any of it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from dynlint.project.text import text_or_empty
from dynlint.source import disk

_RECORD_FOLDER = re.compile(r"([^-]+)-([^-]+?)(?:-py[\d.]+.*)?\.(?:dist|egg)-info")
_RECORDS = "*-info"
_EXTENSION_SUFFIXES = (".so", ".pyd")


def has_extension(folder: str, name: str) -> bool:
    """Whether `name` is a compiled module there, for any Python and platform."""
    files = disk.names(folder, f"{name}.*") if name.isidentifier() else ()
    return any(each.endswith(_EXTENSION_SUFFIXES) for each in files)


def has_torch(folders: Sequence[str]) -> bool:
    is_unpacked = any(disk.is_folder(os.path.join(folder, "torch")) for folder in folders)
    return is_unpacked or named_version(folders, "torch") is not None


def named_version(folders: Sequence[str], distribution: str) -> str | None:
    """The version in the name of a distribution's `.dist-info` or `.egg-info` folder."""
    for folder in folders:
        for record in filter(None, map(_RECORD_FOLDER.fullmatch, disk.names(folder, _RECORDS))):
            if record[1].lower() == distribution.lower():
                return record[2]
    return None


def torch_version(folders: Sequence[str]) -> str | None:
    """A build from source may have no record, but it has `version.py`."""
    if version := named_version(folders, "torch"):
        return version
    for path in (os.path.join(folder, "torch", "version.py") for folder in folders):
        if found := re.search(r"""(?m)^__version__\b.*?=\s*["']([^"']+)""", text_or_empty(path)):
            return found[1]
    return None


def providing_version(folders: Sequence[str], top_level: str) -> str | None:
    """Of the distribution that provides an import name, as `pillow` does `PIL`."""
    if (version := named_version(folders, top_level)) or not folders:
        return version
    provides = re.compile(rf"(?m)^{re.escape(top_level)}(?:[/.]|$)")
    for record in (path for folder in folders for path in disk.glob(folder, _RECORDS)):
        files = _first_text(record, "top_level.txt", "RECORD")
        if provides.search(files):
            metadata = _first_text(record, "METADATA", "PKG-INFO")
            if stated := re.search(r"(?im)^version:[ \t]*(\S+)", metadata):
                return stated[1]
    return None


def _first_text(folder: str, *names: str) -> str:
    return next(filter(None, (text_or_empty(os.path.join(folder, name)) for name in names)), "")
