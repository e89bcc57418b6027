"""What tells one compiled call from another, so that a script's many like ones are traced once."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    Dict,
    Function,
    Instance,
    Partial,
    Seq,
    Value,
)

_MAX_NESTING = 6


def of_call(root: Root) -> Hashable:
    given = root.arguments or Arguments()
    named: dict[Any, Value] = dict(enumerate([root.target, *given.positional]))
    named.update(given.keywords)
    return _outline(Dict(named, live=True), 0, set())


def _outline(value: Value, depth: int, seen: set[Value]) -> Hashable:
    """Numbers and sizes are left out: they differ in every block, and seldom choose a path."""
    if type(value) is Const:
        return bool(value.value) if type(value.value) in (int, float) else value.key()
    if type(value) is Function:
        return value.node
    if (
        depth > _MAX_NESTING
        or value in seen
        or not isinstance(value, (Instance, Dict, Seq, Partial))
    ):
        return type(value).__name__
    seen.add(value)
    if isinstance(value, Seq):
        return frozenset(_outline(item, depth + 1, seen) for item in value.items)
    held: dict[object, Value] = {}
    if isinstance(value, Instance):
        held.update(value.contents.entries if type(value.contents) is Dict else {})
        held.update(value.attributes.items())
        held[value.cls or value.external] = Const(len(value.hooks))
    elif isinstance(value, Dict):
        held = value.entries
    else:
        held.update(enumerate([value.function, *value.arguments.positional]))
    return frozenset((name, _outline(each, depth + 1, seen)) for name, each in held.items())
