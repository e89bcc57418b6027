"""Syntax trees that parse each definition only when it is asked for.

A model uses a few functions of each framework file that it imports, and parsing the rest would
take longer than the analysis. The text is cut where definitions start and end. A cut in the wrong
place leaves a bracket open, so that piece fails to parse, and is then taken from the whole.
"""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, cached_property, partial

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


class Outline:
    """The statements at one indentation. Raises Unreadable on reaching a syntax error."""

    def __init__(
        self, text: str, code: str, indent: str, row: int, whole: Callable[[], Body]
    ) -> None:
        """`text` starts with the end of line `row`, and `code` is it without long strings."""
        self._text = text
        self._code = code
        self._indent = indent
        self._whole = cache(whole)
        self._pieces = _cut(text, code, indent, row)
        self._rows = [piece.row for piece in self._pieces]
        self._named: dict[str, list[_Piece]] = {}
        for piece in self._pieces:
            self._named.setdefault(_as_python_reads(piece.name), []).append(piece)
        loose = self._named.pop("", ())
        self._loose = [(piece, _as_python_reads(code[piece.start : piece.end])) for piece in loose]
        self.head: Body = []
        """What comes before the text, in the same body."""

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
        text = self._text[piece.start : piece.end]
        return _parse_part(text, self._indent, piece.row, self._whole)

    def _long_class(self, piece: _Piece) -> Body:
        if not piece.is_class or self._indent or piece.end - piece.start < LONG_CLASS:
            return []
        member = _FIRST_MEMBER.search(self._code, piece.start, piece.end)
        if member is None:
            return []
        text, cut, indent = self._text[piece.start : piece.end], member.start(), member[1]
        heading = self._text[piece.start : cut]
        row = piece.row + heading.count("\n")
        whole = partial(_class_body, text, piece.row, self._whole)
        members = Outline(
            self._text[cut : piece.end], self._code[cut : piece.end], indent, row, whole
        )
        try:
            [parsed] = parse(f"{heading}\n{indent}pass", piece.row).body
            if not isinstance(parsed, ast.ClassDef) or type(parsed.body.pop()) is not ast.Pass:
                return []
            if not _CERTAIN_START.match(self._code, piece.end):
                # What follows may be inside a bracket, with more members below it.
                parse(f"if 1:\n{members._text[members._pieces[-1].start :]}")
        except (Unreadable, ValueError):
            return []
        members.head = parsed.body
        del parsed.body, parsed.end_lineno, parsed.end_col_offset
        node = ClassDef.__new__(ClassDef)
        vars(node).update(vars(parsed), outline=members)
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
    padded = f"\n{text}"
    code = without_long_strings(padded)
    # Either lets a line's indentation be other than it looks.
    if "\f" in code or ("\\\n" in code and _LONE_BACKSLASH.search(code)):
        return parse(text)
    tree = Module.__new__(Module)
    tree.type_ignores = []
    tree.outline = Outline(padded, code, "", 0, partial(_module_body, text, path))
    return tree


def top_level_words(text: str) -> frozenset[str]:
    """At least the names that a module binds, and "*" for a star import. Parses nothing."""
    code = without_long_strings(f"\n{text}")
    pieces = _cut(code, code, "", 0)
    loose = _as_python_reads(" ".join([p.name or code[p.start : p.end] for p in pieces]))
    return frozenset(_WORD.findall(loose) + ["*"] * bool(_STAR_IMPORT.search(loose)))


def statements_at(scope: Scope, row: int) -> Body:
    """The statements directly in `scope` whose lines include `row`."""
    body = scope.outline.at(row) if isinstance(scope, Outlined) else scope.body
    return [
        statement
        for statement in body
        if isinstance(statement, Outlined) or statement.lineno <= row <= (statement.end_lineno or 0)
    ]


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


def _cut(text: str, code: str, indent: str, row: int) -> list[_Piece]:
    pieces: list[_Piece] = []
    counted = 0
    state = "definition"
    for line in _line_starts(indent).finditer(code):
        decorator, keyword, name = line.groups()
        if state == "definition" or (state == "loose" and (decorator or name)):
            start = line.start() + 1
            row += text.count("\n", counted, start)
            if pieces:
                pieces[-1].end = start
            pieces.append(_Piece(start, row))
            counted, state = start, "decorators" if decorator or name else "loose"
        if name:
            # Other lines among the decorators may be statements, if `@` was a multiplication.
            if state == "decorators":
                pieces[-1].name, pieces[-1].is_class = name, keyword == "class"
            state = "definition"
        elif state == "decorators" and not decorator:
            state = "mixed"
    if pieces:
        pieces[-1].end = len(text)
    return pieces


def _parse_part(text: str, indent: str, row: int, whole: Callable[[], Body]) -> Body:
    try:
        if not indent:
            return parse(text, row).body
        match parse(f"if 1:\n{text}", row - 1).body:
            case [ast.If(body=body)]:
                return body
    except Unreadable:
        pass
    end = row + text.count("\n") + (not text.endswith("\n"))
    return [statement for statement in whole() if row <= statement.lineno < end]


def _class_body(text: str, row: int, whole: Callable[[], Body]) -> Body:
    found = _parse_part(text, "", row, whole)
    return next((each.body for each in found if isinstance(each, ast.ClassDef)), [])


def _module_body(text: str, path: str) -> Body:
    try:
        return parse(text).body
    except Unreadable as error:
        raise Unreadable(error.message, *error.location.start, path) from None
