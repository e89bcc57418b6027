"""Moves the places in a stored result to the rows where their definitions now stand."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Sequence

from dynlint.workspace.cache import codec

# A rewrite's condition may name, in words, a line of its own file.
_NAMES_A_LINE = re.compile(r"line(?<!\wline)s? \d")


class _Lost(Exception):
    pass


def shifted(encoded: str, path: str, old: Sequence[int], new: Sequence[int]) -> str | None:
    """`old` and `new` are a fingerprint's spans. None if it can't be done."""
    if _NAMES_A_LINE.search(codec.part_of(encoded, [path])):
        return None
    starts = old[::2]

    def row_now(row: int, column: int) -> int:
        place = 2 * (bisect_right(starts, row) - 1)
        # What is inserted after a definition starts the line below it.
        if place < 0 or row > old[place + 1] + (column == 1):
            raise _Lost
        return row + new[place] - old[place]

    def move(found: re.Match[str]) -> str:
        row, column, end_row, end_column = map(int, found.groups()[1:])
        if (row, column, end_row, end_column) == (1, 1, 1, 1):
            # That is the place of a module as a whole, and also of an edit at its first line.
            if starts and starts[0] == 1 != new[0]:
                raise _Lost
            return found[0]
        start, end = [row_now(row, column), column], [row_now(end_row, end_column), end_column]
        return f"{found[1]}{start}, {end}]"

    # Inside a JSON string a quote is escaped, so only a location can match.
    opening = re.escape(f"[{json.dumps(path)}, 0, ")
    try:
        return re.sub(rf"({opening})\[(\d+), (\d+)\], \[(\d+), (\d+)\]\]", move, encoded)
    except _Lost:
        return None
