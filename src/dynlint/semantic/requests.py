"""A file's compile calls, and its calls that add hooks or wrappers to a model."""

from __future__ import annotations

import ast
from functools import cache
from typing import NamedTuple, cast

from dynlint.semantic import mentions
from dynlint.semantic.module import Module
from dynlint.semantic.spelling import imports_in, spelled
from dynlint.source.syntax import queries
from dynlint.torchdb.tables import canonical, kinds, names


class Requests(NamedTuple):
    """The nodes of each kind, each after the top-level statement that holds it."""

    compiles: list[tuple[ast.stmt, ast.AST]]
    traces: list[tuple[ast.stmt, ast.AST]]
    """Operators such as `torch.cond`, which trace their callbacks."""
    equips: list[tuple[ast.stmt, ast.AST]]


@cache
def _words() -> frozenset[str]:
    listed = [*kinds("entry-points"), *kinds("higher-order"), *names("equipment")]
    listed += names("compile-methods")
    return frozenset(name.rpartition(".")[2] for name in listed) | names("compile-keywords")


def requests_in(module: Module) -> Requests:
    key = ("requests", module.source.tree)
    if key not in module.facts:
        with module.as_one_query(queries.REQUESTS):
            found = _find(module)
        module.facts[key] = found
    return cast("Requests", module.facts[key])


def _find(module: Module) -> Requests:
    found = Requests([], [], [])
    near = mentions.nodes_on(module, mentions.rows_naming(module, _words()))
    local = imports_in(node for _, node in near)
    for top, node in near:
        word = (
            node.arg
            if type(node) is ast.keyword
            else node.value
            if type(node) is ast.Constant
            else None
        )
        if (type(word) is str and word in names("compile-keywords")) or (
            type(node) is ast.Call and _is_method_compile(module, node)
        ):
            found.compiles.append((top, node))
        elif isinstance(node, (ast.Name, ast.Attribute)) and type(node.ctx) is ast.Load:
            name = canonical(spelled(module, node, local))
            if name in kinds("entry-points"):
                found.compiles.append((top, node))
            elif name in kinds("higher-order"):
                found.traces.append((top, node))
            elif name in names("equipment") or _attribute(node) in names("equipment"):
                found.equips.append((top, node))
    return found


def _attribute(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else ""


def _is_method_compile(module: Module, call: ast.Call) -> bool:
    """`model.compile()` takes only keywords, unlike `re.compile(pattern)`."""
    return _attribute(call.func) in names("compile-methods") and not call.args
