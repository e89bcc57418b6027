"""Chooses between two expressions inside the graph, with `torch.where` or `torch.cond`.

`torch.where` runs both sides, so each must be harmless on the inputs that used to skip it. An
operand whose gradient could be NaN there, such as a divisor, is replaced by a safe value while its
side is not taken. Sides that are costly, or whose shapes can't be shown equal, get a suggestion of
`torch.cond`, which refuses too much of ordinary code to be applied.
"""

from __future__ import annotations

import ast
import math
from typing import NamedTuple

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import TERNARY, Code, call
from dynlint.rewrite.kit.facts import NONE, Unknown, constant, options_of
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.syntax import NOT_LITERAL, function_of, literal, operator_of, owner_of
from dynlint.rewrite.proof import library, risks
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import calls_module, helper_of, layer_kind, operation
from dynlint.rewrite.proof.kinds import is_number, is_read, is_setting, is_tensor, settings_in
from dynlint.rewrite.proof.shapes import ShapeSources, shape_sources
from dynlint.rewrite.proof.untaken import BackwardSlice, Condition, check_sources_stay, has_elements
from dynlint.rewrite.recipes.branches.predicates import Predicate
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops

_COND_TRAINS = (2, 6)
_LARGEST_HALF = 65504
_UPDATES = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_MAKE_CONTIGUOUS = ops.MIXING | {"masked_fill", "contiguous"}
_CHANGE_STORAGE = library.words("double half bfloat16 to type_as cpu contiguous")


class Side(NamedTuple):
    node: ast.expr
    """An expression of the function with this side's value, or its shape and dtype."""
    name: str = ""
    """The variable that already holds the value, if `node` is not to be written out."""
    update: ast.AugAssign | None = None
    """An update that is applied to that variable."""

    @property
    def parts(self) -> list[ast.AST]:
        return [self.node, self.update.value] if self.update else [self.node]


class Selector:
    """Builds the expressions of one branch, whose statements or ternary are `region`."""

    def __init__(
        self, context: Context, test: ast.expr, predicate: Predicate, region: list[ast.AST]
    ) -> None:
        self.context = context
        self.predicate = predicate
        self.uses = 0
        """How many times the predicate has been written out."""
        self._region = region
        self._test = Condition(context, test)
        self._tested = test

    def select(self, taken: Side, otherwise: Side) -> Code:
        context, sides = self.context, (taken, otherwise)
        self._check_dtypes(taken, otherwise)
        first, second = (self._shape_sources(side) for side in sides)
        extra = [{**first, **second}[key] for key in first.keys() ^ second.keys()]
        settings = sorted(context.quote(each) for each in extra if _is_plain(context, each))
        is_costly = any(not side.name and _is_costly(context, side.node) for side in sides)
        if len(settings) < len(extra) or is_costly:
            is_nested = first.keys() <= second.keys() or second.keys() <= first.keys()
            require(first and second and is_nested)
            code = self._cond(taken, otherwise)
        else:
            for setting in settings:
                context.assume(f"{setting} is a number")
            context.changes("both sides now run, and the result is always a new tensor")
            code = self.where(True, self._written(taken, True), self._written(otherwise, False))
            # `where` would pass on the other side's strides, which a later `view` may not take.
            if any(self._is_relaid(side, other) for side, other in (sides, sides[::-1])):
                code = code.dot("contiguous()")
        check_sources_stay(context, [*taken.parts, *otherwise.parts], context.node)
        self.check_untaken(taken, otherwise, True)
        self.check_untaken(otherwise, taken, False)
        return code

    def holds(self, node: ast.AST) -> bool:
        """Whether a node lies in one of the sides."""
        return any(self.context.scope.is_inside(node, each) for each in self._region)

    def check_untaken(self, side: Side, other: Side, when: bool) -> None:
        self._test.check_untaken(side.parts, other.parts, self._region, when)

    def guarded(self, node: ast.expr, when: bool) -> Code:
        """An expression of one side, with safe values for fragile operands while it is untaken."""
        context = self.context
        if self.check_runs(node, when) & risks.NONLINEAR:
            self._assume_finite()
        for step in walk(node):
            match step:
                case ast.BinOp(op=ast.Div(), right=divisor):
                    _assume_not_zero(context, divisor)
        swaps: dict[ast.AST, Code] = {}
        for step in reversed(walk(node)):
            for operand, safe in self._fragile(step, node):
                require(is_tensor(context, operand))
                swaps[operand] = self.where(when, context.code(operand, swaps), Code(safe))
        return context.code(node, swaps)

    def check_runs(self, node: ast.expr, when: bool | None = None) -> int:
        """Refuses an expression that can't also run when its side is not taken."""
        context = self.context
        found = 0
        for step in walk(node):
            is_empty_loss = self._ignores_every_label(step, when)
            found |= 0 if is_empty_loss else risks.own_risks(context, step)
        require(not found & (risks.EFFECT | risks.RAISES | risks.UNKNOWN_GRADIENT))
        for step in walk(node):
            name, given, _ = operation(context, step)
            require(name not in _CHANGE_STORAGE and not is_read(context, step))
            if name == "float":
                require(context.dtype(given[0]) in ("bool", "int"))
            if name in ("maximum", "minimum"):  # They raise for a number.
                require(not any(is_number(context, each) for each in given))
            if isinstance(step, ast.Name | ast.Attribute):
                require(NONE not in options_of(context.value(step)))
                require(self._is_bound(step))
            require(has_elements(context, step, self._tested))
            if calls_module(context, step):
                context.doubt(
                    f"{context.quote(function_of(step) or step)} has no hook, and is not replaced"
                )
            elif helper_of(context, step) and context.is_self(owner_of(function_of(step)) or step):
                context.assume(f"no subclass overrides {context.quote(function_of(step) or step)}")
            check_numbers_fit(context, step)
        return found

    def where(self, when: bool, chosen: Code, other: Code) -> Code:
        self.uses += 1
        pair = (chosen, other) if when == self.predicate.holds else (other, chosen)
        return call(self.context.spell("torch.where"), self.predicate.code, *pair)

    def _ignores_every_label(self, step: ast.AST, when: bool | None) -> bool:
        """Such a loss is NaN while its side is untaken, but neither raises nor sends a gradient."""
        context = self.context
        name, given, keywords = operation(context, step)
        if name not in ("cross_entropy", "nll_loss") or len(given) != 2 or keywords:
            return False
        flat = [operation(context, each) for each in given]
        kept = [each.operands[0] for each in flat if each.name == "flatten"]
        if len(kept) != 2 or not all(self._test.is_masked_off(each, when) for each in kept):
            return False
        return ast.unparse(operation(context, kept[1]).operands[2]) == "-100"

    def _is_relaid(self, side: Side, other: Side) -> bool:
        """Whether one side may be contiguous where the other is not."""
        context = self.context
        own = BackwardSlice(context, side.parts, BackwardSlice(context, other.parts).seen)
        is_relaid = any(operation(context, step).name in _MAKE_CONTIGUOUS for step, _ in own.steps)
        return is_relaid and bool(self._shape_sources(side))

    def _is_bound(self, node: ast.expr) -> bool:
        """A variable may have been bound under an earlier test that implies this one."""
        context = self.context
        if not isinstance(node, ast.Name) or node.id not in context.scope.bindings:
            return True
        is_local_import = bool(context.meaning(node))
        return is_local_import or context.scope.is_bound(node.id, node)

    def _fragile(self, step: ast.AST, side: ast.expr) -> list[tuple[ast.expr, str]]:
        context = self.context
        name, operands, _ = operation(context, step)
        if name in ("std", "var") and operands:  # They divide by zero for one element.
            return [(operands[0], "1")]
        helper = helper_of(context, step)
        if not helper or not risks.own_risks(context, step) & risks.SINGULAR:
            return risks.fragile_operands(context, step)
        # What the helper makes of a safe value isn't known, so neither it nor state may meet it.
        inner = helper.body
        require(not inner.self_name and isinstance(step, ast.Call))
        require(
            all(
                inner.meaning(reads[0]) or name in inner.scope.bindings
                for name, reads in inner.scope.reads.items()
            )
        )
        given = [each for each in helper.arguments.values() if settings_in(context, each) is None]
        assert isinstance(step, ast.expr)
        return [(each, "1") for each in [*given, *([step] if step is not side else [])]]

    def _assume_finite(self) -> None:
        # The side for bad values runs on good ones too, but not the other way round.
        require(not self._test.is_of_finiteness)
        self.context.assume("the side that is not taken stays finite")

    def _written(self, side: Side, when: bool) -> Code:
        if side.update is None:
            return Code(side.name) if side.name else self.guarded(side.node, when)
        symbol = _UPDATES.get(type(side.update.op), "")
        value = side.update.value
        require(symbol)
        code = self.guarded(value, when)
        if settings_in(self.context, value) is not None:
            if symbol == "/":
                _assume_not_zero(self.context, value)
            return Code(side.name).op(symbol, code)
        if symbol in "*/":
            self._assume_finite()
            require(is_tensor(self.context, value))
            code = self.where(when, code, Code("1")) if symbol == "/" else code
        self.context.changes(
            f"the last digits can change if {self.context.quote(value)} has another dtype"
        )
        # An update in place keeps the variable's dtype. Under autocast, this would promote it.
        return Code(side.name).op(symbol, code).dot(f"to({side.name}.dtype)")

    def _cond(self, taken: Side, otherwise: Side) -> Code:
        context = self.context
        require(context.releases[-1] >= _COND_TRAINS and not (taken.update or otherwise.update))
        if context.releases[0] < _COND_TRAINS:
            context.assume("torch is 2.6 or newer")
        context.doubt(
            "both sides give one shape and dtype, read no two views of one tensor, and run no hook "
            "or parametrized layer, or `torch.cond` raises"
        )
        context.assume("no second gradient is taken")
        context.changes("eager calls get slower, as `torch.cond` compiles its sides")
        functions = []
        for side in (taken, otherwise)[:: 1 if self.predicate.holds else -1]:
            if not side.name:
                self.check_runs(side.node)
            code = Code(side.name) if side.name else context.code(side.node)
            # `cond` refuses a side that returns its input.
            if side.name or not is_new(context, side.node):
                code = code.dot("clone()")
            code = code.dot("contiguous()")  # It also refuses sides with different strides.
            functions.append(Code(f"lambda: {code.at(TERNARY)}", TERNARY))
        self.uses += 1
        return call(context.spell("torch.cond"), self.predicate.code, *functions, Code("()"))

    def _shape_sources(self, side: Side) -> ShapeSources:
        return {
            k: root for part in side.parts for k, root in shape_sources(self.context, part).items()
        }

    def _check_dtypes(self, *sides: Side) -> None:
        context = self.context
        tensors = [context.tensor(side.node) for side in sides]
        require(any(tensors))
        for side, tensor in zip(sides, tensors, strict=True):
            require(tensor or isinstance(context.value(side.node), Unknown))
        dtypes = {tensor.dtype if tensor else "" for tensor in tensors}
        require(len(dtypes) == 1 or dtypes == {"", "float"})
        if dtypes != {"bool"}:
            context.assume("both sides have one dtype")


def _is_plain(context: Context, node: ast.AST) -> bool:
    is_option = isinstance(node, ast.Attribute) and isinstance(context.value(node), Unknown)
    return is_option and (
        is_setting(context, node) or not is_tensor(context, owner_of(node) or node)
    )


def _is_costly(body: Body, root: ast.AST, depth: int = 0) -> bool:
    for node in walk(root):
        is_product = isinstance(operator_of(node), ast.MatMult)
        if is_product or operation(body, node).name in ops.PRODUCTS:
            return True
        helper = helper_of(body, node) if depth < 3 else None
        if layer_kind(body, node) == "dense" or (
            helper and _is_costly(helper.body, helper.body.function, depth + 1)
        ):
            return True
    return False


def check_numbers_fit(context: Context, step: ast.AST) -> None:
    """An operation that now always runs raises for a number that its tensor's dtype can't hold."""
    name, given, keywords = operation(context, step)
    if name.removesuffix("_") not in ops.CONVERT_NUMBERS:
        return
    for part in (*given[1:], *(each.value for each in keywords)):
        check_number_fits(context, part)


def check_number_fits(context: Context, node: ast.expr) -> None:
    value = constant(context.value(node), literal(node))
    if is_tensor(context, node) or value in (0, 1, None):
        return
    is_large = isinstance(value, int | float) and _LARGEST_HALF < abs(value) < math.inf
    condition = f"{context.quote(node)} is a number that the tensor's dtype can hold"
    (context.doubt if is_large else context.assume)(condition + ", unlike float16" * is_large)


def _assume_not_zero(context: Context, divisor: ast.expr) -> None:
    if settings_in(context, divisor) is not None and literal(divisor) is NOT_LITERAL:
        context.assume(f"{context.quote(divisor)} is not zero, even when its side is not taken")
