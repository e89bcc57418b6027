"""Follows what one mask selects through elementwise steps, to where it is reduced or written.

The walk starts at one `x[mask]`, and takes in every value that is computed from it or with it. Each
path must reach an `End`, past which the number of selected elements no longer matters.
"""

from __future__ import annotations

import ast
from typing import Literal, NamedTuple

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.facts import Trait
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import (
    arguments_of,
    function_of,
    is_target,
    items_of,
    literal,
    operator_of,
)
from dynlint.rewrite.proof import risks
from dynlint.rewrite.proof.calls import calls_module, layer_of, operation, user_of
from dynlint.rewrite.proof.kinds import is_number, settings_in
from dynlint.rewrite.proof.masks import Masked, count_of, masked, reduction_along
from dynlint.rewrite.proof.numbers import feeds_tensors, reads_after
from dynlint.rewrite.proof.shapes import identity, operands, shape_sources
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb import operators as ops

EndKind = Literal["sum", "mean", "max", "min", "rows", "elements", "write"]

_REDUCTIONS: dict[str, EndKind] = {"sum": "sum", "mean": "mean", "max": "max", "min": "min"}
_UPDATES = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)
_MOST_NODES = 400


class End(NamedTuple):
    """A place where the number of selected elements stops mattering."""

    kind: EndKind
    node: ast.AST
    value: ast.expr
    is_along: bool = False
    """Whether the reduction is only over the dimension that the mask made."""


class Loss(NamedTuple):
    function: str
    reduction: EndKind
    options: list[ast.keyword]


class Flow:
    """Refuses if a selection reaches anything that depends on its size or order."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.first = masked(context, context.node) or refuse()
        self.selections: dict[ast.expr, Masked] = {}
        self.steps: dict[ast.AST, None] = {}
        """Operations on selected elements."""
        self.ends: dict[ast.AST, End] = {}
        self.losses: dict[ast.AST, Loss] = {}
        self.shared: list[ast.expr] = []
        """Tensors that are the same for every selected row."""
        self.regrouped: dict[ast.expr, ast.expr] = {}
        """Each `x[mask].view(-1, 4)`, with its selection."""
        self.has_locals = False
        self._marked: set[ast.AST] = set()
        self._mask = identity(context, self.first.mask)
        assert isinstance(context.node, ast.expr)
        self._mark(context.node)
        if self.regrouped:
            # Rows of any length add up to the same, if every operand is cut alike.
            require(set(self.regrouped.values()) == self.selections.keys())
            cuts = {ast.dump(ast.Tuple([*arguments_of(each)])) for each in self.regrouped}
            require(len(cuts) == 1 and not self.shared)
            require(
                all(end.kind in ("sum", "mean") and not end.is_along for end in self.ends.values())
            )

    def is_selected(self, node: ast.AST, steps: int = 8) -> bool:
        if node in self._marked or self._selection(node):
            return True
        if isinstance(node, ast.Name):
            given = self.context.scope.definition(node)
            return bool(given and steps and self.is_selected(given, steps - 1))
        return any(self.is_selected(part, steps) for part in self._operands(node) or ())

    def _selection(self, node: ast.AST) -> Masked | None:
        use = masked(self.context, node)
        is_ours = use and use.skipped == self.first.skipped
        return use if use and is_ours and identity(self.context, use.mask) == self._mask else None

    def _operands(self, node: ast.AST) -> list[ast.expr] | None:
        if selection := self._regrouped(node):
            return [selection]
        is_mixing = operation(self.context, node).name in ops.MIXING
        return None if is_mixing else operands(self.context, node)

    def _regrouped(self, node: ast.AST) -> ast.expr | None:
        name, given, keywords = operation(self.context, node)
        is_method = name in ("view", "reshape") and not keywords and not self.context.callee(node)
        if not (is_method and self._selection(given[0])):
            return None
        sizes = [each for size in given[1:] for each in items_of(size)]
        is_fixed = all(settings_in(self.context, each) is not None for each in sizes)
        return given[0] if sizes and ast.unparse(sizes[0]) == "-1" and is_fixed else None

    def _mark(self, node: ast.expr) -> None:
        """Takes in a selected value, all that it is made of, and all that uses it."""
        if node in self._marked:
            return
        self._marked.add(node)
        require(len(self._marked) < _MOST_NODES)
        if use := self._selection(node):
            self.selections[node] = use
            if is_target(node):
                self._written(node)
                return
        elif isinstance(node, ast.Name):
            self._mark(self.context.scope.definition(node) or refuse())
        elif selection := self._regrouped(node):
            self.regrouped[node] = selection
            self._mark(selection)
        else:
            self._step(node)
        self._follow(node)

    def _step(self, node: ast.expr) -> None:
        context = self.context
        unfit = risks.EFFECT | risks.RAISES | risks.UNKNOWN_GRADIENT
        require(not risks.own_risks(context, node) & unfit)
        if calls_module(context, node):
            context.doubt(
                f"{context.quote(function_of(node) or node)} has no hook, and is not replaced"
            )
        # A filled-in number would make integers of booleans.
        is_bitwise = isinstance(operator_of(node), ast.Invert | ast.BitAnd | ast.BitOr | ast.BitXor)
        require(
            not is_bitwise or all(isinstance(p, ast.Compare) for p in operands(context, node) or ())
        )
        self.steps[node] = None
        for part in self._operands(node) or refuse():
            self._take(part)

    def _take(self, node: ast.expr) -> None:
        context = self.context
        if self.is_selected(node):
            self._mark(node)
        elif (settings := settings_in(context, node)) is not None:
            for setting in settings:
                context.assume(f"{context.quote(setting)} is a number")
        else:
            require(_is_same_for_all(context, node) and risks.is_pure(context, node))
            require(self.first.skipped == 0 or not shape_sources(context, node))
            self.shared.append(node)

    def _written(self, target: ast.expr) -> None:
        match statement := self.context.parent(target):
            case ast.Assign(targets=[_], value=value):
                pass
            case ast.AugAssign(op=op, value=value) if isinstance(op, _UPDATES):
                self.steps[statement] = None
            case _:
                refuse()
        self.ends[statement] = End("write", statement, target)
        self._take(value)

    def _follow(self, node: ast.expr) -> None:
        context = self.context
        if (reads := reads_after(context, node)) is not None:
            self.has_locals = True
            for read in reads:
                require(context.scope.definition(read) is node and isinstance(read.ctx, ast.Load))
                self._mark(read)
            return
        user = user_of(context, node)
        called = operation(context, user)
        if isinstance(user, ast.expr) and node in (self._operands(user) or ()):
            self._mark(user)
        elif called.name in _REDUCTIONS and called.subject is node:
            self.ends[user] = End(_REDUCTIONS[called.name], user, node)
        elif along := reduction_along(context, node, self.first.skipped):
            self.ends[user] = End(_REDUCTIONS[along[0]], user, node, is_along=True)
        elif isinstance(user, ast.Assign | ast.AugAssign):
            target = user.target if isinstance(user, ast.AugAssign) else user.targets[0]
            require(self._selection(target))
            self._mark(target)
        elif loss := _loss(context, user):
            assert isinstance(user, ast.Call)
            self.losses[user] = loss
            self.ends[user] = End(loss.reduction, user, user)
            for given in user.args:
                require(self.is_selected(given))
                self._mark(given)
        else:
            self._counted(node, context.parent(user) if isinstance(user, ast.Attribute) else user)

    def _counted(self, node: ast.expr, count: ast.AST) -> None:
        counted, counts_rows = count_of(self.context, count) or refuse()
        require(counted is node)
        require(feeds_tensors(self.context, count))
        require(self.first.skipped == 0 or not counts_rows)
        self.ends[count] = End("rows" if counts_rows else "elements", count, node)


def _loss(context: Context, node: ast.AST) -> Loss | None:
    """A loss that is the sum or the mean of a term for each pair of elements."""
    if not isinstance(node, ast.Call) or len(node.args) != 2:
        return None
    name, options = operation(context, node).name, node.keywords
    if layer := layer_of(context, node):
        name, options = ops.LOSS_LAYERS.get(layer.name, ""), layer.made.keywords
        require(name in ops.PAIRWISE_LOSSES and not layer.made.args and not node.keywords)
        context.doubt(
            f"{context.quote(node.func)} is not replaced or changed, as it is no longer called"
        )
    elif not context.callee(node):
        return None
    reduction = next((literal(k.value) for k in options if k.arg == "reduction"), "mean")
    for each in options:
        if each.arg == "size_average":  # The older spelling, which wins.
            require(isinstance(flag := literal(each.value), bool))
            reduction = "mean" if flag else "sum"
    options = [each for each in options if each.arg not in ("reduction", "size_average")]
    is_plain = all(
        k.arg in ("beta", "delta") and isinstance(k.value, ast.Constant) for k in options
    )
    is_loss = name in ops.PAIRWISE_LOSSES and reduction in ("sum", "mean") and is_plain
    return Loss(name, _REDUCTIONS[str(reduction)], options) if is_loss else None


def _is_same_for_all(context: Context, node: ast.expr) -> bool:
    """A 0-d tensor, or part of the model's state. Anything else may have a row per selection."""
    tensor = context.tensor(node)
    if tensor is None or tensor.traits & Trait.UNBACKED:
        return False
    while isinstance(node, ast.Subscript) and is_number(context, node.slice):
        node = node.value
    held = context.tensor(node)
    is_state = held and held.traits & (Trait.PARAMETER | Trait.STATE | Trait.BUFFER)
    if is_state and isinstance(node, ast.Attribute):
        return True
    return not shape_sources(context, node) and not any(
        masked(context, each) for each in walk(node)
    )
