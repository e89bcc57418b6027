"""What is learnt about variables from a condition that holds, or doesn't."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import as_scalar, is_none, join_all, switch_of, without_none
from dynlint.infer.domain.values import (
    NONE,
    UNKNOWN,
    Class,
    Dict,
    External,
    Instance,
    OneOf,
    Origin,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    held_by,
    options_of,
)
from dynlint.infer.frame import Frame, Gate
from dynlint.torchdb.tables import kinds

TENSOR_CLASS = External("torch.Tensor")
_ALSO_PASSES = {
    "bool": {"bool", "int", "number"},
    "int": {"int", "number"},
    "float": {"float", "number"},
    "str": {"str", "sequence"},
    "tuple": {"tuple", "sequence"},
    "shape": {"tuple", "sequence"},
    "list": {"list", "sequence"},
}
_MEANS_SAME = {ast.Is: True, ast.Eq: True, ast.IsNot: False, ast.NotEq: False}
_NUMBER_TESTS = frozenset({"bool", "int", "float", "number"})


def path_of(node: ast.AST) -> str | None:
    """The variable that stands for `name` or `name.attribute`."""
    if type(node) is ast.Name:
        return node.id
    if type(node) is ast.Attribute and type(node.value) is ast.Name:
        return f"{node.value.id}.{node.attr}"
    return None


def refine(frame: Frame, node: ast.AST, value: Value) -> None:
    if path := path_of(node):
        if "." in path:
            frame.paths.setdefault(path.partition(".")[0], set()).add(path)
        frame.set(path, value)


def assume(frame: Frame, test: ast.expr, holds: bool) -> None:
    """`test` must have been evaluated."""
    if type(test) is ast.UnaryOp and type(test.op) is ast.Not:
        assume(frame, test.operand, not holds)
        return
    if type(test) is ast.BoolOp:
        if (type(test.op) is ast.And) is holds:
            for operand in test.values:
                assume(frame, operand, holds)
        return
    value = frame.value_of(test)
    switch = switch_of(value)
    if switch and bool(switch.default) is not holds:
        frame.gates += (Gate(switch.name, test, holds),)
    if type(test) is ast.Compare:
        _assume_comparison(frame, test, holds)
    elif type(test) is ast.Call:
        _assume_call(frame, test, holds)
    elif holds and type(value) is OneOf:
        refine(frame, test, without_none(value))


def _assume_comparison(frame: Frame, test: ast.Compare, holds: bool) -> None:
    op, right = test.ops[0], test.comparators[0]
    if type(op) not in _MEANS_SAME:
        return
    same = _MEANS_SAME[type(op)] is holds
    if frame.value_of(right) is NONE:
        value = frame.value_of(test.left)
        if same or type(value) is OneOf:
            refine(frame, test.left, NONE if same else without_none(value))
    elif type(test.left) is ast.Call and test.left.args and _calls(frame, test.left, "type"):
        _narrow(frame, test.left.args[0], frame.value_of(right), same, test)


def _calls(frame: Frame, call: ast.Call, name: str) -> bool:
    callee = frame.value_of(call.func)
    return type(callee) is External and callee.name.rpartition(".")[2] == name


def _assume_call(frame: Frame, test: ast.Call, holds: bool) -> None:
    if len(test.args) == 2 and _calls(frame, test, "isinstance"):
        _narrow(frame, test.args[0], frame.value_of(test.args[1]), holds, test)
    elif test.args and _calls(frame, test, "is_tensor"):
        _narrow(frame, test.args[0], TENSOR_CLASS, holds, test)


def _narrow(frame: Frame, node: ast.expr, classes: Value, holds: bool, test: ast.expr) -> None:
    origin = frame.origin(test, "it is tested to be one")
    narrowed: list[Value] = []
    for option in options_of(frame.value_of(node)):
        answer = is_instance(option, classes)
        if answer is holds:
            narrowed.append(option)
        elif answer is None and holds:
            narrowed += [_cast(option, wanted, origin) for wanted in held_by(classes)]
        elif answer is None:
            wanted = [_test_kind(each) for each in held_by(classes)]
            narrowed.append(UNKNOWN if type(option) is Tensor and "tensor" in wanted else option)
    refine(frame, node, join_all(narrowed))


def _test_kind(wanted: Value) -> str | None:
    return kinds("instance-tests").get(wanted.name) if type(wanted) is External else None


def _cast(value: Value, wanted: Value, origin: Origin) -> Value:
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
    return value if isinstance(value, (Seq, Dict, Instance)) else UNKNOWN


def is_instance(value: Value, classes: Value) -> bool | None:
    answers = {_is_a(option, wanted) for option in options_of(value) for wanted in held_by(classes)}
    if type(value) is not OneOf and True in answers:
        return True
    return answers.pop() if len(answers) == 1 else None


def _is_a(value: Value, wanted: Value) -> bool | None:
    kind = _test_kind(wanted)
    if isinstance(value, Unknown) or not isinstance(wanted, (External, Class)):
        return None
    if is_none(value):
        return False
    if type(value) is Instance:
        return _instance_is_a(value, wanted, kind)
    if type(value) is Tensor:
        if value.traits & Trait.GUESSED:
            return None
        if type(wanted) is Class:
            return None if wanted.opaque_base or TENSOR_CLASS.name in wanted.externals else False
        if value.traits & Trait.NUMPY:
            return False if kind == "tensor" else None
        return kind == "tensor" if kind else None
    scalar = as_scalar(value)
    if scalar and (scalar.switch or not scalar.type):
        return None  # a user may pass a float, a tuple or a tensor where the default is an int
    own = scalar.type if scalar else value.kind if type(value) is Seq else ""
    if type(value) is Dict:
        own = "dict"
    if not own or not kind:
        return False if scalar and type(wanted) is Class else None
    passes = kind in _ALSO_PASSES.get(own, {own})
    # An annotation, or a merge of paths, doesn't tell a list from a tuple or an int from a float.
    if type(value) is Seq and kind in ("tuple", "list") and value.rest is not None:
        return None
    if type(value) is Scalar and own != "str" and kind in ("int", "float") and not value.traits:
        return None
    return passes


def _instance_is_a(instance: Instance, wanted: Value, kind: str | None) -> bool | None:
    cls = instance.cls
    if type(wanted) is Class:
        if cls and wanted in cls.mro:
            return True
        return False if instance.exact and not (cls and cls.opaque_base) else None
    assert type(wanted) is External
    if wanted.name == instance.external or (cls and wanted.name in cls.externals):
        return True
    if wanted.name == "torch.nn.Module":
        return instance.is_module or None
    return False if kind and instance.is_module else None
