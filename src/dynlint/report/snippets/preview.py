"""A fix, shown as the lines that it removes and adds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from dynlint.core.fixes import Edit, Fix
from dynlint.report.colour import Paint
from dynlint.report.snippets.excerpt import LineReader, excerpt


class DiffLine(NamedTuple):
    row: int
    sign: Literal["-", "+", "|"]
    text: str


class Hunk(NamedTuple):
    cell: int
    lines: list[DiffLine]


def hunks(fix: Fix, read: LineReader) -> list[Hunk]:
    """Empty if the file no longer has the lines that the fix speaks of."""
    found = []
    edits = sorted(dict.fromkeys(fix.edits), key=lambda edit: edit.location)
    for (path, cell), group in groupby(edits, key=lambda e: (e.location.path, e.location.cell)):
        lines = read(path, cell)
        shift = 0
        for run in _runs(list(group)):
            first, last = run[0].location.start.row, run[-1].location.end.row
            if not lines or last > len(lines) + 1:
                return []
            old = [*lines[first - 1 : last], ""][: last - first + 1]
            new = _edited(old, first, run)
            changed = list(_compare(old, new, first, shift))
            # Lines that are only added need the line above to say where they go.
            if changed and all(line.sign == "+" for line in changed):
                above = changed[0].row - shift - 1
                if 1 <= above <= len(lines) and lines[above - 1].strip():
                    text = excerpt(lines[above - 1], 0, 0).text
                    changed.insert(0, DiffLine(above + shift, "|", text))
            if changed:
                found.append(Hunk(cell, changed))
            shift += len(new) - len(old)
    return found


def shared_indent(texts: Iterable[str]) -> int:
    return min((len(text) - len(text.lstrip(" ")) for text in texts if text), default=0)


def dedented(found: Sequence[Hunk]) -> list[Hunk]:
    """Without the indent that all the lines share."""
    indent = shared_indent(line.text for hunk in found for line in hunk.lines)
    return [Hunk(c, [x._replace(text=x.text[indent:]) for x in lines]) for c, lines in found]


def draw(
    found: Sequence[Hunk], cell: int, margin: int, paint: Paint, is_spaced: bool = True
) -> list[str]:
    """`cell` is the finding's own, which needs no label. A spaced diff opens with an empty row."""
    output: list[str] = []
    blank = " " * margin
    for hunk in found:
        label = f" cell {hunk.cell}" if hunk.cell != cell else ""
        cell = hunk.cell
        if output or label or is_spaced:
            output.append(paint("gutter", f"{blank} {':' if output else '|'}{label}"))
        for row, sign, text in hunk.lines:
            body = f"{sign} {text}".rstrip(" ")
            if sign != "|":
                body = paint("removed" if sign == "-" else "added", body)
            output.append(f"{paint('gutter', f'{row:{margin}}')} {body}")
    return output


def _runs(edits: Sequence[Edit]) -> list[list[Edit]]:
    """Groups sorted edits that share a line or lie on neighbouring ones."""
    runs: list[list[Edit]] = []
    for edit in edits:
        if runs and edit.location.start.row <= runs[-1][-1].location.end.row + 1:
            runs[-1].append(edit)
        else:
            runs.append([edit])
    return runs


def _edited(old: Sequence[str], first: int, edits: Sequence[Edit]) -> list[str]:
    lines = list(old)
    for (_, _, start, end), content in reversed(edits):
        top, bottom = start.row - first, end.row - first
        joined = lines[top][: start.column - 1] + content + lines[bottom][end.column - 1 :]
        lines[top : bottom + 1] = joined.split("\n")
    return lines


def _compare(old: Sequence[str], new: Sequence[str], first: int, shift: int) -> Iterator[DiffLine]:
    steps = SequenceMatcher(None, old, new).get_opcodes()
    for index, (kind, old_from, old_to, new_from, new_to) in enumerate(steps):
        removed, added = old[old_from:old_to], new[new_from:new_to]
        if kind == "equal":
            if 0 < index < len(steps) - 1:
                for row, line in enumerate(added, first + shift + new_from):
                    yield DiffLine(row, "|", excerpt(line, 0, 0).text)
            continue
        # A long line is cut down to where it starts to differ.
        marks = [_shared_length(*pair) for pair in zip_longest(removed, added, fillvalue="")]
        for i, line in enumerate(removed):
            yield DiffLine(first + old_from + i, "-", excerpt(line, marks[i], marks[i]).text)
        for i, line in enumerate(added):
            text = excerpt(line, marks[i], marks[i]).text
            yield DiffLine(first + shift + new_from + i, "+", text)


def _shared_length(old: str, new: str) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(old), len(new)))
