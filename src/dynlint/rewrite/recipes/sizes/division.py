"""A quotient of sizes that is rounded through a float becomes integer division."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.code import SUM, Code, chain, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import operator_of
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import INTEGER, NATURAL, int_range
from dynlint.rewrite.proof.risks import is_pure
from dynlint.source.syntax.nodes import walk

_ROUNDINGS = {
    "builtins.int": "toward zero",
    "math.trunc": "toward zero",
    "math.floor": "down",
    "numpy.floor": "down",
    "math.ceil": "up",
    "numpy.ceil": "up",
}
_LARGEST_EXACT_TERM = 1024


class _Quotient:
    """A product of ints over another."""

    def __init__(self, context: Context, node: ast.expr) -> None:
        self.context = context
        self.above: list[Code] = []
        self.below: list[Code] = []
        self.terms: list[ast.expr] = []
        self.divisors: list[ast.expr] = []
        self.rounds_early = False
        self.scales_by_ratio = False
        """Whether a quotient is multiplied, as in `n / 100 * size`, which is seldom exact."""
        self._take(node, is_divisor=False, is_last=True)

    def _take(
        self, node: ast.expr, is_divisor: bool, is_last: bool = False, is_chained: bool = False
    ) -> None:
        same, other = (self.below, self.above) if is_divisor else (self.above, self.below)
        match node:
            case ast.BinOp(left=left, op=ast.Div() | ast.Mult() as op, right=right) if (
                self._is_float(node)
            ):
                divides = isinstance(op, ast.Div)
                if divides and not is_last and not _is_power_of_two(right):
                    self.rounds_early = True
                    self.scales_by_ratio |= not is_divisor and not is_chained
                self._take(left, is_divisor, is_chained=divides and (is_last or is_chained))
                self._take(right, is_divisor != divides)
            case ast.Call(args=[inner]) if self.context.callee(node) == "builtins.float":
                self._take(inner, is_divisor)
            case ast.Constant(value=float(value)):
                require(0 < value <= _LARGEST_EXACT_TERM)
                top, bottom = value.as_integer_ratio()
                require(bottom <= _LARGEST_EXACT_TERM)  # 0.25 is exact, and 0.1 is not.
                same += [number(top)] * (top > 1)
                other += [number(bottom)] * (bottom > 1)
            case _:
                same.append(self.context.code(node))
                self.terms.append(node)
                self.divisors += [node] * is_divisor

    def _is_float(self, node: ast.expr) -> bool:
        match node:
            case ast.BinOp(op=ast.Div()) | ast.Constant(value=float()):
                return True
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                return self._is_float(left) or self._is_float(right)
        return self.context.callee(node) == "builtins.float"


def build(context: Context) -> Fix:
    whole, rounding, argument = _rounded(context)
    quotient = _Quotient(context, argument)
    require(quotient.above and quotient.below and is_pure(context, argument))
    least = NATURAL if rounding == "toward zero" else INTEGER
    for term in quotient.terms:
        if int_range(context, term) < least:
            is_signed = least == INTEGER and not (rounding == "up" and term in quotient.divisors)
            _assume_integer(context, term, is_signed)
    if quotient.rounds_early:
        state = context.doubt if quotient.scales_by_ratio else context.assume
        state("the inner divisions are exact, as float rounding can otherwise be off by one")
    above, below = chain("*", quotient.above), chain("*", quotient.below)
    if rounding != "up":
        return context.fix(
            "divide in integers", _in_place_of(context, whole, above.op("//", below))
        )
    if len(quotient.below) == 1 and below.text.isdigit() and int(below.text) > 0:
        result = above.op("+", number(int(below.text) - 1)).op("//", below)
    elif all(int_range(context, each) != INTEGER for each in quotient.divisors):
        result = above.op("+", below).op("-", number(1)).op("//", below)
    else:
        result = above.signed("-").op("//", below).signed("-")  # Right for either sign.
    return context.fix("round up in integers", _in_place_of(context, whole, result))


def _in_place_of(context: Context, whole: ast.AST, quotient: Code) -> Edit:
    """`(n // 48) * 32` needs no parentheses, but is misread without them."""
    is_factor = isinstance(operator_of(context.parent(whole)), ast.Mult | ast.Div)
    return context.replace(whole, Code(quotient.text, SUM) if is_factor else quotient)


def _rounded(context: Context) -> tuple[ast.AST, str, ast.expr]:
    """The call to replace, with any `int` around it; how it rounds; and what."""
    node = whole = context.node
    match node:
        case ast.Call(args=[ast.Call() as inner]) if context.callee(node) == "builtins.int":
            node = inner if context.callee(inner) in _ROUNDINGS else node
    if whole is node and context.callee(outer := context.parent(node)) == "builtins.int":
        whole = outer if isinstance(outer, ast.Call) and outer.args == [node] else whole
    name = context.callee(node)
    require(name in _ROUNDINGS and (whole is not node or not name.startswith("numpy.")))
    match node:
        case ast.Call(args=[argument], keywords=[]):
            return whole, _ROUNDINGS[name], argument
    refuse()


def _assume_integer(context: Context, term: ast.expr, is_signed: bool) -> None:
    kind = context.number_type(term)
    require(kind in ("int", "") and not context.tensor(term))
    condition = f"{context.quote(term)} is an int{'' if is_signed else ' that is not negative'}"
    if not is_signed and _subtracts(context, term):  # `int` and `//` part ways below zero
        context.doubt(condition)
    elif kind or int_range(context, term) or _is_used_as_size(context, term):
        context.assume(condition)
    else:
        context.doubt(condition)


def _subtracts(context: Context, term: ast.expr) -> bool:
    defined = [context.scope.definition(n) for n in walk(term) if isinstance(n, ast.Name)]
    parts = [part for whole in (term, *filter(None, defined)) for part in walk(whole)]
    return any(isinstance(part, ast.BinOp) and isinstance(part.op, ast.Sub) for part in parts) or (
        isinstance(term, ast.UnaryOp)
    )


def _is_used_as_size(context: Context, term: ast.expr) -> bool:
    """Whether `view` or `reshape`, which take only ints, is given a term or each of its factors."""
    if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Mult):
        parts = (term.left, term.right)
        return all(int_range(context, part) or _is_used_as_size(context, part) for part in parts)
    wanted = ast.dump(term)
    pending = [
        size
        for node in context.scope.parents
        if operation(context, node).name in ("view", "reshape")
        for size in operation(context, node).operands[1:]
    ]
    while pending:
        size = pending.pop()
        if ast.dump(size) == wanted:
            return True
        if isinstance(size, ast.BinOp):
            pending += [size.left, size.right]
    return False


def _is_power_of_two(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value in (1, 2, 4, 8, 16, 32, 64, 128, 256)
