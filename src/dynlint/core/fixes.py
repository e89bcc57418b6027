"""Rewrites, as plain data."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.core.locations import Location

Grade = Literal["safe", "unsafe", "suggestion"]


class Edit(NamedTuple):
    """Replaces a span, or inserts at an empty one. Lines in `content` end in "\\n"."""

    location: Location
    content: str


class Fix(NamedTuple):
    """Edits to one file that apply together or not at all.

    Two fixes may hold an identical edit, such as an added import: it is applied once.
    `condition` says when an unsafe fix is right.
    """

    grade: Grade
    message: str
    edits: tuple[Edit, ...]
    condition: str = ""
