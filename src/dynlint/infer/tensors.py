"""The results of torch functions and tensor methods, from the table of return kinds."""

from __future__ import annotations

import ast

from dynlint.infer import arrays, calls, containers, library, operators
from dynlint.infer.domain.lattice import as_scalar, join_all
from dynlint.infer.domain.values import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    TRUE,
    UNKNOWN,
    UNKNOWN_COMPARISON,
    Arguments,
    Const,
    External,
    Method,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.torchdb.tables import kinds, names, return_kinds

_PYTHON_RESULTS: dict[str, Value] = {
    "py-bool": BOOL,
    "py-int": INT,
    "py-float": FLOAT,
    "none": NONE,
    "other": UNKNOWN,
}
_FROM_DATA = frozenset({"tensor", "as_tensor", "asarray", "new_tensor", "scalar_tensor"})
_FROM_SHAPE = frozenset(
    {"zeros", "ones", "empty", "rand", "randn", "full", "new_zeros", "new_ones"}
)
_PAIR_WITH_DIM = frozenset({"max", "min", "median", "nanmedian"})


def shape_of(frame: Frame, tensor: Tensor, node: ast.AST) -> Seq:
    size = Scalar("int", Trait.SIZE, frame.origin(node))
    if tensor.traits & Trait.RAGGED:
        return Seq("shape", [ragged_size(tensor)], size)
    return Seq("shape", (), size)


def ragged_size(tensor: Tensor) -> Scalar:
    return Scalar("int", Trait.READ | Trait.RAGGED, tensor.origin)


def attribute(frame: Frame, tensor: Tensor, name: str, node: ast.AST) -> Value:
    if name == "shape":
        return shape_of(frame, tensor, node)
    if name == "dtype" and tensor.dtype:
        return External(f"torch.{tensor.dtype}")
    if name == "device":
        return External("torch.device()")
    if name == "grad_fn" and not tensor.traits & (Trait.STATE | Trait.INPUT | Trait.GUESSED):
        library.note(frame, "Tensor.grad_fn", Arguments(), node, tensor)
    if name == "grad":
        return join_all([Tensor(frame.origin(node), "float"), NONE])
    if name == "size" and tensor.traits & Trait.NUMPY:
        return INT
    kind = return_kinds().get(f"Tensor.attributes.{name}")
    if kind is None:
        return Method(tensor, name)
    return result_of(frame, kind, name, tensor, Arguments(), node)


def call_method(
    frame: Frame, tensor: Tensor, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    is_array = tensor.traits & Trait.NUMPY and name not in ("item", "tolist")
    library.note(frame, f"{'ndarray' if is_array else 'Tensor'}.{name}", arguments, node, tensor)
    if name in ("item", "tolist"):
        return _read_out(frame, tensor, name, node)
    if name == "numpy":
        return Tensor(frame.origin(node), tensor.dtype, tensor.rank, Trait.NUMPY)
    if name == "size":
        shape, place = shape_of(frame, tensor, node), arguments.get(0, "dim")
        if place is None:
            return shape
        return containers.item_at(shape, 0 if constant(place) == 0 else -1)
    if name == "register_hook":
        if tensor.traits & (Trait.STATE | Trait.INPUT | Trait.GUESSED):
            return External("Parameter.register_hook()", frame.origin(node))
        if frame.tracer == "dynamo":
            _trace_hook(frame, arguments.first, node)
        return External("Tensor.register_hook()", frame.origin(node))
    kind = return_kinds().get(f"Tensor.{name}")
    if tensor.traits & Trait.NUMPY:
        return arrays.method_result(frame, tensor, name, kind, arguments, node)
    return result_of(frame, kind, name, tensor, arguments, node) if kind else UNKNOWN


def _trace_hook(frame: Frame, hook: Value, node: ast.AST) -> None:
    """Dynamo traces the hook of an intermediate tensor into the backward graph."""
    gradient = Arguments([Tensor(frame.origin(node), "float")])
    calls.call_without_effects(frame, hook, gradient, node, "tensor-hook-effect")


def _read_out(frame: Frame, tensor: Tensor, method: str, node: ast.AST) -> Value:
    number = read_number(frame, tensor, tensor.dtype, node)
    if method == "item" or tensor.rank == 0:
        return number
    if tensor.rank is None:  # numbers or lists of them
        number = Scalar("", number.traits, number.origin)
    return Seq("list", (), number if tensor.rank in (1, None) else Seq("list", (), number))


def read_number(frame: Frame, tensor: Tensor, kind: str, node: ast.AST) -> Scalar:
    is_known = not frame.recording or tensor.traits & (Trait.CONSTANT | Trait.SIZE)
    return Scalar(kind, 0 if is_known else Trait.READ, frame.origin(node))


def call_function(frame: Frame, name: str, arguments: Arguments, node: ast.AST) -> Value:
    given = arguments.get(0, "input") or UNKNOWN
    short = name.rpartition(".")[2]
    subject = next(filter(None, map(tensor_in, held_by(given))), None)
    if subject is None and UNKNOWN_COMPARISON in held_by(given) and short not in _FROM_DATA:
        subject = Tensor(frame.origin(node), "bool")
    kind = return_kinds()[name]
    if short in _FROM_DATA and not tensor_in(given):
        return _from_data(frame, given, arguments, node)
    if short == "from_numpy" or (subject and short == "as_tensor"):
        kind = "same"
    if short == "where" and len(arguments.positional) + len(arguments.keywords) == 1:
        return _indices(frame, node, as_tuple=True)
    numbers = [as_scalar(value) for value in arguments.positional]
    if kind in ("promote", "float") and short in names("arithmetic") and numbers and all(numbers):
        return Tensor(frame.origin(node), "", 0, Trait.CONSTANT)
    if short in names("arithmetic") and not subject and as_scalar(given):
        return (
            UNKNOWN if not any(map(tensor_in, arguments.positional)) else Tensor(frame.origin(node))
        )
    if arguments.positional and (subject or kind not in ("int", "float", "tensor")):
        if kind == "promote" and not tensor_in(given):
            return result_of(frame, kind, short, None, arguments, node)
        arguments = arguments.without_first()
    return result_of(frame, kind, short, subject, arguments, node)


def _from_data(frame: Frame, data: Value, arguments: Arguments, node: ast.AST) -> Tensor:
    rank, leaves = 0, [data]
    while leaves and all(type(leaf) is Seq for leaf in leaves):
        rank += 1
        leaves = [inner for leaf in leaves for inner in held_by(leaf)]
    scalars = [as_scalar(leaf) for leaf in leaves]
    dtype = explicit_dtype(arguments) or operators.promoted(leaves)
    if not all(scalars):
        return Tensor(frame.origin(node), dtype)
    is_single = rank == 0 or (type(data) is Seq and data.weight == rank + 1 and not data.rest)
    varies = any(scalar and scalar.traits & (Trait.READ | Trait.RANDOM) for scalar in scalars)
    traits = Trait.CONSTANT if is_single and not varies else 0
    return Tensor(frame.origin(node), dtype, rank, traits)


def explicit_dtype(arguments: Arguments, *others: Value) -> str:
    for value in (arguments.keywords.get("dtype"), *others):
        if type(value) is External and value.name in kinds("dtypes"):
            return kinds("dtypes")[value.name]
    return ""


def _indices(frame: Frame, node: ast.AST, as_tuple: bool) -> Value:
    found = Tensor(frame.origin(node), "int", 1 if as_tuple else 2, Trait.RAGGED)
    return Seq("tuple", (), found) if as_tuple else found


def result_of(
    frame: Frame,
    kind: str,
    name: str,
    subject: Tensor | None,
    arguments: Arguments,
    node: ast.AST,
) -> Value:
    """`arguments` are those after `subject`, the tensor that is operated on."""
    origin = frame.origin(node)
    if kind in _PYTHON_RESULTS:
        return _PYTHON_RESULTS[kind]
    if kind == "size":
        is_ragged = subject and subject.traits & Trait.RAGGED
        return ragged_size(subject) if subject and is_ragged else Scalar("int", Trait.SIZE, origin)
    if name == "nonzero":
        return _indices(frame, node, arguments.keywords.get("as_tuple") is TRUE)
    dtype = _dtype(kind, name, subject, arguments)
    has_dim = (
        bool(arguments.positional) or "dim" in arguments.keywords or "axis" in arguments.keywords
    )
    if kind == "promote" or (name in _PAIR_WITH_DIM and tensor_in(arguments.first)):
        operands = [subject, *arguments.positional] if subject else arguments.positional
        made = operators.elementwise(frame, node, operands, dtype)
        return made if subject else Tensor(origin, dtype)
    made = Tensor(origin, dtype, _rank(name, subject, arguments, has_dim), _traits(name, subject))
    if name == "repeat_interleave" and tensor_in(arguments.get(0, "repeats")):
        made.traits |= 0 if "output_size" in arguments.keywords else Trait.RAGGED
    if kind == "pair" or (name in _PAIR_WITH_DIM and has_dim):
        if name in _PAIR_WITH_DIM and type(arguments.first) is not Const and not arguments.keywords:
            return made if as_scalar(arguments.first) is None else _pair(made)
        return _pair(made)
    if name.startswith("unique") and any(key.startswith("return_") for key in arguments.keywords):
        return Seq("tuple", [made], Tensor(origin, "int", 1, Trait.RAGGED))
    if kind in ("tensors", "tuple"):
        made.rank = subject.rank - 1 if name == "unbind" and subject and subject.rank else None
        return Seq("tuple", (), made)
    return made


def _pair(values: Tensor) -> Seq:
    return Seq("named:values indices", [values, Tensor(values.origin, "int", values.rank)])


def _dtype(kind: str, name: str, subject: Tensor | None, arguments: Arguments) -> str:
    own = subject.dtype if subject else ""
    if name in ("to", "type", "type_as"):
        first = arguments.first
        other = tensor_in(first)
        named = explicit_dtype(arguments, *arguments.positional)
        return named or (other.dtype if other else "" if _may_be_a_dtype(arguments) else own)
    if "dtype" in arguments.keywords:
        return explicit_dtype(arguments)
    if name == "where":
        return operators.promoted(arguments.positional[-2:])
    if name == "full":
        return operators.dtype_of(arguments.get(1, "fill_value") or UNKNOWN)
    if name == "arange":
        return "float" if operators.promoted(arguments.positional) == "float" else "int"
    if kind in ("bool", "int", "float"):
        return kind
    if kind == "promote":
        return operators.promoted([subject or UNKNOWN, *arguments.positional])
    if kind == "count":
        return "int" if own == "bool" else own
    return "" if kind in ("tensor", "tuple") else own


def _may_be_a_dtype(arguments: Arguments) -> bool:
    first = arguments.positional[0] if arguments.positional else None
    is_device = first is None or as_scalar(first) or getattr(first, "name", "") == "torch.device()"
    return "dtype" in arguments.keywords or len(arguments.positional) > 1 or not is_device


def _rank(name: str, subject: Tensor | None, arguments: Arguments, has_dim: bool) -> int | None:
    rank = subject.rank if subject else None
    if name in names("reductions"):
        if "keepdim" in arguments.keywords or len(arguments.positional) > 1:
            return None
        if not has_dim:
            return 0
        return rank - 1 if rank and type(arguments.get(0, "dim")) is Const else None
    if name in names("vectors"):
        return None if name in ("flatten", "unique") and has_dim else 1
    if name in _FROM_SHAPE or name in ("randint", "view", "reshape"):
        sizes = arguments.keywords.get("size") or arguments.first
        if name == "randint" and arguments.positional:
            sizes = arguments.keywords.get("size") or arguments.positional[-1]
        if type(sizes) is Seq:
            return None if sizes.rest else len(sizes.items)
        known = not arguments.more and all(as_scalar(size) for size in arguments.positional)
        return len(arguments.positional) if known and arguments.positional else None
    return rank if name in names("keeps-rank") else None


def _traits(name: str, subject: Tensor | None) -> int:
    inherited = subject.traits if subject else 0
    traits = Trait.RAGGED if name in names("ragged") else 0
    if name in names("sparse-makers"):
        traits |= Trait.SPARSE
    if name not in names("forgets-size"):
        traits |= inherited & Trait.RAGGED
    if name in names("keeps-rank"):
        traits |= inherited & (Trait.CONSTANT | Trait.SPARSE)
    if name in names("tensor-results"):
        traits |= inherited & Trait.GUESSED
    return traits
