"""What going through a value gives, and changes to containers."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal

from dynlint.infer.domain.events import Branch, KeyUse
from dynlint.infer.domain.lattice import as_scalar, join_all, kept
from dynlint.infer.domain.values import (
    INT,
    NONE,
    STR,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    lost_with,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.objects import classes, containers, members, records
from dynlint.infer.eval.scopes import effects
from dynlint.infer.eval.state import narrowing, pinning
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.labour import Stint
from dynlint.infer.eval.state.world import MAX_STEPS

_MAX_ROUNDS = 2000
_MAX_STEPS_OF_A_LOOP = MAX_STEPS // 10
"""After them one round stands for all that are left."""
_MAX_INDEXED = 128
_MAX_DEFAULT_ROUNDS = 12


def as_sequence(frame: Frame, value: Value, node: ast.AST) -> Seq | None:
    """What iterating over one value gives; None for a value that can't be iterated."""
    if type(value) is Seq:
        return value
    if type(value) is Dict:
        return containers.view(value, "keys")
    if type(value) is Instance:
        if method := members.special_method(frame, value, "__iter__"):
            result = frame.call(method, Arguments(), node)
            return result if type(result) is Seq else Seq("list", (), lost_with(result))
        if frame.exact and value.contents and not value.is_module:
            return as_sequence(frame, value.contents, node)
        if frame.exact and (indexed := _by_index(frame, value, node)):
            return indexed
        return records.as_tuple(value) or frame.library.iterate(frame, value, node)
    if type(value) is Unknown:
        return Seq("list", (), value if value.role == "input" else value.as_role())
    if frame.exact and type(value) is Class and classes.is_enum(value):
        return frame.sequence("list", classes.enum_members(frame, value))
    scalar = as_scalar(value)
    if value is NONE or (scalar and scalar.type not in ("", "str") and not scalar.switch):
        return None
    if frame.exact and scalar and scalar.type == "str":
        is_known = type(value) is Const
        letters = map(Const, value.value) if type(value) is Const else ()
        return frame.sequence("list", letters, None if is_known else STR)
    return frame.library.iterate(frame, value, node)


def _by_index(frame: Frame, instance: Instance, node: ast.AST) -> Seq | None:
    item, length = (members.special_method(frame, instance, n) for n in ("__getitem__", "__len__"))
    if item is None or records.is_record(instance):
        return None
    count = constant(frame.call(length, Arguments(), node)) if length else None
    if type(count) is int and count <= _MAX_INDEXED:
        return frame.sequence(
            "list", [frame.call(item, Arguments([Const(n)]), node) for n in range(count)]
        )
    depth = frame.world.fork()
    any_item = frame.call(item, Arguments([INT]), node)
    frame.world.rejoin(depth)
    return frame.sequence("list", (), any_item)


def elements(frame: Frame, value: Value, node: ast.AST) -> Seq:
    """In order, as far as that is known."""
    if type(value) is Seq:
        return value
    sources = [s for option in options_of(value) if (s := as_sequence(frame, option, node))]
    if frame.exact and sources:
        return containers.any_of(sources)
    return Seq("list", (), join_all(map(containers.any_item, sources)))


def element_of(frame: Frame, value: Value, node: ast.AST) -> Value:
    sources = [as_sequence(frame, option, node) for option in options_of(value)]
    return join_all([containers.any_item(source) for source in sources if source])


def note_key(
    frame: Frame, node: ast.AST, container: Value, key: Value, access: Literal["read", "write"]
) -> None:
    if frame.world.varying:
        pinning.key(frame, node, key)
    hashed = tensor_in(key) or scalar_with(key, Trait.ADDRESS)
    if hashed and not (type(hashed) is Tensor and hashed.traits & Trait.NUMPY):
        frame.emit(KeyUse(node, container, hashed, access))


def note_iteration(frame: Frame, node: ast.expr) -> None:
    tensor = tensor_in(frame.value_of(node))
    if tensor and tensor.traits & Trait.RAGGED:
        length = Scalar("int", Trait.READ | Trait.RAGGED, tensor.origin)
        frame.emit(Branch(node, "for", node, length))


def change(frame: Frame, node: ast.AST | None, old: Seq | Dict, new: Seq | Dict) -> None:
    """A general run has no aliases: it rebinds whatever `node` names."""
    if frame.exact:
        frame.world.heap.become(old, new)
    elif type(node) is ast.Name:
        scope = frame.parent
        while scope and node.id not in scope.variables:
            scope = scope.parent
        if node.id in frame.variables:
            frame.set(node.id, new)
        elif scope:
            scope.variables[node.id] = new
    elif type(node) is ast.Attribute:
        if narrowing.is_narrowed(frame, node):
            narrowing.refine(frame, node, new)
        owner = frame.value_of(node.value)
        if type(owner) is Instance:
            owner.attributes[node.attr] = new if owner.is_temporary else kept(new)


def has_key(frame: Frame, source: Dict, key: Value) -> bool | None:
    """A miss in what may be a registry first lets the decorators that fill it run."""
    answer = containers.has_key(source, key)
    if not answer and source.live and source in frame.world.registries:
        effects.run_registrations(frame)
        return containers.has_key(source, key)
    return answer


def rounds(frame: Frame, value: Value, node: ast.AST) -> Iterator[tuple[Value, bool]]:
    """Each element that a loop gets, and whether it is one certain round or stands for any number.

    A class's defaults may ask for dozens of like layers, of which the first few tell all.
    """
    if not frame.exact:
        yield element_of(frame, value, node), False
        return
    source, world = elements(frame, value, node), frame.world
    is_counting = all(type(constant(item)) is int for item in source.items)
    most = _MAX_DEFAULT_ROUNDS if is_counting and world.by_default else _MAX_ROUNDS
    done, limit = 0, world.steps + _MAX_STEPS_OF_A_LOOP
    stint = Stint(world.labour, world.steps) if is_counting and not frame.recording else None
    while done < min(len(source.items), most) and not world.is_spent() and world.steps < limit:
        if stint and stint.is_idle(world.steps):
            break
        yield source.items[done], True
        done += 1
    if source.items[done:] or source.rest:
        yield containers.any_item(source.like(source.items[done:], source.rest)), False


def as_mapping(frame: Frame, value: Value, node: ast.AST) -> Value:
    """What `**value` spreads."""
    if not frame.exact or type(value) is Dict or type(value) is Unknown:
        return value
    return frame.call(External("builtins.dict"), Arguments([value]), node)
