"""A number that is read from a tensor only to be used on tensors stays a tensor."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Plan, Site
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.numbers import feeds_tensors, plan_for_tensor
from dynlint.rewrite.proof.shapes import roots

_CASTS = {"builtins.float": "float", "builtins.int": "int", "builtins.bool": "bool"}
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
    wanted = _CASTS.get(name, dtype)
    code = _detached(
        site, subject, dtype, is_copied=name.startswith("math.") or wanted != dtype != ""
    )
    if called.name == "tolist":
        require(dtype != "bool" and all(feeds_tensors(site, each) for each in _unpacked(site)))
        code = code.dot("unbind()")
        plan: Plan = {}
    else:
        plan = plan_for_tensor(site, node, "float" if name.startswith("math.") else wanted)
        code = code.dot("reshape(())") if roots(site, subject) else code
        if name.startswith("math."):
            site.changes("a value outside the function's domain gives NaN or inf, not an error")
            code = code.dot(f"{name.removeprefix('math.')}()")
        elif wanted == "float" and not dtype:
            site.assume(f"{site.quote(subject)} is a float tensor")
        elif wanted != dtype:
            if wanted == "int" and dtype != "bool":
                site.assume(f"{site.quote(subject)} is finite, as `int` no longer checks")
            code = code.dot(_CAST_METHODS[wanted])
    site.assume(
        f"{site.quote(subject)} is on the device of the tensors that it meets, "
        "and its dtype suits arithmetic that Python did in 64 bits"
    )
    plan[node] = lambda _: code
    return site.fix("keep it a tensor", *site.carry_out(plan))


def _detached(site: Site, subject: ast.expr, dtype: str, is_copied: bool) -> Code:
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
    refuse()
