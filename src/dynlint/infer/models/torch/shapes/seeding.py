"""Says which axes of a root's inputs vary, from its site or from the settings."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dynlint.core.options import VaryingAxes
from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.pins import Varying
from dynlint.infer.domain.roots import Root, uncompiled
from dynlint.infer.domain.sizes import Atom, Axis, Dim, Shape
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    Arguments,
    Const,
    Dict,
    External,
    Function,
    Instance,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    constant,
    held_by,
    items_of,
    options_of,
    unknown_in,
)
from dynlint.infer.eval.objects import declarations, members, parameters
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.reads import stored_on
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.shapes import input_heuristics
from dynlint.semantic.syntax import last_word
from dynlint.torchdb.tables import kinds

MODEL = LibraryModel(concrete_only=True)
_LOWEST_RANK, _HIGHEST_RANK = 2, 5
_AXIS_OF_IMAGES = 3
"""Whoever names an axis this far along has very likely named the last."""
_MAX_NESTING = 3
_FREE = ("torch.export.Dim.AUTO", "torch.export.Dim.DYNAMIC")
_DEFERRING = (
    "prefer_deferred_runtime_asserts_over_guards",
    "allow_complex_guards_as_runtime_asserts",
)
_UNPLACED = ""
"""In place of an input's name, until a `Dim` or a mark reaches a root."""


class Input(NamedTuple):
    name: str
    value: Value
    function: Function | None = None
    parameter: ast.arg | None = None


def _range(frame: Frame, arguments: Arguments) -> Dim:
    """A size that varies within the `min` and `max` given."""
    low, high = (constant(arguments.keywords.get(name)) for name in ("min", "max"))
    frame.state.memo.variants[Axis] += 1
    axis = Axis(_UNPLACED, frame.state.memo.variants[Axis])
    is_int = [isinstance(each, int) for each in (low, high)]
    return sizes.varying(axis, low if is_int[0] else 2, high if is_int[1] else math.inf)


@dataclass
class _Declared:
    """What the program has said of the axes that its exports vary."""

    by_name: dict[object, Dim] = field(default_factory=dict)
    """The named `Dim`s. Two of one name are the same size."""
    misfits: dict[Dim, str] = field(default_factory=dict)
    """The sizes that the latest export's example doesn't suit, each with the kind of pin."""
    examples: dict[Dim, float] = field(default_factory=dict)
    """The value of each named `Dim` in that example."""
    needs_whole_ranges: bool = False
    """The latest export is refused if a guard narrows the range of a named `Dim`."""
    is_draft: bool = False

    def root_of(self, dim: Dim) -> Dim | None:
        """The named `Dim` that `dim` is, or is a multiple of."""
        axes = sizes.axes_of(dim)
        return next((each for each in self.by_name.values() if sizes.axes_of(each) == axes), None)


@MODEL.on(*_FREE)
def _free_dim(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return measures.number_for(_range(frame, arguments), frame.origin(node))


@MODEL.on("torch.export.Dim", "torch.export.dynamic_shapes.Dim")
def _dim(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It is a size, so that `4 * dim + 1` is one too."""
    size = _range(frame, arguments)
    limits = [arguments.keywords.get(each, NONE) for each in ("min", "max")]
    if all(type(each) is Const for each in limits) and not arguments.open:
        name = constant(arguments.get(0, "name")) or object()
        size = frame.state.of(_Declared).by_name.setdefault((name, sizes.bounds(size)), size)
    return measures.number_for(size, frame.origin(node))


@MODEL.on("torch.export.dims")
def _dims(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    each_alone = [Arguments([name], arguments.keywords) for name in arguments.positional]
    return frame.sequence("tuple", [_dim(frame, each, node) for each in each_alone])


MarkKind = Literal["static", "maybe", "dynamic", "bounded"]
"""It is an error to pin a "dynamic" axis, or to branch within a "bounded" one's range."""
STRICT = ("dynamic", "bounded")
_MARKS: dict[str, MarkKind] = {
    "torch._dynamo.mark_static": "static",
    "torch._dynamo.maybe_mark_dynamic": "maybe",
    "torch._dynamo.mark_dynamic": "dynamic",
}


class Mark(NamedTuple):
    size: Dim
    kind: MarkKind


@dataclass
class Marks:
    by_tensor: dict[Value, dict[int, Mark]] = field(default_factory=dict)


@MODEL.on_any(lambda name: name in _MARKS)
def _mark(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    tensor, index = arguments.at(0, "t"), arguments.get(1, "index")
    kind = "bounded" if {"min", "max"} & arguments.keywords.keys() else _MARKS[callee.name]
    every = range(tensor.rank or 0) if type(tensor) is Tensor else ()
    places = [constant(each) for each in held_by(index)] if index else [*every]
    if type(tensor) is Tensor and all(type(place) is int for place in places):
        marks = frame.state.of(Marks).by_tensor.setdefault(tensor, {})
        for place in places:
            place += (tensor.rank or 0) if place < 0 else 0
            marks[place] = Mark(_range(frame, arguments), kind)
    return NONE


def with_marks(frame: Frame, arguments: Arguments) -> Arguments:
    """Makes symbols of the marked axes whose own sizes aren't known."""
    marks = frame.state.of(Marks).by_tensor

    def marked(tensor: Tensor, name: str) -> Value:
        strict = {n: mark.size for n, mark in marks.get(tensor, {}).items() if mark.kind in STRICT}
        return _with_axes(tensor, strict) if strict and not _is_known(tensor) else tensor

    values = [*arguments.positional, *arguments.keywords.values()]
    is_marked = marks and any(each in marks and not _is_known(each) for each in _tensors_in(values))
    return (
        rebuilt(arguments, [_each_tensor(v, "", marked) for v in values])
        if is_marked
        else arguments
    )


def _is_known(tensor: Tensor) -> bool:
    shape = tensor.shape
    return shape is not None and not shape.ways and all(type(dim) is int for dim in shape.dims)


def are_known(arguments: Arguments) -> bool:
    """Whether the size of every tensor that is passed is."""
    values = [*arguments.positional, *arguments.keywords.values()]
    tensors = list(_tensors_in(values))
    is_open = arguments.more or any(unknown_in(each) for value in values for each in held_by(value))
    return bool(tensors) and not is_open and all(map(_is_known, tensors))


def with_unknown_axes_varying(tensor: Tensor, name: str) -> Tensor:
    dims = tensor.shape.dims if tensor.shape and not tensor.shape.ways else None
    if dims is not None or tensor.rank is not None:
        places = range(len(dims) if dims is not None else tensor.rank or 0)
        free = [n for n in places if dims is None or type(dims[n]) is not int]
        return _with_axes(tensor, {n: sizes.varying(Axis(name, n)) for n in free})
    axes = tuple(sizes.varying(Axis(name, n)) for n in range(_HIGHEST_RANK))
    ranks = range(_LOWEST_RANK, _HIGHEST_RANK + 1)
    return tensor.with_shape(sizes.of_ways(tuple((rank, axes[:rank]) for rank in ranks)))


def _with_axes(tensor: Tensor, axes: Mapping[int, Dim]) -> Tensor:
    def placed(dims: sizes.Dims) -> sizes.Dims:
        return tuple(axes.get(n, axes.get(n - len(dims), dim)) for n, dim in enumerate(dims))

    if tensor.shape:
        return tensor.with_shape(tensor.shape.mapped(placed))
    others = tuple(sizes.fixed() for _ in range(max(_HIGHEST_RANK, *map(abs, axes), 0) + 1))
    if tensor.rank is not None:
        return tensor.with_shape(Shape(placed(others[: tensor.rank])))
    lowest = max([_LOWEST_RANK, *(n + 1 if n >= 0 else -n for n in axes)])
    ranks = range(lowest, max(lowest, _HIGHEST_RANK) + 1)
    ways = tuple((rank, placed(others[:rank])) for rank in ranks)
    return tensor.with_shape(sizes.of_ways(ways, max(axes, default=0) >= _AXIS_OF_IMAGES))


def function_of(frame: Frame, target: Value) -> tuple[Function | None, int]:
    """What takes the root's arguments, and how many it has been given already."""
    given = 0
    if type(target) is Instance and target.external in kinds("model-wrappers"):
        target = uncompiled(stored_on(target, "module") or target)
    if type(target) is Instance and target.cls:
        target, given = members.member(frame, target.cls.mro, "forward") or target, 1
    while type(target) is not Function or "__wrapped__" in target.attributes:
        if type(target) is Partial:
            given += len(target.arguments.positional)
            target = target.function
            continue
        wrapped = target.attributes["__wrapped__"] if type(target) is Function else None
        inner = wrapped or (target.inner if isinstance(target, Wrapped) else None)
        if inner is None or inner is target:
            return None, 0
        target = inner
    return target, given


def inputs_of(frame: Frame, target: Value, arguments: Arguments) -> list[Input]:
    """The positional ones, then the keywords."""
    function, given = function_of(frame, target)
    listed, by_place = parameters.signature_of(function) if function else ([], 0)
    named = {name: parameter for name, parameter, _ in listed}
    names = [name for name, _, _ in listed[given:by_place]]
    spread = function.node.args.vararg if function else None
    extra = range(len(arguments.positional) - len(names))
    names += [f"{spread.arg}[{n}]" if spread else "input" + str(n or "") for n in extra]
    pairs = [*zip(names, arguments.positional, strict=False), *arguments.keywords.items()]
    return [Input(name, value, function, named.get(name)) for name, value in pairs]


def rebuilt(arguments: Arguments, values: list[Value]) -> Arguments:
    count = len(arguments.positional)
    keywords = dict(zip(arguments.keywords, values[count:], strict=True))
    return Arguments(values[:count], keywords, arguments.more, arguments.open)


def _each_tensor(
    value: Value, name: str, change: Callable[[Tensor, str], Value], depth: int = 0
) -> Value:
    if type(value) is Tensor:
        return change(value, name)
    if depth >= _MAX_NESTING:
        return value
    if type(value) is OneOf:
        return OneOf([_each_tensor(o, name, change, depth) for o in value.options], value.switch)
    if type(value) is Seq:
        items = [
            _each_tensor(v, f"{name}[{n}]", change, depth + 1) for n, v in enumerate(value.items)
        ]
        rest = value.rest and _each_tensor(value.rest, f"{name}[i]", change, depth + 1)
        return value.like(items, rest)
    if type(value) is Dict and value.live:
        value.entries.update(
            {
                k: _each_tensor(v, f"{name}[{k!r}]", change, depth + 1)
                for k, v in value.entries.items()
            }
        )
    return value


def _tensors_in(values: list[Value]) -> Iterator[Tensor]:
    found: list[Tensor] = []
    for value in values:
        _each_tensor(value, "", lambda tensor, _: found.append(tensor) or tensor)  # type: ignore[func-returns-value]
    return iter(found)


def has_marks(arguments: Arguments, unplaced: bool = False) -> bool:
    """Whether an input's axis varies; or with `unplaced`, is a `Dim` or a mark yet to be named."""
    tensors = _tensors_in([*arguments.positional, *arguments.keywords.values()])
    dims = [dim for each in tensors if each.shape for dim in each.shape.dims]
    return any(not unplaced or a.input == _UNPLACED for dim in dims for a in sizes.axes_of(dim))


def as_marked(frame: Frame, target: Value, arguments: Arguments, varying: Varying) -> Arguments:
    """Names each `Dim` and each mark for the first axis of an input that has it."""
    named: dict[Atom, Dim] = {}
    declared = frame.state.of(_Declared)

    def placed(dim: Dim, axis: Axis) -> Dim:
        made = _named(dim, axis, named)
        if dim in declared.misfits:
            varying.misfits.append((declared.misfits[dim], made))
        if declared.needs_whole_ranges and declared.root_of(dim) is not None:
            [first] = sizes.axes_of(made)
            varying.ranges.setdefault(first, sizes.bounds(made))
        return made

    def rename(tensor: Tensor, name: str) -> Value:
        def renamed(dims: sizes.Dims) -> sizes.Dims:
            return tuple(placed(dim, Axis(name, n)) for n, dim in enumerate(dims))

        return tensor.with_shape(tensor.shape and tensor.shape.mapped(renamed))

    inputs = inputs_of(frame, target, arguments)
    return rebuilt(arguments, [_each_tensor(each.value, each.name, rename) for each in inputs])


def _named(dim: Dim, axis: Axis, named: dict[Atom, Dim]) -> Dim:
    def value_of(atom: Atom) -> Dim:
        if atom not in named:
            is_free = isinstance(atom.what, Axis)
            low, high = (atom.low, atom.high) if is_free else (2, math.inf)
            own = sizes.varying(axis, low, high)
            if not sizes.is_atom(dim):  # as in `4 * dim`, where the axis is not the `Dim` itself
                own = sizes.derived(object(), own, low=low, high=high)
            named[atom] = own if atom.axes else sizes.fixed()
        return named[atom]

    return sizes.substituted(dim, value_of) if sizes.varies(dim) else dim


def as_set(
    frame: Frame, target: Value, arguments: Arguments, wanted: tuple[VaryingAxes, ...]
) -> Arguments:
    """By `--dynamic-axes`. Inputs that it doesn't name are fixed."""
    by_name, values = dict(wanted), []
    for place, each in enumerate(inputs_of(frame, target, arguments)):
        own = by_name.get(each.name.partition("[")[0])
        places = {*by_name.get("", ()), *(own or ())}

        def seed(tensor: Tensor, name: str, places: set[int] = places) -> Value:
            return _with_axes(tensor, {n: sizes.varying(Axis(name, n)) for n in places})

        value = presumed(frame, each, is_first=place == 0, is_named=own is not None)
        values.append(_each_tensor(value, each.name, seed))
    return rebuilt(arguments, values)


def presumed(frame: Frame, given: Input, is_first: bool, is_named: bool = False) -> Value:
    """What an input that nobody was seen to pass is taken to be."""
    name, value, function, parameter = given
    if not any(type(option) is Unknown for option in options_of(value)):
        return value
    said: Value | None = None
    if function and parameter and parameter.annotation:
        said = declarations.declared(frame.scope_of(function.module), parameter.annotation)
    if said is not None and type(said) is not Unknown:
        is_tensors = any(type(each) is Tensor for each in held_by(said))
        return (
            _each_tensor(said, name, lambda t, _: t.with_traits(t.traits | Trait.INPUT))
            if is_tensors
            else value
        )
    if not is_named and not input_heuristics.is_a_tensor(frame, function, name, is_first):
        return value
    origin = (function.module, parameter, "it is an input") if function and parameter else None
    tensor = Tensor(origin, traits=Trait.INPUT)
    return join_all([tensor if type(o) is Unknown else o for o in options_of(value)])


def without_shapes(frame: Frame, target: Value, arguments: Arguments) -> Arguments:
    """Where nothing says which sizes vary, any may, and an example's own tell nothing."""
    inputs = inputs_of(frame, target, arguments)
    values = [
        _each_tensor(e.value, e.name, lambda tensor, _: tensor.with_shape(None)) for e in inputs
    ]
    return rebuilt(arguments, values)


class _Unread(Exception):
    """The site's description of its shapes isn't wholly known."""


def as_declared(frame: Frame, root: Root, examples: Arguments, site: Arguments) -> Arguments:
    """Marks the examples as `dynamic_shapes` or `dynamic_axes` says, if that can be read."""
    inputs, declared = inputs_of(frame, root.target, examples), frame.state.of(_Declared)
    declared.misfits, declared.examples = {}, {}
    call = root.site.node if root.site else None
    declared.is_draft = isinstance(call, ast.Call) and last_word(call.func) == "draft_export"
    declared.needs_whole_ranges = not (declared.is_draft or _is_lenient(root, site))
    shapes, axes = (site.keywords.get(name, NONE) for name in ("dynamic_shapes", "dynamic_axes"))
    try:
        if shapes is not NONE:
            specs = _by_input(shapes, [each.name for each in inputs])
        elif axes is not NONE:
            specs = _by_input(axes, _onnx_names(site, inputs))
        else:
            return examples
        shared: dict[str, Dim] = {}
        values = [_marked(frame, e.value, s, shared) for e, s in zip(inputs, specs, strict=True)]
    except _Unread:
        return examples
    return rebuilt(examples, values)


def _is_lenient(root: Root, site: Arguments) -> bool:
    """The ONNX exporter narrows a range and tries again, as `draft_export` does."""
    defers = any(constant(site.keywords.get(name, FALSE)) is not False for name in _DEFERRING)
    return root.request.onnx or defers


def _onnx_names(site: Arguments, inputs: list[Input]) -> list[str]:
    given = site.keywords.get("input_names", NONE)
    if given is not NONE and (type(given) is not Seq or given.rest):
        raise _Unread
    names = [constant(each) for each in items_of(given)]
    if None in names:
        raise _Unread
    return [*names, *(each.name for each in inputs[len(names) :])][: len(inputs)]


def _by_input(specs: Value, names: list[object] | list[str]) -> list[Value]:
    if type(specs) is Dict and specs.is_complete:
        return [specs.entries.get(name, NONE) for name in names]
    if type(specs) is Seq and specs.is_complete and len(specs.items) == len(names):
        return list(specs.items)
    raise _Unread


def _marked(frame: Frame, value: Value, spec: Value, shared: dict[str, Dim]) -> Value:
    if spec is NONE or type(value) in (Const, Scalar):
        return value
    if type(value) is Seq and value.is_complete:
        specs = _by_input(spec, [*range(len(value.items))])
        return value.like(
            _marked(frame, v, s, shared) for v, s in zip(value.items, specs, strict=True)
        )
    if type(value) is Dict and value.is_complete:
        pairs = zip(value.entries.items(), _by_input(spec, [*value.entries]), strict=True)
        return frame.mapping({key: _marked(frame, held, s, shared) for (key, held), s in pairs})
    if type(spec) is Dict and spec.is_complete:
        by_axis = spec.entries
    elif type(spec) is Seq and spec.is_complete:
        are_places = all(type(constant(each)) is int for each in spec.items)  # as ONNX allows
        named = {constant(each): External(_FREE[0]) for each in spec.items}
        by_axis = dict(named) if are_places else dict(enumerate(spec.items))
    else:
        raise _Unread
    if type(value) not in (Tensor, Unknown) or not all(type(place) is int for place in by_axis):
        raise _Unread
    axes = {place: _declared(frame, each, shared) for place, each in by_axis.items()}
    tensor = value if type(value) is Tensor else Tensor(value.origin)
    varied = {place: dim for place, dim in axes.items() if dim is not None}
    if tensor.shape and not tensor.shape.ways:
        for place, dim in varied.items():
            _check_example(frame.state.of(_Declared), dim, tensor.shape.at(place))
    return _with_axes(tensor, varied)


def _check_example(declared: _Declared, dim: Dim, example: Dim) -> None:
    if example in (0, 1):
        declared.misfits[dim] = "example"
        return
    root = declared.root_of(dim)
    if root is None or not isinstance(example, int):
        return
    offset, at_one = (sizes.evaluated(dim, dict.fromkeys(sizes.axes_of(dim), n)) for n in (0, 1))
    if offset is None or at_one is None or at_one == offset:
        return
    value, (low, high) = (example - offset) / (at_one - offset), sizes.bounds(root)
    is_within = (low <= value or low == 2) and value <= high
    is_shared = declared.examples.setdefault(root, value) == value
    if not (is_within and is_shared and (value % 1 == 0 or declared.is_draft)):
        declared.misfits[dim] = "outside"


def _declared(frame: Frame, spec: Value, shared: dict[str, Dim]) -> Dim | None:
    """None leaves the axis as the example has it."""
    if type(spec) is Scalar and spec.size is not None:
        return spec.size
    if type(spec) is External and spec.name in (*_FREE, "torch.export.Dim.STATIC"):
        return _range(frame, Arguments()) if spec.name in _FREE else None
    if type(spec) is not Const:
        raise _Unread
    is_name = isinstance(spec.value, str)
    return shared.setdefault(spec.value, _range(frame, Arguments())) if is_name else None
