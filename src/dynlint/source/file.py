"""Reads a Python file or a notebook, and maps `ast` positions to locations."""

from __future__ import annotations

import ast
import os
import stat
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dynlint.core.locations import Location, Position
from dynlint.source.decode import decode, unify_line_ends, wide_encoding
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.parse import parse

__all__ = ["MAX_BYTES", "SourceFile", "Unreadable", "read_bytes", "read_lines", "read_source"]

MAX_BYTES = 10 * 1024 * 1024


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
        self.text = text
        self.tree = tree
        self.cells = cells

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def find(self, word: str) -> Iterator[tuple[int, int]]:
        """The line of each occurrence of `word` in `text`, and the offset of its end."""
        text, row, counted = self.text, 1, 0
        found = text.find(word)
        while found >= 0:
            row += text.count("\n", counted, found)
            counted = found + len(word)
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
        lines = self.lines[lineno - 1 : end_lineno]
        if not lines:
            return ""
        lines[-1] = lines[-1][: self._characters(end_lineno, end_col_offset)]
        lines[0] = lines[0][self._characters(lineno, col_offset) :]
        return "\n".join(lines)

    def _characters(self, lineno: int, offset: int) -> int:
        if self.text.isascii() or not 0 < lineno <= len(self.lines):
            return offset
        line = self.lines[lineno - 1]
        return offset if line.isascii() else len(line.encode()[:offset].decode(errors="ignore"))


def read_source(path: str, data: bytes | None = None, *, lazily: bool = False) -> SourceFile:
    """Reads and parses `path`, or `data` in its place. Raises Unreadable.

    `lazily` gives a tree that parses, and may raise, only as it is used.
    """
    cells: tuple[CellStart, ...] = ()
    try:
        if data is None:
            data = read_bytes(path)
        _check_size(len(data))
        if is_notebook(path):
            text, cells = _join_cells(data)
        else:
            text = decode(data).text
        if lazily and not cells:
            from dynlint.source.syntax.outline import outline

            return SourceFile(path, data, text, outline(text, path))
        return SourceFile(path, data, text, parse(text), cells)
    except Unreadable as error:
        lineno, column = error.location.start
        first, cell = _cell_at(cells, lineno)
        raise Unreadable(error.message, lineno - first + 1, column, path, cell) from None


def read_bytes(path: str) -> bytes:
    """The bytes of a regular file within the size limit. Raises Unreadable."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("this is not a regular file", path=path)
        _check_size(status.st_size, path)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        what = "the symbolic link cannot be followed" if os.path.islink(path) else "cannot read it"
        raise Unreadable(f"{what}: {error.strerror or error}", path=path) from None
    except ValueError as error:
        raise Unreadable(f"the path is not valid: {error}", path=path) from None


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


def _check_size(size: int, path: str = "") -> None:
    if size > MAX_BYTES:
        message = f"the file is too large: {size / 2**20:.1f} MB, and the limit is 10 MB"
        raise Unreadable(message, path=path)


def _join_cells(data: bytes) -> tuple[str, tuple[CellStart, ...]]:
    from dynlint.source.magics import python_lines, starts_indented
    from dynlint.source.notebook import code_cells

    lines: list[str] = []
    starts = []
    for cell, source in code_cells(data).items():
        code = python_lines(source)
        if starts_indented(code):  # IPython accepts a cell that is indented as a whole.
            lines.append("if True:")
        starts.append(CellStart(len(lines) + 1, cell))
        lines += code
    return "\n".join([*lines, ""]), tuple(starts)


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
