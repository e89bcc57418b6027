"""Code as it is quoted in messages."""

from __future__ import annotations

import ast
from functools import lru_cache

MAX_QUOTE = 60


@lru_cache(maxsize=512)
def unparsed(node: ast.AST) -> str:
    """A node's code. It is cached, since a framework's lines are quoted for every model."""
    return node.id if type(node) is ast.Name else ast.unparse(node)


def quote(node: ast.AST) -> str:
    text = unparsed(node).partition("\n")[0]
    return text if len(text) <= MAX_QUOTE else f"{text[: MAX_QUOTE - 3]}..."
