"""Chooses between two expressions inside the graph, with `torch.where` or `torch.cond`."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.infer.domain.values import Unknown
from dynlint.rewrite.kit.code import TERNARY, Code, call, number
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import is_dense_layer
from dynlint.rewrite.proof.shapes import is_number, roots
from dynlint.rewrite.proof.sides import (
    bears_non_finite,
    fragile_operands,
    has_fragile_past,
    operations_in,
)
from dynlint.rewrite.recipes.branches.predicates import Predicate
from dynlint.source.syntax.nodes import walk

_COND_TRAINS = (2, 6)


class Side(NamedTuple):
    node: ast.expr
    """An expression of the function with this side's value, or its shape and dtype."""
    name: str = ""
    """The variable that already holds the value, if `node` is not to be written out."""
    update: ast.AugAssign | None = None
    """An update that is applied to that variable."""


class Selector:
    """Builds the expressions of one branch. `test` is its condition as it was written."""

    def __init__(self, site: Site, test: ast.expr, predicate: Predicate) -> None:
        self.site = site
        self.predicate = predicate
        self.uses = 0
        """How many times the predicate has been written out."""
        self._tested = operations_in(site, test, steps=1)

    def select(self, taken: Side, otherwise: Side) -> Code:
        site, sides = self.site, (taken, otherwise)
        self._check_dtypes(taken, otherwise)
        first, second = (self._roots(side) for side in sides)
        extra = [{**first, **second}[key] for key in first.keys() ^ second.keys()]
        settings = sorted(site.quote(each) for each in extra if _is_setting(site, each))
        if len(settings) < len(extra) or any(_has_layers(site, side) for side in sides):
            require(
                first
                and second
                and (first.keys() <= second.keys() or second.keys() <= first.keys())
            )
            return self._cond(taken, otherwise)
        for setting in settings:
            site.assume(f"{setting} is a number")
        for side, other in (sides, sides[::-1]):
            self._check_past(side, other)
        site.changes("both sides now run, and the result is always a new tensor")
        return self.where(True, self._written(taken, True), self._written(otherwise, False))

    def guarded(self, node: ast.expr, when: bool) -> Code:
        """An expression of one side, with 1 for each fragile operand while that is not taken."""
        site = self.site
        fragile = fragile_operands(site, node)
        if self._tested & ops.FINITENESS_TESTS:
            # The side for bad values runs on good ones too, but not the other way round.
            require(bears_non_finite(site, node))
        elif not bears_non_finite(site, node):
            site.assume("the side that is not taken stays finite")
        require(
            self._tested & ops.NEED_ELEMENTS or not operations_in(site, node) & ops.NEED_ELEMENTS
        )
        swaps: dict[ast.AST, Code] = {}
        for operand in fragile:
            swaps[operand] = self.where(when, site.code(operand, swaps), number(1))
        return site.code(node, swaps)

    def where(self, when: bool, chosen: Code, other: Code) -> Code:
        self.uses += 1
        pair = (chosen, other) if when == self.predicate.holds else (other, chosen)
        return call(self.site.spell("torch.where"), self.predicate.code, *pair)

    def _written(self, side: Side, when: bool) -> Code:
        if side.update is None:
            return Code(side.name) if side.name else self.guarded(side.node, when)
        symbol = _UPDATES.get(type(side.update.op), "")
        value = side.update.value
        require(symbol and (symbol != "/" or is_number(self.site, value)))
        if symbol == "*" and not is_number(self.site, value):
            require(not self._tested & ops.FINITENESS_TESTS)
            self.site.assume("the side that is not taken stays finite")
        return Code(side.name).op(symbol, self.guarded(value, when))

    def _cond(self, taken: Side, otherwise: Side) -> Code:
        site = self.site
        require(site.releases[-1] >= _COND_TRAINS and not (taken.update or otherwise.update))
        if site.releases[0] < _COND_TRAINS:
            site.doubt("torch is 2.6 or newer")
        site.assume("both sides give one shape, dtype and layout, or `torch.cond` raises")
        site.changes("eager calls get slower, as `torch.cond` compiles its sides")
        functions = []
        for side in (taken, otherwise)[:: 1 if self.predicate.holds else -1]:
            if not side.name:
                fragile_operands(site, side.node, layers=True)
            code = Code(side.name) if side.name else site.code(side.node)
            # `cond` refuses a side that returns its input.
            if side.name or not is_new(site, side.node):
                code = code.dot("clone()")
            functions.append(Code(f"lambda: {code.at(TERNARY)}", TERNARY))
        self._check_past(taken, otherwise)
        self._check_past(otherwise, taken)
        self.uses += 1
        return call(site.spell("torch.cond"), self.predicate.code, *functions, Code("()"))

    def _roots(self, side: Side) -> dict[object, ast.AST]:
        found = roots(self.site, side.node)
        return {**found, **(roots(self.site, side.update.value) if side.update else {})}

    def _check_dtypes(self, *sides: Side) -> None:
        site = self.site
        tensors = [site.tensor(side.node) for side in sides]
        require(any(tensors))
        for side, tensor in zip(sides, tensors, strict=True):
            require(tensor or isinstance(site.value(side.node), Unknown))
        dtypes = {tensor.dtype if tensor else "" for tensor in tensors}
        require(len(dtypes) == 1 or dtypes == {"", "float"})
        if dtypes != {"bool"}:
            site.assume("both sides have one dtype")

    def _check_past(self, side: Side, other: Side) -> None:
        """A variable that only one side reads got no gradient before. Now it gets zeros."""
        site = self.site
        shared = {node.id for node in walk(other.node) if isinstance(node, ast.Name)}
        own = side.update.value if side.update else side.node
        if side.name and not side.update:
            require(side.name in {*shared, other.name} or not has_fragile_past(site, own))
            return
        for node in walk(own):
            if isinstance(node, ast.Name) and node.id not in {*shared, other.name}:
                require(not has_fragile_past(site, node))
            if isinstance(node, ast.Attribute) and (
                site.tensor(node) or is_dense_layer(site, site.parent(node))
            ):
                site.changes("a parameter of the side not taken gets a zero gradient, not None")


_UPDATES = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def _is_setting(site: Site, node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and isinstance(site.value(node), Unknown)


def _has_layers(site: Site, side: Side) -> bool:
    return not side.name and any(is_dense_layer(site, node) for node in walk(side.node))
