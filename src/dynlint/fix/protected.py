"""Files that are never fixed."""

from __future__ import annotations

import os
import re
import stat

_HEADER_BYTES = 8192
_HEADER = re.compile(
    rb"""(?: \xef\xbb\xbf | \s | \#[^\r\n]* | [rRuU]?(\"\"\"|''').*?\1 )*""", re.VERBOSE | re.DOTALL
)
_GENERATED = re.compile(
    rb"""
      @generated\b
    | \bdo\ not\ (?: edit\b | modify\ this\ file )
    | \bthis\ (?:file|module)\ (?:is|was|has\ been)\ (?:auto\w*[-\ ]?)?generated\b
    | \#\ *(?:code\ )?(?:auto\w*[-\ ]?)?generated\ (?:by|from|file|code)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_generated(data: bytes) -> bool:
    """Whether the comments or the docstring that open the file say that a tool writes it."""
    header = _HEADER.match(data, 0, _HEADER_BYTES)
    return bool(header and _GENERATED.search(header[0]))


def is_read_only(path: str) -> bool:
    # The superuser may write to anything, but the mode still says what its owner wants.
    writable = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
    return not os.stat(path).st_mode & writable or not os.access(path, os.W_OK)
