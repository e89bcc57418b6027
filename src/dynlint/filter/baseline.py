"""The baseline: findings that a project has accepted, so that only new ones fail."""

from __future__ import annotations

import ast
import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.findings import Finding
from dynlint.project.root import path_from
from dynlint.project.text import read_text
from dynlint.source import disk
from dynlint.source.file import Unreadable, read_source

VERSION = 1
_HEADER_KEY = "dynlint-baseline"
# What formatters, and `ast.unparse` from one Python to the next, are free to change.
_LAYOUT = re.compile(r"""[\s'"()\\]""")


class Entry(NamedTuple):
    path: str
    """Absolute here; stored relative to the baseline."""
    code: str
    scope: str
    expression: str

    @classmethod
    def of(cls, finding: Finding) -> Entry:
        return cls(finding.location.path, finding.code, finding.scope, finding.expression)

    @property
    def is_orphan(self) -> bool:
        """Whether its file is gone."""
        return disk.kind(self.path) == "absent"

    def is_in(self, spelling: str) -> bool:
        """Whether its expression may still be in a file, given that file's `spelling_of`."""
        return bool(self.expression) and _LAYOUT.sub("", self.expression) in spelling


class Comparison(NamedTuple):
    path: str
    accepted: list[Finding]
    new: list[Finding]
    stale: list[Entry]
    """Entries for findings that are gone."""
    unjudged: list[Entry]
    """Entries that this run could not have found, such as those of other files."""

    def entries(self, *, accept_new: bool) -> list[Entry]:
        findings = [*self.accepted, *self.new] if accept_new else self.accepted
        return [*self.unjudged, *map(Entry.of, findings)]


def compare(
    path: str,
    entries: Sequence[Entry],
    findings: Sequence[Finding],
    hidden: Sequence[Finding],
    is_judged: Callable[[Entry], bool],
) -> Comparison:
    """Each entry accepts one finding. `is_judged` says if the run would have found an entry's."""
    judged = set(filter(is_judged, entries))
    pairs, new, spare = _pair(findings, entries, _identity)
    for_other_releases, _, spare = _pair(hidden, spare, _identity)
    unjudged = list(map(Entry.of, for_other_releases))
    unjudged += [entry for entry in spare if entry not in judged and not entry.is_orphan]
    # What is gone from where it was may have moved: to a renamed function, or to another file.
    gone = [entry for entry in spare if entry in judged or entry.is_orphan]
    for key in (_without_scope, _without_path):
        moved, new, gone = _pair(new, gone, key)
        pairs += moved
    unjudged += [entry for entry in gone if entry not in judged]
    return Comparison(path, pairs, new, [entry for entry in gone if entry in judged], unjudged)


def spelling_of(path: str) -> str:
    """A file's code as it is written and as it is printed, both without layout."""
    try:
        source = read_source(path)
    except Unreadable:
        return ""
    try:
        printed = ast.unparse(source.tree)
    except (RecursionError, ValueError):
        printed = ""
    return _LAYOUT.sub("", source.text + printed)


def load(path: str) -> list[Entry]:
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
                entries.append(Entry(file, code.upper(), scope, expression))
            case _:
                expected = '["file", "code", "function", "expression"]'
                raise UsageError(
                    f"{path}:{row}: not a line of a dynlint baseline: expected {expected}"
                )
    if entries and not has_header:
        raise UsageError(f'{path}: the first line, {{"{_HEADER_KEY}": {VERSION}}}, is missing')
    return entries


def dump(path: str, entries: Iterable[Entry]) -> bytes:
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


_Key = tuple[str, ...]


def _identity(entry: Entry) -> _Key:
    return entry.path, entry.code, entry.scope, _LAYOUT.sub("", entry.expression)


def _without_scope(entry: Entry) -> _Key:
    return _identity(entry._replace(scope=""))


def _without_path(entry: Entry) -> _Key:
    # With no function and no expression, as for an unreadable file, only the path identifies it.
    return _identity(entry._replace(path="") if entry.scope else entry)


def _pair(
    findings: Sequence[Finding], entries: Sequence[Entry], key: Callable[[Entry], _Key]
) -> tuple[list[Finding], list[Finding], list[Entry]]:
    """The findings that have an entry, those that have none, and the entries left over."""
    if not findings or not entries:
        return [], list(findings), list(entries)
    waiting: dict[_Key, list[Entry]] = {}
    for entry in entries:
        waiting.setdefault(key(entry), []).append(entry)
    paired, unpaired = [], []
    for finding in findings:
        if matches := waiting.get(key(Entry.of(finding))):
            matches.pop()
            paired.append(finding)
        else:
            unpaired.append(finding)
    return paired, unpaired, [entry for matches in waiting.values() for entry in matches]
