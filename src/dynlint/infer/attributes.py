"""Reading and setting attributes."""

from __future__ import annotations

import ast

from dynlint.infer import calls, classes, expressions, layers, names, narrowing, parameters, tensors
from dynlint.infer.domain.lattice import as_scalar, join_all, kept, switchable
from dynlint.infer.domain.values import (
    INT,
    NONE,
    UNKNOWN,
    UNKNOWN_COMPARISON,
    Arguments,
    Class,
    Const,
    Dict,
    EnumMember,
    External,
    Function,
    Instance,
    Method,
    Namespace,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Super,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    options_of,
)
from dynlint.infer.frame import Frame
from dynlint.infer.shortcuts import Deferred
from dynlint.infer.world import Compiler
from dynlint.torchdb.tables import kinds, return_kinds
from dynlint.torchdb.tables import names as listed

COMPUTED = "*"
"""Stands for the attributes whose names are computed, as in `f"stage{i}"`."""

_ALSO_OF_OTHERS = frozenset([*dir(list), *dir(dict), *dir(str), "size", "type", "indices"])
_MAY_CHANGE = frozenset({Const, Deferred, OneOf})
_EXACT_PARTS = ("numerator", "denominator")


def evaluate_attribute(frame: Frame, node: ast.Attribute) -> Value:
    base = node.value
    owner = expressions.evaluate(frame, base)
    is_narrowed = type(base) is ast.Name and base.id in frame.paths
    if is_narrowed and (path := narrowing.path_of(node)) in frame.variables:
        return frame.variables[path]
    if type(owner) is Unknown:
        owner = _learn_from_use(frame, node, owner)
    return attribute(frame, owner, node.attr, node)


def _learn_from_use(frame: Frame, node: ast.Attribute, owner: Value) -> Value:
    if node.attr in kinds("hooks"):
        owner = layers.unseen_module(frame.origin(node.value))
    elif _shows_a_tensor(owner, node.attr):
        dtype = "bool" if owner is UNKNOWN_COMPARISON else ""
        owner = Tensor(frame.origin(node, "it is used as one"), dtype, traits=Trait.GUESSED)
    else:
        return owner
    if type(node.value) is ast.Name and node.value.id in frame.variables:
        frame.set(node.value.id, owner)
    frame.seen[node.value] = owner
    return owner


def _shows_a_tensor(owner: Value, name: str) -> bool:
    """A model's input is no module or image, so more of the tensor's methods tell of it."""
    if name in listed("tensor-attributes"):
        return name != "size"
    is_method = f"Tensor.{name}" in return_kinds() and name not in _ALSO_OF_OTHERS
    return is_method and owner is not UNKNOWN


def attribute(frame: Frame, owner: Value, name: str, node: ast.AST) -> Value:
    if type(owner) is Instance:
        return _of_instance(frame, owner, name, node)
    if type(owner) is Tensor:
        return tensors.attribute(frame, owner, name, node)
    if type(owner) is External:
        if name in _EXACT_PARTS and owner.name.endswith("()"):
            return INT
        return names.external_member(owner, name)
    if type(owner) is OneOf:
        return join_all([attribute(frame, o, name, node) for o in owner.options if o is not NONE])
    if type(owner) is Unknown or (type(owner) is Scalar and owner.type != "str"):
        if name in listed("tensor-attributes") or name in listed("tensor-results"):
            guess = Tensor(frame.origin(node, "it is used as one"), traits=Trait.GUESSED)
            return tensors.attribute(frame, guess, name, node)
        return External("torch.device()") if name == "device" else UNKNOWN
    if type(owner) is Namespace:
        return names.member_of(frame.world, owner, name) or UNKNOWN
    if type(owner) is Class:
        return _of_class(frame, owner, name, node)
    if type(owner) is Super:
        return _of_super(frame, owner, name, node)
    if type(owner) is Compiler and owner.target:
        return attribute(frame, owner.target, name, node)
    if type(owner) is Seq and name in owner.fields():
        return owner.items[owner.fields().index(name)]
    if isinstance(owner, (Seq, Dict)) or as_scalar(owner):
        return Method(owner, name)
    return UNKNOWN


def _of_instance(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    if instance.pending:
        classes.finish(frame.world, instance)
    value = instance.attributes.get(name)
    if value is not None and type(value) not in _MAY_CHANGE:
        return value
    cls = instance.cls
    if type(value) is Deferred or (type(value) is OneOf and Deferred in map(type, value.options)):
        instance.attributes[name] = UNKNOWN  # what the call itself finds
        value = instance.attributes[name] = join_all(map(_completed, options_of(value)))
    if cls and frame.recording and (value is None or value is NONE) and instance.building is None:
        value = _set_elsewhere(frame, instance, cls, name) or value
    if value is None and cls and (member := classes.member(frame.world, cls.mro, name)):
        value = bind(frame, member, instance, node)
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
    fallback = special_method(frame, instance, "__getattr__") if is_all_seen else None
    if fallback and frame.recording and not _is_reassigned(frame, instance, name):
        return calls.call(frame, fallback, Arguments([Const(name)]), node)
    return layers.attribute(frame, instance, name, node)


def _completed(value: Value) -> Value:
    if type(value) is not Deferred:
        return value
    return kept(calls.call(value.frame, value.callee, value.arguments, value.node))


def _set_elsewhere(frame: Frame, instance: Instance, cls: Class, name: str) -> Value | None:
    """What a method such as `setup` or `set_sampler` builds for an attribute."""
    made: list[Value] = []
    for ancestor in cls.mro:
        if name not in ancestor.module.set_on_self:
            continue
        for method, call in ancestor.module.stores_of(name).built.get(ancestor.node, ()):
            if not made:
                instance.attributes[name] = UNKNOWN  # what the call itself finds
            function = Function(method, ancestor.module, ancestor.closure, ancestor)
            scope = Frame(frame.world, ancestor.module, "eager", function)
            unseen = Arguments([instance], open=True)
            scope.variables = parameters.bind(frame.world, function, unseen, traced=False)
            made.append(kept(expressions.evaluate(scope, call)))
    if made:
        instance.attributes[name] = join_all([*made, UNKNOWN, NONE])
    return instance.attributes.get(name)


def _is_reassigned(frame: Frame, instance: Instance, name: str) -> bool:
    modules = [ancestor.module for ancestor in instance.cls.mro] if instance.cls else []
    return any(module.stores_of(name).exist for module in (frame.module, *modules))


def bind(frame: Frame, member: Value, receiver: Instance | Class, node: ast.AST) -> Value:
    """A class's member as it is seen through an instance, or through the class."""
    if type(member) is OneOf:
        return join_all([bind(frame, option, receiver, node) for option in member.options])
    if type(member) is Wrapped:
        if member.role == "static":
            return member.inner
        if member.role == "class":
            cls = receiver.cls if isinstance(receiver, Instance) else receiver
            return Partial(member.inner, Arguments([cls or UNKNOWN]))
        if member.role in ("property", "cached"):
            if isinstance(receiver, Class):
                return member
            return calls.call(frame, member.inner, Arguments([receiver]), node)
    if isinstance(receiver, Instance) and isinstance(member, (Function, Wrapped, Compiler)):
        return Partial(member, Arguments([receiver]))
    return member


def _of_class(frame: Frame, cls: Class, name: str, node: ast.AST) -> Value:
    member = classes.member(frame.world, cls.mro, name)
    if member is not None:
        if classes.is_enum(cls):  # a member of a plain Enum equals only itself
            is_plain = cls.externals == ["enum.Enum"] and type(member) is not Wrapped
            return Const(EnumMember(cls.name, name)) if is_plain else UNKNOWN
        return bind(frame, member, cls, node)
    return Method(cls, name)


def _of_super(frame: Frame, parent: Super, name: str, node: ast.AST) -> Value:
    receiver = parent.receiver
    if not isinstance(receiver, (Instance, Class)):
        return UNKNOWN
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    mro = cls.mro if cls and parent.after in cls.mro else parent.after.mro
    member = classes.member(frame.world, mro[mro.index(parent.after) + 1 :], name)
    return bind(frame, member, receiver, node) if member else Method(receiver, name)


def special_method(frame: Frame, instance: Instance, name: str) -> Value | None:
    """A method that the project's own classes define for the instance."""
    member = instance.cls and classes.member(frame.world, instance.cls.mro, name)
    return Partial(member, Arguments([instance])) if member else None


def setter(frame: Frame, instance: Instance, name: str) -> Value | None:
    """The setter of a property, bound to the instance."""
    for ancestor in instance.cls.mro if instance.cls else ():
        if name not in ancestor.module.setter_names:
            continue
        for statement, _ in ancestor.bindings.of(name):
            if isinstance(statement, ast.FunctionDef) and classes.is_accessor(statement, "setter"):
                function = Function(statement, ancestor.module, ancestor.closure, ancestor)
                return Partial(function, Arguments([instance]))
    return None


def is_unset(frame: Frame, instance: Instance, name: str) -> bool:
    """Whether the instance's constructor, all of which was seen, leaves this attribute out."""
    if instance.pending:
        classes.finish(frame.world, instance)
    cls = instance.cls
    is_all_seen = cls and not cls.opaque_base and cls.externals == ["torch.nn.Module"]
    if not cls or not is_all_seen or name == "training":
        return False
    return name not in instance.attributes and not classes.member(frame.world, cls.mro, name)


def store(frame: Frame, instance: Instance, name: str, value: Value) -> None:
    """Only a constructor's unconditional store replaces what was there."""
    if instance.pending:
        classes.finish(frame.world, instance)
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
        instance.attributes[name] = join_all([*earlier, value])
