"""Cuts text where definitions start and end, without parsing it.

A cut in the wrong place is inside a bracket, so the pieces on both sides of it fail to parse.
"""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import NamedTuple

from dynlint.source.syntax.strings import without_long_strings

STAR_IMPORT = re.compile(r"import[\s\\]*\*")
_LONE_BACKSLASH = re.compile(r"\n[ \t]*\\\n")
_WORD = re.compile(r"\w+")


class Piece:
    """One definition, or else the statements between two, which have no `name`."""

    __slots__ = ("end", "is_class", "name", "row", "start")

    def __init__(self, start: int, row: int) -> None:
        self.start = self.end = start
        self.row = row
        self.name = ""
        self.is_class = False


class Text(NamedTuple):
    """A file's text in two forms, each with a line end added at the start."""

    source: str
    code: str
    """The same length, without long strings, and with "?" for what isn't ASCII."""

    @classmethod
    def of(cls, text: str) -> Text:
        source = f"\n{text}"
        # One emoji makes every character take four bytes, and every search as much longer.
        narrow = source if source.isascii() else source.encode("ascii", "replace").decode()
        return cls(source, without_long_strings(narrow))

    def can_be_cut(self) -> bool:
        """False if a form feed or a backslash hides an indentation, or a merge left markers."""
        if "\f" in self.code or "\n=======\n" in self.code:
            return False
        return "\\\n" not in self.code or not _LONE_BACKSLASH.search(self.code)

    def code_of(self, piece: Piece) -> str:
        code = self.code[piece.start : piece.end]
        return as_python_reads(self.source[piece.start : piece.end]) if "?" in code else code

    def cut(self, indent: str = "", start: int = 0, end: int = 0, row: int = 0) -> list[Piece]:
        """The pieces at `indent` from `start`, which ends line `row`. By default, a module's."""
        end = end or len(self.code)
        pieces: list[Piece] = []
        state = "definition"
        for line in _line_starts(indent).finditer(self.code, start, end):
            decorator, keyword, name = line.groups()
            if state == "definition" or (state == "loose" and (decorator or name)):
                row += self.source.count("\n", start, line.start() + 1)
                start, state = line.start() + 1, "decorators" if decorator or name else "loose"
                if pieces:
                    pieces[-1].end = start
                pieces.append(Piece(start, row))
            if name:
                if state == "decorators":
                    pieces[-1].name = as_python_reads(self.source[line.start(3) : line.end(3)])
                    pieces[-1].is_class = keyword == "class"
                state = "definition"
            elif state == "decorators" and not decorator:
                state = "mixed"  # The `@` may have been a multiplication, and this a statement.
        if pieces:
            pieces[-1].end = end
        return pieces


@lru_cache(maxsize=16)  # An editor asks again at each keystroke.
def top_level_words(source: str) -> frozenset[str]:
    """At least the names that a module binds, and "*" for a star import."""
    text = Text.of(source)
    if not text.can_be_cut():
        code = as_python_reads(source)
    else:
        code = " ".join([piece.name or text.code_of(piece) for piece in text.cut()])
    return frozenset(_WORD.findall(code) + ["*"] * bool(STAR_IMPORT.search(code)))


def as_python_reads(code: str) -> str:
    """Names are normalised, so that a ligature and its letters are one name."""
    if code.isascii():
        return code
    import unicodedata

    return unicodedata.normalize("NFKC", code)


@cache
def _line_starts(indent: str) -> re.Pattern[str]:
    return re.compile(
        rf"\n{indent}(?=[^\s#)\]}}])(?<!\\\n{indent})"
        r"(?:(@)|(?:async[\s\\]+)?(def|class)[\s\\]+([^\s\\(:\[]+))?"
    )
