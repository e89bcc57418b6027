"""A pad, or the crop that undoes it, is done for every size, by an amount that may be zero.

The event stands on any part of the test of the `if`, or of an assignment that only this test reads:

    if W % patch != 0:
        x = F.pad(x, (0, patch - W % patch))
    if pad_h > 0 or pad_w > 0:
        x = F.pad(x, (0, pad_w, 0, pad_h))
    if pad_h > 0 or pad_w > 0:
        x = x[:, :H, :W].contiguous()
"""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import Code, alike, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import items_of, literal
from dynlint.rewrite.proof.aliasing import is_changed_later, is_private
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import NATURAL, int_range
from dynlint.rewrite.proof.kinds import reads_no_input
from dynlint.rewrite.proof.masks import parts_of
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.proof.shapes import identity
from dynlint.rewrite.recipes.branches.predicates import conjuncts, enclosing_test
from dynlint.source.syntax.nodes import walk


def build(context: Context) -> Fix:
    construct, test, edits = _construct(context)
    require(
        is_pure(context, test)
        and not construct.orelse
        and not statements.is_elif(context, construct)
    )
    remainders = [_zero_unless(context, node, holds) for node, holds in conjuncts(test, False)]
    *steps, last = construct.body
    match last:
        case ast.Assign(targets=[ast.Name() as target], value=value):
            pass
        case _:
            refuse()
    swaps: dict[ast.AST, Code] = {}
    if operation(context, value).name == "pad":
        _check_pad(context, value, target, remainders, swaps)
    else:
        require(not steps)
        swaps[value] = _cropped(context, value, target, remainders)
    if not is_private(context, target.id, construct):
        require(not is_changed_later(context, target, construct))
    context.changes(f"`{target.id}` is now always a new tensor, which may be a copy")
    lines = []
    for step in construct.body:
        match step:
            case ast.Assign(targets=[ast.Name(id=name)], value=given):
                reads = context.scope.reads_of(name, step)
                require(
                    step is last
                    or (
                        is_pure(context, given)
                        and all(context.scope.is_inside(r, construct) for r in reads)
                    )
                )
                require(
                    step is last
                    or any(context.scope.is_inside(node, given) for node in swaps)
                    or reads_no_input(context, given)
                )
                lines.append(Line(f"{name} = {context.code(given, swaps).text}", step))
            case _:
                refuse()
    edits.append(statements.rewrite(context, construct, construct, lines))
    return context.fix("do it for every size, by an amount that may be zero", *edits)


def _construct(context: Context) -> tuple[ast.If, ast.expr, list[Edit]]:
    """The `if`, its test as it was first written, and the removal of a flag that held that."""
    statement = context.statement
    if isinstance(statement, ast.Assign):
        reads = reads_after(context, statement.value) or []
        construct = enclosing_test(context, reads[0] if len(reads) == 1 else refuse())
    else:
        construct = enclosing_test(context)
    if not isinstance(construct, ast.If):
        refuse()
    if not isinstance(construct.test, ast.Name) or not isinstance(
        given := context.scope.definition(construct.test), ast.BoolOp | ast.Compare
    ):
        return construct, construct.test, []
    require(reads_after(context, given) == [construct.test])
    return construct, given, [statements.remove(context, context.statement_of(given))]


def _resolved(context: Context, node: ast.expr) -> ast.expr:
    for _ in range(4):
        node = (context.scope.definition(node) if isinstance(node, ast.Name) else None) or node
    return node


def _zero_unless(context: Context, node: ast.expr, holds: bool) -> ast.BinOp:
    """The remainder that is zero whenever the term is `holds`."""
    match node:
        case ast.Compare(left=left, ops=[ast.NotEq() | ast.Gt()], comparators=[ast.Constant(0)]):
            require(not holds)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(0)]):
            require(holds)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(1)]):
            require(not holds and _is_parity(_resolved(context, left)))
        case left:
            require(not holds)
    remainder = _resolved(context, left)
    if not (isinstance(remainder, ast.BinOp) and isinstance(remainder.op, ast.Mod)):
        refuse()
    require(not any(context.tensor(each) for each in (remainder.left, remainder.right)))
    if int_range(context, remainder.right) < NATURAL:
        context.assume(f"{context.quote(remainder.right)} is a positive int")
    return remainder


def _check_pad(
    context: Context,
    padded: ast.expr,
    target: ast.Name,
    remainders: list[ast.BinOp],
    swaps: dict[ast.AST, Code],
) -> None:
    """Each amount must be zero when the remainders are, or be written so that it is."""
    called = operation(context, padded)
    amounts = _resolved(context, called.argument(1, "pad") or refuse())
    require(alike(called.operands[0], target) and isinstance(amounts, ast.Tuple | ast.List))
    require(all(is_pure(context, each) for each in [*called.operands, *called.keywords]))
    # Other modes raise for some dtypes and ranks, even with nothing to add.
    require(literal(called.argument(2, "mode") or ast.Constant("constant")) == "constant")
    zeros = {identity(context, each) for each in remainders}
    for amount in [_resolved(context, each) for each in items_of(amounts)]:
        match amount:
            case ast.Constant(0):
                continue
            case _ if identity(context, amount) in zeros:
                continue
            case ast.BinOp(left=ast.BinOp(op=ast.Sub()) as rest, op=ast.Mod(), right=size):
                require(alike(_complement(context, rest, zeros).right, size))
            case _:
                # With two tests, one that fails alone would have padded by a whole patch.
                remainder = _complement(context, amount, zeros)
                require(
                    len(remainders) == 1
                    and context.statement_of(amount).lineno >= context.statement.lineno
                )
                require(
                    any(
                        isinstance(each, ast.If)
                        for each in [context.parent(context.statement_of(amount))]
                    )
                )
                parts = [each for each in walk(remainder) if isinstance(each, ast.Name)]
                require(
                    all(
                        context.scope.version(n.id, n) is context.scope.version(n.id, amount)
                        for n in parts
                    )
                )
                swaps[amount] = (
                    context.code(remainder.left).signed("-").op("%", context.code(remainder.right))
                )


def _complement(context: Context, node: ast.expr, zeros: set[object]) -> ast.BinOp:
    """The `n % p` of `p - n % p`."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)):
        refuse()
    remainder = _resolved(context, node.right)
    require(identity(context, remainder) in zeros)
    assert isinstance(remainder, ast.BinOp)
    require(identity(context, remainder.right) == identity(context, node.left))
    return remainder


def _cropped(
    context: Context, value: ast.expr, target: ast.Name, remainders: list[ast.BinOp]
) -> Code:
    """The crop must cut each axis back to a size from which one of the amounts was worked out.

    A slice would make export ask whether anything is cut, so the positions are selected instead.
    """
    called = operation(context, value)
    crop = called.subject if called.name == "contiguous" else value
    if not (isinstance(crop, ast.Subscript) and alike(crop.value, target)):
        refuse()
    sizes = {identity(context, node) for each in remainders for node in walk(each)}
    parts, code, offset = parts_of(crop), context.code(target), 0
    for axis, part in enumerate(parts):
        if alike(part, ast.Constant(...)):
            offset = len(parts)
        elif not isinstance(part, ast.Slice) or part.lower or part.step:
            refuse()
        elif part.upper:
            require(identity(context, part.upper) in sizes)
            device = Code(f"device={target.id}.device")
            kept = call(context.spell("torch.arange"), context.code(part.upper), device)
            code = call(code.dot("index_select").text, number(axis - offset), kept)
    context.assume(f"`{target.id}` has those sizes when nothing was padded, and is never smaller")
    return code


def _is_parity(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and literal(node.right) == 2
