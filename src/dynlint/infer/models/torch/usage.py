"""Finds the parameters that a function uses as tensors, since most model code has no types."""

from __future__ import annotations

import ast
from typing import cast

from dynlint.infer.domain.values import Function, Tensor, Trait, Unknown, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.module import Module
from dynlint.semantic.spelling import imports_in, spelled, true_name
from dynlint.semantic.syntax import FunctionNode
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names, return_kinds

OF_PLAIN_DATA = frozenset([*dir(list), *dir(dict), *dir(str)])
"""Attributes that don't show a tensor, even if tensors have them too."""
_ALSO_OF_OTHERS = OF_PLAIN_DATA | {"size", "type", "indices"}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_TYPE_TESTS = frozenset({"isinstance", "is_tensor", "hasattr", "type"})
_TAKES_NUMBERS = frozenset({"tensor", "as_tensor", "asarray", "cat", "stack", "concat", "einsum"})
_KINDS_OF_TENSOR_OPS = frozenset({"same", "promote", "count", "tensors", "pair"})


def tensor_uses(module: Module, function: FunctionNode) -> dict[str, ast.AST]:
    """For each name that is used as a tensor before it is rebound, the first such use."""
    key = ("tensor uses", function)
    if key not in module.facts:
        module.facts[key] = _scan(module, function)
    return cast("dict[str, ast.AST]", module.facts[key])


def _arithmetic_on_input(module: Module, function: FunctionNode, name: str) -> ast.AST | None:
    """Where a root's input is used as a number, if it has a tensor's customary name."""
    if name not in names("input-names"):
        return None
    found = None
    for node in walk(function):
        match node:
            case ast.Call(args=[ast.Name(id=tested), *_]) if tested == name:
                if true_name(module, node.func) in _TYPE_TESTS:
                    return None
            case ast.BinOp(ast.Name(id=used), _, ast.Constant(int() | float())) | ast.Compare(
                ast.Name(id=used), [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]
            ) if used == name:
                found = found or node
    return found


def _scan(module: Module, function: FunctionNode) -> dict[str, ast.AST]:
    uses: list[tuple[ast.Name, ast.AST]] = []
    rebound: dict[str, int] = {}
    tested: set[str] = set()
    indexed: set[str] = set()
    compared: list[tuple[ast.Name, ast.AST]] = []
    attributes = names("tensor-attributes")
    nodes = walk(function)
    local = imports_in(nodes)
    for node in nodes:
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Store:
                rebound[node.id] = min(node.lineno, rebound.get(node.id, node.lineno))
        elif type(node) is ast.Attribute:
            if type(node.value) is ast.Name and node.attr in attributes:
                uses.append((node.value, node))
        elif type(node) is ast.Call:
            if node.args and type(first := node.args[0]) is ast.Name:
                if true_name(module, node.func) in _TYPE_TESTS:
                    tested.add(first.id)
                elif _takes_a_tensor(spelled(module, node.func, local)):
                    uses.append((first, node))
        elif type(node) is ast.Subscript and type(node.value) is ast.Name:
            indexed.add(node.value.id)
        elif type(node) is ast.Compare and type(node.left) is ast.Name:
            is_ordering = isinstance(node.ops[0], _ORDERINGS)
            if is_ordering and type(node.comparators[0]) is ast.Constant:
                compared.append((node.left, node))
    # A number can't be indexed, and a list can't be ordered against a number.
    uses += [(name, use) for name, use in compared if name.id in indexed]
    found: dict[str, ast.AST] = {}
    for name, use in sorted(uses, key=lambda pair: (pair[0].lineno, pair[0].col_offset)):
        if name.id not in tested and name.lineno <= rebound.get(name.id, name.lineno):
            found.setdefault(name.id, use)
    return found


def _takes_a_tensor(callee: str) -> bool:
    namespace, _, name = callee.rpartition(".")
    if namespace not in ("torch", "torch.nn.functional") or name in _TAKES_NUMBERS:
        return False
    kinds = return_kinds()
    kind = kinds.get(callee)
    return kind is not None and (
        namespace != "torch" or kind in _KINDS_OF_TENSOR_OPS or f"Tensor.{name}" in kinds
    )


def evidence(frame: Frame, function: Function, parameter: ast.arg, is_input: bool) -> Value | None:
    name, module = parameter.arg, function.module
    if not parameter.annotation and (use := tensor_uses(module, function.node).get(name)):
        return Tensor(frame.origin(use, "it is used as one"), traits=Trait.GUESSED)
    if is_input and (use := _arithmetic_on_input(module, function.node, name)):
        why = "it is the compiled code's input, and is computed with"
        return Tensor(frame.origin(use, why), traits=Trait.GUESSED)
    return None


def shows_a_tensor(owner: Unknown, name: str) -> bool:
    """A model's input is no module or image, so more of the tensor's methods tell of it."""
    if name in names("tensor-attributes"):
        return name != "size"
    if owner.role == "input" and name in ("data", "split", "type"):
        return True
    return bool(owner.role) and f"Tensor.{name}" in return_kinds() and name not in _ALSO_OF_OTHERS
