"""Class statements, and what kind of class each makes."""

from __future__ import annotations

import ast
import sys

from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Const,
    EnumMember,
    External,
    Instance,
    Value,
    options_of,
    unwrapped,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.spelling import true_name
from dynlint.torchdb.tables import names

_MAX_ANCESTORS = 40
_INERT_BASES = ("abc.", "collections.abc.", "enum.", "typing.")
_RECORD_DECORATORS = frozenset({"dataclass", "define", "frozen"})


def define_class(frame: Frame, node: ast.ClassDef) -> Class:
    closure = frame if frame.function else None
    cls = Class(node, frame.module, closure, frame.module.class_bindings(node))
    frame.state.heap.cyclic.append(cls)
    parents: list[Class] = []
    for base in node.bases:
        named = frame.evaluate(base.value if isinstance(base, ast.Subscript) else base)
        parent = next((o for o in options_of(named) if isinstance(o, (Class, External))), named)
        cls.bases.append(parent)
        if isinstance(parent, Class) and len(parent.mro) < _MAX_ANCESTORS:
            parents.append(parent)
            cls.externals += [name for name in parent.externals if name not in cls.externals]
            cls.opaque_base |= parent.opaque_base
        elif isinstance(parent, External):
            cls.externals.append(parent.name)
        else:
            cls.opaque_base = True
    cls.mro += _linearise(parents)
    own = [frame.evaluate(each.value) for each in node.keywords if each.arg == "metaclass"]
    candidates = [*own, *(parent.metaclass for parent in parents)]
    cls.metaclass = next((each for each in candidates if type(each) is Class), None)
    cls.is_record = "typing.NamedTuple" in cls.externals or (
        bool(node.decorator_list) and not _RECORD_DECORATORS.isdisjoint(decorator_names(cls))
    )
    return cls


def complete(frame: Frame, cls: Class) -> Value:
    """Runs what follows a class's body: its parents' `__init_subclass__`, then its decorators."""
    node = cls.node
    if hook := members.member(frame, cls.mro[1:], "__init_subclass__"):
        keywords = {k.arg: frame.evaluate(k.value) for k in node.keywords if k.arg}
        keywords.pop("metaclass", None)
        frame.call(unwrapped(hook), Arguments([cls], keywords), node)
    made: Value = cls
    for decorator in reversed(node.decorator_list):
        result = frame.call(frame.evaluate(decorator), Arguments([made]), decorator)
        made = result if type(result) is Class else made
    return made


def _linearise(parents: list[Class]) -> list[Class]:
    """Depth first, keeping the last mention of each class: C3 for every ordinary hierarchy."""
    if len(parents) == 1:
        return parents[0].mro
    mentioned = [ancestor for parent in parents for ancestor in parent.mro]
    return list(reversed(dict.fromkeys(reversed(mentioned))))


def decorator_names(cls: Class) -> list[str]:
    """The last word of each of the class's decorators, as its maker spells it."""
    called = [d.func if isinstance(d, ast.Call) else d for d in cls.node.decorator_list]
    return [true_name(cls.module, each) for each in called]


def builtin_base(cls: Class) -> str:
    """The class of the standard library's that it extends, if Dynamo must know how that acts."""
    for base in cls.externals:
        is_inert = base in names("plain-bases") or base.startswith(_INERT_BASES)
        if base.partition(".")[0] in sys.stdlib_module_names and not is_inert:
            return "" if base.endswith(("Error", "Exception", "Warning")) else base
    return ""


def is_enum(cls: Class) -> bool:
    return any(name.startswith("enum.") for name in cls.externals)


def enum_member(cls: Class, name: str, value: Value) -> Const:
    """A member of a plain Enum equals only itself; one of `str` or `int` is also its value."""
    is_plain = cls.externals == ["enum.Enum"]
    if is_plain or type(value) is not Const:
        is_named = "enum.StrEnum" in cls.externals
        return Const(name.lower() if is_named else EnumMember(cls.name, name), (cls, name))
    return Const(value.value, (cls, name))


def enum_members(frame: Frame, cls: Class) -> list[Const]:
    return [
        enum_member(cls, name, members.own_member(frame, cls, name) or cls)
        for name, bindings in cls.bindings.every().items()
        if name[0] != "_" and isinstance(bindings[-1].statement, ast.Assign)
    ]


def default_instance(frame: Frame, cls: Class, is_exact_class: bool = True) -> Value:
    """An instance made with whatever arguments a user may choose."""
    known, key = frame.state.memo.instances, (cls, is_exact_class)
    if key not in known:
        instance = frame.library.instantiate(frame, cls, None)
        if type(instance) is not Instance:
            return instance
        instance.pending = instance.is_shared = True
        instance.is_exact_class = is_exact_class or frame.state.by_default
        known[key] = instance
    return known[key]
