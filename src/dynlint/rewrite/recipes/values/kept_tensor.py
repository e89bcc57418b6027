"""A number that is read from a tensor only to be used on tensors stays a tensor."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import Refused, refuse, require
from dynlint.rewrite.kit.site import Plan, Site
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.idle import Past
from dynlint.rewrite.proof.numbers import feeds_tensors, plan_for_tensor
from dynlint.rewrite.proof.operations import words
from dynlint.rewrite.proof.shapes import roots

_CASTS = {"builtins.float": "float", "builtins.int": "int", "builtins.bool": "bool"}
_ODD_WIDTHS = words("byte char short uint8 int8 int16 ByteTensor double float64 DoubleTensor")
_CAST_METHODS = {"float": "float()", "int": "long()", "bool": "bool()"}


def build(site: Site) -> Fix:
    node, name = site.node, site.callee(site.node)
    called = operation(site, node)
    if called.name in ("item", "tolist"):
        subject = called.subject or refuse()
    else:
        require(name in _CASTS or name.removeprefix("math.") in library.MATH_METHODS)
        subject = node.args[0] if isinstance(node, ast.Call) and len(node.args) == 1 else refuse()
    dtype = (site.tensor(subject) or refuse()).dtype
    require(not has_odd_width(site, subject))
    wanted = _CASTS.get(name, dtype)
    code = detached(
        site, subject, dtype, is_copied=name.startswith("math.") or wanted != dtype != ""
    )
    if called.name == "tolist":
        require(
            dtype != "bool" and all(feeds_tensors(site, each, dtype) for each in _unpacked(site))
        )
        code = code.dot("unbind()")
        plan: Plan = {}
    else:
        try:
            plan = plan_for_tensor(site, node, "float" if name.startswith("math.") else wanted)
        except Refused:
            require(called.name == "item" and not dtype)
            plan, wanted = plan_for_tensor(site, node, "int"), "int"
            require(not plan)  # It reaches an index with no cast, so it can be no float.
            code = detached(site, subject, wanted, is_copied=False)
            site.assume(f"{site.quote(subject)} holds an int")
        code = code.dot("reshape(())") if roots(site, subject) else code
        if name.startswith("math."):
            site.changes("a value outside the function's domain gives NaN or inf, not an error")
            code = code.dot(f"{name.removeprefix('math.')}()")
        elif wanted == "float" and not dtype:
            site.assume(f"{site.quote(subject)} is a float tensor")
        elif wanted != dtype:
            if name == "builtins.int" and dtype != "bool":
                site.assume(f"{site.quote(subject)} is finite, as `int` no longer checks")
            code = code.dot(_CAST_METHODS[wanted])
    site.assume(
        f"{site.quote(subject)} is on the device of the tensors that it meets, "
        "and its dtype suits arithmetic that Python did in 64 bits"
    )
    plan[node] = lambda _: code
    return site.fix("keep it a tensor", *site.carry_out(plan))


def has_odd_width(site: Site, subject: ast.expr) -> bool:
    """A narrow int wraps around where a number grew, and a 0-d double widens what it meets."""
    if (
        operation(site, subject).name == "sum"
        and getattr(site.tensor(subject), "dtype", "") == "int"
    ):
        return False  # A sum of any ints has 64 bits.
    steps = Past(site, [subject], everything=True).steps
    return any(
        getattr(part, "attr", "") in _ODD_WIDTHS
        for step, _ in steps
        for part in (step, getattr(step, "func", step))
    )


def detached(site: Site, subject: ast.expr, dtype: str, is_copied: bool) -> Code:
    """Like the number, it carries no gradient and later writes to the tensor don't reach it."""
    code = site.code(subject)
    if dtype not in ("int", "bool") and operation(site, subject).name != "detach":
        code = code.dot("detach()")
    return code if is_copied or is_new(site, subject) else code.dot("clone()")


def _unpacked(site: Site) -> list[ast.expr]:
    match site.parent(site.node):
        case ast.Assign(targets=[ast.Tuple(elts=names)]) if all(
            isinstance(n, ast.Name) for n in names
        ):
            return names
    assert isinstance(site.node, ast.expr)
    item = _target_of(site, site.node)
    return [item] if isinstance(item, ast.Name) else refuse()


def _target_of(site: Site, items: ast.expr) -> ast.expr:
    """What a `for` loop assigns each item to, perhaps through `enumerate` or `zip`."""
    match user := site.parent(items):
        case ast.For(target=target):
            return target
        case ast.Call(args=given) if items in given:
            callee, place = site.callee(user), given.index(items)
            require(callee == "builtins.zip" or (callee, place) == ("builtins.enumerate", 0))
            parts = getattr(_target_of(site, user), "elts", [])
            require(not any(isinstance(each, ast.Starred) for each in [*given, *parts]))
            is_zip = callee == "builtins.zip"
            require(len(parts) == (len(given) if is_zip else 2))
            found: ast.expr = parts[place if is_zip else 1]
            return found
    refuse()
