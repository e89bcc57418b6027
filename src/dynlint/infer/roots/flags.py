"""The flags of Dynamo's that hold for a file's models wherever they are compiled.

Those are the ones that the file sets, or a package around it. What a program sets holds for its
own sites, and the concrete run follows that.
"""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator
from typing import cast

from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled.settings import CONFIGS, OLD_NAMES
from dynlint.infer.roots import requests
from dynlint.semantic import mentions
from dynlint.semantic.module import Module
from dynlint.semantic.spelling import imports_in, spelled
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names

_Function = ast.FunctionDef | ast.AsyncFunctionDef


def flags_for(frame: Frame) -> frozenset[str]:
    """Flag names, and `set=function` for each function added to a logging set."""
    state, found = frame.state, set(flags_set_by(frame.module))
    for path in state.resolver.naming_paths(os.path.dirname(frame.module.path)):
        if package := state.module(path):
            found |= flags_set_by(package)
    return frozenset(found)


def flags_set_by(module: Module) -> frozenset[str]:
    key = ("flags", module.source.tree)
    if key not in module.facts:
        rows = mentions.rows_naming(module, names("dynamo-switches") | names("dynamo-sets"))
        near = [(top, n) for top, n in mentions.nodes_on(module, rows) if _is_run(module, top, n)]
        aliases = _aliases(module, {top for top, _ in near})
        module.facts[key] = frozenset(f for _, node in near for f in _flags(module, node, aliases))
    return cast("frozenset[str]", module.facts[key])


def _is_run(module: Module, top: ast.stmt, node: ast.AST) -> bool:
    """A function counts if it builds a model or the file calls it, unlike an opt-in helper."""
    if not isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Call)):
        return False
    holders = [
        f for f in walk(top) if isinstance(f, _Function) and requests.holds(f, [(top, node)])
    ]
    if not holders or holders[-1].name == "__init__":
        return True
    loose = module.bindings.loose_statements()
    named = {getattr(n, "id", "") for each in loose for n in requests.named_by(module, each)}
    return holders[-1].name in named


def _aliases(module: Module, tops: set[ast.stmt]) -> dict[str, str]:
    nodes = (
        [n for top in (*tops, *module.bindings.loose_statements()) for n in walk(top)]
        if tops
        else []
    )
    aliases = imports_in(nodes)
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                if (meaning := spelled(module, value, aliases)) in (*CONFIGS, "torch._dynamo"):
                    aliases[name] = meaning
    return aliases


def _flags(module: Module, node: ast.AST, aliases: dict[str, str]) -> Iterator[str]:
    targets: list[ast.expr]
    added: list[ast.expr]
    match node:
        case ast.Assign(targets=targets, value=value):
            added = _elements(value)
        case (
            ast.AnnAssign(target=target, value=ast.expr() as value)
            | ast.AugAssign(target=target, op=ast.BitOr(), value=value)
        ):
            targets, added = [target], _elements(value)
        case ast.Call(func=ast.Attribute(value=target, attr="add" | "update" as how), args=[value]):
            targets, added = [target], [value] if how == "add" else _elements(value)
        case _:
            return
    for target in targets:
        owner, _, name = spelled(module, target, aliases).rpartition(".")
        if owner not in CONFIGS:
            continue
        if name in names("dynamo-switches") and isinstance(value, ast.Constant) and value.value:
            yield name
        elif name in names("dynamo-sets"):
            functions = (spelled(module, each, aliases).removeprefix("builtins.") for each in added)
            yield from (f"{OLD_NAMES.get(name, name)}={each}" for each in functions if each)


def _elements(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Set(elts=items) | ast.List(elts=items) | ast.Tuple(elts=items):
            return items
        case ast.Call(func=ast.Name(id="set"), args=[inner]):
            return _elements(inner)
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _elements(left) + _elements(right)
    return []
