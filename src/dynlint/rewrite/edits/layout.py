"""Lays out statements and places imports with libcst, which knows every layout and syntax.

Importing libcst takes longer than a commit hook has in all. So each function here goes from text to
text, and its answer is kept in the cache: libcst is loaded only for code that is new to dynlint.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.source.memo import learn, recalled

if TYPE_CHECKING:
    import libcst

# libcst recurses in native code, and can take the process down on very deep input.
_MAX_MARKS = 400
_MARKS = "([{.+-*/|&@%"


class Piece(NamedTuple):
    """Statements, or the header of a block that holds the deeper pieces after it."""

    text: str
    indent: str
    """The indentation that its later lines were written for, and that its first line lacks."""
    depth: int


@lru_cache(maxsize=256)
def laid_out(pieces: tuple[Piece, ...], indent: str, step: str) -> str:
    """Whole lines at `indent`, with no final line end. `step` is one level of indentation."""
    require(all(sum(map(each.text.count, _MARKS)) <= _MAX_MARKS for each in pieces))
    return _cached(f"layout {indent!r} {step!r} {pieces}", lambda: _lay_out(pieces, indent, step))


def with_import(header: str, package: str) -> str:
    """A file's opening docstring and imports, with `import package` in its sorted place."""
    return _cached(f"import {package} {header}", lambda: _add_import(header, package))


def _cached(key: str, compute: Callable[[], str]) -> str:
    if (text := recalled(key)) is None:
        import libcst

        try:
            learn(key, text := compute())
        except libcst.ParserSyntaxError:
            refuse()
    return text


def _lay_out(pieces: tuple[Piece, ...], indent: str, step: str) -> str:
    import libcst

    # An `elif` or `else` needs an `if` above it, which is cut off again afterwards.
    is_clause = pieces[0].text.startswith(("elif ", "else:"))
    body = _block((Piece("if True: pass", "", 0),) * is_clause + pieces)
    if indent:
        body = [libcst.If(libcst.Name("True"), libcst.IndentedBlock(body, indent=indent))]
    lines = libcst.Module(body, default_indent=step).code.split("\n")  # type: ignore[arg-type]
    return "\n".join(lines[bool(indent) + is_clause : -1])


def _block(pieces: tuple[Piece, ...]) -> list[libcst.BaseStatement]:
    import libcst

    body: list[libcst.BaseStatement] = []
    while pieces:
        text, old, depth = pieces[0]
        inner = tuple(takewhile(lambda each: each.depth > depth, pieces[1:]))  # noqa: B023
        pieces = pieces[1 + len(inner) :]
        block = libcst.IndentedBlock(_block(inner))
        if text == "else:":
            body[-1] = _continued(body[-1], libcst.Else(block))
            continue
        is_elif = text.startswith("elif ")
        first, *others = _parsed(text[2 * is_elif :] + " pass" * bool(inner), old)
        first = first.with_changes(body=block) if inner else first
        body += [_continued(body.pop(), first) if is_elif else first, *others]
    return body


def _parsed(text: str, indent: str) -> list[libcst.BaseStatement]:
    import libcst

    if not indent:
        return list(libcst.parse_module(f"{text}\n").body)
    module = libcst.parse_module(f"if True:\n{indent}{text}\n")
    block = libcst.ensure_type(module.body[0], libcst.If).body
    return list(libcst.ensure_type(block, libcst.IndentedBlock).body)


def _continued(statement: libcst.CSTNode, clause: libcst.CSTNode) -> libcst.If:
    """An `if`, with one more clause at its end."""
    import libcst

    chain = libcst.ensure_type(statement, libcst.If)
    return chain.with_changes(orelse=_continued(chain.orelse, clause) if chain.orelse else clause)


def _add_import(header: str, package: str) -> str:
    import libcst

    module = libcst.parse_module(header)
    new = libcst.parse_statement(f"import {package}")
    body, own = list(module.body), _sort_key(new)
    at = max((n + 1 for n, each in enumerate(body) if _sort_key(each) < own), default=0)
    if at and _sort_key(body[at - 1])[0] != own[0]:
        new = new.with_changes(leading_lines=[libcst.EmptyLine()])
        if at < len(body) and _sort_key(body[at])[0] == own[0]:
            # It now opens the group, so it takes the blank lines above that.
            lead = body[at].leading_lines
            blank = list(takewhile(lambda each: not each.comment, lead))
            new = new.with_changes(leading_lines=blank)
            body[at] = body[at].with_changes(leading_lines=lead[len(blank) :])
    if at < len(body) and _sort_key(body[at])[0] != own[0] and not body[at].leading_lines:
        body[at] = body[at].with_changes(leading_lines=[libcst.EmptyLine()])
    return module.with_changes(body=[*body[:at], new, *body[at:]]).code


def _sort_key(line: libcst.CSTNode) -> tuple[int, bool, str]:
    """A line's place in isort's order: docstring and `__future__`, standard library, the rest."""
    import libcst
    from libcst.helpers import get_full_name_for_node

    match libcst.ensure_type(line, libcst.SimpleStatementLine).body[0]:
        case libcst.Import(names=[first, *_]):
            name, is_from = get_full_name_for_node(first.name) or "", False
        case libcst.ImportFrom(module=module, relative=dots):
            name, is_from = (module and not dots and get_full_name_for_node(module)) or "~", True
        case _:
            return 0, False, ""
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    return 0 if name == "__future__" else 1 if is_standard else 2, is_from, name
