"""A quotient of sizes that is rounded through a float becomes integer division."""

from __future__ import annotations

import ast

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit.code import Code, chain, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.integers import INTEGER, NATURAL, proof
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

    def __init__(self, site: Site, node: ast.expr) -> None:
        self.site = site
        self.above: list[Code] = []
        self.below: list[Code] = []
        self.terms: list[ast.expr] = []
        self.divisors: list[ast.expr] = []
        self.rounds_early = False
        self._take(node, is_divisor=False, is_last=True)

    def _take(self, node: ast.expr, is_divisor: bool, is_last: bool = False) -> None:
        same, other = (self.below, self.above) if is_divisor else (self.above, self.below)
        match node:
            case ast.BinOp(left=left, op=ast.Div() | ast.Mult() as op, right=right) if (
                self._is_float(node)
            ):
                divides = isinstance(op, ast.Div)
                self.rounds_early |= divides and not is_last and not _is_power_of_two(right)
                self._take(left, is_divisor)
                self._take(right, is_divisor != divides)
            case ast.Call(args=[inner]) if self.site.callee(node) == "builtins.float":
                self._take(inner, is_divisor)
            case ast.Constant(value=float(value)):
                require(0 < value <= _LARGEST_EXACT_TERM)
                top, bottom = value.as_integer_ratio()
                require(bottom <= _LARGEST_EXACT_TERM)  # 0.25 is exact, and 0.1 is not.
                same += [number(top)] * (top > 1)
                other += [number(bottom)] * (bottom > 1)
            case _:
                same.append(self.site.code(node))
                self.terms.append(node)
                self.divisors += [node] * is_divisor

    def _is_float(self, node: ast.expr) -> bool:
        match node:
            case ast.BinOp(op=ast.Div()) | ast.Constant(value=float()):
                return True
            case ast.BinOp(left=left, op=ast.Mult(), right=right):
                return self._is_float(left) or self._is_float(right)
        return self.site.callee(node) == "builtins.float"


def build(site: Site) -> Fix:
    whole, rounding, argument = _rounded(site)
    quotient = _Quotient(site, argument)
    require(quotient.above and quotient.below and is_pure(site, argument))
    least = NATURAL if rounding == "toward zero" else INTEGER
    for term in quotient.terms:
        if proof(site, term) < least:
            is_signed = least == INTEGER and not (rounding == "up" and term in quotient.divisors)
            _assume_integer(site, term, is_signed)
    if quotient.rounds_early:
        site.assume("the inner divisions are exact, as float rounding can otherwise be off by one")
    above, below = chain("*", quotient.above), chain("*", quotient.below)
    if rounding != "up":
        return site.fix("divide in integers", site.replace(whole, above.op("//", below)))
    if len(quotient.below) == 1 and below.text.isdigit() and int(below.text) > 0:
        result = above.op("+", number(int(below.text) - 1)).op("//", below)
    elif all(proof(site, each) != INTEGER for each in quotient.divisors):
        result = above.op("+", below).op("-", number(1)).op("//", below)
    else:
        result = above.signed("-").op("//", below).signed("-")  # Right for either sign.
    return site.fix("round up in integers", site.replace(whole, result))


def _rounded(site: Site) -> tuple[ast.AST, str, ast.expr]:
    """The call to replace, with any `int` around it; how it rounds; and what."""
    node = whole = site.node
    match node:
        case ast.Call(args=[ast.Call() as inner]) if site.callee(node) == "builtins.int":
            node = inner if site.callee(inner) in _ROUNDINGS else node
    if whole is node and site.callee(outer := site.parent(node)) == "builtins.int":
        whole = outer if isinstance(outer, ast.Call) and outer.args == [node] else whole
    name = site.callee(node)
    require(name in _ROUNDINGS and (whole is not node or not name.startswith("numpy.")))
    match node:
        case ast.Call(args=[argument], keywords=[]):
            return whole, _ROUNDINGS[name], argument
    refuse()


def _assume_integer(site: Site, term: ast.expr, is_signed: bool) -> None:
    kind = site.number_type(term)
    require(kind in ("int", "") and not site.tensor(term))
    condition = f"{site.quote(term)} is an int{'' if is_signed else ' that is not negative'}"
    if not is_signed and _subtracts(site, term):  # `int` and `//` part ways below zero
        site.doubt(condition)
    elif kind or proof(site, term) or _is_used_as_size(site, term):
        site.assume(condition)
    else:
        site.doubt(condition)


def _subtracts(site: Site, term: ast.expr) -> bool:
    defined = [site.scope.definition(n) for n in walk(term) if isinstance(n, ast.Name)]
    parts = [part for whole in (term, *filter(None, defined)) for part in walk(whole)]
    return any(isinstance(part, ast.BinOp) and isinstance(part.op, ast.Sub) for part in parts) or (
        isinstance(term, ast.UnaryOp)
    )


def _is_used_as_size(site: Site, term: ast.expr) -> bool:
    """Whether `view` or `reshape`, which take only ints, is given it or a whole part of it."""
    if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Mult):
        parts = (term.left, term.right)
        return all(proof(site, part) or _is_used_as_size(site, part) for part in parts)
    wanted = ast.dump(term)
    pending = [
        size
        for node in site.scope.parents
        if operation(site, node).name in ("view", "reshape")
        for size in operation(site, node).operands[1:]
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
