"""Elementwise numpy between `t.numpy()` and `torch.from_numpy` is done by torch."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context, Plan
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import is_number
from dynlint.rewrite.proof.numbers import reads_after

_FUNCTIONS = {
    f"numpy.{name}": name
    for name in library.MATH_METHODS | library.words("abs floor ceil square expm1 clip")
}
_FUNCTIONS |= {f"numpy.arc{name}": f"a{name}" for name in ("sin", "cos", "tan")}
_FUNCTIONS |= {
    f"scipy.special.{name}": f"special.{name}"
    for name in library.words("erf erfc erfinv expit gammaln digamma i0")
}
_MOST_STEPS = 12


def build(context: Context) -> Fix:
    back = _way_back(context, context.node)
    plan: Plan = {}
    seen: set[ast.AST] = set()
    require(
        _translate(context, back.args[0], plan, seen)
        and back.args[0] not in _sources(context, plan)
    )
    for node in [*seen]:
        require(set(reads_after(context, node) or ()) <= seen)
    plan[back] = lambda code: code(back.args[0])
    context.changes("torch now does the arithmetic, which can change the last digits")
    return context.fix("stay in torch", *context.carry_out(plan))


def _sources(context: Context, plan: Plan) -> list[ast.AST]:
    return [node for node in plan if operation(context, node).name == "numpy"]


def _way_back(context: Context, node: ast.AST) -> ast.Call:
    for _ in range(_MOST_STEPS):
        reads = reads_after(context, node)
        node = user_of(context, node) if reads is None else next(iter(reads), None) or refuse()
        require(isinstance(node, ast.expr))
        if isinstance(node, ast.Call) and context.callee(node) == "torch.from_numpy" and node.args:
            return node
    refuse()


def _translate(context: Context, node: ast.expr, plan: Plan, seen: set[ast.AST]) -> bool:
    """Whether an expression is an array, and not a number. Refuses anything else."""
    if is_number(context, node):
        return False
    seen.add(node)
    require(len(seen) < 8 * _MOST_STEPS)
    called = operation(context, node)
    if called.name == "numpy" and (tensor := called.subject):
        dtype = (context.tensor(tensor) or refuse()).dtype
        require(dtype in ("float", ""))
        context.assume(f"{context.quote(tensor)} is float32 or float64")
        plan[node] = lambda code: code(tensor)
        return True
    match node:
        case ast.Name():
            parts = [context.scope.definition(node) or refuse()]
        case ast.BinOp(
            left=left, op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow(), right=right
        ):
            parts = [left, right]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            parts = [operand]
        case ast.Call(args=[first, *rest], keywords=[]) if name := _FUNCTIONS.get(
            context.callee(node)
        ):
            require(
                len(rest) == 2 * (name == "clip") and all(is_number(context, each) for each in rest)
            )
            require(_translate(context, first, plan, seen))
            spelt = Code(context.spell(f"torch.{name}"))
            plan[node.func] = lambda _: spelt
            return True
        case _:
            refuse()
    arrays = [part for part in parts if _translate(context, part, plan, seen)]
    return bool(arrays)
