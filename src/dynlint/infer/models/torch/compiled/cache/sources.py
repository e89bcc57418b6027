"""Paths from a compiled call to the values that it reads, such as `self.blocks[0].scale`.

A path names no object, so the guards of one block's trace can be checked against the next block.
The paths that any trace of one function has read make a tree, which `observe` walks for each call.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any, Literal, NamedTuple

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.values import (
    TRUE,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    Namespace,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
)
from dynlint.infer.domain.whole_run import Place
from dynlint.infer.eval.state import reads
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.gradients import tracking
from dynlint.semantic.module import Module

StepKind = Literal[
    "target", "argument", "global", "attribute", "contents", "closure", "item", "part", "keys",
    "axis", "hooks",
]  # fmt: skip
"""A "part" is what a bound method, a decorator or a choice of values holds."""
Home = Literal["input", "module", "global"]
Observed = dict["Source", Value]
Inputs = dict[tuple[StepKind, Hashable], Value]
"""What is compiled, and the arguments of a call."""
MAX_NESTING = 3
_KINDS_OF_TENSOR = Trait.NUMPY | Trait.SPARSE | Trait.PARAMETER | Trait.GUESSED
_FIXED_SHAPE = Trait.PARAMETER | Trait.BUFFER


class Source:
    __slots__ = ("children", "first", "home", "is_dynamic", "key", "kind", "parent", "place")

    def __init__(self, parent: Source | None, kind: StepKind, key: Any, home: Home) -> None:
        self.parent, self.kind, self.key = parent, kind, key
        self.home = home
        """Dynamo takes the ints of modules and globals for constants."""
        self.children: dict[tuple[StepKind, Hashable], Source] = {}
        self.place: Place | None = None
        """Where compiled code first read it."""
        self.first: Value | None = None
        """Its value when it was first compiled for."""
        self.is_dynamic = False

    def child(self, kind: StepKind, key: Hashable, is_of_module: bool = False) -> Source:
        if (kind, key) not in self.children:
            home: Home = "module" if is_of_module else "global" if kind == "global" else self.home
            self.children[kind, key] = Source(self, kind, key, home)
        return self.children[kind, key]

    def lineage(self) -> Iterator[Source]:
        """Itself, then each source that leads to it."""
        source = self
        while source.parent:
            yield source
            source = source.parent

    @property
    def name(self) -> str:
        """As code would spell it. An axis has the name of its tensor."""
        owner = self.parent.name if self.parent and self.parent.parent else ""
        match self.kind:
            case "target":
                return "self"
            case "argument" | "closure":
                return str(self.key)
            case "global":
                holder, name = self.key
                return f"{holder.name}.{name}" if type(holder) is Class else str(name)
            case "attribute":
                return f"{owner}[{self.key}]" if self.key.isdigit() else f"{owner}.{self.key}"
            case "item":
                return f"{owner}[{self.key!r}]" if type(self.key) in (int, str) else f"{owner}[...]"
        return owner


def observe(frame: Frame, tree: Source, inputs: Inputs) -> Observed:
    """What a call has at each path. A path that leads nowhere is left out."""
    found: Observed = {}
    pending: list[tuple[Source, Value | None]] = [
        (source, global_at(frame, source) if source.kind == "global" else inputs.get(step))
        for step, source in tree.children.items()
    ]
    while pending:
        source, value = pending.pop()
        if value is not None:
            found[source] = value
            if source.children:
                pending += [(each, follow(value, each)) for each in source.children.values()]
    return found


def global_at(frame: Frame, source: Source) -> Value | None:
    holder: Module | Class
    holder, name = source.key
    if isinstance(holder, Class):
        return next((each.attributes[name] for each in holder.mro if name in each.attributes), None)
    imports = frame.state.imports
    return imports.resolved[holder].get(name) or imports.globals.get((holder.path, name))


def follow(value: Value, step: Source) -> Value | None:
    kind, key = step.kind, step.key
    if type(value) is Instance:
        if kind == "attribute":
            return reads.stored_on(value, key) or (
                TRUE if key in ("training", tracking.TRAINABLE) else None
            )
        if kind == "hooks":
            return Const(tuple(value.hooks))
        return value.contents if kind == "contents" else None
    if type(value) is Dict:
        if kind == "keys":
            return Const((*value.entries, value.is_complete))
        return value.entries.get(key) if kind == "item" else value.rest
    if type(value) is Seq and kind == "item":
        return value.items[key] if type(key) is int and 0 <= key < len(value.items) else None
    if type(value) is Tensor:
        dims = value.shape.dims if value.shape and kind == "axis" else ()
        return measures.number_for(dims[key], None) if dims and key < len(dims) else None
    if type(value) is Function and kind == "closure":
        scope = reads.enclosing(value.closure, key)
        return scope.variables[key] if scope else None
    return parts_of(value).get(key) if kind == "part" else None


def parts_of(value: Value) -> dict[Hashable, Value]:
    if type(value) is Partial:
        given = value.arguments
        return {**dict(enumerate([value.function, *given.positional])), **given.keywords}  # type: ignore[dict-item]
    held: tuple[Value | None, ...] = ()
    if isinstance(value, Wrapped):
        held = (value.inner,)
    elif type(value) is Compiler:
        held = (value.target,)
    elif type(value) is Method:
        held = (value.receiver,)
    elif type(value) is OneOf:
        held = value.options
    elif type(value) is Slice:
        held = value.bounds
    elif type(value) is Seq or type(value) is Dict:
        held = (value.rest,)
    return {place: each for place, each in enumerate(held) if each}


def holds_all_its_parts(value: Value) -> bool:
    """A choice of values, or the unknown rest of a container, may not be there at all."""
    return not isinstance(value, (OneOf, Seq)) and (type(value) is not Dict or not value.entries)


class Form(NamedTuple):
    """What a guard checks of one value, apart from what the value holds."""

    kind: type
    facts: tuple[Hashable, ...] = ()
    """None stands for a fact that isn't known."""
    detail: Hashable = None
    """What a trace may depend on, though a difference in it isn't known to fail Dynamo's guards."""

    def differs_from(self, other: Form) -> bool:
        """Whether the two values certainly fail each other's guards."""
        if self.kind != other.kind:
            return not {self.kind, other.kind} & {Unknown, OneOf, Scalar}
        pairs = zip(self.facts, other.facts, strict=False)
        return any(a is not None and b is not None and a != b for a, b in pairs)


def form_of(value: Value) -> Form:
    if type(value) is Const:
        return Form(Const, (type(value.value).__name__, (value.value,)))
    if type(value) is Instance:
        made_by = value.cls or value.external
        return Form(Instance, (made_by,), value.maybe)
    if type(value) is Tensor:
        return _tensor_form(value)
    if type(value) is Function:
        return Form(Function, (value.node,))
    if type(value) is Seq:
        count = len(value.items)
        return Form(Seq, (value.kind, None if value.rest else count), count)
    if type(value) is External:
        return Form(External, (None if value.origin else value.name,), value.name)
    if type(value) is Scalar:
        return Form(Scalar, (), (value.type, value.switch, value.size and sizes.bounds(value.size)))
    if type(value) is Unknown:
        return Form(Unknown, (), (value.why, value.role))
    if type(value) is Class:
        return Form(Class, (value,))
    if type(value) is Namespace:
        return Form(Namespace, (value.path,))
    detail = (
        value.name if type(value) is Method else value.role if isinstance(value, Wrapped) else ""
    )
    return Form(type(value), (), (detail, tuple(parts_of(value))))


def has_fixed_shape(tensor: Tensor) -> bool:
    """Dynamo never makes symbols of the sizes of parameters and buffers."""
    return bool(tensor.traits & _FIXED_SHAPE)


def _tensor_form(tensor: Tensor) -> Form:
    dims = tensor.shape.dims if tensor.shape and has_fixed_shape(tensor) else (None,)
    shape = dims if all(type(dim) is int for dim in dims) else None
    kind = None if tensor.traits & Trait.GUESSED else tensor.traits & _KINDS_OF_TENSOR
    flow = tracking.flow_of(tensor)
    return Form(
        Tensor,
        (tensor.dtype or None, flow.dtype or None, flow.needs_grad, tensor.rank, kind, shape),
    )
