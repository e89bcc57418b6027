"""Follows what one mask selects through elementwise steps, to where it is reduced or written."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.infer.domain.values import Instance, Trait
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof import risks
from dynlint.rewrite.proof.calls import layer_kind, layer_of, operation, user_of
from dynlint.rewrite.proof.kinds import is_number, settings_in
from dynlint.rewrite.proof.masks import Masked, count_of, masked, reduction_along
from dynlint.rewrite.proof.numbers import feeds_tensors, reads_after
from dynlint.rewrite.proof.shapes import identity, operands, roots
from dynlint.source.syntax.nodes import walk

_UPDATES = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)
_MOST_NODES = 400


class End(NamedTuple):
    """A place where the number of selected elements stops mattering."""

    kind: str
    """A reduction's name, "sum along", "mean along", "rows", "elements" or "write"."""
    node: ast.AST
    value: ast.expr


class Loss(NamedTuple):
    function: str
    reduction: str
    options: list[ast.keyword]


class Flow:
    """Refuses if a selection reaches anything that depends on its size or order."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.first = masked(site, site.node) or refuse()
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
        self.calls_modules = False
        self._marked: set[ast.AST] = set()
        self._mask = identity(site, self.first.mask)
        assert isinstance(site.node, ast.expr)
        self._mark(site.node)
        if self.regrouped:
            # Rows of any length add up to the same, if every operand is cut alike.
            require(set(self.regrouped.values()) == self.selections.keys())
            cuts = {ast.dump(ast.Tuple([*getattr(each, "args", [])])) for each in self.regrouped}
            require(len(cuts) == 1 and not self.shared and not self.calls_modules)
            require(all(end.kind in ("sum", "mean") for end in self.ends.values()))

    def is_selected(self, node: ast.AST, steps: int = 8) -> bool:
        if node in self._marked or self._selection(node):
            return True
        if isinstance(node, ast.Name):
            given = self.site.scope.definition(node)
            return bool(given and steps and self.is_selected(given, steps - 1))
        return any(self.is_selected(part, steps) for part in self._operands(node) or ())

    def _selection(self, node: ast.AST) -> Masked | None:
        use = masked(self.site, node)
        is_ours = use and use.skipped == self.first.skipped
        return use if use and is_ours and identity(self.site, use.mask) == self._mask else None

    def _operands(self, node: ast.AST) -> list[ast.expr] | None:
        if self._is_module_call(node):
            return list(getattr(node, "args", []))
        if selection := self._regrouped(node):
            return [selection]
        is_mixing = operation(self.site, node).name in ops.MIXING
        return None if is_mixing else operands(self.site, node)

    def _regrouped(self, node: ast.AST) -> ast.expr | None:
        name, given, keywords = operation(self.site, node)
        is_method = name in ("view", "reshape") and not keywords and not self.site.callee(node)
        if not (is_method and self._selection(given[0])):
            return None
        sizes = [each for size in given[1:] for each in getattr(size, "elts", [size])]
        is_fixed = all(settings_in(self.site, each) is not None for each in sizes)
        return given[0] if sizes and ast.unparse(sizes[0]) == "-1" and is_fixed else None

    def _is_module_call(self, node: ast.AST) -> bool:
        if not (isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords):
            return False
        module = self.site.value(node.func)
        is_module = isinstance(module, Instance) and module.is_module
        return is_module and layer_kind(self.site, node) != "pointwise"

    def _mark(self, node: ast.expr) -> None:
        """Takes in a selected value, all that it is made of, and all that uses it."""
        if node in self._marked:
            return
        self._marked.add(node)
        require(len(self._marked) < _MOST_NODES)
        if use := self._selection(node):
            self.selections[node] = use
            if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                self._written(node)
                return
        elif isinstance(node, ast.Name):
            self._mark(self.site.scope.definition(node) or refuse())
        elif selection := self._regrouped(node):
            self.regrouped[node] = selection
            self._mark(selection)
        else:
            self._step(node)
        self._follow(node)

    def _step(self, node: ast.expr) -> None:
        site = self.site
        if self._is_module_call(node):
            require(self.first.skipped == 0)
            self.calls_modules = True
            site.doubt(f"{site.quote(getattr(node, 'func', node))} treats each row apart")
            site.changes("it now runs on every row, which costs more")
        else:
            require(not risks.own_risks(site, node) & (risks.EFFECT | risks.RAISES | risks.UNSEEN))
            # A filled-in number would make integers of booleans.
            is_bitwise = isinstance(
                getattr(node, "op", None), ast.Invert | ast.BitAnd | ast.BitOr | ast.BitXor
            )
            require(
                not is_bitwise
                or all(isinstance(p, ast.Compare) for p in operands(site, node) or ())
            )
        self.steps[node] = None
        for part in self._operands(node) or refuse():
            self._take(part)

    def _take(self, node: ast.expr) -> None:
        site = self.site
        if self.is_selected(node):
            self._mark(node)
        elif (settings := settings_in(site, node)) is not None:
            for setting in settings:
                site.assume(f"{site.quote(setting)} is a number")
        else:
            require(_is_same_for_all(site, node) and risks.is_pure(site, node))
            require(self.first.skipped == 0 or not roots(site, node))
            self.shared.append(node)

    def _written(self, target: ast.expr) -> None:
        match statement := self.site.parent(target):
            case ast.Assign(targets=[_], value=value):
                pass
            case ast.AugAssign(op=op, value=value) if isinstance(op, _UPDATES):
                self.steps[statement] = None
            case _:
                refuse()
        self.ends[statement] = End("write", statement, target)
        self._take(value)

    def _follow(self, node: ast.expr) -> None:
        site = self.site
        if (reads := reads_after(site, node)) is not None:
            self.has_locals = True
            for read in reads:
                require(site.scope.definition(read) is node and isinstance(read.ctx, ast.Load))
                self._mark(read)
            return
        user = user_of(site, node)
        called = operation(site, user)
        if isinstance(user, ast.expr) and node in (self._operands(user) or ()):
            self._mark(user)
        elif called.name in ("sum", "mean", "max", "min") and called.subject is node:
            self.ends[user] = End(called.name, user, node)
        elif called.name == "var" and called.subject is node and isinstance(node, ast.Name):
            self.ends[user] = End("var", user, node)
        elif along := reduction_along(site, node, self.first.skipped):
            self.ends[user] = End(f"{along[0]} along", user, node)
        elif isinstance(user, ast.Assign | ast.AugAssign):
            target = user.target if isinstance(user, ast.AugAssign) else user.targets[0]
            require(self._selection(target))
            self._mark(target)
        elif loss := _loss(site, user):
            assert isinstance(user, ast.Call)
            self.losses[user] = loss
            self.ends[user] = End(loss.reduction, user, user)
            for given in user.args:
                require(self.is_selected(given))
                self._mark(given)
        else:
            self._counted(node, site.parent(user) if isinstance(user, ast.Attribute) else user)

    def _counted(self, node: ast.expr, count: ast.AST) -> None:
        counted, counts_rows = count_of(self.site, count) or refuse()
        require(counted is node)
        require(_is_tested_for_zero(self.site, count) or feeds_tensors(self.site, count))
        require(self.first.skipped == 0 or not counts_rows)
        self.ends[count] = End("rows" if counts_rows else "elements", count, node)


def _is_tested_for_zero(site: Site, count: ast.AST) -> bool:
    """Such a guard becomes a test of the mask, for the next pass to take into the graph."""
    match test := site.parent(count):
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Gt()], [ast.Constant(0)]):
            outer = site.parent(test)
            return left is count and isinstance(outer, ast.If | ast.IfExp) and outer.test is test
    return False


def _loss(site: Site, node: ast.AST) -> Loss | None:
    """A loss that is the sum or the mean of a term for each pair of elements."""
    if not isinstance(node, ast.Call) or len(node.args) != 2:
        return None
    name, options = operation(site, node).name, node.keywords
    if layer := layer_of(site, node):
        name, options = ops.LOSS_LAYERS.get(layer.name, ""), layer.made.keywords
        require(not layer.made.args and not node.keywords)
    elif not site.callee(node):
        return None
    reduction = next(
        (getattr(k.value, "value", "") for k in options if k.arg == "reduction"), "mean"
    )
    for each in options:
        if each.arg == "size_average":  # The older spelling, which wins.
            require(isinstance(flag := getattr(each.value, "value", None), bool))
            reduction = "mean" if flag else "sum"
    options = [each for each in options if each.arg not in ("reduction", "size_average")]
    is_plain = all(
        k.arg in ("beta", "delta") and isinstance(k.value, ast.Constant) for k in options
    )
    is_loss = name in ops.PAIRWISE_LOSSES and reduction in ("sum", "mean") and is_plain
    return Loss(name, reduction, options) if is_loss else None


def _is_same_for_all(site: Site, node: ast.expr) -> bool:
    """A 0-d tensor, or part of the model's state. Anything else may have a row per selection."""
    tensor = site.tensor(node)
    if tensor is None or tensor.traits & Trait.RAGGED:
        return False
    while isinstance(node, ast.Subscript) and is_number(site, node.slice):
        node = node.value
    held = site.tensor(node)
    is_state = held and held.traits & (Trait.PARAMETER | Trait.STATE | Trait.BUFFER)
    if is_state and isinstance(node, ast.Attribute):
        return True
    return not roots(site, node) and not any(masked(site, each) for each in walk(node))
