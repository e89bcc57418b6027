"""Blanks out triple-quoted strings, the only place where a line can merely look like code."""

from __future__ import annotations

import re

_OPENING_OR_COMMENT = re.compile(
    r"""(?s)(\"""|''')|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?|#[^\n]*"""
)


def without_long_strings(text: str) -> str:
    """The same length as `text`, with spaces in place of all that triple quotes enclose.

    Tokenizing would take as long as parsing, so only lines with triple quotes are looked at.
    """
    parts: list[str] = []
    copied = scanned = 0
    double = single = -1
    while True:
        if double < scanned:
            double = _find(text, '"""', scanned)
        if single < scanned:
            single = _find(text, "'''", scanned)
        quotes = min(double, single)
        if quotes == len(text):
            return "".join([*parts, text[copied:]])
        token = _OPENING_OR_COMMENT.search(text, _line_start(text, quotes, scanned))
        while token and token.end() <= quotes:
            token = _OPENING_OR_COMMENT.search(text, token.end())
        assert token
        scanned = token.end()
        if token[1]:
            closing = _closing(text, token[1], scanned)
            parts += [text[copied:scanned], " " * (closing - scanned)]
            copied, scanned = closing, min(closing + 3, len(text))


def _find(text: str, wanted: str, start: int) -> int:
    found = text.find(wanted, start)
    return found if found >= 0 else len(text)


def _line_start(text: str, offset: int, floor: int) -> int:
    """A backslash may continue a short string from the line above."""
    start = text.rfind("\n", floor, offset)
    while start > floor and text[start - 1] == "\\":
        start = text.rfind("\n", floor, start)
    return max(start, floor)


def _closing(text: str, quotes: str, start: int) -> int:
    while True:
        found = escapes = _find(text, quotes, start)
        while text[escapes - 1] == "\\":
            escapes -= 1
        if (found - escapes) % 2 == 0 or found == len(text):
            return found
        start = found + 1
