"""What an analysis read of a file, in a form that can be put to a later text of it.

If the same queries give the same definitions, with the same text and in the same order, the
analysis would go the same way, and only the rows of its places differ.
"""

from __future__ import annotations

import ast
import hashlib
import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from dynlint.semantic.module import Module
from dynlint.semantic.requests import requests_in
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax import queries
from dynlint.source.syntax.outline import Outline
from dynlint.source.syntax.pieces import Piece

# With no quote or backslash, such a line at the end of a statement is in no string.
_IDLE_LINE = re.compile(r"""[ \t]*(?:#[^'"\\]*)?""")


class Reading(NamedTuple):
    queries: str
    """One to a line."""
    answer: str
    """A digest of all that they gave."""
    spans: tuple[int, ...]
    """The first and last row of each definition that was read, in order."""


class _Mark(NamedTuple):
    """One definition, or run of statements; of a class that is cut up, just its heading."""

    row: int
    last_row: int
    digest: str
    """Without the comments and blank lines that end it, which say nothing to the parser."""


class _Answer(NamedTuple):
    marks: tuple[_Mark, ...] = ()
    said: str = ""


class _WholeFile(Exception):
    """No part of the file stands for the answer."""


def reading_of(
    asked: Iterable[str], module: Callable[[], Module | Unreadable], may_bind: Callable[[str], bool]
) -> Reading | None:
    """None if the answers may depend on any byte of the file."""
    listed = sorted(asked)
    marks: set[_Mark] = set()
    said = []
    answers = None
    for query in listed:
        if query == queries.WHOLE or "\n" in query:
            return None
        if query[0] == queries.MAY_BIND:
            said.append(str(may_bind(query[2:])))
        else:
            try:
                answers = answers or _answers_of(module())
                answer = answers[query]
            except (Unreadable, _WholeFile):
                return None
            marks.update(answer.marks)
            said.append(answer.said)
    if answers and answers.is_unsound(marks):
        return None
    in_order = sorted(marks)
    said += [mark.digest for mark in in_order]
    spans = [row for mark in in_order for row in mark[:2]]
    return Reading("\n".join(listed), _digest("\n".join(said)), tuple(spans))


def _answers_of(module: Module | Unreadable) -> _Answers:
    if isinstance(module, Unreadable) or module.source.outline is None:
        raise _WholeFile
    return cast(_Answers, module.answers or _Answers(module, module.source.outline))


class _Answers:
    """Remembers them for one module, as most analyses ask it the same things."""

    def __init__(self, module: Module, outline: Outline) -> None:
        module.answers = self
        self._module = weakref.proxy(module)
        self._outline = outline
        self._known: dict[str, _Answer] = {}
        self._marks: dict[Piece, _Mark] = {}
        self._outlines = {outline}

    def __getitem__(self, query: str) -> _Answer:
        if query not in self._known:
            scope, _, subject = query[1:].partition(":")
            self._known[query] = self._answer(query[0], scope, subject)
        return self._known[query]

    def is_unsound(self, marks: set[_Mark]) -> bool:
        pieces = (piece for outline in self._outlines for piece in outline.unsound)
        return any(self._marks.get(piece) in marks for piece in pieces)

    def _answer(self, kind: str, scope: str, subject: str) -> _Answer:
        top = self._outline
        if kind == queries.GLOBALS:
            return _Answer(said=" ".join(sorted(self._module.rebound_globals)))
        if kind == queries.STORES:
            return _Answer(said=str(self._module.stores_of(subject).exist))
        if kind == queries.BUILDERS:
            built = self._module.builders_of(subject)
            nodes: list[ast.AST] = [call for pairs in built.values() for _, call in pairs]
            return _Answer(self._at(getattr(node, "lineno", 0) for node in nodes))
        if kind == queries.REQUESTS:
            return self._requests()
        if kind == queries.FIND:
            return _Answer(self._at(row for row, _ in self._module.source.find(subject)))
        outlines = [*filter(None, map(top.within, top.pieces_named(scope)))] if scope else [top]
        if kind == queries.DECORATED:
            return _Answer(said=" ".join(name for each in outlines for _, name in each.decorated()))
        found = [(each, piece) for each in outlines for piece in _pieces(each, kind, subject)]
        edges = [_edges(*pair) for pair in found] if kind == queries.EDGES else []
        return _Answer(tuple(self._mark(*pair) for pair in found), " ".join(edges))

    def _requests(self) -> _Answer:
        """An import elsewhere may change which of a definition's calls they are."""
        marks: list[_Mark] = []
        said = []
        for kind, found in enumerate(requests_in(self._module)):
            for _, node in found:
                row, column = getattr(node, "lineno", 0), getattr(node, "col_offset", 0)
                marks += self._around(row)
                said.append(f"{kind} {marks[-1].digest} {row - marks[-1].row} {column}")
        return _Answer(tuple(marks), " ".join(said))

    def _at(self, rows: Iterable[int]) -> tuple[_Mark, ...]:
        return tuple({mark: None for row in rows for mark in self._around(row)})

    def _around(self, row: int) -> Iterator[_Mark]:
        outline: Outline | None = self._outline
        while outline and (piece := outline.piece_at(row)):
            yield self._mark(outline, piece)
            outline = outline.within(piece)

    def _mark(self, outline: Outline, piece: Piece) -> _Mark:
        if piece not in self._marks:
            self._outlines.add(outline)
            inner = outline.within(piece)
            text = outline.text.source[piece.start : inner.pieces[0].start if inner else piece.end]
            lines = text.split("\n")
            last_row = piece.row + len(lines) - 1 - (not lines[-1])
            while len(lines) > 1 and _IDLE_LINE.fullmatch(lines[-1]):
                lines.pop()
            digest = _digest("\n".join([f"{outline.name} {bool(inner)}", *lines]))
            self._marks[piece] = _Mark(piece.row, last_row, digest)
        return self._marks[piece]


def _pieces(outline: Outline, kind: str, subject: str) -> list[Piece]:
    if kind == queries.NAMING:
        return outline.pieces_naming(subject)
    if kind in (queries.NAMED, queries.EDGES):
        return outline.pieces_named(subject)
    if kind not in (queries.BODY, queries.LAST):
        raise _WholeFile
    return outline.pieces if kind == queries.BODY else outline.pieces[-1:]


def _edges(outline: Outline, piece: Piece) -> str:
    inner = outline.within(piece)
    text = outline.text.source[piece.start : inner.pieces[0].start if inner else piece.end]
    after = outline.pieces[outline.pieces.index(piece) + 1 :]
    return _digest(f"{min(piece.row, 3)} {after[0].name if after else '-'} {text}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]
