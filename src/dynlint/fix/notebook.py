"""Edits a notebook's cells inside its JSON text, so that every other byte stays."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence

from dynlint.core.fixes import Edit
from dynlint.fix.change import CannotEdit
from dynlint.fix.splices import LINE_END, Splice, spliced, splices_for

_Span = tuple[int, int]

_BETWEEN_VALUES = re.compile(r"[\ufeff\s,:]*")
_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.DOTALL | re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_DECODER = json.JSONDecoder()


def edit_notebook(data: bytes, edits: Iterable[Edit]) -> bytes:
    by_cell: dict[int, list[Edit]] = {}
    for edit in edits:
        by_cell.setdefault(edit.location.cell, []).append(edit)
    try:
        document = data.decode()
        cells = _children(document, _member(document, _skip(document, 0), "cells")[0])
        starts = {number: start for number, (start, _) in enumerate(cells, 1)}
        sources = {cell: _member(document, starts[cell], "source") for cell in by_cell}
    except (ValueError, LookupError, RecursionError):
        raise CannotEdit("the cell was not found in a UTF-8 notebook of format 4") from None
    escaped = data.isascii()
    splices = [
        splice
        for cell in sorted(by_cell)
        for splice in _edit_cell(document, sources[cell], by_cell[cell], escaped)
    ]
    return spliced(document, splices).encode(errors="backslashreplace")


def _edit_cell(document: str, source: _Span, edits: Sequence[Edit], escaped: bool) -> list[Splice]:
    as_lines = document[source[0]] == "["
    literals = _children(document, source[0]) if as_lines else [source]
    if not literals or any(document[start] != '"' for start, _ in literals):
        raise CannotEdit("the cell holds no text")
    text = "".join(json.loads(document[start:end]) for start, end in literals)
    # Where each character is written, and then where the text ends.
    places = [
        character.start()
        for start, end in literals
        for character in _CHARACTER.finditer(document, start + 1, end - 1)
    ]
    places.append(literals[-1][1] - 1)
    next_item = f'"{_separator(document, source, literals)}"' if as_lines else ""

    splices = []
    for start, end, content in splices_for(text, edits):
        lines = [json.dumps(line, ensure_ascii=escaped)[1:-1] for line in _LINE.findall(content)]
        if end < len(text) and LINE_END.fullmatch(content[-1:]):
            lines.append("")
        splices.append(Splice(places[start], places[end], next_item.join(lines)))
    return splices


def _separator(document: str, array: _Span, items: Sequence[_Span]) -> str:
    if len(items) > 1:
        return document[items[0][1] : items[1][0]]
    return "," + (document[array[0] + 1 : items[0][0]] or " ")


def _member(document: str, start: int, key: str) -> _Span:
    """The value for `key` in the object at `start`. As in any JSON reader, the last one wins."""
    spans = _children(document, start)
    pairs = zip(spans[::2], spans[1::2], strict=True)
    return [value for name, value in pairs if json.loads(document[slice(*name)]) == key][-1]


def _children(document: str, start: int) -> list[_Span]:
    """The items of the array at `start`, or the keys and values of the object there."""
    if document[start] not in "[{":
        raise ValueError("not an array or an object")
    spans = []
    at = _skip(document, start + 1)
    while document[at] not in "]}":
        end = _DECODER.raw_decode(document, at)[1]
        spans.append((at, end))
        at = _skip(document, end)
    return spans


def _skip(document: str, at: int) -> int:
    gap = _BETWEEN_VALUES.match(document, at)
    return gap.end() if gap else at
