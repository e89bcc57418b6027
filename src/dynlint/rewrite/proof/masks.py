"""Reads `x[mask]`, `x[:length]` and `x[index]`, and lines a mask up with what it indexes.

Indexing lines a mask up with a tensor's first dimensions, and `torch.where` with its last. So a
rewrite from one to the other has to know how many dimensions the mask lacks. Where nothing shows
that, the code that works it out at run time is too clumsy to apply, and is only suggested.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import Code, alike
from dynlint.rewrite.kit.facts import Index, Unknown, has_role
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import literal
from dynlint.rewrite.proof.aliasing import writes_to
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import is_number, is_read, is_tensor
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.proof.shapes import identity, same_shape, shape_sources
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops

BROADCAST = -1
"""The value of `skipped` for `masked_select`, which broadcasts the mask against the tensor."""


class Masked(NamedTuple):
    base: ast.expr
    mask: ast.expr
    skipped: int | None
    """How many dimensions come before the mask's; None after `...`, where it takes the last."""


class Axis(NamedTuple):
    """One part of a subscript whose other parts are plain ints and whole slices."""

    subscript: ast.Subscript
    part: ast.expr
    position: int
    """The part's dimension, once the ints have removed theirs."""


def masked(body: Body, node: ast.AST) -> Masked | None:
    name, given, keywords = operation(body, node)
    if name == "masked_select" and len(given) == 2 and not keywords:
        return Masked(given[0], given[1], BROADCAST) if is_pure(body, node) else None
    if not isinstance(node, ast.Subscript):
        return None
    parts = list(parts_of(node))
    while len(parts) > 1 and _spans(parts[-1]) and not any(map(_is_ellipsis, parts[:-1])):
        parts.pop()
    *before, mask = parts or [node.slice]
    takes_last = len(before) == 1 and _is_ellipsis(before[0])
    if not (takes_last or all(map(_is_whole, before))) or not is_mask(body, mask):
        return None
    may_be_tensor = is_tensor(body, node.value) or isinstance(body.value(node.value), Unknown)
    if not (may_be_tensor and is_pure(body, node.value) and is_pure(body, mask)):
        return None
    return Masked(node.value, mask, None if takes_last else len(before))


def is_mask(body: Body, node: ast.expr) -> bool:
    tensor = body.tensor(node)
    if _is_mask_by_name(body, node):
        return True
    made = body.scope.definition(node) if isinstance(node, ast.Name) else node
    is_bool = (
        tensor.dtype == "bool"
        if tensor
        else isinstance(made, ast.Compare)
        and (is_tensor(body, made) or has_role(body.value(made), "comparison"))
    )
    return is_bool and bool(shape_sources(body, node))


def _is_mask_by_name(body: Body, node: ast.expr) -> bool:
    """Whether the finding takes this variable, whose dtype is unknown, for a mask."""
    event = body.event if isinstance(body, Context) else None
    if not (isinstance(event, Index) and event.is_mask and isinstance(node, ast.Name)):
        return False
    is_unknown = not facts.dtype_of(body.value(node))
    return is_unknown and identity(body, node) == identity(body, event.part)


def assume_tensor(context: Context, use: Masked) -> None:
    for each in (use.base, use.mask):
        if not is_tensor(context, each):
            context.assume(f"{context.quote(each)} is a tensor")
    if _is_mask_by_name(context, use.mask):
        context.assume(f"{context.quote(use.mask)} holds bools")


def tested_mask(body: Body, test: ast.expr) -> tuple[ast.expr, bool] | None:
    """The mask of `mask.any()` or the like, and whether the test is true when it has an element."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            found = tested_mask(body, operand)
            return (found[0], not found[1]) if found else None
        case ast.Compare(count, [ast.Gt() | ast.NotEq() | ast.Eq() as op], [ast.Constant(0)]):
            found = tested_mask(body, count)
            return (found[0], found[1] != isinstance(op, ast.Eq)) if found else None
        case ast.Name() if given := body.scope.definition(test):
            return tested_mask(body, given)
    called = operation(body, test)
    if called.subject and called.name in ("item", "float"):
        return tested_mask(body, called.subject)
    mask = called.subject if called.name in ("any", "sum") else None
    if mask and (spread := operation(body, mask)).name == "expand_as":
        mask = spread.operands[0]
    return (mask, True) if mask and is_mask(body, mask) else None


def is_kept_by(body: Body, node: ast.AST, mask: ast.expr) -> bool:
    """Whether a node is `torch.where(mask, x, number)`, which an empty mask cuts off from `x`."""
    name, given, _ = operation(body, node)
    if name != "where" or len(given) != 3 or not body.callee(node) or not is_number(body, given[2]):
        return False
    chooser = given[0]
    while isinstance(chooser, ast.Name | ast.Call) and identity(body, chooser) != identity(
        body, mask
    ):
        name, parts, _ = operation(body, chooser)
        made = body.scope.definition(chooser) if isinstance(chooser, ast.Name) else None
        chooser = made or (parts[0] if name == "unsqueeze" else ast.Constant(None))
    return identity(body, chooser) == identity(body, mask) and not writes_to(body, mask)


def parts_of(node: ast.Subscript) -> list[ast.expr]:
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def covers(body: Body, use: Masked) -> bool:
    """Whether the mask has the shape of the tensor."""
    own, masks = shape_sources(body, use.base).keys(), shape_sources(body, use.mask).keys()
    # An index has no more dimensions than its tensor, and does not broadcast.
    return own <= masks if use.skipped == 0 else own == masks


def missing_axes(body: Body, use: Masked) -> int | None:
    """How many dimensions the tensor has after the mask's, if the function shows that."""
    if use.skipped is None or use.skipped == BROADCAST or covers(body, use):
        return 0
    ranks = body.rank(use.base), body.rank(use.mask)
    if ranks[0] is not None and ranks[1] is not None:
        return max(ranks[0] - ranks[1] - use.skipped, 0)
    sources = shape_sources(body, use.mask)
    if use.skipped or not sources:
        return None
    if sources.keys() <= shape_sources(body, use.base).keys():
        return 0  # Their last dimensions have been lined up already, by arithmetic.
    reductions = [operation(body, each) for each in sources.values()]
    is_of_rows = all(
        each.name in ops.REDUCTIONS - {"norm"}
        and literal(each.argument(1, "dim")) == -1
        and len(each.operands) + len(each.keywords) == 2
        and same_shape(body, each.operands[0], use.base)
        for each in reductions
    )
    return 1 if is_of_rows else None


def aligned(context: Context, use: Masked, name: str = "") -> Code:
    """The mask, as `torch.where` needs it. `name` is a variable that holds it."""
    mask, missing = Code(name) if name else context.code(use.mask), missing_axes(context, use)
    quoted = context.quote(use.mask), context.quote(use.base)
    if missing is None:
        context.doubt(f"you simplify how {quoted[0]} gets the dimensions of {quoted[1]}")
        count = f"{context.code(use.base).dot('dim()').text} - {mask.dot('dim()').text}"
        count += f" - {use.skipped}" if use.skipped else ""
        return Code(f"{mask.atom}[(...,) + (None,) * ({count})]")
    if use.skipped not in (None, BROADCAST) and not covers(context, use):
        context.assume(f"{quoted[1]} has {missing or 'no'} more axes after those of {quoted[0]}")
    return with_axes(mask, missing)


def with_axes(mask: Code, count: int) -> Code:
    if count > 1:
        return Code(f"{mask.atom}[...{', None' * count}]")
    return mask.dot("unsqueeze(-1)") if count else mask


def is_view_of(body: Body, node: ast.expr, mask: ast.expr) -> bool:
    """Whether an expression is `mask`, or a view of it."""
    if alike(node, mask):
        return True
    if isinstance(node, ast.Subscript):
        is_view = all(_spans(p) or alike(p, ast.Constant(None)) for p in parts_of(node))
        return is_view and is_view_of(body, node.value, mask)
    called = operation(body, node)
    is_view = called.name in ops.VIEWS - {"to", "type_as"} and is_pure(body, node)
    return is_view and is_view_of(body, called.operands[0], mask)


def count_selected(context: Context, node: ast.AST) -> Code | None:
    """`x[mask].numel()`, `len(x[mask])` or `x[mask].shape[0]`, as a tensor."""
    counted, counts_rows = count_of(context, node) or (node, False)
    use = masked(context, counted) if counted is not node else None
    if use is None:
        return None
    assume_tensor(context, use)
    mask = context.code(use.mask)
    if covers(context, use) or (counts_rows and use.skipped == 0):
        return mask.dot("sum()")
    require(not counts_rows and use.skipped != BROADCAST)
    if use.skipped != 0:
        return aligned(context, use).dot(f"expand_as({context.code(use.base).text}).sum()")
    row = context.code(use.base).dot(f"shape[{mask.dot('dim()').text} :].numel()")
    return mask.dot("sum()").op("*", row)


def count_of(body: Body, node: ast.AST) -> tuple[ast.expr, bool] | None:
    """The tensor that a node counts, and whether it counts rows and not elements."""
    match node:
        case ast.Call(func=ast.Attribute(value=counted, attr="numel"), args=[]):
            return counted, False
        case ast.Call(args=[counted]) if body.callee(node) == "builtins.len":
            return counted, True
        case ast.Call(func=ast.Attribute(value=counted, attr="size"), args=[ast.Constant(0)]):
            return counted, True
        case ast.Subscript(value=ast.Attribute(value=counted, attr="shape"), slice=ast.Constant(0)):
            return counted, True
    return None


def axis_of(body: Body, part: ast.expr) -> Axis:
    """Refuses unless `part` is the only part of a tensor's subscript that is not plain."""
    subscript = body.parent(part)
    if isinstance(subscript, ast.Tuple):
        subscript = body.parent(subscript)
    if not isinstance(subscript, ast.Subscript) or part not in (parts := parts_of(subscript)):
        refuse()
    others = [each for each in parts if each is not part]
    require(all(_is_whole(each) or body.number_type(each) == "int" for each in others))
    require(is_tensor(body, subscript.value) and is_pure(body, subscript.value))
    return Axis(subscript, part, sum(map(_is_whole, parts[: parts.index(part)])))


def filled_with(body: Body, target: ast.Subscript) -> ast.expr | None:
    """The number that is assigned to a subscript."""
    match body.parent(target):
        case ast.Assign(targets=[only], value=value) if only is target and is_number(body, value):
            return value
    return None


def reduction_along(body: Body, node: ast.AST, position: int | None) -> tuple[str, ast.Call] | None:
    """The `sum` or `mean` that takes `node`, over just that dimension."""
    user = user_of(body, node)
    name, given, keywords = called = operation(body, user)
    if name not in ("sum", "mean") or given[:1] != (node,) or len(given) + len(keywords) != 2:
        return None
    is_along = alike(called.argument(1, "dim") or ast.Pass(), ast.Constant(position))
    return (name, user) if is_along and isinstance(user, ast.Call) else None


def bounded_axis(body: Body, bound: ast.AST) -> Axis:
    """Refuses unless `bound` is the only bound of a slice that is just filled or added up."""
    part = body.parent(bound)
    if not isinstance(part, ast.Slice) or part.step or (part.lower and part.upper):
        refuse()
    made = body.scope.definition(bound) if isinstance(bound, ast.Name) else bound
    require(not isinstance(made, ast.UnaryOp))  # `x[:-n]` counts from the end.
    axis = axis_of(body, part)
    require(
        filled_with(body, axis.subscript) or reduction_along(body, axis.subscript, axis.position)
    )
    return axis


def _is_whole(part: ast.expr) -> bool:
    return isinstance(part, ast.Slice) and not (part.lower or part.upper or part.step)


def _is_ellipsis(part: ast.expr) -> bool:
    return isinstance(part, ast.Constant) and part.value is ...


def _spans(part: ast.expr) -> bool:
    return _is_whole(part) or _is_ellipsis(part)


def window_length(body: Body, part: ast.AST) -> ast.expr | None:
    """The `length` of a slice `start : start + length`, whose end may be in a variable."""
    if not (isinstance(part, ast.Slice) and part.lower and part.upper) or part.step:
        return None
    end = body.scope.definition(part.upper) if isinstance(part.upper, ast.Name) else part.upper
    if not (isinstance(end, ast.BinOp) and isinstance(end.op, ast.Add)):
        return None
    for start, length in ((end.left, end.right), (end.right, end.left)):
        is_fixed = not any(is_read(body, each) for each in walk(length)) and not body.tensor(length)
        is_current = all(
            body.scope.version(each.id, each) is body.scope.version(each.id, part)
            for each in walk(length)
            if isinstance(each, ast.Name)
        )
        if identity(body, start) == identity(body, part.lower) and is_fixed and is_current:
            return length
    return None
