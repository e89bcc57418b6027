"""What fixing does to one file."""

from __future__ import annotations

from typing import NamedTuple


class Change(NamedTuple):
    """The file's bytes, as stored."""

    before: bytes
    after: bytes


class CannotEdit(ValueError):
    """Edits that do not fit a file. The message gives the cause, without the file's name."""
