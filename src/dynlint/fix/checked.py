"""One pass over one file: applies the fixes that fit together and leave it parsing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from dynlint.core.fixes import Edit, Fix
from dynlint.fix.change import CannotEdit
from dynlint.fix.conflicts import compatible
from dynlint.fix.edits import apply_edits
from dynlint.source.file import Unreadable, read_lines, read_source

# Each attempt parses the file, so the search for faulty fixes has a limit.
_MOST_ATTEMPTS = 64


class Applied(NamedTuple):
    data: bytes
    fixed: int
    refused: dict[Fix, str]
    """The fixes that were not applied, each with the reason."""


def apply_fixes(path: str, data: bytes, fixes: Sequence[Fix]) -> Applied:
    refused = dict.fromkeys(_over_magics(path, data, fixes), "it would rewrite a notebook magic")
    accepted: list[Fix] = []
    result = data
    batches: list[list[Fix]] = []
    for _ in range(_MOST_ATTEMPTS):
        if not batches:
            if accepted:
                break
            # A refused fix must not keep out the ones that it overlaps.
            batches = [compatible(fix for fix in fixes if fix not in refused)]
        batch = batches.pop()
        if not batch:
            break
        try:
            result = _attempt(path, data, [*accepted, *batch])
            accepted += batch
        except CannotEdit as error:
            if half := len(batch) // 2:
                batches += [batch[half:], batch[:half]]
            else:
                refused[batch[0]] = str(error)
    return Applied(result, len(accepted), refused)


def _attempt(path: str, data: bytes, fixes: Sequence[Fix]) -> bytes:
    result = apply_edits(path, data, [edit for fix in fixes for edit in fix.edits])
    if result == data:
        raise CannotEdit("it changes nothing")
    try:
        faults = read_source(path, result).faults
    except Unreadable as error:
        faults = [error]
    edited = {edit.location.cell for fix in fixes for edit in fix.edits}
    for fault in faults:
        if fault.location.cell in {0, *edited}:
            raise CannotEdit(f"the result would not parse ({fault.message})")
    return result


def _over_magics(path: str, data: bytes, fixes: Sequence[Fix]) -> list[Fix]:
    """Fixes are built on text with the magics blanked, so one that spans a magic would lose it."""
    cells = {edit.location.cell for fix in fixes for edit in fix.edits} - {0}
    if not cells:
        return []
    source = read_source(path, data)
    stored = {cell: read_lines(path, cell, data) for cell in cells}

    def disturbs(edit: Edit) -> bool:
        _, cell, start, end = edit.location
        lines = stored.get(cell, [])
        opening = next((row for row, line in enumerate(lines, 1) if line.strip()), 0)
        if start.row <= opening and lines[opening - 1].startswith("%%"):
            return True  # A cell magic works only as the first line.
        for row, line in enumerate(lines[start.row - 1 : end.row], start.row):
            part = slice(
                start.column - 1 if row == start.row else 0,
                end.column - 1 if row == end.row else None,
            )
            if line[part] != source.lines[source.lineno(cell, row) - 1][part]:
                return True
        return False

    return [fix for fix in fixes if any(map(disturbs, fix.edits))]
