"""Drops `if mask.any():` from an update that does nothing when the mask is empty."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.choices import as_lines, choice_of, header_for
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import operator_of
from dynlint.rewrite.proof.aliasing import is_changed_later, is_new, is_private
from dynlint.rewrite.proof.calls import calls_module, layer_kind, operation, user_of
from dynlint.rewrite.proof.kinds import is_number, is_read
from dynlint.rewrite.proof.masks import is_view_of
from dynlint.rewrite.proof.risks import EFFECT, NONLINEAR, RAISES, is_pure, is_total, own_risks
from dynlint.rewrite.proof.shapes import operands, shape_sources
from dynlint.rewrite.proof.untaken import Condition
from dynlint.rewrite.recipes.branches.predicates import enclosing_test, read_tensor, split
from dynlint.rewrite.recipes.branches.selector import check_number_fits, check_numbers_fit
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.operators import GRADIENT_FREE, SAVE_RESULT

_MESSAGE = "the update does nothing when the mask is empty, so drop the test"


def build(context: Context) -> Fix:
    construct = enclosing_test(context)
    plain, terms = split(context, construct.test)
    require(len(terms) == 1 and is_pure(context, terms[0].node))
    mask, when_any = _tested_mask(context, terms[0].node)
    when_any = when_any == terms[0].holds
    if isinstance(construct, ast.IfExp):
        update, same = (construct.body, construct.orelse)[:: 1 if when_any else -1]
        require(not plain)
        _check_filled(context, update, same, mask)
        return context.fix(_MESSAGE, context.replace(construct, context.code(update)))
    choice = choice_of(context, construct)
    updates, others = (choice.taken, choice.otherwise)[:: 1 if when_any else -1]
    match updates, others:
        case [ast.Return(value=ast.expr() as update)], [ast.Return(value=ast.expr() as same)]:
            require(not plain)
            _check_filled(context, update, same, mask)
        case [_, *_], []:
            for statement in updates:
                _check_update(context, statement, mask)
            if plain:
                return context.fix(_MESSAGE, context.replace(construct.test, plain))
        case _:
            refuse()
    lines = statements.under(header_for(context, choice, ""), as_lines(context, updates))
    return context.fix(_MESSAGE, statements.rewrite(context, choice.statement, choice.last, lines))


def _tested_mask(context: Context, node: ast.expr) -> tuple[ast.expr, bool]:
    """The mask, and whether the test is true when it has an element set."""
    wanted, when_any = ("any", "sum"), True
    match node:
        case ast.Compare(
            left=count, ops=[ast.Gt() | ast.NotEq() | ast.Eq() as op], comparators=[ast.Constant(0)]
        ):
            node, when_any = count, not isinstance(op, ast.Eq)
    called = operation(context, read_tensor(context, node) or node)
    require(called.name in wanted)
    return called.subject or refuse(), when_any


def _check_update(context: Context, statement: ast.stmt, mask: ast.expr) -> None:
    match statement:
        case ast.Assign(targets=[ast.Name() as target], value=value):
            _check_filled(context, value, target, mask)
            return
        case (
            ast.Assign(targets=[ast.Subscript() as place], value=value)
            | ast.AugAssign(target=ast.Subscript() as place, value=value)
        ):
            tensor = context.tensor(mask)
            require(tensor and tensor.dtype == "bool" and is_total(context, place.value))
            require(alike(place.slice, mask) and context.tensor(place.value))
            _check_selected(context, value, mask, place.value)
            if is_number(context, value):
                check_number_fits(context, value)
            written = place.value
        case ast.Expr(value=value):
            name, given, keywords = operation(context, value)
            require(name == "masked_fill_" and len(given) == 3 and not keywords)
            require(is_view_of(context, given[1], mask) and is_pure(context, given[0]))
            require(is_number(context, given[2]) and _always_runs(context, given[2]))
            check_number_fits(context, given[2])
            written = given[0]
        case _:
            refuse()
    _check_writable(context, written, statement)
    context.changes("the write in place now always happens, which autograd may refuse")


def _check_writable(context: Context, written: ast.expr, statement: ast.stmt) -> None:
    """Nothing in the function may have saved the tensor for its gradient."""
    if not isinstance(written, ast.Name):
        return
    made = context.scope.definition(written)
    if made and is_new(context, made):
        saves = (
            operation(context, made).name in SAVE_RESULT or layer_kind(context, made) == "pointwise"
        )
        require(not saves and not isinstance(operator_of(made), ast.Pow))
    version = context.scope.version(written.id, statement)
    for read in context.scope.reads_since(written.id, version, statement):
        is_own = context.scope.version(written.id, read) is version
        if is_own and read.lineno < statement.lineno:
            user = user_of(context, read)
            is_plain = isinstance(user, ast.Compare | ast.Subscript | ast.Attribute | ast.BinOp)
            is_plain |= operation(context, user).name in GRADIENT_FREE | {"sum", "mean", "clone"}
            require(is_plain and not own_risks(context, user) & NONLINEAR)


def _always_runs(context: Context, node: ast.expr) -> bool:
    return is_total(context, node) and not any(is_read(context, each) for each in walk(node))


def _check_selected(context: Context, node: ast.expr, mask: ast.expr, written: ast.expr) -> None:
    """The value must be computable when nothing is selected."""
    if isinstance(node, ast.Subscript) and alike(node.slice, mask):
        require(is_total(context, node.value) and context.tensor(node.value))
        _check_untaken(context, node.value, written)
    elif is_number(context, node):
        require(_always_runs(context, node))
    else:
        require(
            not own_risks(context, node) & (EFFECT | RAISES) and not calls_module(context, node)
        )
        check_numbers_fit(context, node)
        parts = operands(context, node)
        for part in refuse() if parts is None else parts:
            _check_selected(context, part, mask, written)


def _check_untaken(context: Context, value: ast.expr, kept: ast.expr) -> None:
    Condition(context, enclosing_test(context).test).check_untaken([value], [kept])


def _check_filled(context: Context, update: ast.expr, same: ast.expr, mask: ast.expr) -> None:
    """`update` must equal `same` when the mask is empty."""
    name, given, keywords = operation(context, update)
    require(len(given) == 3 and not keywords and isinstance(same, ast.Name))
    assert isinstance(same, ast.Name)
    if name == "masked_fill":
        kept, chooser, value = given
    else:
        require(name == "where" and context.callee(update))
        chooser, value, kept = given
    require(alike(kept, same) and is_view_of(context, chooser, mask))
    require(_always_runs(context, value) and is_total(context, chooser))
    _check_untaken(context, value, kept)
    if is_private(context, same.id, context.statement):
        context.changes(f"`{same.id}` may get other strides, and lose a `channels_last` format")
    else:
        require(not is_changed_later(context, same, context.statement))
        context.changes(f"the result is now always a copy of `{same.id}`")
    if (
        not {**shape_sources(context, chooser), **shape_sources(context, value)}.keys()
        <= shape_sources(context, kept).keys()
    ):
        context.assume(f"the update keeps the shape of `{same.id}`")
    if name == "where":
        context.assume(f"the update keeps the dtype of `{same.id}`")
    check_number_fits(context, value)
    require(not any(calls_module(context, each) for each in walk(value)))
    for step in walk(value):
        check_numbers_fit(context, step)
