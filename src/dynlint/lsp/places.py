"""Turns dynlint's rows and characters into the protocol's lines and code units, and back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from lsprotocol import types

from dynlint.core.fixes import Edit
from dynlint.core.locations import Location, Position
from dynlint.lsp.documents import Document, Part
from dynlint.source.file import read_lines

Encoding = types.PositionEncodingKind | str | None

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def characters_in(line: str, units: int, encoding: Encoding) -> int:
    """How many characters the first `units` code units of a line hold."""
    codec, size = _codec(encoding)
    return len(line.encode(codec, "replace")[: units * size].decode(codec, "ignore"))


def _codec(encoding: Encoding) -> tuple[str, int]:
    """Python's name for it, and the bytes in each of its code units."""
    return _CODECS[types.PositionEncodingKind(encoding or "utf-16").value]


class Places:
    """For one state of the open documents. Other files are read from disk."""

    def __init__(self, documents: Mapping[str, Document], encoding: Encoding) -> None:
        self._documents = documents
        self._encoding = encoding
        self._codec, self._unit = _codec(encoding)
        self._lines = cache(self._read)

    def part(self, location: Location) -> Part | None:
        """A fault in a notebook as a whole is shown on its first cell."""
        document = self._documents.get(location.path)
        if document is None:
            return None
        return document.parts.get(location.cell or min(document.parts, default=0))

    def range(self, location: Location) -> types.Range:
        lines = self._lines(location.path, location.cell)
        return types.Range(
            self._position(lines, location.start), self._position(lines, location.end)
        )

    def location(self, location: Location) -> types.Location:
        if part := self.part(location):
            return types.Location(part.uri, self.range(location))
        if location.cell:  # Only the editor can name the cells of a notebook.
            location = Location(location.path, 0, Position(1, 1), Position(1, 1))
        return types.Location(Path(location.path).as_uri(), self.range(location))

    def position_at(self, path: str, cell: int, position: types.Position) -> Position:
        lines = self._lines(path, cell)
        line = lines[position.line] if position.line < len(lines) else ""
        column = characters_in(line, position.character, self._encoding)
        return Position(position.line + 1, column + 1)

    def edits(self, edits: Iterable[Edit]) -> dict[Part, list[types.TextEdit]]:
        found: dict[Part, list[types.TextEdit]] = {}
        for location, content in sorted(set(edits)):
            if part := self.part(location):
                text = content.replace("\n", part.line_end)
                found.setdefault(part, []).append(types.TextEdit(self.range(location), text))
        return found

    def _read(self, path: str, cell: int) -> list[str]:
        if path not in self._documents:
            return read_lines(path, cell)
        part = self._documents[path].parts.get(cell)
        return part.lines if part else []

    def _position(self, lines: list[str], position: Position) -> types.Position:
        row, column = max(position.row - 1, 0), max(position.column - 1, 0)
        if row >= len(lines):
            return types.Position(row, column)
        return types.Position(
            row, len(lines[row][:column].encode(self._codec, "replace")) // self._unit
        )
