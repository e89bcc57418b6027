"""Sizes that go through numpy or a tensor, only to come back as an int, stay ints."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.code import Code, alike, call, chain
from dynlint.rewrite.kit.facts import Seq, held_by
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import arguments_of, items_of
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import NATURAL, int_range, is_shape
from dynlint.rewrite.proof.kinds import is_certainly_tensor
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops

_ARRAY_MAKERS = (
    "numpy.array",
    "numpy.asarray",
    "torch.tensor",
    "torch.as_tensor",
)

_MESSAGE = "keep the sizes as Python ints"


def build(context: Context) -> Fix:
    node = context.node
    called = operation(context, node)
    if called.name in ops.TAKE_SIZES - {"arange"}:
        sizes = [item for size in called.operands for item in items_of(size)]
        edits = [
            context.replace(size, _product(context, size))
            for size in sizes
            if _factors(context, size)
        ]
        require(edits)
        return context.fix(_MESSAGE, *edits)
    if called.name in ("item", "tolist"):
        inner = called.subject or refuse()
    else:
        require(context.callee(node) in ("builtins.int", "builtins.float"))
        inner = node.args[0] if isinstance(node, ast.Call) and len(node.args) == 1 else refuse()
    # `float` stays, around the int that its argument becomes.
    whole = inner if context.callee(node) == "builtins.float" else node
    if factors := _factors(context, inner):
        if called.name and context.callee(context.parent(node)) != "builtins.int":
            context.assume(
                f"{context.quote(factors)} is not empty, where the product was the float 1.0"
            )
        return context.fix(_MESSAGE, context.replace(whole, _product(context, inner)))
    match inner:
        case ast.Call(args=bounds, keywords=[]) if context.callee(inner) == "torch.arange":
            require(called.name == "tolist" and all(int_range(context, bound) for bound in bounds))
            require(context.has_builtins("list", "range"))
            listed = call("list", call("range", *map(context.code, bounds)))
            return context.fix(_MESSAGE, context.replace(node, listed))
        case ast.Call(args=[size], keywords=[]) if context.callee(inner) == "numpy.sqrt":
            require(int_range(context, size) >= NATURAL)
            root = call(context.spell("math.sqrt"), context.code(size))
            return context.fix(_MESSAGE, context.replace(node if called.name else inner, root))
        case ast.Subscript(value=array, slice=index) if int_range(context, index):
            sizes_given = _contents(context, array)
            require(sizes_given and is_shape(context, sizes_given))
            item = f"{context.code(sizes_given or refuse()).atom}[{context.code(index).text}]"
            return context.fix(_MESSAGE, context.replace(whole, Code(item)))
    given = _contents(context, inner) or refuse()
    if int_range(context, given) >= NATURAL:
        match context.parent(whole):
            case ast.Assign(targets=[target]) if alike(target, given):
                return context.fix(_MESSAGE, statements.remove(context, context.statement))
        return context.fix(_MESSAGE, context.replace(whole, context.code(given)))
    require(called.name == "tolist" and is_shape(context, given) and context.has_builtins("list"))
    match context.parent(node):
        case ast.Assign(targets=[ast.Tuple()]):
            return context.fix(_MESSAGE, context.replace(node, context.code(given)))
    listed = (
        context.code(given) if isinstance(given, ast.List) else call("list", context.code(given))
    )
    return context.fix(_MESSAGE, context.replace(node, listed))


def _contents(context: Context, node: ast.expr) -> ast.expr | None:
    """What an array or a tensor is made from."""
    if context.callee(node) == "torch.LongTensor" and [*map(type, arguments_of(node))] == [
        ast.List
    ]:
        return arguments_of(node)[0]  # Given a number or a shape, it makes an empty tensor.
    if isinstance(node, ast.Call) and context.callee(node) in _ARRAY_MAKERS and not node.keywords:
        return node.args[0] if len(node.args) == 1 else None
    return None


def _factors(context: Context, node: ast.expr) -> ast.expr | None:
    """The `sizes` of `np.prod(sizes)`, `torch.tensor(sizes).prod()` and the like."""
    if isinstance(node, ast.Call) and context.callee(node) == "numpy.prod":
        if len(node.args) == 1 and not node.keywords:
            return _contents(context, node.args[0]) or node.args[0]
        return None
    called = operation(context, node)
    return _contents(context, called.subject) if called.name == "prod" and called.subject else None


def _product(context: Context, node: ast.expr) -> Code:
    factors = _factors(context, node) or refuse()
    match factors:
        case (
            ast.Attribute(value=owner, attr="shape")
            | ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[])
        ) if is_shape(context, factors) and is_certainly_tensor(context, owner):
            return context.code(owner).dot("numel()")
        case ast.Tuple(elts=[_, *_] as items) | ast.List(elts=[_, *_] as items):
            if is_shape(context, factors):
                return chain("*", [context.code(each) for each in items])
    if not any(context.callee(each).startswith("numpy.") for each in walk(node)):
        context.changes("TorchScript can't compile `math.prod`")
    if not is_shape(context, factors):
        sizes = context.value(factors)
        require(isinstance(sizes, Seq))
        require(all(facts.number_type(size) == "int" for size in held_by(sizes)))
        context.assume(f"{context.quote(factors)} is a flat sequence of ints")
    return call(context.spell("math.prod"), context.code(factors))
