"""Drops `if mask.any():` from an update that does nothing when the mask is empty."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.choices import as_lines, choice_of, header_for
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.aliasing import is_changed_later, is_new, is_private
from dynlint.rewrite.proof.calls import layer_kind, operation, user_of
from dynlint.rewrite.proof.idle import Test
from dynlint.rewrite.proof.kinds import is_number, is_read
from dynlint.rewrite.proof.masks import is_view_of
from dynlint.rewrite.proof.operations import GRADIENT_FREE, KEEP_RESULT
from dynlint.rewrite.proof.risks import CURVED, EFFECT, RAISES, is_pure, is_total, own_risks
from dynlint.rewrite.proof.shapes import operands, roots
from dynlint.rewrite.recipes.branches.predicates import enclosing_test, read_tensor, split
from dynlint.source.syntax.nodes import walk

_MESSAGE = "the update does nothing when the mask is empty, so drop the test"


def build(site: Site) -> Fix:
    construct = enclosing_test(site)
    plain, terms = split(site, construct.test)
    require(len(terms) == 1 and is_pure(site, terms[0].node))
    mask, when_any = _tested_mask(site, terms[0].node)
    when_any = when_any == terms[0].holds
    if isinstance(construct, ast.IfExp):
        update, same = (construct.body, construct.orelse)[:: 1 if when_any else -1]
        require(not plain)
        _check_filled(site, update, same, mask)
        return site.fix(_MESSAGE, site.replace(construct, site.code(update)))
    choice = choice_of(site, construct)
    updates, others = (choice.taken, choice.otherwise)[:: 1 if when_any else -1]
    match updates, others:
        case [ast.Return(value=ast.expr() as update)], [ast.Return(value=ast.expr() as same)]:
            require(not plain)
            _check_filled(site, update, same, mask)
        case [_, *_], []:
            for statement in updates:
                _check_update(site, statement, mask)
            if plain:
                return site.fix(_MESSAGE, site.replace(construct.test, plain))
        case _:
            refuse()
    lines = statements.under(header_for(site, choice, ""), as_lines(site, updates))
    return site.fix(_MESSAGE, statements.rewrite(site, choice.statement, choice.last, lines))


def _tested_mask(site: Site, node: ast.expr) -> tuple[ast.expr, bool]:
    """The mask, and whether the test is true when it has an element set."""
    wanted, when_any = ("any", "sum"), True
    match node:
        case ast.Compare(
            left=count, ops=[ast.Gt() | ast.NotEq() | ast.Eq() as op], comparators=[ast.Constant(0)]
        ):
            node, when_any = count, not isinstance(op, ast.Eq)
    called = operation(site, read_tensor(site, node) or node)
    require(called.name in wanted)
    return called.subject or refuse(), when_any


def _check_update(site: Site, statement: ast.stmt, mask: ast.expr) -> None:
    match statement:
        case ast.Assign(targets=[ast.Name() as target], value=value):
            _check_filled(site, value, target, mask)
            return
        case (
            ast.Assign(targets=[ast.Subscript() as place], value=value)
            | ast.AugAssign(target=ast.Subscript() as place, value=value)
        ):
            tensor = site.tensor(mask)
            require(tensor and tensor.dtype == "bool" and is_total(site, place.value))
            require(alike(place.slice, mask) and site.tensor(place.value))
            _check_selected(site, value, mask, place.value)
            written = place.value
        case ast.Expr(value=value):
            name, given, keywords = operation(site, value)
            require(name == "masked_fill_" and len(given) == 3 and not keywords)
            require(is_view_of(site, given[1], mask) and is_pure(site, given[0]))
            require(is_number(site, given[2]) and _always_runs(site, given[2]))
            written = given[0]
        case _:
            refuse()
    _check_writable(site, written, statement)
    site.changes("the write in place now always happens, which autograd may refuse")


def _check_writable(site: Site, written: ast.expr, statement: ast.stmt) -> None:
    """Nothing in the function may have saved the tensor for its gradient."""
    if not isinstance(written, ast.Name):
        return
    made = site.scope.definition(written)
    if made and is_new(site, made):
        saves = operation(site, made).name in KEEP_RESULT or layer_kind(site, made) == "pointwise"
        require(not saves and not isinstance(getattr(made, "op", None), ast.Pow))
    version = site.scope.version(written.id, statement)
    for read in site.scope.reads_since(written.id, version, statement):
        is_own = site.scope.version(written.id, read) is version
        if is_own and read.lineno < statement.lineno:
            user = user_of(site, read)
            is_plain = isinstance(user, ast.Compare | ast.Subscript | ast.Attribute | ast.BinOp)
            is_plain |= operation(site, user).name in GRADIENT_FREE | {"sum", "mean", "clone"}
            require(is_plain and not own_risks(site, user) & CURVED)


def _always_runs(site: Site, node: ast.expr) -> bool:
    return is_total(site, node) and not any(is_read(site, each) for each in walk(node))


def _check_selected(site: Site, node: ast.expr, mask: ast.expr, written: ast.expr) -> None:
    """The value must be computable when nothing is selected."""
    if isinstance(node, ast.Subscript) and alike(node.slice, mask):
        require(is_total(site, node.value) and site.tensor(node.value))
        _check_idle(site, node.value, written)
    elif is_number(site, node):
        require(_always_runs(site, node))
    else:
        require(not own_risks(site, node) & (EFFECT | RAISES))
        parts = operands(site, node)
        for part in refuse() if parts is None else parts:
            _check_selected(site, part, mask, written)


def _check_idle(site: Site, value: ast.expr, kept: ast.expr) -> None:
    Test(site, enclosing_test(site).test).check_idle([value], [kept])


def _check_filled(site: Site, update: ast.expr, same: ast.expr, mask: ast.expr) -> None:
    """`update` must equal `same` when the mask is empty."""
    name, given, keywords = operation(site, update)
    require(len(given) == 3 and not keywords and isinstance(same, ast.Name))
    assert isinstance(same, ast.Name)
    if name == "masked_fill":
        kept, chooser, value = given
    else:
        require(name == "where" and site.callee(update))
        chooser, value, kept = given
    require(alike(kept, same) and is_view_of(site, chooser, mask))
    require(_always_runs(site, value) and is_total(site, chooser))
    _check_idle(site, value, kept)
    if is_private(site, same.id, site.statement):
        site.changes(f"`{same.id}` may get other strides, and lose a `channels_last` format")
    else:
        require(not is_changed_later(site, same, site.statement))
        site.changes(f"the result is now always a copy of `{same.id}`")
    if not {**roots(site, chooser), **roots(site, value)}.keys() <= roots(site, kept).keys():
        site.assume(f"the update keeps the shape of `{same.id}`")
    if name == "where":
        site.assume(f"the update keeps the dtype of `{same.id}`")
    elif getattr(value, "value", None) not in (0, 1):
        site.assume(f"the dtype of `{same.id}` can hold {site.quote(value)}")
