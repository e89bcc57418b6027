"""Whether a value may get a zero gradient on the inputs where it used to get none.

`torch.where` sends zeros back through the side that it does not take, and through all that only
this side reads. An operation there can turn them into NaN, which then reaches the parameters.
"""

from __future__ import annotations

import ast
from collections.abc import Container, Hashable, Iterable, Sequence

from dynlint.infer.domain.values import Trait
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import alike
from dynlint.rewrite.kit.refusal import require
from dynlint.rewrite.kit.scope import start_of
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.aliasing import writes_to
from dynlint.rewrite.proof.calls import helper_of, layer_kind, operation
from dynlint.rewrite.proof.kinds import is_not_negative, is_number
from dynlint.rewrite.proof.masks import is_kept_by, tested_mask
from dynlint.rewrite.proof.risks import (
    CURVED,
    NEEDS_ELEMENTS,
    SINGULAR,
    UNSEEN,
    fragile_operands,
    own_risks,
)
from dynlint.rewrite.proof.shapes import roots
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import children, walk

_TAKE_NO_NEGATIVE = ops.words("sqrt rsqrt log log2 log10 log1p")
_MOST_NODES = 300


class Past:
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


class Test:
    """The condition that chooses a side."""

    def __init__(self, site: Site, node: ast.expr) -> None:
        self.site = site
        past = Past(site, [node], everything=True)
        self.sources = past.sources
        self.is_of_finiteness = any(_tests_finiteness(site, step) for step, _ in past.steps)
        self._mask = tested_mask(site, node)

    def is_shut(self, node: ast.AST, when: bool | None) -> bool:
        """Whether nothing passes `node` while the side for which the test is `when` is idle."""
        mask, when_any = self._mask or (None, None)
        return mask is not None and when == when_any and is_kept_by(self.site, node, mask)

    def check_idle(
        self,
        idle: list[ast.AST],
        taken: list[ast.AST],
        guarded: Sequence[ast.AST] = (),
        when: bool | None = None,
    ) -> None:
        """Refuses, or states when, `idle` may get zeros while `taken` gets the gradient.

        Operations inside `guarded` have been given safe inputs already. `idle` is the side for
        which the test is `when`, if that is known.
        """
        site = self.site
        live = Past(site, taken)
        past = Past(site, idle, live.seen)
        for step, through in past.steps:
            self._check_saved(step)
            if not any(each in guarded for each in (step, *site.scope.ancestors(step))):
                self._check_step(step, through, live)
        # What lies behind the mask got zeros for the elements left out before, too.
        shut = [step for step, _ in past.steps if self.is_shut(step, when)]
        exposed = Past(site, idle, {*live.seen, *shut}).inputs if shut else past.inputs
        for key, read in past.inputs.items():
            self._state_gradient(read, is_tested=key in self.sources and key in exposed)
        if any(site.tensor(node) for node in past.state.values()) or any(
            layer_kind(site, step) == "dense" for step, _ in past.steps
        ):
            site.changes("a parameter of the side not taken gets a zero gradient, not None")

    def _check_saved(self, step: ast.AST) -> None:
        """Autograd raises on reaching a step that it can't undo, or whose operands have changed."""
        site = self.site
        require(not isinstance(getattr(step, "op", None), ast.FloorDiv))
        if own_risks(site, step) & CURVED or operation(site, step).name in ops.PIECEWISE_LINEAR:
            for operand in _operands(site, step):
                require(not any(start_of(w) > start_of(step) for w in writes_to(site, operand)))

    def _check_step(self, step: ast.AST, through: ast.AST, live: Past) -> None:
        site = self.site
        found = own_risks(site, step)
        if not found & (CURVED | SINGULAR | UNSEEN):
            return
        tested = Past(site, [step]).sources & self.sources
        if step is not through:
            tested |= {_key(site, through)} & self.sources
        if found & (SINGULAR | UNSEEN):
            # A test of its own operands is most likely there to keep it from them.
            require(not (tested and found & SINGULAR))
            self._state_gradient(through, bool(tested), _may_leave_domain(site, step))
            return
        require(not (tested and self.is_of_finiteness))
        own = Past(site, [step], live.seen)
        is_dropped = any(key in self.sources for key in [*own.inputs, *own.state])
        (site.doubt if is_dropped else site.assume)(
            f"{site.quote(through)} is finite even when its side is not taken"
        )

    def _state_gradient(self, read: ast.AST, is_tested: bool, is_doubtful: bool = False) -> None:
        require(not (is_tested and self.is_of_finiteness))
        (self.site.doubt if is_tested or is_doubtful else self.site.assume)(
            f"{self.site.quote(read)} has a finite gradient even when its side is not taken"
        )


def has_elements(body: Body, step: ast.AST, test: ast.expr) -> bool:
    """Whether `step` takes an empty tensor, or evaluating `test` would have raised for one."""
    if not own_risks(body, step) & NEEDS_ELEMENTS:
        return True
    given = operation(body, step).operands
    if not given:
        return False
    while isinstance(test, ast.BoolOp | ast.UnaryOp):  # Only the first term is sure to run.
        test = test.values[0] if isinstance(test, ast.BoolOp) else test.operand
    needed = roots(body, given[0]).keys()
    for earlier, _ in Past(body, [test], everything=True).steps:
        name, operands, _ = operation(body, earlier)
        is_whole = name in ops.NEED_ELEMENTS and len(operands) == 1
        if is_whole and needed <= roots(body, operands[0]).keys():
            return True
    return not needed


def _may_leave_domain(body: Body, step: ast.AST, depth: int = 0) -> bool:
    """Whether ordinary values make it NaN, and not only one, as zero does for `1 / x`."""
    if depth < 3 and (helper := helper_of(body, step)):
        inner = helper.body
        return any(_may_leave_domain(inner, each, depth + 1) for each in inner.scope.parents)
    name = operation(body, step).name
    is_power = name == "pow" or isinstance(getattr(step, "op", None), ast.Pow)
    fragile = [each for each, _ in fragile_operands(body, step)][:1]
    if is_power or name in _TAKE_NO_NEGATIVE:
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
    """Whether no gradient goes into it."""
    tensor = body.tensor(node)
    return (
        isinstance(node, ast.Constant | ast.Compare)
        or bool(tensor and tensor.dtype in ("bool", "int"))
        or getattr(node, "attr", "") in {"data", *ops.METADATA_ATTRIBUTES}
        or operation(body, node).name in ops.GRADIENT_FREE
        or is_number(body, node)
    )


def _operands(body: Body, node: ast.AST) -> list[ast.AST]:
    if not isinstance(node, ast.Call):
        return children(node)
    is_method = isinstance(node.func, ast.Attribute) and not body.callee(node)
    receiver = [getattr(node.func, "value", node.func)] if is_method else []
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
    word = node.value if isinstance(node, ast.Constant) else getattr(node, "attr", "")
    return isinstance(word, str) and word.lower().lstrip("+-") in ("inf", "infinity", "finfo")
