"""Reads settings, requirements and baseline files as editors and shells really save them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from dynlint.core.errors import UsageError
from dynlint.source import disk
from dynlint.source.decode import unify_line_ends, wide_encoding
from dynlint.source.refusal import Unreadable

MAX_BYTES = 200 * 2**20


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


def text_or_empty(path: str) -> str:
    """As `read_text`, for another tool's file, whose faults are that tool's to report."""
    try:
        return read_text(path)
    except UsageError:
        return ""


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
    try:
        return disk.read(path, MAX_BYTES)
    except Unreadable as refusal:
        raise UsageError(f"{path}: {refusal.message}") from None


def read_ini(path: str) -> dict[str, dict[str, str]]:
    """By section, with names in lower case and "_" for "-" in keys. Raises UsageError."""
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(read_text(path), os.path.basename(path))
    except configparser.Error as error:
        raise UsageError(f"{path}: {error.message.splitlines()[0]}") from None
    return {
        name.lower(): {key.replace("-", "_"): value for key, value in parser[name].items()}
        for name in parser.sections()
    }


def at(value: Any, *keys: str) -> Any:
    """What lies under the keys of nested tables, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)
