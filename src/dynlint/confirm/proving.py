"""Finds the rewrites that change none of a command's numbers. It writes no file of the user's.

The rewrites of lines that Dynamo traced are tried together, on copies of the files. If the run
changes, they are halved until the harmful ones are found. A rewrite is tried only if every line
that it changes ran, and the eager calls of its function are compared as well as the compiled ones.
"""

from __future__ import annotations

import difflib
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from dynlint.confirm.coverage import edited_functions, first_row_not_run
from dynlint.confirm.numbers import is_eager
from dynlint.confirm.running import Run
from dynlint.confirm.trials import Trial, Trials
from dynlint.core.findings import Finding
from dynlint.core.fixes import Fix
from dynlint.fix.change import CannotEdit, Change
from dynlint.fix.checked import apply_fixes
from dynlint.fix.conflicts import compatible
from dynlint.fix.passes import Relint, read_fixable
from dynlint.source.file import SourceFile, read_source

OutcomeStatus = Literal["kept", "harmful", "untested"]

_MOST_ROUNDS = 50
_NOT_TRACED = "torch.compile never traced this line"
_NOT_WATCHED = (
    "the command has a tracer of its own, such as coverage, so its eager calls were not seen"
)
_NOT_LOADED = "the command doesn't load this file by import or as its script"


class Outcome(NamedTuple):
    status: OutcomeStatus
    finding: Finding
    row: int
    """The finding's row in the file as it was."""
    reason: str = ""


class Proof(NamedTuple):
    outcomes: list[Outcome]
    changes: dict[str, Change]
    run: Run
    """A run of the code with those changes."""


def prove(
    trials: Trials,
    findings: Sequence[Finding],
    files: Collection[str],
    relint: Relint,
    tell: Callable[[str], None],
) -> Proof:
    """Works in rounds, since a rewrite can open the way to another, or let Dynamo reach it."""
    findings = [each for each in findings if each.location.path in files]
    search = _Search(trials, tell)
    paths = sorted({finding.location.path for finding in findings})
    search.open(paths)
    waiting: list[Finding] = []
    for _ in range(_MOST_ROUNDS):
        # Linted again, so that every edit comes from the very bytes that it is applied to.
        findings = relint(paths, dict(search.contents)) if paths else []
        waiting = [each for each in findings if _fix_of(each) and search.is_new(each)]
        if not search.try_round(waiting):
            break
    for finding in {each.fix: each for each in waiting if search.is_new(each)}.values():
        search.settle("untested", finding, _NOT_TRACED)
    changes = {path: Change(search.originals[path], data) for path, data in search.copies().items()}
    if trials.latest != search.copies():
        tell("running once more, so that what the command writes comes from the code that is kept")
        if harm := trials.run(search.copies()).harm:
            raise Unrepeatable(harm)
    outcomes = sorted(search.outcomes, key=lambda each: (each.finding.location.path, each.row))
    return Proof(outcomes, changes, search.run)


class Unrepeatable(Exception):
    """The same code gave other numbers. The message says which."""


class _Search:
    def __init__(self, trials: Trials, tell: Callable[[str], None]) -> None:
        self.originals: dict[str, bytes] = {}
        self.contents: dict[str, bytes] = {}
        """The files, with the rewrites of the rounds so far."""
        self.outcomes: list[Outcome] = []
        self.run = trials.first
        self._ran: frozenset[tuple[str, int]] | None = frozenset()
        """The rows of watched functions that ran in `run`."""
        self._eager_calls_repeat = False
        self._trials = trials
        self._tell = tell
        self._closed: dict[str, str] = {}
        self._refused: set[object] = set()
        self._tried: dict[frozenset[tuple[str, bytes]], Trial] = {}

    def open(self, paths: Sequence[str]) -> None:
        names: dict[str, str] = {}
        for path in paths:
            try:
                if names.setdefault(os.path.realpath(path), path) != path:
                    raise CannotEdit("it is a link to a file that is tried under another name")
                self.originals[path] = self.contents[path] = read_fixable(path)
            except CannotEdit as error:
                self._closed[path] = str(error)

    def copies(self, findings: Sequence[Finding] = ()) -> dict[str, bytes]:
        """The files that differ from their originals, given these further rewrites."""
        contents = dict(self.contents)
        for path in {finding.location.path for finding in findings}:
            fixes = [each.fix for each in findings if each.fix and each.location.path == path]
            contents[path] = apply_fixes(path, contents[path], fixes).data

        return {path: data for path, data in contents.items() if data != self.originals[path]}

    def is_new(self, finding: Finding) -> bool:
        return self._identity(finding) not in self._refused

    def settle(self, status: OutcomeStatus, finding: Finding, reason: str = "") -> None:
        self.outcomes.append(Outcome(status, finding, self._row(finding), reason))
        if status != "kept":
            self._refused.add(self._identity(finding))

    def try_round(self, findings: Sequence[Finding]) -> bool:
        """Tries the rewrites that the run reaches and that fit together. False if none do."""
        reached = self._reached(findings)
        by_path: dict[str, dict[Fix, Finding]] = {}
        for finding in sorted(reached, key=lambda each: (_is_unsafe(each), each.location)):
            if fix := finding.fix:
                by_path.setdefault(finding.location.path, {}).setdefault(fix, finding)
        batch = [fixes[fix] for fixes in by_path.values() for fix in compatible(fixes)]
        kept: list[Finding] = []
        applicable = [each for each in batch if self._applies(each)]
        self._watch(applicable)
        self._halve([each for each in applicable if self._has_run(each)], kept)
        for finding in kept:
            self.settle("kept", finding)
        self.contents.update(self.copies(kept))
        return bool(batch)

    def _halve(self, batch: Sequence[Finding], kept: list[Finding]) -> None:
        """Adds the harmless ones to `kept`. Each is tried on top of those before it."""
        if not batch:
            return
        trial = self._trial(self.copies([*kept, *batch]), len(batch))
        unloaded = [each for each in batch if each.location.path in trial.unloaded]
        if unloaded and not trial.harm:
            for finding in unloaded:
                self.settle("untested", finding, _NOT_LOADED)
            self._halve([each for each in batch if each not in unloaded], kept)
        elif not trial.harm:
            kept += batch
            self.run, self._ran = trial.run, trial.ran
        elif len(batch) == 1:
            self.settle("harmful", batch[0], trial.harm)
        else:
            self._halve(batch[: len(batch) // 2], kept)
            self._halve(batch[len(batch) // 2 :], kept)

    def _watch(self, findings: Sequence[Finding]) -> None:
        """Watches the functions that these rewrites edit, in a new run of the code as it is."""
        functions: dict[str, set[str]] = {}
        for finding in findings:
            path = finding.location.path
            assert finding.fix
            functions.setdefault(path, set()).update(
                edited_functions(self._source(path), finding.fix)
            )
        if not self._trials.watch(functions):
            return
        self._tell(
            f"run {self._trials.count + 1}: the code as it is, to see that the command repeats"
        )
        trial = self._trials.measure()
        self._tried, self._eager_calls_repeat = {}, False
        if not trial.harm and self.copies():
            self._tell(f"run {self._trials.count + 1}: the rewrites so far, to see which lines run")
            trial = self._trials.run(self.copies())
        if trial.harm:
            raise Unrepeatable(trial.harm)
        self._ran = trial.ran

    def _has_run(self, finding: Finding) -> bool:
        """Whether the run tests a rewrite. One that it doesn't is settled."""
        if self._ran is None:
            self.settle("untested", finding, _NOT_WATCHED)
            return False
        path = finding.location.path
        seen = {*self._ran, *((os.path.realpath(each.path), each.row) for each in self.run.traced)}
        real = os.path.realpath(path)
        assert finding.fix
        row = first_row_not_run(self._source(path), finding.fix, {n for p, n in seen if p == real})
        if row:
            reason = f"it edits line {self._original_row(path, row)}, which never ran"
            self.settle("untested", finding, reason)
        return not row

    def _source(self, path: str) -> SourceFile:
        return read_source(path, self.contents[path])

    def _trial(self, copies: Mapping[str, bytes], size: int) -> Trial:
        key = frozenset(copies.items())
        if key not in self._tried:
            self._tell(f"run {self._trials.count + 1}: trying {size} rewrite{'s' * (size > 1)}")
            self._tried[key] = self._trials.run(copies)
        if is_eager(self._tried[key].harm) and not self._eager_calls_repeat:
            self._tell(f"run {self._trials.count + 1}: the code as it is, to see that it repeats")
            if harm := self._trials.run({}).harm:
                raise Unrepeatable(harm)
            self._eager_calls_repeat = True
        return self._tried[key]

    def _applies(self, finding: Finding) -> bool:
        path = finding.location.path
        cause = self._closed.get(path)
        if not cause and finding.fix:
            cause = apply_fixes(path, self.contents[path], [finding.fix]).refused.get(finding.fix)
        if cause:
            self.settle("untested", finding, cause)
        return not cause

    def _reached(self, findings: Sequence[Finding]) -> list[Finding]:
        """The rows of a run are those of the copies that it ran, as are the findings'."""
        traced = {(os.path.realpath(frame.path), frame.row) for frame in self.run.traced}
        return [
            finding
            for finding in findings
            for where in [finding.location]
            for path in [os.path.realpath(where.path)]
            if any((path, row) in traced for row in range(where.start.row, where.end.row + 1))
        ]

    def _identity(self, finding: Finding) -> object:
        """What stays the same of a rewrite when lines move."""
        assert finding.fix
        written = tuple(edit.content for edit in finding.fix.edits if "import " not in edit.content)
        return finding.location.path, self._row(finding), finding.fix.message, written

    def _row(self, finding: Finding) -> int:
        return self._original_row(finding.location.path, finding.location.start.row)

    def _original_row(self, path: str, row: int) -> int:
        if self.contents.get(path) == self.originals.get(path):
            return row
        old, new = self.originals[path].splitlines(), self.contents[path].splitlines()
        for _, first, last, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if start < row <= end:
                return min(first + row - start, max(last, first + 1))
        return row


def _fix_of(finding: Finding) -> Fix | None:
    fix = finding.fix
    is_local = fix and {edit.location.path for edit in fix.edits} == {finding.location.path}
    return fix if fix and is_local and fix.grade != "suggestion" else None


def _is_unsafe(finding: Finding) -> bool:
    return bool(finding.fix and finding.fix.grade != "safe")
