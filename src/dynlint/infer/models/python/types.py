"""Tests of a value's type, and what they teach."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import as_scalar, is_none, join_all, known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    NONE,
    TRUE,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    Namespace,
    OneOf,
    Origin,
    Partial,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    constant,
    held_by,
    is_a_module,
    lost_with,
    name_of,
    options_of,
)
from dynlint.infer.eval.objects import classes, members
from dynlint.infer.eval.state import narrowing, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models import externals
from dynlint.infer.models.handlers import LibraryModel
from dynlint.torchdb.tables import kinds, names

MODEL = LibraryModel()
TENSOR_CLASS = External("torch.Tensor")
_ALSO_PASSES = {
    "bool": {"bool", "int", "number"},
    "int": {"int", "number"},
    "float": {"float", "number"},
    "str": {"str", "sequence", "iterable"},
    "tuple": {"tuple", "sequence", "iterable"},
    "shape": {"tuple", "sequence", "iterable"},
    "named": {"tuple", "sequence", "iterable"},
    "list": {"list", "sequence", "iterable"},
    "set": {"set", "iterable"},
    "iterator": {"iterable"},
    "dict": {"dict", "iterable"},
    "function": {"function", "callable"},
    "partial": {"partial", "callable"},
    "type": {"type", "callable"},
}
_CONTAINERS = ("builtins.list", "builtins.tuple", "builtins.dict", "builtins.str", "torch.Tensor")
"""No object that is followed by its maker's name is one of these."""
_NUMBER_TESTS = frozenset({"bool", "int", "float", "number"})
_OF_CALLABLES = {Function: "function", Wrapped: "function", Partial: "partial", Class: "type"}
_TYPES_OF_CALLABLES = {
    "type": "builtins.type",
    "partial": "functools.partial",
    "function": "types.FunctionType",
}


def narrow(frame: Frame, test: ast.Call | ast.Compare, holds: bool) -> None:
    call = test if isinstance(test, ast.Call) else test.left
    if not isinstance(call, ast.Call) or not call.args:
        return
    callee = name_of(frame.value_of(call.func)).rpartition(".")[2]
    if isinstance(test, ast.Compare):
        wanted = frame.value_of(test.comparators[0]) if callee == "type" else None
    elif callee == "isinstance" and len(call.args) == 2:
        wanted = frame.value_of(call.args[1])
    else:
        wanted = TENSOR_CLASS if callee == "is_tensor" else None
    if wanted:
        _narrow(frame, call.args[0], wanted, holds, test)


def _narrow(frame: Frame, node: ast.expr, classes: Value, holds: bool, test: ast.expr) -> None:
    origin = frame.origin(test, "it is tested to be one")
    narrowed: list[Value] = []
    for option in options_of(frame.value_of(node)):
        answer = is_instance(frame, option, classes)
        if answer is holds:
            narrowed.append(option)
        elif answer is None and holds:
            narrowed += [_cast(frame, option, wanted, origin) for wanted in held_by(classes)]
        elif answer is None:
            is_excluded = "tensor" in map(_test_kind, held_by(classes))
            is_lost = is_excluded and isinstance(option, (Tensor, Unknown))
            narrowed.append(Unknown(Why.PLAIN, option.origin) if is_lost else option)
    if narrowed:
        narrowing.refine(frame, node, join_all(narrowed))


def _test_kind(wanted: Value) -> str | None:
    return kinds("instance-tests").get(wanted.name) if type(wanted) is External else None


def _cast(frame: Frame, value: Value, wanted: Value, origin: Origin) -> Value:
    """`value`, now known to be an instance of `wanted`."""
    kind = _test_kind(wanted)
    if kind == "tensor":
        if type(value) is Tensor:
            return value.with_traits(value.traits & ~(Trait.GUESSED | Trait.NUMPY))
        return Tensor(origin)
    if kind == "array":
        return Tensor(origin, traits=Trait.NUMPY | Trait.GUESSED)
    if kind in _NUMBER_TESTS or kind == "str":
        traits = value.traits if type(value) is Scalar else 0
        return Scalar("" if kind == "number" else kind, traits, value.origin)
    if type(value) is Tensor and not kind and not value.traits & Trait.GUESSED:
        return value  # some subclass of Tensor
    if type(value) is not Tensor:
        return value
    return lost_with(value)


def is_instance(frame: Frame, value: Value, classes: Value) -> bool | None:
    wanted = [inner for each in held_by(classes) for inner in held_by(each)]
    answers = set()
    for option in options_of(value):
        each = {_is_a(frame, option, cls) for cls in wanted}
        answers.add(True if True in each else None if None in each or not each else False)
    return answers.pop() if len(answers) == 1 else None


def _is_a(frame: Frame, value: Value, wanted: Value) -> bool | None:
    kind = _test_kind(wanted)
    if wanted is NONE:
        return is_none(value)
    if frame.tracer in WITH_DYNAMO and name_of(wanted) == "torch.autograd.Variable":
        return False  # Dynamo compares classes, and a tensor's is no subclass of it
    if isinstance(value, Unknown) or not isinstance(wanted, (External, Class)):
        return None
    if is_none(value):
        return kind == "none"
    if type(value) is Compiler and value.target:
        return name_of(wanted) == "torch.nn.Module" and type(value.target) is Instance
    if type(value) is Class and name_of(wanted) in ("enum.EnumMeta", "enum.EnumType"):
        return classes.is_enum(value)
    if type(value) is Class and type(wanted) is Class:
        return value.metaclass is not None and wanted in value.metaclass.mro
    if name_of(value).endswith("()") and name_of(wanted) in _CONTAINERS:
        return False
    if type(value) is Instance:
        return _instance_is_a(frame, value, wanted, kind)
    if type(value) is Tensor:
        return _tensor_is_a(frame, value, wanted, kind)
    if type(value) is Const and value.member and type(wanted) is Class:
        return wanted in value.member[0].mro
    if type(value) is Const and value.member and wanted.name.startswith("enum."):
        return True
    return _plain_is_a(frame, value, wanted, kind)


def _tensor_is_a(frame: Frame, tensor: Tensor, wanted: Value, kind: str | None) -> bool | None:
    if tensor.traits & Trait.GUESSED:
        return None
    if type(wanted) is Class and type(tensor.kind) is Class:
        return wanted in tensor.kind.mro
    if type(wanted) is Class:
        may_be = wanted.opaque_base or TENSOR_CLASS.name in wanted.externals
        return None if may_be else False
    if tensor.traits & Trait.NUMPY:
        return False if kind == "tensor" else None
    if kind:
        return kind in ("tensor", "iterable")
    is_parameter = bool(tensor.traits & Trait.PARAMETER)
    return is_parameter if name_of(wanted) == "torch.nn.Parameter" else False


def _plain_is_a(frame: Frame, value: Value, wanted: Value, kind: str | None) -> bool | None:
    if name_of(wanted) == "torch.dtype" and externals.is_dtype(value):
        return True
    scalar = as_scalar(value)
    if scalar and (scalar.switch or not scalar.type):
        return None  # a user may pass a float, a tuple or a tensor where the default is an int
    own = scalar.type if scalar else value.kind.partition(":")[0] if type(value) is Seq else ""
    own = "dict" if type(value) is Dict else own
    if not own:
        own = _own_kind(value)
    if not own or not kind:
        is_sure = bool(own) and name_of(wanted) not in _ANY_OBJECT
        if own == "slice":
            return name_of(wanted) == "builtins.slice"
        if own == "dict" and name_of(wanted) in names("dict-bases"):
            return None
        return False if is_sure or (scalar and type(wanted) is Class) else None
    passes = kind in _ALSO_PASSES.get(own, {own})
    # An annotation, or a merge of paths, doesn't tell a list from a tuple or an int from a float.
    if type(value) is Seq and kind in ("tuple", "list") and value.rest and not value.live:
        return None
    if type(value) is Scalar and own != "str" and kind in ("int", "float") and not value.traits:
        return None
    return passes


_ANY_OBJECT = ("builtins.object", "collections.abc.Hashable")


def _own_kind(value: Value) -> str:
    if type(value) is External:
        short = value.name.rpartition(".")[2]
        if value.name in kinds("dtypes") or "()" in value.name or "." not in value.name:
            return ""
        is_class = short[:1].isupper() or value.name in kinds("instance-tests")
        return "type" if is_class else "function" if value.name.startswith("torch.") else ""
    if type(value) is Partial and type(value.arguments.first) in (Instance, Class):
        return "method"
    if isinstance(value, (Const, Slice, Namespace)):
        return "slice" if type(value) is Slice else "other"
    return _OF_CALLABLES.get(type(value), "")


def _instance_is_a(
    frame: Frame, instance: Instance, wanted: Value, kind: str | None
) -> bool | None:
    cls = instance.cls
    is_sure = instance.is_exact_class
    if type(wanted) is Class:
        if cls and wanted in cls.mro:
            return True
        return False if is_sure and not (cls and cls.opaque_base) else None
    assert type(wanted) is External
    bases = [instance.external, *(cls.externals if cls else ())]
    if any(_extends(base, wanted.name) for base in bases):
        return True
    if wanted.name == "torch.nn.Module":
        return instance.is_module or (False if is_sure else None)
    if kind in ("callable", "iterable"):
        method = members.special_method(
            frame, instance, "__call__" if kind == "callable" else "__iter__"
        )
        return bool(
            method
            or (
                instance.is_module
                if kind == "callable"
                else instance.contents and not instance.is_module
            )
        ) or (None if "List" in instance.external or "Sequential" in instance.external else False)
    if kind in ("dict", "list", "sequence", "tuple"):
        groups = {"dict": ("dict-bases", "mapping-mixins"), "list": ("list-bases",)}
        inherited = [name for group in groups.get(kind, ()) for name in names(group)]
        return not set(inherited).isdisjoint(bases) or (
            kind != "dict" and "typing.NamedTuple" in bases
        )
    return False if is_sure and wanted.name not in _ANY_OBJECT else None


def _extends(name: str, ancestor: str) -> bool:
    """torch's private bases are named for what their subclasses share, as `_BatchNorm` is."""
    stem = ancestor.rpartition("._")[2].removesuffix("Nd").removesuffix("Base")
    is_private = ancestor.startswith("torch.nn.") and "._" in ancestor
    return name == ancestor or (is_private and name.startswith("torch.nn.") and stem in name)


@MODEL.on("isinstance")
def _isinstance(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return known_bool(is_instance(frame, arguments.first, arguments.at(1)))


@MODEL.on("torch.is_tensor")
def _is_tensor(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return known_bool(is_instance(frame, arguments.first, TENSOR_CLASS))


@MODEL.on("issubclass")
def _issubclass(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    cls = arguments.first
    if not isinstance(cls, (Class, External)):
        return BOOL
    if isinstance(cls, Class):
        return known_bool(
            is_instance(frame, frame.library.instantiate(frame, cls, None), arguments.at(1))
        )
    sample = Instance(None, cls.name, None, cls.name.startswith("torch.nn."))
    return known_bool(is_instance(frame, sample, arguments.at(1)))


@MODEL.on("callable")
def _callable(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if isinstance(value, (Function, Partial, Class)) or is_a_module(value):
        return TRUE
    if isinstance(value, (Wrapped, Method, Compiler)) or _own_kind(value) in ("type", "function"):
        return TRUE
    if isinstance(value, (Instance, Tensor, Scalar)):
        return known_bool(_is_a(frame, value, External("typing.Callable")))
    return FALSE if isinstance(value, (Const, Seq, Dict)) else BOOL


@MODEL.on("inspect.isfunction")
def _is_function(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if isinstance(value, (Const, Scalar, Seq, Dict, Tensor, Instance, Class)):
        return FALSE
    return TRUE if isinstance(value, Function) else BOOL


@MODEL.on("inspect.iscoroutinefunction", "asyncio.iscoroutinefunction")
def _is_coroutine_function(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    return known_bool(type(value.node) is ast.AsyncFunctionDef) if type(value) is Function else BOOL


@MODEL.on("inspect.isclass")
def _is_class(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return known_bool(is_instance(frame, arguments.first, External("builtins.type")))


@MODEL.on("type")
def type_of(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if len(arguments.positional) == 3:
        return _new_class(frame, arguments, node) or lost_with(value)
    if type(value) is Instance and value.cls:
        return value.cls
    if type(value) is Tensor and type(value.kind) is Class:
        return value.kind
    if type(value) is OneOf or len(arguments.positional) != 1:
        return lost_with(value)
    if kind := _TYPES_OF_CALLABLES.get(_own_kind(value)):
        return External(kind)
    if type(value) is Instance and value.external and value.is_exact_class:
        return External(value.external)
    if type(value) is Tensor and not value.traits & (Trait.GUESSED | Trait.NUMPY):
        return External("torch.nn.Parameter") if value.traits & Trait.PARAMETER else TENSOR_CLASS
    if type(value) is Const:
        return (
            value.member[0]
            if value.member
            else External(
                "types.NoneType" if value is NONE else f"builtins.{type(value.value).__name__}"
            )
        )
    own = (
        ""
        if not isinstance(value, (Seq, Dict)) or not value.live
        else value.kind
        if type(value) is Seq
        else "dict"
    )
    if type(value) is Scalar and (value.traits or value.type == "str"):
        own = value.type
    if own in ("list", "tuple", "set", "dict", "int", "float", "str"):
        return External(f"builtins.{own}")
    return frame.unknown(Why.PLAIN, node)


def _new_class(frame: Frame, given: Arguments, node: ast.AST) -> Class | None:
    """Of `type(name, (), members)`. Such a class has no body."""
    name, bases, held = given.positional
    if (
        type(held) is not Dict
        or not held.is_complete
        or held_by(bases)
        or not isinstance(node, ast.Call)
    ):
        return None
    support.check_form(frame, "python", "class-by-type", node, "call")
    empty = ast.copy_location(ast.parse("class _: pass").body[0], node)
    assert isinstance(empty, ast.ClassDef)
    empty.name, empty.body = str(constant(name, "")), []
    made = classes.define_class(frame, empty)
    made.attributes.update(held.entries)
    return made
