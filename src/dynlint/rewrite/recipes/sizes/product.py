"""Sizes that go through numpy or a tensor, only to come back as an int, stay ints."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Const, Seq, held_by
from dynlint.rewrite.kit.code import ATOM, Code, call
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import NATURAL, is_shape, proof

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
        products = [(size, _factors(site, size)) for size in sizes]
        edits = [site.replace(size, _product(site, each)) for size, each in products if each]
        require(edits)
        return site.fix(_MESSAGE, *edits)
    if called.name in ("item", "tolist"):
        inner = called.subject or refuse()
    else:
        require(site.callee(node) == "builtins.int")
        inner = node.args[0] if isinstance(node, ast.Call) and len(node.args) == 1 else refuse()
    if factors := _factors(site, inner):
        if called.name and site.callee(site.parent(node)) != "builtins.int":
            site.assume(f"{site.quote(factors)} is not empty, where the product was the float 1.0")
        return site.fix(_MESSAGE, site.replace(node, _product(site, factors)))
    match inner:
        case ast.Call(args=bounds, keywords=[]) if site.callee(inner) == "torch.arange":
            require(called.name == "tolist" and all(proof(site, bound) for bound in bounds))
            require(all(site.meaning(ast.Name(name)) for name in ("list", "range")))
            listed = call("list", call("range", *map(site.code, bounds)))
            return site.fix(_MESSAGE, site.replace(node, listed))
        case ast.Call(args=[size], keywords=[]) if site.callee(inner) == "numpy.sqrt":
            require(proof(site, size) >= NATURAL)
            root = call(site.spell("math.sqrt"), site.code(size))
            return site.fix(_MESSAGE, site.replace(inner, root))
        case ast.Subscript(value=array, slice=index) if proof(site, index):
            sizes_given = _contents(site, array)
            require(sizes_given and is_shape(site, sizes_given))
            item = f"{site.code(sizes_given or refuse()).at(ATOM)}[{site.code(index).text}]"
            return site.fix(_MESSAGE, site.replace(node, Code(item)))
    shape = _contents(site, inner)
    require(called.name == "tolist" and shape and is_shape(site, shape))
    require(site.meaning(ast.Name("list")) == "builtins.list")
    return site.fix(_MESSAGE, site.replace(node, call("list", site.code(shape or refuse()))))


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


def _product(site: Site, factors: ast.expr) -> Code:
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
