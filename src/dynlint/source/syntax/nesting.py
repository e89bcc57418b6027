"""Refuses code that nests so deeply that recursing over it could overflow the stack."""

from __future__ import annotations

import ast
from itertools import accumulate

from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.nodes import children, start_of

MAX_DEPTH = 5000
TOO_DEEP = "the code is nested too deeply, or an expression or an elif chain is too long"

# CPython parses `a + b + ...` and `a.b().c()...` in a loop, then builds the tree by recursion,
# which some releases do not bound. Each link of such a chain takes one of these characters.
_LINKS = b"+-*/%@&|^<>.(["
_OTHER_BYTES = bytes(set(range(256)) - set(_LINKS))
_SAFE_LINKS = 4 * MAX_DEPTH


def check_text(text: str) -> None:
    """Refuses a chain that the parser itself might not survive. Only huge files are scanned."""
    if len(text) <= _SAFE_LINKS:
        return
    data = text.encode(errors="replace")
    if len(data.translate(None, _OTHER_BYTES)) <= _SAFE_LINKS:
        return
    from dynlint.source.syntax.tokens import tokens

    outer: list[int] = []
    links = 0
    try:
        for kind, start, end in tokens(data):
            if kind == "open":
                outer.append(links + 1)
                links += 1
            elif kind == "close":
                links = outer.pop() if outer else 0
            elif kind == "newline" or data[start] in b",;":
                links = outer[-1] if outer else 0
            elif kind == "template":
                fields = data[start:end].split(b"{")[1:]
                sizes = (len(f.split(b"}")[0].translate(None, _OTHER_BYTES)) for f in fields)
                if max(sizes, default=0) > _SAFE_LINKS:
                    links = _SAFE_LINKS + 1
            elif kind == "operator" and data[start] in _LINKS:
                links += 1
            if links > _SAFE_LINKS:
                raise Unreadable(TOO_DEEP, data.count(b"\n", 0, start) + 1)
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def check_tree(tree: ast.Module, text: str) -> None:
    """Enforces MAX_DEPTH. Each level takes a character, so short nodes need no visit."""
    ends = [0, *accumulate(map(len, text.split("\n")))]
    pending: list[tuple[ast.AST, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise Unreadable(TOO_DEEP, start_of(node)[0])
        for child in children(node):
            if isinstance(child, (ast.stmt, ast.expr)):
                decorators = getattr(child, "decorator_list", None)
                first = decorators[0].lineno if decorators else child.lineno
                last = min(child.end_lineno or first, len(ends) - 1)
                if last == first:
                    size = (child.end_col_offset or 0) - child.col_offset
                else:
                    size = ends[last] - ends[min(first, last) - 1]
                if depth + size < MAX_DEPTH:
                    continue
            pending.append((child, depth + 1))
