"""Questions that several rules ask."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from dynlint.infer.domain.cells import number_cell, takes_tensors_as_numbers
from dynlint.infer.domain.events import Call, Event
from dynlint.infer.domain.values import (
    Dict,
    Instance,
    Seq,
    Tensor,
    Trait,
    Value,
    constant,
    has_role,
    held_by,
    options_of,
    tensor_in,
)
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.changes import changes_of
from dynlint.semantic.syntax import last_word
from dynlint.torchdb.calls import number_parameters
from dynlint.torchdb.recorded.cells import outcome_of
from dynlint.torchdb.tables import names
from dynlint.torchdb.verdicts import Verdict, capability

_MAX_DEPTH = 4


def is_listed(name: str, group: str) -> bool:
    """Whether semantics.toml has `name` in a group of its [names] section."""
    return name in names(group)


def is_fixed(event: Event, node: ast.AST | None = None) -> bool:
    """Whether an expression (by default the event's) reads no input, so `__init__` could do it."""
    from dynlint.rewrite.proof.kinds import reads_no_input

    body, node = _body(event), node or event.node
    if body is None:
        return True
    parts = [*node.args, *node.keywords, node.func] if isinstance(node, ast.Call) else [node]
    return all(reads_no_input(body, part, trusts_constants=True) for part in parts)


def is_on_self(event: Event) -> bool:
    """Whether the `x` of the event's `x[...]` or `x.method(...)` is held by a method's object."""
    node = _receiver(event)
    holder = node
    while isinstance(holder, ast.Attribute | ast.Subscript):
        holder = holder.value
    body = _body(event)
    return bool(body and holder and holder is not node and body.is_self(holder))


def places_given(call: Call) -> Iterator[tuple[int | str, Value]]:
    """Each argument by its position or keyword; for a sequence, each thing that it holds."""
    given: list[tuple[int | str, Value]] = [*enumerate(call.arguments.positional)]
    given += [(len(given), call.arguments.more)] if call.arguments.more else []
    for place, value in (*given, *call.arguments.keywords.items()):
        for each in held_by(value) if type(value) is Seq else (value,):
            yield place, each


def numbers_given(
    call: Call, where: Callable[[Value], object] | None = None
) -> Iterator[tuple[int | str, Value, Verdict]]:
    """What is passed where torch wants a Python number, and whom a tensor there would harm.

    `where` picks the values to give, which saves working out the harm for the others.
    """
    if takes_tensors_as_numbers(call.name, call.arguments):
        return
    given = [each for each in places_given(call) if where is None or where(each[1])]
    for wanted in number_parameters().get(call.name, ()) if given else ():
        for place, value in given:
            if place in wanted.positions or place in wanted.keywords:
                yield place, value, _milder(call, place) or wanted.verdict


def _milder(call: Call, place: int | str) -> Verdict | None:
    """The table's probes leave the number one possible value, which is what fails once captured."""
    given = [value for _, value in places_given(call)]
    if call.name in ("Tensor.view", "Tensor.reshape", "torch.reshape"):
        sizes = given if call.receiver else given[1:]
        has_slack = -1 in map(constant, sizes) or len([*filter(tensor_in, sizes)]) > 1
        return capability("size-with-slack") if has_slack else None
    is_count = call.name == "torch.arange" and place == 1 and call.arguments.get(2, "step") is None
    if (call.name == "Tensor.expand" and place != 0) or (is_count and constant(given[0]) == 0):
        return capability("extent-from-tensor")
    return None


def holds_tensor(value: Value | None, depth: int = 0) -> bool:
    """Whether it is a tensor or a module, or has one inside."""
    for option in options_of(value) if value and depth < _MAX_DEPTH else ():
        inner: list[Value | None] = []
        if isinstance(option, Tensor):
            return not option.traits & Trait.NUMPY
        if isinstance(option, Instance):
            if option.is_module:
                return True
            inner += option.attributes.values()
        elif isinstance(option, Seq):
            inner += [*option.items, option.rest]
        elif isinstance(option, Dict):
            inner += [*option.entries.values(), option.rest]
        if any(holds_tensor(each, depth + 1) for each in inner):
            return True
    return False


def is_never_emptied(call: Call) -> bool:
    """Whether `call` adds to a list that outlives it, and that nothing resets or shrinks."""
    match call.node:
        case ast.Call(func=ast.Attribute(value=held)) | ast.AugAssign(target=held):
            held = held.value if isinstance(held, ast.Subscript) else held
            if isinstance(held, ast.Attribute):
                owner = call.value_of(held.value)
                if not isinstance(owner, Instance) or not _outlives_calls(owner):
                    return False
                if held.attr in owner.restarted:
                    return False
            name = last_word(held)
            if not name:
                return False
            changes = changes_of(facts.module_of(call), name)
            resets = [each for each in changes.assignments if not isinstance(each, ast.AugAssign)]
            return len(resets) <= 1 and not changes.shrinks
    return False


def _outlives_calls(owner: Instance) -> bool:
    return owner.is_module or (owner.is_exact_class and not owner.is_temporary)


def is_graph_input(event: Event, node: ast.AST) -> bool:
    """Whether an expression is a compile root's argument itself, and nothing computed from it."""
    value = event.value_of(node)
    tensor = tensor_in(value)
    is_input = bool(tensor and tensor.traits & Trait.INPUT) or has_role(value, "input")
    return is_input and isinstance(node, ast.Name) and not _is_rebound(event, node)


def _is_rebound(event: Event, name: ast.Name) -> bool:
    function = event.frame.function
    return function is None or any(
        isinstance(each, ast.Name)
        and isinstance(each.ctx, ast.Store)
        and each.id == name.id
        and (each.lineno < name.lineno or event.in_loop)
        for each in ast.walk(function.node)
    )


def receiver_code(event: Event, otherwise: str) -> str:
    """The `x` of the event's `x[...]`, `x.name` or `x.method(...)`."""
    node = _receiver(event)
    return event.code(node) if node else otherwise


def _receiver(event: Event) -> ast.expr | None:
    match event.node:
        case (
            ast.Call(func=ast.Attribute(value=x)) | ast.Attribute(value=x) | ast.Subscript(value=x)
        ):
            return x
    return None


def _body(event: Event) -> Body | None:
    function = facts.function_of(event)
    return Body(facts.module_of(event), function, event.value_of) if function else None


def as_recorded(needs: str | Verdict, call: str, place: int | str, tensor: Tensor) -> Verdict:
    """Leaves out the releases where this kind of tensor was seen to serve as that number."""
    verdict = capability(needs) if isinstance(needs, str) else needs
    cell = number_cell(call, place, tensor)
    outcome = cell and outcome_of(cell)
    return verdict._replace(fullgraph=verdict.fullgraph - outcome.traces) if outcome else verdict
