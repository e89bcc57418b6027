"""The lines of an outlined file, which log the definition that each read falls in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dynlint.source.syntax import queries

if TYPE_CHECKING:
    from dynlint.source.syntax.outline import Outline
    from dynlint.source.syntax.pieces import Piece

_HEADER_ROWS = 3


class LoggedLines(Sequence[str]):
    def __init__(self, lines: list[str], outline: Outline) -> None:
        self._lines = lines
        self._outline = outline

    def __len__(self) -> int:
        self._outline.log.append(queries.WHOLE)
        return len(self._lines)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(1, len(self._lines) + 1)[index]
        rows = chosen if isinstance(chosen, range) else range(chosen, chosen + 1)
        if rows:
            first, last = self._note(rows[0]), self._note(rows[-1])
            is_open = isinstance(index, slice) and index.stop is None
            if first is None or first is not last or is_open:
                self._outline.log.append(queries.WHOLE)
        return self._lines[index]

    def _note(self, row: int) -> Piece | None:
        """A line may have been reached from the definition below it, or be the file's first."""
        outline: Outline | None = self._outline
        innermost, is_idle = None, self._lines[row - 1].lstrip()[:1] in ("", "#")
        below = self._outline.piece_at(row + 1)
        is_outer_edge = row < _HEADER_ROWS or (below is not None and below.row == row + 1)
        while outline and (piece := outline.piece_at(row)):
            is_edge = is_idle or is_outer_edge or outline.piece_at(row + 1) is not piece
            outline.note(queries.EDGES if is_edge else queries.NAMED, piece.name)
            innermost, outline = piece, outline.within(piece)
        return innermost
