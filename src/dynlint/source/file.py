"""Reads a Python file or a notebook, and maps `ast` positions to locations."""

from __future__ import annotations

import ast
import string
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from dynlint.core.locations import Location, Position
from dynlint.source import disk
from dynlint.source.decode import decode, unify_line_ends, wide_encoding
from dynlint.source.interrupt import checkpoint
from dynlint.source.parse_cache import active_parse_cache
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax import queries
from dynlint.source.syntax.lines import LoggedLines
from dynlint.source.syntax.parse import parse

if TYPE_CHECKING:
    from dynlint.source.syntax.outline import Outline

__all__ = ["MAX_BYTES", "SourceFile", "Unreadable", "read_bytes", "read_lines", "read_source"]

MAX_BYTES = 10 * 1024 * 1024
MAX_NOTEBOOK_BYTES = 200 * 1024 * 1024
"""The limit for a notebook with its outputs. Its code alone is held to `MAX_BYTES`."""
_NAME_CHARACTERS = frozenset(f"_{string.ascii_letters}{string.digits}")


class CellStart(NamedTuple):
    lineno: int
    """The line of the joined text that holds the cell's first row."""
    cell: int


class SourceFile:
    """A parsed file. `text` has "\\n" line ends; for a notebook it joins the code cells."""

    def __init__(
        self,
        path: str,
        data: bytes,
        text: str,
        tree: ast.Module,
        cells: tuple[CellStart, ...] = (),
    ) -> None:
        self.path = path
        self.data = data
        self._text = text
        self.tree = tree
        self.outline: Outline | None = getattr(tree, "outline", None)
        """Set if the file is parsed lazily. Every way of reading the file is then logged on it."""
        self.cells = cells
        self.faults: list[Unreadable] = []
        """One for each cell of a notebook that does not parse, and is blank in `text`."""
        self.has_own_programs = False
        """Whether a cell is not run by the notebook, but saved or given to another Python."""

    @property
    def text(self) -> str:
        if self.outline:
            self.outline.log.append(queries.WHOLE)
        return self._text

    @cached_property
    def lines(self) -> Sequence[str]:
        return LoggedLines(self._lines, self.outline) if self.outline else self._lines

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def find(self, word: str, is_whole: bool = False) -> Iterator[tuple[int, int]]:
        """The line of each occurrence of `word` in `text`, and the offset of its end.

        With `is_whole`, those that are only part of a longer name are left out.
        """
        if self.outline:
            self.outline.note(queries.FIND, word)
        text, row, counted = self._text, 1, 0
        found = text.find(word)
        while found >= 0:
            row += text.count("\n", counted, found)
            counted = found + len(word)
            edges = text[found - 1 : found] + text[counted : counted + 1] if is_whole else ""
            if _NAME_CHARACTERS.isdisjoint(edges):
                yield row, counted
            found = text.find(word, counted)

    def locate(self, node: ast.AST) -> Location:
        return self.location(*_span(node))

    def location(
        self, lineno: int, col_offset: int, end_lineno: int | None, end_col_offset: int | None
    ) -> Location:
        """Takes `ast` coordinates: lines of `text`, and columns in UTF-8 bytes from 0."""
        if end_lineno is None or end_col_offset is None:
            end_lineno, end_col_offset = lineno, col_offset
        first, cell = _cell_at(self.cells, lineno)
        return Location(
            self.path,
            cell,
            Position(lineno - first + 1, self._characters(lineno, col_offset) + 1),
            Position(end_lineno - first + 1, self._characters(end_lineno, end_col_offset) + 1),
        )

    def cell_row(self, lineno: int) -> tuple[int, int]:
        """The cell (0 outside notebooks) and the row in it of a line of `text`."""
        first, cell = _cell_at(self.cells, lineno)
        return cell, lineno - first + 1

    def lineno(self, cell: int, row: int) -> int:
        """The inverse of `cell_row`."""
        return row + next((start.lineno - 1 for start in self.cells if start.cell == cell), 0)

    def segment(self, node: ast.AST) -> str:
        lineno, col_offset, end_lineno, end_col_offset = _span(node)
        lines = list(self.lines[lineno - 1 : end_lineno])
        if not lines:
            return ""
        lines[-1] = lines[-1][: self._characters(end_lineno, end_col_offset)]
        lines[0] = lines[0][self._characters(lineno, col_offset) :]
        return "\n".join(lines)

    def _characters(self, lineno: int, offset: int) -> int:
        if self._text.isascii() or not 0 < lineno <= len(self._lines):
            return offset
        line = self._lines[lineno - 1]
        return offset if line.isascii() else len(line.encode()[:offset].decode(errors="ignore"))


def read_source(path: str, data: bytes | None = None, *, lazily: bool = False) -> SourceFile:
    """Reads and parses `path`, or `data` in its place. Raises Unreadable.

    `lazily` gives a tree that parses, and may raise, only as it is used.
    """
    if data is None:
        data = read_bytes(path)
    parse_cache = active_parse_cache.get()
    if parse_cache and (source := parse_cache.get(path, data, lazily)):
        return source
    try:
        _check_size(len(data), size_limit(path))
        source = _read_notebook(path, data) if is_notebook(path) else _read_code(path, data, lazily)
    except Unreadable as error:
        raise Unreadable(error.message, *error.location.start, path) from None
    if parse_cache:
        parse_cache.keep(source, lazily)
    return source


def read_bytes(path: str, question: disk.Contents = "bytes") -> bytes:
    """The bytes of a regular file within the size limit. Raises Unreadable."""
    checkpoint()
    return disk.read(path, size_limit(path), question)


def read_lines(path: str, cell: int = 0, data: bytes | None = None) -> list[str]:
    """The lines of a file or of one notebook cell, for display; none if it cannot be read."""
    try:
        if data is None:
            data = read_bytes(path)
        if is_notebook(path):
            from dynlint.source.notebook import code_cells

            source = code_cells(data).get(cell)
            return [] if source is None else source.split("\n")
    except Unreadable:
        return []
    try:
        return decode(data).text.split("\n")
    except Unreadable:
        if b"\0" in data or wide_encoding(data):
            return []
        return unify_line_ends(data.decode("utf-8-sig", "replace")).split("\n")


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def size_limit(path: str) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES


def _check_size(size: int, limit: int, what: str = "the file") -> None:
    if size > limit:
        raise Unreadable(disk.too_large(what, size, limit))


def _read_code(path: str, data: bytes, lazily: bool) -> SourceFile:
    text = decode(data).text
    if not lazily:
        return SourceFile(path, data, text, parse(text))
    from dynlint.source.syntax.outline import outline

    return SourceFile(path, data, text, outline(text, path))


def _read_notebook(path: str, data: bytes) -> SourceFile:
    from dynlint.source.magics import is_own_program, python_lines, starts_indented
    from dynlint.source.notebook import code_cells

    cells = code_cells(data)
    _check_size(sum(map(len, cells.values())), MAX_BYTES, what="the notebook's code")
    lines: list[str] = []
    starts, faults = [], []
    for cell, source in cells.items():
        code = python_lines(source)
        # IPython accepts a cell that is indented as a whole.
        opening = ["if True:"] if starts_indented(code) else []
        try:
            # Each on its own, as it runs: joined, one's open bracket could swallow the next.
            parse("\n".join([*opening, *code, ""]))
        except Unreadable as error:
            row, column = error.location.start
            row = min(row - len(opening), len(code))
            faults.append(Unreadable(error.message, row, column, path, cell))
            opening, code = [], [""] * len(code)
        lines += opening
        starts.append(CellStart(len(lines) + 1, cell))
        lines += code
    text = "\n".join([*lines, ""])
    notebook = SourceFile(path, data, text, parse(text), tuple(starts))
    notebook.faults = faults
    notebook.has_own_programs = any(map(is_own_program, cells.values()))
    return notebook


def _cell_at(cells: tuple[CellStart, ...], lineno: int) -> CellStart:
    if not cells:
        return CellStart(1, 0)
    return cells[max(bisect_right(cells, lineno, key=lambda start: start.lineno) - 1, 0)]


def _span(node: ast.AST) -> tuple[int, int, int, int]:
    lineno, col_offset = getattr(node, "lineno", 1), getattr(node, "col_offset", 0)
    end_lineno = getattr(node, "end_lineno", None)
    end_col_offset = getattr(node, "end_col_offset", None)
    if end_lineno is None or end_col_offset is None:
        return lineno, col_offset, lineno, col_offset
    return lineno, col_offset, end_lineno, end_col_offset
