"""Sizes that go through numpy or a tensor, only to come back as an int, stay ints."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Const, Seq, held_by
from dynlint.rewrite.kit.code import Code, call, chain
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import NATURAL, is_shape, proof
from dynlint.rewrite.proof.kinds import shows_tensor
from dynlint.source.syntax.nodes import walk

_ARRAY_MAKERS = (
    "numpy.array",
    "numpy.asarray",
    "torch.tensor",
    "torch.as_tensor",
    "torch.LongTensor",
)
_TAKE_SIZES = ("view", "reshape", "expand", "repeat", "zeros", "ones", "empty", "new_zeros")
_MESSAGE = "keep the sizes as Python ints"


def build(site: Site) -> Fix:
    node = site.node
    called = operation(site, node)
    if called.name in _TAKE_SIZES:
        sizes = [item for size in called.operands for item in getattr(size, "elts", [size])]
        edits = [site.replace(size, _product(site, size)) for size in sizes if _factors(site, size)]
        require(edits)
        return site.fix(_MESSAGE, *edits)
    if called.name in ("item", "tolist"):
        inner = called.subject or refuse()
    else:
        require(site.callee(node) in ("builtins.int", "builtins.float"))
        inner = node.args[0] if isinstance(node, ast.Call) and len(node.args) == 1 else refuse()
    # `float` stays, around the int that its argument becomes.
    whole = inner if site.callee(node) == "builtins.float" else node
    if factors := _factors(site, inner):
        if called.name and site.callee(site.parent(node)) != "builtins.int":
            site.assume(f"{site.quote(factors)} is not empty, where the product was the float 1.0")
        return site.fix(_MESSAGE, site.replace(whole, _product(site, inner)))
    match inner:
        case ast.Call(args=bounds, keywords=[]) if site.callee(inner) == "torch.arange":
            require(called.name == "tolist" and all(proof(site, bound) for bound in bounds))
            require(site.has_builtins("list", "range"))
            listed = call("list", call("range", *map(site.code, bounds)))
            return site.fix(_MESSAGE, site.replace(node, listed))
        case ast.Call(args=[size], keywords=[]) if site.callee(inner) == "numpy.sqrt":
            require(proof(site, size) >= NATURAL)
            root = call(site.spell("math.sqrt"), site.code(size))
            return site.fix(_MESSAGE, site.replace(inner, root))
        case ast.Subscript(value=array, slice=index) if proof(site, index):
            sizes_given = _contents(site, array)
            require(sizes_given and is_shape(site, sizes_given))
            item = f"{site.code(sizes_given or refuse()).atom}[{site.code(index).text}]"
            return site.fix(_MESSAGE, site.replace(whole, Code(item)))
    given = _contents(site, inner) or refuse()
    if proof(site, given) >= NATURAL and site.callee(inner) != "torch.LongTensor":
        return site.fix(_MESSAGE, site.replace(whole, site.code(given)))
    require(called.name == "tolist" and is_shape(site, given) and site.has_builtins("list"))
    return site.fix(_MESSAGE, site.replace(node, call("list", site.code(given))))


def _contents(site: Site, node: ast.expr) -> ast.expr | None:
    """What an array or a tensor is made from."""
    if isinstance(node, ast.Call) and site.callee(node) in _ARRAY_MAKERS and not node.keywords:
        return node.args[0] if len(node.args) == 1 else None
    return None


def _factors(site: Site, node: ast.expr) -> ast.expr | None:
    """The `sizes` of `np.prod(sizes)`, `torch.tensor(sizes).prod()` and the like."""
    if isinstance(node, ast.Call) and site.callee(node) == "numpy.prod":
        if len(node.args) == 1 and not node.keywords:
            return _contents(site, node.args[0]) or node.args[0]
        return None
    called = operation(site, node)
    return _contents(site, called.subject) if called.name == "prod" and called.subject else None


def _product(site: Site, node: ast.expr) -> Code:
    factors = _factors(site, node) or refuse()
    match factors:
        case (
            ast.Attribute(value=owner, attr="shape")
            | ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[])
        ) if is_shape(site, factors) and shows_tensor(site, owner):
            return site.code(owner).dot("numel()")
        case ast.Tuple(elts=[_, *_] as items) | ast.List(elts=[_, *_] as items):
            if is_shape(site, factors):
                return chain("*", [site.code(each) for each in items])
    if not any(site.callee(each).startswith("numpy.") for each in walk(node)):
        site.changes("TorchScript can't compile `math.prod`")
    if not is_shape(site, factors):
        sizes = site.value(factors)
        require(isinstance(sizes, Seq))
        for size in held_by(sizes):
            kind = (
                type(size.value).__name__ if isinstance(size, Const) else getattr(size, "type", "")
            )
            require(kind == "int")
        site.assume(f"{site.quote(factors)} is a flat sequence of ints")
    return call(site.spell("math.prod"), site.code(factors))
