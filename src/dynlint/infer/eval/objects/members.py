"""What a class's body and its ancestors' give it."""

from __future__ import annotations

import ast
import itertools
from pathlib import PurePath

from dynlint.infer.domain.events import Construct
from dynlint.infer.domain.lattice import join_all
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
    OneOf,
    Partial,
    Unknown,
    Value,
    Wrapped,
)
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import END_OF_SCOPE, Frame

_LOCKING_PYTHONS = ("python3.8", "python3.9", "python3.10", "python3.11")


def look_up(frame: Frame, name: str, node: ast.AST) -> Value:
    """A name that is not one of the frame's own variables."""
    if frame.owner and name in frame.owner.bindings:
        found = own_member(frame, frame.owner, name, frame.before)
        if found is not None:
            return found
    scope = frame.parent
    while scope is not None:
        value = scope.variables.get(name) or scope.leftovers.get(name)
        if value is not None:
            return value
        scope = scope.parent
    return names.global_or_builtin(frame, name, node)


def body_frame(frame: Frame, cls: Class, line: int) -> Frame:
    body = frame.enter(cls.module)
    body.owner, body.parent, body.before = cls, cls.closure, line
    return body


def own_member(frame: Frame, cls: Class, name: str, before: int = END_OF_SCOPE) -> Value | None:
    bindings = cls.bindings.of(name)
    if (
        len(bindings) == 1
        and before == END_OF_SCOPE
        and (bindings[0].statement, name) in cls.members
    ):
        return cls.members[bindings[0].statement, name]

    def evaluate(statement: ast.stmt) -> Value | None:
        if is_accessor(statement, "setter", "deleter"):
            return None
        if frame.is_concrete and type(statement) is ast.AnnAssign and statement.value is None:
            return None
        key = (statement, name)
        if key not in cls.members:
            cls.members[key] = CIRCULAR
            body = body_frame(frame, cls, statement.lineno)
            with frame.state.at_import():
                made = cls.members[key] = body.bind_name(statement, name)
                if type(made) is Instance and (hook := special_method(body, made, "__set_name__")):
                    body.call(hook, Arguments([cls, Const(name)]), statement)
        return cls.members[key]

    return names.combine(bindings, before, evaluate)


def is_accessor(statement: ast.stmt, *kinds: str) -> bool:
    return type(statement) is ast.FunctionDef and any(
        type(each) is ast.Attribute and each.attr in kinds for each in statement.decorator_list
    )


def member(frame: Frame, mro: list[Class], name: str) -> Value | None:
    for ancestor in mro:
        if name in ancestor.attributes:
            return ancestor.attributes[name]
        if ancestor.bindings.of(name) and (found := own_member(frame, ancestor, name)):
            return found
    return None


def bind(frame: Frame, found: Value, receiver: Instance | Class, node: ast.AST) -> Value:
    """A class's member as it is seen through an instance, or through the class."""
    if type(found) is OneOf:
        return join_all([bind(frame, option, receiver, node) for option in found.options])
    if type(found) is Wrapped:
        if found.role == "static":
            return found.inner
        if found.role == "class":
            cls = receiver.cls if isinstance(receiver, Instance) else receiver
            return Partial(found.inner, Arguments([cls or UNMODELLED]))
        if found.role in ("property", "cached"):
            if isinstance(receiver, Class):
                return found
            if found.role == "cached" and frame.is_traced and _takes_a_lock(frame):
                frame.emit(Construct(node, "cached-property"))
            if type(found.inner) is Partial and type(found.inner.function) is External:
                support.check_form(frame, "python", "builtin-as-getter", node, "get-attribute")
            return frame.call(found.inner, Arguments([receiver]), node)
    if type(found) is Unknown and found.subject == "functools.partialmethod":
        support.check_form(frame, "python", "partialmethod", node, "get-attribute")
    if type(found) is Instance and (getter := special_method(frame, found, "__get__")):
        is_instance = isinstance(receiver, Instance)
        owner = (receiver.cls if isinstance(receiver, Instance) else receiver) or UNMODELLED
        return frame.call(getter, Arguments([receiver if is_instance else NONE, owner]), node)
    if isinstance(receiver, Instance) and isinstance(found, (Function, Wrapped, Compiler)):
        return Partial(found, Arguments([receiver]))
    return found


def _takes_a_lock(frame: Frame) -> bool:
    """Whether `cached_property` may take a lock, as it does through Python 3.11."""
    folders = [PurePath(each).parent.name for each in frame.state.resolver.project.search_paths]
    pythons = [each for each in folders if each.startswith("python3.")]
    return not pythons or any(each in _LOCKING_PYTHONS for each in pythons)


def special_method(frame: Frame, instance: Instance, name: str) -> Value | None:
    """A method that classes with source define for the instance, or else a library model."""
    found = instance.cls and member(frame, instance.cls.mro, name)
    if not found and instance.modelled:
        return frame.library.method(frame, instance, name)
    return Partial(found, Arguments([instance])) if found else None


def before_torch(instance: Instance) -> list[Class]:
    """The instance's classes that come before torch's `Module` in its resolution order."""
    mro = instance.cls.mro if instance.cls else []
    if instance.is_module:
        last = max(
            (n for n, each in enumerate(mro) if instance.external in each.externals),
            default=len(mro),
        )
        own = mro[last].bases if last < len(mro) else []
        before = itertools.takewhile(lambda base: type(base) is Class, own)
        mro = [
            *mro[: last + 1],
            *(each for base in before if type(base) is Class for each in base.mro),
        ]
    return mro


def own_call(frame: Frame, instance: Instance) -> Value | None:
    is_defined = instance.cls and member(frame, instance.cls.mro, "__call__")
    found = member(frame, before_torch(instance), "__call__") if is_defined else None
    return Partial(found, Arguments([instance])) if found else None


def setter(instance: Instance, name: str) -> Value | None:
    """The setter of a property, bound to the instance."""
    for ancestor in instance.cls.mro if instance.cls else ():
        for statement, _ in ancestor.bindings.of(name):
            if isinstance(statement, ast.FunctionDef) and is_accessor(statement, "setter"):
                function = Function(statement, ancestor.module, ancestor.closure, ancestor)
                return Partial(function, Arguments([instance]))
    return None
