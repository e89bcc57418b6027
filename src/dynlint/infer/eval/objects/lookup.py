"""Python's own rules for an instance's attributes, as a concrete run follows them."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join, kept, switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Method,
    Partial,
    Value,
    Wrapped,
    constant,
    is_a_module,
    reason_of,
    tensor_in,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state import raising, support
from dynlint.infer.eval.state.frame import Frame

COMPUTED = "*"
"""Stands for the attributes whose names aren't known, as in `f"stage{i}"`."""


def get(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    if hook := members.special_method(frame, instance, "__getattribute__"):
        fallback = members.special_method(frame, instance, "__getattr__")
        if fallback is None:
            return frame.call(hook, Arguments([Const(name)]), node)
        found, _ = frame.strategy.attempt(
            frame, "AttributeError", lambda: frame.call(hook, Arguments([Const(name)]), node)
        )
        return found or frame.call(fallback, Arguments([Const(name)]), node)
    if found := own(frame, instance, name, node):
        return found
    fallback = members.special_method(frame, instance, "__getattr__")
    inherited = frame.library.attribute(frame, instance, name, node)
    if fallback and (inherited is None or reason_of(inherited) == Why.IMPORT):
        if type(fallback) is Partial and isinstance(fallback.function, (External, Method)):
            support.check_form(frame, "python", "builtin-as-getattr", node, "get-attribute")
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
            frame.state.heap.set(instance, name, kept(value))
        is_open = not instance.is_exact_class and type(value) is Const
        return switchable(value, name) if is_open else value
    if name == "__dict__":
        table = Dict(instance.attributes, live=True)
        table.born, table.maybe, table.owner = instance.born, instance.maybe, instance
        return table
    return cls if name == "__class__" else None


def _may_be_absent(frame: Frame) -> None:
    depth = frame.state.fork()
    raising.fail(frame, "AttributeError", frame.module.source.tree)
    frame.state.rejoin(depth)


def absent(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    """Raises `AttributeError`, which is certain only if every store to the instance was seen."""
    if COMPUTED in instance.attributes or not instance.is_exact_class:
        _may_be_absent(frame)
        return instance.attributes.get(COMPUTED) or frame.unknown(Why.PLAIN, node, name)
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
        forget_options(frame, instance, value)
    member = instance.cls and members.member(frame, instance.cls.mro, key)
    descriptor = member if type(member) is Instance else None
    if setter := members.setter(instance, key):
        frame.call(setter, Arguments([value]), node)
    elif descriptor and (own := members.special_method(frame, descriptor, "__set__")):
        frame.call(own, Arguments([instance, value]), node)
    elif not frame.library.store(frame, instance, key, value, node):
        frame.state.heap.set(instance, key, value if instance.is_temporary else kept(value))


def forget_options(frame: Frame, instance: Instance, stored: Value) -> None:
    """A store under an unknown name may have replaced any of a finished object's constants."""
    if instance.building is None and not tensor_in(stored) and not is_a_module(stored):
        for name, old in list(instance.attributes.items()):
            if type(old) is Const:
                frame.state.heap.set(instance, name, switchable(old, name))
