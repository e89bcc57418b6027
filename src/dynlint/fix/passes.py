"""Fixes files in memory, linting them again until nothing more applies."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.core.fixes import Fix
from dynlint.fix.change import CannotEdit, Change
from dynlint.fix.checked import apply_fixes
from dynlint.fix.protected import is_generated, is_read_only
from dynlint.source.file import Unreadable, read_bytes

__all__ = ["Change", "FixOutcome", "Relint", "fix_files", "read_fixable"]

Relint = Callable[[Sequence[str], Mapping[str, bytes]], Sequence[Finding]]

_MOST_PASSES = 50


class FixOutcome(NamedTuple):
    changes: dict[str, Change]
    fixed: int
    problems: list[str]
    """Fixes that were not applied, each with its file and the cause."""


def fix_files(
    findings: Iterable[Finding],
    relint: Relint,
    *,
    files: Collection[str],
    unsafe: bool,
    overrides: Mapping[str, bytes] = MappingProxyType({}),
) -> FixOutcome:
    """Edits only `files`. `relint(paths, contents)` lints `paths`, with `contents` standing in.

    `findings` only say where to look. A file may have changed since they were made, so every
    edit comes from linting the very bytes that it is applied to.
    """
    given = set(files)
    own = [finding for finding in findings if finding.location.path in given]
    work = _Work(relint, unsafe, overrides)
    watched = {finding.location.path for finding in own}
    pending = work.open(_fixable(own, unsafe))
    for _ in range(_MOST_PASSES):
        if not pending:
            break
        linted, pending = pending, work.fix(pending)
        if not pending and work.changes() and (others := sorted(watched.difference(linted))):
            # A fix in one file can make another file's finding fixable.
            found = _fixable(relint(others, dict(work.contents)), unsafe)
            pending = work.open((found.keys() & others) - work.problems.keys())
    for path in pending:
        work.abandon(path, f"its fixes had not settled after {_MOST_PASSES} passes")
    problems = [problem for path in sorted(work.problems) for problem in work.problems[path]]
    return FixOutcome(work.changes(), sum(work.fixed.values()), problems)


class _Work:
    """The files being fixed: as they were, and as they are now."""

    def __init__(self, relint: Relint, unsafe: bool, overrides: Mapping[str, bytes]) -> None:
        self.contents = dict(overrides)
        self.fixed: dict[str, int] = {}
        self.problems: dict[str, list[str]] = {}
        self._relint = relint
        self._unsafe = unsafe
        self._originals: dict[str, bytes] = {}
        self._names: dict[str, str] = {}

    def open(self, paths: Iterable[str]) -> list[str]:
        """Reads the files, and gives back those that may be fixed."""
        opened = []
        for path in sorted(paths):
            if self._names.setdefault(os.path.realpath(path), path) != path:
                continue  # A link to a file that is being fixed under another name.
            if path not in self._originals:
                try:
                    data = read_fixable(path, self.contents.get(path))
                    self._originals[path] = self.contents[path] = data
                except CannotEdit as error:
                    self.problems[path] = [f"{path}: not fixed: {error}"]
                    continue
            opened.append(path)
        return opened

    def fix(self, paths: Sequence[str]) -> list[str]:
        """Makes one pass, and gives back the files that it changed."""
        found = _fixable(self._relint(paths, dict(self.contents)), self._unsafe)
        changed = []
        for path in paths:
            fixable = found.get(path, [])
            applied = apply_fixes(path, self.contents[path], [fix for _, fix in fixable])
            self.problems.pop(path, None)
            for finding, fix in fixable:
                if cause := applied.refused.get(fix):
                    cell = f":cell {finding.location.cell}" if finding.location.cell else ""
                    place = f"{path}{cell}:{finding.location.start.row}"
                    problem = f"{place}: {finding.name} not fixed: {cause}"
                    self.problems.setdefault(path, []).append(problem)
            if applied.fixed:
                self.contents[path] = applied.data
                self.fixed[path] = self.fixed.get(path, 0) + applied.fixed
                changed.append(path)
        return changed

    def abandon(self, path: str, cause: str) -> None:
        self.contents[path] = self._originals[path]
        self.fixed.pop(path, None)
        self.problems[path] = [f"{path}: not fixed: {cause}"]

    def changes(self) -> dict[str, Change]:
        return {
            path: Change(before, self.contents[path])
            for path, before in sorted(self._originals.items())
            if before != self.contents[path]
        }


def read_fixable(path: str, data: bytes | None = None) -> bytes:
    """`data` stands in for the file. Raises CannotEdit for one that is never fixed."""
    if data is None:
        try:
            if is_read_only(path):
                raise CannotEdit("the file is read-only")
            data = read_bytes(path)
        except Unreadable as error:
            raise CannotEdit(error.message) from None
        except OSError as error:
            raise CannotEdit(error.strerror) from None
    if is_generated(data):
        raise CannotEdit("the file says that it is generated")
    return data


def _fixable(findings: Iterable[Finding], unsafe: bool) -> dict[str, list[tuple[Finding, Fix]]]:
    """The fixes to apply, by file. Safe ones come first, to win over unsafe ones that overlap."""
    grades = ("safe", "unsafe") if unsafe else ("safe",)
    by_file: dict[str, list[tuple[Finding, Fix]]] = {}
    for finding in findings:
        fix, path = finding.fix, finding.location.path
        if fix and fix.grade in grades and {edit.location.path for edit in fix.edits} == {path}:
            by_file.setdefault(path, []).append((finding, fix))
    for pairs in by_file.values():
        pairs.sort(key=lambda pair: (grades.index(pair[1].grade), pair[0].location))
    return by_file
