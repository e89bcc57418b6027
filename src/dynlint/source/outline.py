"""Syntax trees that parse each definition only when it is asked for.

A model uses a few functions of each framework file that it imports, and parsing the rest would
take longer than the analysis. The text is cut where definitions start and end. A cut in the wrong
place leaves a bracket open, so that piece fails to parse, and is then taken from the whole.
"""

from __future__ import annotations

import ast
import contextlib
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple

from dynlint.source.parse import parse
from dynlint.source.refusal import Unreadable
from dynlint.source.strings import without_long_strings

LONG_CLASS = 2000
"""The characters from which a class is cut into its members."""

_FIRST_MEMBER = re.compile(r"\n(?<!\\\n)([ \t]+)(?:@|(?:async[ \t]+)?def[ \t])")
_CERTAIN_START = re.compile(r"(?:def|class)\s|\Z")
_LONE_BACKSLASH = re.compile(r"\n[ \t]*\\\n")
_STAR_IMPORT = re.compile(r"import[\s\\]*\*")
_WORD = re.compile(r"\w+")

Body = list[ast.stmt]
Scope = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


class _Piece:
    """One definition, or else the statements between two."""

    __slots__ = ("end", "is_class", "name", "row", "start", "statements")

    def __init__(self, start: int, row: int) -> None:
        self.start = self.end = start
        self.row = row
        self.name = ""
        self.is_class = False
        self.statements: Body | None = None


class _Text(NamedTuple):
    """Both start with an added line end, so that every line follows one."""

    source: str
    code: str
    """The same length, without long strings."""


class Outline:
    """The statements at one indentation. Raises Unreadable on reaching a syntax error."""

    def __init__(
        self, text: _Text, pieces: list[_Piece], indent: str, whole: Callable[[], Body]
    ) -> None:
        self._text = text
        self._pieces = pieces
        self._indent = indent
        self._whole = whole
        self._rows = [piece.row for piece in pieces]
        self._named: dict[str, list[_Piece]] = {}
        for piece in pieces:
            self._named.setdefault(piece.name, []).append(piece)
        self._loose = [(piece, _code_of(text, piece)) for piece in self._named.pop("", ())]
        self.head: Body = []
        """What comes before the pieces, in the same body."""

    def body(self) -> Body:
        return self.head + self._statements(self._pieces)

    def naming(self, name: str) -> Body:
        """At least the statements that bind `name`, or the star imports for "*"."""
        loose = [piece for piece, code in self._loose if name in code]
        if name == "*":
            loose = [piece for piece, code in self._loose if _STAR_IMPORT.search(code)]
        pieces = self._named.get(name, []) + loose
        return self.head + self._statements(sorted(pieces, key=lambda piece: piece.row))

    def at(self, row: int) -> Body:
        place = bisect_right(self._rows, row)
        return self._statements([self._pieces[place - 1]]) if place else self.head

    def last(self) -> ast.stmt:
        found = (self._statements([piece]) for piece in reversed(self._pieces))
        return next(filter(None, found), self.head)[-1]

    def _statements(self, pieces: list[_Piece]) -> Body:
        found: Body = []
        for piece in pieces:
            if piece.statements is None:
                piece.statements = self._long_class(piece) or self._parse(piece)
            found += piece.statements
        return found

    def _parse(self, piece: _Piece) -> Body:
        text = self._text.source[piece.start : piece.end]
        with contextlib.suppress(Unreadable):
            return _parse_indented(text, piece.row) if self._indent else parse(text, piece.row).body
        end = piece.row + text.count("\n") + (not text.endswith("\n"))
        return [statement for statement in self._whole() if piece.row <= statement.lineno < end]

    def _long_class(self, piece: _Piece) -> Body:
        """Nothing, unless the piece is a class that can be cut up."""
        if not piece.is_class or self._indent or piece.end - piece.start < LONG_CLASS:
            return []
        source, code = self._text
        member = _FIRST_MEMBER.search(code, piece.start, piece.end)
        if member is None:
            return []
        heading, indent = source[piece.start : member.start()], member[1]
        row = piece.row + heading.count("\n")
        members = _cut(self._text, indent, member.start(), piece.end, row)
        try:
            [parsed] = parse(f"{heading}\n{indent}pass", piece.row).body
            if not isinstance(parsed, ast.ClassDef) or type(parsed.body.pop()) is not ast.Pass:
                return []
            if not _CERTAIN_START.match(code, piece.end):
                # What follows may be inside a bracket, with more members below it.
                _parse_indented(source[members[-1].start : piece.end], 2)
        except (Unreadable, ValueError):
            return []
        outline = Outline(
            self._text, members, indent, partial(_class_body, self._whole, parsed.lineno)
        )
        outline.head = parsed.body
        del parsed.body, parsed.end_lineno, parsed.end_col_offset
        node = ClassDef.__new__(ClassDef)
        vars(node).update(vars(parsed), outline=outline)
        return [node]


class Outlined:
    outline: Outline

    @cached_property
    def body(self) -> Body:
        return self.outline.body()


# These keep the names of their bases, by which `ast.unparse` and visitors know a node.
class Module(ast.Module, Outlined):
    pass


class ClassDef(ast.ClassDef, Outlined):
    @property
    def end_lineno(self) -> int | None:  # type: ignore[override]
        return self.outline.last().end_lineno

    @property
    def end_col_offset(self) -> int | None:  # type: ignore[override]
        return self.outline.last().end_col_offset


def outline(text: str, path: str) -> ast.Module:
    """As `parse`, but a syntax error is raised only by the first use of the part that holds it."""
    both = _with_code(text)
    # Either lets a line's indentation be other than it looks.
    if "\f" in both.code or ("\\\n" in both.code and _LONE_BACKSLASH.search(both.code)):
        return parse(text)
    tree = Module.__new__(Module)
    tree.type_ignores = []
    pieces = _cut(both, "", 0, len(both.code), 0)
    tree.outline = Outline(both, pieces, "", cache(partial(_module_body, text, path)))
    return tree


def top_level_words(text: str) -> frozenset[str]:
    """At least the names that a module binds, and "*" for a star import. Parses nothing."""
    both = _with_code(text)
    pieces = _cut(both, "", 0, len(both.code), 0)
    code = " ".join([piece.name or _code_of(both, piece) for piece in pieces])
    return frozenset(_WORD.findall(code) + ["*"] * bool(_STAR_IMPORT.search(code)))


def statements_at(scope: Scope, row: int) -> Body:
    """The statements directly in `scope` whose lines include `row`."""
    body = scope.outline.at(row) if isinstance(scope, Outlined) else scope.body
    return [
        statement
        for statement in body
        if isinstance(statement, Outlined) or statement.lineno <= row <= (statement.end_lineno or 0)
    ]


def _with_code(text: str) -> _Text:
    source = f"\n{text}"
    # One emoji makes every character take four bytes, and every search as much longer.
    narrow = source if source.isascii() else source.encode("ascii", "replace").decode()
    return _Text(source, without_long_strings(narrow))


def _code_of(text: _Text, piece: _Piece) -> str:
    code = text.code[piece.start : piece.end]
    return _as_python_reads(text.source[piece.start : piece.end]) if "?" in code else code


def _as_python_reads(code: str) -> str:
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


def _cut(text: _Text, indent: str, counted: int, end: int, row: int) -> list[_Piece]:
    """From `counted`, which is the end of line `row`."""
    pieces: list[_Piece] = []
    state = "definition"
    for line in _line_starts(indent).finditer(text.code, counted, end):
        decorator, keyword, name = line.groups()
        if state == "definition" or (state == "loose" and (decorator or name)):
            start = line.start() + 1
            row += text.source.count("\n", counted, start)
            if pieces:
                pieces[-1].end = start
            pieces.append(_Piece(start, row))
            counted, state = start, "decorators" if decorator or name else "loose"
        if name:
            # Other lines among the decorators may be statements, if `@` was a multiplication.
            if state == "decorators":
                pieces[-1].name = _as_python_reads(text.source[line.start(3) : line.end(3)])
                pieces[-1].is_class = keyword == "class"
            state = "definition"
        elif state == "decorators" and not decorator:
            state = "mixed"
    if pieces:
        pieces[-1].end = end
    return pieces


def _parse_indented(text: str, row: int) -> Body:
    match parse(f"if 1:\n{text}", row - 1).body:
        case [ast.If(body=body)]:
            return body
    raise Unreadable("the lines leave their block")


def _class_body(module_body: Callable[[], Body], row: int) -> Body:
    classes = (each for each in module_body() if isinstance(each, ast.ClassDef))
    return next((each.body for each in classes if each.lineno == row), [])


def _module_body(text: str, path: str) -> Body:
    try:
        return parse(text).body
    except Unreadable as error:
        raise Unreadable(error.message, *error.location.start, path) from None
