"""Instances in a summary run, where one stands for every object that is built in the same way.

Not every store to such an instance is seen, so an attribute that it seems to lack is never known
to be absent, and a constant that other code assigns is an option.
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join, join_all, kept, switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    CIRCULAR,
    NONE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Function,
    Instance,
    OneOf,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    is_a_module,
    options_of,
)
from dynlint.infer.eval.objects import attributes, classes, instances, members, parameters
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.strategies import shortcuts
from dynlint.infer.eval.strategies.shortcuts import Deferred

_MAX_VARIANTS = 6
_MAY_CHANGE = frozenset({Const, Deferred, OneOf})


def get(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    value = instance.attributes.get(name)
    if value is not None and type(value) not in _MAY_CHANGE:
        return value
    cls = instance.cls
    if type(value) is Deferred or (type(value) is OneOf and Deferred in map(type, value.options)):
        instance.attributes[name] = CIRCULAR  # what the call itself finds
        value = instance.attributes[name] = join_all(map(_completed, options_of(value)))
    if cls and frame.is_traced and (value is None or value is NONE) and instance.building is None:
        value = _set_elsewhere(frame, instance, cls, name) or value
    if value is None and cls and (member := members.member(frame, cls.mro, name)):
        value = members.bind(frame, member, instance, node)
        if type(member) is Wrapped and member.role == "cached" and instance.building is not None:
            instance.attributes[name] = kept(value)
        if type(value) is Const and not instance.is_exact_class:
            return switchable(value, name)
    if value is None:
        return _not_found(frame, instance, name, node)
    if type(value) is Const and instance.building is None and _is_reassigned(frame, instance, name):
        return switchable(value, name)
    return value


def _not_found(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    cls = instance.cls
    if cls and name == "__class__":
        return cls
    is_all_seen = cls and not cls.externals and not cls.opaque_base and instance.is_exact_class
    fallback = members.special_method(frame, instance, "__getattr__") if is_all_seen else None
    if fallback and frame.is_traced and not _is_reassigned(frame, instance, name):
        return frame.call(fallback, Arguments([Const(name)]), node)
    return frame.library.attribute(frame, instance, name, node) or attributes.absent(
        frame, name, node
    )


def _completed(value: Value) -> Value:
    if type(value) is not Deferred:
        return value
    return kept(value.frame.call(value.callee, value.arguments, value.node))


def _set_elsewhere(frame: Frame, instance: Instance, cls: Class, name: str) -> Value | None:
    """What a method such as `setup` or `set_sampler` builds for an attribute."""
    made: list[Value] = []
    for ancestor in cls.mro:
        for method, call in ancestor.module.builders_of(name).get(ancestor.node, ()):
            if not made:
                instance.attributes[name] = CIRCULAR  # what the call itself finds
            function = Function(method, ancestor.module, ancestor.closure, ancestor)
            scope = frame.enter(ancestor.module, "eager", function)
            unseen = Arguments([instance], open=True)
            scope.variables = parameters.bind(frame, function, unseen, traced=False)
            made.append(kept(scope.evaluate(call)))
    if made:
        instance.attributes[name] = join_all([*made, Unknown(Why.SKIPPED, None, name), NONE])
    return instance.attributes.get(name)


def _is_reassigned(frame: Frame, instance: Instance, name: str) -> bool:
    modules = [ancestor.module for ancestor in instance.cls.mro] if instance.cls else []
    return any(module.stores_of(name).exist for module in (frame.module, *modules))


def put(frame: Frame, instance: Instance, name: str, value: Value) -> None:
    """Only a constructor's unconditional store replaces what was there."""
    value = value if instance.is_temporary else kept(value)
    old = instance.attributes.get(name)
    if frame.is_traced and name == "forward":
        return  # patched for the length of one call
    if old is None or instance.building == frame.state.branching:
        if instance.building is None and instance.cls and type(value) is Const:
            value = switchable(value, name)
        instance.attributes[name] = value
    else:
        buffers = [o for o in options_of(old) if type(o) is Tensor and o.traits & Trait.BUFFER]
        if buffers and type(value) is Tensor:
            value = value.with_traits(buffers[0].traits)
        # `self.norm = self.norm(width)` replaces a class, whatever test it is under.
        earlier = [o for o in options_of(old) if type(o) is not Class or type(value) is Class]
        instance.attributes[name] = join(join_all(earlier), value) if earlier else value


def construct(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    state = frame.state
    if (
        frame.tracer == "eager"
        and frame.name.endswith("__init__")
        and state.options.roots == "modules"
        and shortcuts.are_plain_settings(arguments)
    ):
        # A submodule with ordinary settings is the one that is a root in its own right.
        usual = classes.default_instance(frame, cls)
        if is_a_module(usual):
            return usual
    known, key = state.memo.instances, (cls, frame.tracer, arguments.key())
    if frame.is_traced or key not in known:
        state.memo.variants[cls] += 1
        if not frame.is_traced and state.memo.variants[cls] > _MAX_VARIANTS:
            return classes.default_instance(frame, cls)
        if key not in known:
            made = frame.library.instantiate(frame, cls, frame.origin(node))
            if type(made) is not Instance:
                return UNMODELLED
            made.is_temporary, made.is_shared, known[key] = frame.is_traced, True, made
        # Even for an old instance, as the same summary must be linked to this caller too.
        instances.initialise(frame, known[key], arguments, node)
    return known[key]
