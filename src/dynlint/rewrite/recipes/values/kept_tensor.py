"""A number that is read from a tensor only to be used on tensors stays a tensor."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.context import Context, Plan
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.facts import NumberType
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import attribute_of, function_of, items_of
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.aliasing import is_new, writes_to
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.library import words
from dynlint.rewrite.proof.numbers import feeds_tensors, plan_for_tensor
from dynlint.rewrite.proof.shapes import shape_sources
from dynlint.rewrite.proof.untaken import BackwardSlice

_CASTS: dict[str, NumberType] = {
    "builtins.float": "float",
    "builtins.int": "int",
    "builtins.bool": "bool",
}
_ODD_WIDTHS = words("byte char short uint8 int8 int16 ByteTensor double float64 DoubleTensor")
_CAST_METHODS = {"float": "float()", "int": "long()", "bool": "bool()"}


def build(context: Context) -> Fix:
    node, name = context.node, context.callee(context.node)
    called = operation(context, node)
    if called.name in ("item", "tolist"):
        subject = called.subject or refuse()
    else:
        require(name in _CASTS or name.removeprefix("math.") in library.MATH_METHODS)
        subject = node.args[0] if isinstance(node, ast.Call) and len(node.args) == 1 else refuse()
    dtype = context.dtype(subject)
    require(context.tensor(subject) and not has_odd_width(context, subject))
    wanted = _CASTS.get(name, dtype)
    code = detached(
        context, subject, dtype, is_copied=name.startswith("math.") or wanted != dtype != ""
    )
    if called.name == "tolist":
        require(
            dtype != "bool"
            and all(feeds_tensors(context, each, dtype) for each in _unpacked(context))
        )
        code = code.dot("unbind()")
        plan: Plan = {}
    else:
        plan = plan_for_tensor(context, node, "float" if name.startswith("math.") else wanted)
        code = (
            code.dot("reshape(())")
            if shape_sources(context, subject) and context.rank(subject) != 0
            else code
        )
        if name.startswith("math."):
            context.changes("a value outside the function's domain gives NaN or inf, not an error")
            code = code.dot(f"{name.removeprefix('math.')}()")
        elif wanted == "float" and not dtype:
            context.assume(f"{context.quote(subject)} is a float tensor")
        elif wanted != dtype:
            if name == "builtins.int" and dtype != "bool":
                context.assume(f"{context.quote(subject)} is finite, as `int` no longer checks")
            code = code.dot(_CAST_METHODS[wanted])
    context.assume(
        f"{context.quote(subject)} is on the device of the tensors that it meets, "
        "and its dtype suits arithmetic that Python did in 64 bits"
    )
    plan[node] = lambda _: code
    return context.fix("keep it a tensor", *context.carry_out(plan))


def has_odd_width(context: Context, subject: ast.expr) -> bool:
    """A narrow int wraps around where a number grew, and a 0-d double widens what it meets."""
    if operation(context, subject).name == "sum" and context.dtype(subject) == "int":
        return False  # A sum of any ints has 64 bits.
    steps = BackwardSlice(context, [subject], everything=True).steps
    return any(
        attribute_of(part) in _ODD_WIDTHS
        for step, _ in steps
        for part in (step, (function_of(step) or step))
    )


def detached(context: Context, subject: ast.expr, dtype: NumberType, is_copied: bool) -> Code:
    """The tensor, which like the number has no gradient and doesn't follow later writes."""
    code = context.code(subject)
    if dtype not in ("int", "bool") and operation(context, subject).name != "detach":
        code = code.dot("detach()")
    # Inductor may compute it again for the backward pass, from state that has changed by then.
    past = BackwardSlice(context, [subject], everything=True)
    for held in (*past.state.values(), *past.inputs.values()):
        is_state = isinstance(held, ast.Attribute) and context.tensor(held)
        if is_state and changes_of(context.module, attribute_of(held)).in_place:
            context.doubt(f"no gradient needs it once {context.quote(held)} has been updated")
    made = context.scope.definition(subject) if isinstance(subject, ast.Name) else None
    is_own = made and is_new(context, made) and not writes_to(context, subject)
    return code if is_copied or is_own or is_new(context, subject) else code.dot("clone()")


def _unpacked(context: Context) -> list[ast.expr]:
    match context.parent(context.node):
        case ast.Assign(targets=[ast.Tuple(elts=names)]) if all(
            isinstance(n, ast.Name) for n in names
        ):
            return names
    assert isinstance(context.node, ast.expr)
    item = _target_of(context, context.node)
    return [item] if isinstance(item, ast.Name) else refuse()


def _target_of(context: Context, items: ast.expr) -> ast.expr:
    """What a `for` loop assigns each item to, perhaps through `enumerate` or `zip`."""
    match user := context.parent(items):
        case ast.For(target=target):
            return target
        case ast.Call(args=given) if items in given:
            callee, place = context.callee(user), given.index(items)
            require(callee == "builtins.zip" or (callee, place) == ("builtins.enumerate", 0))
            parts = items_of(_target_of(context, user))
            require(not any(isinstance(each, ast.Starred) for each in [*given, *parts]))
            is_zip = callee == "builtins.zip"
            require(len(parts) == (len(given) if is_zip else 2))
            return parts[place if is_zip else 1]
    refuse()
