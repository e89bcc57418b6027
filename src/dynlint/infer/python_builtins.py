"""Python's builtins, and the parts of its library that pass values around."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer import attributes, calls, containers, narrowing, operators, tensors
from dynlint.infer.events import Branch, Construct
from dynlint.infer.frame import Frame
from dynlint.infer.lattice import as_scalar, flag, join, join_all, switch_of, truth, without_none
from dynlint.infer.values import (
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
    Slice,
    Super,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    held_by,
    options_of,
    scalar_with,
    tensor_in,
)

Handler = Callable[[Frame, Arguments, ast.AST], Value]
HANDLERS: dict[str, Handler] = {}


def _handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update({name if "." in name else f"builtins.{name}": handler for name in names})
        return handler

    return register


def _answer(value: bool | None) -> Value:
    return BOOL if value is None else TRUE if value else FALSE


def _number(kind: str) -> Handler:
    def convert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        value = without_none(arguments.first)
        if tensor := tensor_in(value):
            return tensors.read_number(frame, tensor, kind, node)
        if kind == "bool" and (switch := switch_of(arguments.first)):
            return flag(switch, bool(switch.default))
        if kind == "bool" and truth(arguments.first) is not None:
            return _answer(truth(arguments.first))
        if type(value) is Const and type(value.value).__name__ == kind:
            return value
        traits = value.traits if type(value) is Scalar else 0
        return Scalar(kind, traits & ~Trait.SIZE if kind == "bool" else traits, value.origin)

    return convert


def _collection(kind: str) -> Handler:
    def collect(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        if not arguments.positional:
            return Seq(kind, ())
        source = without_none(arguments.first)
        if type(source) is Seq:
            return Seq(kind, source.items, source.rest)
        return Seq(kind, (), containers.element_of(frame, source, node))

    return collect


for _kind in ("int", "float", "bool"):
    _handles(_kind)(_number(_kind))
_handles("list", "collections.deque")(_collection("list"))
_handles("tuple")(_collection("tuple"))
_handles("set", "frozenset")(_collection("set"))
_handles("iter")(_collection("iterator"))
_handles("torch.Size")(_collection("shape"))


@_handles("abs")
def _abs(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return as_scalar(arguments.first) or tensor_in(arguments.first) or UNKNOWN


@_handles("round")
def _round(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = _abs(frame, arguments, node)
    if type(value) is Scalar and len(arguments.positional) == 1:
        return Scalar("int", value.traits, value.origin)
    return value


@_handles("len")
def _len(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if type(value) is Seq and value.kind == "tuple" and value.rest is None:
        return Const(len(value.items))
    if type(value) is Tensor:
        return containers.item_at(tensors.shape_of(frame, value, node), 0)
    if type(value) is Instance and (method := attributes.special_method(frame, value, "__len__")):
        calls.call(frame, method, Arguments(), node)
    return INT


@_handles("str", "repr", "format")
def _text(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return STR


@_handles("id")
def _id(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    tensor = tensor_in(arguments.first)
    kept = tensor.traits & (Trait.INPUT | Trait.STATE) if tensor else 0
    return Scalar("int", Trait.ADDRESS | kept, tensor.origin) if tensor else INT


@_handles("isinstance")
def _isinstance(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _answer(narrowing.is_instance(arguments.first, arguments.get(1) or UNKNOWN))


@_handles("torch.is_tensor")
def _is_tensor(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _answer(narrowing.is_instance(arguments.first, narrowing.TENSOR_CLASS))


@_handles("callable")
def _callable(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if isinstance(value, Function | Partial | Class) or getattr(value, "is_module", False):
        return TRUE
    return FALSE if isinstance(value, Const | Seq | Dict) else BOOL


@_handles("inspect.isfunction")
def _is_function(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    if isinstance(value, Const | Scalar | Seq | Dict | Tensor | Instance | Class):
        return FALSE
    return TRUE if isinstance(value, Function) else BOOL


@_handles("hasattr", "issubclass")
def _some_bool(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name = arguments.first, constant(arguments.get(1))
    # Projects test for a guard before they call it, and every release since 2.3 has them.
    is_guard = type(owner) is External and name in ("compiler", "is_compiling", "_dynamo")
    return TRUE if is_guard else BOOL


@_handles("getattr")
def _getattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name, default = arguments.first, constant(arguments.get(1)), arguments.get(2)
    if type(name) is not str or type(owner) is Unknown:
        return UNKNOWN
    found = attributes.attribute(frame, owner, name, node)
    is_certain = type(owner) is Instance and name in owner.attributes
    if default is None or is_certain or type(found) is External:
        return found
    return UNKNOWN if type(owner) is Tensor else join(found, default)


@_handles("setattr")
def _setattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name = arguments.first, constant(arguments.get(1))
    if type(owner) is Instance and type(name) is str:
        attributes.store(frame, owner, name, arguments.get(2) or UNKNOWN)
    return NONE


@_handles("super")
def _super(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if len(arguments.positional) == 2 and type(arguments.first) is Class:
        return Super(arguments.first, arguments.positional[1])
    function = frame.function
    if function and function.owner and function.node.args.args:
        return Super(function.owner, frame.variables.get(function.node.args.args[0].arg, UNKNOWN))
    return UNKNOWN


@_handles("type")
def _type(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    return value.cls if type(value) is Instance and value.cls else UNKNOWN


@_handles("range")
def _range(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("list", (), INT)


@_handles("slice")
def _slice(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    given = arguments.positional
    return Slice((*([NONE, *given] if len(given) == 1 else given), NONE, NONE, NONE)[:3])


@_handles("enumerate")
def _enumerate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.first, node)
    return Seq("iterator", (), Seq("tuple", [INT, element]))


@_handles("zip", "itertools.product", "itertools.zip_longest")
def _zip(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    elements = [containers.element_of(frame, value, node) for value in arguments.positional]
    return Seq("iterator", (), Seq("tuple", elements, arguments.more and UNKNOWN))


@_handles("reversed", "itertools.islice", "itertools.cycle")
def _reordered(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("iterator", (), containers.element_of(frame, arguments.first, node))


@_handles("itertools.chain")
def _chain(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    elements = [containers.element_of(frame, value, node) for value in arguments.positional]
    return Seq("iterator", (), join_all(elements))


@_handles("next")
def _next(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.first, node)
    return join_all([element, *arguments.positional[1:]])


@_handles("map")
def _map(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    sources = arguments.positional[1:]
    if len(sources) == 1 and type(only := sources[0]) is Seq and only.rest is None:
        results = [calls.call(frame, arguments.first, Arguments([i]), node) for i in only.items]
        return Seq("iterator", results)
    elements = [containers.element_of(frame, source, node) for source in sources]
    return Seq("iterator", (), calls.call(frame, arguments.first, Arguments(elements), node))


@_handles("filter")
def _filter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.get(1) or UNKNOWN, node)
    if tensor := tensor_in(calls.call(frame, arguments.first, Arguments([element]), node)):
        frame.emit(Branch(node, "filter", node, tensor))
    return Seq("iterator", (), without_none(element))


@_handles("functools.reduce")
def _reduce(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.get(1) or UNKNOWN, node)
    result = calls.call(frame, arguments.first, Arguments([element, element]), node)
    return element if type(arguments.first) is External else result


@_handles("sum")
def _sum(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    element = containers.element_of(frame, arguments.first, node)
    return operators.binary(frame, node, ast.Add(), arguments.get(1, "start") or INT, element)


def _truth_of_each(form: str) -> Handler:
    def test(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        if tensor := tensor_in(containers.element_of(frame, arguments.first, node)):
            frame.emit(Branch(node, form, node, tensor))
        source, decisive = arguments.first, form == "any"
        if type(source) is not Seq or source.stored or not source.items:
            return BOOL
        truths = {truth(item) for item in source.items} | ({None} if source.rest else set())
        return _answer(decisive if decisive in truths else None if None in truths else not decisive)

    return test


def _ordering(form: str) -> Handler:
    def order(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        several = len(arguments.positional) > 1
        source = Seq("tuple", arguments.positional) if several else arguments.first
        element = containers.element_of(frame, source, node)
        tensor = next(filter(None, map(tensor_in, held_by(source))), None)
        if key := arguments.keywords.get("key"):
            ranking = calls.call(frame, key, Arguments([element]), node)
            if compared := tensor_in(ranking):
                frame.emit(Branch(node, form, node, compared))
            elif scalar_with(ranking, Trait.SIZE):
                frame.emit(
                    Construct(node, "sorted-by-size" if form == "sorted" else "extreme-by-size")
                )
        elif tensor and form == "sorted":
            frame.emit(Branch(node, form, node, tensor))
        elif tensor and tensor is source:
            frame.emit(Branch(node, f"{form}-of-many", node, tensor))
        if form == "sorted":
            return Seq("list", (), element)
        if tensor and not key:
            return Tensor(frame.origin(node), tensor.dtype, 0, tensor.traits & _KEPT_BY_EXTREMES)
        scalars = [option for option in options_of(element) if as_scalar(option)]
        return (as_scalar(scalars[0]) if scalars and not key else None) or element

    return order


_KEPT_BY_EXTREMES = Trait.NUMPY | Trait.CONSTANT | Trait.SIZE
for _kind in ("any", "all"):
    _handles(_kind)(_truth_of_each(_kind))
for _kind in ("min", "max", "sorted"):
    _handles(_kind)(_ordering(_kind))


@_handles("divmod")
def _divmod(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    divisor = arguments.get(1) or UNKNOWN
    part = operators.binary(frame, node, ast.FloorDiv(), arguments.first, divisor)
    part = as_scalar(part) or part
    return Seq("tuple", [part, part])


@_handles("dict", "collections.OrderedDict")
def _dict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = Dict(dict(arguments.keywords), *([STR, UNKNOWN] if arguments.open else []))
    source = arguments.first
    if type(source) is Seq and source.rest is None:
        for pair in source.items:
            made = containers.updated(made, Seq("list", [pair]))
        return made
    return containers.updated(made, source) if arguments.positional else made


@_handles("collections.defaultdict", "collections.Counter", "weakref.WeakKeyDictionary")
def _open_dict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Dict({}, UNKNOWN, UNKNOWN)


@_handles("collections.namedtuple")
def _namedtuple(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    fields = [constant(field) for field in held_by(arguments.get(1, "field_names") or UNKNOWN)]
    if not all(type(field) is str for field in fields):
        return UNKNOWN
    spelled = Const(" ".join(fields).replace(",", " "))
    return Partial(External("collections.namedtuple()"), Arguments([spelled]))


@_handles("collections.namedtuple()")
def _named_fields(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    spelled = constant(arguments.first, "")
    items = [arguments.get(i, name) or UNKNOWN for i, name in enumerate(spelled.split(), 1)]
    return Seq(f"named:{spelled}", items)


@_handles("torch._check", "torch._check_is_size")
def _check(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """What is stated about a captured number may well decide the branches that follow."""
    for part in ast.walk(node):
        number = frame.value_of(part)
        if type(part) is ast.Name and type(number) is Scalar and number.traits & Trait.READ:
            frame.set(part.id, Scalar(number.type))
    return NONE


@_handles("functools.partial")
def _partial(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.first, arguments.without_first())


@_handles("types.MethodType")
def _method_type(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.first, Arguments(arguments.positional[1:2]))


@_handles("functools.wraps")
def _wraps(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return External("functools.update_wrapper")


@_handles("functools.update_wrapper")
def _first(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first


@_handles("typing.cast", "torch.jit.annotate")
def _second(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.get(1) or UNKNOWN
