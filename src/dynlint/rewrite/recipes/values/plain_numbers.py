"""Python numbers that go through numpy, which Dynamo takes for tensors, stay Python numbers."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context, Plan
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.facts import (
    Seq,
    Unknown,
    held_by,
    options_of,
    tensor_in,
)
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import iterated_by
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.numbers import reads_after

_FUNCTIONS = {f"numpy.{name}": f"math.{name}" for name in library.MATH_METHODS | {"floor", "ceil"}}
_ROUNDINGS = ("numpy.floor", "numpy.ceil")
_MESSAGE = "compute with Python's own numbers"


def build(context: Context) -> Fix:
    if context.callee(context.node) == "numpy.unique":
        return _distinct(context)
    match context.node:
        case ast.Call(args=[given]) if context.callee(context.node) in (
            "builtins.int",
            "builtins.float",
        ):
            pass
        case _:
            refuse()
    plan: Plan = {}
    require(_is_plain(context, given, plan) and plan)
    if context.callee(context.node) == "builtins.int" and context.callee(given) in _ROUNDINGS:
        plan[context.node] = lambda code: code(given)  # `math` gives an int already.
    context.changes("a value outside a function's domain is now an error, and no NaN or inf")
    context.assume("those numbers are Python's, or 64 bits wide")
    return context.fix(_MESSAGE, *context.carry_out(plan))


def _is_plain(context: Context, node: ast.expr, plan: Plan) -> bool:
    match node:
        case ast.Call(args=[given], keywords=[]) if name := _FUNCTIONS.get(context.callee(node)):
            spelt = Code(context.spell(name))
            plan[node.func] = lambda _: spelt
            return _is_plain(context, given, plan)
        case ast.BinOp(left=left, right=right):
            return _is_plain(context, left, plan) and _is_plain(context, right, plan)
    settings = settings_in(context, node)
    for setting in settings or ():
        context.assume(f"{context.quote(setting)} is a number")
    return settings is not None


def _distinct(context: Context) -> Fix:
    """`np.unique(axes)` that is only looped over."""
    node = context.node
    assert isinstance(node, ast.Call)
    require(len(node.args) == 1 and not node.keywords and context.has_builtins("sorted", "set"))
    whole, user = node, user_of(context, node)
    name, given, keywords = operation(context, user)
    if (
        name == "astype"
        and not keywords
        and [context.meaning(n) for n in given[1:]] == ["builtins.int"]
    ):
        assert isinstance(user, ast.Call)
        whole = user
    items = context.value(node.args[0])
    require(all(isinstance(each, Seq | Unknown) for each in options_of(items)))
    require(not any(tensor_in(each) for each in held_by(items)))
    is_seen = any(isinstance(each, Seq) for each in options_of(items))
    (context.assume if is_seen or whole is not node else context.doubt)(
        f"{context.quote(node.args[0])} is a flat sequence of ints"
    )
    reads = reads_after(context, whole)
    for use in [whole] if reads is None else reads:
        outer = context.parent(use)
        is_sorted = context.callee(outer) in ("builtins.sorted", "builtins.reversed")
        require(iterated_by(context.parent(outer) if is_sorted else outer) in (use, outer))
    context.changes("its items are now Python ints")
    return context.fix(
        _MESSAGE, context.replace(whole, call("sorted", call("set", context.code(node.args[0]))))
    )
