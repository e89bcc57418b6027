"""Suppression comments: what they cover, which are unused, and how to add them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Location, Position
from dynlint.core.rule_info import UNREADABLE, UNUSED_SUPPRESSION, RuleInfo
from dynlint.filter.selection import names_rule, unknown_rule
from dynlint.source.comments import Comment, Layout, Statement, layouts
from dynlint.source.refusal import Unreadable

_DIRECTIVE = re.compile(r"#+\s*(?:dynlint\s*:\s*(?P<own>[^#]*)|noqa\s*:(?P<noqa>[^#]*))", re.I)
_IGNORE = re.compile(
    r"""ignore(?P<file>-file)?
    (?: \s*\[(?P<rules>[^\]]*)\]
      | (?![\w-]) (?!\s*[\[(={]) (?![\s:]*DYN\d) )""",
    re.I | re.VERBOSE,
)
_NOQA_CODES = re.compile(r"(?:[\s,]*[A-Za-z]+\d+\b)*")
_DEFINITIONS = (b"def", b"class")
_EVERY_RULE = ("ALL",)


class Suppression(NamedTuple):
    location: Location
    selectors: tuple[str, ...]
    """Empty if the comment is malformed."""
    rows: range | None
    """The rows of its cell that it covers; None for the whole file."""
    is_noqa: bool = False
    list_end: int = 0
    """The column of the closing bracket, if it has a list."""


class FileSuppressions:
    """The suppression comments of one file, and which of them have been used."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        try:
            self._layouts = layouts(path, data)
        except (Unreadable, RecursionError):
            self._layouts = {}
        self.suppressions = [
            suppression
            for cell, layout in self._layouts.items()
            for comment in layout.comments
            for suppression in _parse(comment, layout, path, cell)
        ]
        self._used: set[tuple[Location, str]] = set()
        self._whole_file = [each for each in self.suppressions if each.rows is None]
        self._by_row: dict[tuple[int, int], list[Suppression]] = {}
        for each in self.suppressions:
            for row in each.rows or ():
                self._by_row.setdefault((each.location.cell, row), []).append(each)

    def suppresses(self, finding: Finding) -> bool:
        """Also marks the comments that do so as used."""
        if finding.code == UNREADABLE[0]:
            return False
        _, cell, start, _ = finding.location
        hits = {
            (each.location, selector)
            for each in (*self._whole_file, *self._by_row.get((cell, start.row), ()))
            for selector in each.selectors
            if names_rule(selector, finding.code, finding.name)
        }
        self._used |= hits
        return bool(hits)

    def unused(self, rules: Sequence[RuleInfo]) -> Iterator[Finding]:
        """Call it after `suppresses` has seen every finding in the file."""
        for each in self.suppressions:
            if any(_names_this_report(selector) for selector in each.selectors):
                continue
            selectors = [s for s in each.selectors if not each.is_noqa or s.upper()[:3] == "DYN"]
            idle = [s for s in selectors if (each.location, s) not in self._used]
            if not each.selectors:
                message = "this comment is not a valid suppression, so it has no effect"
                yield _report(each, message, "write `# dynlint: ignore[CODE]`")
            elif problems := list(filter(None, (unknown_rule(s, rules) for s in idle))):
                yield _report(each, f"this suppression names an {problems[0]}", "correct the name")
            elif idle and len(idle) < len(each.selectors):
                message = f"nothing here is reported as {', '.join(idle)}"
                yield _report(each, message, f"remove {', '.join(idle)} from the comment")
            elif idle:
                report = _report(each, "this comment suppresses nothing", "remove it")
                yield report._replace(fix=self._removal(each.location))

    def is_silent_about_unused(self) -> bool:
        return any(_names_this_report(s) for each in self._whole_file for s in each.selectors)

    def additions(self, findings: Iterable[Finding]) -> list[Edit]:
        """Edits that suppress `findings`, extending a comment that is already on the row."""
        codes: dict[tuple[int, int], set[str]] = {}
        for finding in findings:
            _, cell, (row, _), _ = finding.location
            layout = self._layouts[cell]
            if row in layout.open_rows:
                row = _statement_from(layout, row).last
            codes.setdefault((cell, row), set()).add(finding.code)
        lists = {
            (each.location.cell, each.location.start.row): each.list_end
            for each in self.suppressions
            if each.list_end and each.rows is not None
        }
        edits = []
        for (cell, row), wanted in sorted(codes.items()):
            listed = ", ".join(sorted(wanted))
            line = self._layouts[cell].lines[row - 1]
            if column := lists.get((cell, row)):
                start, end, text = len(line[: column - 1].rstrip(", \t")) + 1, column, f", {listed}"
            else:
                start, end = len(line.rstrip()) + 1, len(line) + 1
                text = f"  # dynlint: ignore[{listed}]"
            edits.append(
                Edit(Location(self.path, cell, Position(row, start), Position(row, end)), text)
            )
        return edits

    def _removal(self, location: Location) -> Fix:
        lines = self._layouts[location.cell].lines
        (row, column), end = location.start, location.end
        before, after = lines[row - 1][: column - 1], lines[row - 1][end.column - 1 :]
        if after.strip():
            span = location.start, Position(row, len(lines[row - 1]) - len(after.lstrip()) + 1)
        elif before.strip() or row == len(lines):
            span = Position(row, len(before.rstrip()) + 1), Position(row, len(lines[row - 1]) + 1)
        else:
            span = Position(row, 1), Position(row + 1, 1)
        edit = Edit(Location(self.path, location.cell, *span), "")
        return Fix("unsafe", "remove the comment", (edit,), "no other mode or setting needs it")


def _names_this_report(selector: str) -> bool:
    return selector.upper() == UNUSED_SUPPRESSION[0] or selector.lower() == UNUSED_SUPPRESSION[1]


def _report(suppression: Suppression, message: str, suggestion: str) -> Finding:
    return Finding(
        *UNUSED_SUPPRESSION,
        effect="unchecked",
        severity="warning",
        message=message,
        location=suppression.location,
        suggestion=suggestion,
        expression=", ".join(suppression.selectors),
    )


def _parse(comment: Comment, layout: Layout, path: str, cell: int) -> Iterator[Suppression]:
    for directive in _DIRECTIVE.finditer(comment.text):
        start = comment.column + directive.start()
        end = start + len(directive[0].rstrip())
        location = Location(path, cell, Position(comment.row, start), Position(comment.row, end))
        if directive["own"] is None:
            codes = _NOQA_CODES.match(directive["noqa"])
            if codes and codes[0] and not comment.alone:
                rows = _covered_rows(comment, layout, definitions=False)
                yield Suppression(location, _split(codes[0]), rows, is_noqa=True)
        elif ignore := _IGNORE.match(directive["own"]):
            listed = ignore["rules"]
            selectors = _EVERY_RULE if listed is None else _split(listed)
            closing = comment.column + directive.start("own") + ignore.end("rules")
            yield Suppression(
                location,
                selectors,
                None if ignore["file"] else _covered_rows(comment, layout, definitions=True),
                list_end=closing if listed and selectors else 0,
            )
        else:
            yield Suppression(location, (), range(0))


def _split(listed: str) -> tuple[str, ...]:
    return tuple(re.findall(r"""[^\s,'"]+""", listed))


def _covered_rows(comment: Comment, layout: Layout, definitions: bool) -> range:
    statements = layout.statements
    index = bisect_left(statements, comment.row, key=lambda statement: statement.last)
    if index == len(statements):
        return range(0)
    first, last = statements[index][:2]
    if first < comment.row < last:
        row = comment.row
        while comment.alone and row < last and layout.lines[row - 1].lstrip()[:1] in ("", "#"):
            row += 1
        return range(row, row + 1)
    return range(first, (_definition_end(statements, index) if definitions else last) + 1)


def _definition_end(statements: Sequence[Statement], index: int) -> int:
    """The last row of the function or class that starts here; else of the statement itself."""
    while statements[index].opening == b"@" and index + 1 < len(statements):
        index += 1
    header = statements[index]
    if header.opening in _DEFINITIONS:
        while index + 1 < len(statements) and statements[index + 1].indent > header.indent:
            index += 1
    return statements[index].last


def _statement_from(layout: Layout, row: int) -> Statement:
    return layout.statements[bisect_left(layout.statements, row, key=lambda each: each.last)]
