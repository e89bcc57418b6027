"""Reads settings, requirements and baseline files as editors and shells really save them."""

from __future__ import annotations

import os
from typing import Any

from dynlint.core.errors import UsageError
from dynlint.source.decode import unify_line_ends, wide_encoding


def read_text(path: str) -> str:
    """The text with "\\n" line ends and no byte order mark. Raises UsageError."""
    data = _read(path)
    if wide := wide_encoding(data):  # What `>` writes in Windows PowerShell.
        return unify_line_ends(data.decode(wide, "replace"))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.removeprefix(b"\xef\xbb\xbf").decode("cp1252", "replace")
    return unify_line_ends(text).rstrip("\x1a")


def read_toml(path: str) -> dict[str, Any]:
    """Floats come back as written, so that the release 2.10 is not 2.1. Raises UsageError."""
    import tomli

    data = _read(path)
    if wide := wide_encoding(data):
        raise UsageError(f"{path}: it is encoded as {wide}, and TOML must be saved as UTF-8")
    try:
        return tomli.loads(unify_line_ends(data.decode("utf-8-sig")), parse_float=str)
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}: line {row} is not UTF-8, as TOML must be") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: it is not valid TOML: {error}") from None


def _read(path: str) -> bytes:
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"{path}: it is not a regular file")
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise UsageError(f"{path}: cannot read it: {error.strerror or error}") from None
