"""Questions that the rules on sizes, export and recompiles ask."""

from __future__ import annotations

import ast

from dynlint.api.questions import is_on_self
from dynlint.api.rule import Problem, Rule
from dynlint.infer.domain.conditions import APART
from dynlint.infer.domain.events import Call
from dynlint.infer.domain.pins import Pin
from dynlint.infer.domain.values import Instance
from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.changes import changes_of, mentions, own_nodes
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import children, walk

_MAX_NAMED = 2
_DESCRIBE_IT = frozenset(
    {"shape", "size", "dim", "ndim", "ndimension", "numel", "nelement", "dtype", "device"}
    | {"is_cuda", "get_device", "new", "element_size", "requires_grad"}
)
_READ_NO_DATA = ("type_as", "isinstance", "type", "len", "is_tensor")
_FILLS = ("append", "appendleft", "extend", "extendleft", "insert")


def pin_problem(pin: Pin, rule: Rule) -> Problem | None:
    """The pin in words, if sizes.toml gives it to this rule."""
    listed, axes = pin.listed, pin.axes
    if listed.rule != rule.info.name or not axes:
        return None
    named = " and ".join(map(str, axes[:_MAX_NAMED])) + " among others" * (len(axes) > _MAX_NAMED)
    what = f"`{pin.formula}`" if pin.formula else "the size"
    message = f"{listed.does}, and {what} varies with {named}"
    if any(each.switch == APART for each in pin.conditions):
        message += " unless they vary together"
    is_branch = rule.info.name == "size-branch"
    follows = {
        "dynamo": "compiles again for each size",
        "onnx": "pins that size in the ONNX file: it may be silently wrong for others",
    }.get(pin.frame.tracer, "pins that size, or fails the export")
    if pin.is_refused:
        follows = ""
    elif pin.is_marked:
        follows = "is an error for an axis that was given to `mark_dynamic`"
    elif listed.fails and pin.frame.tracer != "dynamo":
        follows = "fails the export"
    elif is_branch and pin.frame.tracer == "onnx":
        follows = "leaves one side out of the ONNX file: it is silently wrong for other sizes"
    elif is_branch:
        follows = "exports one side only: sizes that take the other are refused"
    origin = pin.value.origin
    because = (pin.node, pin.value) if origin and origin[1] not in walk(pin.node) else None
    advice = listed.advice.format(code=pin.code())
    return Problem(message, pin.verdict, advice, None, because, follows)


def is_data_used(read: Call) -> bool:
    """Whether more is asked of the event's `x.data` than its size or its kind."""
    function = facts.function_of(read)
    holders = [each for each in walk(function) if read.node in children(each)] if function else []
    match holders:
        case [ast.Attribute(attr="type") as method] if function:
            asks = [each for each in walk(function) if getattr(each, "func", None) is method]
            return any(each.args or each.keywords for each in asks if isinstance(each, ast.Call))
        case [ast.Attribute(attr=name)]:
            return name not in _DESCRIBE_IT and not name.startswith("new_")
        case [ast.Call(func=callee)]:
            return last_word(callee) not in _READ_NO_DATA
    return True


def is_never_refilled(call: Call) -> bool:
    """Whether `call` takes from a module's list, which only its constructor fills."""
    held = getattr(getattr(call.node, "func", None), "value", None)
    if not isinstance(held, ast.Attribute) or not is_on_self(call):
        return False
    owner, module = call.value_of(held.value), facts.module_of(call)
    if not isinstance(owner, Instance) or not owner.is_module or held.attr in owner.restarted:
        return False
    is_filled = any(
        isinstance(node, ast.Attribute)
        and node.attr in _FILLS
        and last_word(node.value) == held.attr
        for statement in mentions(module, held.attr)
        for node in own_nodes(statement)
    )
    return not is_filled and len(changes_of(module, held.attr).assignments) <= 1
