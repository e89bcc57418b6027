"""Walks syntax trees several times faster than `ast` does, by leaving out what holds no code."""

from __future__ import annotations

import ast

_PLAIN_FIELDS = frozenset(
    {"ctx", "op", "ops", "id", "attr", "arg", "name", "asname", "module", "level", "rest"}
    | {"kwd_attrs", "conversion", "is_async", "simple", "str", "type_comment", "type_ignores"}
)
_LEAVES = (ast.Constant, ast.MatchSingleton, ast.Global, ast.Nonlocal)


class _ChildFields(dict[type[ast.AST], tuple[str, ...]]):
    def __missing__(self, kind: type[ast.AST]) -> tuple[str, ...]:
        fields = () if kind in _LEAVES else kind._fields
        # A `type` statement's name is the only one that is a node.
        plain = () if kind.__name__ == "TypeAlias" else _PLAIN_FIELDS
        self[kind] = tuple(field for field in fields if field not in plain)
        return self[kind]


_CHILD_FIELDS = _ChildFields()


def start_of(node: ast.AST) -> tuple[int, int]:
    """The line and column of a node; zeros for one that has no position, such as a module."""
    fields = vars(node)
    return fields.get("lineno", 0), fields.get("col_offset", 0)


def children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, without operators and contexts."""
    found: list[ast.AST] = []
    for field in _CHILD_FIELDS[type(node)]:
        if child := getattr(node, field, None):
            if type(child) is list:
                found += filter(None, child)
            else:
                found.append(child)
    return found


def walk(root: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, without operators and contexts."""
    found = [root]
    for node in found:
        if type(node) is ast.Attribute:  # The commonest kinds need no call.
            found.append(node.value)
        elif type(node) is not ast.Name and type(node) is not ast.Constant:
            found += children(node)
    return found
