"""Splits a Python condition into plain tests and one boolean tensor with no dimensions."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.infer.domain.values import Tensor, Trait, Unknown, scalar_with, tensor_in
from dynlint.rewrite.kit.code import COMPARISON, Code, call, chain
from dynlint.rewrite.kit.guards import asks_if_compiling
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.idle import Past, has_elements
from dynlint.rewrite.proof.kinds import is_number, shows_tensor
from dynlint.rewrite.proof.masks import count_selected
from dynlint.rewrite.proof.operations import METADATA
from dynlint.rewrite.proof.risks import (
    EFFECT,
    RAISES,
    is_pure,
    is_total,
    own_risks,
    risks,
)
from dynlint.rewrite.proof.shapes import roots, same_shape
from dynlint.source.syntax.nodes import walk

_SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_CASTS = ("builtins.float", "builtins.bool", "builtins.int")
_PARTS_OF_TESTS = (ast.expr, ast.comprehension, ast.keyword)


class Term(NamedTuple):
    node: ast.expr
    holds: bool


class Predicate(NamedTuple):
    code: Code
    holds: bool = True

    @property
    def true(self) -> Code:
        return self.code if self.holds else self.code.signed("~")

    @property
    def opposite(self) -> Predicate:
        return Predicate(self.code, not self.holds)


def enclosing_test(site: Site, start: ast.AST | None = None) -> ast.If | ast.IfExp | ast.Assert:
    """The construct in whose condition the finding lies."""
    node = start or site.node
    while True:
        parent = site.parent(node)
        if isinstance(parent, ast.If | ast.IfExp | ast.Assert) and parent.test is node:
            return parent
        require(isinstance(parent, _PARTS_OF_TESTS) and not isinstance(parent, ast.Lambda))
        node = parent


def split(site: Site, test: ast.expr, holds: bool = True) -> tuple[Code | None, list[Term]]:
    """`test` is `holds` just when the plain test passes and all of the terms do."""
    require(not asks_if_compiling(site, test))  # Its author has seen to it.
    plain: list[Code] = []
    terms: list[Term] = []
    for term in conjuncts(test, holds):
        if _reads_data(site, term.node):
            terms.append(term)
            continue
        # It will now run first, so it must not rely on what it followed.
        require(not terms or is_total(site, term.node))
        plain.append(site.code(term.node) if term.holds else site.code(term.node).negated())
    require(any(site.scope.is_inside(site.node, term.node) for term in terms) or site.node is test)
    require(terms)
    return chain("and", plain) if plain else None, terms


def predicate(site: Site, terms: list[Term]) -> Predicate:
    for term in terms[1:]:
        _check_unguarded(site, term.node, terms[0].node)
    parts = [_of(site, node) if holds else _of(site, node).opposite for node, holds in terms]
    if len(parts) == 1:
        return parts[0]
    if not any(part.holds for part in parts):
        return Predicate(chain("|", [part.code for part in parts]), holds=False)
    return Predicate(chain("&", [part.true for part in parts]))


def read_tensor(site: Site, node: ast.AST) -> ast.expr | None:
    """The `t` of `t.item()`, `float(t)` or `bool(t)`, and of `int(t)` where that rounds nothing."""
    called = operation(site, node)
    subject = called.subject if called.name == "item" else None
    if isinstance(node, ast.Call) and site.callee(node) in _CASTS and len(node.args) == 1:
        is_item = operation(site, node.args[0]).name == "item"
        subject = read_tensor(site, node.args[0]) if is_item else node.args[0]
    tensor = site.tensor(subject) if subject else None
    is_rounded = site.callee(node) == "builtins.int" and getattr(tensor, "dtype", "") != "int"
    return subject if tensor and not is_rounded else None


def whole_read(site: Site, node: ast.AST) -> ast.expr:
    """A read, with the cast around it in `int(t.item())`."""
    whole = site.parent(node) if site.callee(site.parent(node)) in _CASTS else node
    return whole if isinstance(whole, ast.expr) else refuse()


def conjuncts(node: ast.expr, holds: bool) -> list[Term]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return conjuncts(node.operand, not holds)
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) == holds:
        return [term for value in node.values for term in conjuncts(value, holds)]
    return [Term(node, holds)]


def _reads_data(site: Site, node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(values=values):
            return any(_reads_data(site, value) for value in values)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _reads_data(site, operand)
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
            return site.tensor(container) is not None
        case ast.Call(args=[ast.GeneratorExp(elt=item) | ast.ListComp(elt=item)]):
            return _reads_data(site, item)
    value = site.value(node)
    return bool(
        tensor_in(value)
        or scalar_with(value, Trait.READ)
        or read_tensor(site, node)
        or _tested_for_finiteness(site, node)
        or (isinstance(node, ast.Compare) and count_selected(site, node.left))
        or operation(site, node).name in ("equal", "allclose")
    )


def _tested_for_finiteness(site: Site, node: ast.AST) -> ast.expr | None:
    """The `t` of `math.isnan(t.item())`, `math.isfinite(t)` and the like."""
    package, _, name = site.callee(node).partition(".")
    if package not in ("math", "numpy") or name not in ("isnan", "isinf", "isfinite"):
        return None
    match node:
        case ast.Call(args=[given], keywords=[]):
            is_scalar = package == "math" and site.tensor(given)
            return given if is_scalar else read_tensor(site, given)
    return None


def _check_unguarded(site: Site, node: ast.expr, first: ast.expr) -> None:
    """A term that `and` or `or` could skip will now always be evaluated."""
    for step in walk(node):
        # The read itself goes.
        is_read = read_tensor(site, step) or _tested_for_finiteness(site, step)
        require(is_read or not own_risks(site, step) & (EFFECT | RAISES))
        require(has_elements(site, step, first))
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else [node]
    for side in sides if not _is_membership(node) else ():
        tensor = read_tensor(site, side) or _tested_for_finiteness(site, side) or side
        if site.tensor(tensor) and roots(site, tensor):
            site.assume(f"{site.quote(tensor)} has one element, even where it was not tested")


def _is_membership(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn)


def _of(site: Site, node: ast.expr) -> Predicate:
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _of(site, operand).opposite
        case ast.BoolOp(op=op):
            is_and = isinstance(op, ast.And)
            whole = predicate(site, conjuncts(node, is_and))
            return whole if is_and else whole.opposite
        case ast.Compare(left=item, ops=[ast.In() | ast.NotIn() as op], comparators=[container]):
            require(site.tensor(container) and is_number(site, item))
            found = site.code(container).op("==", site.code(item)).dot("any()")
            return Predicate(found, isinstance(op, ast.In))
        case ast.Compare(
            left=ast.Call(args=[distinct]) as count, ops=[ast.Gt()], comparators=[ast.Constant(1)]
        ) if site.callee(count) == "builtins.len" and operation(site, distinct).name in (
            "unique",
            "unique_consecutive",
        ):
            return Predicate(_varies(site, operation(site, distinct).subject or refuse()))
        case ast.Compare():
            return Predicate(_compared(site, node))
        case ast.Call(args=[ast.GeneratorExp() | ast.ListComp() as items], keywords=[]):
            return Predicate(_over_items(site, node, items))
    if subject := _tested_for_finiteness(site, node):
        test = call(site.spell(f"torch.{site.callee(node).rpartition('.')[2]}"), site.code(subject))
        return Predicate(_single(site, test, [subject]))
    if subject := read_tensor(site, node):
        return _of(site, subject)
    if operation(site, node).name in ("equal", "allclose"):
        return Predicate(_all_alike(site, node))
    tensor = site.tensor(node) or refuse()
    code = _as_tensor(site, site.code(node), [node])
    return Predicate(_single(site, code if tensor.dtype == "bool" else code.dot("bool()"), [node]))


def _compared(site: Site, node: ast.Compare) -> Code:
    written = [node.left, *node.comparators]
    require(len(written) == 2 or is_total(site, node))
    sides = [
        side if site.callee(side) == "builtins.bool" else read_tensor(site, side) or side
        for side in written
    ]
    if sides != written:
        site.changes("the comparison is now made in the tensor's precision")
    counts = {side: count for side in sides if (count := count_selected(site, side))}
    for side in [each for each in sides if each not in counts]:
        is_read = scalar_with(site.value(side), Trait.READ)
        is_plain = is_number(site, side) or isinstance(site.value(side), Unknown)
        require(_is_array(site, side) or (is_plain and not is_read))
    pairs = []
    for left, op, right in zip(sides, node.ops, sides[1:], strict=False):
        require(any(each in counts or _is_array(site, each) for each in (left, right)))
        symbol = _SYMBOLS.get(type(op)) or refuse()
        texts = [(counts.get(each) or site.code(each)).at(COMPARISON + 1) for each in (left, right)]
        pairs.append(Code(f" {symbol} ".join(texts), COMPARISON))
    code, others = chain("&", pairs), [side for side in sides if side not in counts]
    return _single(site, code if counts else _as_tensor(site, code, sides), others)


def _is_array(site: Site, node: ast.expr) -> bool:
    """Whether it is a tensor, or numpy's view of one, which Dynamo traces as a tensor."""
    value = site.value(node)
    if isinstance(value, Tensor) and value.traits & Trait.NUMPY:
        steps = Past(site, [node], everything=True).steps
        return any(operation(site, step).name == "numpy" for step, _ in steps)
    return site.tensor(node) is not None


def _varies(site: Site, node: ast.expr) -> Code:
    tensor = site.tensor(node)
    require(tensor and tensor.dtype == "int" and is_pure(site, node))  # So never NaN.
    return site.code(node).dot("flatten().diff().any()")


def _over_items(site: Site, node: ast.Call, items: ast.GeneratorExp | ast.ListComp) -> Code:
    name = site.callee(node).removeprefix("builtins.")
    require(name in ("any", "all") and is_pure(site, items))
    require(not risks(site, items.elt) & RAISES)
    if not is_total(site, items.elt):
        site.assume("no item is an empty tensor")
    require(not any(clause.ifs for clause in items.generators))
    site.assume(f"{site.quote(items.generators[0].iter)} is never empty")
    text = site.code(items, {items.elt: _of(site, items.elt).true}).text
    return call(site.spell("torch.stack"), Code(f"[{text[1:-1]}]")).dot(f"{name}()")


def _all_alike(site: Site, node: ast.expr) -> Code:
    name, given, keywords = operation(site, node)
    require(len(given) >= 2 and (site.tensor(given[0]) or site.callee(node)))
    if name == "equal":
        # `==` broadcasts, where `equal` says no.
        if not same_shape(site, *given[:2]):
            site.doubt(f"{site.quote(given[0])} has the shape of {site.quote(given[1])}")
        return site.code(given[0]).op("==", site.code(given[1])).dot("all()")
    options = [Code(f"{keyword.arg}={site.code(keyword.value).text}") for keyword in keywords]
    return call(site.spell("torch.isclose"), *map(site.code, given), *options).dot("all()")


def _as_tensor(site: Site, code: Code, parts: list[ast.expr]) -> Code:
    """Other callers may pass a number, unless the function itself shows that it is a tensor."""
    if any(shows_tensor(site, part) for part in parts):
        return code
    return call(site.spell("torch.as_tensor"), code)


def _single(site: Site, code: Code, parts: list[ast.expr]) -> Code:
    """Python takes the truth of one element at any rank, and raises for more. So does this."""
    for part in parts:
        for root in roots(site, part).values():
            is_plain = isinstance(root, ast.Attribute) or operation(site, root).name in METADATA
            if isinstance(site.value(root), Tensor) or not is_plain:
                return code.dot("reshape(())")
    return code
