"""The dotted name that an expression spells, whatever alias the file imports it under."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from typing import cast

from dynlint.semantic.module import Module
from dynlint.semantic.syntax import bound_name

_NO_IMPORTS: Mapping[str, str] = {}


def spelled(module: Module, node: ast.AST, local: Mapping[str, str] = _NO_IMPORTS) -> str:
    """The dotted name of `node` with imports expanded; empty if it is not a dotted name."""
    if isinstance(node, ast.Attribute):
        return f"{spelled(module, node.value, local)}.{node.attr}"
    if not isinstance(node, ast.Name):
        return ""
    if node.id in local:
        return local[node.id]
    return _imports_of(module).get(node.id, node.id)


def _imports_of(module: Module) -> dict[str, str]:
    key = ("imports", module.source.tree)
    if key not in module.facts:
        module.facts[key] = imports_in(module.bindings.import_statements())
    return cast("dict[str, str]", module.facts[key])


def true_name(module: Module, node: ast.AST) -> str:
    """The last word of the dotted name that `node` spells."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return spelled(module, node).rpartition(".")[2]


def imports_in(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """What the import statements among `nodes` bind. The first to bind a name counts."""
    found: dict[str, str] = {}
    for node in nodes:
        if type(node) is ast.Import:
            for alias in node.names:
                found.setdefault(
                    bound_name(alias), alias.name if alias.asname else bound_name(alias)
                )
        elif type(node) is ast.ImportFrom:
            source = "." * node.level + (node.module or "")
            for alias in node.names:
                found.setdefault(bound_name(alias), f"{source}.{alias.name}")
    return found


def imported_packages(module: Module) -> set[str]:
    return {name.partition(".")[0] for name in _imports_of(module).values()}
