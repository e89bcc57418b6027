"""Shows that tensors have one shape, by tracing them through elementwise operations."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from dynlint.infer.domain.values import UNKNOWN
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import Operation, operation
from dynlint.source.syntax.nodes import walk

Roots = dict[Hashable, ast.AST]
"""The tensors whose broadcast shape a value has. None, for a number or a 0-d tensor."""

_MOST_STEPS = 6


def is_number(site: Site, node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=int() | float()):
            return True
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return is_number(site, operand)
        case ast.BinOp(left=left, right=right) if not site.number_type(node):
            return is_number(site, left) and is_number(site, right)
        case ast.Attribute(value=ast.Call() as limits):
            return site.callee(limits) in ("torch.finfo", "torch.iinfo")
        case ast.Attribute() if site.meaning(node) in ("math.inf", "torch.inf", "math.pi"):
            return True
    return bool(site.number_type(node))


def roots(site: Site, node: ast.AST, steps: int = _MOST_STEPS) -> Roots:
    if is_number(site, node):
        return {}
    if isinstance(node, ast.Name) and steps and (given := site.scope.definition(node)):
        return roots(site, given, steps - 1)
    if (parts := operands(site, node)) is not None:
        found = {k: root for part in parts for k, root in roots(site, part, steps).items()}
        # A reduction that keeps its dimensions broadcasts back to what it reduced.
        return {k: v for k, v in found.items() if not (isinstance(k, frozenset) and k <= {*found})}
    called = operation(site, node)
    if called.name in ops.REDUCTIONS:
        if _reduces_all(called):
            return {}
        if any(
            k.arg == "keepdim" and getattr(k.value, "value", 0) is True for k in called.keywords
        ):
            return {frozenset(roots(site, called.operands[0], steps)): node}
    if called.name == "reshape" and [ast.unparse(size) for size in called.operands[1:]] == ["()"]:
        return {}
    tensor = site.tensor(node)
    if tensor and tensor.rank == 0 and not isinstance(node, ast.Name):
        return {}
    return {identity(site, node): node}


def operands(site: Site, node: ast.AST) -> list[ast.expr] | None:
    """What an elementwise expression broadcasts together; None for any other expression."""
    match node:
        case ast.BinOp(left=left, op=op, right=right) if not isinstance(op, ast.MatMult):
            return [left, right]
        case ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=operand):
            return [operand]
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            return (
                None if isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot) else [left, right]
            )
    called = operation(site, node)
    if called.name not in ops.ELEMENTWISE or any(k.arg == "dtype" for k in called.keywords):
        return None
    if not called.operands or (called.name == "where" and len(called.operands) < 3):
        return None
    if called.name in ops.SETTINGS_FOLLOW:
        return [called.operands[0]]
    given = [*called.operands, *(keyword.value for keyword in called.keywords)]
    return [each for each in given if not isinstance(each, ast.Constant)]


def identity(site: Site, node: ast.AST) -> Hashable:
    """Equal for expressions that are spelt alike and read the same variables."""
    reads = [each for each in walk(node) if isinstance(each, ast.Name)]
    text = ast.unparse(node)
    return (text, *[site.scope.version(read.id, read) for read in reads])


def same_shape(site: Site, first: ast.AST, second: ast.AST) -> bool:
    return roots(site, first).keys() == roots(site, second).keys()


def held_by(site: Site, name: str, statement: ast.stmt) -> ast.expr | None:
    """An expression of the function that has the value which `name` has before `statement`."""
    version = site.scope.version(name, statement)
    for read in reversed(site.scope.reads_since(name, version, statement)):
        if site.value(read) is not UNKNOWN and site.scope.version(name, read) is version:
            return read
    match version:
        case ast.Assign(targets=[ast.Name()], value=value):
            return value
    return None


def _reduces_all(called: Operation) -> bool:
    return len(called.operands) == 1 and all(
        keyword.arg in ("p", "unbiased", "correction") for keyword in called.keywords
    )
