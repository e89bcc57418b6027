"""Code that swaps a mask of all ones for None, to save work, keeps the mask when compiling."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits.choices import choice_of
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.masks import is_view_of
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.recipes.branches.predicates import enclosing_test, split


def build(context: Context) -> Fix:
    construct = enclosing_test(context)
    _, terms = split(context, construct.test)
    require(len(terms) == 1 and is_pure(context, terms[0].node))
    test, holds = terms[0]
    mask, finds_zero = _tested_mask(context, test)
    kept, dropped = _results(context, construct, mask)[:: 1 if finds_zero == holds else -1]
    require(is_view_of(context, kept, mask) and ast.unparse(dropped) == "None")
    context.assume(f"{context.quote(mask)} with all ones acts as no mask")
    context.changes("compiled code always takes the masked path")
    compiling = is_compiling(context)
    if finds_zero:
        guarded = compiling.op("or", context.code(test))
    else:
        guarded = compiling.negated().op("and", context.code(test))
    return context.fix("keep the mask when compiling", context.replace(test, guarded))


def _tested_mask(context: Context, test: ast.expr) -> tuple[ast.expr, bool]:
    """The mask, and whether the test is true when it has a zero."""
    match test:
        case ast.Compare(
            left=ast.Constant(0), ops=[ast.In() | ast.NotIn() as op], comparators=[mask]
        ):
            return mask, isinstance(op, ast.In)
    called = operation(context, test)
    match called.name, called.subject:
        case "any", ast.Compare(left=mask, ops=[ast.Eq()], comparators=[ast.Constant(0)]):
            return mask, True
        case "all", ast.Compare(left=mask, ops=[ast.Eq()], comparators=[ast.Constant(1)]):
            return mask, False
        case "all", ast.Name() as name:
            return name, False
    refuse()


def _results(context: Context, construct: ast.AST, mask: ast.expr) -> tuple[ast.expr, ast.expr]:
    """What comes of it when the test holds, and when it does not."""
    if isinstance(construct, ast.IfExp):
        return construct.body, construct.orelse
    choice = choice_of(context, construct)
    match choice.taken, choice.otherwise:
        case [ast.Return(value=ast.expr() as taken)], [ast.Return(value=ast.expr() as other)]:
            return taken, other
        case [ast.Assign(targets=[target], value=taken)], []:
            require(ast.unparse(target) == ast.unparse(mask))
            return taken, mask
    refuse()
