"""Code on `x[mask]` runs on all of `x`, and `torch.where` leaves out what the mask does.

The elements that are left out are replaced before they are used, so no NaN comes back from them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from dynlint.core.fixes import Edit, Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.code import OPERATORS, Code, call, number
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.scope import end_of, start_of
from dynlint.rewrite.kit.site import Plan, Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof import risks
from dynlint.rewrite.proof.aliasing import may_overlap, writes_to
from dynlint.rewrite.proof.calls import operation, user_of
from dynlint.rewrite.proof.kinds import settings_in
from dynlint.rewrite.proof.masks import (
    BROADCAST,
    Masked,
    aligned,
    assume_tensor,
    covers,
    is_aligned,
)
from dynlint.rewrite.proof.shapes import roots, same_shape
from dynlint.rewrite.recipes.masks.flow import End, Flow
from dynlint.source.syntax.nodes import walk

Writer = Callable[[ast.AST], Code]

_SIMPLE = (ast.Assign, ast.AugAssign, ast.Return, ast.Expr)
_LAZY = (
    ast.IfExp,
    ast.BoolOp,
    ast.Lambda,
    ast.ListComp,
    ast.GeneratorExp,
    ast.DictComp,
    ast.SetComp,
)


def build(site: Site) -> Fix:
    dense = _Dense(site, Flow(site))
    return site.fix("keep the shape, and pick with `torch.where`", *dense.edits())


def _as_written(node: ast.AST, code: Writer) -> Code:
    return code(node)


class _Dense:
    def __init__(self, site: Site, flow: Flow) -> None:
        self.site = site
        self.flow = flow
        self.uses = sorted(flow.selections.items(), key=lambda pair: start_of(pair[0]))
        places = {site.statement_of(node) for node in [*flow.selections, *flow.ends]}
        self.places = sorted(places, key=start_of)
        kinds = {end.kind.split()[0] for end in flow.ends.values()}
        self.is_write = kinds == {"write"}
        self.keeps_zero = not (flow.losses or kinds & {"write", "max", "min"}) and all(
            map(self._keeps_zero, flow.steps)
        )
        self.is_direct = (
            self.is_write and not flow.has_locals and all(map(self._is_linear, flow.steps))
        )
        self._check(kinds)
        self.where = partial(call, site.spell("torch.where"))
        self.named: dict[ast.AST, Code] = {}
        """A costly tensor that is indexed, if the rewrite gives it a name."""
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
        swaps = self.site.written(plan)
        edits = [*self.binding, *(self._write(end, swaps) for end in writes)]
        for outer in self.site.outermost(swaps):
            if not any(self.site.scope.is_inside(outer, end.node) for end in writes):
                edits.append(self.site.replace(outer, swaps[outer]))
        return sorted(edits)

    def _check(self, kinds: set[str]) -> None:
        site, flow = self.site, self.flow
        require(flow.ends)
        site.changes("every element is now computed")
        if kinds & {"sum", "mean", "var"}:
            site.changes("the terms are added in another order, which can change the last digits")
        if kinds & {"mean", "var"}:
            site.assume("the sum and the count fit the dtype, which float16 may not")
        if "var" in kinds:
            site.assume("the selected values are finite")
        if kinds & {"max", "min"}:
            site.changes("the extreme of an empty selection is now infinite, and no error")
        first = self.uses[0][1].base
        for node, use in self.uses:
            assume_tensor(site, use)
            is_bool = getattr(site.tensor(use.base), "dtype", "") == "bool"
            is_bool &= operation(site, user_of(site, node)).name != "float"
            require(not is_bool or not (flow.steps or flow.has_locals or flow.losses))
            if use.skipped != BROADCAST and not same_shape(site, use.base, first):
                site.assume(f"{site.quote(use.base)} has the shape of {site.quote(first)}")
        if any(loss.function == "binary_cross_entropy" for loss in flow.losses.values()):
            require(not flow.steps)  # It raises for a value outside 0 to 1.
        for tensor in flow.shared:
            if roots(site, tensor):
                # Beside single elements it has a value for each, and it may add dimensions.
                require(not any(covers(site, use) for _, use in self.uses))
                require(
                    not any(" " in end.kind or end.kind == "rows" for end in flow.ends.values())
                )
            # A filled-in element may be singular, and this tensor would get its NaN.
            require(not any(map(self._is_singular, flow.steps)))
            site.assume(f"{site.quote(tensor)} is finite, and the same for every selected row")

    def _mask(self) -> tuple[Code, list[Edit]]:
        """The mask as `where` needs it, and the statement that names it, if that is wanted."""
        site, first, last = self.site, self.places[0], self.places[-1]
        early = [pair for pair in self.uses if site.statement_of(pair[0]) is first]
        node, use = min(early, key=lambda pair: not isinstance(pair[1].base, ast.Name))
        lined_up = any(is_aligned(site, each) for _, each in self.uses)
        code = site.code(use.mask) if lined_up else aligned(site, use)
        if first is not last:
            self._check_stays(use.mask)
        is_once = len(self.uses) == 1 and self.keeps_zero and not self._counts()
        is_named = isinstance(use.mask, ast.Name) and all(
            site.scope.version(use.mask.id, each) is site.scope.version(use.mask.id, use.mask)
            for each in self.flow.ends
        )
        if lined_up and (is_named or is_once or (self.is_direct and first is last)):
            return code, []
        is_lazy = any(isinstance(each, _LAZY) for each in site.scope.ancestors(node))
        if is_lazy or not isinstance(first, _SIMPLE):
            require(first is last)
            return code, []
        name = site.new_local(self._stem(first))
        lines = []
        is_computed = any(isinstance(each, ast.Call | ast.BinOp) for each in walk(use.base))
        if is_computed and len(self.uses) == len(self.places) == 1 and not self.is_write:
            self.named[use.base] = whole = Code(site.new_local("whole"))
            lines.append(Line(f"{whole.text} = {site.code(use.base).text}", first))
        held = name if lined_up or not isinstance(use.mask, ast.Name) else ""
        lines += [Line(f"{name} = {site.code(use.mask).text}", first)] * bool(held)
        if not lined_up:
            lines.append(Line(f"{name} = {aligned(site, use, held, self.named).text}", first))
        return Code(name), [statements.before(site, first, lines)]

    def _stem(self, first: ast.stmt) -> str:
        """Two rewrites of one pass must not choose the same name for masks that overlap."""
        if len(self.places) == 1:
            return "selected"
        match first:
            case ast.Assign(targets=[ast.Name(id=name) as target]):
                bindings = self.site.scope.bindings[name]
                place = sorted(bindings, key=start_of).index(target)
                return f"{name}_mask{place + 1 if place else ''}"
        refuse()

    def _check_stays(self, mask: ast.expr) -> None:
        """The first statement runs before the others, and the mask means the same in each."""
        site, first, last = self.site, self.places[0], self.places[-1]
        later = site.scope.block_of(first)[site.scope.index_of(first) :]
        for place in self.places:
            require(any(each in later for each in (place, *site.scope.ancestors(place))))
            require(site.scope.loops_around(place) == site.scope.loops_around(first))
        selecting = site.statement_of(self.uses[-1][0])
        reads = [(node, selecting) for node in walk(mask) if site.tensor(node)]
        for node, until in [(mask, last), *reads]:
            for write in writes_to(site, node):
                require(not start_of(first) < end_of(write) <= start_of(until))

    def _counts(self) -> bool:
        return any(end.kind not in ("sum", "sum along") for end in self.flow.ends.values())

    def _whole(self, use: Masked, code: Writer) -> Code:
        if self.is_direct:
            return code(use.base)
        whole = self.named.get(use.base) or code(use.base)
        return self.where(self.keep, whole, number(0 if self.keeps_zero else 1))

    def _write(self, end: End, swaps: dict[ast.AST, Code]) -> Edit:
        site, statement = self.site, end.node
        assert isinstance(statement, ast.Assign | ast.AugAssign)
        base = self.flow.selections[end.value].base
        require(not may_overlap(site, base))
        new = site.code(statement.value, swaps)
        if isinstance(statement, ast.AugAssign):
            new = swaps[end.value].op(OPERATORS[type(statement.op)][0], new)
        # Writing in place, as before, keeps the dtype, the strides and every alias.
        text = f"{site.code(base).atom}[...] = {self.where(self.keep, new, site.code(base)).text}"
        return statements.rewrite(site, statement, statement, [Line(text, statement)])

    def _reduced(self, end: End, code: Writer) -> Code:
        site, (kind, _, along) = self.site, end.kind.partition(" ")
        if kind == "rows":
            return self.keep.dot("sum()")
        terms = self._terms(end, code)
        if kind in ("max", "min"):
            require(getattr(site.tensor(end.value), "dtype", "") in ("float", ""))
            site.assume(f"{site.quote(end.value)} holds floats")
            limit = Code(site.spell("torch.inf"))
            return self.where(self.keep, terms, limit.signed("-") if kind == "max" else limit).dot(
                f"{kind}()"
            )
        zeroed = terms if self.keeps_zero else self.where(self.keep, terms, number(0))
        if along:
            total = self._along(end, zeroed)
            return total if kind == "sum" else total.op("/", self.keep.dot("sum()"))
        if kind == "sum":
            return zeroed.dot("sum()")
        count = self._elements(end, terms, code)
        mean = zeroed.dot("sum()").op("/", count)
        if kind == "var":
            spread = self.where(self.keep, terms.op("-", mean), number(0)).dot("square().sum()")
            return spread.op("/", count.op("-", number(1)).dot("clamp(min=0)"))
        return count if kind == "elements" else mean

    def _terms(self, end: End, code: Writer) -> Code:
        loss = self.flow.losses.get(end.node)
        if loss is None:
            return code(end.value)
        assert isinstance(end.node, ast.Call)
        is_function = bool(self.site.callee(end.node))
        function = (
            code(end.node.func).text
            if is_function
            else self.site.spell(f"torch.nn.functional.{loss.function}")
        )
        options = [Code(f"{each.arg}={ast.unparse(each.value)}") for each in loss.options]
        return call(function, *map(code, end.node.args), *options, Code('reduction="none"'))

    def _along(self, end: End, zeroed: Code) -> Code:
        """A mask of several dimensions makes one of them."""
        site, use = self.site, self.uses[0][1]
        require(use.skipped is not None and use.skipped != BROADCAST)
        if getattr(site.tensor(use.mask), "rank", None) != 1:
            names = [each for each in walk(use.mask) if isinstance(each, ast.Name)]
            require(
                all(
                    site.scope.version(n.id, n) is site.scope.version(n.id, end.node) for n in names
                )
            )
            last = site.code(use.mask).dot("dim()")
            offset = (use.skipped or 0) - 1
            last = last.op("-" if offset < 0 else "+", number(abs(offset))) if offset else last
            zeroed = zeroed.dot(f"flatten({use.skipped}, {last.text})")
        return zeroed.dot(f"sum({use.skipped})")

    def _elements(self, end: End, terms: Code, code: Writer) -> Code:
        site, bases = self.site, [use.base for _, use in self.uses]
        if not self.flow.shared and not self.flow.calls_modules:
            # An index that covers one tensor selects a row of elements from each.
            enough = all if self.uses[0][1].skipped == BROADCAST else any
            if enough(covers(site, use) for _, use in self.uses):
                return self.keep.dot("sum()")
            if len(self.places) == 1:
                tensors = dict.fromkeys(site.code(base, self.named) for base in bases)
                if len(tensors) > 1 or enough is all:
                    return self._spread(*tensors)
                terms = site.code(bases[0], self.named)
        if isinstance(end.node, ast.Call) and end.node in self.flow.losses:
            return self._spread(*map(code, end.node.args))
        return self.keep.dot(f"expand_as({terms.text}).sum()")

    def _spread(self, *tensors: Code) -> Code:
        spread = call(self.site.spell("torch.broadcast_tensors"), self.keep, *tensors)
        return Code(f"{spread.text}[0].sum()")

    def _keeps_zero(self, step: ast.AST) -> bool:
        name, given, keywords = operation(self.site, step)
        match step:
            case ast.UnaryOp(op=ast.USub()) | ast.BinOp(op=ast.Pow(), right=ast.Constant(2)):
                return True
            case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult(), right=right):
                return self.flow.is_selected(left) and self.flow.is_selected(right)
        is_square = name == "pow" and [getattr(each, "value", 0) for each in given[1:]] == [2]
        return not keywords and (is_square or (name in ops.ZERO_AT_ZERO and len(given) == 1))

    def _is_linear(self, step: ast.AST) -> bool:
        """Whether it also saves no operand for its gradient, which the write would spoil."""
        if isinstance(step, ast.AugAssign):
            scales = (
                isinstance(step.op, ast.Mult | ast.Div)
                and settings_in(self.site, step.value) is not None
            )
            return scales or isinstance(step.op, ast.Add | ast.Sub)
        return isinstance(step, ast.BinOp | ast.UnaryOp) and not risks.own_risks(self.site, step)

    def _is_singular(self, step: ast.AST) -> bool:
        if isinstance(step, ast.AugAssign):
            return not (self._is_linear(step) or isinstance(step.op, ast.Mult))
        return bool(risks.own_risks(self.site, step) & risks.SINGULAR)
