"""What may go into an exported program, and come out of it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace

from dynlint.infer.domain.conditions import Condition
from dynlint.infer.domain.events import Construct, GapEvent
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Seq,
    Tensor,
    Trait,
    Value,
    options_of,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.mentions import calls_naming
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import kinds

_MAX_NESTING = 4
_REGISTRARS = (
    *("register_dataclass", "register_dataclass_as_pytree_node", "register_constant"),
    *("register_pytree_node", "_register_pytree_node"),
)
_PLAIN_BASES = (
    *(
        "builtins.",
        "abc.",
        "torch.nn.",
        "torch.distributions.",
        "typing.Generic",
        "collections.abc.",
        "types.",
        "argparse.",
    ),
    *(f"collections.{each}" for each in ("OrderedDict", "defaultdict", "deque", "User")),
)
"""Pytree looks up an object's exact class, so a subclass of one of these isn't registered."""
_REGISTERED_BASES = ("ModelOutput", "BaseOutput", "NamedTuple", "namedtuple()", "TensorDict")


def note_inputs(entry: Frame, given: Arguments, site: ast.AST) -> None:
    values = [*given.positional, *given.keywords.values()]
    if refused := next((each for value in values for each in _refused(entry, value)), None):
        entry.emit(Construct(site, "exported-input", refused), "input")
    _note_doubts(entry, values, site)


def _note_doubts(entry: Frame, values: list[Value], site: ast.AST) -> None:
    for each in (leaf for value in values for leaf in _leaves(value)):
        if type(each) is Instance and each.cls and _is_registered(entry, each.cls) is None:
            cause = entry.unknown(Why.PYTREE, site, each.cls.name)
            entry.emit(GapEvent(site, "export", cause), each.cls)


def note_outputs(entry: Frame, result: Value, site: ast.AST) -> None:
    """It is a fault only in the root, so it is kept apart from what other callers share."""
    _note_doubts(entry, [result], site)
    refused = next(_refused(entry, result), None)
    edge = next((each for each in reversed(entry.edges) if each.callee.result is result), None)
    if refused is None or edge is None or edge.callee.function is None:
        return
    event = Construct(_return_of(edge.callee.function, refused), "exported-output", refused)
    seen = {getattr(event.node, "value", event.node): refused}
    event.frame = replace(edge.callee, events={event.kind: event}, edges=(), seen=seen)
    is_usual = all(next(_refused(entry, option), None) for option in options_of(result))
    event.in_loop, event.conditions = False, () if is_usual else (_one_of_several(event.node),)
    entry.edges.append(edge._replace(callee=event.frame))


def is_added(frame: Frame, read: ast.AST) -> bool:
    """Whether non-strict export reads, without asking first, what the code set on a tensor."""
    if frame.tracer not in ("export", "onnx") or type(read) is not ast.Attribute:
        return False
    if (
        not frame.function
        or frame.state.calls.catchers
        or not frame.module.stores_of(read.attr).exist
    ):
        return False
    return not any(
        (type(each) is ast.Constant and each.value == read.attr)
        or (type(each) is ast.Attribute and each.attr == read.attr and type(each.ctx) is ast.Store)
        for each in walk(frame.function.node)
    )


def _one_of_several(node: ast.AST) -> Condition:
    return Condition(getattr(node, "value", None) or node, True, "which")


def _return_of(function: Function, value: Value) -> ast.AST:
    nodes = walk(function.node)
    inner = {n for each in nodes[1:] if isinstance(each, ast.FunctionDef) for n in walk(each)}
    returns = [each for each in nodes if isinstance(each, ast.Return) and each not in inner]
    made = value.origin and value.origin[1]
    return max(returns, key=lambda each: (made in walk(each), each.lineno), default=function.node)


def _leaves(value: Value, depth: int = 0) -> Iterator[Value]:
    """What is left once the containers that pytree knows are opened."""
    for option in options_of(value) if depth < _MAX_NESTING else ():
        held: list[Value | None] = []
        if type(option) is Seq and option.kind not in ("set", "iterator"):
            held = [*option.items, option.rest]
        elif type(option) is Dict:
            held = [*option.entries.values(), option.rest]
        else:
            yield option
        yield from (leaf for each in held if each for leaf in _leaves(each, depth + 1))


def _refused(frame: Frame, value: Value) -> Iterator[Value]:
    """What is certainly neither a tensor, a plain value, nor a registered container."""
    return (leaf for leaf in _leaves(value) if _is_refused(frame, leaf))


def _is_refused(frame: Frame, value: Value) -> bool:
    if type(value) is Tensor:
        is_array = value.traits & Trait.NUMPY and not value.traits & Trait.GUESSED
        return bool(is_array and value.rank != 0 and frame.tracer != "strict-export")
    if type(value) is External:
        short = value.name.removesuffix("()").rpartition(".")[2]
        is_distribution = value.name.startswith("torch.distributions.") and short[:1].isupper()
        is_setting = value.name in ("torch.device()", "torch.dtype()", *kinds("dtypes"))
        is_error = value.name.startswith("builtins.") and short.endswith("Error")
        return is_setting or is_distribution or is_error
    if type(value) is Instance and value.cls:
        return value.is_exact_class and _is_registered(frame, value.cls) is False
    if type(value) is Instance:
        return value.is_module or value.external.endswith("Namespace")
    return type(value) in (Seq, Function)


def _is_registered(frame: Frame, cls: Class) -> bool | None:
    """None if that isn't known."""
    modules = filter(None, [cls.module, frame.module, *frame.state.imports.imported])
    subjects = {
        last_word(subject)
        for module in dict.fromkeys(modules)
        for _, call in calls_naming(module, _REGISTRARS)
        for subject in call.args[:1]
    }
    hooked = [each for each in cls.mro if _has_hook(each)]
    if (
        cls.name in subjects
        or any(name.endswith(_REGISTERED_BASES) for name in cls.externals)
        or any(calls_naming(each.module, _REGISTRARS) for each in hooked)
    ):
        return True
    is_plain = not cls.opaque_base and all(name.startswith(_PLAIN_BASES) for name in cls.externals)
    # A class that is registered through a variable may be this one.
    return False if is_plain and not hooked and all(s[:1].isupper() for s in subjects) else None


def _has_hook(cls: Class) -> bool:
    """Whether other code is given the class, or its subclasses, as they are defined."""
    decorators = [each.func if type(each) is ast.Call else each for each in cls.node.decorator_list]
    made_by = {last_word(each.value) for each in cls.node.keywords} - {"ABCMeta"}
    marks = {*map(last_word, decorators)} - {"dataclass"}
    return bool("__init_subclass__" in cls.bindings or made_by or marks)
