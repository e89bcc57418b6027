"""Whether a value may get a zero gradient on the inputs where it used to get none.

With an `if`, the side that is not taken is no part of the backward pass. With `torch.where` it gets
zeros, and so does all the earlier code that only this side reads. An operation there can turn the
zeros into NaN, as `sqrt` does at 0, and that NaN reaches the parameters.

Operations inside the branch are given safe inputs by the rewrite. Earlier ones can't be, so this
module walks back through them, and refuses the rewrite or states what it assumes of each.
"""

from __future__ import annotations

import ast
from collections.abc import Container, Hashable, Iterable, Sequence

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.facts import Trait
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.syntax import attribute_of, operator_of, owner_of
from dynlint.rewrite.proof.aliasing import is_changed_later, writes_to
from dynlint.rewrite.proof.calls import helper_of, layer_kind, operation
from dynlint.rewrite.proof.kinds import is_not_negative, is_number
from dynlint.rewrite.proof.masks import is_kept_by, tested_mask
from dynlint.rewrite.proof.risks import (
    NEEDS_ELEMENTS,
    NONLINEAR,
    SINGULAR,
    UNKNOWN_GRADIENT,
    fragile_operands,
    own_risks,
)
from dynlint.rewrite.proof.shapes import shape_sources
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import children, walk
from dynlint.torchdb import operators as ops

_MOST_NODES = 300


class BackwardSlice:
    """What some expressions are computed from: by default, only what their gradient reaches."""

    def __init__(
        self,
        body: Body,
        results: Iterable[ast.AST],
        known: Container[Hashable] = (),
        everything: bool = False,
    ) -> None:
        self.seen: dict[Hashable, None] = {}
        """Nodes, and keys that stand for variables and attributes."""
        self.steps: list[tuple[ast.AST, ast.AST]] = []
        """Each operation, and the variable through which a root reads it."""
        self.inputs: dict[Hashable, ast.AST] = {}
        """Variables whose own past can't be seen."""
        self.state: dict[Hashable, ast.AST] = {}
        pending: list[tuple[ast.AST, ast.AST | None]] = [(root, None) for root in results]
        for node, through in pending:
            key = _key(body, node)
            if key in self.seen or key in known or (not everything and _is_constant(body, node)):
                continue
            self.seen[key] = None
            if isinstance(node, ast.Name):
                given = body.scope.definition(node)
                if given and len(self.seen) < _MOST_NODES:
                    pending.append((given, through or node))
                    if not everything and _is_written_since(body, node, given):
                        self.inputs[key] = node
                elif given not in known and not (body.is_global(node.id) or body.is_self(node)):
                    self.inputs[key] = node
            elif key is not node:
                # Any tensor but a parameter or a buffer may have been computed by the model.
                held = body.tensor(node)
                is_leaf = not held or held.traits & (Trait.PARAMETER | Trait.BUFFER)
                (self.state if is_leaf else self.inputs)[key] = node
            else:
                self.steps.append((node, through or node))
                pending += [(part, through) for part in _operands(body, node)]

    @property
    def sources(self) -> set[Hashable]:
        return {key for key in self.seen if not isinstance(key, ast.AST)}


class Condition:
    """The condition that chooses a side."""

    def __init__(self, context: Context, node: ast.expr) -> None:
        self.context = context
        past = BackwardSlice(context, [node], everything=True)
        self.sources = past.sources
        self.is_of_finiteness = any(_tests_finiteness(context, step) for step, _ in past.steps)
        self._mask = tested_mask(context, node)

    def is_masked_off(self, node: ast.AST, when: bool | None) -> bool:
        """Whether nothing passes `node` while the side for which the test is `when` is untaken."""
        mask, when_any = self._mask or (None, None)
        return mask is not None and when == when_any and is_kept_by(self.context, node, mask)

    def check_untaken(
        self,
        untaken: list[ast.AST],
        taken: list[ast.AST],
        guarded: Sequence[ast.AST] = (),
        when: bool | None = None,
    ) -> None:
        """Refuses, or states when, `untaken` may get zeros while `taken` gets the gradient.

        Operations inside `guarded` have been given safe inputs already. `untaken` is the side for
        which the test is `when`, if that is known.
        """
        context = self.context
        live = BackwardSlice(context, taken)
        past = BackwardSlice(context, untaken, live.seen)
        for step, through in past.steps:
            self._check_saved(step)
            if not any(each in guarded for each in (step, *context.scope.ancestors(step))):
                self._check_step(step, through, live)
        # What lies behind the mask got zeros for the elements left out before, too.
        masked_off = [step for step, _ in past.steps if self.is_masked_off(step, when)]
        exposed = (
            BackwardSlice(context, untaken, {*live.seen, *masked_off}).inputs
            if masked_off
            else past.inputs
        )
        for key, read in past.inputs.items():
            self._state_gradient(read, is_tested=key in self.sources and key in exposed)
        if any(context.tensor(node) for node in past.state.values()) or any(
            layer_kind(context, step) == "dense" for step, _ in past.steps
        ):
            context.changes("a parameter of the side not taken gets a zero gradient, not None")

    def _check_saved(self, step: ast.AST) -> None:
        """Autograd raises on reaching a step that it can't undo, or whose operands have changed."""
        context = self.context
        require(not isinstance(operator_of(step), ast.FloorDiv))
        if (
            own_risks(context, step) & NONLINEAR
            or operation(context, step).name in ops.PIECEWISE_LINEAR
        ):
            for operand in _operands(context, step):
                require(not any(start_of(w) > start_of(step) for w in writes_to(context, operand)))

    def _check_step(self, step: ast.AST, through: ast.AST, live: BackwardSlice) -> None:
        context = self.context
        found = own_risks(context, step)
        if not found & (NONLINEAR | SINGULAR | UNKNOWN_GRADIENT):
            return
        tested = BackwardSlice(context, [step]).sources & self.sources
        if step is not through:
            tested |= {_key(context, through)} & self.sources
        if found & (SINGULAR | UNKNOWN_GRADIENT):
            # A test of its own operands is most likely there to keep it from them.
            require(not (tested and found & SINGULAR))
            self._state_gradient(through, bool(tested), _may_leave_domain(context, step))
            return
        require(not (tested and self.is_of_finiteness))
        own = BackwardSlice(context, [step], live.seen)
        is_dropped = any(key in self.sources for key in [*own.inputs, *own.state])
        (context.doubt if is_dropped else context.assume)(
            f"{context.quote(through)} is finite even when its side is not taken"
        )

    def _state_gradient(self, read: ast.AST, is_tested: bool, is_doubtful: bool = False) -> None:
        require(not (is_tested and self.is_of_finiteness))
        (self.context.doubt if is_tested or is_doubtful else self.context.assume)(
            f"{self.context.quote(read)} has a finite gradient even when its side is not taken"
        )


def check_sources_stay(context: Context, values: Iterable[ast.AST], place: ast.AST) -> None:
    """A compiler may compute values again for the backward pass, from what they were made of."""
    past, statement = BackwardSlice(context, values), context.scope.statement_of(place)
    for source in (*past.inputs.values(), *past.state.values()):
        if statement and is_changed_later(context, source, statement):
            context.doubt(f"no gradient needs {context.quote(source)} once it has been updated")


def has_elements(body: Body, step: ast.AST, test: ast.expr) -> bool:
    """Whether `step` takes an empty tensor, or evaluating `test` would have raised for one."""
    if not own_risks(body, step) & NEEDS_ELEMENTS:
        return True
    given = operation(body, step).operands
    if not given:
        return False
    while isinstance(test, ast.BoolOp | ast.UnaryOp):  # Only the first term is sure to run.
        test = test.values[0] if isinstance(test, ast.BoolOp) else test.operand
    needed = shape_sources(body, given[0]).keys()
    for earlier, _ in BackwardSlice(body, [test], everything=True).steps:
        name, operands, _ = operation(body, earlier)
        is_whole = name in ops.NEED_ELEMENTS and len(operands) == 1
        if is_whole and needed <= shape_sources(body, operands[0]).keys():
            return True
    return not needed


def _may_leave_domain(body: Body, step: ast.AST, depth: int = 0) -> bool:
    """Whether ordinary values make a step NaN, and not only one, as zero does for `1 / x`."""
    if depth < 3 and (helper := helper_of(body, step)):
        inner = helper.body
        return any(_may_leave_domain(inner, each, depth + 1) for each in inner.scope.parents)
    name = operation(body, step).name
    is_power = name == "pow" or isinstance(operator_of(step), ast.Pow)
    fragile = [each for each, _ in fragile_operands(body, step)][:1]
    if is_power or name in ops.TAKE_NO_NEGATIVE:
        return not all(is_not_negative(body, each) for each in fragile)
    return bool(fragile) and ops.SAFE_INPUTS.get(name) == "0.5"


def _is_written_since(body: Body, read: ast.Name, given: ast.expr) -> bool:
    return any(start_of(given) < start_of(each) < start_of(read) for each in writes_to(body, read))


def _key(body: Body, node: ast.AST) -> Hashable:
    if isinstance(node, ast.Name):
        return node.id, body.scope.version(node.id, node)
    holder = node
    while isinstance(holder, ast.Attribute):
        holder = holder.value
    is_state = holder is not node and body.is_self(holder) and not helper_of(body, node)
    return ast.unparse(node) if is_state else node


def _is_constant(body: Body, node: ast.AST) -> bool:
    """Whether no gradient goes into an expression."""
    tensor = body.tensor(node)
    return (
        isinstance(node, ast.Constant | ast.Compare)
        or bool(tensor and tensor.dtype in ("bool", "int"))
        or attribute_of(node) in {"data", *ops.METADATA_ATTRIBUTES}
        or operation(body, node).name in ops.GRADIENT_FREE
        or is_number(body, node)
    )


def _operands(body: Body, node: ast.AST) -> list[ast.AST]:
    if not isinstance(node, ast.Call):
        return children(node)
    owner = owner_of(node.func)
    receiver = [owner] if owner and not body.callee(node) else []
    return [*receiver, *node.args, *(keyword.value for keyword in node.keywords)]


def _tests_finiteness(body: Body, node: ast.AST, depth: int = 0) -> bool:
    match node:
        case ast.Compare(left=left, comparators=[right]):
            return alike(left, right) or any(map(_is_unbounded, [*walk(left), *walk(right)]))
        case ast.Call(func=function):
            helper = helper_of(body, node) if depth < 2 else None
            return last_word(function) in ops.FINITENESS_TESTS or bool(
                helper
                and any(
                    _tests_finiteness(helper.body, n, depth + 1) for n in helper.body.scope.parents
                )
            )
    return False


def _is_unbounded(node: ast.AST) -> bool:
    word = node.value if isinstance(node, ast.Constant) else attribute_of(node)
    return isinstance(word, str) and word.lower().lstrip("+-") in ("inf", "infinity", "finfo")
