"""Syntax trees that parse each definition only when it is asked for.

A model uses a few functions of each framework file that it imports, and parsing the rest would take
longer than the analysis. So a file is cut into *pieces*, one for each definition, without being
parsed. An `Outline` lists them, parses one when a name leads to it, and logs each such query. A
piece that fails to parse alone is taken from a parse of the whole file.
"""

from __future__ import annotations

import ast
import contextlib
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, partial

from dynlint.source.refusal import Unreadable
from dynlint.source.syntax import queries
from dynlint.source.syntax.parse import parse
from dynlint.source.syntax.pieces import STAR_IMPORT, Piece, Text

LONG_CLASS = 2000
"""The characters from which a class is cut into its members."""

_ROWS_PER_CHARACTER = 20
_FIRST_MEMBER = re.compile(r"\n(?<!\\\n)([ \t]+)(?:@|(?:async[ \t]+)?def[ \t])")
_CERTAIN_START = re.compile(r"(?:def|class)\s|\Z")

Body = list[ast.stmt]
Scope = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


class Outline:
    """The statements at one indentation. Raises Unreadable on reaching a syntax error."""

    def __init__(
        self,
        text: Text,
        pieces: list[Piece],
        indent: str,
        whole: Callable[[], Body],
        log: list[str],
        name: str = "",
    ) -> None:
        self.log = log
        """The queries put to the file, for whoever wants to know what was read of it."""
        self.name = name
        self.text = text
        self.pieces = pieces
        self.unsound: set[Piece] = set()
        """The pieces that did not parse alone, and so depend on the rest of the file."""
        self._indent = indent
        self._whole = whole
        self._parsed: dict[Piece, Body] = {}
        self._rows = [piece.row for piece in pieces]
        self._named: dict[str, list[Piece]] = {}
        for piece in pieces:
            self._named.setdefault(piece.name, []).append(piece)
        self._loose = [(piece, text.code_of(piece)) for piece in self._named.get("", ())]
        self.head: Body = []
        """What comes before the pieces, in the same body."""

    def body(self) -> Body:
        self.note(queries.BODY)
        return self.head + self._statements(self.pieces)

    def naming(self, name: str) -> Body:
        """At least the statements that bind `name`, or the star imports for "*"."""
        self.note(queries.NAMING, name)
        return self.head + self._statements(self.pieces_naming(name))

    def at(self, row: int) -> Body:
        if piece := self.piece_at(row):
            self.note(queries.NAMED, piece.name)
            return self._statements([piece])
        return self.head

    def last(self) -> ast.stmt:
        self.note(queries.LAST)
        found = (self._statements([piece]) for piece in reversed(self.pieces))
        return next(filter(None, found), self.head)[-1]

    def decorated(self) -> list[tuple[int, str]]:
        """The row and name of each decorated definition that is a piece. None is parsed."""
        self.note(queries.DECORATED)
        source = self.text.source
        starts = ((piece, source[piece.start + len(self._indent)]) for piece in self.pieces)
        return [(piece.row, piece.name) for piece, first in starts if piece.name and first == "@"]

    def note(self, kind: str, subject: str = "") -> None:
        self.log.append(f"{kind}{self.name}:{subject}")

    def pieces_naming(self, name: str) -> list[Piece]:
        loose = [piece for piece, code in self._loose if name in code]
        if name == "*":
            loose = [piece for piece, code in self._loose if STAR_IMPORT.search(code)]
        return sorted(self.pieces_named(name) + loose, key=lambda each: each.row) if name else loose

    def pieces_named(self, name: str) -> list[Piece]:
        return self._named.get(name, [])

    def piece_at(self, row: int) -> Piece | None:
        place = bisect_right(self._rows, row)
        return self.pieces[place - 1] if place else None

    def within(self, piece: Piece) -> Outline | None:
        """The outline of a class that is cut into its members."""
        if piece not in self._parsed and (cut := self._long_class(piece)):
            self._parsed[piece] = cut
        parsed = self._parsed.get(piece)
        return parsed[0].outline if parsed and isinstance(parsed[0], Outlined) else None

    def _statements(self, pieces: list[Piece]) -> Body:
        found: Body = []
        for piece in pieces:
            if piece not in self._parsed:
                self._parsed[piece] = self._long_class(piece) or self._parse(piece)
            found += self._parsed[piece]
        return found

    def _parse(self, piece: Piece) -> Body:
        text = self.text.source[piece.start : piece.end]
        with contextlib.suppress(Unreadable):
            return (_parse_indented if self._indent else _parse_from)(text, piece.row)
        self.unsound.add(piece)
        end = piece.row + text.count("\n") + (not text.endswith("\n"))
        return [statement for statement in self._whole() if piece.row <= statement.lineno < end]

    def _long_class(self, piece: Piece) -> Body:
        """A long class as a node with an outline of its own; nothing for any other piece."""
        if not piece.is_class or self._indent or piece.end - piece.start < LONG_CLASS:
            return []
        source, code = self.text
        member = _FIRST_MEMBER.search(code, piece.start, piece.end)
        if member is None:
            return []
        heading, indent = source[piece.start : member.start()], member[1]
        row = piece.row + heading.count("\n")
        members = self.text.cut(indent, member.start(), piece.end, row)
        try:
            [parsed] = _parse_from(f"{heading}\n{indent}pass", piece.row)
            if not isinstance(parsed, ast.ClassDef) or type(parsed.body.pop()) is not ast.Pass:
                return []
            if not _CERTAIN_START.match(code, piece.end):
                # What follows may be inside a bracket, with more members below it.
                _parse_indented(source[members[-1].start : piece.end], 2)
        except (Unreadable, ValueError):
            return []
        whole = partial(_class_body, self._whole, parsed.lineno)
        outline = Outline(self.text, members, indent, whole, self.log, piece.name)
        outline.head = parsed.body
        del parsed.body, parsed.end_lineno, parsed.end_col_offset
        node = ClassDef.__new__(ClassDef)
        vars(node).update(vars(parsed), outline=outline)
        return [node]


class Outlined:
    outline: Outline

    @property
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


def outline(source: str, path: str) -> ast.Module:
    """As `parse`, but a syntax error is raised only by the first use of the part that holds it."""
    text = Text.of(source)
    if not text.can_be_cut():
        return parse(source)
    tree = Module.__new__(Module)
    tree.type_ignores = []
    tree.outline = Outline(text, text.cut(), "", cache(partial(_module_body, source, path)), [])
    return tree


def statements_at(scope: Scope, row: int) -> Body:
    """The statements directly in `scope` whose lines include `row`."""
    body = scope.outline.at(row) if isinstance(scope, Outlined) else scope.body
    first = last = bisect_right(body, row, key=lambda statement: statement.lineno)
    while first and _reaches(body[first - 1], row):
        first -= 1
    return body[first:last]


def _reaches(statement: ast.stmt, row: int) -> bool:
    # Asking where a long class ends would parse its last member.
    return isinstance(statement, Outlined) or row <= (statement.end_lineno or 0)


def _parse_from(text: str, row: int) -> Body:
    """Parses text that starts on `row`. Padding it with blank lines is usually quickest."""
    if row < _ROWS_PER_CHARACTER * len(text):
        return parse(text, row).body
    return ast.increment_lineno(parse(text), row - 1).body


def _parse_indented(text: str, row: int) -> Body:
    match _parse_from(f"if 1:\n{text}", row - 1):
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
