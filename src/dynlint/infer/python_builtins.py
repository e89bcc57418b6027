"""Python's builtins, and the parts of its library that convert or inspect values."""

from __future__ import annotations

import ast

from dynlint.infer import attributes, calls, containers, narrowing, operators, tensors
from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.lattice import (
    as_scalar,
    flag,
    join,
    known_bool,
    one_of_many,
    switch_of,
    truth,
    without_none,
)
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    INT,
    NONE,
    STR,
    TRUE,
    UNKNOWN,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Scalar,
    Seq,
    Super,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    scalar_with,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.infer.handlers import Handler, Handlers

HANDLERS = Handlers()


def _number(kind: str) -> Handler:
    def convert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        value = without_none(arguments.first)
        if tensor := tensor_in(value):
            return tensors.read_number(frame, tensor, kind, node)
        if kind == "bool" and (switch := switch_of(arguments.first)):
            return flag(switch, bool(switch.default))
        if kind == "bool" and truth(arguments.first) is not None:
            return known_bool(truth(arguments.first))
        if type(value) is Const and type(value.value).__name__ == kind:
            return value
        traits = value.traits if type(value) is Scalar else 0
        return Scalar(kind, traits & ~Trait.SIZE if kind == "bool" else traits, value.origin)

    return convert


for _kind in ("int", "float", "bool"):
    HANDLERS.of(_kind)(_number(_kind))


@HANDLERS.of("abs")
def _abs(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return as_scalar(arguments.first) or tensor_in(arguments.first) or UNKNOWN


@HANDLERS.of("round")
def _round(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = _abs(frame, arguments, node)
    if type(value) is Scalar and len(arguments.positional) == 1:
        return Scalar("int", value.traits, value.origin)
    return value


@HANDLERS.of("len")
def _len(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if type(value) is Seq and value.kind == "tuple" and value.rest is None:
        return Const(len(value.items))
    if type(value) is Tensor:
        return containers.item_at(tensors.shape_of(frame, value, node), 0)
    if type(value) is Instance and (method := attributes.special_method(frame, value, "__len__")):
        calls.call(frame, method, Arguments(), node)
    return INT


@HANDLERS.of("str", "repr", "format")
def _text(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    number = scalar_with(arguments.first, Trait.READ)
    return Scalar("str", Trait.READ, number.origin) if number else STR


@HANDLERS.of("id")
def _id(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    tensor = tensor_in(arguments.first)
    kept = tensor.traits & (Trait.INPUT | Trait.STATE) if tensor else 0
    return Scalar("int", Trait.ADDRESS | kept, tensor.origin) if tensor else INT


@HANDLERS.of("isinstance")
def _isinstance(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return known_bool(narrowing.is_instance(arguments.first, arguments.get(1) or UNKNOWN))


@HANDLERS.of("torch.is_tensor")
def _is_tensor(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return known_bool(narrowing.is_instance(arguments.first, narrowing.TENSOR_CLASS))


@HANDLERS.of("callable")
def _callable(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if isinstance(value, (Function, Partial, Class)) or getattr(value, "is_module", False):
        return TRUE
    return FALSE if isinstance(value, (Const, Seq, Dict)) else BOOL


@HANDLERS.of("inspect.isfunction")
def _is_function(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if isinstance(value, (Const, Scalar, Seq, Dict, Tensor, Instance, Class)):
        return FALSE
    return TRUE if isinstance(value, Function) else BOOL


@HANDLERS.of("hasattr", "issubclass")
def _some_bool(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name = arguments.first, constant(arguments.get(1))
    # Projects test for a guard before they call it, and every release since 2.3 has them.
    is_guard = type(owner) is External and name in ("compiler", "is_compiling", "_dynamo")
    return TRUE if is_guard else BOOL


@HANDLERS.of("getattr")
def _getattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name, default = arguments.first, constant(arguments.get(1)), arguments.get(2)
    if type(owner) is External and (switch := switch_of(arguments.get(1) or NONE)):
        name = switch.default  # as in `getattr(nn, rnn_type)`
    if type(name) is not str and type(owner) is Instance:
        return one_of_many(attributes.attribute(frame, owner, attributes.COMPUTED, node))
    if type(name) is not str or type(owner) is Unknown:
        return UNKNOWN
    found = attributes.attribute(frame, owner, name, node)
    is_certain = type(owner) is Instance and name in owner.attributes
    if default is None or is_certain or type(found) is External:
        return found
    return UNKNOWN if type(owner) is Tensor else join(found, default)


@HANDLERS.of("setattr")
def _setattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name = arguments.first, constant(arguments.get(1))
    if type(owner) is Instance:
        name = name if type(name) is str else attributes.COMPUTED
        attributes.store(frame, owner, name, arguments.get(2) or UNKNOWN)
    return NONE


@HANDLERS.of("super")
def _super(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if len(arguments.positional) == 2 and type(arguments.first) is Class:
        return Super(arguments.first, arguments.positional[1])
    function = frame.function
    if function and function.owner and function.node.args.args:
        return Super(function.owner, frame.variables.get(function.node.args.args[0].arg, UNKNOWN))
    return UNKNOWN


@HANDLERS.of("type")
def _type(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    return value.cls if type(value) is Instance and value.cls else UNKNOWN


@HANDLERS.of("divmod")
def _divmod(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    divisor = arguments.get(1) or UNKNOWN
    part = operators.binary(frame, node, ast.FloorDiv(), arguments.first, divisor)
    part = as_scalar(part) or part
    return Seq("tuple", [part, part])


@HANDLERS.of("types.SimpleNamespace", "argparse.Namespace")
def _namespace(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = Instance(None, "", frame.origin(node), False)
    made.is_temporary = frame.recording
    for name, value in arguments.keywords.items():
        attributes.store(frame, made, name, value)
    return made


@HANDLERS.of("torch._assert")
def _assert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if isinstance(node, ast.Call) and node.args and (tensor := tensor_in(arguments.first)):
        frame.emit(Branch(node.args[0], "assert-branch", node.args[0], tensor))
    return NONE


@HANDLERS.of(*[f"operator.{name}" for name in ("lt", "le", "gt", "ge", "eq", "ne")])
def _comparison(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    has_tensor = any(map(tensor_in, arguments.positional))
    return operators.elementwise(frame, node, arguments.positional, "bool") if has_tensor else BOOL


@HANDLERS.of("torch._check", "torch._check_is_size")
def _check(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """What is stated about a captured number may well decide the branches that follow."""
    for part in ast.walk(node):
        number = frame.value_of(part)
        if type(part) is ast.Name and type(number) is Scalar and number.traits & Trait.READ:
            frame.set(part.id, Scalar(number.type))
    return NONE


@HANDLERS.of("functools.partial")
def _partial(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.first, arguments.without_first())


@HANDLERS.of("types.MethodType")
def _method_type(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.first, Arguments(arguments.positional[1:2]))


@HANDLERS.of("functools.wraps")
def _wraps(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return External("functools.update_wrapper")


@HANDLERS.of("functools.update_wrapper")
def _first(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first


@HANDLERS.of("typing.cast", "torch.jit.annotate")
def _second(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.get(1) or UNKNOWN
