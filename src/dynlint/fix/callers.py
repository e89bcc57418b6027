"""The part of a rewrite that lies in other files: those that compile the rewritten model."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from dynlint.core.findings import Finding
from dynlint.core.fixes import MovedRead
from dynlint.fix.change import CannotEdit
from dynlint.fix.edits import apply_edits
from dynlint.source.file import Unreadable, read_source


def callers_by_file(findings: Iterable[Finding], files: Collection[str]) -> Mapping[str, set[str]]:
    """For each file, the others among `files` that compile its code. A relint doesn't see them."""
    callers: dict[str, set[str]] = {}
    for finding in findings:
        path = finding.location.path
        others = (site.path for site in finding.sites if site.path != path and site.path in files)
        callers.setdefault(path, set()).update(others)
    return callers


def with_reads(path: str, data: bytes, reads: Iterable[MovedRead]) -> bytes:
    """A caller's file, reading each number after the model's calls. Raises CannotEdit."""
    from dynlint.rewrite.kit.moved_reads import NoPlace, reads_in
    from dynlint.semantic.module import Module

    for read in reads:
        try:
            edits = reads_in(Module(read_source(path, data)), read)
        except Unreadable as error:
            raise CannotEdit(f"its caller {path} can't be read ({error.message})") from None
        except NoPlace as error:
            raise CannotEdit(
                f"the call at {path}:{error.row} would get a tensor; assign its result to a name"
            ) from None
        data = apply_edits(path, data, edits) if edits else data
    return data
