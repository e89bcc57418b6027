"""Carries out --fix, --diff and --add-ignores."""

from __future__ import annotations

import sys

from dynlint.cli.checks.invocation import Invocation
from dynlint.cli.checks.output import deliver
from dynlint.cli.streams import say, write
from dynlint.core.findings import Finding
from dynlint.core.rule_info import UNREADABLE, UNUSED_SUPPRESSION
from dynlint.fix.change import CannotEdit, Change
from dynlint.fix.passes import FixOutcome, fix_files
from dynlint.project.paths import expand
from dynlint.report.text import counted
from dynlint.source.file import Unreadable, read_bytes
from dynlint.workspace.batch import Batch, Outcome
from dynlint.workspace.linting import Workspace


def plan(batch: Batch, outcome: Outcome, invocation: Invocation) -> FixOutcome:
    """The edits, in memory."""
    files = (
        expand(invocation.paths, batch.finder).files if invocation.whole_project else outcome.files
    )
    if invocation.add_ignores:
        edited = _with_ignores(batch, outcome, files)
    else:
        edited = fix_files(
            outcome.findings,
            batch.relint,
            files=files,
            unsafe=invocation.unsafe_fixes,
            overrides=batch.overrides,
        )
    for problem in edited.problems:
        say(f"warning: {problem}")
    return edited


def show_diff(edited: FixOutcome, batch: Batch, invocation: Invocation) -> None:
    from dynlint.fix.diff import unified_diff

    deliver(unified_diff(edited.changes, batch.finder.cwd), invocation, sys.stdout)
    if not invocation.quiet:
        verb = "suppress" if invocation.add_ignores else "fix"
        say(f"would {verb} {_extent(edited)}")


def apply(edited: FixOutcome, workspace: Workspace, batch: Batch, invocation: Invocation) -> bool:
    """Writes the edits, and says whether all of them were written."""
    from dynlint.fix.write import write_change

    written = True
    if invocation.reads_stdin:
        for path, change in edited.changes.items():
            workspace.set_text(path, change.after)
        write(sys.stdout, b"".join(batch.overrides.values()))
    else:
        for path, change in edited.changes.items():
            if problem := write_change(path, change):
                say(f"error: {problem}")
                written = False
    if invocation.add_ignores and written and not invocation.quiet:
        say(f"suppressed {_extent(edited)}")
    return written


def _extent(edited: FixOutcome) -> str:
    return f"{counted(edited.fixed, 'finding')} in {counted(len(edited.changes), 'file')}"


def _with_ignores(batch: Batch, outcome: Outcome, files: list[str]) -> FixOutcome:
    from dynlint.filter.suppress import FileSuppressions
    from dynlint.fix.edits import apply_edits
    from dynlint.fix.protected import is_generated

    contents, problems = {}, []
    for path in sorted({f.location.path for f in outcome.findings}.intersection(files)):
        try:
            data = batch.overrides[path] if path in batch.overrides else read_bytes(path)
        except Unreadable:
            continue
        if is_generated(data):
            problems.append(f"{path}: no comments added: the file says that it is generated")
        else:
            contents[path] = data
    # Linted again, so that the positions are those of the very bytes that are edited.
    by_file: dict[str, list[Finding]] = {}
    for finding in batch.relint(list(contents), contents):
        if finding.code not in (UNREADABLE[0], UNUSED_SUPPRESSION[0]):
            by_file.setdefault(finding.location.path, []).append(finding)
    changes = {}
    for path, findings in by_file.items():
        edits = FileSuppressions(path, contents[path]).additions(findings)
        try:
            changes[path] = Change(contents[path], apply_edits(path, contents[path], edits))
        except CannotEdit as error:
            problems.append(f"{path}: no comments added: {error}")
    return FixOutcome(changes, sum(len(by_file[path]) for path in changes), problems)
