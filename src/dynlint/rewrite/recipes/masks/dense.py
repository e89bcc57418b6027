"""Code on `x[mask]` runs on all of `x`, and `torch.where` leaves out what the mask does.

The elements that are left out may be inf or NaN, and must not send NaN back as a gradient. There
are three forms, the simplest first:

    torch.where(mask, (a - b).abs(), 0).sum()                      # no step can make a NaN
    (torch.where(mask, a, 0) * torch.where(mask, b, 0)).sum()      # the steps keep zeros
    torch.where(mask, torch.where(mask, a, 1).log(), 0).sum()      # any other steps
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.context import Context, Plan
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import OPERATORS, Code, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import end_of, start_of
from dynlint.rewrite.kit.syntax import arguments_of, assigned_value, function_of, literal, name_of
from dynlint.rewrite.proof import risks
from dynlint.rewrite.proof.aliasing import is_new, may_overlap, writes_to
from dynlint.rewrite.proof.calls import calls_module, operation, user_of
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.masks import (
    BROADCAST,
    Masked,
    aligned,
    assume_tensor,
    covers,
    masked,
    missing_axes,
)
from dynlint.rewrite.proof.shapes import operands, same_shape, shape_sources
from dynlint.rewrite.proof.untaken import check_sources_stay
from dynlint.rewrite.recipes.masks.flow import End, EndKind, Flow
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops

Writer = Callable[[ast.AST], Code]

_SIMPLE = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Return, ast.Expr)
_LAZY = (
    ast.IfExp,
    ast.BoolOp,
    ast.Lambda,
    ast.ListComp,
    ast.GeneratorExp,
    ast.DictComp,
    ast.SetComp,
)


def build(context: Context) -> Fix:
    dense = _Dense(context, Flow(context))
    return context.fix("keep the shape, and pick with `torch.where`", *dense.edits())


def _as_written(node: ast.AST, code: Writer) -> Code:
    return code(node)


class _Dense:
    def __init__(self, context: Context, flow: Flow) -> None:
        self.context = context
        self.flow = flow
        self.uses = sorted(flow.selections.items(), key=lambda pair: start_of(pair[0]))
        places = {context.statement_of(node) for node in [*flow.selections, *flow.ends]}
        self.places = sorted(places, key=start_of)
        kinds = {end.kind for end in flow.ends.values()}
        is_harmless = self._is_linear if "write" in kinds else self._sends_no_nan
        self.is_direct = not (flow.has_locals or flow.losses) and all(map(is_harmless, flow.steps))
        """Whether the steps may run on the tensors as they are."""
        self.keeps_zero = (
            not (self.is_direct or kinds & {"write", "max", "min"})
            and all(loss.function in ops.DISTANCE_LOSSES for loss in flow.losses.values())
            and all(map(self._keeps_zero, flow.steps))
        )
        """Whether zeros that are filled in are still zeros at the end."""
        self._check(kinds)
        self.where = partial(call, context.spell("torch.where"))

        self.keep, self.binding = self._mask()

    def edits(self) -> list[Edit]:
        plan: Plan = {}
        for node, use in self.uses:
            plan[node] = partial(self._whole, use)
        for node, selection in self.flow.regrouped.items():
            plan[node] = partial(_as_written, selection)
        for end in self.flow.ends.values():
            if end.kind != "write":
                plan[end.node] = partial(self._reduced, end)
        writes = [end for end in self.flow.ends.values() if end.kind == "write"]
        swaps = self.context.written(plan)
        edits = [*self.binding, *(self._write(end, swaps) for end in writes)]
        for outer in self.context.outermost(swaps):
            if not any(self.context.scope.is_inside(outer, end.node) for end in writes):
                edits.append(self.context.replace(outer, swaps[outer]))
        return sorted(edits)

    def _check(self, kinds: set[EndKind]) -> None:
        context, flow = self.context, self.flow
        require(flow.ends)
        context.changes("every element is now computed")
        if kinds & {"sum", "mean"}:
            context.changes(
                "the terms are added in another order, which can change the last digits"
            )
        if "mean" in kinds:
            context.assume("the sum and the count fit the dtype, which float16 may not")
        if kinds & {"max", "min"}:
            context.changes("the extreme of an empty selection is now infinite, and no error")
        if "write" not in kinds:
            check_sources_stay(context, [use.base for _, use in self.uses], self.places[0])
        elif not self.is_direct:
            self._check_overwritten()
        first = self.uses[0][1].base
        for node, use in self.uses:
            assume_tensor(context, use)
            is_bool = context.dtype(use.base) == "bool"
            is_bool &= operation(context, user_of(context, node)).name != "float"
            require(not is_bool or not (flow.steps or flow.has_locals or flow.losses))
            if use.skipped != BROADCAST and not same_shape(context, use.base, first):
                context.assume(f"{context.quote(use.base)} has the shape of {context.quote(first)}")
        if any(loss.function == "binary_cross_entropy" for loss in flow.losses.values()):
            require(not flow.steps)  # It raises for a value outside 0 to 1.
        for tensor in flow.shared:
            if shape_sources(context, tensor):
                # Beside single elements it has a value for each, and it may add dimensions.
                require(not any(_selects_elements(context, use) for _, use in self.uses))
                require(not any(end.is_along or end.kind == "rows" for end in flow.ends.values()))
            # A filled-in element may be singular, and this tensor would get its NaN.
            require(not any(map(self._is_singular, flow.steps)))
            context.assume(
                f"{context.quote(tensor)} is finite, and the same for every selected row"
            )

    def _check_overwritten(self) -> None:
        """Inductor fills a tensor in again for the backward pass, and fails if an input changed."""
        context = self.context
        for _, use in self.uses:
            made = context.scope.definition(use.base) if isinstance(use.base, ast.Name) else None
            is_own = made and (is_new(context, made) or calls_module(context, made))
            if not is_own and writes_to(context, use.base):
                context.doubt(
                    f"{context.quote(use.base)} needs no gradient, or is made in this graph"
                )

    def _mask(self) -> tuple[Code, list[Edit]]:
        """The mask as `where` needs it, and the statement that names it, if that is wanted."""
        context, first, last = self.context, self.places[0], self.places[-1]
        node, early = self.uses[0]
        known = (use for _, use in self.uses if missing_axes(context, use) is not None)
        use = min(known, key=lambda each: not covers(context, each), default=early)
        code = aligned(context, use)
        if first is not last:
            self._check_stays(early.mask)
        is_once = not self._counts() and (
            (self.is_direct and first is last) or (len(self.uses) == 1 and self.keeps_zero)
        )
        is_named = code.text == name_of(early.mask) and all(
            context.scope.version(code.text, each) is context.scope.version(code.text, node)
            for each in self.flow.ends
        )
        if is_named or (is_once and missing_axes(context, use) is not None):
            return code, []
        is_lazy = any(isinstance(each, _LAZY) for each in context.scope.ancestors(node))
        if is_lazy or not isinstance(first, _SIMPLE):
            require(first is last)
            return code, []
        name = context.new_local(self._stem(first))
        return Code(name), [
            statements.before(context, first, [Line(f"{name} = {code.text}", first)])
        ]

    def _stem(self, first: ast.stmt) -> str:
        """Two rewrites of one pass must not choose the same name for masks that overlap."""
        if len(self.places) == 1:
            return "selected"
        match first:
            case ast.Assign(targets=[ast.Name(id=name) as target]):
                bindings = self.context.scope.bindings[name]
                place = sorted(bindings, key=start_of).index(target)
                is_only = sum(map(self._selects_for, bindings)) == 1
                return f"{name}_mask" if is_only else f"{name}_mask_{place + 1}"
        refuse()

    def _selects_for(self, binding: ast.AST) -> bool:
        value = assigned_value(self.context.parent(binding))
        return bool(value and any(masked(self.context, each) for each in walk(value)))

    def _sends_no_nan(self, step: ast.AST) -> bool:
        """Whether a step keeps a zero gradient zero, and saves no tensor that was indexed."""
        if risks.own_risks(self.context, step):
            return False
        given = operands(self.context, step) or ()
        return not isinstance(step, ast.Call) or not any(n in self.flow.selections for n in given)

    def _check_stays(self, mask: ast.expr) -> None:
        """The first statement runs before the others, and the mask means the same in each."""
        context, first, last = self.context, self.places[0], self.places[-1]
        later = context.scope.block_of(first)[context.scope.index_of(first) :]
        for place in self.places:
            require(any(each in later for each in (place, *context.scope.ancestors(place))))
            require(context.scope.loops_around(place) == context.scope.loops_around(first))
        selecting = context.statement_of(self.uses[-1][0])
        reads = [(node, selecting) for node in walk(mask) if context.tensor(node)]
        for node, until in [(mask, last), *reads]:
            for write in writes_to(context, node):
                require(not start_of(first) < end_of(write) <= start_of(until))

    def _counts(self) -> bool:
        return any(end.kind not in ("sum", "write") for end in self.flow.ends.values())

    def _whole(self, use: Masked, code: Writer) -> Code:
        if self.is_direct:
            return code(use.base)
        return self.where(self.keep, code(use.base), number(0 if self.keeps_zero else 1))

    def _write(self, end: End, swaps: dict[ast.AST, Code]) -> Edit:
        context, statement = self.context, end.node
        assert isinstance(statement, ast.Assign | ast.AugAssign)
        base = self.flow.selections[end.value].base
        require(not may_overlap(context, base))
        new = context.code(statement.value, swaps)
        if isinstance(statement, ast.AugAssign):
            new = swaps[end.value].op(OPERATORS[type(statement.op)][0], new)
        # Writing in place, as before, keeps the dtype, the strides and every alias.
        old = context.code(base)
        text = f"{old.atom}[...] = {self.where(self.keep, new, old).text}"
        return statements.rewrite(context, statement, statement, [Line(text, statement)])

    def _reduced(self, end: End, code: Writer) -> Code:
        context, count = self.context, self.keep.dot("sum()")
        if end.kind == "rows":
            return count
        if end.kind == "elements":
            return self._elements(end, code)
        if end.kind in ("max", "min"):
            require(context.dtype(end.value) in ("float", ""))
            state = context.assume if context.dtype(end.value) else context.doubt
            state(f"{context.quote(end.value)} holds floats")
            limit = Code(context.spell("torch.inf"))
            limit = limit.signed("-") if end.kind == "max" else limit
            return self.where(self.keep, code(end.value), limit).dot(f"{end.kind}()")
        if self.keeps_zero and end.node in self.flow.losses:
            total = self._loss(end, code, "sum")
        else:
            terms = (
                self._loss(end, code, "none") if end.node in self.flow.losses else code(end.value)
            )
            terms = terms if self.keeps_zero else self.where(self.keep, terms, number(0))
            total = self._along(end, terms) if end.is_along else terms.dot("sum()")
        if end.kind == "sum":
            return total
        return total.op("/", count if end.is_along else self._elements(end, code))

    def _loss(self, end: End, code: Writer, reduction: str) -> Code:
        loss, called = self.flow.losses[end.node], function_of(end.node) or refuse()
        name = f"torch.nn.functional.{loss.function}"
        function = code(called).text if self.context.callee(end.node) else self.context.spell(name)
        options = [Code(f"{each.arg}={ast.unparse(each.value)}") for each in loss.options]
        given = map(code, arguments_of(end.node))
        return call(function, *given, *options, Code(f'reduction="{reduction}"'))

    def _along(self, end: End, zeroed: Code) -> Code:
        """A mask of several dimensions makes one of them."""
        context, use = self.context, self.uses[0][1]
        require(use.skipped is not None and use.skipped != BROADCAST)
        if context.rank(use.mask) != 1:
            names = [each for each in walk(use.mask) if isinstance(each, ast.Name)]
            require(
                all(
                    context.scope.version(n.id, n) is context.scope.version(n.id, end.node)
                    for n in names
                )
            )
            last = context.code(use.mask).dot("dim()")
            offset = (use.skipped or 0) - 1
            last = last.op("-" if offset < 0 else "+", number(abs(offset))) if offset else last
            zeroed = zeroed.dot(f"flatten({use.skipped}, {last.text})")
        return zeroed.dot(f"sum({use.skipped})")

    def _elements(self, end: End, code: Writer) -> Code:
        """How many elements the old code had at an end."""
        context, uses = self.context, [use for _, use in self.uses]
        if not self.flow.shared:
            # An index that covers one tensor selects a row of elements from each.
            if uses[0].skipped == BROADCAST:
                if all(covers(context, use) for use in uses):
                    return self.keep.dot("sum()")
            elif any(_selects_elements(context, use) for use in uses):
                return self.keep.dot("sum()")
        terms = arguments_of(end.node) if end.node in self.flow.losses else [end.value]
        tensors = [*map(code, terms)]
        if len(self.places) == 1 and not self.flow.shared:
            tensors = [*dict.fromkeys(context.code(use.base) for use in uses)]
        is_bare = len(self.places) == 1 and uses[0].skipped == BROADCAST
        if len(tensors) == 1 and not is_bare:
            return self.keep.dot(f"expand_as({tensors[0].text}).sum()")
        spread = call(context.spell("torch.broadcast_tensors"), self.keep, *tensors)
        return Code(f"{spread.text}[0].sum()")

    def _keeps_zero(self, step: ast.AST) -> bool:
        name, given, keywords = operation(self.context, step)
        match step:
            case ast.UnaryOp(op=ast.USub()) | ast.BinOp(op=ast.Pow(), right=ast.Constant(2)):
                return True
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult(), right=right):
                return self.flow.is_selected(left) and self.flow.is_selected(right)
        is_square = name == "pow" and [literal(each) for each in given[1:]] == [2]
        return not keywords and (is_square or (name in ops.ZERO_AT_ZERO and len(given) == 1))

    def _is_linear(self, step: ast.AST) -> bool:
        """Whether a step makes no NaN, and saves no operand that the write would spoil."""
        if isinstance(step, ast.AugAssign):
            scales = (
                isinstance(step.op, ast.Mult | ast.Div)
                and settings_in(self.context, step.value) is not None
            )
            return scales or isinstance(step.op, ast.Add | ast.Sub)
        return isinstance(step, ast.BinOp | ast.UnaryOp) and not risks.own_risks(self.context, step)

    def _is_singular(self, step: ast.AST) -> bool:
        if isinstance(step, ast.AugAssign):
            return not (self._is_linear(step) or isinstance(step.op, ast.Mult))
        return bool(risks.own_risks(self.context, step) & risks.SINGULAR)


def _selects_elements(context: Context, use: Masked) -> bool:
    """Whether the mask has all of the tensor's dimensions."""
    return covers(context, use) or (use.skipped == 0 and missing_axes(context, use) == 0)
