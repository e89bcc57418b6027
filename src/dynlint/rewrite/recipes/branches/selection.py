"""Chooses between two expressions inside the graph, with `torch.where` or `torch.cond`."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.infer.domain.values import NONE, Unknown, options_of
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import TERNARY, Code, call
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof import risks
from dynlint.rewrite.proof.aliasing import is_new
from dynlint.rewrite.proof.calls import helper_of, layer_kind, operation
from dynlint.rewrite.proof.idle import Past, Test, has_elements
from dynlint.rewrite.proof.kinds import is_number, is_read, is_setting, is_tensor, settings_in
from dynlint.rewrite.proof.shapes import Roots, roots
from dynlint.rewrite.recipes.branches.predicates import Predicate
from dynlint.source.syntax.nodes import walk

_COND_TRAINS = (2, 6)
_UPDATES = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_MAKE_CONTIGUOUS = ops.MIXING | {"masked_fill", "contiguous"}
_CHANGE_STORAGE = ops.words("double half bfloat16 to type_as cpu contiguous")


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
        self, site: Site, test: ast.expr, predicate: Predicate, region: list[ast.AST]
    ) -> None:
        self.site = site
        self.predicate = predicate
        self.uses = 0
        """How many times the predicate has been written out."""
        self._region = region
        self._test = Test(site, test)
        self._tested = test

    def select(self, taken: Side, otherwise: Side) -> Code:
        site, sides = self.site, (taken, otherwise)
        self._check_dtypes(taken, otherwise)
        first, second = (self._roots(side) for side in sides)
        extra = [{**first, **second}[key] for key in first.keys() ^ second.keys()]
        settings = sorted(site.quote(each) for each in extra if _is_plain(site, each))
        is_costly = any(not side.name and _is_costly(site, side.node) for side in sides)
        if len(settings) < len(extra) or is_costly:
            is_nested = first.keys() <= second.keys() or second.keys() <= first.keys()
            require(first and second and is_nested)
            code = self._cond(taken, otherwise)
        else:
            for setting in settings:
                site.assume(f"{setting} is a number")
            site.changes("both sides now run, and the result is always a new tensor")
            code = self.where(True, self._written(taken, True), self._written(otherwise, False))
            # `where` would pass on the other side's strides, which a later `view` may not take.
            if any(self._is_relaid(side, other) for side, other in (sides, sides[::-1])):
                code = code.dot("contiguous()")
        self.check_idle(taken, otherwise, True)
        self.check_idle(otherwise, taken, False)
        return code

    def check_idle(self, side: Side, other: Side, when: bool) -> None:
        self._test.check_idle(side.parts, other.parts, self._region, when)

    def guarded(self, node: ast.expr, when: bool) -> Code:
        """An expression of one side, with safe values for fragile operands while it is idle."""
        site = self.site
        if self.check_runs(node, when) & risks.CURVED:
            self._assume_finite()
        swaps: dict[ast.AST, Code] = {}
        for step in reversed(walk(node)):
            for operand, safe in self._fragile(step, node):
                require(is_tensor(site, operand))
                swaps[operand] = self.where(when, site.code(operand, swaps), Code(safe))
        return site.code(node, swaps)

    def check_runs(self, node: ast.expr, when: bool | None = None) -> int:
        """Refuses an expression that can't also run when its side is not taken."""
        site = self.site
        found = 0
        for step in walk(node):
            is_idle_loss = self._ignores_every_label(step, when)
            found |= 0 if is_idle_loss else risks.own_risks(site, step)
        require(not found & (risks.EFFECT | risks.RAISES | risks.UNSEEN))
        for step in walk(node):
            name, given, _ = operation(site, step)
            require(name not in _CHANGE_STORAGE and not is_read(site, step))
            if name == "float":
                require(getattr(site.tensor(given[0]), "dtype", "") in ("bool", "int"))
            if name in ("maximum", "minimum"):  # They raise for a number.
                require(not any(is_number(site, each) for each in given))
            if isinstance(step, ast.Name | ast.Attribute):
                require(NONE not in options_of(site.value(step)))
                require(self._is_bound(step))
            require(has_elements(site, step, self._tested))
        return found

    def where(self, when: bool, chosen: Code, other: Code) -> Code:
        self.uses += 1
        pair = (chosen, other) if when == self.predicate.holds else (other, chosen)
        return call(self.site.spell("torch.where"), self.predicate.code, *pair)

    def _ignores_every_label(self, step: ast.AST, when: bool | None) -> bool:
        """Such a loss is NaN while its side is idle, but neither raises nor sends a gradient."""
        site = self.site
        name, given, keywords = operation(site, step)
        if name not in ("cross_entropy", "nll_loss") or len(given) != 2 or keywords:
            return False
        flat = [operation(site, each) for each in given]
        kept = [each.operands[0] for each in flat if each.name == "flatten"]
        if len(kept) != 2 or not all(self._test.is_shut(each, when) for each in kept):
            return False
        return ast.unparse(operation(site, kept[1]).operands[2]) == "-100"

    def _is_relaid(self, side: Side, other: Side) -> bool:
        """Whether it may be contiguous where the other side is not."""
        site = self.site
        own = Past(site, side.parts, Past(site, other.parts).seen)
        is_relaid = any(operation(site, step).name in _MAKE_CONTIGUOUS for step, _ in own.steps)
        return is_relaid and bool(self._roots(side))

    def _is_bound(self, node: ast.expr) -> bool:
        """A variable may have been bound under an earlier test that implies this one."""
        site = self.site
        if not isinstance(node, ast.Name) or node.id not in site.scope.bindings:
            return True
        is_local_import = bool(site.meaning(node))
        return is_local_import or site.scope.is_bound(node.id, node)

    def _fragile(self, step: ast.AST, side: ast.expr) -> list[tuple[ast.expr, str]]:
        site = self.site
        name, operands, _ = operation(site, step)
        if name in ("std", "var") and operands:  # They divide by zero for one element.
            return [(operands[0], "1")]
        helper = helper_of(site, step)
        if not helper or not risks.own_risks(site, step) & risks.SINGULAR:
            return risks.fragile_operands(site, step)
        # What the helper makes of a safe value isn't known, so neither it nor state may meet it.
        inner = helper.body
        require(not inner.self_name and isinstance(step, ast.Call))
        require(
            all(
                inner.meaning(reads[0]) or name in inner.scope.bindings
                for name, reads in inner.scope.reads.items()
            )
        )
        given = [each for each in helper.arguments.values() if settings_in(site, each) is None]
        assert isinstance(step, ast.expr)
        return [(each, "1") for each in [*given, *([step] if step is not side else [])]]

    def _assume_finite(self) -> None:
        # The side for bad values runs on good ones too, but not the other way round.
        require(not self._test.is_of_finiteness)
        self.site.assume("the side that is not taken stays finite")

    def _written(self, side: Side, when: bool) -> Code:
        if side.update is None:
            return Code(side.name) if side.name else self.guarded(side.node, when)
        symbol = _UPDATES.get(type(side.update.op), "")
        value = side.update.value
        require(symbol)
        code = self.guarded(value, when)
        if symbol in "*/" and settings_in(self.site, value) is None:
            self._assume_finite()
            require(is_tensor(self.site, value))
            code = self.where(when, code, Code("1")) if symbol == "/" else code
        return Code(side.name).op(symbol, code)

    def _cond(self, taken: Side, otherwise: Side) -> Code:
        site = self.site
        require(site.releases[-1] >= _COND_TRAINS and not (taken.update or otherwise.update))
        if site.releases[0] < _COND_TRAINS:
            site.assume("torch is 2.6 or newer")
        site.doubt(
            "both sides give one shape and dtype, read no two views of one tensor, and run no hook "
            "or parametrized layer, or `torch.cond` raises"
        )
        site.assume("no second gradient is taken")
        site.changes("eager calls get slower, as `torch.cond` compiles its sides")
        functions = []
        for side in (taken, otherwise)[:: 1 if self.predicate.holds else -1]:
            if not side.name:
                self.check_runs(side.node)
            code = Code(side.name) if side.name else site.code(side.node)
            # `cond` refuses a side that returns its input.
            if side.name or not is_new(site, side.node):
                code = code.dot("clone()")
            code = code.dot("contiguous()")  # It also refuses sides with different strides.
            functions.append(Code(f"lambda: {code.at(TERNARY)}", TERNARY))
        self.uses += 1
        return call(site.spell("torch.cond"), self.predicate.code, *functions, Code("()"))

    def _roots(self, side: Side) -> Roots:
        return {k: root for part in side.parts for k, root in roots(self.site, part).items()}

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


def _is_plain(site: Site, node: ast.AST) -> bool:
    is_option = isinstance(node, ast.Attribute) and isinstance(site.value(node), Unknown)
    return is_option and (
        is_setting(site, node) or not is_tensor(site, getattr(node, "value", node))
    )


def _is_costly(body: Body, root: ast.AST, depth: int = 0) -> bool:
    for node in walk(root):
        is_product = isinstance(getattr(node, "op", None), ast.MatMult)
        if is_product or operation(body, node).name in ops.PRODUCTS:
            return True
        helper = helper_of(body, node) if depth < 3 else None
        if layer_kind(body, node) == "dense" or (
            helper and _is_costly(helper.body, helper.body.function, depth + 1)
        ):
            return True
    return False
