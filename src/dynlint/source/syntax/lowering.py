"""Reads syntax that is newer than the running Python, keeping every position.

Each new construct is masked by old syntax of the same length. The masked text is parsed, and
the masks' nodes are then replaced by the nearest thing that every `ast` can express:

| Written | Read as |
|---|---|
| `except* E`, `except A, B` | `except E`, `except (A, B)` |
| `def f[T]()`, `class C[T]` | the same without type parameters |
| `type A[T] = B` | `A = B` |
| `x[*a]`, `*args: *Ts` | `x[(*a,)]`, `*args: Ts` |
| an f-string with reused quotes, comments or backslashes | the same f-string |
| `t"{a}{b}"` | `__template__(a, b)`, a call of an unknown function |
"""

from __future__ import annotations

import ast
import keyword
import re
import sys
from bisect import bisect_right
from collections.abc import Sequence
from typing import TypeVar

from dynlint.source.syntax.tokens import Field, Text, Token, scan_template, tokens

_Place = tuple[int, int]
_Node = TypeVar("_Node", bound=ast.expr)

# Stands for a backslash and a line end: what is added at the end of a line moves nothing.
_CONTINUED = b"\0"
_BLANKS = bytes(_CONTINUED[0] if byte == ord("\n") else ord(" ") for byte in range(256))
_END = Token("newline", 0, 0)


def parse_lowered(text: str) -> ast.Module | None:
    """None if the text has no newer syntax. Raises SyntaxError for what is wrong besides."""
    if "\0" in text:
        return None
    lowering = _Lowering(text.encode(), (1, 0))
    return None if lowering.masked == lowering.data else lowering.parse()


class _Lowering:
    """Lowers a file, or the expression in a replacement field, which starts at `origin`."""

    def __init__(self, data: bytes, origin: _Place) -> None:
        self.data = data
        self.origin = origin
        self.masked = bytearray(data)
        self.line_starts = [0, *(match.end() for match in re.finditer(b"\n", data))]
        self.tokens = [token for token in tokens(data) if token.kind != "comment"]
        self.strings: dict[_Place, Sequence[Token]] = {}
        self.aliases: set[_Place] = set()
        self.handlers: dict[_Place, int] = {}
        self.stars: dict[_Place, _Place] = {}
        self._mask()

    def parse(self) -> ast.Module:
        row, column = self.origin
        try:
            tree = ast.parse(self.masked.replace(_CONTINUED, b"\\\n").decode())
        except SyntaxError as error:
            error.lineno = (error.lineno or 1) + row - 1
            raise
        nodes = list(ast.walk(tree))
        if self.origin != (1, 0):
            for node in nodes:
                _shift(node, row - 1, column)
        for node in nodes:
            self._restore(node)
        return tree

    def _mask(self) -> None:
        brackets: list[bool] = []  # For each open bracket, whether it is a subscript.
        index = 0
        while index < len(self.tokens):
            kind, word = self.tokens[index].kind, self._text(index)
            if kind in ("string", "template"):
                index = self._mask_strings(index)
            elif kind == "open":
                brackets.append(word == b"[" and self._ends_operand(index - 1))
            elif kind == "close":
                del brackets[-1:]
            elif word in (b"def", b"class") and self._text(index + 2) == b"[":
                index = self._blank_type_parameters(index + 2)
            elif word == b"type" and not brackets:
                index = self._mask_alias(index)
            elif word == b"except":
                self._mask_handler(index)
            elif word == b"*" and brackets and sys.version_info < (3, 11):
                self._mask_star(index, in_subscript=brackets[-1])
            index += 1

    def _mask_strings(self, first: int) -> int:
        last = first
        while self._token(last + 1).kind in ("string", "template"):
            last += 1
        run = self.tokens[first : last + 1]
        start, end = run[0].start, run[-1].end
        templates = [scan_template(self.data, t.start) for t in run if t.kind == "template"]
        if templates and all(template.well_formed for template in templates):
            try:
                ast.parse(f"({self.data[start:end].decode()})")
            except SyntaxError:
                self._blank(start, end)
                self.masked[start], self.masked[end - 1] = b"{}"
                self.strings[self._place(start)] = run
        return last

    def _blank_type_parameters(self, opening: int) -> int:
        closing = self._closing(opening)
        if closing > opening + 1:
            self._blank(self.tokens[opening].start, self.tokens[closing].end)
        return closing

    def _mask_alias(self, index: int) -> int:
        starts_statement = (
            self._token(index - 1).kind == "newline" or self._text(index - 1) in b";:"
        )
        if not starts_statement or not self._is_name(index + 1):
            return index
        generic = self._text(index + 2) == b"["
        last = self._closing(index + 2) if generic else index + 1
        if self._text(last + 1) != b"=":
            return index
        if generic:
            self._blank_type_parameters(index + 2)
        _, start, end = self.tokens[index]
        self.masked[start:end] = b"_  ="
        self.aliases.add(self._place(start))
        return last

    def _mask_handler(self, index: int) -> None:
        place = self._place(self.tokens[index].start)
        if self._text(index + 1) == b"*" and sys.version_info < (3, 11):
            self._blank(*self.tokens[index + 1][1:])
        commas = []
        while (word := self._text(index := index + 1)) != b":":
            if word in (b"as", b"\n", b""):
                return
            if word == b",":
                commas.append(index)
            elif self.tokens[index].kind == "open":
                index = self._closing(index)
        if commas and commas[-1] == index - 1:
            self._blank(*self.tokens[commas.pop()][1:])
        for comma in commas:
            self.masked[self.tokens[comma].start] = ord("|")
        self.handlers[place] = len(commas)

    def _mask_star(self, index: int, in_subscript: bool) -> None:
        _, start, end = self.tokens[index]
        before = self._text(index - 1)
        if in_subscript and before in (b"[", b","):
            # A unary minus holds the star's place, so the node starts where it should.
            self.masked[start] = ord("-")
            self.stars[self._place(start)] = self._place(self._token(index + 1).start)
        elif before == b":" and self._text(index - 3) == b"*":
            self._blank(start, end)

    def _restore(self, node: ast.AST) -> None:
        if isinstance(node, ast.Assign) and _start(node) in self.aliases:
            del node.targets[0]
        elif isinstance(node, ast.ExceptHandler) and self.handlers.get(_start(node)):
            node.type = _split_union(node.type, self.handlers[_start(node)])
        elif isinstance(node, ast.Subscript) and self.stars:
            node.slice = self._restore_stars(node.slice)
        if self.strings:
            for name, value in ast.iter_fields(node):
                if isinstance(value, list):
                    value[:] = map(self._restore_string, value)
                else:
                    setattr(node, name, self._restore_string(value))

    def _restore_stars(self, index: ast.expr) -> ast.expr:
        items = index.elts if isinstance(index, ast.Tuple) else [index]
        if not any(_start(item) in self.stars for item in items):
            return index
        items = [self._starred(item) if _start(item) in self.stars else item for item in items]
        return ast.copy_location(ast.Tuple(items, ast.Load()), index)

    def _starred(self, item: ast.expr) -> ast.expr:
        starred = ast.copy_location(ast.Starred(item, ast.Load()), item)
        parent: ast.expr = starred
        side, operand = "value", item
        while isinstance(operand, ast.BinOp):  # The minus binds tighter than the star would.
            operand.lineno, operand.col_offset = self.stars[_start(starred)]
            parent, side, operand = operand, "left", operand.left
        if isinstance(operand, ast.UnaryOp):
            setattr(parent, side, operand.operand)
        return starred

    def _restore_string(self, node: object) -> object:
        if not isinstance(node, ast.Dict) or _start(node) not in self.strings:
            return node
        values: list[ast.expr] = []
        is_template = False
        for kind, start, end in self.strings[_start(node)]:
            if kind == "string":
                text = ast.literal_eval(self.data[start:end].decode())
                values.append(self._placed(ast.Constant(text), start, end))
            else:
                template = scan_template(self.data, start)
                is_template |= b"t" in template.prefix
                values += self._values(template.parts, raw=b"r" in template.prefix)
        if not is_template:
            return ast.copy_location(ast.JoinedStr(_merge_constants(values)), node)
        function = ast.copy_location(ast.Name("__template__", ast.Load()), node)
        fields = [value.value for value in values if isinstance(value, ast.FormattedValue)]
        return ast.copy_location(ast.Call(function, fields, []), node)

    def _values(self, parts: Sequence[Text | Field], raw: bool) -> list[ast.expr]:
        values: list[ast.expr] = []
        for part in parts:
            if isinstance(part, Field):
                values += self._field(part, raw)
            else:
                text = self.data[part.start : part.end].decode()
                values.append(self._placed(ast.Constant(text if raw else _unescape(text)), *part))
        return values

    def _field(self, field: Field, raw: bool) -> list[ast.expr]:
        source = self.data[field.start + 1 : field.expression_end]
        place = self._place(field.start)
        if all(token.kind in ("comment", "newline") for token in tokens(source)):
            raise SyntaxError("f-string: empty expression", ("", place[0], place[1] + 1, ""))
        statement = _Lowering(b"(" + source + b")", place).parse().body[0]
        assert isinstance(statement, ast.Expr)
        spec = None
        if field.spec is not None:
            joined = ast.JoinedStr(_merge_constants(self._values(field.spec, raw)))
            spec = self._placed(joined, field.spec[0].start - 1, field.end - 1)
        shows_repr = field.echo_end and field.conversion < 0 and spec is None
        value = ast.FormattedValue(
            statement.value, ord("r") if shows_repr else field.conversion, spec
        )
        self._placed(value, field.start, field.end)
        if not field.echo_end:
            return [value]
        echo = ast.Constant(self.data[field.start + 1 : field.echo_end].decode())
        return [self._placed(echo, field.start + 1, field.echo_end), value]

    def _token(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else _END

    def _text(self, index: int) -> bytes:
        _, start, end = self._token(index)
        return self.data[start:end]

    def _is_name(self, index: int) -> bool:
        return self._token(index).kind == "word" and not keyword.iskeyword(
            self._text(index).decode()
        )

    def _ends_operand(self, index: int) -> bool:
        opens_match = self._text(index) in (b"match", b"case") and (
            self._token(index - 1).kind == "newline"
        )
        return self._token(index).kind == "close" or (self._is_name(index) and not opens_match)

    def _closing(self, opening: int) -> int:
        depth = 0
        for index in range(opening, len(self.tokens)):
            kind = self.tokens[index].kind
            depth += (kind == "open") - (kind == "close")
            if not depth:
                return index
        raise SyntaxError(
            f"'{self._text(opening).decode()}' was never closed",
            ("", self._place(self.tokens[opening].start)[0], 1, ""),
        )

    def _blank(self, start: int, end: int) -> None:
        self.masked[start:end] = self.data[start:end].translate(_BLANKS)

    def _place(self, offset: int) -> _Place:
        line = bisect_right(self.line_starts, offset) - 1
        return self.origin[0] + line, offset - self.line_starts[line] + (
            0 if line else self.origin[1]
        )

    def _placed(self, node: _Node, start: int, end: int) -> _Node:
        node.lineno, node.col_offset = self._place(start)
        node.end_lineno, node.end_col_offset = self._place(end)
        return node


def _start(node: ast.expr | ast.stmt | ast.ExceptHandler) -> _Place:
    return node.lineno, node.col_offset


def _shift(node: ast.AST, rows: int, columns: int) -> None:
    for row_name, column_name in (("lineno", "col_offset"), ("end_lineno", "end_col_offset")):
        if (row := getattr(node, row_name, None)) is not None:
            setattr(node, row_name, row + rows)
            if row == 1:
                setattr(node, column_name, getattr(node, column_name) + columns)


def _split_union(union: ast.expr | None, commas: int) -> ast.expr | None:
    if union is None:
        return None
    items: list[ast.expr] = []
    rest = union
    while isinstance(rest, ast.BinOp) and len(items) < commas:
        items.append(rest.right)
        rest = rest.left
    return ast.copy_location(ast.Tuple([rest, *reversed(items)], ast.Load()), union)


def _unescape(text: str) -> str:
    # A backslash just before a field stands for itself.
    dangling = (len(text) - len(text.rstrip("\\"))) % 2
    escaped = (text + "\\" * dangling).encode("latin-1", "backslashreplace")
    return escaped.decode("unicode_escape")


def _merge_constants(values: list[ast.expr]) -> list[ast.expr]:
    merged: list[ast.expr] = []
    for value in values:
        last = merged[-1] if merged else None
        if isinstance(value, ast.Constant) and isinstance(last, ast.Constant):
            last.value = f"{last.value!s}{value.value!s}"
            last.end_lineno, last.end_col_offset = value.end_lineno, value.end_col_offset
        elif not isinstance(value, ast.Constant) or value.value:
            merged.append(value)
    return merged
