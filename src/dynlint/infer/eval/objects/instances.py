"""The making of instances."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.values import (
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Instance,
    Method,
    Value,
)
from dynlint.infer.eval.objects import classes, members, records, shortcuts
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame

_MAX_VARIANTS = 6


def finish(frame: Frame, instance: Instance) -> None:
    assert instance.cls
    instance.pending = False
    arguments = Arguments(open=not frame.world.by_default)
    scope = frame.enter(instance.cls.module)
    if frame.exact:
        with frame.world.at_import():
            _initialise(scope, instance, arguments, instance.cls.node)
    else:
        _initialise(scope, instance, arguments, instance.cls.node)


def construct(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    if classes.is_enum(cls):
        return _member_for(frame, cls, arguments.first, node) if frame.exact else UNMODELLED
    if frame.exact:
        if cls.metaclass and (maker := members.member(frame, cls.metaclass.mro, "__call__")):
            return frame.call(maker, arguments.after(cls), node)
        return construct_anew(frame, cls, arguments, node)
    world = frame.world
    if (
        frame.tracer == "eager"
        and frame.name.endswith("__init__")
        and world.options.roots == "modules"
        and shortcuts.are_plain_settings(arguments)
    ):
        # A submodule with ordinary settings is the one that is a root in its own right.
        usual = classes.default_instance(frame, cls)
        if getattr(usual, "is_module", False):
            return usual
    key = (cls, frame.tracer, arguments.key())
    if frame.recording or key not in world.instances:
        world.variants[cls] += 1
        if not frame.recording and world.variants[cls] > _MAX_VARIANTS:
            return classes.default_instance(frame, cls)
        if key not in world.instances:
            made = frame.library.instantiate(frame, cls, frame.origin(node))
            if type(made) is not Instance:
                return UNMODELLED
            made.is_temporary, world.instances[key] = frame.recording, made
        # Even for an old instance, as the same summary must be linked to this caller too.
        _initialise(frame, world.instances[key], arguments, node)
    return world.instances[key]


def construct_anew(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    if maker := members.member(frame, cls.mro, "__new__"):
        made = frame.call(getattr(maker, "inner", maker), arguments.after(cls), node)
    else:
        made = frame.library.instantiate(frame, cls, frame.origin(node))
    if type(made) is Instance and made.cls and cls in made.cls.mro:
        made.is_temporary = frame.recording
        _initialise(frame, made, arguments, node)
    return made


def _member_for(frame: Frame, cls: Class, wanted: Value, node: ast.AST) -> Value:
    found = classes.enum_members(frame, cls)
    if type(wanted) is not Const:
        return join_all(found)
    for each in found:
        assert each.member
        value = members.own_member(frame, cls, each.member[1])
        if wanted.value in (each.value, getattr(value, "value", each.value)):
            return each
    return raising.fail(frame, "ValueError", node)


def _initialise(frame: Frame, instance: Instance, arguments: Arguments, node: ast.AST) -> None:
    cls = instance.cls
    assert cls
    if instance.building is not None:
        return
    instance.building = frame.world.branching
    # Of a settings object that is only declared, just the fields are wanted.
    is_declared = not instance.exact and not instance.is_module
    depth, frame.depth = frame.depth, shortcuts.MAX_EAGER_DEPTH if is_declared else 0
    try:
        if cls.is_record and "__init__" not in cls.bindings and "__init__" not in cls.attributes:
            records.initialise(frame, instance, arguments, node)
        else:
            initialiser = members.special_method(frame, instance, "__init__")
            frame.call(initialiser or Method(instance, "__init__"), arguments, node)
    finally:
        frame.depth = depth
        instance.building = None
