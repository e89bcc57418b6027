"""Wraps prose at words to a terminal's width.

`textwrap` would count colour codes as text and a wide character as one column, and would split
quoted code at its spaces.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from dynlint.report.text import width

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# A line of a CI log that starts with "::" is a workflow command, so such a word joins the last.
_GAP = r" +(?![\s\x1b]*(?:\[[\d;]*m)?::)"
_WORD = rf"(?:(?!{_GAP}).)+"
_PHRASE = rf"(?:`[^`]*`|\[\d[^\]]*\]|(?!{_GAP}).)+"


def columns_of(text: str) -> int:
    return width(_COLOUR.sub("", text))


def wrap(text: str, columns: int, first: str = "", rest: str | None = None) -> list[str]:
    """Printable `text` as lines that open with `first`, and then with `rest` or as many spaces.

    With no `columns` it stays one line. A word that is too long, such as a path, is never cut.
    """
    if not first.strip() and text.lstrip().startswith("::"):
        text = text.replace("::", "\\::", 1)
    if not columns or columns_of(first + text) <= columns:
        return [f"{first}{text}".rstrip(" ")]
    rest = " " * columns_of(first) if rest is None else rest
    lines: list[str] = []
    for gap, word in _pieces(text, columns - columns_of(rest)):
        if lines and columns_of(lines[-1] + gap + word) <= columns:
            lines[-1] += gap + word
        else:
            lines.append(rest + word if lines else first + gap + word)
    return lines


def paragraphs(text: str, columns: int) -> str:
    """Wraps each line of `text` under its own indent."""
    lines = (
        wrap(line.lstrip(" "), columns, line[: len(line) - len(line.lstrip(" "))])
        for line in text.split("\n")
    )
    return "\n".join(part for line in lines for part in line)


def _pieces(text: str, room: int) -> Iterator[tuple[str, str]]:
    """The words, each with the spaces before it. Quoted code that fits a line is one word."""
    for gap, phrase in re.findall(f"( *)({_PHRASE})", text):
        if columns_of(phrase) <= room:
            yield gap, phrase
        else:
            yield from re.findall(f"( *)({_WORD})", gap + phrase)
