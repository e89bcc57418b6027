"""The making of instances."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Const,
    Instance,
    Method,
    Value,
    constant,
    unwrapped,
)
from dynlint.infer.eval.objects import classes, members, records
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import MAX_EAGER_DEPTH, Frame


def finish(frame: Frame, instance: Instance) -> None:
    assert instance.cls
    instance.pending = False
    arguments = Arguments(open=not frame.state.by_default)
    with frame.state.at_import():
        initialise(frame.enter(instance.cls.module), instance, arguments, instance.cls.node)


def construct(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    if classes.is_enum(cls):
        return _member_for(frame, cls, arguments.first, node)
    return frame.strategy.construct(frame, cls, arguments, node)


def construct_anew(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    if known := frame.library.construct(frame, cls, arguments, node):
        return known
    if maker := members.member(frame, cls.mro, "__new__"):
        made = frame.call(unwrapped(maker), arguments.after(cls), node)
    else:
        made = frame.library.instantiate(frame, cls, frame.origin(node))
    if type(made) is Instance and made.cls and cls in made.cls.mro:
        made.is_temporary = frame.is_traced
        initialise(frame, made, arguments, node)
    return made


def _member_for(frame: Frame, cls: Class, wanted: Value, node: ast.AST) -> Value:
    found = classes.enum_members(frame, cls)
    if type(wanted) is not Const:
        return join_all(found)
    for each in found:
        assert each.member
        value = members.own_member(frame, cls, each.member[1])
        if wanted.value in (each.value, constant(value, each.value)):
            return each
    return raising.fail(frame, "ValueError", node)


def initialise(frame: Frame, instance: Instance, arguments: Arguments, node: ast.AST) -> None:
    cls = instance.cls
    assert cls
    if instance.building is not None:
        return
    instance.building = frame.state.branching
    # Of a settings object that is only declared, just the fields are wanted.
    is_declared = not instance.is_exact_class and not instance.is_module
    depth, frame.depth = frame.depth, MAX_EAGER_DEPTH if is_declared else 0
    try:
        if (
            cls.is_record
            and not instance.modelled
            and "__init__" not in cls.bindings
            and "__init__" not in cls.attributes
        ):
            records.initialise(frame, instance, arguments, node)
        else:
            initialiser = members.special_method(frame, instance, "__init__")
            frame.call(initialiser or Method(instance, "__init__"), arguments, node)
    finally:
        frame.depth = depth
        instance.building = None
