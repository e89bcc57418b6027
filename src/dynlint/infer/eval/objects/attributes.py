"""Reading and setting attributes."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Construct
from dynlint.infer.domain.lattice import join, join_all, kept, switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.values import (
    CIRCULAR,
    NONE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    External,
    Function,
    Instance,
    Method,
    Namespace,
    OneOf,
    Partial,
    Super,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    lost_with,
    options_of,
)
from dynlint.infer.eval.objects import classes, lookup, members, parameters
from dynlint.infer.eval.objects.shortcuts import Deferred
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state import narrowing, raising
from dynlint.infer.eval.state.frame import Frame

MODULE_DICT = "types.ModuleType.__dict__"
_MAY_CHANGE = frozenset({Const, Deferred, OneOf})


def evaluate_attribute(frame: Frame, node: ast.Attribute) -> Value:
    base = node.value
    owner = frame.evaluate(base)
    is_narrowed = type(base) is ast.Name and base.id in frame.paths
    if is_narrowed and (path := narrowing.path_of(node)) in frame.variables:
        return frame.variables[path]
    if type(owner) is Unknown:
        owner = frame.library.learn(frame, node, owner)
    return attribute(frame, owner, node.attr, node)


def attribute(frame: Frame, owner: Value, name: str, node: ast.AST) -> Value:
    if type(owner) is Instance:
        if owner.pending:
            frame.finish(owner)
        if not frame.exact:
            return _of_instance(frame, owner, name, node)
        if frame.world.per_block and (owner, name) in frame.world.per_block:
            frame.emit(Construct(node, "per-block"), "per-block")
        return lookup.get(frame, owner, name, node)
    if type(owner) is OneOf:
        depth = frame.world.fork()
        found = [attribute(frame, o, name, node) for o in owner.options if o is not NONE]
        frame.world.rejoin(depth)
        return join_all(found)
    if type(owner) is Namespace:
        if frame.exact and name == "__dict__":
            return Partial(External(MODULE_DICT), Arguments([owner]))
        return names.member_of(frame, owner, name) or frame.unknown(Why.NAME, node, name)
    if type(owner) is Class:
        return _of_class(frame, owner, name, node)
    if type(owner) is Super:
        return _of_super(frame, owner, name, node)
    if type(owner) is Compiler and owner.target:
        return owner.target if name == "_orig_mod" else attribute(frame, owner.target, name, node)
    return frame.library.attribute(frame, owner, name, node) or _absent(frame, name, node)


def _absent(frame: Frame, name: str, node: ast.AST) -> Value:
    return raising.fail(frame, "AttributeError", node, Why.ATTRIBUTE, name)


def _of_instance(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    value = instance.attributes.get(name)
    if value is not None and type(value) not in _MAY_CHANGE:
        return value
    cls = instance.cls
    if type(value) is Deferred or (type(value) is OneOf and Deferred in map(type, value.options)):
        instance.attributes[name] = CIRCULAR  # what the call itself finds
        value = instance.attributes[name] = join_all(map(_completed, options_of(value)))
    if cls and frame.recording and (value is None or value is NONE) and instance.building is None:
        value = _set_elsewhere(frame, instance, cls, name) or value
    if value is None and cls and (member := members.member(frame, cls.mro, name)):
        value = members.bind(frame, member, instance, node)
        if type(member) is Wrapped and member.role == "cached" and instance.building is not None:
            instance.attributes[name] = kept(value)
        if type(value) is Const and not instance.exact:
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
    is_all_seen = cls and not cls.externals and not cls.opaque_base and instance.exact
    fallback = members.special_method(frame, instance, "__getattr__") if is_all_seen else None
    if fallback and frame.recording and not _is_reassigned(frame, instance, name):
        return frame.call(fallback, Arguments([Const(name)]), node)
    return frame.library.attribute(frame, instance, name, node) or _absent(frame, name, node)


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


def _of_class(frame: Frame, cls: Class, name: str, node: ast.AST) -> Value:
    member = members.member(frame, cls.mro, name)
    if member is None and cls.metaclass and (own := members.member(frame, cls.metaclass.mro, name)):
        is_property = type(own) is Wrapped and own.role == "property"
        bound = Partial(getattr(own, "inner", own), Arguments([cls]))
        return (
            frame.call(bound, Arguments(), node)
            if is_property
            else bound
            if type(own) is Function
            else own
        )
    if member is None:
        return frame.library.attribute(frame, cls, name, node) or _absent(frame, name, node)
    if classes.is_enum(cls) and not isinstance(member, (Function, Wrapped)):
        is_known = frame.exact or cls.externals == ["enum.Enum"]
        return classes.enum_member(cls, name, member) if is_known else UNMODELLED
    return members.bind(frame, member, cls, node)


def _of_super(frame: Frame, parent: Super, name: str, node: ast.AST) -> Value:
    receiver = parent.receiver
    if not isinstance(receiver, (Instance, Class)):
        return lost_with(receiver)
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    mro = cls.mro if cls and parent.after in cls.mro else parent.after.mro
    if frame.exact and name == "__init__" and type(receiver) is Instance:
        leading = members.before_torch(receiver)  # a module's constructor calls no further one
        if parent.after in leading and not members.member(frame, mro, "call_super_init"):
            mro = leading
    member = members.member(frame, mro[mro.index(parent.after) + 1 :], name)
    if member and name == "__init_subclass__" and type(member) is Function:
        member = Wrapped("class", member)
    return members.bind(frame, member, receiver, node) if member else Method(receiver, name)


def is_unset(frame: Frame, instance: Instance, name: str) -> bool:
    """Whether the instance's constructor, all of which was seen, leaves this attribute out."""
    if instance.pending:
        frame.finish(instance)
    cls = instance.cls
    if not cls or cls.opaque_base or cls.externals != [instance.external]:
        return False
    if name in instance.attributes or members.member(frame, cls.mro, name):
        return False
    return frame.library.attribute(frame, instance, name, cls.node) is None


def put(frame: Frame, owner: Value, name: str, value: Value, node: ast.AST) -> None:
    """Sets an attribute of whatever `owner` may be."""
    if type(owner) is OneOf:
        depth = frame.world.fork() if frame.exact else frame.world.branching
        for option in owner.options:
            put(frame, option, name, value, node)
        frame.world.rejoin(depth)
    elif type(owner) is Instance:
        if owner.pending:
            frame.finish(owner)
        if frame.exact and name == "__class__" and type(value) is Class:
            owner.cls = value
        elif frame.exact:
            lookup.put(frame, owner, Const(name), value, node)
        else:
            _store(frame, owner, name, value)
    elif not frame.exact:
        return
    elif type(owner) is Class:
        frame.world.heap.set(owner, name, kept(value))
    elif type(owner) is Compiler and owner.target:
        put(frame, owner.target, name, value, node)
    elif type(owner) is Namespace and (module := frame.world.module(owner.path)):
        names.set_global(frame, module, name, kept(value))
    else:
        frame.library.store(frame, owner, name, value)


def _store(frame: Frame, instance: Instance, name: str, value: Value) -> None:
    """Only a constructor's unconditional store replaces what was there."""
    value = value if instance.is_temporary else kept(value)
    old = instance.attributes.get(name)
    if frame.recording and name == "forward":
        return  # patched for the length of one call
    if old is None or instance.building == frame.world.branching:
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
