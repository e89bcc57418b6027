"""Turns known values into Python's own and back, so that Python can work a result out."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from dynlint.infer.domain.values import Const, Dict, Seq, Value
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state.frame import Frame

MAX_NUMBER = 1 << 64
MAX_LENGTH = 5000
_MAX_NESTING = 6
_KINDS: dict[str, Callable[[Any], Any]] = {
    "tuple": tuple,
    "shape": tuple,
    "list": list,
    "set": set,
    "iterator": list,
}


class _NotKnown(Exception):
    pass


def _native(value: Value, depth: int = 0) -> Any:
    if type(value) is Const:
        return value.value
    if depth < _MAX_NESTING and type(value) is Seq and value.is_complete:
        return _KINDS.get(value.kind, tuple)(_native(item, depth + 1) for item in value.items)
    if depth < _MAX_NESTING and type(value) is Dict and value.is_complete:
        return {key: _native(held, depth + 1) for key, held in value.entries.items()}
    raise _NotKnown


def as_value(frame: Frame, native: Any) -> Value:
    if type(native) is int and abs(native) > MAX_NUMBER:
        raise _NotKnown
    if isinstance(native, (str, bytes, list, tuple, set, dict)) and len(native) > MAX_LENGTH:
        raise _NotKnown
    if type(native) is dict:
        return frame.mapping({key: as_value(frame, held) for key, held in native.items()})
    if type(native) in (list, tuple, set):
        ordered = sorted(native, key=repr) if type(native) is set else native
        return frame.sequence(type(native).__name__, [as_value(frame, each) for each in ordered])
    return containers.from_key(native)


def fold(
    frame: Frame,
    function: Callable[..., Any],
    positional: Iterable[Value],
    keywords: dict[str, Value] | None = None,
) -> Value | None:
    """`function` must be pure, and quick on any arguments within the bounds."""
    try:
        named = {name: _native(value) for name, value in (keywords or {}).items()}
        return as_value(frame, function(*map(_native, positional), **named))
    except Exception:  # Whatever it raises, the result is simply not known.
        return None
