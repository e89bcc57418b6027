"""How two texts of one document relate."""

from __future__ import annotations

from collections.abc import Callable

from dynlint.core.fixes import Edit
from dynlint.core.locations import Location, Position
from dynlint.lsp.documents import Document
from dynlint.source.file import read_lines


def still_in_place(old: Document, new: Document) -> Callable[[Location], Location | None]:
    """Where a place in a Python file is now; nowhere if it starts among the changed lines."""
    before, after = old.parts[0].lines, new.parts[0].lines
    head, tail = _common_ends(before, after)

    def row_now(row: int) -> int:
        return row if row <= head else max(row + len(after) - len(before), head + 1)

    def move(location: Location) -> Location | None:
        _, _, start, end = location
        if head < start.row <= len(before) - tail:
            return None
        start, end = start._replace(row=row_now(start.row)), end._replace(row=row_now(end.row))
        return location._replace(start=start, end=max(start, end))

    return move


def edits_between(document: Document, data: bytes) -> list[Edit]:
    """One edit for each text that differs from the file that `data` holds."""
    edits = []
    for cell, part in document.parts.items():
        before, after = part.lines, read_lines(document.path, cell, data)
        # Compared as the file holds it, so that what its encoding can't spell is left alone.
        stored = read_lines(document.path, cell, document.data)
        if stored != after and stored == before:
            head, tail = _common_ends(before, after)
            if min(len(before), len(after)) == head + tail:  # Whole lines came or went.
                head, tail = (head - 1, tail) if head else (head, tail - 1)
            last = len(before) - tail
            span = Position(head + 1, 1), Position(last, len(before[last - 1]) + 1)
            text = "\n".join(after[head : len(after) - tail])
            edits.append(Edit(Location(document.path, cell, *span), text))
    return edits


def _common_ends(before: list[str], after: list[str]) -> tuple[int, int]:
    head = _common_start(before, after)
    return head, _common_start(before[head:][::-1], after[head:][::-1])


def _common_start(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
