"""Whether an input with no annotation is one of the tensors that `--dynamic-axes` speaks of."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Function
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.usage import OF_PLAIN_DATA
from dynlint.semantic.spelling import spelled
from dynlint.source.syntax.nodes import children, walk
from dynlint.torchdb.tables import return_kinds

_MAX_DEPTH = 2
_TAKE_COLLECTIONS = ("len", "zip", "enumerate", "reversed", "list", "tuple", "sum", "map")
_TAKE_LISTS = ("cat", "concat", "concatenate", "stack", "hstack", "vstack")


def is_a_tensor(frame: Frame, function: Function | None, name: str, is_first: bool) -> bool:
    """Any use as a tensor decides it. Failing that, the first is one unless used otherwise."""
    if function is None:
        return is_first
    uses = _uses(frame, function, name, 0)
    return "tensor" in uses or {"number", "other"} <= uses or (is_first and "other" not in uses)


def _uses(frame: Frame, function: Function, name: str, depth: int) -> set[str]:
    """Each is "tensor", "number" (or tensor), "other" or "". A helper's count if they decide."""
    nodes = walk(function.node)
    rebound = [n for n in nodes if _is_name(n, name) and type(getattr(n, "ctx", 0)) is ast.Store]
    last_row = min((getattr(each, "lineno", 0) for each in rebound), default=1 << 30)
    parents = {child: node for node in nodes for child in children(node)}
    reads = [
        node
        for node in nodes
        if _is_name(node, name) and node not in rebound and getattr(node, "lineno", 0) <= last_row
    ]
    uses = {_use(function, node, parents) for node in reads}
    for node in reads if depth < _MAX_DEPTH and "tensor" not in uses else ():
        if passed := _passed_to(frame, function, node, parents[node]):
            uses |= _uses(frame, *passed, depth + 1) & {"tensor"}
    return uses


def _passed_to(
    frame: Frame, function: Function, node: ast.AST, call: ast.AST
) -> tuple[Function, str] | None:
    """The project's own function or method that it is an argument of, and the parameter."""
    if type(call) is not ast.Call or node not in call.args or ast.Starred in map(type, call.args):
        return None
    place, callee = [*map(id, call.args)].index(id(node)), None
    match call.func:
        case ast.Name(id=name):
            callee = names.global_value(frame, function.module, name)
        case ast.Attribute(value=ast.Name(id="self"), attr=name) if function.owner:
            callee, place = members.member(frame, function.owner.mro, name), place + 1
    if type(callee) is not Function or place >= len(callee.node.args.args):
        return None
    return callee, callee.node.args.args[place].arg


def _is_name(node: ast.AST, name: str) -> bool:
    return type(node) is ast.Name and node.id == name


def _use(function: Function, node: ast.AST, parents: dict[ast.AST, ast.AST]) -> str:
    match parent := parents[node]:
        case ast.Attribute(attr=attr):
            is_tensors = any(f"Tensor.{p}{attr}" in return_kinds() for p in ("", "attributes."))
            is_plain = attr in OF_PLAIN_DATA and attr != "split"  # no model is given a string
            return "tensor" if is_tensors and not is_plain else "other"
        case ast.Subscript(value=value, slice=index) if value is node:
            return "tensor" if isinstance(index, ast.Tuple) else "other"
        case ast.BinOp(op=ast.MatMult()):
            return "tensor"
        case ast.BinOp(op=ast.Div() | ast.Sub() | ast.Pow()) if _is_the_first(function, node):
            return "tensor"
        case ast.BinOp(left=ast.Name(), right=ast.Name()) | ast.AugAssign():
            return "tensor" if _meets_the_first(function, parent) else ""
        case ast.BinOp(op=ast.Div() | ast.Sub() | ast.Pow()):
            return "number"
        case ast.Call():
            return _as_argument(function, node, parent)
        case ast.List() | ast.Tuple() if isinstance(call := parents[parent], ast.Call):
            return "tensor" if getattr(call.func, "attr", "") in _TAKE_LISTS else ""
        case ast.For() | ast.comprehension() | ast.Starred() | ast.keyword(arg=None):
            return "other"
        case ast.Assign(targets=[ast.Tuple() | ast.List()]):
            return "other"
    return ""


def _is_the_first(function: Function, node: ast.AST) -> bool:
    """Of a `forward`. A helper's first parameter may as well be a number."""
    is_root = function.name.rpartition(".")[2] in ("forward", "__call__")
    return is_root and any(_is_name(node, each.arg) for each in function.node.args.args[1:2])


def _meets_the_first(function: Function, operation: ast.AST) -> bool:
    """As in `output - target`. A product may as well be with a number."""
    is_sum = isinstance(getattr(operation, "op", None), (ast.Add, ast.Sub))
    return is_sum and any(_is_the_first(function, each) for each in children(operation))


def _as_argument(function: Function, node: ast.AST, call: ast.Call) -> str:
    callee = spelled(function.module, call.func)
    short = callee.rpartition(".")[2]
    if call.func is node or callee.removeprefix("builtins.") in _TAKE_COLLECTIONS:
        return "other"
    if callee.startswith("torch.") and callee in return_kinds():
        if short in _TAKE_LISTS:
            return "other"
        is_operated_on = f"Tensor.{short}" in return_kinds() or callee.startswith("torch.nn.")
        is_second = short.endswith(("loss", "entropy", "mm", "matmul")) and node in call.args[:2]
        return "tensor" if is_second or (is_operated_on and node is call.args[0]) else ""
    match call.func:
        case ast.Attribute(value=ast.Name(id="self")) if node is call.args[0]:
            return "tensor"
    return ""
