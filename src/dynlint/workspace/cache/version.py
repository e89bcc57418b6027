"""A digest of dynlint's own code, which is part of every key in the cache."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from importlib.util import find_spec

import dynlint
from dynlint.source import disk
from dynlint.workspace.cache.files import FileStates, digest
from dynlint.workspace.cache.store import Store

_CODE_SUFFIXES = (".py", ".toml")


def code_version(store: Store) -> str:
    """Changes with Python, and with dynlint's code and tables even between releases."""
    files = sorted(_code_files(os.path.dirname(dynlint.__file__)))
    # libcst builds some fixes. Its version is known without importing it.
    libcst = find_spec("libcst")
    if libcst is not None and libcst.origin:
        files.append(os.path.join(os.path.dirname(libcst.origin), "_version.py"))
    with disk.without_overlay():
        code = FileStates(store, "dynlint").joint_state("dynlint", files)
    return digest(dynlint.__version__, sys.version, code)


def _code_files(folder: str) -> Iterator[str]:
    for current, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        yield from (os.path.join(current, name) for name in names if name.endswith(_CODE_SUFFIXES))
