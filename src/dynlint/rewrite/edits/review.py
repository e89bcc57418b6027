"""Reads a finished rewrite as the code's maintainer would.

A rewrite that loses a comment is refused. Its long lines are wrapped. If it is still hard to read,
it becomes a suggestion, since a diff that nobody would merge is worse than the finding.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Position
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.wrapping import wrapped
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import comments_in
from dynlint.rewrite.kit.refusal import require

# Lines are wrapped at the length of the function's longest, kept within these.
_NARROWEST, _WIDEST = 88, 120
# Past these, one line of a rewrite is hard to read, however it is wrapped.
_MOST_ADDED_CHARACTERS = 130
_MOST_SELECTIONS = 3


def reviewed(body: Body, fix: Fix) -> Fix:
    function = body.source.lines[body.function.lineno - 1 : body.function.end_lineno]
    width = min(max(_NARROWEST, *map(len, function)), _WIDEST)
    edits: list[Edit] = []
    lost: Counter[str] = Counter()
    is_readable = True
    for group in _on_shared_lines(fix.edits):
        whole, old = _as_whole_lines(body, group)
        lost.update(comments_in("\n".join(old)))
        lost.subtract(comments_in(whole.content))
        kept, longest = {line.strip() for line in old}, max(map(len, old))
        can_wrap = not any(mark in whole.content for mark in ('"""', "'''", "\\\n"))
        lines: list[str] = []
        for line in whole.content.split("\n"):
            if line.strip() in kept or len(line) <= longest:
                lines.append(line)
                continue
            fitted = wrapped(line, width, statements.step(body)) if can_wrap else [line]
            is_readable &= (
                max(map(len, fitted)) <= max(_WIDEST, longest)
                and len(line) <= longest + _MOST_ADDED_CHARACTERS
                and line.count(".where(") <= _MOST_SELECTIONS
            )
            lines += fitted
        text = "\n".join(lines)
        edits += group if text == whole.content else [whole._replace(content=text)]
    require(not +lost)
    fix = fix._replace(edits=tuple(edits))
    is_final = is_readable or fix.grade == "suggestion"
    return fix if is_final else as_suggestion(fix, "it is long, and needs tidying by hand")


def as_suggestion(fix: Fix, reason: str) -> Fix:
    condition = "; ".join(filter(None, [fix.condition, reason]))
    return fix._replace(grade="suggestion", condition=condition)


def _on_shared_lines(edits: Sequence[Edit]) -> Iterator[list[Edit]]:
    group: list[Edit] = []
    for edit in sorted(edits, key=lambda each: each.location):
        _, cell, start, _ = edit.location
        if group and (cell, start.row) > (group[-1].location.cell, group[-1].location.end.row):
            yield group
            group = []
        group.append(edit)
    yield from [group] * bool(group)


def _as_whole_lines(body: Body, group: list[Edit]) -> tuple[Edit, list[str]]:
    """One edit of whole lines that does what the group does, and those lines as they are."""
    source, (_, cell, start, _), end = body.source, group[0].location, group[-1].location.end
    old = list(source.lines[source.lineno(cell, start.row) - 1 : source.lineno(cell, end.row)])
    old = old or [""]
    text = "\n".join(old)

    def offset(position: Position) -> int:
        return sum(len(line) + 1 for line in old[: position.row - start.row]) + position.column - 1

    for (_, _, first, last), content in reversed(group):
        text = text[: offset(first)] + content + text[offset(last) :]
    span = group[0].location._replace(
        start=Position(start.row, 1), end=Position(end.row, len(old[-1]) + 1)
    )
    return Edit(span, text), old
