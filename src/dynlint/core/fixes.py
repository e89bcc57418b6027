"""Rewrites, as plain data."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dynlint.core.locations import Location

Grade = Literal["safe", "unsafe", "suggestion"]


class Edit(NamedTuple):
    """Replaces a span, or inserts at an empty one. Lines in `content` end in "\\n"."""

    location: Location
    content: str


class MovedRead(NamedTuple):
    """A number in a model's result that is a tensor once compiled, for its callers to read."""

    model: str
    keys: tuple[str | int | None, ...]
    """The keys and positions that lead to it; None for one that isn't known."""


class Fix(NamedTuple):
    """Edits to one file that apply together or not at all.

    Two fixes may hold an identical edit, such as an added import: it is applied once.
    `condition` says when an unsafe fix is right.
    """

    grade: Grade
    message: str
    edits: tuple[Edit, ...]
    condition: str = ""
    moved_reads: tuple[MovedRead, ...] = ()
    """Applying the fix adds these reads to the other files that compile the model."""
