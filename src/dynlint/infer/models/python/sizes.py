"""Python's and numpy's functions of a size, which are followed or found to pin it."""

from __future__ import annotations

import ast
import math
from functools import reduce

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.summary import WITHOUT_DYNAMO
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    External,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    has_role,
    held_by,
    name_of,
    size_of,
    type_of_scalar,
)
from dynlint.infer.eval.expressions import operators, sizing
from dynlint.infer.eval.state import pinning
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names

MODEL = LibraryModel()
_ROUNDING = ("ceil", "floor", "trunc")
_OF_MATH = {"sqrt": "root", "pow": "power", "gcd": "constant", "lcm": "constant"}
_NUMPY_FACTORIES = ("zeros", "ones", "empty", "full", "eye", "arange", "rand", "randn", "normal")
_NUMPY_ON_NUMBERS = ("prod", "sqrt", "log", "log2", "round", "maximum", "minimum", *_ROUNDING)
_NUMPY_ON_OBJECTS = ("prod", "array", "asarray", "power", "maximum", "minimum", "max", "min")
"""Without Dynamo, these hold a symbol as they would any object, and use its operators."""
_NUMBER_CLASSES = {"builtins.int", "numbers.Number", "numbers.Integral", "numbers.Real"}


def _function_of(name: str, number: Scalar, kind: str, *others: Value) -> Value:
    operands = [measures.dim_of(each) for each in (number, *others)]
    low = 0 if sizes.bounds(operands[0])[0] >= 0 and "log" not in name else -math.inf
    return measures.number_for(sizes.derived(name, *operands, low=low), number.origin, kind)


def _sized(frame: Frame, value: Value) -> Scalar | None:
    """A size that may vary, where sizes are followed. Any other number needs no following."""
    if type(value) is not Scalar or value.traits != Trait.SIZE:
        return None
    return value if value.size is not None or frame.state.compilation.varying else None


@MODEL.on("len")
def _len(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    tensor = arguments.first
    if (varying := frame.state.compilation.varying) and has_role(tensor, "input"):
        varying.unsure = varying.unsure or frame.place(node)
        if varying.opens_data and type(node) is ast.Call and node.args:
            axis = sizes.Axis(quote(node.args[0]), 0)
            return measures.number_for(sizes.varying(axis), frame.origin(node))
    if type(tensor) is not Tensor or tensor.traits & (Trait.UNBACKED | Trait.NUMPY):
        return None
    if tensor.shape is None and tensor.traits & Trait.STATE:
        return None
    size = tensor.shape.at(0) if tensor.shape else sizes.unknown()
    length = measures.size_for(size, frame.origin(node))
    pinning.pin(frame, node, "len", length)
    return length if tensor.shape else None


def _is_whole(size: sizes.Dim | None) -> bool:
    """Whether a float size is a whole number, as an exact quotient of sizes is."""
    return isinstance(size, sizes.Size) and (size.is_axis or not sizes.is_atom(size))


def _converts(name: str, kind: str, of_int: str, of_float: str) -> Handler:
    def convert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
        number = _sized(frame, arguments.first)
        if number is None or len(arguments.positional) > 1:
            return None
        if pin := of_float if number.type == "float" else of_int:
            pinning.pin(frame, node, pin, number)
        if name == "round" and number.type == "float":
            pinning.pin(frame, node, "round", number)
        if number.type == "float" and kind == "int" and not _is_whole(number.size):
            return _function_of(name, number, kind)
        return Scalar(kind, number.traits, number.origin, size=number.size)

    return convert


MODEL.on("int")(_converts("int", "int", "int", "truncated"))
MODEL.on("float")(_converts("float", "float", "float", "float"))
MODEL.on("torch.sym_int")(_converts("int", "int", "", ""))
MODEL.on("torch.sym_float")(_converts("float", "float", "", ""))
for _name in ("round", *[f"math.{each}" for each in _ROUNDING]):
    MODEL.on(_name)(_converts(_name, "int", "", "rounded"))


@MODEL.on("bool")
def _bool(frame: Frame, arguments: Arguments, node: ast.AST) -> None:
    number = _sized(frame, arguments.first)
    if number and truth(number) is None and sizes.bounds(measures.dim_of(number))[0] <= 0:
        pinning.pin(frame, node, "branch", number)


@MODEL.on("abs")
def _abs(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if number := _sized(frame, arguments.first):
        size = measures.dim_of(number)
        return measures.number_for(sizes.largest(size, -size), number.origin, number.type)
    return None


def _stays_unsimplified(frame: Frame, size: sizes.Dim, dims: list[sizes.Dim], is_max: bool) -> bool:
    """Torch keeps `min(n, 20)` apart from `n` whatever its range. It knows only that `n >= 1`."""
    varying = frame.state.compilation.varying
    limits = [each for each in dims if isinstance(each, int) and (each > 1 or not is_max)]
    return bool(varying and limits and sizes.axes_of(size) & varying.ranges.keys())


def _extreme(is_max: bool) -> Handler:
    def pick(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
        given = arguments.positional
        if len(given) == 1 and type(given[0]) is Seq and not given[0].rest:
            given = list(given[0].items)
        number = next(filter(None, (_sized(frame, each) for each in given)), None)
        if not number or arguments.keywords or not all(map(sizing.is_number, given)):
            return None
        dims = [measures.dim_of(each) for each in given]
        size = reduce(sizes.largest if is_max else sizes.smallest, dims)
        if size in dims and _stays_unsimplified(frame, size, dims, is_max):
            low, high = sizes.bounds(size)
            size = sizes.derived("max" if is_max else "min", *dims, low=low, high=high)
        is_float = any(type_of_scalar(each) == "float" for each in given)
        return measures.number_for(size, number.origin, "float" if is_float else "int")

    return pick


MODEL.on("min", "torch.sym_min")(_extreme(is_max=False))
MODEL.on("max", "torch.sym_max")(_extreme(is_max=True))


def _pins_its_arguments(kind: str) -> Handler:
    def note(frame: Frame, arguments: Arguments, node: ast.AST) -> None:
        pinning.pin(frame, node, kind, Seq("tuple", arguments.positional))

    return note


MODEL.on("range")(_pins_its_arguments("range"))
MODEL.on("copy.deepcopy")(_pins_its_arguments("copied"))
MODEL.on("fractions.Fraction", "decimal.Decimal")(_pins_its_arguments("fraction"))
MODEL.on("divmod", "sorted", "random.randint", "random.randrange")(_pins_its_arguments("constant"))


@MODEL.on("str")
def _str(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    return sizing.as_text([arguments.first])


@MODEL.on("isinstance")
def _isinstance(frame: Frame, arguments: Arguments, node: ast.AST) -> None:
    """Without Dynamo a symbol is no Python number, so the code goes where eager mode never does."""
    classes = {name_of(each) for each in held_by(arguments.at(1))}
    is_for_numbers = classes & _NUMBER_CLASSES and "torch.SymInt" not in classes
    if not (is_for_numbers and _sized(frame, arguments.first)):
        return
    if pinning.is_required(frame, node):
        pinning.pin(frame, node, "type", arguments.first)
    elif frame.tracer in WITHOUT_DYNAMO and measures.varying_in(arguments.first):
        pinning.may_pin(frame, node)


@MODEL.on("type")
def _type(frame: Frame, arguments: Arguments, node: ast.AST) -> None:
    if _sized(frame, arguments.first) and pinning.is_required(frame, node):
        pinning.pin(frame, node, "type", arguments.first)


@MODEL.on("math.prod")
def _product(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    given = arguments.first
    if type(given) is not Seq or arguments.keywords:
        return None
    factors = list(given.items)
    if given.rest and given.shape and given.shape.rest is not None:
        factors.append(measures.number_for(given.shape.rest, frame.origin(node)))
    elif given.rest or not any(size_of(each) is not None for each in factors):
        return None
    total: Value = Const(1)
    for factor in factors:
        total = operators.binary(frame, node, ast.Mult(), total, factor)
    if isinstance(node, ast.Call) and last_word(node.func) == "numel":
        pinning.pin(frame, node, "numel", total)
    return total


@MODEL.on_any(lambda name: name.startswith("math.") and name[5:] not in ("prod", *_ROUNDING))
def _math(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    number = next(filter(None, (_sized(frame, each) for each in arguments.positional)), None)
    if number is None:
        return None
    name = callee.name.removeprefix("math.")
    usual = "curve" if name in names("symbolic-math") else "math"
    pinning.pin(frame, node, _OF_MATH.get(name, usual), number)
    kind = "int" if name in ("gcd", "lcm", "isqrt", "comb") else "float"
    return None if name.startswith("is") else _function_of(name, number, kind)


def _is_cast(frame: Frame, arguments: Arguments, node: ast.AST) -> bool:
    nodes = walk(frame.function.node) if frame.function else ()
    casts = [each for each in nodes if type(each) is ast.Attribute and each.attr == "astype"]
    return "dtype" in arguments.keywords or any(each.value is node for each in casts)


@MODEL.on_any(lambda name: name.startswith("numpy.") and "()" not in name)
def _numpy(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    given = Seq("tuple", [*arguments.positional, *arguments.keywords.values()])
    if frame.state.compilation.varying is None or not measures.unfollowed_in(given):
        return None
    name = callee.name.rpartition(".")[2]
    is_on_objects = name in _NUMPY_ON_OBJECTS and not _is_cast(frame, arguments, node)
    kind = "numpy-rounding" if name in _ROUNDING else "numpy-objects" if is_on_objects else "numpy"
    pinning.pin(frame, node, "array" if name in _NUMPY_FACTORIES else kind, given)
    # Without Dynamo, numpy hands back a number, which is followed to what else is done with it.
    number = measures.varying_in(given)
    is_of_numbers = name == "prod" or all(map(sizing.is_number, arguments.positional))
    if number and is_of_numbers and name in _NUMPY_ON_NUMBERS and frame.tracer in WITHOUT_DYNAMO:
        return _function_of(name, number, "int" if name == "prod" else "float")
    return None
