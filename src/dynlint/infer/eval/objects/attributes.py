"""Reading, setting and deleting attributes."""

from __future__ import annotations

import ast
from typing import Literal

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.values import (
    NONE,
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
    unwrapped,
)
from dynlint.infer.eval.objects import classes, members, protocols
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state import narrowing, raising, support
from dynlint.infer.eval.state.frame import Frame

MODULE_DICT = "types.ModuleType.__dict__"


def evaluate_attribute(frame: Frame, node: ast.Attribute) -> Value:
    base = node.value
    owner = frame.evaluate(base)
    is_narrowed = type(base) is ast.Name and base.id in frame.paths
    if is_narrowed and (path := narrowing.path_of(node)) in frame.variables:
        return frame.variables[path]
    if type(owner) is Unknown and not owner.kind:
        owner = frame.library.learn(frame, node, owner)
    return attribute(frame, owner, node.attr, node)


def attribute(frame: Frame, owner: Value, name: str, node: ast.AST) -> Value:
    if type(owner) is Instance:
        if owner.pending:
            frame.finish(owner)
        return frame.strategy.get_attribute(frame, owner, name, node)
    if type(owner) is OneOf:
        depth = frame.state.fork()
        found = [attribute(frame, o, name, node) for o in owner.options if o is not NONE]
        frame.state.rejoin(depth)
        return join_all(found)
    if type(owner) is Namespace:
        if name == "__dict__":
            return Partial(External(MODULE_DICT), Arguments([owner]))
        return names.member_of(frame, owner, name) or frame.unknown(Why.NAME, node, name)
    if type(owner) is Class:
        return _of_class(frame, owner, name, node)
    if type(owner) is Super:
        return _of_super(frame, owner, name, node)
    if type(owner) is Unknown and frame.is_traced and not owner.kind:
        protocols.fall_through(frame, "get-attribute", owner, node)
    return frame.library.attribute(frame, owner, name, node) or absent(frame, name, node)


def absent(frame: Frame, name: str, node: ast.AST) -> Value:
    return raising.fail(frame, "AttributeError", node, Why.ATTRIBUTE, name)


def _of_class(frame: Frame, cls: Class, name: str, node: ast.AST) -> Value:
    member = members.member(frame, cls.mro, name)
    if member is None and cls.metaclass and (own := members.member(frame, cls.metaclass.mro, name)):
        is_property = type(own) is Wrapped and own.role == "property"
        bound = Partial(unwrapped(own), Arguments([cls]))
        return (
            frame.call(bound, Arguments(), node)
            if is_property
            else bound
            if type(own) is Function
            else own
        )
    if member is None:
        return frame.library.attribute(frame, cls, name, node) or absent(frame, name, node)
    if classes.is_enum(cls) and not isinstance(member, (Function, Wrapped)):
        return classes.enum_member(cls, name, member)
    return members.bind(frame, member, cls, node)


def _of_super(frame: Frame, parent: Super, name: str, node: ast.AST) -> Value:
    receiver = parent.receiver
    if type(receiver) is Tensor and receiver.kind and not name.startswith("__"):
        support.check_form(frame, "tensor subclass", "attribute-of-super", node, "get-attribute")
    if not isinstance(receiver, (Instance, Class)):
        return lost_with(receiver)
    cls = receiver.cls if isinstance(receiver, Instance) else receiver
    mro = cls.mro if cls and parent.after in cls.mro else parent.after.mro
    if name == "__init__" and type(receiver) is Instance:
        leading = members.before_torch(receiver)  # a module's constructor calls no further one
        if parent.after in leading and not members.member(frame, mro, "call_super_init"):
            mro = leading
    member = members.member(frame, mro[mro.index(parent.after) + 1 :], name)
    if member and name == "__init_subclass__" and type(member) is Function:
        member = Wrapped("class", member)
    if type(member) is Wrapped and member.role in ("property", "cached"):
        support.leave_unrecorded(frame, node, "get-attribute")  # Dynamo doesn't call the getter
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
    options: list[Value] = [owner]
    if type(owner) is not Instance:
        options = [uncompiled(each) for each in options_of(owner) if each is not NONE]
    depth = frame.state.fork() if len(options) > 1 else frame.state.branching
    for option in options:
        if type(option) is Instance and option.pending:
            frame.finish(option)
        if type(option) is Instance and option.is_module:
            frame.state.budget.changes += 1
        if frame.is_traced and type(option) is Tensor:
            _check_tensor(frame, option, "set", name, node)
        elif frame.is_traced and not _takes_attributes(option):
            protocols.fall_through(frame, "set-attribute", option, node)
        frame.strategy.set_attribute(frame, option, name, value, node)
    frame.state.rejoin(depth)


def _takes_attributes(owner: Value) -> bool:
    """Whether Dynamo is known to replay the store. Rules judge some of these stores further."""
    if type(owner) is Instance:
        return (
            owner.is_module
            or (owner.cls is not None and not classes.builtin_base(owner.cls))
            or (owner.is_temporary and not owner.cls and owner.external.startswith("torch."))
        )
    return isinstance(owner, (Class, Namespace))


def _check_tensor(
    frame: Frame, tensor: Tensor, access: Literal["set", "delete"], name: str, node: ast.AST
) -> None:
    """A tensor's own attributes each have a form, and all others share one."""
    subject = "array" if tensor.traits & Trait.NUMPY else "tensor"
    form = f"{access}.{name}" if name in ("real", "imag", "grad", "names") else access
    support.check_form(
        frame, subject, form, node, "set-attribute" if access == "set" else "delete-attribute"
    )


def delete(frame: Frame, owner: Value, name: str, node: ast.AST) -> None:
    options = [uncompiled(each) for each in options_of(owner) if each is not NONE]
    depth = frame.state.fork() if len(options) > 1 else frame.state.branching
    for option in options:
        if type(option) is Instance:
            support.note_change(frame, node, option.born)
        if type(option) is Tensor:
            _check_tensor(frame, option, "delete", name, node)
        elif type(option) is Instance and option.external == "torch.autograd.function.FunctionCtx":
            support.check_form(frame, "torch.autograd.Function", "deletes-from-context", node)
        elif type(option) is not Instance:
            protocols.fall_through(frame, "delete-attribute", option, node)
        elif option.cls and members.member(frame, option.cls.mro, name):  # perhaps a property
            support.leave_unrecorded(frame, node, "delete-attribute")
        elif not protocols.call_special(frame, option, "__delattr__", node, Const(name)):
            protocols.check_modelled(frame, "delete-attribute", option, node)
            frame.call(Method(option, "__delattr__"), Arguments([Const(name)]), node)
    frame.state.rejoin(depth)
