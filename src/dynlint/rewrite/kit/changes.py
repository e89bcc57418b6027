"""What a file does to a variable or an attribute of some name, wherever it is held."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple, cast

from dynlint.rewrite.kit.syntax import name_of, spelt_names
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import (
    DEFINITIONS,
    assigned_targets,
    inner_statements,
    last_word,
    scope_statements,
)
from dynlint.source.syntax.nodes import walk
from dynlint.source.syntax.outline import Scope, statements_at

_SHRINKING = frozenset({"clear", "pop", "popleft", "popitem", "remove", "discard"})
_MUTATING = _SHRINKING | {
    *("append", "appendleft", "extend", "insert", "update", "setdefault", "add"),
    *("sort", "reverse", "fill", "put", "resize", "rotate", "add_module"),
}


class Changes(NamedTuple):
    assignments: tuple[ast.stmt, ...]
    """Statements that bind it anew."""
    in_place: bool
    shrinks: bool
    """Whether the container loses items, or is made with a limit on its length."""


def changes_of(module: Module, name: str) -> Changes:
    key = (f"changes of {name}", module.source.tree)
    if key not in module.facts:
        module.facts[key] = _changes(module, name)
    return cast(Changes, module.facts[key])


def mentions(module: Module, name: str) -> Iterator[ast.stmt]:
    """At least the statements whose own expressions spell `name`. Only those are parsed."""
    rows = sorted({row for row, _ in module.source.find(name, is_whole=True)})
    return _statements_on(module.source.tree, rows)


def is_spelt(module: Module, name: str) -> bool:
    """Whether the file's code has the word as a name, an attribute or a whole string."""
    return any(
        name in spelt_names(node)
        for statement in mentions(module, name)
        for node in (statement, *own_nodes(statement))
    )


def own_nodes(statement: ast.stmt) -> list[ast.AST]:
    """A statement's nodes, without the statements inside it."""
    found: list[ast.AST] = []
    # Not `ast.iter_fields`: reading a class's body makes the cached result depend on all of it.
    for field in statement._fields:
        if field not in ("body", "orelse", "finalbody", "handlers", "cases"):
            value = vars(statement).get(field)
            for each in value if isinstance(value, list) else [value]:
                found += walk(each) if isinstance(each, ast.AST) else []
    return found


def _statements_on(scope: Scope, rows: list[int]) -> Iterator[ast.stmt]:
    holders: dict[ast.stmt, list[int]] = {}
    for row in rows:
        for statement in statements_at(scope, row):
            holders.setdefault(statement, []).append(row)
    pending = [*holders.items()][::-1]
    while pending:
        statement, held = pending.pop()
        if isinstance(statement, DEFINITIONS):
            yield statement
            yield from _statements_on(statement, held)
            continue
        yield statement
        for inner in reversed(inner_statements(statement)):
            if inside := [row for row in held if inner.lineno <= row <= (inner.end_lineno or 0)]:
                pending.append((inner, inside))


def _changes(module: Module, name: str) -> Changes:
    assignments: list[ast.stmt] = []
    in_place = shrinks = False
    for statement in mentions(module, name):
        nodes = own_nodes(statement)
        if isinstance(statement, ast.AugAssign) and _holder(statement.target) == name:
            in_place = True
        elif any(last_word(target) == name for target in assigned_targets(statement)):
            assignments.append(statement)
            shrinks |= any(map(_is_bounded, nodes))
        for node in nodes:
            match node:
                case ast.Call(func=ast.Attribute(value=held, attr=method)):
                    if _holder(held) == name:
                        is_tensors = method.endswith("_") and not method.startswith("_")
                        in_place |= method in _MUTATING or is_tensors
                        shrinks |= method in _SHRINKING
                case ast.Subscript() | ast.Attribute() | ast.Name():
                    if _holder(node) == name and isinstance(node.ctx, ast.Del):
                        in_place = shrinks = True
                    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
                        in_place |= _holder(node) == name
                        shrinks |= _holder(node) == name and isinstance(node.slice, ast.Slice)
    return Changes(tuple(assignments), in_place, shrinks)


def _holder(node: ast.expr) -> str:
    while isinstance(node, ast.Subscript):
        node = node.value
    if isinstance(node, ast.Attribute) and node.attr == "data" and not name_of(node.value):
        return _holder(node.value)
    return last_word(node)


def _is_bounded(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    is_limited = last_word(node.func) == "deque" and len(node.args) > 1
    return is_limited or any(keyword.arg == "maxlen" for keyword in node.keywords)


def subclasses_of(module: Module, name: str) -> list[ast.ClassDef]:
    """The file's classes that derive from the class of that name, directly or not."""
    key = ("subclasses", module.source.tree)
    if key not in module.facts:
        direct: dict[str, list[ast.ClassDef]] = {}
        for statement, _ in scope_statements(module.source.tree.body):
            for base in statement.bases if isinstance(statement, ast.ClassDef) else ():
                if not isinstance(base, ast.Attribute):  # That is another file's class.
                    direct.setdefault(last_word(base), []).append(cast(ast.ClassDef, statement))
        module.facts[key] = direct
    direct = cast("dict[str, list[ast.ClassDef]]", module.facts[key])
    found = list(direct.get(name, []))
    for subclass in found:
        found += [each for each in direct.get(subclass.name, []) if each not in found]
    return found
