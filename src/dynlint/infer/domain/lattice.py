"""Merging values from different paths, and what is certain about them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    FLOAT,
    INT,
    MAX_ITEMS,
    MAX_WEIGHT,
    NONE,
    STR,
    TOO_LARGE,
    TRUE,
    UNTRACKED,
    Class,
    Const,
    Dict,
    Function,
    Instance,
    Namespace,
    OneOf,
    Origin,
    Partial,
    Scalar,
    Seq,
    Switch,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    lost_with,
    options_of,
)

MAX_OPTIONS = 12
_MAX_TWINS = 3
_MAX_TWIN_NESTING = 4
_SCALARS = {int: INT, float: FLOAT, bool: BOOL, str: STR}
_CALLABLES = frozenset({Function, Partial, Class})
_OBJECTS = _CALLABLES | {Seq, Dict, Instance, Namespace, Wrapped}
_TRUE_OF_EITHER = Trait.GUESSED | Trait.UNBACKED


def join(left: Value, right: Value) -> Value:
    if left is right:
        return left
    if type(left) is not OneOf and type(right) is not OneOf:
        return _merge(left, right) or _bounded([left, right])
    options = list(options_of(left))
    for new in options_of(right):
        if new in options:
            continue
        for index, old in enumerate(options):
            if merged := _merge(old, new):
                options[index] = merged
                break
        else:
            options.append(new)
    return _bounded(options)


def _bounded(options: list[Value]) -> Value:
    if len(options) > _MAX_TWINS and type(newest := options[-1]) is Instance:
        # A loop that may replace an object makes one more each round. The latest stand for all.
        twins = [each for each in options if _are_twins(each, newest, 0)]
        options = [each for each in options if each not in twins[:-_MAX_TWINS]]
    if len(options) > MAX_OPTIONS:
        options = options[:MAX_OPTIONS]
        options += [] if Unknown in map(type, options) else [TOO_LARGE]
    joined = OneOf(options)
    return joined if joined.weight <= MAX_WEIGHT else TOO_LARGE


def _are_twins(one: Value, other: Value, depth: int) -> bool:
    """Whether one line made both, and nothing that is known tells their contents apart."""
    if type(one) is Instance and type(other) is Instance and one is not other:
        is_alike = one.cls is other.cls and not one.is_module and not one.contents
        made_at = {each.origin and each.origin[1] for each in (one, other)}
        return (
            is_alike and len(made_at) == 1 and _hold_twins(one.attributes, other.attributes, depth)
        )
    if type(one) is Dict and type(other) is Dict and one is not other:
        is_alike = one.is_complete is other.is_complete
        return is_alike and _hold_twins(one.entries, other.entries, depth)
    return one.key() == other.key()


def _hold_twins(one: Mapping[Any, Value], other: Mapping[Any, Value], depth: int) -> bool:
    return (
        depth < _MAX_TWIN_NESTING
        and one.keys() == other.keys()
        and all(_are_twins(held, other[key], depth + 1) for key, held in one.items())
    )


def join_all(values: Iterable[Value]) -> Value:
    joined: Value | None = None
    for value in values:
        joined = value if joined is None else join(joined, value)
    return joined or UNTRACKED


def join_optional(left: Value | None, right: Value | None) -> Value | None:
    return join(left, right) if left and right else left or right


def as_scalar(value: Value) -> Scalar | None:
    if type(value) is Scalar:
        return value
    return _SCALARS.get(type(value.value)) if type(value) is Const else None


def pooled_traits(values: Iterable[Value]) -> tuple[int, Origin | None]:
    """The traits of all the scalars among `values`, and the first origin that one has."""
    traits, origin = 0, None
    for value in values:
        if type(value) is Scalar:
            traits |= value.traits
            origin = origin or value.origin
    return traits, origin


def _merge(left: Value, right: Value) -> Value | None:
    """One value that stands for both, if they are of one kind."""
    if type(left) is not type(right):
        return _merge_scalars(left, right)
    if type(left) is Tensor and type(right) is Tensor:
        return _merge_tensors(left, right)
    if type(left) is Unknown and type(right) is Unknown:
        if left.kind and left.key() == right.key():
            return left
        return lost_with(left, right).as_role(left.role if left.role == right.role else "")
    # Live containers stay apart, since a change to either must still reach it.
    if type(left) is Seq and type(right) is Seq:
        is_object = (left.live or right.live) and not left.kind == right.kind == "tuple"
        return None if is_object else merge_sequences(left, right)
    if type(left) is Dict and type(right) is Dict:
        return None if left.live or right.live else _merge_dicts(left, right)
    return left if left.key() == right.key() else _merge_scalars(left, right)


def _merge_tensors(left: Tensor, right: Tensor) -> Tensor:
    is_alike = left.traits == right.traits and left.dtype == right.dtype and left.rank == right.rank
    if is_alike and left.shape == right.shape and left.kind == right.kind:
        if left.flow is right.flow:
            return left
        return Tensor(left.origin, left.dtype, left.rank, left.traits, left.shape, kind=left.kind)
    traits = left.traits & right.traits | (left.traits | right.traits) & _TRUE_OF_EITHER
    dtype = left.dtype if left.dtype == right.dtype else ""
    if left.dtype + right.dtype == "bool":
        dtype = "bool"  # a mask on one path, and nothing known against it on the other
    rank = left.rank if left.rank == right.rank else None
    shape = sizes.either_shape(left.shape, right.shape)
    return Tensor(left.origin, dtype, rank, traits, shape, kind=left.kind or right.kind)


def _merge_scalars(left: Value, right: Value) -> Scalar | None:
    one = as_scalar(left)
    other = one and as_scalar(right)
    if one and other and (one.type == "str") == (other.type == "str"):
        kind = one.type if one.type == other.type else ""
        size = None
        if one.size is not None or other.size is not None:
            size = sizes.either(measures.dim_of(left), measures.dim_of(right))
        return Scalar(kind, one.traits | other.traits, one.origin or other.origin, size=size)
    return None


def merge_sequences(left: Seq, right: Seq) -> Seq:
    shared = min(len(left.items), len(right.items))
    items = map(join, left.items, right.items)
    rest = join_optional(left.rest, right.rest)
    if extra := left.items[shared:] + right.items[shared:]:
        rest = join_optional(rest, join_all(extra))
    kind = left.kind if left.kind == right.kind else "list"
    merged = Seq(kind, items, rest, left.stored and right.stored, left.live and right.live)
    return merged.made_by(left.maker if left.maker == right.maker else "")


def _merge_dicts(left: Dict, right: Dict) -> Dict:
    entries = dict(left.entries)
    for name, value in right.entries.items():
        entries[name] = join(entries[name], value) if name in entries else value
    keys, rest = join_optional(left.keys, right.keys), join_optional(left.rest, right.rest)
    is_closed = left.is_closed and right.is_closed and left.entries.keys() == right.entries.keys()
    merged = Dict(entries, keys, rest, stored=left.stored and right.stored, is_closed=is_closed)
    return merged.made_by(left.maker if left.maker == right.maker else "")


def sequence(kind: str, items: list[Value], rest: Value | None = None) -> Seq:
    if len(items) > MAX_ITEMS:
        items, rest = [], join_optional(join_all(items), rest)
    return Seq(kind, items, rest)


def switchable(value: Value, name: str) -> Value:
    """What a default becomes when the user may pass something else."""
    if type(value) is Const:
        if value.value is None:
            return OneOf((NONE, Unknown(Why.PLAIN, None, name)), Switch(name, None))
        scalar = as_scalar(value)
        if scalar is None:
            return Unknown(Why.PLAIN, None, name)
        return Scalar(scalar.type, switch=Switch(name, value.value))
    if type(value) is Seq:
        items = [as_scalar(item) or item for item in value.items]
        return Seq(value.kind, (), join_optional(join_all(items), value.rest), value.stored)
    return value


def one_of_many(value: Value) -> Value:
    """Any one element of a collection. If tensors are mixed with other kinds, it is unknown."""
    if type(value) is OneOf:
        kinds = {type(option) for option in value.options if option is not NONE}
        if Tensor in kinds and len(kinds - {Unknown}) > 1:
            return UNTRACKED
    return value


def without_none(value: Value) -> Value:
    if type(value) is OneOf:
        return join_all([option for option in value.options if option is not NONE])
    return value


def is_none(value: Value) -> bool | None:
    if type(value) is Const:
        return value.value is None
    if type(value) is OneOf:
        options = value.options
        return False if NONE not in options and set(map(is_none, options)) <= {False} else None
    if type(value) is Tensor:
        return None if value.traits & Trait.GUESSED else False
    if type(value) is Scalar:
        return None if value.switch or not value.type else False
    return False if type(value) in _OBJECTS else None


def truth(value: Value) -> bool | None:
    if type(value) is Const:
        return bool(value.value)
    if type(value) is Scalar and value.size is not None and value.type == "bool":
        low, high = sizes.bounds(value.size)
        return bool(low) if low == high else None
    if type(value) is Seq and (value.kind == "tuple" or value.live):
        return True if value.items or value.kind == "iterator" else None if value.rest else False
    if type(value) is Dict and (value.is_closed or value.live):
        is_filled = len(value.entries) > len(value.maybe)
        return True if is_filled else False if value.is_complete else None
    if type(value) is OneOf:
        truths = set(map(truth, value.options))
        return truths.pop() if len(truths) == 1 else None
    return True if type(value) in _CALLABLES else None


def known_bool(answer: bool | None) -> Value:
    return BOOL if answer is None else TRUE if answer else FALSE


def switch_of(value: Value) -> Switch | None:
    return value.switch if type(value) is Scalar or type(value) is OneOf else None


def flag(switch: Switch | None, default: Any) -> Scalar:
    """A bool that follows from a switch."""
    return Scalar("bool", 0, None, Switch(switch.name, default)) if switch else BOOL


def kept(value: Value) -> Value:
    """The value as later calls find it, on an object or in a global."""
    if type(value) is Tensor:
        return value.with_traits(value.traits & ~(Trait.CONSTANT | Trait.INPUT) | Trait.STATE)
    if (type(value) is Seq or type(value) is Dict) and value.live:
        if not value.stored:
            value.stored = True
            if type(value) is Seq:
                value.items = tuple(map(kept, value.items))
        return value
    if type(value) is Seq:
        stored = Seq(value.kind, map(kept, value.items), value.rest and kept(value.rest), True)
        return stored.made_by(value.maker)
    if type(value) is Dict:
        rest = value.rest and kept(value.rest)
        return Dict(value.entries, value.keys, rest, stored=True).made_by(value.maker)
    if type(value) is OneOf:
        return OneOf(map(kept, value.options), value.switch)
    return value
