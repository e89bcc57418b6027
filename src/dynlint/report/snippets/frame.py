"""The source frame: a finding's lines, with its span underlined."""

from __future__ import annotations

from collections.abc import Sequence

from dynlint.core.findings import Finding
from dynlint.report.colour import Paint
from dynlint.report.snippets.excerpt import Excerpt, excerpt
from dynlint.report.text import width

_HEAD_ROWS = 3


def frame(finding: Finding, lines: Sequence[str], margin: int, paint: Paint) -> list[str]:
    rows = marked_rows(finding, lines)
    bar = paint("gutter", f"{'':{margin}} |")
    output = [bar] if rows else []
    for each in rows:
        if each is None:
            output.append(paint("gutter", f"{'':{margin}} :"))
            continue
        row, (text, start, end) = each
        output.append(f"{paint('gutter', f'{row:{margin}} |')} {text}".rstrip(" "))
        if end > start or row == finding.location.start.row:
            offset, length = width(text[:start].ljust(start)), max(width(text[start:end]), 1)
            output.append(f"{bar} {'':{offset}}{paint(finding.severity, '^' * length)}")
    return output


def marked_rows(finding: Finding, lines: Sequence[str]) -> list[tuple[int, Excerpt] | None]:
    """Each row of its span. None stands for the middle of a long one."""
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

    def marked(row: int) -> Excerpt:
        line = lines[row - 1]
        return excerpt(
            line,
            start.column - 1 if row == start.row else len(line) - len(line.lstrip()),
            end.column - 1 if row == end.row else len(line.rstrip()),
        )

    return [None if row is None else (row, marked(row)) for row in rows]
