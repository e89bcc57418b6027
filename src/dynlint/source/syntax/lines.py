"""The lines of an outlined file, which log the definition that each read falls in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from dynlint.source.syntax import queries

if TYPE_CHECKING:
    from dynlint.source.syntax.outline import Outline
    from dynlint.source.syntax.pieces import Piece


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
            is_within_one = first is not None and first is last and not is_open
            self._outline.log.append(queries.LINES if is_within_one else queries.WHOLE)
        return self._lines[index]

    def _note(self, row: int) -> Piece | None:
        outline: Outline | None = self._outline
        innermost = None
        while outline and (piece := outline.piece_at(row)):
            outline.note(queries.NAMED, piece.name)
            if outline.name and piece is outline.pieces[-1]:
                outline.note(queries.LAST)
            innermost, outline = piece, outline.within(piece)
        return innermost
