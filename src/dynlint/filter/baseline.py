"""The baseline: findings that a project has accepted, so that only new ones fail."""

from __future__ import annotations

import ast
import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.filter.matching import Identity, pair_in_place, pair_moved, without_layout
from dynlint.project.root import path_from
from dynlint.project.text import read_text
from dynlint.source.file import Unreadable, read_source

VERSION = 1
_HEADER_KEY = "dynlint-baseline"


class Comparison(NamedTuple):
    path: str
    accepted: list[Finding]
    new: list[Finding]
    stale: list[Identity]
    """Entries for findings that are gone."""
    unjudged: list[Identity]
    """Entries that this run could not have found, such as those of other files."""

    def entries(self, *, accept_new: bool) -> list[Identity]:
        findings = [*self.accepted, *self.new] if accept_new else self.accepted
        return [*self.unjudged, *map(Identity.of, findings)]


def compare(
    path: str,
    entries: Sequence[Identity],
    findings: Sequence[Finding],
    hidden: Sequence[Finding],
    is_judged: Callable[[Identity], bool],
) -> Comparison:
    """Each entry accepts one finding. `is_judged` says if the run would have found an entry's."""
    judged = set(filter(is_judged, entries))
    kept, new, spare = pair_in_place(findings, entries)
    for_other_releases, _, spare = pair_in_place(hidden, spare)
    unjudged = [Identity.of(finding) for finding, _ in for_other_releases]
    unjudged += [entry for entry in spare if entry not in judged and not entry.is_orphan]
    # What is gone from where it was may have moved: to a renamed function, or to another file.
    gone = [entry for entry in spare if entry in judged or entry.is_orphan]
    moved, new, gone = pair_moved(new, gone)
    unjudged += [entry for entry in gone if entry not in judged]
    accepted = [finding for finding, _ in (*kept, *moved)]
    return Comparison(path, accepted, new, [entry for entry in gone if entry in judged], unjudged)


def may_be_in(entry: Identity, spelling: str) -> bool:
    """Whether an entry's expression may still be in a file, given that file's `spelling_of`."""
    return bool(entry.expression) and without_layout(entry.expression) in spelling


def spelling_of(path: str) -> str:
    """A file's code as written and as `ast.unparse` prints it, both without layout."""
    try:
        source = read_source(path)
    except Unreadable:
        return ""
    try:
        printed = ast.unparse(source.tree)
    except (RecursionError, ValueError):
        printed = ""
    return without_layout(source.text + printed)


def load(path: str) -> list[Identity]:
    """Raises UsageError, naming the line at fault."""
    folder = os.path.dirname(path)
    entries = []
    has_header = False
    for row, line in enumerate(read_text(path).split("\n"), 1):
        if not (line := line.strip()) or line.startswith("#"):
            continue
        if line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            cure = "keep the lines of both sides, then run --prune-baseline"
            raise UsageError(f"{path}:{row}: the baseline has a merge conflict; {cure}")
        try:
            item = json.loads(line) if line.count("[") < 2000 else None
        except (ValueError, RecursionError):
            item = None
        match item:
            case dict() if _HEADER_KEY in item:
                _check_version(item[_HEADER_KEY], path)
                has_header = True
            case [str(name), str(code), str(scope), str(expression)] if "\0" not in name:
                file = os.path.normpath(os.path.join(folder, name))
                entries.append(Identity(file, code.upper(), scope, expression))
            case _:
                expected = '["file", "code", "function", "expression"]'
                raise UsageError(
                    f"{path}:{row}: not a line of a dynlint baseline: expected {expected}"
                )
    if entries and not has_header:
        raise UsageError(f'{path}: the first line, {{"{_HEADER_KEY}": {VERSION}}}, is missing')
    return entries


def dump(path: str, entries: Iterable[Identity]) -> bytes:
    """One sorted line for each entry, so that git merges changes to different files cleanly."""
    folder = os.path.dirname(path)
    rows = sorted((path_from(entry.path, folder), *entry[1:]) for entry in entries)
    return "".join(f"{json.dumps(row)}\n" for row in [{_HEADER_KEY: VERSION}, *rows]).encode()


def _check_version(version: object, path: str) -> None:
    if type(version) is not int:
        raise UsageError(f"{path}: the baseline's version must be a whole number, not {version!r}")
    if version != VERSION:
        known = f"this dynlint reads version {VERSION}; upgrade it"
        raise UsageError(f"{path}: the baseline has version {version!r}, and {known}")
