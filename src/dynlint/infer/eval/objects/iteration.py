"""What going through a value gives, and how long it is."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.lattice import as_scalar, join_all
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    INT,
    NONE,
    STR,
    UNTRACKED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Method,
    OneOf,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    has_role,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.objects import classes, containers, generators, members, protocols, records
from dynlint.infer.eval.scopes import effects
from dynlint.infer.eval.state.frame import Frame

_MAX_INDEXED = 128


def as_sequence(frame: Frame, value: Value, node: ast.AST) -> Seq | None:
    """What iterating over one value gives; None for a value that can't be iterated."""
    if type(value) is Seq:
        if value.maker:
            generators.take(frame, value, node)
        return value
    if type(value) is Dict:
        return containers.view(value, "keys")
    if type(value) is Tensor:
        return frame.library.iterate(frame, value, node)
    scalar = as_scalar(value)
    if value is NONE or (scalar and scalar.type not in ("", "str") and not scalar.switch):
        return None
    if type(value) is Const and isinstance(value.value, (str, bytes)):
        return frame.sequence("list", map(Const, value.value))
    if scalar:
        return frame.sequence("list", (), STR if scalar.type == "str" else Unknown(Why.PLAIN))
    if type(value) is Class and classes.is_enum(value):
        return frame.sequence("list", classes.enum_members(frame, value))
    if type(value) is Instance and (found := _of_instance(frame, value, node)):
        return found
    element = protocols.fall_through(frame, "iterate", value, node)
    return Seq("list", (), value if has_role(value, "input") else element)


def _of_instance(frame: Frame, instance: Instance, node: ast.AST) -> Seq | None:
    if iterator := protocols.call_special(frame, instance, "__iter__", node):
        if type(iterator) is Seq:
            return as_sequence(frame, iterator, node)
        depth = frame.state.fork()
        element = protocols.call_special(frame, iterator, "__next__", node)
        frame.state.rejoin(depth)
        return Seq("list", (), element or protocols.fall_through(frame, "iterate", iterator, node))
    if instance.contents and not instance.is_module:
        return as_sequence(frame, instance.contents, node)
    found = _by_index(frame, instance, node) or records.as_tuple(instance)
    return found or frame.library.iterate(frame, instance, node)


def _by_index(frame: Frame, instance: Instance, node: ast.AST) -> Seq | None:
    item, length = (members.special_method(frame, instance, n) for n in ("__getitem__", "__len__"))
    if item is None or records.is_record(instance):
        return None
    count = constant(frame.call(length, Arguments(), node)) if length else None
    if type(count) is int and count <= _MAX_INDEXED:
        return frame.sequence(
            "list", [frame.call(item, Arguments([Const(n)]), node) for n in range(count)]
        )
    depth = frame.state.fork()
    any_item = frame.call(item, Arguments([INT]), node)
    frame.state.rejoin(depth)
    return frame.sequence("list", (), any_item)


def elements(frame: Frame, value: Value, node: ast.AST) -> Seq:
    """The elements of an iterable, in order as far as that is known."""
    if type(value) is Seq and not value.maker:
        return value
    sources = [s for option in options_of(value) if (s := as_sequence(frame, option, node))]
    return containers.any_of(sources) if sources else Seq("list", (), UNTRACKED)


def length(frame: Frame, value: Value, node: ast.AST) -> Value:
    """The `len` of anything but a tensor."""
    if type(value) is OneOf:
        options = [each for each in value.options if each is not NONE and type(each) is not Tensor]
        found = [length(frame, each, node) for each in options]
        return INT if tensor_in(value) or not found else join_all(found)
    if type(value) is Seq:
        if value.maker.startswith("dict."):
            protocols.fall_through(frame, "length", value, node)
        return Const(len(value.items)) if value.is_complete else INT
    if type(value) is Dict:
        return Const(len(value.entries)) if value.live and value.is_complete else INT
    if type(value) is Const and isinstance(value.value, (str, bytes)):
        return Const(len(value.value))
    if type(value) is Class and classes.is_enum(value):
        return Const(len(classes.enum_members(frame, value)))
    if type(value) is Instance:
        own = protocols.call_special(frame, value, "__len__", node)
        counted = own or frame.call(Method(value, "__len__"), Arguments(), node)
        return counted if as_scalar(counted) else INT
    if not isinstance(value, (Const, Scalar)):
        protocols.fall_through(frame, "length", value, node)
    return INT


def element_of(frame: Frame, value: Value, node: ast.AST) -> Value:
    sources = [as_sequence(frame, option, node) for option in options_of(value)]
    return join_all([containers.any_item(source) for source in sources if source])


def note_iteration(frame: Frame, node: ast.expr) -> None:
    tensor = tensor_in(frame.value_of(node))
    if tensor and tensor.traits & Trait.UNBACKED:
        length = Scalar("int", Trait.READ | Trait.UNBACKED, tensor.origin)
        frame.emit(Branch(node, "for", node, length))


def has_key(frame: Frame, source: Dict, key: Value) -> bool | None:
    """A miss in what may be a registry first lets the decorators that fill it run."""
    answer = containers.has_key(source, key)
    if not answer and source.live and source in frame.state.imports.registries:
        effects.run_registrations(frame)
        return containers.has_key(source, key)
    return answer


def as_mapping(frame: Frame, value: Value, node: ast.AST) -> Value:
    """What `**value` spreads."""
    if type(value) is Unknown:
        protocols.fall_through(frame, "iterate", value, node)
    if type(value) is Dict or type(value) is Unknown:
        return value
    return frame.call(External("builtins.dict"), Arguments([value]), node)
