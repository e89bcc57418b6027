"""What lists, tuples, sets and dicts hold. Nothing here changes one."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from dynlint.infer.domain.lattice import (
    join,
    join_all,
    join_optional,
    merge_sequences,
    one_of_many,
    sequence,
)
from dynlint.infer.domain.values import (
    FALSE,
    MAX_ITEMS,
    NONE,
    STR,
    TRUE,
    UNTRACKED,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Seq,
    Value,
    lost_with,
    tensor_in,
)

NO_KEY = object()
_MAX_ENTRIES = 2 * MAX_ITEMS
_MAX_LIVE_ITEMS = 5000
_SINGLETONS: dict[object, Value] = {None: NONE, True: TRUE, False: FALSE}


class _Named(NamedTuple):
    """An `External` as a key."""

    name: str


def key_of(value: Value, any_object: bool = True) -> Hashable:
    """The key that stands for a value in `Dict.entries`, or NO_KEY."""
    if type(value) is Const:
        native: Hashable = value.value
        return native
    if not any_object:
        return NO_KEY
    if type(value) is Seq and value.kind in ("tuple", "shape") and value.rest is None:
        parts = tuple(map(key_of, value.items))
        return NO_KEY if NO_KEY in parts else parts
    if type(value) is External:
        return NO_KEY if "()" in value.name else _Named(value.name)
    return value if isinstance(value, (Class, Function, Instance)) else NO_KEY


def from_key(key: object) -> Value:
    if isinstance(key, Value):
        return key
    if type(key) is _Named:
        return External(key.name)
    if type(key) is tuple:
        return Seq("tuple", map(from_key, key), live=True)
    return _SINGLETONS[key] if key is None or type(key) is bool else Const(key)


def any_item(source: Seq) -> Value:
    return one_of_many(join_all([*source.items, source.rest] if source.rest else source.items))


def item_at(source: Seq, index: int) -> Value:
    if 0 <= index < len(source.items) or (source.rest is None and 0 < -index <= len(source.items)):
        return source.items[index]
    if source.rest and (index >= 0 or source.kind == "shape"):
        return one_of_many(source.rest)
    return any_item(source)


def any_of(sources: list[Seq]) -> Seq:
    """One sequence that stands for each of `sources`."""
    merged = sources[0]
    for source in sources[1:]:
        merged = merge_sequences(merged, source)
    return merged


def extended(left: Seq, right: Seq, stored: bool = False) -> Seq:
    if left.kind == "set" and left.live:
        return as_set(Seq("set", (*left.items, *right.items), right.rest, live=True), left.rest)
    count = len(left.items) + len(right.items)
    if left.rest is None and left.live and count <= _MAX_LIVE_ITEMS:
        return left.like((*left.items, *right.items), right.rest)
    if left.rest is None and not left.live:
        made = sequence(left.kind, [*left.items, *right.items], right.rest)
        return Seq(made.kind, made.items, made.rest, stored)
    added = any_item(right) if right.items or right.rest or not left.live else None
    return Seq(left.kind, left.items, join_optional(left.rest, added), stored, left.live)


def as_set(source: Seq, rest: Value | None = None) -> Seq:
    members: dict[Hashable, Value] = {}
    rest = join_optional(rest, source.rest)
    for item in source.items:
        if (key := key_of(item)) is NO_KEY:
            rest = join_optional(rest, item)
        else:
            members.setdefault(key, item)
    return Seq("set", members.values(), rest, live=True)


def any_key(source: Dict) -> Value:
    named = [STR if type(name) is str else UNTRACKED for name in source.entries]
    return join_all([*named, source.keys] if source.keys else named)


def any_entry(source: Dict) -> Value:
    held = list(source.entries.values())
    return one_of_many(join_all([*held, source.rest] if source.rest else held))


def view(source: Dict, part: str) -> Seq:
    """Its "keys", "values" or "items"."""

    def pick(key: Value, value: Value) -> Value:
        return key if part == "keys" else value if part == "values" else Seq("tuple", [key, value])

    if not source.live:
        return Seq("list", (), pick(any_key(source), any_entry(source)))
    picked = {key: pick(from_key(key), value) for key, value in source.entries.items()}
    doubtful = [picked.pop(key) for key in source.entries if key in source.maybe]
    doubtful += [pick(source.keys or UNTRACKED, source.rest)] if source.rest else []
    return Seq("list", picked.values(), join_all(doubtful) if doubtful else None, live=True)


def has_key(source: Dict, key: Value) -> bool | None:
    hashed = key_of(key, source.live)
    if hashed is NO_KEY:
        return False if source.live and source.is_closed and not source.entries else None
    if hashed in source.entries:
        return True if (source.is_closed or source.live) and hashed not in source.maybe else None
    return False if source.is_closed else None


def entry(source: Dict, key: Value, default: Value | None = None) -> Value:
    hashed = key_of(key, source.live)
    if default and has_key(source, key) is False:
        return default
    if hashed is NO_KEY:
        found = any_entry(source)
        # A default of another kind shows that this key may not be one of those that hold tensors.
        if default and default is not NONE and tensor_in(found) and not tensor_in(default):
            return UNTRACKED
    elif hashed not in source.entries:
        found = one_of_many(source.rest or UNTRACKED)
    else:
        found = source.entries[hashed]
        default = default if hashed in source.maybe else None
    return join(found, default) if default else found


def with_entry(source: Dict, key: Value, value: Value) -> Dict:
    hashed = key_of(key, source.live)
    if hashed is not NO_KEY and (source.live or len(source.entries) < _MAX_ENTRIES):
        made = _remade(source, {**source.entries, hashed: value}, source.keys, source.rest)
        made.maybe -= {hashed}
        return made
    keys, rest = join_optional(source.keys, key), join_optional(source.rest, value)
    return _remade(source, dict(source.entries), keys, rest)


def without_entry(source: Dict, key: Hashable) -> Dict:
    left = {name: value for name, value in source.entries.items() if name != key}
    made = _remade(source, left, source.keys, source.rest)
    made.maybe -= {key}
    return made


def _remade(
    source: Dict, entries: dict[Hashable, Value], keys: Value | None, rest: Value | None
) -> Dict:
    made = Dict(
        entries, keys, rest, stored=source.stored, is_closed=source.is_closed, live=source.live
    )
    made.maybe, made.factory = source.maybe, source.factory
    return made


def updated(source: Dict, other: Value) -> Dict:
    if type(other) is Seq:
        return _with_pairs(source, other)
    if type(other) is not Dict:
        return with_entry(source, lost_with(other), lost_with(other))
    merged = _remade(source, {**source.entries, **other.entries}, source.keys, source.rest)
    merged.is_closed &= other.is_closed or source.live
    for key in other.maybe & source.entries.keys():
        merged.entries[key] = join(source.entries[key], other.entries[key])
    merged.maybe = frozenset(
        (source.maybe - other.entries.keys())
        | (other.maybe - (source.entries.keys() - source.maybe))
    )
    return with_entry(merged, other.keys or UNTRACKED, other.rest) if other.rest else merged


def _with_pairs(source: Dict, pairs: Seq) -> Dict:
    for pair in values_in(pairs):
        if type(pair) is Seq:
            source = with_entry(source, item_at(pair, 0), item_at(pair, 1))
        else:
            source = with_entry(source, lost_with(pair), lost_with(pair))
    return source


def copy_of(value: Value) -> Value:
    """A container with the same contents that is not stored anywhere yet."""
    if type(value) is Seq:
        return value.like(value.items, value.rest)
    if type(value) is not Dict:
        return value
    made = Dict(dict(value.entries), value.keys, value.rest, live=value.live)
    made.maybe, made.factory = value.maybe, value.factory
    return made.made_by(value.maker)


def values_in(source: Seq | Dict) -> list[Value]:
    held = source.items if isinstance(source, Seq) else source.entries.values()
    return [*held, source.rest] if source.rest else list(held)
