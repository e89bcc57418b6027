"""`x[mask] = y[mask]` and `x[mask] *= c` compute every element, and pick with `torch.where`."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.infer.domain.values import Trait
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import OPERATORS, Code, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.aliasing import is_private
from dynlint.rewrite.proof.calls import has_no_effects, operation
from dynlint.rewrite.proof.masks import aligned, is_aligned, masked
from dynlint.rewrite.proof.operations import SETTINGS_FOLLOW
from dynlint.rewrite.proof.shapes import is_number, operands, roots, same_shape
from dynlint.source.syntax.nodes import walk

_UPDATES = (ast.Add, ast.Sub, ast.Mult, ast.Div)


class _Value:
    """The right-hand side: selections by the same mask, numbers, and tensors shared by all rows."""

    def __init__(self, site: Site, target: ast.Subscript) -> None:
        self.site = site
        self.index = ast.unparse(target.slice)
        self.selections: list[ast.Subscript] = []
        self.shared: list[ast.expr] = []
        self.is_linear = True
        self.is_polynomial = True

    def take(self, node: ast.expr) -> None:
        site = self.site
        if isinstance(node, ast.Subscript) and ast.unparse(node.slice) == self.index:
            require(site.tensor(node.value))
            self.selections.append(node)
        elif isinstance(node, ast.BinOp) and not is_number(site, node):
            self.combine(node.left, node.op, node.right)
        elif not is_number(site, node):
            parts = operands(site, node)
            if parts is None:
                require(_is_same_for_all(site, node))
                self.shared.append(node)
                return
            require(operation(site, node).name not in SETTINGS_FOLLOW)  # They mix elements.
            if not isinstance(node, ast.UnaryOp):
                self.is_linear = self.is_polynomial = False
            for part in parts:
                self.take(part)

    def combine(self, left: ast.expr, op: ast.operator, right: ast.expr) -> None:
        by_number = is_number(self.site, right)
        require(
            isinstance(op, (*_UPDATES, ast.Pow)) or (by_number and not isinstance(op, ast.MatMult))
        )
        scales = isinstance(op, ast.Mult | ast.Div) and by_number
        scales |= isinstance(op, ast.Mult) and is_number(self.site, left)
        if not (scales or isinstance(op, ast.Add | ast.Sub)):
            self.is_linear = False
            self.is_polynomial &= isinstance(op, ast.Mult)
        self.take(left)
        self.take(right)


def build(site: Site) -> Fix:
    statement = site.statement
    match statement:
        case ast.Assign(targets=[ast.Subscript() as target], value=given):
            value = _Value(site, target)
            value.take(given)
        case ast.AugAssign(target=ast.Subscript() as target, value=given):
            value = _Value(site, target)
            value.combine(target, statement.op, given)
        case _:
            refuse()
    use = masked(site, target)
    require(site.node in (target, *value.selections) and has_no_effects(site, given))
    require(value.is_polynomial or not value.shared)
    site.changes("every element is now computed")
    for each in value.selections:
        if not same_shape(site, each.value, use.base):
            site.assume(f"{site.quote(each.value)} has the shape of {site.quote(use.base)}")
    for tensor in value.shared:
        require((not use.skipped and use.skipped is not None) or not roots(site, tensor))
        site.assume(f"{site.quote(tensor)} is finite, and the same for every selected row")

    lines: list[Line] = []
    mask, base = site.code(use.mask), site.code(use.base)
    if not is_aligned(site, use) or not (value.is_linear or isinstance(use.mask, ast.Name)):
        name = Code(site.new_local("selected"))
        if not isinstance(use.mask, ast.Name):
            lines.append(Line(f"{name.text} = {mask.text}"))
            mask = name
        if not is_aligned(site, use):
            lines.append(Line(f"{name.text} = {aligned(site, use, mask).text}"))
        mask = name
    where = site.spell("torch.where")
    swaps: dict[ast.AST, Code] = {}
    for each in value.selections:
        # An element that is left out must send no NaN back, so it is replaced before it is used.
        whole = site.code(each.value)
        swaps[each] = whole if value.is_linear else call(where, mask, whole, number(1))
    new = site.code(given, swaps)
    if isinstance(statement, ast.AugAssign):
        new = swaps[target].op(OPERATORS[type(statement.op)][0], new)
    picked = call(where, mask, new, base)
    keeps_dtype = not value.shared and (isinstance(statement, ast.Assign) or is_number(site, given))
    if keeps_dtype and isinstance(use.base, ast.Name) and is_private(site, use.base.id, statement):
        lines.append(Line(f"{base.text} = {picked.text}"))
    else:
        lines.append(Line(base.dot(f"copy_({picked.text})").text))
    return site.fix(
        "pick with `torch.where`", statements.rewrite(site, statement, statement, lines)
    )


def _is_same_for_all(site: Site, node: ast.expr) -> bool:
    """A 0-d tensor, or part of the model's state. Anything else may have a row per selection."""
    tensor = site.tensor(node)
    if tensor is None or tensor.traits & Trait.RAGGED:
        return False
    while isinstance(node, ast.Subscript) and is_number(site, node.slice):
        node = node.value
    held = site.tensor(node)
    is_state = (
        held
        and isinstance(node, ast.Attribute)
        and held.traits & (Trait.PARAMETER | Trait.STATE | Trait.BUFFER)
    )
    return bool(is_state) or (not roots(site, node) and not _selects(node))


def _selects(root: ast.expr) -> bool:
    return any(isinstance(node, ast.Subscript) for node in walk(root))
