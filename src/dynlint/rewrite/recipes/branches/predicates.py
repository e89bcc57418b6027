"""Splits a Python condition into plain tests and one boolean tensor with no dimensions.

In `if self.training and x.max() > 1`, the first term stays a Python test and the second becomes a
tensor. `and`, `or` and `not` become `&`, `|` and `~`, which don't short-circuit, so a later term
must be safe to evaluate on inputs that an earlier one used to keep from it.
"""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import asks_if_compiling
from dynlint.rewrite.kit.code import COMPARISON, Code, call, chain
from dynlint.rewrite.kit.facts import Tensor, Trait, Unknown, scalar_with, tensor_in
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.kinds import is_number, is_tensor, is_used_as_tensor
from dynlint.rewrite.proof.masks import count_selected
from dynlint.rewrite.proof.risks import (
    EFFECT,
    RAISES,
    is_pure,
    is_total,
    own_risks,
    risks,
)
from dynlint.rewrite.proof.shapes import same_shape, shape_sources
from dynlint.rewrite.proof.untaken import BackwardSlice, has_elements
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.operators import METADATA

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


def enclosing_test(
    context: Context, start: ast.AST | None = None
) -> ast.If | ast.IfExp | ast.Assert:
    """The construct in whose condition the finding lies."""
    node = start or context.node
    while True:
        parent = context.parent(node)
        if isinstance(parent, ast.If | ast.IfExp | ast.Assert) and parent.test is node:
            return parent
        require(isinstance(parent, _PARTS_OF_TESTS) and not isinstance(parent, ast.Lambda))
        node = parent


def split(context: Context, test: ast.expr, holds: bool = True) -> tuple[Code | None, list[Term]]:
    """`test` is `holds` just when the plain test passes and all of the terms do."""
    require(not asks_if_compiling(context, test))  # Its author has seen to it.
    plain: list[Code] = []
    terms: list[Term] = []
    for term in conjuncts(test, holds):
        if _reads_data(context, term.node):
            terms.append(term)
            continue
        # It will now run first, so it must not rely on the terms before it, nor skip their effects.
        require(not terms or is_total(context, term.node))
        require(all(is_pure(context, each.node) for each in terms))
        plain.append(context.code(term.node) if term.holds else context.negation(term.node))
    require(
        any(context.scope.is_inside(context.node, term.node) for term in terms)
        or context.node is test
    )
    require(terms)
    return chain("and", plain) if plain else None, terms


def predicate(context: Context, terms: list[Term]) -> Predicate:
    for term in terms[1:]:
        _check_unguarded(context, term.node, terms[0].node)
    parts = [_of(context, node) if holds else _of(context, node).opposite for node, holds in terms]
    if len(parts) == 1:
        return parts[0]
    if not any(part.holds for part in parts):
        return Predicate(chain("|", [part.code for part in parts]), holds=False)
    return Predicate(chain("&", [part.true for part in parts]))


def read_tensor(context: Context, node: ast.AST) -> ast.expr | None:
    """The `t` of `t.item()`, `float(t)` or `bool(t)`, and of `int(t)` where that rounds nothing."""
    called = operation(context, node)
    subject = called.subject if called.name == "item" else None
    if isinstance(node, ast.Call) and context.callee(node) in _CASTS and len(node.args) == 1:
        is_item = operation(context, node.args[0]).name == "item"
        subject = read_tensor(context, node.args[0]) if is_item else node.args[0]
    tensor = context.tensor(subject) if subject else None
    is_rounded = context.callee(node) == "builtins.int" and tensor and tensor.dtype != "int"
    return subject if tensor and not is_rounded else None


def whole_read(context: Context, node: ast.AST) -> ast.expr:
    """A read, with the cast around it in `int(t.item())`."""
    whole = context.parent(node) if context.callee(context.parent(node)) in _CASTS else node
    return whole if isinstance(whole, ast.expr) else refuse()


def conjuncts(node: ast.expr, holds: bool) -> list[Term]:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return conjuncts(node.operand, not holds)
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) == holds:
        return [term for value in node.values for term in conjuncts(value, holds)]
    return [Term(node, holds)]


def _reads_data(context: Context, node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(values=values):
            return any(_reads_data(context, value) for value in values)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _reads_data(context, operand)
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[container]):
            return context.tensor(container) is not None
        case ast.Call(args=[ast.GeneratorExp(elt=item) | ast.ListComp(elt=item)]):
            return _reads_data(context, item)
    value = context.value(node)
    return bool(
        tensor_in(value)
        or scalar_with(value, Trait.READ)
        or read_tensor(context, node)
        or _tested_for_finiteness(context, node)
        or (isinstance(node, ast.Compare) and count_selected(context, node.left))
        or operation(context, node).name in ("equal", "allclose")
    )


def _tested_for_finiteness(context: Context, node: ast.AST) -> ast.expr | None:
    """The `t` of `math.isnan(t.item())`, `math.isfinite(t)` and the like."""
    package, _, name = context.callee(node).partition(".")
    if package not in ("math", "numpy") or name not in ("isnan", "isinf", "isfinite"):
        return None
    match node:
        case ast.Call(args=[given], keywords=[]):
            is_scalar = package == "math" and context.tensor(given)
            return given if is_scalar else read_tensor(context, given)
    return None


def _check_unguarded(context: Context, node: ast.expr, first: ast.expr) -> None:
    """A term that `and` or `or` could skip will now always be evaluated."""
    for step in walk(node):
        # The read itself goes.
        is_read = read_tensor(context, step) or _tested_for_finiteness(context, step)
        require(is_read or not own_risks(context, step) & (EFFECT | RAISES))
        require(has_elements(context, step, first))
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else [node]
    for side in sides if not _is_membership(node) else ():
        tensor = read_tensor(context, side) or _tested_for_finiteness(context, side) or side
        if context.tensor(tensor) and shape_sources(context, tensor):
            context.assume(f"{context.quote(tensor)} has one element, even where it was not tested")


def _is_membership(node: ast.expr) -> bool:
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn)


def _of(context: Context, node: ast.expr) -> Predicate:
    match node:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _of(context, operand).opposite
        case ast.BoolOp(op=op):
            is_and = isinstance(op, ast.And)
            whole = predicate(context, conjuncts(node, is_and))
            return whole if is_and else whole.opposite
        case ast.Compare(left=item, ops=[ast.In() | ast.NotIn() as op], comparators=[container]):
            require(context.tensor(container) and is_number(context, item))
            found = context.code(container).op("==", context.code(item)).dot("any()")
            return Predicate(found, isinstance(op, ast.In))
        case ast.Compare(
            left=ast.Call(args=[distinct]) as count, ops=[ast.Gt()], comparators=[ast.Constant(1)]
        ) if context.callee(count) == "builtins.len" and operation(context, distinct).name in (
            "unique",
            "unique_consecutive",
        ):
            return Predicate(_varies(context, operation(context, distinct).subject or refuse()))
        case ast.Compare():
            return Predicate(_compared(context, node))
        case ast.Call(args=[ast.GeneratorExp() | ast.ListComp() as items], keywords=[]):
            return Predicate(_over_items(context, node, items))
    if subject := _tested_for_finiteness(context, node):
        test = call(
            context.spell(f"torch.{context.callee(node).rpartition('.')[2]}"), context.code(subject)
        )
        return Predicate(_single(context, test, [subject]))
    if subject := read_tensor(context, node):
        return _of(context, subject)
    if operation(context, node).name in ("equal", "allclose"):
        return Predicate(_all_alike(context, node))
    tensor = context.tensor(node) or refuse()
    code = _as_tensor(context, context.code(node), [node])
    return Predicate(
        _single(context, code if tensor.dtype == "bool" else code.dot("bool()"), [node])
    )


def _compared(context: Context, node: ast.Compare) -> Code:
    written = [node.left, *node.comparators]
    require(len(written) == 2 or is_total(context, node))
    sides = [
        side if context.callee(side) == "builtins.bool" else read_tensor(context, side) or side
        for side in written
    ]
    if sides != written:
        context.changes("the comparison is now made in the tensor's precision")
    counts = {side: count for side in sides if (count := count_selected(context, side))}
    for side in [each for each in sides if each not in counts]:
        is_read = scalar_with(context.value(side), Trait.READ)
        is_plain = is_number(context, side) or isinstance(context.value(side), Unknown)
        require(_is_array(context, side) or (is_plain and not is_read))
    pairs = []
    for left, op, right in zip(sides, node.ops, sides[1:], strict=False):
        require(any(each in counts or _is_array(context, each) for each in (left, right)))
        symbol = _SYMBOLS.get(type(op)) or refuse()
        texts = [
            (counts.get(each) or context.code(each)).at(COMPARISON + 1) for each in (left, right)
        ]
        pairs.append(Code(f" {symbol} ".join(texts), COMPARISON))
    code, others = chain("&", pairs), [side for side in sides if side not in counts]
    # `t == None` is Python's False, and no tensor.
    is_equality = any(isinstance(op, ast.Eq | ast.NotEq) for op in node.ops)
    is_open = any(
        isinstance(context.value(n), Unknown) and not is_tensor(context, n) for n in others
    )
    if is_equality and is_open:
        code = call(context.spell("torch.as_tensor"), code)
    elif not counts:
        code = _as_tensor(context, code, sides)
    return _single(context, code, others)


def _is_array(context: Context, node: ast.expr) -> bool:
    """Whether a value is a tensor, or numpy's view of one, which Dynamo traces as a tensor."""
    value = context.value(node)
    if isinstance(value, Tensor) and value.traits & Trait.NUMPY:
        steps = BackwardSlice(context, [node], everything=True).steps
        return any(operation(context, step).name == "numpy" for step, _ in steps)
    return context.tensor(node) is not None


def _varies(context: Context, node: ast.expr) -> Code:
    tensor = context.tensor(node)
    require(tensor and tensor.dtype == "int" and is_pure(context, node))  # So never NaN.
    return context.code(node).dot("flatten().diff().any()")


def _over_items(context: Context, node: ast.Call, items: ast.GeneratorExp | ast.ListComp) -> Code:
    name = context.callee(node).removeprefix("builtins.")
    require(name in ("any", "all") and is_pure(context, items))
    require(not risks(context, items.elt) & RAISES)
    if not is_total(context, items.elt):
        context.assume("no item is an empty tensor")
    require(not any(clause.ifs for clause in items.generators))
    context.assume(f"{context.quote(items.generators[0].iter)} is never empty")
    text = context.code(items, {items.elt: _of(context, items.elt).true}).text
    return call(context.spell("torch.stack"), Code(f"[{text[1:-1]}]")).dot(f"{name}()")


def _all_alike(context: Context, node: ast.expr) -> Code:
    name, given, keywords = operation(context, node)
    require(len(given) >= 2 and (context.tensor(given[0]) or context.callee(node)))
    if name == "equal":
        # `==` broadcasts, where `equal` says no.
        if not same_shape(context, *given[:2]):
            context.doubt(f"{context.quote(given[0])} has the shape of {context.quote(given[1])}")
        return context.code(given[0]).op("==", context.code(given[1])).dot("all()")
    options = [Code(f"{keyword.arg}={context.code(keyword.value).text}") for keyword in keywords]
    return call(context.spell("torch.isclose"), *map(context.code, given), *options).dot("all()")


def _as_tensor(context: Context, code: Code, parts: list[ast.expr]) -> Code:
    """Other callers may pass a number, unless the function itself shows that it is a tensor."""
    if any(is_used_as_tensor(context, part) for part in parts):
        return code
    return call(context.spell("torch.as_tensor"), code)


def _single(context: Context, code: Code, parts: list[ast.expr]) -> Code:
    """Python takes the truth of one element at any rank, and so does an assert. `where` doesn't."""
    if _is_check(context.scope.statement_of(context.node)) and not _in_ternary(context):
        return code
    for part in parts:
        for root in shape_sources(context, part).values():
            is_plain = isinstance(root, ast.Attribute) or operation(context, root).name in METADATA
            if isinstance(context.value(root), Tensor) or not is_plain:
                return code.dot("reshape(())")
            if isinstance(root, ast.Attribute):
                context.assume(f"{context.quote(root)} is a number")
    return code


def _is_check(statement: ast.stmt | None) -> bool:
    match statement:
        case ast.If(body=[*_, ast.Raise()], orelse=[]) | ast.Assert():
            return True
    return False


def _in_ternary(context: Context) -> bool:
    return any(isinstance(each, ast.IfExp) for each in context.scope.ancestors(context.node))
