"""numpy. Dynamo traces arrays as tensors, so they are tensors with a trait."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.summary import WITH_DYNAMO, WITHOUT_DYNAMO
from dynlint.infer.domain.values import (
    UNMODELLED,
    Arguments,
    External,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    held_by,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel, check_traceable, note
from dynlint.infer.models.torch import arithmetic, results
from dynlint.torchdb.calls import makers
from dynlint.torchdb.tables import names, return_kinds

MODEL = LibraryModel()
_TUPLES = frozenset({"meshgrid", "nonzero", "split", "array_split", "unravel_index"})
_GENERATORS = ("numpy.random.default_rng().", "numpy.random.RandomState().")
_DRAWS_ONE_FLOAT = (".random", ".rand", ".randn", ".normal", ".uniform", ".standard_normal")
_ON_ARRAYS = ("cv2.", "scipy.ndimage.", "scipy.signal.", "skimage.")
AS_FOR_TENSORS = ("item", "tolist", "numpy", "size")


@MODEL.on_any(lambda name: name.startswith("numpy.") and "()" not in name and name not in makers())
def call_function(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name = callee.name
    short = name.rpartition(".")[2]
    if short in names("numpy-not-arrays"):
        return UNMODELLED
    given = [*arguments.positional, *arguments.keywords.values()]
    inputs = [inner for value in given for inner in held_by(value)]
    traits, rank = Trait.NUMPY, None
    if any(scalar_with(value, Trait.SIZE) or _has(value, Trait.SIZE) for value in inputs):
        traits |= Trait.SIZE
    if short in ("squeeze", "ravel", "sort") and _has(arguments.first, Trait.RAGGED):
        traits |= Trait.RAGGED
    if short in names("numpy-elementwise"):
        if not any(type(value) is Seq or _has_many(value) for value in given):
            # An unknown operand of `np.ceil` or `np.sqrt` in model code is a setting.
            traits, rank = traits | Trait.CONSTANT, 0
    elif short in names("reductions") and len(given) == 1:
        rank = 0
    elif name.startswith("numpy.random.") and all(map(as_scalar, given)) and len(given) < 3:
        rank = 0 if short not in ("rand", "randn", "permutation") or not given else None
    finds_places = short == "where" and len(given) == 1
    if frame.tracer in WITH_DYNAMO and (finds_places or short in names("numpy-ragged")):
        traits |= Trait.RAGGED
    dtype = _dtype(short, arguments, inputs)
    if short == "arange":
        rank, dtype = 1, dtype or arithmetic.promoted(inputs)
    made = Tensor(frame.origin(node), dtype, rank, traits)
    is_tuple = short in _TUPLES or finds_places
    returns_more = any(key.startswith("return_") for key in arguments.keywords)
    return Seq("tuple", (), made) if is_tuple or returns_more else made


@MODEL.on_any(lambda name: name.startswith(_ON_ARRAYS) and "()" not in name)
def _array_library(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value | None:
    """Without Dynamo, what they make of an array is real data too."""
    if frame.tracer in WITHOUT_DYNAMO and _has(given.first, Trait.NUMPY):
        return Tensor(frame.origin(node), traits=Trait.NUMPY | Trait.GUESSED)
    return None


@MODEL.on_any(lambda name: name.startswith(_GENERATORS) and not name.endswith("()"))
def _draw(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value | None:
    """Strict export ends at the draw, so what is done with it there is no further fault."""
    if frame.tracer == "strict-export":
        return Tensor(frame.origin(node), traits=Trait.NUMPY | Trait.GUESSED | Trait.CONSTANT)
    if callee.name.endswith(_DRAWS_ONE_FLOAT) and not (given.positional or given.keywords):
        return Scalar("float")
    is_real = frame.tracer in WITHOUT_DYNAMO
    return Tensor(frame.origin(node), traits=Trait.NUMPY | Trait.GUESSED) if is_real else None


def _has(value: Value, trait: int) -> bool:
    tensor = tensor_in(value)
    return tensor is not None and bool(tensor.traits & trait)


def _has_many(value: Value) -> bool:
    return tensor_in(value) is not None and not _has(value, Trait.CONSTANT)


def _dtype(name: str, arguments: Arguments, inputs: list[Value]) -> str:
    if "dtype" in arguments.keywords:
        return results.explicit_dtype(arguments)
    if name in names("numpy-int"):
        return "int"
    if name in names("numpy-float"):
        return "float"
    if name in names("numpy-bool"):
        return "bool"
    return arithmetic.promoted(inputs) if name in ("array", "asarray", "prod") else ""


def call_method(
    frame: Frame, array: Tensor, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    note(frame, f"ndarray.{name}", arguments, node, array)
    check_traceable(frame, f"ndarray.{name}", node)
    kind = return_kinds().get(f"Tensor.{name}")
    if name in ("astype", "copy"):
        dtype = results.explicit_dtype(arguments, arguments.first) if name == "astype" else None
        return Tensor(frame.origin(node), dtype or "", array.rank, array.traits)
    made = results.result_of(frame, kind, name, array, arguments, node) if kind else UNMODELLED
    if type(made) is Seq:
        return Tensor(frame.origin(node), array.dtype, None, Trait.NUMPY)
    return made.with_traits(made.traits | Trait.NUMPY) if type(made) is Tensor else made
