"""Operators whose bodies become graphs of their own: `checkpoint`, `cond` and their kin.

Dynamo traces such a body once, and the backend may run it any number of times. So each operator
limits what its body may change, take and return. The table of forms has those limits by operator.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Literal

from dynlint.core.options import Request
from dynlint.infer.domain.lattice import as_scalar, join, truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    Wrapped,
    constant,
    held_by,
    items_of,
    name_of,
)
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.compiled import wrappers
from dynlint.infer.models.torch.restrictions import views
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import kinds, names

MODEL = LibraryModel()
_CHECKPOINT = "torch.utils.checkpoint.checkpoint"
_REGION = "torch.compiler.nested_compile_region"
_NONSTRICT = "torch._dynamo.nonstrict_trace"
_OWN_KEYWORDS = (
    "use_reentrant",
    "preserve_rng_state",
    "context_fn",
    "determinism_check",
    "debug",
    "early_stop",
)
_MAX_NESTING = 3


@dataclass
class _Bodies:
    running: list[tuple[set[Value], set[str]]] = field(default_factory=list)
    """For each open body: the tensors that are older than it, and the forms that it has shown."""


@MODEL.on_any(lambda name: name in kinds("callers"))
def _checkpoint(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    keywords = {k: v for k, v in arguments.keywords.items() if k not in _OWN_KEYWORDS}
    passed = Arguments(arguments.positional[1:], keywords, arguments.more, arguments.open)
    if contexts := arguments.keywords.get("context_fn"):
        _check_contexts(frame, contexts, node)
    if truth(arguments.keywords.get("debug", NONE)) is not False:
        support.leave_unrecorded(frame, node)
    return frame.strategy.call_subgraph(frame, arguments.first, passed, node, "checkpoint-effect")


def _check_contexts(frame: Frame, maker: Value, node: ast.AST) -> None:
    """The backend takes only the pair of modes that selective checkpointing makes."""
    function = maker.function if type(maker) is Partial else maker
    if name_of(function).endswith(("create_selective_checkpoint_contexts", "noop_context_fn")):
        return
    made = frame.call(maker, Arguments(), node) if frame.is_traced else NONE
    are_plain = all(type(each) is Instance and not each.cls for each in held_by(made))
    support.check_form(frame, _CHECKPOINT, "context_fn" if are_plain else "", node, "call")


def note_change(frame: Frame, tensor: Tensor) -> None:
    """Of a change to a tensor in place."""
    for older, forms in frame.state.of(_Bodies).running:
        if tensor in older or tensor.traits & (Trait.STATE | Trait.INPUT):
            forms.add("changes-tensor")
        elif views.is_view(tensor):
            forms.add("changes-view")


def _leaves(value: Value, depth: int = 0) -> list[Value]:
    if isinstance(value, (Seq, Dict)) and depth < _MAX_NESTING:
        return [leaf for each in containers.values_in(value) for leaf in _leaves(each, depth + 1)]
    return [value]


def _run_body(frame: Frame, subject: str, body: Value, given: Arguments, node: ast.AST) -> Value:
    """Calls it, and judges what it changes and whether it returns what it was given."""
    operands = [v.with_traits(v.traits) if type(v) is Tensor else v for v in given.positional]
    given = Arguments(operands, given.keywords, given.more, given.open)
    outside = list(operands)
    if type(body) is Function and frame.strategy.same_object(
        body, body
    ):  # identity means something
        outside += body.closure.variables.values() if body.closure else ()
        outside += frame.state.imports.resolved[body.module].values()
    older = {leaf for each in outside for leaf in _leaves(each) if type(leaf) is Tensor}
    forms: set[str] = set()
    running = frame.state.of(_Bodies).running
    running.append((set(older), forms))
    try:
        result = calls.call_watched(frame, body, given, node, lambda *_: forms.add("changes-state"))
    finally:
        running.pop()
    for leaf in _leaves(result):
        if type(leaf) is Tensor and (leaf in older or leaf.traits & Trait.STATE):
            forms.add("returns-input")
        elif type(leaf) is not Tensor or views.is_view(leaf):
            forms.add(_form_of_result(leaf))
    for form in sorted(forms):
        support.check_form(frame, subject, form, node, "call")
    return result


def _form_of_result(leaf: Value) -> str:
    if leaf is NONE:
        return "returns-none"
    return "returns-constant" if type(constant(leaf)) is float else "returns-other"


def _differ(one: Value, other: Value) -> bool:
    """Whether two results are certainly unlike in their nesting, dtypes or ranks."""
    if type(one) is Seq and type(other) is Seq:
        if not (one.is_complete and other.is_complete):
            return False
        return len(one.items) != len(other.items) or any(map(_differ, one.items, other.items))
    if type(one) is Tensor and type(other) is Tensor:
        has_dtypes, has_ranks = one.dtype and other.dtype, None not in (one.rank, other.rank)
        return bool(has_dtypes and one.dtype != other.dtype) or (
            has_ranks and one.rank != other.rank
        )
    return {type(one), type(other)} == {Seq, Tensor}


def _operands(frame: Frame, given: Value | None, node: ast.AST) -> Arguments:
    operands = given or Seq("tuple", ())
    is_known = type(operands) is Seq
    return Arguments([*items_of(operands)], more=None if is_known else Tensor(frame.origin(node)))


def _as_roots(frame: Frame, bodies: list[Value], passed: Arguments) -> Value:
    """Even in uncompiled code, these operators have Dynamo trace their bodies whole."""
    for body in bodies:
        frame.state.compilation.add_root(Root(body, Request("fullgraph"), passed))
    return UNMODELLED


@MODEL.on_any(lambda name: kinds("higher-order").get(name) == "cond")
def _cond(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    branches = [given.at(1, "true_fn"), given.at(2, "false_fn")]
    passed, test = _operands(frame, given.get(3, "operands"), node), given.at(0, "pred")
    if type(test) is Const:
        return frame.call(branches[not test.value], passed, node)
    if not frame.is_traced:
        return _as_roots(frame, branches, passed)
    if (
        type(test) is Scalar
        and not test.traits & Trait.READ
        and not frame.state.compilation.varying
    ):
        return calls.call_each(frame, branches, passed, node)  # fixed sizes make it a constant
    if any(type(constant(each)) in (float, str) for each in passed.positional):
        support.check_form(frame, "torch.cond", "odd-operand", node, "call")
    one, other = (_run_body(frame, "torch.cond", each, passed, node) for each in branches)
    if _differ(one, other):
        support.check_form(frame, "torch.cond", "branches-differ", node, "call")
    return join(one, other)


@MODEL.on_any(lambda name: kinds("higher-order").get(name) == "while")
def _while_loop(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    test, body, carried = (
        given.at(0, "cond_fn"),
        given.at(1, "body_fn"),
        given.at(2, "carried_inputs"),
    )
    passed = _operands(frame, carried, node)
    if not frame.is_traced:
        return _as_roots(frame, [test, body], passed)
    _run_body(frame, "torch.while_loop", test, passed, node)
    result = _run_body(frame, "torch.while_loop", body, passed, node)
    if _differ(carried, result) and type(result) is Seq:
        support.check_form(frame, "torch.while_loop", "branches-differ", node, "call")
    return result


@MODEL.on_any(lambda name: kinds("higher-order").get(name) == "flex")
def _flex_attention(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    tensor, modify = Tensor(frame.origin(node)), given.get(3, "score_mod") or NONE
    passed = Arguments([tensor] * 5)
    if modify is not NONE and not frame.is_traced:
        _as_roots(frame, [modify], passed)
    elif modify is not NONE:

        def leave_gap(inner: Frame, changer: ast.AST) -> None:
            inner.leave_gap(changer, "statement", inner.unknown(Why.FORM, changer))

        calls.call_watched(frame, modify, passed, node, leave_gap)
    return tensor


@MODEL.on(_REGION, traces=True)
def _region(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    function = given.get(0, "fn")
    return Wrapped("region", function) if function else External(_REGION)


def call_region(frame: Frame, region: Wrapped, given: Arguments, node: ast.AST) -> Value:
    if frame.tracer not in WITH_DYNAMO:
        return frame.call(region.inner, given, node)
    support.check_form(frame, _REGION, "call", node, "call")
    return _run_body(frame, _REGION, region.inner, given, node)


class _Nonstrict(Wrapped):
    __slots__ = ()


@MODEL.on(_NONSTRICT, "torch.compiler.nonstrict_trace")
def _nonstrict(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return _Nonstrict("in-graph", given.first)


def call_in_graph(frame: Frame, callee: Wrapped, given: Arguments, node: ast.AST) -> Value:
    """Dynamo doesn't look inside it, so all that it takes and gives must fit in the graph."""
    result = wrappers.call_wrapped(frame, callee, given, node)
    if frame.tracer not in WITH_DYNAMO:
        return result
    subject = _NONSTRICT if type(callee) is _Nonstrict else "torch.compiler.allow_in_graph"
    taken = [
        each for value in (*given.positional, *given.keywords.values()) for each in held_by(value)
    ]
    forms = {_form_of(each, "takes") for each in taken} | {
        _form_of(each, "returns") for each in held_by(result)
    }
    if _captures_a_tensor(frame, wrappers.innermost(callee)):
        forms.add("captures-tensor")
    for form in sorted(filter(None, forms)):
        support.check_form(frame, subject, form, node, "call")
    return result


def _form_of(value: Value, verb: Literal["takes", "returns"]) -> str:
    """Nothing for what always fits."""
    if type(value) is Instance:
        is_plain = value.cls and not value.cls.externals and not value.cls.is_record
        return (
            f"{verb}-module"
            if value.is_module
            else f"{verb}-object"
            if is_plain
            else f"{verb}-other"
        )
    if isinstance(value, (Function, Partial)):
        return f"{verb}-object"
    if type(value) is Dict:
        return f"{verb}-dict"
    scalar = as_scalar(value)
    if verb == "returns" and scalar:
        return "returns-object" if scalar.type == "str" else "returns-number"
    return ""


def _captures_a_tensor(frame: Frame, function: Function | None) -> bool:
    if function is None:
        return False
    nodes, scope = walk(function.node), frame.enter(function.module, "eager", function)
    own = {n.arg for n in nodes if type(n) is ast.arg}
    own |= {n.id for n in nodes if type(n) is ast.Name and type(n.ctx) is ast.Store}
    read = [scope.look_up(n.id, n) for n in nodes if type(n) is ast.Name and n.id not in own]
    return any(
        (type(each) is Tensor and not each.traits & Trait.NUMPY)
        or (type(each) is Instance and each.external in names("layers-with-parameters"))
        for each in read
    )
