"""What a folder of installed packages holds, read without importing any of it."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Sequence

from dynlint.core.errors import UsageError
from dynlint.project.text import read_text

_RECORD_FOLDER = re.compile(r"([^-]+)-([^-]+?)(?:-py[\d.]+.*)?\.(?:dist|egg)-info")
_EXTENSION_SUFFIXES = (".so", ".pyd")


def names_in(folder: str) -> list[str]:
    """Sorted, and without what Python writes as it runs. Empty if it cannot be listed."""
    try:
        return sorted(name for name in os.listdir(folder) if name != "__pycache__")
    except (OSError, ValueError):
        return []


def has_extension(folder: str, name: str) -> bool:
    """Whether `name` is a compiled module there, for any Python and platform."""
    files = (each for each in names_in(folder) if each.endswith(_EXTENSION_SUFFIXES))
    return any(each.partition(".")[0] == name for each in files)


def has_torch(folders: Sequence[str]) -> bool:
    is_unpacked = any(os.path.isdir(os.path.join(folder, "torch")) for folder in folders)
    return is_unpacked or named_version(folders, "torch") is not None


def named_version(folders: Sequence[str], distribution: str) -> str | None:
    """From the name of its record's folder, which spares the slow `importlib.metadata`."""
    for folder in folders:
        for record in filter(None, map(_RECORD_FOLDER.fullmatch, names_in(folder))):
            if record[1].lower() == distribution.lower():
                return record[2]
    return None


def torch_version(folders: Sequence[str]) -> str | None:
    """A build from source may have no record, but it has `version.py`."""
    if version := named_version(folders, "torch"):
        return version
    for path in (os.path.join(folder, "torch", "version.py") for folder in folders):
        with contextlib.suppress(UsageError):
            if found := re.search(r"""(?m)^__version__\b.*?=\s*["']([^"']+)""", read_text(path)):
                return found[1]
    return None


def providing_version(folders: Sequence[str], top_level: str) -> str | None:
    """Of the distribution that provides an import name, as `pillow` does `PIL`."""
    if (version := named_version(folders, top_level)) or not folders:
        return version
    from importlib.metadata import distributions

    provides = re.compile(rf"(?m)^{re.escape(top_level)}(?:[/.]|\r?$)")
    for distribution in distributions(path=list(folders)):
        try:
            files = distribution.read_text("top_level.txt") or distribution.read_text("RECORD")
            if provides.search(files or ""):
                return distribution.version
        except (OSError, ValueError, KeyError):
            continue  # One damaged record says nothing of the others.
    return None
