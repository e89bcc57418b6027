"""torch's functions on tensors, and those of libraries that the table of returns lists too."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Branch
from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    UNMODELLED,
    Arguments,
    Const,
    External,
    Partial,
    Scalar,
    Seq,
    Switch,
    Tensor,
    Trait,
    Unknown,
    Value,
    has_role,
    held_by,
    tensor_in,
)
from dynlint.infer.eval.expressions import operators
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch import arithmetic, results
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.shapes import uses
from dynlint.torchdb.tables import names, return_kinds

MODEL = LibraryModel()
_FROM_DATA = frozenset({"tensor", "as_tensor", "asarray", "new_tensor", "scalar_tensor"})
_MAX_RANK = 16
_TUPLE_LENGTHS = {"_single": 1, "_pair": 2, "_triple": 3, "_quadruple": 4}


def is_layer(name: str) -> bool:
    namespace, _, short = name.rpartition(".")
    return namespace in ("torch.nn", "einops.layers.torch") and short[:1].isupper()


@MODEL.on_any(lambda name: name in names("false-by-default"))
def _switched_off(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    if settings.is_alone(frame) and ".distributed." in callee.name:
        return FALSE
    return Scalar("bool", switch=Switch(callee.name.rpartition(".")[2], False))


@MODEL.on_any(lambda name: return_kinds().get(name, "other") != "other" and not is_layer(name))
def call_function(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name = callee.name
    given = arguments.get(0, "input") or UNMODELLED
    short = name.rpartition(".")[2]
    subject = next(filter(None, map(tensor_in, held_by(given))), None)
    if (
        subject is None
        and short not in _FROM_DATA
        and any(has_role(each, "comparison") for each in held_by(given))
    ):
        subject = Tensor(frame.origin(node), "bool")
    kind = return_kinds()[name]
    if short in _FROM_DATA and not tensor_in(given):
        return _from_data(frame, given, arguments, node)
    if short == "from_numpy" or (subject and short == "as_tensor"):
        kind = "same"
    if short == "where" and len(arguments.positional) + len(arguments.keywords) == 1:
        return results.indices(frame, node, as_tuple=True)
    numbers = [as_scalar(value) for value in arguments.positional]
    if kind in ("promote", "float") and short in names("arithmetic") and numbers and all(numbers):
        return Tensor(frame.origin(node), "", 0, Trait.CONSTANT)
    if short in names("arithmetic") and not subject and as_scalar(given):
        return (
            UNMODELLED
            if not any(map(tensor_in, arguments.positional))
            else Tensor(frame.origin(node))
        )
    if arguments.positional and (subject or kind not in ("int", "float", "tensor")):
        if kind == "promote" and not tensor_in(given):
            return results.result_of(frame, kind, short, None, arguments, node)
        arguments = arguments.without_first()
    return results.result_of(frame, kind, short, subject, arguments, node)


def _from_data(frame: Frame, data: Value, arguments: Arguments, node: ast.AST) -> Tensor:
    rank, leaves, is_open = 0, [data], False
    while leaves and rank < _MAX_RANK and all(type(leaf) is Seq for leaf in leaves):
        rank += 1
        is_open |= any(type(leaf) is Seq and leaf.rest is not None for leaf in leaves)
        leaves = [inner for leaf in leaves for inner in held_by(leaf)]
    scalars = [as_scalar(leaf) for leaf in leaves]
    dtype = results.explicit_dtype(arguments) or arithmetic.promoted(leaves)
    if not all(scalars):
        return Tensor(frame.origin(node), dtype)
    is_single = rank == 0 or (type(data) is Seq and len(leaves) == 1 and not is_open)
    varies = any(scalar and scalar.traits & (Trait.READ | Trait.RANDOM) for scalar in scalars)
    traits = Trait.CONSTANT if is_single and not varies else 0
    return Tensor(frame.origin(node), dtype, rank, traits)


@MODEL.on("torch.nn.Parameter")
def _parameter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _as_state(frame, arguments, node, Trait.PARAMETER)


@MODEL.on("torch.nn.Buffer")
def _buffer(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _as_state(frame, arguments, node, Trait.BUFFER)


def _as_state(frame: Frame, arguments: Arguments, node: ast.AST, trait: int) -> Tensor:
    data = tensor_in(arguments.get(0, "data")) or Tensor(None)
    traits = trait | data.traits & Trait.SPARSE
    return Tensor(frame.origin(node), data.dtype, data.rank, traits, data.shape, kind=data.kind)


@MODEL.on("einops.pack")
def _pack(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    shape = Seq("shape", (), Scalar("int", Trait.SIZE, frame.origin(node)))
    packed = iteration.elements(frame, arguments.first, node)
    shapes = frame.sequence("list", [shape] * len(packed.items), packed.rest and shape)
    return Seq("tuple", [Tensor(frame.origin(node)), shapes])


@MODEL.on("einops.unpack")
def _unpack(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    shapes, part = iteration.elements(frame, arguments.at(1), node), Tensor(frame.origin(node))
    return frame.sequence("list", [part] * len(shapes.items), shapes.rest and part)


@MODEL.on("torch._assert")
def _assert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if isinstance(node, ast.Call) and node.args and (tensor := tensor_in(arguments.first)):
        frame.emit(Branch(node.args[0], "assert-function", node.args[0], tensor))
    return NONE


@MODEL.on("torch._check", "torch._check_is_size")
def _check(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """What is stated about a captured number may well decide the branches that follow."""
    for part in ast.walk(node):
        number = frame.value_of(part)
        if type(part) is ast.Name and type(number) is Scalar and number.traits & Trait.READ:
            frame.set(part.id, Scalar(number.type))
    return NONE


@MODEL.on_any(lambda name: name.startswith("torch.distributions."))
def _distribution(
    frame: Frame, callee: External, arguments: Arguments, node: ast.AST
) -> Value | None:
    short = callee.name.rpartition(".")[2]
    uses.by_distribution(frame, callee, arguments, node)
    if short in names("distribution-tensors"):
        return Tensor(frame.origin(node))
    if not short[:1].isupper():
        return None
    if frame.is_traced:
        support.check_making(frame, callee.name, node)
    return External(f"{callee.name}()", frame.origin(node))


@MODEL.on("torch.finfo", "torch.iinfo")
def _limits(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return External("torch.finfo()")


@MODEL.on("torch.nn.modules.utils._ntuple")
def _tuple_maker(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(External("torch.nn.modules.utils._ntuple()"), Arguments([arguments.first]))


@MODEL.on("torch.nn.modules.utils._ntuple()")
def _as_tuple(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    count, value = arguments.first, arguments.at(1)
    if type(value) is Seq or type(value) is Unknown:
        return value
    return operators.binary(frame, node, ast.Mult(), frame.sequence("tuple", [value]), count)


@MODEL.on_any(lambda name: name.removeprefix("torch.nn.modules.utils.") in _TUPLE_LENGTHS)
def _as_short_tuple(
    frame: Frame, callee: External, given: Arguments, node: ast.AST
) -> Value | None:
    count = Const(_TUPLE_LENGTHS[callee.name.rpartition(".")[2]])
    return _as_tuple(frame, given.after(count), node)


@MODEL.on("torch.Generator().manual_seed")
def _seeded(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return External("torch.Generator()", frame.origin(node))
