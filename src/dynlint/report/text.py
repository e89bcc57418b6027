"""Untrusted text, made safe to show on a terminal or in a CI log."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

# GitHub's and Azure's runners obey these anywhere in a line of the log.
LOG_COMMANDS = ("##[", "##vso[")

_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def printable(text: str) -> str:
    """`text` on one line, with everything that a terminal or a log would act on spelt out."""
    if not text.isprintable():
        text = "".join(map(_spell, text))
    for command in LOG_COMMANDS:
        text = text.replace(command, f"{command[:-1]}\\[")
    return text


def _spell(character: str) -> str:
    if character.isprintable() or unicodedata.category(character) == "Zs":
        return character
    if character in _NAMED_ESCAPES:
        return _NAMED_ESCAPES[character]
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:  # A byte of a file name that could not be decoded.
        code -= 0xDC00
    if code <= 0xFF:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def width(text: str) -> int:
    """The terminal columns that printable text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
