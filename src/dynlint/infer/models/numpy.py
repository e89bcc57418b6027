"""numpy. Dynamo traces arrays as tensors, so they are tensors with a trait."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO, WITHOUT_DYNAMO
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    held_by,
    name_of,
    reason_of,
    scalar_with,
    tensor_in,
)
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel, check_traceable, note
from dynlint.infer.models.torch import arithmetic, results
from dynlint.torchdb.calls import makers
from dynlint.torchdb.recorded.cells import Cell, numpy_parameters, outcomes_of
from dynlint.torchdb.tables import names, return_kinds

MODEL = LibraryModel()
_TUPLES = frozenset({"meshgrid", "nonzero", "split", "array_split", "unravel_index"})
_GENERATORS = ("numpy.random.default_rng().", "numpy.random.RandomState().")
_DRAWS_ONE_FLOAT = (".random", ".rand", ".randn", ".normal", ".uniform", ".standard_normal")
_ON_ARRAYS = ("cv2.", "scipy.ndimage.", "scipy.signal.", "skimage.")
_OF_OBJECTS = ("builtins.object", "builtins.str", "numpy.object_", "numpy.str_")
_USUAL_CODES = ("f", "d", "i", "u", "b", "complex", "<f", "<i")
_OWN_CLASSES = (
    "numpy.ma.",
    "numpy.rec.",
    "numpy.char.",
    "numpy.matrix",
    "numpy.asmatrix",
    "numpy.memmap",
)
_UNRECORDED = "array of a rare class or dtype"
OF_OBJECTS, REVERSED = "array of objects", "reversed array"
AS_FOR_TENSORS = ("item", "tolist", "numpy", "size")


@MODEL.on_any(
    lambda name: (
        name.startswith("numpy.") and "()" not in name and "__" not in name and name not in makers()
    )
)
def call_function(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name = callee.name
    short = name.rpartition(".")[2]
    if short in ("finfo", "iinfo", "dtype", "poly1d", "vectorize"):
        return support.opaque(frame, name, node)
    if short in names("numpy-not-arrays"):
        return UNMODELLED
    given = [*arguments.positional, *arguments.keywords.values()]
    inputs = [inner for value in given for inner in held_by(value)]
    traits, rank = Trait.NUMPY, None
    if any(scalar_with(value, Trait.SIZE) or _has(value, Trait.SIZE) for value in inputs):
        traits |= Trait.SIZE
    if short in ("squeeze", "ravel", "sort") and _has(arguments.first, Trait.UNBACKED):
        traits |= Trait.UNBACKED
    if short in names("numpy-elementwise"):
        if not any(type(value) is Seq or _has_many(value) for value in given):
            # An unknown operand of `np.ceil` or `np.sqrt` in model code is a setting.
            traits, rank = traits | Trait.CONSTANT, 0
    elif short in names("reductions") and len(given) == 1:
        rank = 0
    elif name.startswith("numpy.random.") and all(map(as_scalar, given)) and len(given) < 3:
        rank = 0 if short not in ("rand", "randn", "permutation") or not given else None
    finds_places = short == "where" and len(given) == 1
    if frame.tracer in WITH_DYNAMO and (finds_places or short in names("numpy-unbacked")):
        traits |= Trait.UNBACKED
    dtype = _dtype(short, arguments, inputs)
    if short == "arange":
        rank, dtype = 1, dtype or arithmetic.promoted(inputs)
    made = Tensor(frame.origin(node), dtype, rank, traits)
    if not frame.is_traced:
        made.kind = _kind(name, arguments)
    if short in ("array", "asarray") and type(arguments.first) is Seq:
        made.rank = 1 if all(map(as_scalar, held_by(arguments.first))) else None
    elif short in ("linspace", "logspace", "geomspace") and "retstep" not in arguments.keywords:
        made.rank = 1 if all(map(as_scalar, arguments.positional[:2])) else None
    is_tuple = short in _TUPLES or finds_places
    returns_more = any(key.startswith("return_") for key in arguments.keywords)
    return Seq("tuple", (), made) if is_tuple or returns_more else made


@MODEL.on_value("numpy.True_")
@MODEL.on_value("numpy.False_")
def _truth_value(frame: Frame, node: ast.AST) -> Value:
    return Tensor(None, "bool", 0, Trait.NUMPY)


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
    check_call(frame, f"ndarray.{name}", arguments, node)
    returns = return_kinds().get(f"Tensor.{name}")
    if name in ("astype", "copy"):
        dtype = results.explicit_dtype(arguments, arguments.first) if name == "astype" else None
        kind = _kind(name, Arguments([], {"dtype": arguments.first})) if name == "astype" else ""
        is_kept = name == "copy" and array.kind == OF_OBJECTS
        kind = "" if frame.is_traced else OF_OBJECTS if is_kept else kind
        return Tensor(frame.origin(node), dtype or "", array.rank, array.traits, kind=kind)
    made = (
        results.result_of(frame, returns, name, array, arguments, node) if returns else UNMODELLED
    )
    if type(made) is Seq:
        return Tensor(frame.origin(node), array.dtype, None, Trait.NUMPY)
    return made.with_traits(made.traits | Trait.NUMPY) if type(made) is Tensor else made


def _kind(function: str, given: Arguments) -> str:
    """The row in the table of operations, of an array that torch may be unable to share."""
    if function in ("numpy.flip", "numpy.fliplr", "numpy.flipud", "numpy.rot90"):
        return REVERSED
    dtype = given.keywords.get("dtype", NONE)
    is_data = function in ("numpy.array", "numpy.asarray") and dtype is NONE
    leaves = [leaf for row in held_by(given.first) for leaf in held_by(row)] if is_data else []
    has_text = any(isinstance(constant(each, 0), (str, bytes, type(None))) for each in leaves)
    if (
        has_text
        or name_of(dtype) in _OF_OBJECTS
        or str(constant(dtype)).startswith(("O", "object", "str", "date"))
    ):
        return OF_OBJECTS
    is_odd = type(dtype) is Seq or not str(constant(dtype, "") or "f").startswith(_USUAL_CODES)
    return _UNRECORDED if is_odd or function.startswith(_OWN_CLASSES) else ""


def item(array: Tensor, index: Value, made: Value) -> Value:
    """Of a subscript in uncompiled code."""
    slices = [each for each in held_by(index) if type(each) is Slice]
    if array.kind == OF_OBJECTS and not slices:
        return Unknown(Why.OPAQUE, array.origin, "numpy.ndarray")
    steps = [constant(each.bounds[2]) for each in slices]
    if type(made) is Tensor and slices:
        made.kind = (
            REVERSED if any(type(step) is int and step < 0 for step in steps) else array.kind
        )
    return made


def check_call(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """Torch's own numpy lacks many of numpy's options, so each argument needs a recorded cell."""
    cells = outcomes_of("numpy", name) if frame.tracer in WITH_DYNAMO else {}
    if not cells:
        return
    parameters = numpy_parameters(name)
    by_place = [(str(n), each.lstrip("*")) for n, each in enumerate(parameters)]
    is_starred = bool(parameters) and parameters[-1].startswith("*")
    arguments = [
        (
            *(by_place[n] if n < len(by_place) else by_place[-1] if is_starred else (str(n), "")),
            value,
        )
        for n, value in enumerate(given.positional)
    ]
    places = {parameter: place for place, parameter in by_place}
    arguments += [(places.get(key, ""), key, value) for key, value in given.keywords.items()]
    for place, parameter, value in arguments:
        if parameter == "dtype" and value is not NONE:
            _check_dtype(frame, value, node)
        is_word = isinstance(constant(value), (str, bool)) and parameter != "dtype"
        column = f"{parameter}={constant(value)}" if is_word else parameter
        if value is not NONE and (column in cells or place not in cells):
            support.check(frame, Cell("numpy", name, column), node)
        for each in held_by(value):
            if reason_of(each) not in (None, Why.PLAIN, Why.INPUT) or isinstance(
                each, (Instance, Dict, Function)
            ):
                frame.leave_gap(
                    node, "pass", each if type(each) is Unknown else frame.unknown(Why.FORM, node)
                )


def _check_dtype(frame: Frame, dtype: Value, node: ast.AST) -> None:
    column = repr(dtype.value) if type(dtype) is Const else name_of(dtype)
    support.check(frame, Cell("numpy", "dtype", column), node)


def attribute(frame: Frame, array: Tensor, name: str, node: ast.AST) -> Value | None:
    """Of the few that only arrays have."""
    if f".{name}" not in outcomes_of("forms", "array"):
        return None
    support.check_form(frame, "array", f".{name}", node, "get-attribute")
    return (
        Tensor(frame.origin(node), array.dtype, 1, Trait.NUMPY)
        if name == "flat"
        else Unknown(Why.PLAIN)
    )
