"""Python's own rules for an instance's attributes, as an exact run follows them."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join, kept, switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    Dict,
    Instance,
    Value,
    Wrapped,
    constant,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame

COMPUTED = "*"
"""Stands for the attributes whose names aren't known, as in `f"stage{i}"`."""


def get(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    if hook := members.special_method(frame, instance, "__getattribute__"):
        fallback = members.special_method(frame, instance, "__getattr__")
        if fallback is None:
            return frame.call(hook, Arguments([Const(name)]), node)
        found, _ = raising.attempt(
            frame, "AttributeError", lambda: frame.call(hook, Arguments([Const(name)]), node)
        )
        return found or frame.call(fallback, Arguments([Const(name)]), node)
    if found := own(frame, instance, name, node):
        return found
    fallback = members.special_method(frame, instance, "__getattr__")
    inherited = frame.library.attribute(frame, instance, name, node)
    if fallback and (inherited is None or getattr(inherited, "why", "") == Why.IMPORT):
        return frame.call(fallback, Arguments([Const(name)]), node)
    return inherited or absent(frame, instance, name, node)


def plain(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    """As `object.__getattribute__`."""
    found = own(frame, instance, name, node) or frame.library.attribute(frame, instance, name, node)
    return found or absent(frame, instance, name, node)


def own(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value | None:
    cls = instance.cls
    member = cls and members.member(frame, cls.mro, name)
    is_property = type(member) is Wrapped and member.role == "property"
    if name in instance.attributes and not is_property:
        value = instance.attributes[name]
        if name in instance.maybe:
            if member:
                return join(value, members.bind(frame, member, instance, node))
            _may_be_absent(frame)
        return value
    if member:
        value = members.bind(frame, member, instance, node)
        if type(member) is Wrapped and member.role == "cached":
            frame.world.heap.set(instance, name, kept(value))
        is_open = not instance.exact and not frame.world.by_default and type(value) is Const
        return switchable(value, name) if is_open else value
    if name == "__dict__":
        table = Dict(instance.attributes, live=True)
        table.born, table.maybe = instance.born, instance.maybe
        return table
    return cls if name == "__class__" else None


def _may_be_absent(frame: Frame) -> None:
    depth = frame.world.fork()
    raising.fail(frame, "AttributeError", frame.module.source.tree)
    frame.world.rejoin(depth)


def absent(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    """It is certain only where every store to the instance was seen."""
    if COMPUTED in instance.attributes or not (instance.exact or frame.world.by_default):
        _may_be_absent(frame)
        return instance.attributes.get(COMPUTED) or frame.unknown(Why.SETTING, node, name)
    return raising.fail(frame, "AttributeError", node, Why.ATTRIBUTE, name)


def put(frame: Frame, instance: Instance, name: Value, value: Value, node: ast.AST) -> None:
    if hook := members.special_method(frame, instance, "__setattr__"):
        frame.call(hook, Arguments([name, value]), node)
    else:
        put_plainly(frame, instance, name, value, node)


def put_plainly(frame: Frame, instance: Instance, name: Value, value: Value, node: ast.AST) -> None:
    """As `object.__setattr__`."""
    key = constant(name)
    if not isinstance(key, str):
        key, value = COMPUTED, join(instance.attributes.get(COMPUTED, value), value)
    if setter := members.setter(instance, key):
        frame.call(setter, Arguments([value]), node)
    elif not frame.library.store(frame, instance, key, value):
        frame.world.heap.set(instance, key, value if instance.is_temporary else kept(value))
