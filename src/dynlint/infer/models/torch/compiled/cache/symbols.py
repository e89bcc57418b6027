"""Automatic dynamic shapes: a size or a number that differs between calls becomes a symbol.

A symbol is put in the place of its value for the length of one trace. Afterwards each place gets
its value back, and what the trace computed from symbols is worked out for the call at hand.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal

from dynlint.infer.domain import sizes
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.sizes import Axis, Dim, Shape
from dynlint.infer.domain.values import (
    TRUE,
    Class,
    Const,
    Dict,
    Function,
    Instance,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Value,
    constant,
)
from dynlint.infer.eval.state import reads
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.compiled.cache import sources
from dynlint.infer.models.torch.compiled.cache.sources import Inputs, Observed, Source
from dynlint.infer.models.torch.shapes.seeding import Mark
from dynlint.semantic.module import Module
from dynlint.torchdb.verdicts import capability

Policy = Literal["never", "when it varies", "always"]
Hints = dict[Axis, float]
_MAX_NESTING = 5


def policy_of(frame: Frame, root: Root) -> Policy:
    if root.request.dynamic or settings.is_set(frame, "assume_static_by_default", False):
        return "always"
    is_static = root.compiler is not None and root.compiler.options.is_static
    is_off = is_static or settings.is_set(frame, "automatic_dynamic_shapes", False)
    return "never" if is_off else "when it varies"


def may_be_a_symbol(frame: Frame, source: Source, kind: type) -> bool:
    """The tables say on which releases a counter in each place is a constant."""
    if source.kind == "axis":
        return True
    newest = frame.state.options.releases[-1]
    if kind is float:
        is_constant = newest in capability("float-counter").compile
        return not is_constant and not settings.is_set(frame, "specialize_float", True)
    if kind is not int or settings.is_set(frame, "specialize_int", True):
        return False
    if source.home == "module" and settings.flag(frame, "allow_unspec_int_on_nn_module") is TRUE:
        return True
    return source.home == "input" or newest not in capability(f"{source.home}-counter").compile


def note_differences(observed: Observed) -> None:
    """Call when Dynamo compiles again. A tensor whose rank changes becomes dynamic on all axes."""
    for source, value in observed.items():
        first, parent = source.first, source.parent
        if type(value) is Const and type(first) is Const:
            source.is_dynamic |= first.value != value.value
        if source.kind == "axis" and parent and type(parent.first) is Tensor:
            tensor = observed[parent]
            source.is_dynamic |= type(tensor) is Tensor and tensor.rank != parent.first.rank


def chosen(
    frame: Frame, policy: Policy, observed: Observed, marked: dict[Source, Mark]
) -> list[Source]:
    """The sources that Dynamo makes symbols of in this call."""
    return [
        source
        for source, value in observed.items()
        if type(value) is Const
        and not value.member
        and (source in marked or policy == "always" or (source.is_dynamic and policy != "never"))
        and not (source in marked and marked[source].kind == "static")
        and may_be_a_symbol(frame, source, type(value.value))
        and (source.kind != "axis" or value.value > 1)
    ]


def axis_of(source: Source) -> Axis:
    return Axis(source.name, source.key if source.kind == "axis" else None)


class Substitution:
    """Symbols in the places of values, until `restore` is called."""

    def __init__(self, frame: Frame, inputs: Inputs, observed: Observed) -> None:
        self._frame = frame
        self.inputs = dict(inputs)
        self._observed = observed
        self._placed: dict[Source, Value] = {}

    def add(self, source: Source, kind: str, low: float = 2, high: float = math.inf) -> bool:
        """Says whether the place can hold a symbol."""
        size = sizes.varying(axis_of(source), low, high)
        if source.kind != "axis":
            origin = source.place and (source.place.module, source.place.node, "")
            return self.replace(source, Scalar(kind, Trait.SIZE, origin, size=size))
        assert source.parent
        tensor = self._placed.get(source.parent) or self._observed[source.parent]
        assert type(tensor) is Tensor and tensor.shape
        dims = tuple(size if n == source.key else dim for n, dim in enumerate(tensor.shape.dims))
        return self.replace(source.parent, tensor.with_shape(Shape(dims)))

    def replace(self, source: Source, value: Value) -> bool:
        if is_placed := self._put(source, value):
            self._placed[source] = value
        return is_placed

    def restore(self) -> None:
        """Leaves alone a place that the trace itself has set."""
        for source, symbol in self._placed.items():
            holder = self._observed.get(source.parent) if source.parent else None
            now = sources.global_at(self._frame, source) if source.kind == "global" else None
            if (sources.follow(holder, source) if holder else now) is symbol:
                self._put(source, self._observed[source])

    def _put(self, source: Source, value: Value) -> bool:
        holder, key = self._observed.get(source.parent) if source.parent else None, source.key
        if source.kind == "argument":
            self.inputs["argument", key] = value
        elif source.kind == "global" and not isinstance(key[0], Class):
            imports = self._frame.state.imports
            imports.resolved[key[0]][key[1]] = imports.globals[key[0].path, key[1]] = value
        elif type(holder) is Instance and key in holder.attributes:
            holder.attributes[key] = value
        elif type(holder) is Dict and source.kind == "item":
            holder.entries[key] = value
        elif type(holder) is Seq and source.kind == "item":
            holder.items = (*holder.items[:key], value, *holder.items[key + 1 :])
        elif type(holder) is Function and (scope := reads.enclosing(holder.closure, key)):
            scope.variables[key] = value
        elif type(holder) is Partial and type(key) is str:
            holder.arguments.keywords[key] = value
        else:
            return False
        return True


def worked_out(
    value: Value, hints: Hints, change: Callable[[Tensor], Tensor] | None = None
) -> Value:
    """A copy of what a trace gave, as the caller finds it: with numbers for its symbols."""

    def size(dim: Dim) -> Dim:
        number = sizes.evaluated(dim, hints) if sizes.varies(dim) else dim
        return sizes.unknown() if number is None or isinstance(number, float) else number

    def copy(value: Value, depth: int) -> Value:
        if type(value) is Tensor:
            made = value.with_shape(value.shape and value.shape.mapped(lambda d: (*map(size, d),)))
            return change(made) if change else made
        if type(value) is Scalar:
            number = None if value.size is None else sizes.evaluated(value.size, hints)
            is_known = number is not None and value.type in ("int", "float")
            return Const(number) if is_known else Scalar(value.type, switch=value.switch)
        if depth < _MAX_NESTING and type(value) is Seq and not value.stored:
            rest = value.rest and copy(value.rest, depth + 1)
            return value.like([copy(item, depth + 1) for item in value.items], rest)
        if depth < _MAX_NESTING and type(value) is Dict and not value.stored:
            entries = {key: copy(held, depth + 1) for key, held in value.entries.items()}
            rest = value.rest and copy(value.rest, depth + 1)
            table = Dict(entries, value.keys, rest, is_closed=value.is_closed, live=value.live)
            table.maybe, table.factory = value.maybe, value.factory
            return table
        if depth < _MAX_NESTING and type(value) is OneOf:
            return OneOf([copy(each, depth + 1) for each in value.options], value.switch)
        if depth < _MAX_NESTING and type(value) is Instance and value.is_temporary:
            value.attributes.update({n: copy(v, depth + 1) for n, v in value.attributes.items()})
        return value

    return copy(value, 0)


def settle(frame: Frame, record: reads.Reads, hints: Hints) -> None:
    """Works out the symbols in what a trace stored."""
    for owner, name in record.written:
        table = _table_of(frame, owner)
        if name in table and constant(table[name]) is None:
            table[name] = worked_out(table[name], hints)
    for held in record.contents:
        if isinstance(held, Seq):
            held.items = tuple(worked_out(item, hints) for item in held.items)
        else:
            held.entries.update({k: worked_out(each, hints) for k, each in held.entries.items()})


def take_back(frame: Frame, record: reads.Reads) -> None:
    """Undoes what a trace stored."""
    for (owner, name), old in record.written.items():
        table = _table_of(frame, owner)
        table.pop(name, None)
        table.update({name: old} if old else {})
    for held, before in record.contents.items():
        frame.state.heap.become(held, before)


def _table_of(frame: Frame, owner: Instance | Class | Module) -> dict[str, Value]:
    if isinstance(owner, (Instance, Class)):
        return owner.attributes
    return frame.state.imports.resolved[owner]
