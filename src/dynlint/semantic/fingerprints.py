"""Fingerprints of what an analysis read of a module, so that its result can outlive an edit.

An analysis asks a module's outline questions, such as "which statements bind this name?". Each is
logged as a query (see `source/syntax/queries.py`). A fingerprint is those queries with a digest of
their answers. If an edited module gives the same definitions for them, with the same text and in
the same order, the analysis would go the same way, and only the rows of its findings would differ.
"""

from __future__ import annotations

import hashlib
import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from dynlint.semantic.module import Module
from dynlint.semantic.requests import requests_in
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax import queries
from dynlint.source.syntax.nodes import start_of
from dynlint.source.syntax.outline import Outline
from dynlint.source.syntax.pieces import Piece

# With no quote or backslash, such a line at the end of a statement is in no string.
_IDLE_LINE = re.compile(r"""[ \t]*(?:#[^'"\\]*)?""")


class Fingerprint(NamedTuple):
    queries: str
    """The queries, one to a line."""
    answer: str
    """A digest of their answers."""
    spans: tuple[int, ...]
    """The first and last row of each definition that was read, in order."""


class _Definition(NamedTuple):
    """A function, a class or a run of statements. For a long class, only its heading."""

    row: int
    last_row: int
    digest: str
    """Of its text, without the comments and blank lines that follow it."""


class _Answer(NamedTuple):
    definitions: tuple[_Definition, ...] = ()
    summary: str = ""


class _WholeFile(Exception):
    """No part of the file stands for the answer."""


def fingerprint_of(
    asked: Iterable[str], module: Callable[[], Module | Unreadable], may_bind: Callable[[str], bool]
) -> Fingerprint | None:
    """None if the answers may depend on any byte of the file."""
    listed = sorted(asked)
    definitions: set[_Definition] = set()
    summary = []
    answers = None
    for query in listed:
        if query == queries.WHOLE or "\n" in query:
            return None
        if query[0] == queries.MAY_BIND:
            summary.append(str(may_bind(query[2:])))
        else:
            try:
                answers = answers or _answers_of(module())
                answer = answers[query]
            except (Unreadable, _WholeFile):
                return None
            definitions.update(answer.definitions)
            summary.append(answer.summary)
    if answers and answers.depends_on_the_rest(definitions):
        return None
    in_order = sorted(definitions)
    summary += [each.digest for each in in_order]
    spans = [row for each in in_order for row in each[:2]]
    return Fingerprint("\n".join(listed), _digest("\n".join(summary)), tuple(spans))


def _answers_of(module: Module | Unreadable) -> _Answers:
    if isinstance(module, Unreadable) or module.source.outline is None:
        raise _WholeFile
    return cast(_Answers, module.answers or _Answers(module, module.source.outline))


class _Answers:
    """The answers to queries about one module. Most analyses ask the same, so they are kept."""

    def __init__(self, module: Module, outline: Outline) -> None:
        module.answers = self
        self._module = weakref.proxy(module)
        self._outline = outline
        self._known: dict[str, _Answer] = {}
        self._definitions: dict[Piece, _Definition] = {}
        self._outlines = {outline}

    def __getitem__(self, query: str) -> _Answer:
        if query not in self._known:
            scope, _, subject = query[1:].partition(":")
            self._known[query] = self._answer(query[0], scope, subject)
        return self._known[query]

    def depends_on_the_rest(self, definitions: set[_Definition]) -> bool:
        pieces = (piece for outline in self._outlines for piece in outline.unsound)
        return any(self._definitions.get(piece) in definitions for piece in pieces)

    def _answer(self, kind: str, scope: str, subject: str) -> _Answer:
        top = self._outline
        if kind == queries.GLOBALS:
            return _Answer(summary=" ".join(sorted(self._module.rebound_globals)))
        if kind == queries.STORES:
            return _Answer(summary=str(self._module.stores_of(subject).exist))
        if kind == queries.BUILDERS:
            built = self._module.builders_of(subject)
            return _Answer(self._at(call.lineno for pairs in built.values() for _, call in pairs))
        if kind == queries.REQUESTS:
            return self._requests()
        if kind == queries.FIND:
            return _Answer(self._at(row for row, _ in self._module.source.find(subject)))
        outlines = [*filter(None, map(top.within, top.pieces_named(scope)))] if scope else [top]
        if kind == queries.DECORATED:
            return _Answer(
                summary=" ".join(name for each in outlines for _, name in each.decorated())
            )
        found = [(each, piece) for each in outlines for piece in _pieces(each, kind, subject)]
        edges = [_edges(*pair) for pair in found] if kind == queries.EDGES else []
        return _Answer(tuple(self._definition(*pair) for pair in found), " ".join(edges))

    def _requests(self) -> _Answer:
        """The compile calls with their positions, as an import may change which calls count."""
        definitions: list[_Definition] = []
        summary = []
        for kind, found in enumerate(requests_in(self._module)):
            for _, node in found:
                row, column = start_of(node)
                definitions += self._around(row)
                summary.append(
                    f"{kind} {definitions[-1].digest} {row - definitions[-1].row} {column}"
                )
        return _Answer(tuple(definitions), " ".join(summary))

    def _at(self, rows: Iterable[int]) -> tuple[_Definition, ...]:
        return tuple({each: None for row in rows for each in self._around(row)})

    def _around(self, row: int) -> Iterator[_Definition]:
        outline: Outline | None = self._outline
        while outline and (piece := outline.piece_at(row)):
            yield self._definition(outline, piece)
            outline = outline.within(piece)

    def _definition(self, outline: Outline, piece: Piece) -> _Definition:
        if piece not in self._definitions:
            self._outlines.add(outline)
            inner = outline.within(piece)
            text = outline.text.source[piece.start : inner.pieces[0].start if inner else piece.end]
            lines = text.split("\n")
            last_row = piece.row + len(lines) - 1 - (not lines[-1])
            while len(lines) > 1 and _IDLE_LINE.fullmatch(lines[-1]):
                lines.pop()
            digest = _digest("\n".join([f"{outline.name} {bool(inner)}", *lines]))
            self._definitions[piece] = _Definition(piece.row, last_row, digest)
        return self._definitions[piece]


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
