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
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import Code, alike, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.aliasing import is_changed_later, is_private
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import NATURAL, proof
from dynlint.rewrite.proof.kinds import is_settled
from dynlint.rewrite.proof.masks import parts_of
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.proof.shapes import identity
from dynlint.rewrite.recipes.branches.predicates import conjuncts, enclosing_test
from dynlint.source.syntax.nodes import walk


def build(site: Site) -> Fix:
    construct, test, edits = _construct(site)
    require(
        is_pure(site, test) and not construct.orelse and not statements.is_elif(site, construct)
    )
    remainders = [_zero_unless(site, node, holds) for node, holds in conjuncts(test, False)]
    *steps, last = construct.body
    match last:
        case ast.Assign(targets=[ast.Name() as target], value=value):
            pass
        case _:
            refuse()
    swaps: dict[ast.AST, Code] = {}
    if operation(site, value).name == "pad":
        _check_pad(site, value, target, remainders, swaps)
    else:
        require(not steps)
        swaps[value] = _cropped(site, value, target, remainders)
    if not is_private(site, target.id, construct):
        require(not is_changed_later(site, target, construct))
    site.changes(f"`{target.id}` is now always a new tensor, which may be a copy")
    lines = []
    for step in construct.body:
        match step:
            case ast.Assign(targets=[ast.Name(id=name)], value=given):
                reads = site.scope.reads_of(name, step)
                require(
                    step is last
                    or (
                        is_pure(site, given)
                        and all(site.scope.is_inside(r, construct) for r in reads)
                    )
                )
                require(
                    step is last
                    or any(site.scope.is_inside(node, given) for node in swaps)
                    or is_settled(site, given)
                )
                lines.append(Line(f"{name} = {site.code(given, swaps).text}", step))
            case _:
                refuse()
    edits.append(statements.rewrite(site, construct, construct, lines))
    return site.fix("do it for every size, by an amount that may be zero", *edits)


def _construct(site: Site) -> tuple[ast.If, ast.expr, list[Edit]]:
    """The `if`, its test as it was first written, and the removal of a flag that held that."""
    statement = site.statement
    if isinstance(statement, ast.Assign):
        reads = reads_after(site, statement.value) or []
        construct = enclosing_test(site, reads[0] if len(reads) == 1 else refuse())
    else:
        construct = enclosing_test(site)
    if not isinstance(construct, ast.If):
        refuse()
    if not isinstance(construct.test, ast.Name) or not isinstance(
        given := site.scope.definition(construct.test), ast.BoolOp | ast.Compare
    ):
        return construct, construct.test, []
    require(reads_after(site, given) == [construct.test])
    return construct, given, [statements.remove(site, site.statement_of(given))]


def _resolved(site: Site, node: ast.expr) -> ast.expr:
    for _ in range(4):
        node = (site.scope.definition(node) if isinstance(node, ast.Name) else None) or node
    return node


def _zero_unless(site: Site, node: ast.expr, holds: bool) -> ast.BinOp:
    """The remainder that is zero whenever the term is `holds`."""
    match node:
        case ast.Compare(left=left, ops=[ast.NotEq() | ast.Gt()], comparators=[ast.Constant(0)]):
            require(not holds)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(0)]):
            require(holds)
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(1)]):
            require(
                not holds and alike(getattr(_resolved(site, left), "right", left), ast.Constant(2))
            )
        case left:
            require(not holds)
    remainder = _resolved(site, left)
    if not (isinstance(remainder, ast.BinOp) and isinstance(remainder.op, ast.Mod)):
        refuse()
    require(not any(site.tensor(each) for each in (remainder.left, remainder.right)))
    if proof(site, remainder.right) < NATURAL:
        site.assume(f"{site.quote(remainder.right)} is a positive int")
    return remainder


def _check_pad(
    site: Site,
    padded: ast.expr,
    target: ast.Name,
    remainders: list[ast.BinOp],
    swaps: dict[ast.AST, Code],
) -> None:
    """Each amount must be zero when the remainders are, or be written so that it is."""
    called = operation(site, padded)
    amounts = _resolved(site, called.argument(1, "pad") or refuse())
    require(alike(called.operands[0], target) and isinstance(amounts, ast.Tuple | ast.List))
    require(all(is_pure(site, each) for each in [*called.operands, *called.keywords]))
    zeros = {identity(site, each) for each in remainders}
    for amount in [_resolved(site, each) for each in getattr(amounts, "elts", [])]:
        match amount:
            case ast.Constant(0):
                continue
            case _ if identity(site, amount) in zeros:
                continue
            case ast.BinOp(left=ast.BinOp(op=ast.Sub()) as rest, op=ast.Mod(), right=size):
                require(alike(_complement(site, rest, zeros).right, size))
            case _:
                # With two tests, one that fails alone would have padded by a whole patch.
                remainder = _complement(site, amount, zeros)
                require(
                    len(remainders) == 1
                    and site.statement_of(amount).lineno >= site.statement.lineno
                )
                require(
                    any(
                        isinstance(each, ast.If)
                        for each in [site.parent(site.statement_of(amount))]
                    )
                )
                parts = [each for each in walk(remainder) if isinstance(each, ast.Name)]
                require(
                    all(
                        site.scope.version(n.id, n) is site.scope.version(n.id, amount)
                        for n in parts
                    )
                )
                swaps[amount] = (
                    site.code(remainder.left).signed("-").op("%", site.code(remainder.right))
                )


def _complement(site: Site, node: ast.expr, zeros: set[object]) -> ast.BinOp:
    """The `n % p` of `p - n % p`."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub)):
        refuse()
    remainder = _resolved(site, node.right)
    require(identity(site, remainder) in zeros)
    assert isinstance(remainder, ast.BinOp)
    require(identity(site, remainder.right) == identity(site, node.left))
    return remainder


def _cropped(site: Site, value: ast.expr, target: ast.Name, remainders: list[ast.BinOp]) -> Code:
    """It must cut each axis back to a size from which one of the amounts was worked out.

    A slice would make export ask whether anything is cut, so the positions are selected instead.
    """
    called = operation(site, value)
    crop = called.subject if called.name == "contiguous" else value
    if not (isinstance(crop, ast.Subscript) and alike(crop.value, target)):
        refuse()
    sizes = {identity(site, node) for each in remainders for node in walk(each)}
    parts, code, offset = parts_of(crop), site.code(target), 0
    for axis, part in enumerate(parts):
        if alike(part, ast.Constant(...)):
            offset = len(parts)
        elif not isinstance(part, ast.Slice) or part.lower or part.step:
            refuse()
        elif part.upper:
            require(identity(site, part.upper) in sizes)
            device = Code(f"device={target.id}.device")
            kept = call(site.spell("torch.arange"), site.code(part.upper), device)
            code = call(code.dot("index_select").text, number(axis - offset), kept)
    site.assume(f"`{target.id}` has those sizes when nothing was padded, and is never smaller")
    return code
