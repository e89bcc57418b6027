"""Checks that a side of a branch can run when it is not taken, and harm nothing."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import NONE, Trait, Unknown, options_of, scalar_with
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import is_dense_layer, operation
from dynlint.rewrite.proof.shapes import is_number
from dynlint.source.syntax.nodes import walk

_ALLOWED = ops.ELEMENTWISE | ops.REDUCTIONS | ops.METADATA
_MOST_STEPS = 4


def fragile_operands(site: Site, node: ast.expr, layers: bool = False) -> list[ast.expr]:
    """The tensors that must be made harmless while the side is not taken.

    `where` sends that side a zero gradient, which a division by zero would turn into NaN.
    Refuses anything that has an effect, or that may raise for some values.
    """
    require(not scalar_with(site.value(node), Trait.READ | Trait.RANDOM))
    inner: list[ast.expr]
    match node:
        case ast.Constant():
            return []
        case ast.Name() | ast.Attribute(value=ast.Name() | ast.Attribute()):
            require(NONE not in options_of(site.value(node)))
            require(not any(isinstance(each, ast.Call) for each in walk(node)))
            return []
        case ast.Attribute(value=ast.Call(args=inner)) if is_number(site, node):
            pass
        case ast.Subscript(value=ast.Attribute(value=owner, attr="shape"), slice=index):
            inner = [owner, index]
        case ast.Tuple(elts=inner) | ast.List(elts=inner):
            pass
        case ast.UnaryOp(op=ast.USub() | ast.Invert(), operand=operand):
            inner = [operand]
        case ast.Compare(left=left, ops=[_], comparators=[right]):
            inner = [left, right]
        case ast.BinOp(left=left, op=op, right=right):
            require(not isinstance(op, ast.FloorDiv | ast.Mod) or is_number(site, right))
            require(not isinstance(op, ast.MatMult) or layers)
            inner = [left, right]
        case ast.Call(args=inner) if is_number(site, node) and _is_arithmetic(site, node):
            pass
        case ast.Call(args=inner, keywords=[]) if layers and is_dense_layer(site, node):
            pass
        case ast.Call() if (called := operation(site, node)).name in _ALLOWED:
            require(called.name != "where" or len(called.operands) == 3)
            if called.name in ("maximum", "minimum"):  # They raise for a number.
                require(not any(is_number(site, each) for each in called.operands))
            inner = [*called.operands, *(keyword.value for keyword in called.keywords)]
        case ast.Call() if (called := operation(site, node)).name == "reshape":
            require([ast.unparse(size) for size in called.operands[1:]] == ["()"])
            inner = [called.operands[0]]
        case _:
            refuse()
    found = [each for part in inner for each in fragile_operands(site, part, layers)]
    if fragile := _fragile_operand(site, node):
        is_setting = isinstance(fragile, ast.Attribute) and isinstance(site.value(fragile), Unknown)
        require(site.tensor(fragile) or is_setting)
        found += [] if is_setting else [fragile]
    return found


def has_fragile_past(site: Site, root: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether an operation that can give NaN gradients lies behind an expression."""
    if is_number(site, root) or getattr(root, "attr", "") in ops.METADATA_ATTRIBUTES:
        return False
    if isinstance(root, ast.Name):
        given = site.scope.definition(root)
        return bool(given and steps and has_fragile_past(site, given, steps - 1))
    if operation(site, root).name in ops.COMPARISONS | {"detach"} or isinstance(root, ast.Compare):
        return False
    if (
        isinstance(root, ast.expr)
        and (fragile := _fragile_operand(site, root))
        and site.tensor(fragile)
    ):
        return True
    return any(has_fragile_past(site, part, steps) for part in ast.iter_child_nodes(root))


def bears_non_finite(site: Site, root: ast.expr) -> bool:
    """Whether zero gradients stay zero through it, even where its inputs are inf or NaN."""
    for node in walk(root):
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add | ast.Sub):
            scales = is_number(site, node.right) or (
                isinstance(node.op, ast.Mult) and is_number(site, node.left)
            )
            if not scales or isinstance(node.op, ast.Pow):
                return False
        name = operation(site, node).name
        if name and name not in ops.PIECEWISE_LINEAR | ops.COMPARISONS | {"finfo", "any", "all"}:
            return False
    return True


def operations_in(site: Site, root: ast.AST, steps: int = 0) -> set[str]:
    """The torch operations in an expression, and in the definitions so many steps behind it."""
    found = {operation(site, node).name for node in walk(root)}
    for node in walk(root):
        if steps and isinstance(node, ast.Name) and (given := site.scope.definition(node)):
            found |= operations_in(site, given, steps - 1)
    return found


def _is_arithmetic(site: Site, node: ast.Call) -> bool:
    name = site.callee(node)
    return name.startswith("math.") or name in ops.PURE_FUNCTIONS


def _fragile_operand(site: Site, node: ast.expr) -> ast.expr | None:
    name, given, _ = operation(site, node)
    if isinstance(node, ast.BinOp):
        name = {ast.Div: "div", ast.Pow: "pow"}.get(type(node.op), "")
        given = (node.left, node.right)
    found = None
    if name in ("div", "true_divide", "pow"):
        require(len(given) == 2)
        if name != "pow" or is_number(site, given[0]):
            found = given[1]
        elif getattr(given[1], "value", None) not in (1, 2, 3, 4):
            require(is_number(site, given[1]))
            found = given[0]
    elif name in ops.SINGULAR or name in ("softmax", "log_softmax"):
        found = given[0] if given else refuse()
    return None if found is None or is_number(site, found) else found
