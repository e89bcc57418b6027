"""What evaluating an expression may do, beyond giving its value.

A rewrite may skip or repeat an expression only if it is pure, and may run it on inputs that a test
used to keep from it only if it is total. On the side of a `torch.where` that is not taken it must
also turn a zero gradient into zeros. The flags below answer all three questions. Calls are followed
into the project's helpers, and whatever is not known has every risk.
"""

from __future__ import annotations

import ast

from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.facts import NONE, Const, Dict, Instance, Scalar, Seq, options_of
from dynlint.rewrite.kit.scope import scope_of
from dynlint.rewrite.kit.syntax import attribute_of, decorators_of, function_of, items_of, literal
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.calls import Helper, helper_of, layer_kind, operation
from dynlint.rewrite.proof.kinds import is_tensor, reads_no_input, settings_in
from dynlint.semantic.syntax import assigned_targets
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops

EFFECT = 1
"""The code may change something, draw a random number, or block."""
RAISES = 2
"""The code raises for some values or sizes and not for others."""
NEEDS_ELEMENTS = 4
"""The code raises for an empty tensor."""
NONLINEAR = 8
"""The code turns a zero gradient into NaN where an operand is inf or NaN."""
SINGULAR = 16
"""The code gives a NaN gradient for some finite operands too, as a division or a root does."""
UNKNOWN_GRADIENT = 32
"""Nothing is known of its gradient."""
ANY = EFFECT | RAISES | NONLINEAR | UNKNOWN_GRADIENT

_DEEPEST_CALL = 3
_EFFECTS = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)
_PLAIN_STATEMENTS = (ast.Assign, ast.AnnAssign, ast.Return, ast.If, ast.For, ast.Expr, ast.Pass)


def is_pure(body: Body, root: ast.AST) -> bool:
    """Whether evaluating an expression changes nothing, so that it may be skipped or repeated."""
    return not risks(body, root) & EFFECT


def is_total(body: Body, root: ast.AST) -> bool:
    """Whether an expression may also be evaluated for inputs that never reached it before."""
    return not risks(body, root) & (EFFECT | RAISES | NEEDS_ELEMENTS)


def risks(body: Body, root: ast.AST, depth: int = 0) -> int:
    found = 0
    for node in walk(root):
        found |= own_risks(body, node, depth)
    return found


def own_risks(body: Body, node: ast.AST, depth: int = 0) -> int:
    """The risks of one node, without those of its operands."""
    match node:
        case ast.Name(ctx=ast.Load()):
            value = body.value(node)
            return EFFECT * (isinstance(value, Seq) and value.kind == "iterator")
        case ast.Call():
            return _of_call(body, node, depth)
        case ast.BinOp():
            return _of_arithmetic(body, node)
        case ast.Attribute(ctx=ast.Load(), value=owner, attr=name):
            if helper := helper_of(body, node):
                return _of_helper(helper, depth)
            found = facts.member(body.value(owner), name)
            is_called = function_of(body.scope.parents.get(node)) is node
            if found and not is_called and decorators_of(found.node):
                return ANY
            return RAISES * (NONE in options_of(body.value(owner)) or _may_be_unset(body, node))
        case ast.Subscript(ctx=ast.Load()):
            return 0 if _always_indexes(body, node) else RAISES
        case ast.Subscript() | ast.Attribute():
            return EFFECT
        case ast.Assert() | ast.Raise():
            return RAISES
        case ast.stmt():
            return 0 if isinstance(node, _PLAIN_STATEMENTS) else ANY
    return EFFECT * isinstance(node, _EFFECTS)


def fragile_operands(body: Body, node: ast.AST) -> list[tuple[ast.expr, str]]:
    """The operands that can make a node's gradient NaN, each with a value that can't."""
    name, given, _ = operation(body, node)
    if isinstance(node, ast.BinOp):
        name = {ast.Div: "div", ast.Pow: "pow"}.get(type(node.op), "")
        given = (node.left, node.right)
    if name in ("div", "true_divide"):
        found = list(given[1:])
    elif name == "pow":
        is_whole = [literal(each) for each in given[1:]] in ([1], [2], [3], [4])
        found = [] if is_whole else list(given)
    elif name in ops.SAFE_INPUTS or name in ("softmax", "log_softmax"):  # -inf is common there.
        found = list(given[:1])
    else:
        return []
    # A clamp or an added constant proves nothing: it may underflow, or be skipped on this side.
    return [
        (each, ops.SAFE_INPUTS.get(name, "1")) for each in found if settings_in(body, each) is None
    ]


def _of_arithmetic(body: Body, node: ast.BinOp) -> int:
    left, right = (settings_in(body, each) is not None for each in (node.left, node.right))
    if isinstance(node.op, ast.FloorDiv | ast.Mod):
        is_text = isinstance(literal(node.left), str)
        # `//` has no derivative, so a zero gradient raises there.
        whole = left or body.dtype(node.left) == "int"
        is_total = reads_no_input(body, node.right) and (whole or isinstance(node.op, ast.Mod))
        return 0 if is_text or is_total else RAISES
    if isinstance(node.op, ast.Div | ast.Pow) and not is_tensor(body, node):
        is_square = isinstance(node.op, ast.Pow) and literal(node.right) == 2
        divisor = node.right if isinstance(node.op, ast.Div) else node
        may_raise = RAISES * (not is_square and not reads_no_input(body, divisor))
        return may_raise if left and right else may_raise | _of_quotient_or_power(body, node, right)
    if isinstance(node.op, ast.Mult):
        return 0 if left or right else NONLINEAR
    if isinstance(node.op, ast.Div | ast.Pow):
        return _of_quotient_or_power(body, node, right)
    return NONLINEAR * isinstance(node.op, ast.MatMult)


def _of_quotient_or_power(body: Body, node: ast.BinOp, by_number: bool) -> int:
    if by_number and isinstance(node.op, ast.Div):
        return 0
    return NONLINEAR | SINGULAR * bool(fragile_operands(body, node))


def _of_call(body: Body, node: ast.Call, depth: int) -> int:
    callee = body.callee(node)
    if library.is_among(callee, library.PURE_FUNCTIONS):
        if any(each.arg in ("key", "out", None) for each in node.keywords):
            return ANY
        is_total = callee in library.TOTAL_FUNCTIONS or reads_no_input(body, node)
        return 0 if is_total else RAISES
    if helper := helper_of(body, node):
        return _of_helper(helper, depth)
    if layer_kind(body, node):
        return NONLINEAR
    name, given, keywords = operation(body, node)
    if name in ops.PURE:
        if name in ops.AMBIGUOUS_METHODS and not callee and not is_tensor(body, given[0]):
            return ANY
        if name in ops.QUOTIENTS_AND_POWERS and (keywords or len(given) != 2):
            return ANY & ~EFFECT
        return _of_operation(body, node, name, given)
    if name in ops.UNREPEATABLE_FACTORIES:
        return EFFECT
    if not callee and isinstance(node.func, ast.Attribute):
        kinds = options_of(body.value(node.func.value))
        is_data = all(isinstance(each, Const | Scalar | Seq | Dict) for each in kinds)
        if node.func.attr in library.READ_ONLY_ON_DATA and is_data:
            return RAISES * (node.func.attr == "index")
        if node.func.attr in library.READ_ONLY_METHODS:
            return ANY if any(isinstance(each, Instance) for each in kinds) else 0
    return ANY


def _of_operation(body: Body, node: ast.Call, name: str, given: tuple[ast.expr, ...]) -> int:
    found = RAISES * (name in ops.PARTIAL or (name == "where" and len(given) < 3))
    is_pairwise = name in ("max", "min") and len(given) == 2 and is_tensor(body, given[1])
    if name in ops.NEED_ELEMENTS and not is_pairwise:
        found |= NEEDS_ELEMENTS
    if name == "norm" and not _is_plain_norm(body, node):
        found |= NEEDS_ELEMENTS | UNKNOWN_GRADIENT
    if name in ("view", "reshape"):
        sizes = [each for size in given[1:] for each in items_of(size)]
        is_inferred = len(sizes) > 1 and any(isinstance(each, ast.UnaryOp) for each in sizes)
        found |= NEEDS_ELEMENTS * is_inferred
    if fragile_operands(body, node):
        return found | NONLINEAR | SINGULAR
    by_number = any(settings_in(body, each) is not None for each in given[1:])
    if name in ("mul", "div", "true_divide") and by_number:
        return found
    return found | NONLINEAR * (
        name in ops.NONLINEAR | ops.QUOTIENTS_AND_POWERS or name in ops.SAFE_INPUTS
    )


def _is_plain_norm(body: Body, node: ast.Call) -> bool:
    """An infinite order needs elements, and one below 1 has no finite gradient at zero."""
    called = operation(body, node)
    order = called.argument(1, "p") or called.argument(1, "ord") or ast.Constant(2)
    return literal(order) in (1, 2, "fro")


def _of_helper(helper: Helper, depth: int) -> int:
    if depth >= _DEEPEST_CALL:
        return ANY
    body = helper.body
    if "risks" not in body.memo:
        steps = body.function.body
        parts = steps if isinstance(steps, list) else [steps]
        found = EFFECT * bool(body.scope.shared)
        for part in parts:
            found |= risks(body, part, depth + 1)
        # A branch in it may be on data, and may guard what follows.
        tests = [each.test for each in body.scope.parents if isinstance(each, ast.If | ast.IfExp)]
        body.memo["risks"] = found | RAISES * any(is_tensor(body, test) for test in tests)
    return int(body.memo["risks"])


def _always_indexes(body: Body, node: ast.Subscript) -> bool:
    if attribute_of(node.value) == "shape":
        return reads_no_input(body, node.slice)
    if reads_no_input(body, node) and type(literal(node.slice)) is int:
        return True
    parts = items_of(node.slice)
    return all(
        (isinstance(part, ast.Slice) and not any(body.tensor(each) for each in walk(part)))
        or (isinstance(part, ast.Constant) and part.value in (None, ...))
        for part in parts
    )


def _may_be_unset(body: Body, read: ast.Attribute) -> bool:
    """Whether a read is of an attribute that only some paths through `__init__` set."""
    classes = [each for each in body.enclosing if isinstance(each, ast.ClassDef)]
    if not (classes and body.is_self(read.value)):
        return False
    for method, _ in body.module.class_bindings(classes[-1]).of("__init__"):
        if isinstance(method, ast.FunctionDef) and scope_of(body.module, method).attribute_stores(
            read.attr
        ):
            return not _always_sets(method.body, read.attr)
    return False


def _always_sets(block: list[ast.stmt], attribute: str) -> bool:
    return any(
        isinstance(step, ast.Raise)
        or attribute in map(attribute_of, assigned_targets(step))
        or (
            isinstance(step, ast.If)
            and all(_always_sets(each, attribute) for each in (step.body, step.orelse))
        )
        for step in block
    )
