"""Judges Python's operations on values that have no source to read, by the table of operations.

The table has a row for each kind of value and a column for each operation, and real torch filled
each cell. A cell that traced passes, one that failed is a finding, and any other is a gap. This
module finds the row for a value, and also judges the values that leave compiled code.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import cast, get_args

from dynlint.infer.domain.reasons import PythonProtocol, Reason, Use, Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    Namespace,
    Partial,
    Scalar,
    Seq,
    Slice,
    Suspended,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    lost_with,
    name_of,
    options_of,
    reason_of,
)
from dynlint.infer.eval.objects import classes, containers, generators, members, protocols
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.restrictions import unusual
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.recorded.cells import Cell, outcome_of, outcomes_of
from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.tables import kinds

_ENDLESS = 300
"""A generator that yields this often, and may go on, is taken never to end."""
_OF_SEQUENCES = {"shape": "torch.Size", "tuple": "tuple", "list": "list", "set": "set"}
_ASKING = "abs bool callable float getattr hasattr id int isinstance max reversed round type vars"
_OF_BUILTINS = {
    **{f"builtins.{name}": name for name in _ASKING.split()},
    "builtins.hash": "builtins.hash",
    "builtins.min": "max",
    "copy.copy": "copy",
}
_RULED = ("bool", "float", "int", "max", "copy", "id")
"""Rules judge these, where they are given a tensor or a number."""
_FLOAT_LIMITS = ("eps", "max", "min", "tiny", "resolution")
"""Each is a numpy scalar, which Dynamo holds as a tensor."""
_BY_SPECIAL_METHOD = {
    "__len__": "length",
    "__contains__": "contains",
    "__getitem__": "get-item",
    "__setitem__": "set-item",
    "__bool__": "truth",
    "__call__": "call",
}


@dataclass
class _Constants:
    made_inside: set[Value] = field(default_factory=set)


def kind_of(frame: Frame, value: Value) -> str:
    """The value's row in the table, or ""."""
    match value:
        case Unknown():
            return value.kind
        case Seq():
            return value.maker or _OF_SEQUENCES.get(value.kind, "")
        case Dict():
            return value.maker or "dict"
        case Tensor():
            return value.kind if isinstance(value.kind, str) else ""
        case Scalar():
            return "new read number" if value.traits & Trait.READ and value.type != "str" else ""
        case Const(value=re.Pattern()):
            return (
                "new re.compile"
                if value in frame.state.of(_Constants).made_inside
                else "re.compile"
            )
        case Const(value=PurePath()):
            return "pathlib.Path"
        case Const():
            return "enum member" if value.member else type(value.value).__name__
        case External():
            return _kind_of_external(value.name)
        case Instance():
            return (
                f"new {_kind_of_instance(value)}"
                if value.is_temporary
                else _kind_of_instance(value)
            )
        case Function():
            is_local = isinstance(value.closure, Frame) and value.closure.is_traced
            return "new local function" if is_local else "function"
        case Partial():
            return "method" if type(value.arguments.first) is Instance else "functools.partial"
    return {Class: "class", Namespace: "module", Slice: "slice"}.get(type(value), "")


def _kind_of_external(name: str) -> str:
    if name.endswith("()"):
        return public_name(name).removesuffix("()")
    if name in kinds("dtypes") and name.startswith("torch.") and name.islower():
        return "torch.dtype"
    return name if name == "sys.modules" else "" if "." in name else "module"


def _kind_of_instance(instance: Instance) -> str:
    if instance.is_module:
        return "torch.nn.Module"
    if instance.cls is None:
        return instance.external or "object"
    if base := classes.builtin_base(instance.cls):
        return f"subclass of {base}"
    return "dataclass" if instance.cls.is_record else "object"


def note_made(frame: Frame, constant: Value) -> None:
    """A constant doesn't say where it was made, which matters for a compiled pattern."""
    if frame.is_traced:
        frame.state.of(_Constants).made_inside.add(constant)


def apply(frame: Frame, operation: str, value: Value, node: ast.AST) -> Value | None:
    """What the operation gives, or None if no table knows it."""
    is_opaque = type(value) is not Unknown or value.why == Why.OPAQUE
    if frame.is_traced and is_opaque and _is_known_by_name(operation, value):
        return UNMODELLED
    kind = kind_of(frame, value) if frame.is_traced or type(value) is Unknown else ""
    outcome = outcome_of(Cell("operations", kind, operation)) if kind else None
    if outcome is None:  # without Dynamo, Python itself runs the operation
        is_plain_python = frame.is_traced and frame.tracer not in WITH_DYNAMO
        return lost_with(value) if is_plain_python and is_opaque and operation != "call" else None
    support.check(frame, Cell("operations", kind, operation), node, _use_of(operation))
    if kind == "types.MappingProxyType" and frame.state.calls.changed_older_dict:
        support.check_form(frame, "python", "stale-proxy", node, "get-item")
    if outcome.result == "tensor":
        return Tensor(frame.origin(node))
    if outcome.result == "same" and isinstance(value, (Unknown, External)):
        return support.opaque(frame, kind.removeprefix("new "), node)
    why: Reason = Why.PLAIN if outcome.result == "plain" else Why.OPAQUE
    return frame.unknown(why, node, kind.removeprefix("new "))


def _use_of(operation: str) -> Use:
    if operation in get_args(PythonProtocol) or operation == "leave":
        return cast("Use", operation)
    is_attribute = operation.startswith(".") and not operation.endswith("()")
    return "get-attribute" if is_attribute else "operator"


def _is_known_by_name(operation: str, value: Value) -> bool:
    """Whether rules or library models answer for it, and not the table."""
    name = name_of(value)
    if name in ("fractions.Fraction()", "decimal.Decimal()"):
        return operation in ("operator", "compare", "with-tensor", "leave", "format", "str")
    if operation == "enter":
        return name == "torch.device()" or bool(name and listing_of(f"{name}.__enter__"))
    if operation == "get-item":
        is_generic_type = name.startswith(("typing.", "builtins."))
        is_table = name.startswith("sys.") or name.endswith(".__dict__")
        return is_generic_type or is_table or isinstance(value, (Namespace, Partial))
    return operation == "set-attribute" and name.startswith("torch.backends.")


def attribute(frame: Frame, owner: Unknown, name: str, node: ast.AST) -> Value:
    """Reads an attribute of an object that the table lists."""
    if f".{name}()" in outcomes_of("operations", owner.kind):
        return Method(owner, name)
    if owner.kind == "numpy.finfo" and name in _FLOAT_LIMITS and not frame.is_traced:
        return Tensor(frame.origin(node), "float", 0, Trait.NUMPY | Trait.CONSTANT)
    return protocols.fall_through(frame, "get-attribute", owner, node, f".{name}")


def call_inherited(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value | None:
    """Calls a special method that a class gets from the standard library."""
    return (
        apply(frame, _BY_SPECIAL_METHOD[name], instance, node)
        if name in _BY_SPECIAL_METHOD
        else None
    )


def check_method(frame: Frame, receiver: Value, name: str, node: ast.AST) -> None:
    """Judges a method of one of Python's own values, whose result a model follows."""
    kind = kind_of(frame, receiver)
    if f".{name}()" in outcomes_of("operations", kind):
        support.check(frame, Cell("operations", kind, f".{name}()"), node)
    elif kind.removeprefix("new ") == "read number":
        frame.leave_gap(node, "call", frame.unknown(Why.CAPTURED, node))


def check_builtin(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Judges a builtin that asks about its first argument, and doesn't go through it."""
    operation = _OF_BUILTINS.get(name)
    if operation is None or (operation == "max" and (len(given.positional) < 2 or given.keywords)):
        return
    for value in options_of(given.first):
        if _is_judged_elsewhere(frame, operation, value):
            continue
        if not apply(frame, operation, value, node) and reason_of(value) == Why.OPAQUE:
            frame.leave_gap(node, "pass", value)


def _is_judged_elsewhere(frame: Frame, operation: str, value: Value) -> bool:
    if type(value) is Instance and value.cls:  # its own special method is followed
        own = "__lt__" if operation == "max" else f"__{operation.rpartition('.')[2]}__"
        return bool(members.member(frame, value.cls.mro, own))
    return isinstance(value, (Tensor, Scalar)) and operation in _RULED


def check_leaving(frame: Frame, value: Value, node: ast.AST) -> None:
    """Dynamo must write code that builds the value again, once the graph has run."""
    if frame.tracer in WITH_DYNAMO:
        _check_leaving(frame, value, node, set())


def _check_leaving(frame: Frame, value: Value, node: ast.AST, seen: set[Value]) -> None:
    is_nested = bool(seen)
    seen.add(value)
    for option in options_of(value):
        held: Iterable[Value] = ()
        if type(option) is Tensor:
            unusual.check_use(frame, option, node, "leave")
        elif isinstance(option, (Seq, Dict)):
            held = containers.values_in(option)
            if type(option) is Seq and option.maker and option.maker != generators.SET_OF_TENSORS:
                _check_iterator(frame, option, is_nested, node)
        elif type(option) is Instance and option.is_temporary:
            held = [*option.attributes.values(), *filter(None, [option.contents])]
            _check_new_object(frame, option, node)
        elif type(option) is Function and isinstance(option.closure, Frame):
            held = _closed_over(option, option.closure)
        elif type(option) is Suspended:
            support.check_form(frame, "python", "context-manager-leaves", node, "leave")
        elif type(option) is Partial and type(owner := option.arguments.first) is Instance:
            if owner.is_temporary:
                support.check(frame, Cell("operations", "new method", "leave"), node, "leave")
        elif protocols.is_opaque(option) or type(constant(option)) is re.Pattern:
            _check_opaque(frame, option, node)
        elif type(option) is Unknown and option.why in (Why.OPAQUE, Why.NAME):
            frame.leave_gap(node, "leave", option)
        elif option in frame.state.of(Addresses).of_new_objects:
            support.check_form(frame, "python", "id-leaves", node, "leave")
        elif type(option) is Class and type(option.node) is ast.ClassDef and not option.node.body:
            support.check_form(frame, "python", "class-by-type-leaves", node, "leave")
        for each in held:
            if each not in seen:
                _check_leaving(frame, each, node, seen)


def _closed_over(function: Function, scope: Frame) -> list[Value]:
    named = [n.id for n in walk(function.node) if type(n) is ast.Name] if scope.is_traced else []
    return [scope.variables[name] for name in named if name in scope.variables]


def _is_store(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store


def _check_iterator(frame: Frame, iterator: Seq, is_nested: bool, node: ast.AST) -> None:
    """Dynamo runs a generator to its end, and hands back what it gave."""
    generators.run(frame, iterator, node)
    is_stored = _is_store(node)
    is_generator = iterator.maker == "new generator"
    if is_generator and iterator.rest and len(iterator.items) >= _ENDLESS:
        support.check_form(frame, "python", "endless-generator-leaves", node, "leave")
    elif is_generator and is_stored:
        support.check_form(frame, "python", "stored-generator-leaves", node, "leave")
    elif (
        iterator.kind == "iterator"
        and iterator.maker.startswith("new ")
        and not (is_nested or is_stored)
    ):
        support.check_form(frame, "python", "iterator-alone-leaves", node, "leave")
    elif not apply(frame, "leave", iterator, node):
        frame.leave_gap(node, "leave", frame.unknown(Why.FORM, node))


def _check_new_object(frame: Frame, made: Instance, node: ast.AST) -> None:
    if made.external == "torch.autograd.function.FunctionCtx":
        support.check_form(frame, "torch.autograd.Function", "context-leaves", node, "leave")
    elif not apply(frame, "leave", made, node) and not made.is_module:
        frame.leave_gap(node, "leave", frame.unknown(Why.FORM, node))


def _check_opaque(frame: Frame, value: Value, node: ast.AST) -> None:
    """Devices and dtypes leave freely, and rules judge the handles of hooks that are kept."""
    name = name_of(value)
    is_kept_hook = "hook" in name and _is_store(node)
    is_judged = name.startswith(("torch.device()", "torch.dtype()")) or is_kept_hook
    if not is_judged and not apply(frame, "leave", value, node):
        frame.leave_gap(node, "leave", frame.unknown(Why.FORM, node))


@dataclass
class Addresses:
    of_new_objects: set[Value] = field(default_factory=set)
    """What `id` gave in compiled code, for objects that exist only in the trace."""
