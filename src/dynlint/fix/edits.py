"""Applies edits to the bytes of a source file or a notebook."""

from __future__ import annotations

from collections.abc import Iterable

from dynlint.core.fixes import Edit
from dynlint.fix.encoded import edit_source
from dynlint.fix.notebook import edit_notebook
from dynlint.source.file import is_notebook


def apply_edits(path: str, data: bytes, edits: Iterable[Edit]) -> bytes:
    """`data` with only the edited spans changed, or raises `CannotEdit`."""
    if is_notebook(path):
        return edit_notebook(data, edits)
    return edit_source(data, edits)
