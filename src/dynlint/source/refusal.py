"""Why a file cannot be checked."""

from __future__ import annotations

from dynlint.core.locations import Location, Position


class Unreadable(Exception):
    """A file that cannot be read or parsed. `message` names the cause."""

    def __init__(
        self, message: str, row: int = 1, column: int = 1, path: str = "", cell: int = 0
    ) -> None:
        super().__init__(message)
        self.message = message
        start = Position(max(row, 1), max(column, 1))
        self.location = Location(path, cell, start, start)
