"""Code actions: a finding's rewrite, a comment that suppresses it, and all the safe rewrites."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum

from lsprotocol import types

from dynlint.core.findings import Finding
from dynlint.core.fixes import Edit, Fix
from dynlint.core.rule_info import UNREADABLE, UNUSED_SUPPRESSION
from dynlint.filter.suppress import FileSuppressions
from dynlint.fix.checked import apply_fixes
from dynlint.fix.protected import is_generated
from dynlint.lsp.checking import Checked
from dynlint.lsp.diagnostics import diagnostic
from dynlint.lsp.places import Places
from dynlint.report.text import printable

FIX_ALL = "source.fixAll.dynlint"
QUICK_FIX = types.CodeActionKind.QuickFix.value


def is_asked_for(kind: str, only: Iterable[str] | None) -> bool:
    asked = (each.value if isinstance(each, Enum) else each for each in only or ())
    return not only or any(f"{kind}.".startswith(f"{each}.") for each in asked)


def findings_at(checked: Checked, cell: int, span: types.Range) -> list[Finding]:
    """The findings on the lines of a range, as the cursor is seldom on the very expression."""
    return [
        each
        for each in checked.findings
        if each.location.cell == cell
        and each.location.start.row <= span.end.line + 1
        and span.start.line + 1 <= each.location.end.row
    ]


class Actions:
    def __init__(self, checked: Checked, places: Places, is_versioned: bool) -> None:
        self._checked = checked
        self._places = places
        self._is_versioned = is_versioned

    def for_findings(self, findings: list[Finding]) -> Iterator[types.CodeAction]:
        path, _, data = self._checked.document
        if is_generated(data):
            return
        for finding in findings if self._checked.is_complete else ():
            fix = finding.fix
            is_own = fix and {edit.location.path for edit in fix.edits} == {path}
            if fix and is_own and apply_fixes(path, data, [fix]).fixed:
                yield self._action(_title(fix), finding, fix.edits, fix.grade == "safe")
        if any(
            each.code == UNREADABLE[0] and not each.location.cell for each in self._checked.findings
        ):
            return
        comments = FileSuppressions(path, data)
        on_rows = {(each.code, each.location.start.row): each for each in findings}
        for finding in on_rows.values():
            if finding.code not in (UNREADABLE[0], UNUSED_SUPPRESSION[0]):
                title = f"Suppress {printable(finding.name)} on line {finding.location.start.row}"
                yield self._action(title, finding, comments.additions([finding]), False)

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """A client that takes versions refuses an edit of a text that has changed since."""
        by_part = self._places.edits(edits)
        if not self._is_versioned:
            return types.WorkspaceEdit(changes={part.uri: each for part, each in by_part.items()})
        name = types.OptionalVersionedTextDocumentIdentifier
        changes = [
            types.TextDocumentEdit(name(uri=part.uri, version=part.version), each)
            for part, each in by_part.items()
        ]
        return types.WorkspaceEdit(document_changes=changes)

    def _action(
        self, title: str, finding: Finding, edits: Iterable[Edit], is_preferred: bool
    ) -> types.CodeAction:
        return types.CodeAction(
            title,
            QUICK_FIX,
            [diagnostic(finding, self._places, None)],
            is_preferred=is_preferred,
            edit=self.workspace_edit(edits),
        )


def _title(fix: Fix) -> str:
    grade = {"safe": "Safe fix", "unsafe": "Unsafe fix", "suggestion": "Unproven suggestion"}[
        fix.grade
    ]
    what = fix.message.strip("\n").partition("\n")[0].rstrip(":")
    return printable(f"{grade}: {what}" + (f" ({fix.condition})" if fix.condition else ""))
