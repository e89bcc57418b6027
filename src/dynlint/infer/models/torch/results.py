"""What torch's functions and methods return, from the table of return kinds."""

from __future__ import annotations

import ast

from dynlint.infer.domain import measures
from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITHOUT_DYNAMO
from dynlint.infer.domain.values import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    TRUE,
    UNMODELLED,
    Arguments,
    Const,
    External,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    held_by,
    name_of,
    options_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch import arithmetic
from dynlint.torchdb.tables import kinds, names

_PYTHON_RESULTS: dict[str, Value] = {
    "py-bool": BOOL,
    "py-int": INT,
    "py-float": FLOAT,
    "none": NONE,
}
_FROM_SHAPE = frozenset(
    {"zeros", "ones", "empty", "rand", "randn", "full", "new_zeros", "new_ones"}
)
_PAIR_WITH_DIM = frozenset({"max", "min", "median", "nanmedian"})


def shape_of(frame: Frame, tensor: Tensor, node: ast.AST) -> Seq:
    size = Scalar("int", Trait.SIZE, frame.origin(node))
    if tensor.shape and not tensor.traits & Trait.UNBACKED:
        return measures.sequence_for(tensor.shape, frame.origin(node))
    if tensor.rank is not None:
        sizes = [unbacked_size(tensor)] * bool(tensor.traits & Trait.UNBACKED) + [
            size
        ] * tensor.rank
        return frame.sequence("shape", sizes[: tensor.rank])
    if tensor.traits & Trait.UNBACKED:
        return Seq("shape", [unbacked_size(tensor)], size)
    return Seq("shape", (), size)


def unbacked_size(tensor: Tensor) -> Scalar:
    return Scalar("int", Trait.READ | Trait.UNBACKED, tensor.origin)


def read_number(frame: Frame, tensor: Tensor, kind: str, node: ast.AST) -> Scalar:
    is_known = not frame.is_traced or tensor.traits & (Trait.CONSTANT | Trait.SIZE)
    is_known = is_known or (tensor.traits & Trait.NUMPY and frame.tracer in WITHOUT_DYNAMO)
    return Scalar(kind, 0 if is_known else Trait.READ, frame.origin(node))


def explicit_dtype(arguments: Arguments, *others: Value) -> str:
    for value in (arguments.keywords.get("dtype"), *others):
        if type(value) is External and value.name in kinds("dtypes"):
            return kinds("dtypes")[value.name]
    return ""


def indices(frame: Frame, node: ast.AST, as_tuple: bool) -> Value:
    found = Tensor(frame.origin(node), "int", 1 if as_tuple else 2, Trait.UNBACKED)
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
    if kind == "other":  # whatever it is, it is no tensor
        return frame.unknown(Why.PLAIN, node, name)
    if kind in _PYTHON_RESULTS:
        return _PYTHON_RESULTS[kind]
    if name == "stride" and not (arguments.positional or arguments.keywords):
        return Seq("tuple", (), INT)
    if kind == "size":
        is_unbacked = subject and subject.traits & Trait.UNBACKED
        return (
            unbacked_size(subject) if subject and is_unbacked else Scalar("int", Trait.SIZE, origin)
        )
    if name == "nonzero":
        return indices(frame, node, arguments.keywords.get("as_tuple") is TRUE)
    dtype = _dtype(kind, name, subject, arguments)
    has_dim = (
        bool(arguments.positional) or "dim" in arguments.keywords or "axis" in arguments.keywords
    )
    if kind == "promote" or (name in _PAIR_WITH_DIM and tensor_in(arguments.first)):
        operands = [subject, *arguments.positional] if subject else arguments.positional
        made = arithmetic.elementwise(frame, node, operands, dtype)
        return made if subject else Tensor(origin, dtype)
    made = Tensor(origin, dtype, _rank(name, subject, arguments, has_dim), _traits(name, subject))
    if name in _FROM_SHAPE and scalar_with((held_by(arguments.first) or [NONE])[0], Trait.UNBACKED):
        made.traits |= Trait.UNBACKED
    if name == "repeat_interleave" and tensor_in(arguments.get(0, "repeats")):
        made.traits |= 0 if "output_size" in arguments.keywords else Trait.UNBACKED
    if kind == "pair" or (name in _PAIR_WITH_DIM and has_dim):
        if name in _PAIR_WITH_DIM and type(arguments.first) is not Const and not arguments.keywords:
            return made if as_scalar(arguments.first) is None else _pair(made)
        return _pair(made)
    if name.startswith("unique") and any(key.startswith("return_") for key in arguments.keywords):
        return Seq("tuple", [made], Tensor(origin, "int", 1, Trait.UNBACKED))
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
        return arithmetic.promoted(arguments.positional[-2:])
    if name == "full":
        return arithmetic.dtype_of(arguments.get(1, "fill_value") or UNMODELLED)
    if name == "arange":
        return "float" if arithmetic.promoted(arguments.positional) == "float" else "int"
    if kind in ("bool", "int", "float"):
        return kind
    if kind == "promote":
        return arithmetic.promoted([subject or UNMODELLED, *arguments.positional])
    if kind == "count":
        return "int" if own == "bool" else own
    return "" if kind in ("tensor", "tuple") else own


def _may_be_a_dtype(arguments: Arguments) -> bool:
    first = arguments.positional[0] if arguments.positional else None
    named = [name_of(option) for option in options_of(first)] if first else []
    is_device = first is None or as_scalar(first) or "torch.device()" in named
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
    if name in names("compares") and rank is not None:
        other = arguments.get(0, "other")
        theirs = other.rank if type(other) is Tensor else 0 if other and as_scalar(other) else None
        return None if theirs is None else max(rank, theirs)
    return rank if name in names("keeps-rank") or name.endswith("_like") else None


def _traits(name: str, subject: Tensor | None) -> int:
    inherited = subject.traits if subject else 0
    traits = Trait.UNBACKED if name in names("ragged") else 0
    if name in names("sparse-makers"):
        traits |= Trait.SPARSE
    if name not in names("forgets-size"):
        traits |= inherited & Trait.UNBACKED
    if name in names("keeps-rank"):
        traits |= inherited & (Trait.CONSTANT | Trait.SPARSE)
    if name in names("tensor-results"):
        traits |= inherited & Trait.GUESSED
    return traits
