"""Python numbers that go through numpy, which Dynamo takes for tensors, stay Python numbers."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import (
    Seq,
    Unknown,
    held_by,
    options_of,
    tensor_in,
)
from dynlint.rewrite.kit.code import Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Plan, Site
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.numbers import reads_after

_FUNCTIONS = {f"numpy.{name}": f"math.{name}" for name in library.MATH_METHODS | {"floor", "ceil"}}
_MESSAGE = "compute with Python's own numbers"


def build(site: Site) -> Fix:
    if site.callee(site.node) == "numpy.unique":
        return _distinct(site)
    match site.node:
        case ast.Call(args=[given]) if site.callee(site.node) in ("builtins.int", "builtins.float"):
            pass
        case _:
            refuse()
    plan: Plan = {}
    require(_is_plain(site, given, plan) and plan)
    site.changes("a value outside a function's domain is now an error, and no NaN or inf")
    site.assume("those numbers are Python's, or 64 bits wide")
    return site.fix(_MESSAGE, *site.carry_out(plan))


def _is_plain(site: Site, node: ast.expr, plan: Plan) -> bool:
    match node:
        case ast.Call(args=[given], keywords=[]) if name := _FUNCTIONS.get(site.callee(node)):
            spelt = Code(site.spell(name))
            plan[node.func] = lambda _: spelt
            return _is_plain(site, given, plan)
        case ast.BinOp(left=left, right=right):
            return _is_plain(site, left, plan) and _is_plain(site, right, plan)
    settings = settings_in(site, node)
    for setting in settings or ():
        site.assume(f"{site.quote(setting)} is a number")
    return settings is not None


def _distinct(site: Site) -> Fix:
    """`np.unique(axes)` that is only looped over."""
    node = site.node
    assert isinstance(node, ast.Call)
    require(len(node.args) == 1 and not node.keywords and site.has_builtins("sorted", "set"))
    whole, user = node, user_of(site, node)
    name, given, keywords = operation(site, user)
    if (
        name == "astype"
        and not keywords
        and [site.meaning(n) for n in given[1:]] == ["builtins.int"]
    ):
        assert isinstance(user, ast.Call)
        whole = user
    items = site.value(node.args[0])
    require(all(isinstance(each, Seq | Unknown) for each in options_of(items)))
    require(not any(tensor_in(each) for each in held_by(items)))
    is_seen = any(isinstance(each, Seq) for each in options_of(items))
    (site.assume if is_seen or whole is not node else site.doubt)(
        f"{site.quote(node.args[0])} is a flat sequence of ints"
    )
    reads = reads_after(site, whole)
    for use in [whole] if reads is None else reads:
        outer = site.parent(use)
        is_sorted = site.callee(outer) in ("builtins.sorted", "builtins.reversed")
        require(getattr(site.parent(outer) if is_sorted else outer, "iter", None) in (use, outer))
    site.changes("its items are now Python ints")
    return site.fix(
        _MESSAGE, site.replace(whole, call("sorted", call("set", site.code(node.args[0]))))
    )
