"""The source frame: a finding's lines, with its span underlined."""

from __future__ import annotations

from collections.abc import Sequence

from dynlint.core.findings import Finding
from dynlint.report.colour import Paint
from dynlint.report.snippets.excerpt import excerpt

_HEAD_ROWS = 3


def frame(finding: Finding, lines: Sequence[str], margin: int, paint: Paint) -> list[str]:
    start, end = finding.location.start, finding.location.end
    if start.row > len(lines):
        return []
    # With no span, a refusal is about the whole file, whose first line may be anything.
    if finding.effect == "unchecked" and start == end == (1, 1):
        return []
    last = min(end.row - 1 if end.column == 1 and end.row > start.row else end.row, len(lines))
    rows: Sequence[int | None] = range(start.row, last + 1)
    if len(rows) > _HEAD_ROWS + 2:
        rows = [*rows[:_HEAD_ROWS], None, last]

    bar = paint("gutter", f"{'':{margin}} |")
    output = [bar]
    for row in rows:
        if row is None:
            output.append(paint("gutter", f"{'':{margin}} :"))
            continue
        line = lines[row - 1]
        text, offset, length = excerpt(
            line,
            start.column - 1 if row == start.row else len(line) - len(line.lstrip()),
            end.column - 1 if row == end.row else len(line.rstrip()),
        )
        output.append(f"{paint('gutter', f'{row:{margin}} |')} {text}".rstrip(" "))
        if length or row == start.row:
            output.append(f"{bar} {'':{offset}}{paint(finding.severity, '^' * max(length, 1))}")
    return output
